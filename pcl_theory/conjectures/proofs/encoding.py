"""What can happen in one step of section II, as a formula. Hold it beside `chain/equations.py`."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, assert_never

import z3

from pcl_theory.answers import readout
from pcl_theory.answers.state import State
from pcl_theory.chain.equations import initial_state, judged_counts
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support

SUPPORT = Support(
    "a proof for all t",
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)


class Variables(NamedTuple):
    """X(t) of eq. 10. Particle k is on vertex i if ``at[k][i]``; energies run from 0 to `Encoding.full`."""

    t: z3.ArithRef
    counts: list[list[z3.ArithRef]]
    at: list[list[z3.BoolRef]]
    energies: list[z3.ArithRef]

    def flat(self) -> list[z3.ExprRef]:
        return [self.t, *self.energies, *(variable for row in self.counts + self.at for variable in row)]


class Encoding:
    """A model for some values of λ, or with None for all; and for its own Δ, or for all."""

    def __init__(self, model: Model, lams: tuple[Fraction, ...] | None, all_deltas: bool) -> None:
        # In a context of its own, z3's search does not depend on what was proved before.
        self.model, self.lams, self.all_deltas, self.context = model, lams, all_deltas, z3.Context()
        self.span = model.energy_range[1] - model.energy_range[0]
        self.full = math.lcm(model.n_particles, 1 if all_deltas else (model.delta / self.span).denominator)
        self.lam = z3.Real("lam", self.context)
        self.delta = z3.Real("delta", self.context) if all_deltas else self._units(model.delta)
        allowed = self.any(self.lam == lam for lam in lams) if lams else z3.And(self.lam >= 0, self.lam <= 1)
        self.parameters = z3.And(allowed, self.delta > 0)
        self.before, self.after = self.variables("before"), self.variables("after")

    def all(self, formulas: Iterable[Any]) -> z3.BoolRef:
        return z3.And(*formulas, self.context)

    def any(self, formulas: Iterable[Any]) -> z3.BoolRef:
        return z3.Or(*formulas, self.context)

    def variables(self, name: str) -> Variables:
        model, context = self.model, self.context
        vertices, particles = range(model.n_vertices), range(model.n_particles)
        widths = [0 if i in model.home_columns else model.n_columns for i in vertices]
        return Variables(
            z3.Int(f"{name}.t", context),
            [[z3.Int(f"{name}.N.{i}.{c}", context) for c in range(widths[i])] for i in vertices],
            [[z3.Bool(f"{name}.p.{k}.{i}", context) for i in vertices] for k in particles],
            [(z3.Real if self.all_deltas else z3.Int)(f"{name}.E.{k}", context) for k in particles],
        )

    def owns(self, x: Variables, vertex: int, column: int) -> z3.BoolRef:
        """The arg max of eqs. 5 and 6."""
        row = x.counts[vertex]
        if not row:
            return z3.BoolVal(self.model.home_columns[vertex] == column, self.context)
        own, earlier, later = row[column], row[:column], row[column + 1 :]
        match self.model.rules.ties:
            case "nobody":
                return self.all(own > rival for rival in earlier + later)
            case "first":
                return self.all([*(own > rival for rival in earlier), *(own >= rival for rival in later)])
            case unknown:
                assert_never(unknown)

    def walks(self, x: Variables, k: int) -> list[z3.BoolRef]:
        """Eqs. 1, 2 and 4, for each vertex: any arc can be taken, but at λ = 1 not one to a level of 0."""
        model, column = self.model, self.model.columns[k]
        ways: list[list[z3.BoolRef]] = [[] for _ in model.vertices]
        for tail, there in enumerate(x.at[k]):
            heads = model.exact_weights(tail)
            preferred = {head for head in heads if model.home_columns.get(head, column) == column} or heads
            for head in heads:
                ways[head].append(there if head in preferred else z3.And(there, self.lam < 1))
        return list(map(self.any, ways))

    def jumps(self, x: Variables, k: int) -> list[Any]:
        """Eq. 5, for each vertex."""
        model, vertices = self.model, range(self.model.n_vertices)
        match model.rules.reanimation:
            case "territory":
                owned = [self.owns(x, i, model.columns[k]) for i in vertices]
                nothing = z3.Not(self.any(owned))
                return owned if model.homes else [z3.Or(own, nothing) for own in owned]
            case "home":
                return [i == model.return_sites[k] for i in vertices]
            case unknown:
                assert_never(unknown)

    def step(self) -> z3.BoolRef:
        """Eq. 11: whether `after` can follow `before`."""
        model, before, after = self.model, self.before, self.after
        judged = judged_counts(model, before, after)
        rules = [self.parameters, after.t == before.t + 1]
        for k, column in enumerate(model.columns):
            at, energy = after.at[k], before.energies[k]
            moves = zip(at, self.jumps(before, k), self.walks(before, k), strict=True)
            exhausted = energy == 0  # eq. 7
            rules += [z3.Implies(there, z3.If(exhausted, jump, walk)) for there, jump, walk in moves]
            rules.append(self.one_of(at))
            gains = self.any(z3.And(there, self.owns(judged, i, column)) for i, there in enumerate(at))
            more, less = energy + self.delta, energy - self.delta  # eq. 6
            clamped = z3.If(gains, z3.If(more < self.full, more, self.full), z3.If(less > 0, less, 0))
            rules.append(after.energies[k] == clamped)
        for i, row in enumerate(before.counts):
            for column, count in enumerate(row):
                arrivals = [z3.If(after.at[k][i], 1, 0) for k in readout.members(self.model, column)]
                rules.append(after.counts[i][column] == z3.Sum(count, *arrivals))
        return self.all(rules)

    def one_of(self, places: list[z3.BoolRef]) -> z3.BoolRef:
        return z3.And(self.any(places), z3.AtMost(*places, 1))

    def initial(self, x: Variables) -> z3.BoolRef:
        """Eqs. 12–14."""
        return self.equals(x, initial_state(self.model), 0)

    def equals(self, x: Variables, state: State, t: int) -> z3.BoolRef:
        """Whether the variables are this state of the chain."""
        energies = [self._units(energy - self.model.energy_range[0]) for energy in state.energies]
        at = [i == site for site in state.sites for i in range(self.model.n_vertices)]
        values = [t, *energies, *(count for row in state.counts for count in row), *at]
        return self.all(variable == value for variable, value in zip(x.flat(), values, strict=True))

    def parameters_of(self, model: Model) -> z3.BoolRef:
        """Whether λ and Δ are this model's."""
        return z3.And(self.lam == model.lam, self.delta == self._units(model.delta))

    def read_model(self, values: z3.ModelRef) -> Model:
        """Return the model with the λ and Δ that z3 chose."""
        delta = number(values, self.delta) * self.span / self.full
        return self.model.replace(lam=number(values, self.lam), delta=delta)

    def read_state(self, values: z3.ModelRef, x: Variables, model: Model) -> State:
        """Return the state that z3 chose."""
        counts = tuple(tuple(int(number(values, count)) for count in row) for row in x.counts)
        sites = tuple([is_true(values, there) for there in at].index(True) for at in x.at)
        shares = [number(values, energy) / self.full for energy in x.energies]
        energies = tuple(model.energy_range[0] + share * self.span for share in shares)
        return State(model, counts, sites, energies, tuple(share == 0 for share in shares))

    def _units(self, energy: Fraction) -> z3.ArithRef:
        return (z3.RealVal if self.all_deltas else z3.IntVal)(
            str(energy * self.full / self.span), self.context
        )


def is_true(values: z3.ModelRef, formula: z3.BoolRef) -> bool:
    """Return whether a formula holds for the values that z3 chose."""
    return z3.is_true(values.eval(formula, model_completion=True))


def number(values: z3.ModelRef, term: z3.ArithRef) -> Fraction:
    """Return the value that z3 chose for a term, or a fraction near it if it is irrational."""
    value = values.eval(term, model_completion=True)
    return Fraction((value.approx(20) if z3.is_algebraic_value(value) else value).as_string())
