"""Eqs. 15–26: compliance, the transition probability, and the probability of a trajectory.

Any two states of one model may be asked about, reachable or not. ``as_printed=True`` leaves the energy
of eq. 19 unclamped and starts the product of eq. 26 at u = 1; docs/errata.md says why both are false.
A variant's own equations are used, and the printed forms refuse it.
"""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from pcl_theory.algebra.polynomials import as_sympy
from pcl_theory.answers import readout
from pcl_theory.answers.state import State
from pcl_theory.chain.dynamics import checked, dynamics_of, inexact_move_error
from pcl_theory.chain.equations import is_exhausted, judged_counts, owns
from pcl_theory.chain.memory import next_memory
from pcl_theory.chain.recursion import as_polynomial
from pcl_theory.chain.states import starting_state
from pcl_theory.chain.transition import move_law
from pcl_theory.display.text import printable_number
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability
from pcl_theory.statements.bounds import require_paper

Clause = Literal["visits", "energy", "exhaustion", "memory"]
_EQUATIONS = {"visits": 17, "energy": 19, "exhaustion": 21, "memory": None}


@dataclass(frozen=True)
class Violation:
    """One entry of the later state that breaks a clause of eq. 24.

    Parameters
    ----------
    clause : {"visits", "energy", "exhaustion", "memory"}
        Eq. 17, 19 or 21, or a variant's `next_memory`.
    particle : int
        Whose entry it is. In a column that a team shares, a member that arrived there, or else the first.
    expected : int, Fraction or bool
        What the clause requires.
    found : int, Fraction or bool
        What the state has.
    vertex : hashable, optional
        The vertex of a wrong count.
    """

    clause: Clause
    particle: int
    expected: int | Fraction
    found: int | Fraction
    vertex: Hashable | None = None

    def __str__(self) -> str:
        if self.clause == "memory":
            return f"memory: expected {self.expected!r}, found {self.found!r}"
        where = f" on vertex {self.vertex!r}" if self.clause == "visits" else ""
        return (
            f"{self.clause} (eq. {_EQUATIONS[self.clause]}) of particle {self.particle}{where}: "
            f"expected {self.expected}, found {self.found}"
        )


@dataclass(frozen=True)
class Compliance:
    """Whether one state can follow another (eq. 24). It is true when there are no violations.

    Parameters
    ----------
    violations : tuple of Violation
        Every wrong entry of the later state.
    """

    violations: tuple[Violation, ...]

    def indicator(self, clause: Clause) -> int:
        """Return the indicator of one clause.

        Parameters
        ----------
        clause : {"visits", "energy", "exhaustion", "memory"}
            Eq. 17, 19 or 21, or a variant's `next_memory`.

        Returns
        -------
        int
            1 if the clause holds, and else 0.
        """
        if clause not in _EQUATIONS:
            raise InputValueError(f"clause must be one of {tuple(_EQUATIONS)}, not {clause!r}")
        return int(all(violation.clause != clause for violation in self.violations))

    def __bool__(self) -> bool:
        return not self.violations

    def __str__(self) -> str:
        return "; ".join(map(str, self.violations)) or "compliant"


class TransitionFactors(NamedTuple):
    """The four factors whose product is the probability of a transition (eq. 15).

    Parameters
    ----------
    move : Fraction or sympy.Poly
        P_p, the probability of the new positions (eq. 16).
    visits : int
        The indicator P_N of the counts (eq. 17).
    energy : int
        The indicator P_E of the energies (eq. 19).
    exhaustion : int
        The indicator P_S of the flags (eq. 21).
    """

    move: Probability
    visits: int
    energy: int
    exhaustion: int


def visit_increments(after: State) -> tuple[tuple[int, ...], ...]:
    """Return Q_N, the arrivals that the new positions make on each vertex (eq. 18).

    Parameters
    ----------
    after : State
        The state X(t+1).

    Returns
    -------
    tuple of tuples of int
        V × columns. On a labelled vertex they change nothing.
    """
    model = after.model
    arrivals = list(zip(after.sites, model.columns, strict=True))
    return tuple(
        tuple(arrivals.count((site, column)) for column in range(model.n_columns))
        for site in range(model.n_vertices)
    )


def energy_signs(before: State, after: State) -> tuple[int, ...]:
    """Return Q_E, whether each particle owns the vertex at which it arrived (eq. 20).

    Ownership is read from the counts of `after`, or of `before` under ``energy="before"``.

    Parameters
    ----------
    before : State
        The state X(t).
    after : State
        The state X(t+1).

    Returns
    -------
    tuple of int
        +1 for a particle that does, and −1 for one that does not.
    """
    model = _common_model(before, after)
    judged = judged_counts(model, before.counts, after.counts)
    return tuple(
        1 if owns(model, judged, site, column) else -1
        for site, column in zip(after.sites, model.columns, strict=True)
    )


def exhaustion_flags(after: State) -> tuple[bool, ...]:
    """Return Q_S, which particles have no energy left (eq. 22).

    Parameters
    ----------
    after : State
        The state X(t+1).

    Returns
    -------
    tuple of bool
        Whether each energy is ωmin.
    """
    return tuple(is_exhausted(after.model, energy) for energy in after.energies)


