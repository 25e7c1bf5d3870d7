"""The equations of one particle as methods, which a variant of the model replaces."""

import difflib
import warnings
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from pcl_theory.answers.state import State
from pcl_theory.chain import equations, mistakes
from pcl_theory.chain.equations import MoveLaw, Probability
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.variants import Variant

METHODS = (
    "move_law",
    "preferential_share",
    "random_move",
    "preferential_move",
    "reanimation_move",
    "next_energy",
)
_LONGEST_TEXT = 400


class Dynamics(Variant):
    """The paper's equations for one particle. Subclass it and replace some to define your own variant.

    A method gets the `State` before the step and the particle's number, may call ``super()``, and must
    depend on nothing else that changes. A move is {index of a vertex: weight}, and is normalised for you.
    Exact laws need whole numbers or `Fraction`s as weights; other kinds take floats too.

    See Also
    --------
    Model : Takes an instance as `dynamics`.
    pcl_sim.testing.check_simulator : Holds your own simulator against these methods.

    Examples
    --------
    A particle that loses twice what it gains:

    >>> from pcl_theory import chain
    >>> class Costly(Dynamics):
    ...     def next_energy(self, state, particle, owns):
    ...         if owns:
    ...             return super().next_energy(state, particle, owns)
    ...         low, high = state.model.energy_range
    ...         return max(low, state.energies[particle] - 2 * state.model.delta)
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, dynamics=Costly())
    >>> chain.advance(chain.initial_state(model), (1, 1)).energy(0)
    Fraction(9, 25)
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A misspelt method would never be called, and the paper's equation would run in its place.
        inherited = [name for name in METHODS if getattr(cls, name) is getattr(Dynamics, name)]
        for name, member in vars(cls).items():
            if callable(member) and name not in METHODS and not name.startswith("_"):
                for meant in difflib.get_close_matches(name, inherited, n=1, cutoff=0.8):
                    warnings.warn(
                        f"{cls.__name__}.{name} replaces no equation; did you mean {meant}?", stacklevel=2
                    )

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
        return equations.mixed_move(
            _checked(mistakes.as_share, self, "preferential_share", state, particle),
            checked_move(self, "preferential_move", state, particle),
            checked_move(self, "random_move", state, particle),
        )

    def preferential_share(self, state: State, particle: int) -> Probability:
        """Return λ, the probability that an active particle makes the preferential move (eq. 1).

        Parameters
        ----------
        state : State
            The state before the step.
        particle : int
            The particle's number.

        Returns
        -------
        number
            From 0 to 1; by default ``state.model.lam``.
        """
        return state.model.lam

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
    return _checked(mistakes.as_move_law, dynamics, method, state, particle)


def checked_energy(dynamics: Dynamics, state: State, particle: int, owns: bool) -> Fraction:
    """Return what `next_energy` gives, or name the mistake in it."""
    return _checked(mistakes.as_energy, dynamics, "next_energy", state, particle, owns)


def inexact_move_error(state: State, particle: int) -> InputValueError:
    """Return the error for a move law that is no fraction or polynomial, naming the method at fault."""
    dynamics = dynamics_of(state.model)
    for method, value in _parts_of_move(dynamics, state, particle):
        numbers = value.values() if isinstance(value, Mapping) else [value]
        if any(number != 0 and mistakes.is_inexact(number) for number in numbers):
            cause = "a float cannot give an exact answer; use Fraction, or float arithmetic"
            return _error(dynamics, method, state, particle, value, cause)
    cause = "once normalised, it is no polynomial in λ with rational coefficients; give a number for lam"
    return symbolic_move_error(state, particle, cause)


def symbolic_move_error(state: State, particle: int, cause: str) -> InputValueError:
    """Return the error for a move law that is wrong as a function of λ."""
    dynamics = dynamics_of(state.model)
    parts = _parts_of_move(dynamics, state, particle)
    for method, value in parts:
        numbers = value.values() if isinstance(value, Mapping) else [value]
        is_papers_share = method == "preferential_share" and value == state.model.lam
        if not is_papers_share and any(map(mistakes.is_symbolic, numbers)):
            return _error(dynamics, method, state, particle, value, cause)
    return _error(dynamics, "move_law", state, particle, parts[-1][1], cause)


def _parts_of_move(dynamics: Dynamics, state: State, particle: int) -> list[tuple[str, Any]]:
    """The methods that a particle's move law may come from, and what each returns; the law comes last."""
    active = ["preferential_share", "random_move", "preferential_move"]
    methods = ["reanimation_move"] if state.exhausted[particle] else active
    return [(method, getattr(dynamics, method)(state, particle)) for method in [*methods, "move_law"]]


def _checked(
    convert: Callable[[Model, Any], Any], dynamics: Dynamics, method: str, state: State, *arguments: Any
) -> Any:
    """Call a method with the state, the particle and any further `arguments`, and `convert` its value."""
    bound = getattr(dynamics, method)
    value = bound(state, *arguments)
    # The paper's own equations need no check; their move law mixes parts that have had theirs.
    if getattr(bound, "__func__", None) is getattr(Dynamics, method):
        return value
    try:
        return convert(state.model, value)
    except mistakes.Mistake as mistake:
        raise _error(dynamics, method, state, arguments[0], value, str(mistake)) from None


def _error(
    dynamics: Dynamics, method: str, state: State, particle: int, value: object, cause: str
) -> InputValueError:
    name = f"{dynamics._class_name()}.{method}"
    return InputValueError(
        f"{name} returned {abridged(value)} for particle {particle} in {abridged(state)}: {cause}"
    )


def abridged(value: object) -> str:
    """Return a value's text for a message, without its middle if it is long."""
    text, half = str(value), _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]} ... {text[-half:]}"
