"""What a claim is handed: views of a solution, its model and its states, through which nothing about λ or Δ
passes unrecorded.

A view puts each question to a plain solution, and goes by what comes back. Laws and polynomials are followed,
and anything else is a gap. So is every member that is not known to be the same throughout a regime of Δ.
A new question therefore needs no code here to be safe.
"""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.sympify import converter

from pcl_theory.algebra.cells import Trace
from pcl_theory.algebra.polynomials import from_sympy, lam_symbol
from pcl_theory.algebra.roots import ZERO
from pcl_theory.algebra.traced import UNIT, Traced
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.conditions import Condition
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.kinds import Exact
from pcl_theory.answers.state import State
from pcl_theory.answers.values import for_functions, in_order
from pcl_theory.problem.errors import InputError
from pcl_theory.problem.model import Model, with_lam
from pcl_theory.problem.numbers import ExactNumber
from pcl_theory.runtime.budget import BudgetExceeded
from pcl_theory.solver.solution import Solution

SYMBOL = lam_symbol()

Ask = Callable[[Any], Any]
"""From a λ, which is a fraction or `SYMBOL`, to the plain answer."""

_OF_ONE_VERTEX = {"domination", "team_domination", "visits", "prediction", "reached", "owns"}
_OF_ONE_STEP = _OF_ONE_VERTEX | {
    *("vertex_laws", "position", "accuracy", "territory", "joint_visits", "joint_domination", "covariance")
}
# These read counts and positions alone, or hand the user's functions views of the states.
_SAME_IN_A_REGIME = _OF_ONE_STEP | {
    *("law", "history", "count", "first_passage", "given", "probability", "evidence"),
    *("counts", "levels", "sites", "positions", "row", "site"),
}


converter[Traced] = Traced._sympy_  # sympy would take it for a plain Fraction


class _ByValue(dict):
    """Weights whose values read floats, as those that an event gets do."""

    def __iter__(self) -> Iterator[Any]:
        return map(for_functions, super().__iter__())


