"""The equations of one particle as methods, which a variant of the model replaces."""

import math
import numbers
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from pcl_theory.answers.state import State
from pcl_theory.chain import equations
from pcl_theory.chain.equations import MoveLaw, Probability
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.variants import Variant


class Dynamics(Variant):
    """The paper's equations for one particle. Subclass it and replace some to define your own variant.

    A method gets the `State` before the step and the particle's number, may call ``super()``, and must
    depend on nothing else that changes. A move is {index of a vertex: weight}, and is normalised for you.
    Exact laws need whole numbers or `Fraction`s as weights; other kinds take floats too.

    See Also
    --------
    Model : Takes an instance as `dynamics`.

    Examples
    --------
    A particle that loses twice what it gains:

    >>> from pcl_theory import chain
    >>> class Costly(Dynamics):
    ...     def next_energy(self, state, particle, owns):
    ...         if owns:
    ...             return super().next_energy(state, particle, owns)
    ...         return max(state.energies[particle] - 2 * state.model.delta, 0)
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, dynamics=Costly())
    >>> chain.advance(chain.initial_state(model), (1, 1)).energy(0)
    Fraction(9, 25)
    """

    def move_law(self, state: State, particle: int) -> Mapping[int, Probability]:
        """Return where a particle goes: a jump if it is exhausted, or else a mixture of two moves (eq. 1).

        Parameters
        ----------
        state : State
            The state before the step.
        particle : int
            The particle's number.

        Returns
        -------
        mapping from int to number
            The weight of each vertex, by its index.
        """
        if state.exhausted[particle]:
            return checked_move(self, "reanimation_move", state, particle)
        preferential = checked_move(self, "preferential_move", state, particle)
        return equations.mixed_move(
            state.model.lam, preferential, checked_move(self, "random_move", state, particle)
        )

    def random_move(self, state: State, particle: int) -> Mapping[int, Probability]:
        """Return the move along an arc, in proportion to its weight (eq. 2).

        Parameters
        ----------
        state : State
            The state before the step.
        particle : int
            The particle's number.

        Returns
        -------
        mapping from int to number
            The weight of each vertex, by its index.
        """
        return equations.random_move(state.model, state.sites[particle])

    def preferential_move(self, state: State, particle: int) -> Mapping[int, Probability]:
        """Return the move along an arc, in proportion to its weight times the particle's level (eq. 4).

        Parameters
        ----------
        state : State
            The state before the step.
        particle : int
            The particle's number.

        Returns
        -------
        mapping from int to number
            The weight of each vertex, by its index.
        """
        return equations.preferential_move(state, particle)

    def reanimation_move(self, state: State, particle: int) -> Mapping[int, Probability]:
        """Return the jump of an exhausted particle, to a vertex that it owns (eq. 5).

        Parameters
        ----------
        state : State
            The state before the step.
        particle : int
            The particle's number.

        Returns
        -------
        mapping from int to number
            The weight of each vertex, by its index.
        """
        return equations.reanimation_move(state, particle)

    def next_energy(self, state: State, particle: int, owns: bool) -> Fraction:
        """Return a particle's energy after the step: Δ more on its own vertex, Δ less elsewhere (eq. 6).

        Parameters
        ----------
        state : State
            The state before the step.
        particle : int
            The particle's number.
        owns : bool
            Whether it owns the vertex at which it arrives.

        Returns
        -------
        Fraction
            An exact number within ``state.model.energy_range``. At the lower end the particle is exhausted.
        """
        return equations.next_energy(state.model, state.energies[particle], owns)


_PAPER = Dynamics()
_MOVES = ("random_move", "preferential_move", "reanimation_move", "move_law")


def dynamics_of(model: Model) -> Dynamics:
    """Return the model's own dynamics, or the paper's."""
    if model.dynamics is None:
        equations.SUPPORT.require(model)
        return _PAPER
    if not isinstance(model.dynamics, Dynamics):
        raise InputValueError(
            f"this needs the code of the dynamics {model.dynamics!r}, which a file does not hold; give it "
            "again with model.replace(dynamics=...)"
        )
    return model.dynamics


