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
from pcl_theory.answers.readout import Counts
from pcl_theory.answers.unpacking import group_rows
from pcl_theory.chain import initial_state
from pcl_theory.chain.budget import Budget
from pcl_theory.chain.recursion import Layer, Recursion
from pcl_theory.problem.errors import InputValueError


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


def furthest_outcome_law(model: Model, t: int, most_transitions: int) -> tuple[int, OutcomeLaw]:
    """Return the last step up to `t` that so many transitions of the readable chain reach, and its law."""
    recursion = Recursion(model, Budget(max_states=most_transitions), t, "float", remembers=True)
    layer: Layer = {initial_state(model): 1.0}
    step = 0

    def keep_to_budget(share_done: float) -> None:
        recursion.budget.check(recursion.transitions, 0, step, t)

    with contextlib.suppress(BudgetExceeded):
        while step < t:
            layer = recursion.next_layer(layer, step, report=keep_to_budget)
            step += 1
    law: dict[Counts, float] = {}
    for state, mass in layer.items():
        law[state.counts] = law.get(state.counts, 0.0) + mass
    return step, _as_arrays(law)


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


def as_outcomes(model: Model, counts: Any, runs: int | None = None) -> np.ndarray:
    """Return the unlabelled rows of runs × V × columns `counts`, or raise ValueError if it is not that."""
    wanted = f"{runs or 'runs'} × {model.n_vertices} × {model.n_columns} (runs × vertices × columns)"
    try:
        array = np.asarray(counts)
    except ValueError:
        raise InputValueError(
            f"the counts must be an array of shape {wanted}, but their rows differ in length"
        ) from None
    if array.shape[1:] != (model.n_vertices, model.n_columns) or len(array) != (runs or len(array) or 1):
        found = f"of shape {array.shape}" if array.ndim else repr(counts)
        raise InputValueError(f"the counts must be an array of shape {wanted}, not {found}")
    rows = np.delete(array, model.homes, axis=1)
    if rows.dtype == object:  # as when the labelled rows hold None
        rows = np.array(rows.tolist())
    if rows.dtype.kind not in "iuf" or not np.all((np.abs(rows) < 2**53) & (rows == np.round(rows))):
        raise InputValueError(
            "the counts of unlabelled vertices must be whole numbers: the visits N, not the levels"
        )
    return rows.astype(np.int64)


def _clearest(candidates: list[OutcomeCounts]) -> OutcomeCounts:
    return min(candidates, key=lambda counts: (not counts.impossible, counts.p_value))
