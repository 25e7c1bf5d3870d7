"""One claim on one model: induction, then unrolling, then walks."""

import itertools
import random
from fractions import Fraction

import z3

from pcl_theory.answers.state import State
from pcl_theory.chain import advance, initial_state, move_law
from pcl_theory.conjectures.proofs import walks
from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.effort import Effort
from pcl_theory.conjectures.proofs.encoding import Encoding, Variables, is_true, number
from pcl_theory.conjectures.proofs.invariants import Invariant, inductive_invariants
from pcl_theory.conjectures.proofs.reports import FailedStep
from pcl_theory.conjectures.proofs.translation import translate
from pcl_theory.problem.model import Model

_MOST_HYPOTHESES = 3
_ROUNDS = 10
_UNROLLING_UNITS = 6_000_000
_UNROLLED_FIRST, _MOST_UNROLLED = 10, 200
_SHORT_RUNS = 3000
_WALK_LENGTHS = (32, 128, 512, 2048)
_STEPS_PER_LENGTH = 8192


class System:
    """An encoded model, with the invariants that are proved of it."""

    def __init__(self, encoding: Encoding, effort: Effort) -> None:
        self.encoding, self.effort, self.step = encoding, effort, encoding.step()
        self.invariants = inductive_invariants(encoding, self.step, effort)

    def invariant(self) -> z3.BoolRef:
        return self.encoding.all(each.formula for each in self.invariants)

    def about(self, formula: z3.BoolRef, before: Variables, after: Variables) -> z3.BoolRef:
        """Return a formula about `encoding.before` and `encoding.after` as one about these."""
        old = self.encoding.before.flat() + self.encoding.after.flat()
        return z3.substitute(formula, *zip(old, before.flat() + after.flat(), strict=True))


