"""The equations of one particle as methods, which a variant of the model replaces."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from pcl_theory.algebra.traced import as_polynomials
from pcl_theory.answers.state import State
from pcl_theory.chain import equations
from pcl_theory.chain.equations import Probability
from pcl_theory.chain.memory import state_with_lam
from pcl_theory.problem import returned
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.local_rules import LocalRules
from pcl_theory.problem.model import Model
from pcl_theory.problem.variants import SavedVariant, Variant


class Dynamics(Variant):
    """The paper's equations for one particle. Subclass it and replace some to define your own variant.

    The *local* methods `attraction`, `owns`, `share` and `recharge` take and return plain numbers, and a
    variant that replaces only these runs compiled. Their arguments divide exactly, so ``mine / total``
    serves an exact law. The other methods get the `State` before the step, and run in Python. A move is
    {index of a vertex: weight}, and is normalised for you. `initial_memory` and `next_memory` add a value of
    your own to the state.

    A method may call ``super()``, and must depend on nothing else that changes. Exact laws need whole numbers
    or `Fraction`s from it; other kinds take floats too. Start the name of a helper with an underscore.

    See Also
    --------
    Model : Takes an instance as `dynamics`.
    pcl_sim.testing.check_simulator : Holds your own simulator against these methods.

    Examples
    --------
    A particle that loses twice what it gains:

    >>> from pcl_theory import chain
    >>> class Costly(Dynamics):
    ...     def recharge(self, energy, owns, delta):
    ...         return energy + delta if owns else energy - 2 * delta
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, dynamics=Costly())
    >>> chain.advance(chain.initial_state(model), (1, 1)).energy(0)
    Fraction(9, 25)
    """

    def attraction(self, mine: int, total: int) -> Probability:
        """Return how strongly a vertex draws a preferential move: by default, the particle's level (eq. 4).

        A particle's own home counts 1 of 1, and a rival's home draws nobody.

        Parameters
        ----------
        mine : int
            The particle's count on the vertex, the initial 1 included.
        total : int
            The sum of all the counts there.

        Returns
        -------
        number
            Above 0. It is multiplied by the weight of the arc.
        """
        return mine / total

    def owns(self, mine: int, rival: int) -> bool:
        """Return whether a particle owns an unlabelled vertex (eqs. 5 and 6). Several may own one.

        Under ``ties="first"``, the lowest-numbered of several tied leaders is judged as if it were one ahead.

        Parameters
        ----------
        mine : int
            The particle's count on the vertex, the initial 1 included.
        rival : int
            The largest other count there, or 0 if there is none.

        Returns
        -------
        bool
            By default, whether it leads.
        """
        return mine > rival

    def share(self, lam: Probability, particle: int) -> Probability:
        """Return the probability that an active particle makes the preferential move (eq. 1).

        Parameters
        ----------
        lam : Fraction
            The model's λ.
        particle : int
            The particle's number.

        Returns
        -------
        number
            From 0 to 1; by default `lam`.
        """
        return lam

    def recharge(self, energy: Fraction, owns: bool, delta: Fraction) -> Fraction:
        """Return a particle's next energy: Δ more on a vertex that it owns, and Δ less elsewhere (eq. 6).

        Parameters
        ----------
        energy : Fraction
            Its energy before the step.
        owns : bool
            Whether it owns the vertex at which it arrives.
        delta : Fraction
            The model's Δ.

        Returns
        -------
        Fraction
            An exact number, which is then clamped to the model's `energy_range`.
        """
        return energy + delta if owns else energy - delta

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
            return checked(self, "reanimation_move", state, particle)
        return equations.mixed_move(
            checked(self, "preferential_share", state, particle),
            checked(self, "preferential_move", state, particle),
            checked(self, "random_move", state, particle),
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
            From 0 to 1; by default what `share` gives.
        """
        rules, lam = _local_rules(self, state), state.model.lam
        share, name = partial(rules.share, particle=particle), f"{type(self).__name__}.share"
        return as_polynomials(share, lam, name) if "share" in rules.replaced else lam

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
        """Return the move along an arc, in proportion to its weight times its head's `attraction` (eq. 4).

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
        return equations.preferential_move(state, particle, _local_rules(self, state))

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
        """Return a particle's energy after the step: by default what `recharge` gives, clamped (eq. 6).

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
        return equations.next_energy(state.model, state.energies[particle], owns, _local_rules(self, state))

    def initial_memory(self, model: Model) -> Hashable:
        """Return the value that moves and questions read as ``state.memory`` at t = 0.

        Parameters
        ----------
        model : Model
            The problem.

        Returns
        -------
        hashable
            Such as a number or a tuple; by default None.
        """
        return None

    def next_memory(self, state: State, arrivals: tuple[int, ...]) -> Hashable:
        """Return the memory after a step. States merge only if their memories are equal.

        Parameters
        ----------
        state : State
            The state before the step.
        arrivals : tuple of int
            For each particle, the index of the vertex at which it arrives.

        Returns
        -------
        hashable
            By default the memory as it was.
        """
        return state.memory