def compliance(before: State, after: State, *, as_printed: bool = False) -> Compliance:
    """Return whether the counts, energies and flags of a state follow from the one before (eq. 24).

    The new positions are taken as given. A variant's own `Dynamics.next_energy` is used.

    Parameters
    ----------
    before : State
        The state X(t).
    after : State
        The state X(t+1).
    as_printed : bool, default False
        Leave the energy unclamped, as eq. 19 is printed. That is false, and is refused for a variant.

    Returns
    -------
    Compliance
        True or false, with each entry that is wrong.

    See Also
    --------
    move_probability : Whether the particles could make those moves.

    Examples
    --------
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
    dynamics, signs = dynamics_of(model), energy_signs(before, after)
    energies = [
        before.energies[k] + model.delta * sign
        if as_printed
        else checked(dynamics, "next_energy", before, k, sign > 0)
        for k, sign in enumerate(signs)
    ]
    return Compliance(
        (
            *_wrong_counts(before, after),
            *_wrong_entries("energy", energies, after.energies),
            *_wrong_entries("exhaustion", exhaustion_flags(after), after.exhausted),
            *_wrong_entries("memory", [next_memory(before, after.sites)], [after.memory]),
        )
    )


def move_probability(before: State, after: State) -> Probability:
    """Return the probability P_p that the particles move to the positions of `after` (eq. 16).

    It is one entry of the Kronecker product of eq. 9.

    Parameters
    ----------
    before : State
        The state X(t).
    after : State
        The state X(t+1).

    Returns
    -------
    Fraction or sympy.Poly
        A polynomial if λ is a symbol, and a float if a variant's weights are floats.
    """
    model = _common_model(before, after)
    moves = [move_law(before, k).get(site, Fraction(0)) for k, site in enumerate(after.sites)]
    for particle, move in enumerate(moves):
        if model.symbolic and as_polynomial(move, model.lam) is None:
            raise inexact_move_error(before, particle)
    return _as_probability(model, math.prod(moves))


def transition_factors(before: State, after: State, *, as_printed: bool = False) -> TransitionFactors:
    """Return the four factors whose product is the probability of a transition (eq. 15).

    Parameters
    ----------
    before : State
        The state X(t).
    after : State
        The state X(t+1).
    as_printed : bool, default False
        Leave the energy unclamped, as eq. 19 is printed. That is false, and is refused for a variant.

    Returns
    -------
    TransitionFactors
        The probability of the moves, and the three indicators of `compliance`.
    """
    indicator = compliance(before, after, as_printed=as_printed).indicator
    visits = indicator("visits") * indicator("memory")  # both follow from the arrivals alone
    return TransitionFactors(
        move_probability(before, after), visits, indicator("energy"), indicator("exhaustion")
    )


def transition_probability(before: State, after: State, *, as_printed: bool = False) -> Probability:
    """Return the probability that one state follows another, P(X(t+1) | X(t)) (eq. 23).

    Parameters
    ----------
    before : State
        The state X(t).
    after : State
        The state X(t+1).
    as_printed : bool, default False
        Leave the energy unclamped, as eq. 19 is printed. That is false, and is refused for a variant.

    Returns
    -------
    Fraction or sympy.Poly
        A polynomial if λ is a symbol, and a float if a variant's weights are floats.

    Examples
    --------
    >>> from pcl_theory import chain
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> before = chain.make_state(model, positions=(1, 1))
    >>> transition_probability(before, chain.advance(before, (0, 2)))
    Fraction(16, 25)
    """
    return math.prod(transition_factors(before, after, as_printed=as_printed))


def trajectory_probability(
    states: Iterable[State], *, as_printed: bool = False, initial: State | None = None
) -> Probability:
    """Return the probability of a whole trajectory, P(X(0), ..., X(t)) (eqs. 25 and 26).

    Parameters
    ----------
    states : iterable of State
        The states at steps 0 to t.
    as_printed : bool, default False
        Leave out the first step's factor and the energy's limits, as the paper does. That is false, and is
        refused for a variant.
    initial : State, optional
        The state that has probability 1 at step 0, in place of the model's X(0).

    Returns
    -------
    Fraction or sympy.Poly
        A polynomial if λ is a symbol, and a float if a variant's weights are floats. A fraction of over 4,300
        digits is exact too, but prints as "about 1.23457e-3000".

    See Also
    --------
    pcl_theory.paths.log_likelihood : Its logarithm, quickly, for a long run.

    Examples
    --------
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
    product = math.prod(
        (transition_probability(*step, as_printed=as_printed) for step in steps),
        start=_as_probability(model, Fraction(states[0] == starting_state(model, initial))),
    )
    return printable_number(product)


def _as_probability(model: Model, value: Probability) -> Probability:
    """Return a number or an expression in λ in the type that this model's probabilities have."""
    return as_sympy(as_polynomial(value, model.lam), model.lam) if model.symbolic else value


def _wrong_counts(before: State, after: State) -> Iterator[Violation]:
    model = before.model
    for site, (old, new) in enumerate(zip(before.counts, after.counts, strict=True)):
        if old == new and site not in after.sites:
            continue
        for column, (count, found) in enumerate(zip(old, new, strict=True)):
            members = readout.members(model, column)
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