class _InClaim(Exact):
    """The probabilities of a law in a claim."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.weights = _ByValue(self.weights)

    def quantile(self, level: Fraction) -> Any:
        return for_functions(super().quantile(level))


class _EveryValue(_InClaim):
    """Keeps a value whose probability is 0 at this λ alone: a derivative needs its term."""

    def __post_init__(self) -> None:
        self.weights = _ByValue({value: self.weights[value] for value in in_order(list(self.weights))})


@dataclasses.dataclass(eq=False)
class Run:
    """One call of a claim, at the point of a trace. Its numbers are `Traced`, or else those of that λ."""

    trace: Trace
    is_traced: bool = True
    keeps_every_value: bool = False
    has_vanished_values: bool = False
    read_of_delta: list[str] = dataclasses.field(default_factory=list)
    """The members that it read, and which may differ within a regime of Δ."""
    over_budget: BudgetExceeded | MemoryError | None = None
    polynomials: list[tuple[Ask, Any]] = dataclasses.field(default_factory=list)
    """Each question that it asked with λ left open, and the answer."""
    degree: int = 0
    _models: dict[int, Model] = dataclasses.field(default_factory=dict)

    @functools.cached_property
    def point(self) -> Fraction:
        """Its λ, or a fraction next to it."""
        return self.trace.point.nearby()

    @functools.cached_property
    def lam(self) -> Fraction:
        """Its λ, as the claim gets it."""
        return Traced.of(self.trace) if self.is_traced else ExactNumber(self.point)

    def model(self, plain: Model) -> Model:
        """Return the view of a model."""
        return self._models.get(id(plain)) or self._models.setdefault(id(plain), ModelView(self, plain))

    def follow(self, ask: Ask, name: str) -> Any:
        """Return an answer as the claim gets it."""
        with self.noting_budget():
            answer, cause = None, ""
            try:
                answer = ask(SYMBOL) if self.is_traced else None
            except InputError as refusal:
                cause = f" ({refusal})"
            if _has_polynomials(answer):
                self.polynomials.append((ask, answer))
            elif not isinstance(answer, Solution):
                answer = ask(self.point)  # if the question itself is at fault, this says so
                self.trace.escape(f"asks for {name}, which is no polynomial in λ{cause}")
        if isinstance(answer, Solution):
            return SolutionView(self, answer, functools.cache(ask))
        return self.converted(answer)

    @contextmanager
    def noting_budget(self) -> Iterator[None]:
        """Record that the budget is passed, as the claim may catch the error."""
        try:
            yield
        except (BudgetExceeded, MemoryError) as error:
            self.over_budget = error
            raise

    def converted(self, answer: Any) -> Any:
        """Return an answer with this run's numbers, and with views of the models of its states."""
        if type(answer) in (Traced, sympy.Poly):
            top, bottom = (
                (answer.top, answer.bottom) if type(answer) is Traced else (from_sympy(answer), UNIT)
            )
            self.degree = max(self.degree, top.degree() + bottom.degree())
            return Traced.of(self.trace, top, bottom)
        if isinstance(answer, Distribution) and answer.kind in ("symbolic", "exact"):
            weights = {self._state(value): self.converted(p) for value, p in answer.items()}
            self.has_vanished_values |= not all(list(map(bool, weights.values())))
            return answer.reweighted(weights, _EveryValue if self.keeps_every_value else _InClaim)
        if type(answer) is dict:
            return {key: self.converted(part) for key, part in answer.items()}
        if type(answer) in (tuple, list):
            return type(answer)(map(self.converted, answer))
        return ExactNumber(answer) if type(answer) is Fraction else self._state(answer)

    def argument(self, given: Any, model: Model) -> Any:
        """Return an argument that can be used twice, and whose functions get views of the states."""
        if type(given) is dict:
            return {key: self.argument(part, model) for key, part in given.items()}
        if type(given) in (tuple, list) or isinstance(given, Iterator):
            return (tuple if type(given) is tuple else list)(self.argument(part, model) for part in given)
        if not isinstance(given, Condition):  # networkx's view of the vertices is callable too
            return self._on_views(given) if callable(given) and not isinstance(given, Set) else given
        if parts := getattr(given, "parts", None):
            return dataclasses.replace(given, parts=self.argument(parts, model))  # type: ignore[type-var]
        if given.needs(model).reads.energies:
            self.read_of_delta.append(repr(given))
        return given

    def _on_views(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function, assigned=(), updated=())  # for its signature
        def call(*states: Any) -> Any:
            return function(
                *(StateView(self, x) if isinstance(x, State | StateArrays) else x for x in states)
            )

        return call

    def _state(self, value: Any) -> Any:
        return dataclasses.replace(value, model=self.model(value.model)) if type(value) is State else value


def _has_polynomials(answer: Any) -> bool:
    if type(answer) in (Traced, sympy.Poly):
        return True
    return isinstance(answer, Distribution | dict) and all(map(_has_polynomials, answer.values()))


class ModelView(Model):
    """A model with the run's λ, which records that its Δ is read."""

    _run: Run
    _plain: Model

    def __init__(self, run: Run, plain: Model) -> None:
        vars(self).update(vars(plain), lam=run.lam, _run=run, _plain=plain)
        del vars(self)["delta"]

    @property
    def delta(self) -> Fraction:  # type: ignore[override]
        self._run.read_of_delta.append("Δ")
        return ExactNumber(self._plain.delta)

    @property
    def symbolic(self) -> bool:
        """No, but a claim that asks would test less than it means to."""
        self._run.trace.escape("asks whether λ is a symbol")
        return False

    def replace(self, **changes: Any) -> Model:
        changed = self._plain.replace(**{"delta": self.delta, **changes})
        return changed if "lam" in changes else ModelView(self._run, changed)

    def follow_in_claim(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """Return what a function such as `solve` gives for this model, at every λ of the run."""
        self._run.read_of_delta.append("Δ")
        arguments, options = self._run.argument((arguments, options), self._plain)
        return self._run.follow(
            lambda lam: function(with_lam(self._plain, lam), *arguments, **options), function.__name__
        )

    def __reduce_ex__(self, protocol: Any) -> Any:
        return copy.copy, (self.replace(lam=self.lam),)


class StateView:
    """A `State` or `StateArrays`, which records that it is asked for more than counts and positions."""

    __dataclass_fields__ = State.__dataclass_fields__  # for `dataclasses.replace`

    def __init__(self, run: Run, state: State | StateArrays) -> None:
        self._run, self._state = run, state

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._state)

    @property
    def model(self) -> Model:
        return self._run.model(self._state.model)

    def __getattr__(self, name: str) -> Any:
        if name not in _SAME_IN_A_REGIME:
            self._run.read_of_delta.append(f"{name} of a state")
        return getattr(self._state, name)

    def __len__(self) -> int:
        return len(self._state)  # type: ignore[arg-type]

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return self._whole() == other

    def __hash__(self) -> int:
        return hash(self._whole())

    def __repr__(self) -> str:
        return repr(self._whole())

    def __reduce_ex__(self, protocol: Any) -> Any:
        return copy.copy, (self._whole(),)

    def _whole(self) -> State:
        return State(*(getattr(self, field.name) for field in dataclasses.fields(State)))


