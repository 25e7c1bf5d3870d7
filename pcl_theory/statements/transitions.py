"""Eqs. 15–26: compliance, the transition probability, and the probability of a trajectory.

Any two states of one model may be asked about, reachable or not. ``as_printed=True`` leaves the energy
of eq. 19 unclamped and starts the product of eq. 26 at u = 1; docs/errata.md says why both are false.
"""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from pcl_theory.answers.state import State
from pcl_theory.chain.dynamics import checked_energy, dynamics_of
from pcl_theory.chain.equations import is_exhausted, judged_counts, next_energy, owner
from pcl_theory.chain.states import starting_state
from pcl_theory.chain.transition import move_law
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.statements.bounds import require_paper

Clause = Literal["visits", "energy", "exhaustion"]
_EQUATIONS = {"visits": 17, "energy": 19, "exhaustion": 21}


@dataclass(frozen=True)
class Violation:
    """One entry of the later state that breaks a clause of eq. 24.

    A wrong count names its `vertex`. In a column that a team shares, `particle` is a member that
    arrived there, or else the first member.
    """

    clause: Clause
    particle: int
    expected: Any
    found: Any
    vertex: Hashable | None = None

    def __str__(self) -> str:
        where = f" on vertex {self.vertex!r}" if self.clause == "visits" else ""
        return (
            f"{self.clause} (eq. {_EQUATIONS[self.clause]}) of particle {self.particle}{where}: "
            f"expected {self.expected}, found {self.found}"
        )


@dataclass(frozen=True)
class Compliance:
    """Eq. 24 for one pair of states. It is true when there are no `violations`."""

    violations: tuple[Violation, ...]

    def indicator(self, clause: Clause) -> int:
        """Return the indicator of "visits" (eq. 17), "energy" (eq. 19) or "exhaustion" (eq. 21)."""
        if clause not in _EQUATIONS:
            raise InputValueError(f"clause must be one of {tuple(_EQUATIONS)}, not {clause!r}")
        return int(all(violation.clause != clause for violation in self.violations))

    def __bool__(self) -> bool:
        return not self.violations

    def __str__(self) -> str:
        return "; ".join(map(str, self.violations)) or "compliant"


class TransitionFactors(NamedTuple):
    """The four factors of eq. 15: P_p (eq. 16), P_N (eq. 17), P_E (eq. 19) and P_S (eq. 21)."""

    move: Any
    visits: int
    energy: int
    exhaustion: int


def visit_increments(after: State) -> tuple[tuple[int, ...], ...]:
    """Eq. 18: Q_N, V × columns, the arrivals that p(t+1) makes. On a labelled vertex they change nothing."""
    model = after.model
    arrivals = list(zip(after.sites, model.columns, strict=True))
    return tuple(
        tuple(arrivals.count((site, column)) for column in range(model.n_columns))
        for site in range(model.n_vertices)
    )


def energy_signs(before: State, after: State) -> tuple[int, ...]:
    """Eq. 20: Q_E, +1 for a particle that owns the vertex it arrived at and −1 otherwise.

    Ownership is read from the counts of `after`, or of `before` under ``energy="before"``.
    """
    model = _common_model(before, after)
    judged = judged_counts(model, before.counts, after.counts)
    return tuple(
        1 if owner(model, judged, site) == column else -1
        for site, column in zip(after.sites, model.columns, strict=True)
    )


def exhaustion_flags(after: State) -> tuple[bool, ...]:
    """Eq. 22: Q_S, whether each energy is ωmin."""
    return tuple(is_exhausted(after.model, energy) for energy in after.energies)


def compliance(before: State, after: State, *, as_printed: bool = False) -> Compliance:
    """Eq. 24: whether N, E and S of `after` follow from `before` and the new positions, and if not why.

    Whether the particles could make those moves is not part of it: see `move_probability`.

    >>> from pcl_theory import chain
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="3/5")
    >>> before = chain.initial_state(model)
    >>> after = chain.advance(before, (1, 1))
    >>> bool(compliance(before, after))
    True
    >>> print(compliance(before, after, as_printed=True).violations[0])
    energy (eq. 19) of particle 0: expected -1/10, found 0
    """
    model = _common_model(before, after)
    if as_printed:
        require_paper(model, "eq. 19 as printed")
    energies = [
        _expected_energy(before, particle, sign, as_printed=as_printed)
        for particle, sign in enumerate(energy_signs(before, after))
    ]
    return Compliance(
        (
            *_wrong_counts(before, after),
            *_wrong_entries("energy", energies, after.energies),
            *_wrong_entries("exhaustion", exhaustion_flags(after), after.exhausted),
        )
    )


