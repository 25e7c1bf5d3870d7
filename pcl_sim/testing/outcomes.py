"""The joint law of the final counts, and the evidence that some runs do not follow it.

An outcome is the counts of the unlabelled vertices: an integer array, vertices × columns.
"""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from pcl_sim.comparison.fit import KnownLaw, bonferroni, fit_p_value
from pcl_theory import BudgetExceeded, Model, solve
from pcl_theory.answers.unpacking import count_tuples, group_rows
from pcl_theory.chain import initial_state
from pcl_theory.engines.choice import engine_for
from pcl_theory.engines.interface import summed
from pcl_theory.engines.settings import Settings
from pcl_theory.runtime.budget import Budget
from pcl_theory.runtime.job import Job


@dataclass(frozen=True, eq=False)
class OutcomeCounts:
    """Some outcomes of some unlabelled vertices, with their probabilities and how often each was seen."""

    vertices: tuple[int, ...]
    """The vertices, as indices into ``model.unlabelled``."""
    outcomes: np.ndarray
    mass: np.ndarray
    seen: np.ndarray

    def of_vertex(self, vertex: int) -> "OutcomeCounts":
        """Return the marginal of one vertex."""
        rows = self.outcomes[:, [vertex]]
        first, group = group_rows(rows[:, 0])
        return OutcomeCounts(
            (vertex,), rows[first], np.bincount(group, self.mass), np.bincount(group, self.seen).astype(int)
        )

    @property
    def impossible(self) -> bool:
        """Whether an outcome of probability 0 was seen."""
        return not self.mass.all()

    @cached_property
    def p_value(self) -> float:
        """The outcomes are also tested in the order of their totals, and of their probabilities."""
        if self.impossible:
            return 0.0
        totals = self.outcomes.sum(axis=1)
        orderings = [*totals.T, totals.sum(axis=1)]
        if len(self.vertices) > 1:
            orderings.append(self.mass)
        return fit_p_value(KnownLaw(self.mass), self.seen, orderings) if len(self.mass) > 1 else 1.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """The p-value of the joint law and all its marginals together, and the one that shows a fault best."""

    p_value: float
    clearest: OutcomeCounts


@dataclass(frozen=True, eq=False)
class OutcomeLaw:
    """Every possible outcome, and its probability."""

    outcomes: np.ndarray
    mass: np.ndarray

    @property
    def entropy(self) -> float:
        """In nats."""
        return max(0.0, float(special.entr(self.mass).sum()))

    def weigh(self, observed: np.ndarray) -> Evidence:
        """Return the evidence in the outcomes of some runs."""
        both = np.concatenate([self.outcomes, observed])
        first, group = group_rows(both.reshape(len(both), -1))
        known, seen = np.split(group, [len(self.mass)])
        vertices = tuple(range(both.shape[1]))
        joint = OutcomeCounts(
            vertices,
            both[first],
            np.bincount(known, self.mass, len(first)),
            np.bincount(seen, None, len(first)),
        )
        if len(first) == 1 or len(vertices) == 1:
            return Evidence(joint.p_value, joint)
        marginals = [joint.of_vertex(vertex) for vertex in vertices]
        varying = [marginal.p_value for marginal in marginals if len(marginal.mass) > 1]
        return Evidence(bonferroni([joint.p_value, bonferroni(varying)]), _clearest([*marginals, joint]))


def outcome_law(model: Model, t: int, **budget: Any) -> OutcomeLaw:
    """Solve a model, or raise `BudgetExceeded`. Floats lose only outcomes too rare ever to be seen."""
    return _as_arrays(solve(model, t, arithmetic="float", **budget).joint_visits())


def furthest_outcome_law(
    model: Model, t: int, most_states: int, most_transitions: int
) -> tuple[int, OutcomeLaw]:
    """Return the last step up to `t` within the budget that suits the model's engine, and its law."""
    while engine_for(model).compiled:
        try:
            return t, outcome_law(model, t, max_states=most_states)
        except BudgetExceeded as exceeded:
            t = min(exceeded.reached, t - 1)
    budget = Budget(max_states=most_transitions)
    job = Job(budget, progress=lambda done, total: budget.check(forward.n_transitions, 0, forward.step, t))
    forward = engine_for(model)(initial_state(model), Settings(budget, "float")).forward(t, job)
    forward.forecasts = False
    with contextlib.suppress(BudgetExceeded):
        forward.run()
    return forward.step, _as_arrays(summed(count_tuples(forward.states), forward.masses.tolist()))


def _as_arrays(law: Mapping[Any, float]) -> OutcomeLaw:
    outcomes = np.array([[row for row in counts if row] for counts in law], dtype=np.int64)
    return OutcomeLaw(outcomes, np.array(list(law.values())))


def weigh_each_vertex(model: Model, t: int, observed: np.ndarray, **budget: Any) -> Evidence:
    """Return the evidence in the marginals alone, which can be solved further than the joint law."""
    candidates = []
    for vertex, law in enumerate(solve(model, t, arithmetic="float", **budget).vertex_laws().values()):
        marginal = OutcomeLaw(np.array(list(law))[:, None], np.array(list(law.values())))
        candidates.append(replace(marginal.weigh(observed[:, [vertex]]).clearest, vertices=(vertex,)))
    return Evidence(bonferroni([counts.p_value for counts in candidates]), _clearest(candidates))


def _clearest(candidates: list[OutcomeCounts]) -> OutcomeCounts:
    return min(candidates, key=lambda counts: (not counts.impossible, counts.p_value))