def checked_move(dynamics: Dynamics, method: str, state: State, particle: int) -> MoveLaw:
    """Return what one of the moves gives, as probabilities without zeros, or name the mistake in it."""
    weights = getattr(dynamics, method)(state, particle)
    if dynamics is _PAPER:
        return weights

    def mistake(cause: str) -> InputValueError:
        return _mistake(dynamics, method, state, particle, weights, cause)

    if not isinstance(weights, Mapping):
        raise mistake("it must return {index of a vertex: weight}")
    positive: MoveLaw = {}
    for vertex, weight in weights.items():
        if not (isinstance(vertex, numbers.Integral) and 0 <= int(vertex) < state.model.n_vertices):
            raise mistake(f"{vertex!r} is an unknown vertex; keys are indices into model.vertices")
        if not _is_weight(weight):
            raise mistake(f"the weight {weight!r} is negative, or not a finite number")
        if weight != 0:
            positive[int(vertex)] = _as_exact(weight) if isinstance(weight, numbers.Rational) else weight
    if not positive:
        raise mistake("all its weights are zero")
    total: Probability = sum(positive.values())
    if _is_symbolic(total):
        total = total.as_expr().expand()
        if not total.is_Number:
            return {vertex: (weight / total).cancel() for vertex, weight in positive.items()}
    return positive if total == 1 else {vertex: weight / total for vertex, weight in positive.items()}


def checked_energy(dynamics: Dynamics, state: State, particle: int, owns: bool) -> Fraction:
    """Return what `next_energy` gives, or name the mistake in it."""
    energy = dynamics.next_energy(state, particle, owns)
    if dynamics is _PAPER:
        return energy
    low, high = state.model.energy_range
    if not isinstance(energy, numbers.Rational):
        cause = "an energy must be exact, not a float; use Fraction, as in Fraction('0.1')"
    elif not low <= energy <= high:
        cause = f"the energy is out of the range [{low}, {high}]"
    else:
        return _as_exact(energy)
    raise _mistake(dynamics, "next_energy", state, particle, energy, cause)


def inexact_move_error(state: State, particle: int) -> InputValueError:
    """Return the error for a move law that is no fraction or polynomial, naming the method at fault."""
    dynamics, exhausted = dynamics_of(state.model), state.exhausted[particle]
    for method in _MOVES[2:] if exhausted else (*_MOVES[:2], _MOVES[3]):
        weights = getattr(dynamics, method)(state, particle)
        if any(map(_is_inexact, weights.values())):
            cause = "a float cannot give an exact answer; use Fraction, or arithmetic='float'"
            return _mistake(dynamics, method, state, particle, weights, cause)
    cause = "once normalised, it is no polynomial in λ with rational coefficients; give a number for lam"
    return _mistake(dynamics, method, state, particle, weights, cause)


def _mistake(
    dynamics: Dynamics, method: str, state: State, particle: int, value: object, cause: str
) -> InputValueError:
    name = f"{type(dynamics).__name__}.{method}"
    return InputValueError(f"{name} returned {value} for particle {particle} in {state}: {cause}")


def _as_exact(number: numbers.Rational) -> Fraction:
    return number if type(number) is Fraction else Fraction(int(number.numerator), int(number.denominator))


def _is_weight(weight: Any) -> bool:
    return _is_symbolic(weight) or bool(
        isinstance(weight, numbers.Real) and not weight < 0 and weight < math.inf
    )


def _is_symbolic(weight: Any) -> bool:
    return bool(getattr(weight, "free_symbols", False))


def _is_inexact(weight: Any) -> bool:
    if _is_symbolic(weight):
        import sympy

        return weight.has(sympy.Float)
    return not isinstance(weight, numbers.Rational)