_PAPER = Dynamics()


def _local_rules(dynamics: Dynamics, state: State) -> LocalRules:
    """The model's own, unless one variant is handing its work on to another."""
    is_models = dynamics is state.model.dynamics or dynamics is _PAPER
    return state.model.local_rules if is_models else LocalRules(dynamics)


def dynamics_of(model: Model) -> Dynamics:
    """Return the model's own dynamics, or the paper's."""
    if isinstance(model.dynamics, Dynamics):
        return model.dynamics
    if isinstance(model.dynamics, SavedVariant):
        raise model.dynamics.refusal()
    equations.SUPPORT.require(model)
    return _PAPER


def checked(dynamics: Dynamics, method: str, state: State, particle: int, *more: Any) -> Any:
    """Return what a method of a whole state gives, in the chain's own types, or name the mistake in it."""
    bound, model = getattr(dynamics, method), state.model
    # The paper's own equations need no check; their move law mixes parts that have had theirs.
    if getattr(bound, "__func__", None) is getattr(Dynamics, method):
        return bound(state, particle, *more)

    def on_lam(lam: Probability) -> Any:
        return bound(state_with_lam(state, lam), particle, *more)

    def convert(given: object) -> Any:
        if method == "preferential_share":
            return returned.as_share(given, model.lam)
        return (returned.as_energy if method == "next_energy" else returned.as_move_law)(given, model)

    call = partial(as_polynomials, on_lam, model.lam, f"{type(dynamics).__name__}.{method}")
    return returned.checked_call(dynamics, method, call, convert, partial(_where, state, particle))


def inexact_move_error(state: State, particle: int) -> InputValueError:
    """Return the error for a move law that is no fraction or polynomial, naming the method at fault."""
    model, rules = state.model, state.model.local_rules
    try:
        if not state.exhausted[particle]:
            rules.share(model.lam, particle, exact=True)
            for head in model.exact_weights(state.sites[particle]):
                equations.attraction(state, head, particle, rules, exact=True)
    except InputValueError as error:
        return error
    for method, value in _parts_of_move(state, particle):
        numbers = value.values() if isinstance(value, Mapping) else [value]
        if any(number != 0 and returned.is_inexact(number) for number in numbers):
            return _error(method, state, particle, value, returned.FLOAT_IS_INEXACT)
    cause = "once normalised, it is no polynomial in λ with rational coefficients; give a number for lam"
    return symbolic_move_error(state, particle, cause)


def symbolic_move_error(state: State, particle: int, cause: str) -> InputValueError:
    """Return the error for a move law that is wrong as a function of λ."""
    model, parts = state.model, _parts_of_move(state, particle)
    for method, value in parts:
        numbers = value.values() if isinstance(value, Mapping) else [value]
        is_papers_share = method == "preferential_share" and value == model.lam
        if not is_papers_share and any(map(returned.is_symbolic, numbers)):
            if method == "preferential_share" and method not in model.local_rules.replaced:
                where = f"lam={model.lam}, {particle=}"
                return returned.bad_value(model.dynamics, "share", value, where, cause)
            return _error(method, state, particle, value, cause)
    return _error("move_law", state, particle, parts[-1][1], cause)


def _parts_of_move(state: State, particle: int) -> list[tuple[str, Any]]:
    """The methods that a particle's move law may come from, and what each returns; the law comes last."""
    dynamics, active = dynamics_of(state.model), ["preferential_share", "random_move", "preferential_move"]
    methods = ["reanimation_move"] if state.exhausted[particle] else active
    return [(method, getattr(dynamics, method)(state, particle)) for method in [*methods, "move_law"]]


def _error(method: str, state: State, particle: int, value: object, cause: str) -> InputValueError:
    return returned.bad_value(state.model.dynamics, method, value, _where(state, particle), cause)


def _where(state: State, particle: int) -> str:
    return f"particle {particle} in {returned.abridged(state)}"