class SolutionView:
    """A solution with the run's numbers. `example` is what `source` gives for one λ.

    `shared` keeps the symbolic answers for other runs.
    """

    def __init__(
        self, run: Run, example: Solution, source: Ask, shared: "SharedAnswers | None" = None
    ) -> None:
        self._run, self._example, self._source, self._shared = run, example, source, shared
        self.t, self.model = example.t, run.model(example.model)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._example)

    @property
    def initial(self) -> State:
        return dataclasses.replace(self._example.initial, model=self.model)

    def at(self, step: int) -> "SolutionView":
        source = self._source
        return SolutionView(self._run, self._example.at(step), lambda lam: source(lam).at(step), self._shared)

    def __getattr__(self, name: str) -> Any:
        member = inspect.getattr_static(self._example, name)
        if name not in _SAME_IN_A_REGIME:
            self._run.read_of_delta.append(f"{name} of a solution")
        if inspect.isfunction(member):
            return functools.partial(self._answer, name)
        return self._run.follow(lambda lam: getattr(self._source(lam), name), name)

    def _answer(self, name: str, /, *arguments: Any, **options: Any) -> Any:
        run, shared = self._run, self._shared if name in _OF_ONE_STEP else None
        arguments, options = run.argument((arguments, options), self._example.model)

        def ask(lam: Any) -> Any:
            solution = self._source(lam)
            if shared and lam is SYMBOL:
                return shared.answer(solution, name, arguments, options)
            if name == "given" and solution.is_symbolic:
                solution = _Divisible(run, solution)
            return getattr(solution, name)(*arguments, **options)

        if name == "state_counts" and self.model.dynamics is None:
            with run.noting_budget():  # every λ inside (0, 1) reaches the same states
                return ask(run.point)
        return run.follow(ask, name)

    def __repr__(self) -> str:
        return repr(self._plain("prints"))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return copy.copy, (self._plain("copies"),)

    def _plain(self, use: str) -> Solution:
        self._run.read_of_delta.append("Δ")
        self._run.trace.escape(f"{use} a solution")
        return self._source(self._run.point)


class _Divisible(Solution):
    """A symbolic solution whose laws have the run's numbers. Those divide, so it can be conditioned."""

    _run: Run

    def __init__(self, run: Run, symbolic: Solution) -> None:
        vars(self).update(vars(symbolic), kind="exact", _run=run)

    def _ask(self, asked: Any) -> list[Any]:
        return self._run.converted(super()._ask(asked))

    def _certain(self, value: Any) -> Distribution:
        return self._run.converted(super()._certain(value))


class SharedAnswers:
    """The symbolic answers that the runs on one graph have asked for, in each regime of Δ."""

    def __init__(self) -> None:
        self._known: dict[Any, Any] = {}
        self._vertices: set[Any] = set()

    def answer(self, solution: Solution, name: str, arguments: tuple, options: dict[str, Any]) -> Any:
        """Return the answer. The claim will ask about the same vertices again, and one pass serves all."""
        plain = {int, str}.issuperset(map(type, (*arguments, *options.values())))
        key = (solution.model.delta, solution.t, name, arguments, *options.items()) if plain else object()
        if key not in self._known:
            if name in _OF_ONE_VERTEX and arguments and arguments[0] in solution.model.unlabelled:
                self._vertices.add(arguments[0])
                solution.vertex_laws([v for v in solution.model.unlabelled if v in self._vertices])
            answer = getattr(solution, name)(*arguments, **options)
            # Our numbers are much quicker to read again than sympy's.
            self._known[key] = Run(Trace(ZERO), keeps_every_value=True).converted(answer)
        return self._known[key] if plain else self._known.pop(key)
