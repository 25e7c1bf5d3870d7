"""Helper invariants: guesses about every state, of which those that induction proves are kept."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import z3

from pcl_theory.answers import readout
from pcl_theory.chain.equations import initial_state
from pcl_theory.conjectures.proofs.effort import Effort
from pcl_theory.conjectures.proofs.encoding import Encoding, Variables, is_true
from pcl_theory.statements.bounds import earliest_arrivals, loops

_ROUNDS = 100
_GOALS_AT_ONCE = 32


class Invariant(NamedTuple):
    """A formula about one state. Those that differ only in their vertex or particle share a name."""

    name: str
    formula: z3.BoolRef


def well_formed(encoding: Encoding, x: Variables) -> Iterator[Invariant]:
    """Yield what makes the variables a state at all."""
    counts = [count >= 1 for row in x.counts for count in row]
    yield Invariant("t is at least 0, and counts are at least 1", encoding.all([x.t >= 0, *counts]))
    yield Invariant("each particle is in one place", encoding.all(map(encoding.one_of, x.at)))
    in_range = encoding.all(z3.And(energy >= 0, energy <= encoding.full) for energy in x.energies)
    yield Invariant("energies lie from ωmin to ωmax", in_range)


def guesses(encoding: Encoding, x: Variables) -> Iterator[Invariant]:
    """Yield formulas that hold under most rules. None is trusted."""
    model, start = encoding.model, initial_state(encoding.model)
    yield from well_formed(encoding, x)
    yield Invariant("the state at t = 0 is X(0)", z3.Implies(x.t == 0, encoding.initial(x)))
    for energy in () if encoding.all_deltas else x.energies:
        moved = z3.Abs(energy - encoding.full // model.n_particles)
        yield Invariant("an energy is within tΔ of its start", moved <= x.t * encoding.delta)
    for column in range(model.n_columns):
        members = readout.members(encoding.model, column)
        added = [
            row[column] - first[column] for row, first in zip(x.counts, start.counts, strict=True) if row
        ]
        yield Invariant("each step adds at most one visit", z3.Sum(added) <= len(members) * x.t)
        for i, row in enumerate(x.counts):
            distance = earliest_arrivals(model)[members, i].min()
            early = x.t >= 0 if math.isinf(distance) else x.t < int(distance)
            there = encoding.any(x.at[k][i] for k in members)
            unseen = z3.Not(z3.Or(there, row[column] > 1) if row else there)
            yield Invariant("nobody reaches a vertex before its distance allows", z3.Implies(early, unseen))
            spent = encoding.any(z3.And(x.at[k][i], x.energies[k] == 0) for k in members)
            foreign = z3.Implies(spent, z3.Not(encoding.owns(x, i, column)))
            yield Invariant("an exhausted particle does not own its place", foreign)
            if not row:
                continue
            yield Invariant("a particle has visited its place", z3.Implies(there, row[column] > 1))
            # Under some rules a jump can land ahead, or in place. So there is a guess for each case.
            paces = [row[column] - 1 - len(members)]
            if not loops(model)[i]:
                paces.append(2 * (row[column] - 2) + z3.If(there, 0, 1))
            for pace, name in zip(paces, ["one visit a step", "a visit in every second step"], strict=False):
                for wait in sorted({0, 0 if math.isinf(distance) else int(distance)}):
                    paced = z3.Implies(row[column] > 1, pace <= len(members) * (x.t - wait))
                    yield Invariant(f"a vertex gets at most {name} from a particle", paced)


def inductive_invariants(encoding: Encoding, step: z3.BoolRef, effort: Effort) -> list[Invariant]:
    """Return guesses about `encoding.after` that hold at t = 0, and together survive each step (Houdini)."""
    assumed, goals = [], []
    for before, after in zip(
        guesses(encoding, encoding.before), guesses(encoding, encoding.after), strict=True
    ):
        assumed.append(before.formula)
        goals.append(after)
        effort.tick()
    switches = [z3.Bool(f"assumed.{n}", encoding.context) for n in range(len(goals))]
    base = effort.solver(encoding.parameters, encoding.initial(encoding.after))
    induction = effort.solver(step, *map(z3.Implies, switches, assumed))
    kept = list(range(len(goals)))
    for solver in (base, induction):
        shown: set[int] = set()
        while group := [n for n in kept if n not in shown][-_GOALS_AT_ONCE:]:
            solver.push()
            solver.add(z3.Not(encoding.all(goals[n].formula for n in group)))
            result = effort.check(solver, *(switches[n] for n in kept), rounds=_ROUNDS)
            if result == z3.sat:
                values = solver.model()
                group = [n for n in kept if not is_true(values, goals[n].formula)]
            solver.pop()
            if result == z3.unsat:
                shown.update(group)
            else:  # what was shown so far may have rested on these
                kept, shown = sorted(set(kept) - set(group)), set()
    names = {goals[n].name for n in set(range(len(goals))) - set(kept)}
    return [
        Invariant(f"{name} (in part)" if name in names else name, formula)
        for name, formula in map(goals.__getitem__, kept)
    ]