def move_probability(before: State, after: State) -> Any:
    """Eq. 16: P(p(t+1) | X(t)), one entry of the Kronecker product of eq. 9."""
    model = _common_model(before, after)
    moves = (move_law(before, k).get(site, Fraction(0)) for k, site in enumerate(after.sites))
    return as_probability(model, math.prod(moves))


def transition_factors(before: State, after: State, *, as_printed: bool = False) -> TransitionFactors:
    """Eq. 15: the four factors whose product is P(X(t+1) | X(t))."""
    indicator = compliance(before, after, as_printed=as_printed).indicator
    return TransitionFactors(
        move_probability(before, after), indicator("visits"), indicator("energy"), indicator("exhaustion")
    )


def transition_probability(before: State, after: State, *, as_printed: bool = False) -> Any:
    """Eq. 23: P(X(t+1) = after | X(t) = before), a `Fraction`, or a `sympy.Poly` if λ is a symbol."""
    return math.prod(transition_factors(before, after, as_printed=as_printed))


def trajectory_probability(
    states: Iterable[State], *, as_printed: bool = False, initial: State | None = None
) -> Any:
    """Eqs. 25 and 26: P(X(0), ..., X(t)). P(X(0)) is 1 for the model's initial state, or for `initial`.

    >>> from pcl_theory import chain
    >>> start = chain.initial_state(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {1: "red"}))
    >>> left = [start, chain.advance(start, (0,))]
    >>> trajectory_probability(left), trajectory_probability(left, as_printed=True)
    (Fraction(1, 2), Fraction(1, 1))
    """
    states = list(states)
    if not states:
        raise InputValueError("a trajectory needs at least the state at t = 0")
    model = _common_model(*states)
    if as_printed:
        require_paper(model, "eq. 26 as printed")
    steps = itertools.pairwise(states[1:] if as_printed else states)
    return math.prod(
        (transition_probability(*step, as_printed=as_printed) for step in steps),
        start=as_probability(model, Fraction(states[0] == starting_state(model, initial))),
    )


def as_probability(model: Model, value: Any) -> Any:
    """Return a number or an expression in λ in the type that this model's probabilities have."""
    if not model.symbolic:
        return value
    import sympy

    return sympy.Poly(value, model.lam, domain=sympy.QQ)


def _expected_energy(before: State, particle: int, sign: int, *, as_printed: bool) -> Fraction:
    model, energy = before.model, before.energies[particle]
    if as_printed:
        return energy + model.delta * sign
    if model.dynamics is None:
        return next_energy(model, energy, sign > 0)
    return checked_energy(dynamics_of(model), before, particle, sign > 0)


def _wrong_counts(before: State, after: State) -> Iterator[Violation]:
    model = before.model
    for site, (old, new) in enumerate(zip(before.counts, after.counts, strict=True)):
        if old == new and site not in after.sites:
            continue
        for column, (count, found) in enumerate(zip(old, new, strict=True)):
            members = [k for k, own in enumerate(model.columns) if own == column]
            arrivals = [k for k in members if after.sites[k] == site]
            if found != (expected := count + len(arrivals)):
                yield Violation("visits", (arrivals or members)[0], expected, found, model.vertices[site])


def _wrong_entries(clause: Clause, expected: Iterable[Any], found: Iterable[Any]) -> Iterator[Violation]:
    for particle, (right, given) in enumerate(zip(expected, found, strict=True)):
        if right != given:
            yield Violation(clause, particle, right, given)


def _common_model(*states: State) -> Model:
    for state in states:
        if not isinstance(state, State):
            raise InputTypeError(f"expected a State, as pcl_theory.chain.make_state builds, not {state!r}")
        if state.model is not states[0].model and state.model != states[0].model:
            raise InputValueError(
                f"the states belong to different models: {states[0].model} and {state.model}"
            )
    return states[0].model
