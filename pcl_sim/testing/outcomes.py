"""The joint law of the final counts, and the evidence that some runs do not follow it.

An outcome is the counts of the unlabelled vertices: an integer array, vertices × columns.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from pcl_sim.comparison.fit import KnownLaw, bonferroni, fit_p_value
from pcl_theory import Model, solve
from pcl_theory.problem.errors import InputValueError


@dataclass(frozen=True, eq=False)
class OutcomeCounts:
    """Some outcomes of some unlabelled vertices, with their probabilities and how often each was seen."""

    places: tuple[int, ...]
    """The vertices, as indices into ``model.unlabelled``."""
    outcomes: np.ndarray
    mass: np.ndarray
    seen: np.ndarray

    def of_vertex(self, place: int) -> "OutcomeCounts":
        """Return the marginal of one vertex."""
        rows = self.outcomes[:, [place]]
        _, first, group = np.unique(_keys(rows), return_index=True, return_inverse=True)
        return OutcomeCounts(
            (place,), rows[first], np.bincount(group, self.mass), np.bincount(group, self.seen).astype(int)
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
        orderings = [*totals.T, totals.sum(axis=1), *[self.mass] * (len(self.places) > 1)]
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
        _, first, group = np.unique(_keys(both), return_index=True, return_inverse=True)
        known, seen = np.split(group, [len(self.mass)])
        places = tuple(range(both.shape[1]))
        joint = OutcomeCounts(
            places,
            both[first],
            np.bincount(known, self.mass, len(first)),
            np.bincount(seen, None, len(first)),
        )
        if len(first) == 1 or len(places) == 1:
            return Evidence(joint.p_value, joint)
        marginals = [joint.of_vertex(place) for place in places]
        varying = [marginal.p_value for marginal in marginals if len(marginal.mass) > 1]
        return Evidence(bonferroni([joint.p_value, bonferroni(varying)]), _clearest([*marginals, joint]))


def outcome_law(model: Model, t: int, **budget: Any) -> OutcomeLaw:
    """Solve a model, or raise `BudgetExceeded`. Floats lose only outcomes too rare ever to be seen."""
    law = solve(model, t, arithmetic="float", **budget).joint_visits()
    outcomes = np.array([[row for row in counts if row] for counts in law], dtype=np.int64)
    return OutcomeLaw(outcomes, np.array(list(law.values())))


def weigh_each_vertex(model: Model, t: int, observed: np.ndarray, **budget: Any) -> Evidence:
    """Return the evidence in the marginals alone, which can be solved further than the joint law."""
    tallies = []
    for place, law in enumerate(solve(model, t, arithmetic="float", **budget).vertex_laws().values()):
        marginal = OutcomeLaw(np.array(list(law))[:, None], np.array(list(law.values())))
        tallies.append(replace(marginal.weigh(observed[:, [place]]).clearest, places=(place,)))
    return Evidence(bonferroni([tally.p_value for tally in tallies]), _clearest(tallies))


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


def _clearest(tallies: list[OutcomeCounts]) -> OutcomeCounts:
    return min(tallies, key=lambda tally: (not tally.impossible, tally.p_value))


def _keys(outcomes: np.ndarray) -> np.ndarray:
    """One scalar per outcome, which sorts as its counts do: a number if it fits, which is much faster."""
    flat = outcomes.reshape(len(outcomes), -1)
    flat = flat - flat.min(axis=0)
    sizes = (flat.max(axis=0) + 1).tolist()
    if math.prod(sizes) < 2**63:
        return flat @ np.cumprod([1, *sizes[:0:-1]])[::-1]
    digits = np.ascontiguousarray(flat, dtype=np.min_scalar_type(max(sizes)).newbyteorder(">"))
    return digits.view(f"V{digits[0].nbytes}").ravel()