class Attempt:
    """What is known of a claim so far; it stays true if time runs out."""

    def __init__(self, system: System, claim: Claim) -> None:
        self.system, self.claim = system, claim
        self._encoding, self._effort = encoding, effort = system.encoding, system.effort
        self.hypotheses: int | None = None
        """If the claim is proved, at how many earlier steps the induction assumes it."""
        self.run: list[State] | None = None
        """If it is refuted, the shortest run found."""
        self.holds_to = self.tried_to = claim.first - 1
        """Up to which step it holds for all that was asked, and at the model's own λ and Δ."""
        self.failed_step: FailedStep | None = None
        self.obstacle = ""
        claim.fails(next(itertools.islice(walks.short_runs(encoding.model), claim.first, None)))  # or raises
        self._formulas = translate(claim, encoding, effort)
        self._invariant = system.invariant()
        self._doubt = effort.solver(encoding.parameters, self._invariant, z3.Not(self._formulas.holds))
        self._states = [self._variables_at(0)]
        self._unrolled = effort.solver(encoding.parameters, encoding.initial(self._states[0]))

    def induct(self) -> bool:
        """Try k-induction, for k = 0, 1, and so on. Return whether the claim is proved or refuted."""
        encoding, system, holds = self._encoding, self.system, self._formulas.holds
        states = [encoding.after, encoding.before]
        states += [encoding.variables(f"earlier{n}") for n in range(_MOST_HYPOTHESES + 1)]

        def earlier(formula: z3.BoolRef, steps: int) -> z3.BoolRef:
            return system.about(formula, states[steps + 1], states[steps])

        goals, solver = _conjuncts(holds), self._effort.solver(encoding.parameters, self._invariant)
        for k in range(_MOST_HYPOTHESES + 1):
            if k:
                if not self._unroll():  # the base case
                    break
                solver.add(earlier(holds, k))
            if steps := k + self.claim.first:
                solver.add(earlier(system.step, steps - 1), earlier(self._invariant, steps))
            while goals and self._follows(solver, goals[-1], shown=steps > 0):
                goals.pop()
            if not goals:
                self.hypotheses = k
                return True
        return self.run is not None

    def as_invariant(self, name: str) -> Invariant:
        """Return a proved claim about a state, for later proofs."""
        return Invariant(name, self._formulas.holds)

    def search(self) -> None:
        """Look for a counterexample, with a fixed amount of work."""
        self._unroll_to(_UNROLLED_FIRST, _UNROLLING_UNITS // 4)
        if self.obstacle and not self.run:
            for run in itertools.islice(walks.short_runs(self._encoding.model), _SHORT_RUNS):
                self.tried_to = len(run) - 2
                if self._refutes(run):
                    return
        self._walk()
        self._unroll_to(len(self.run) - 2 if self.run else _MOST_UNROLLED, _UNROLLING_UNITS)

    def _unroll_to(self, last: int, units: int) -> None:
        limit, last = _units_used(self._unrolled) + units, min(last, _MOST_UNROLLED)
        while self.holds_to < last and _units_used(self._unrolled) < limit and self._unroll():
            pass

    def _follows(self, solver: z3.Solver, goal: z3.BoolRef, shown: bool) -> bool:
        solver.push()
        solver.add(z3.Not(goal))
        result = self._effort.check(solver, rounds=_ROUNDS)
        if result == z3.sat:
            values, encoding = solver.model(), self._encoding
            self._note_obstacle(values, self._formulas.fails)
            if shown:
                model = encoding.read_model(values)
                before, after = (
                    encoding.read_state(values, x, model) for x in (encoding.before, encoding.after)
                )
                self.failed_step = FailedStep(before, after, int(number(values, encoding.after.t)))
        solver.pop()
        return result == z3.unsat

    def _unroll(self) -> bool:
        """Return whether the claim holds at one more step."""
        t, solver, system = self.holds_to + 1, self._unrolled, self.system
        if self._effort.check(self._doubt, self._encoding.after.t == t) != z3.unsat:
            while len(self._states) <= t:
                self._states.append(self._variables_at(len(self._states)))
                solver.add(system.about(z3.And(system.step, self._invariant), *self._states[-2:]))
            last = self._states[max(t - 1, 0)], self._states[t]
            solver.push()
            solver.add(z3.Not(system.about(self._formulas.holds, *last)))
            result = self._effort.check(solver, rounds=_ROUNDS // 2)
            if result == z3.sat:
                values = solver.model()
                chosen = self._encoding.read_model(values)
                self._replay([self._encoding.read_state(values, x, chosen) for x in self._states])
                self._note_obstacle(values, system.about(self._formulas.fails, *last))
            solver.pop()
            if result != z3.unsat:
                return False
        self.holds_to = t
        return True

    def _replay(self, states: list[State]) -> None:
        """Make these states' moves on the readable chain, with the model's own λ and Δ if those will do."""
        own, chosen, moves = self._encoding.model, states[0].model, [state.sites for state in states[1:]]
        for model in (own, own.replace(delta=chosen.delta), own.replace(lam=chosen.lam), chosen):
            run = [initial_state(model)]
            for sites in moves:
                if all(site in move_law(run[-1], k) for k, site in enumerate(sites)):
                    run.append(advance(run[-1], sites))
            if len(run) > len(moves) and self._refutes(run):
                return

    def _walk(self) -> None:
        rng, places = random.Random(0), self.failed_step.after.sites if self.failed_step else ()
        models = self._models_to_walk(rng)
        for length in _WALK_LENGTHS:
            left = _STEPS_PER_LENGTH
            # Once there is a counterexample, the rest of this length's steps go into a shorter one.
            while left > 0 and (steps := len(self.run) - 2 if self.run else length) > self.holds_to:
                any(map(self._refutes, walks.biased_run(rng.choice(models), steps, places, rng)))
                left -= steps + 1
            if self.run:
                return self._replay(self.run)

    def _models_to_walk(self, rng: random.Random) -> list[Model]:
        encoding, own = self._encoding, self._encoding.model
        hinted = self.failed_step.after.model if self.failed_step else own
        lams = encoding.lams or [own.lam, own.lam, hinted.lam, Fraction(0), Fraction(1)]
        deltas = [own.delta]
        if encoding.all_deltas:
            deltas += [hinted.delta, *(encoding.span * Fraction(2, n) for n in (2, 5, 11, 2000))]
        return [own, *(own.replace(lam=rng.choice(lams), delta=delta) for delta in deltas * 4)]

    def _refutes(self, run: list[State]) -> bool:
        """Keep the run if the claim fails at its end, and not just through the rounding of floats."""
        self._effort.tick()
        if not self.claim.fails(run):
            return False
        encoding, t = self._encoding, len(run) - 1
        there = [
            encoding.equals(encoding.before, run[t - 1], t - 1),
            encoding.equals(encoding.after, run[t], t),
        ]
        exactly = self._effort.solver(encoding.parameters_of(run[t].model), *there, self._formulas.holds)
        if self._effort.check(exactly) == z3.sat:
            return False
        self.run = list(run)
        return True

    def _note_obstacle(self, values: z3.ModelRef, fails: z3.BoolRef) -> None:
        if not is_true(values, fails):
            self.obstacle = self._formulas.obstacle or "z3 cannot tell its branches apart"

    def _variables_at(self, t: int) -> Variables:
        return self._encoding.variables(f"at{t}")._replace(t=z3.IntVal(t, self._encoding.context))


def _conjuncts(formula: z3.BoolRef) -> list[z3.BoolRef]:
    simple = z3.simplify(formula)
    return simple.children() if z3.is_and(simple) else [simple]


def _units_used(solver: z3.Solver) -> int:
    statistics = solver.statistics()
    return statistics.get_key_value("rlimit count") if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
