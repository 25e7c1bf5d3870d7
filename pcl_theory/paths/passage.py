"""Exact laws of the first step that meets a condition."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory.answers.distribution import Distribution, Kind, Weights
from pcl_theory.answers.questions import EVERYTHING
from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, Budget
from pcl_theory.chain.recursion import MOST_READABLE_STATES, Recursion, state_bytes
from pcl_theory.paths.conditions import Condition, ReadyCondition, UserCondition
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, Probability, as_count, as_fraction
from pcl_theory.solver.api import checked_start
from pcl_theory.solver.job import Job
from pcl_theory.solver.modular.replay import exact_probabilities
from pcl_theory.solver.packed import steps
from pcl_theory.solver.packed.encoding import Encoding, PackedStates
from pcl_theory.solver.packed.expansion import Chunk
from pcl_theory.solver.packed.forecast import Forecast
from pcl_theory.solver.packed.forward import ForwardPass

_LATER = "later"
_MET = -(2**63)  # the one bit that no key uses
_BYTES_AT_ONCE = 2**24  # of the `State`s that are made for a user's condition
_ADVICE = "Try a smaller horizon or a larger budget"


class PassageLaw(Distribution):
    """The law of the first step T that meets a condition: 1 to `horizon`, or "later", which includes never.

    `mean`, `var` and `quantile` exist only if "later" has probability 0.

    Parameters
    ----------
    weights : mapping
        The probability of each step, and of "later".
    kind : {"exact", "symbolic"}
        Whether they are `Fraction`s or polynomials in λ.
    horizon : int
        The last step that was examined.
    """

    horizon: int

    def __init__(self, weights: Weights, kind: Kind, horizon: int) -> None:
        super().__init__(weights, kind, quantity="first step that meets the condition")
        vars(self)["horizon"] = horizon

    @property
    def later(self) -> Probability:
        """P(T > horizon)."""
        return self.prob(_LATER)

    def prob(self, value: Hashable | Callable[[Any], object]) -> Probability:
        """Return P(T = value), or the probability of an event.

        Parameters
        ----------
        value : int, "later" or callable
            A step up to the horizon, or a predicate on the values.

        Returns
        -------
        Fraction or sympy.Poly
            The probability.
        """
        return super().prob(value if callable(value) or value == _LATER else self._known_step(value))

    def _up_to(self, value: Number) -> list[Any]:
        last = self._known_step(value)
        return [step for step in self if step != _LATER and step <= last]

    def _known_step(self, value: Any) -> Fraction:
        step = as_fraction(value, "a step")
        if step > self.horizon and _LATER in self:
            raise InputValueError(
                f"this law ends at step {self.horizon}; ask for a horizon of at least {value}"
            )
        return step


def first_passage(
    model: Model,
    horizon: int,
    condition: Condition,
    *,
    initial: State | None = None,
    max_states: int | None = None,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> PassageLaw:
    """Return the exact law of the first t ≥ 1 at which ``condition(X(t − 1), X(t))`` is true.

    Parameters
    ----------
    model : Model
        The problem; its λ may be a symbol.
    horizon : int
        The last step that is examined.
    condition : callable
        Any function of two `State`s. Those of `paths.stop_rule`, `paths.exhaustion` and `paths.capture` run
        at the solver's speed; your own is called for every transition.
    initial : State, optional
        Start from this state in place of X(0).
    max_states : int, optional
        The most states in one step, with the transitions that meet the condition. By default 100,000,000,
        or 2,000,000 for your own condition.
    max_memory : int, default 4 GiB
        The most bytes.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    PassageLaw
        A `Distribution` over the steps and "later".

    Examples
    --------
    >>> from pcl_theory.paths import exhaustion
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="1/4")
    >>> first_passage(model, 3, exhaustion(0))
    Distribution (exact)
    value  probability  exactly
    2      0.2          1/5
    later  0.8          4/5
    """
    start, horizon = checked_start(model, as_count(horizon, "horizon"), initial)
    if not callable(condition):
        raise InputTypeError(f"condition must be a function of (before, after), not {condition!r}")
    ready = condition if isinstance(condition, ReadyCondition) else UserCondition(condition)
    if max_states is None:
        max_states = DEFAULT_MAX_STATES if ready is condition else 4 * MOST_READABLE_STATES
    job = Job(Budget(max_states, max_memory, _ADVICE), progress=progress)
    if model.dynamics is None and horizon:
        weights = _compiled_passage(start, horizon, ready, job)
    else:
        weights = _readable_passage(start, horizon, ready, job)
    job.report(1)
    return PassageLaw(weights, "symbolic" if model.symbolic else "exact", horizon)


def _compiled_passage(
    start: State, horizon: int, condition: ReadyCondition, job: Job
) -> dict[Any, Probability]:
    """Successors that meet the condition merge into one entry, which is an output and goes no further."""
    reads = condition.reads(start.model)
    encoding = Encoding(
        start, horizon, job.budget, energies=reads == EVERYTHING, roles=condition.roles(start.model)
    )
    forward, plans = ForwardPass(encoding, job, recording=True), steps.InnerSteps(encoding, reads)
    states_at_once = 1 + min(_BYTES_AT_ONCE, job.budget.max_memory // 8) // state_bytes(start)
    stopped = 0

    def relabel(chunk: Chunk) -> None:
        nonlocal stopped
        parents, met = chunk.parent_of(), np.empty(len(chunk.successors), bool)
        block = states_at_once if isinstance(condition, UserCondition) else len(met)
        for first in range(0, len(met), block):
            part = slice(first, first + block)
            own = parents[part]
            before = PackedStates(encoding, chunk.parents[own[0] : own[-1] + 1])
            met[part] = condition.holds(before, PackedStates(encoding, chunk.successors[part]), own - own[0])
        stopped += int(met.sum())
        chunk.successors[slice(None) if forward.step == horizon - 1 else met, :-1] = 0
        chunk.successors[met, 0] = _MET

    forecast = Forecast(forward, plans.__getitem__, horizon - 1, relabel, grows_until=condition.grows_until())
    for step in range(1, horizon + 1):
        stopped, last = 0, step == horizon
        forward.advance(
            steps.last_step(encoding, reads) if last else plans[step],
            relabel=relabel,
            sorts=not last,
            shrinks=last,
            on_states=lambda states: forward.allow(0, states + stopped),  # noqa: B023 (it is called at once)
        )
        met = forward.layer[:, 0] < 0
        record = forward.records[-1]
        record.outputs = np.flatnonzero(met)
        if last or met.all():
            record.outputs = np.concatenate([record.outputs, np.flatnonzero(~met)])
            break
        forward.keep_only(np.flatnonzero(~met))
        forecast.refuse_if_hopeless()
    *earlier, final = exact_probabilities(start.model, forward.records, [], job, forward.allow)
    weights = {step: found[0] for step, found in enumerate(earlier, 1) if found}
    names = [step] if met.any() else []
    return weights | dict(zip([*names, _LATER], final, strict=False))


def _readable_passage(
    start: State, horizon: int, condition: ReadyCondition, job: Job
) -> dict[Any, Probability]:
    recursion = Recursion(start.model, job.budget, horizon, remembers=True)
    layer, left, sizes = {start: recursion.one}, recursion.one, [1]
    weights: dict[Any, Probability] = {}
    for step in range(horizon):
        layer = recursion.next_layer(layer, step, stops=condition, report=job.report)
        remaining = sum(layer.values(), recursion.one - recursion.one)
        weights[step + 1], left = recursion.public(left - remaining), remaining
        if not layer:
            break
        sizes.append(len(layer))
        recursion.refuse_if_hopeless(sizes, start, condition.grows_until())
    return {**weights, _LATER: recursion.public(left)}
