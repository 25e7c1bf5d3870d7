"""Lemmas 1 and 3 and Remark 2: how large a count can be, and how small and large a level.

Each function evaluates its formula for any model. `lemma1_applies` and `sharp_lemma1_applies` say
whether the formula is proved under the model's rules. K is the number of columns of N.
"""

import functools
import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Literal

import numpy as np
from scipy.sparse import csgraph

from pcl_theory.answers.readout import counted_index
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.support import Support

Rounding = Literal["ceiling", "floor"]

# What each proof in docs/errata.md covers. The values are spelt out, so that a new one is not claimed.
_TIES, _ENERGY, _TEAMS = ("nobody", "first"), ("after", "before"), ("rivals", "shared")
_REANIMATION = ("territory", "home")

GENERAL = Support(
    "the proof",
    without_homes=True,
    ties=_TIES,
    energy=_ENERGY,
    reanimation=_REANIMATION,
    teams=_TEAMS,
)
"""The corrected eqs. 19–26, 31 and 36, Lemmas 2 and 5, and `universal_max_visits`."""

_JUMPS_HOME = Support("Lemma 1", ties=_TIES, energy=_ENERGY, reanimation=["home"], teams=_TEAMS)
_JUMPS_AWAY = Support("Lemma 1", ties=_TIES, energy=["after"], reanimation=["territory"], teams=_TEAMS)
_JUMPS_BACK = Support("Lemma 1", ties=["nobody"], energy=["after"], reanimation=["territory"], teams=_TEAMS)


def lemma1_applies(model: Model) -> bool:
    """Return whether Lemma 1 is proved for this model, and with it Lemmas 3 and 4 and eq. 35."""
    return model.n_columns == model.n_particles and (_JUMPS_HOME.covers(model) or _JUMPS_AWAY.covers(model))


def sharp_lemma1_applies(model: Model) -> bool:
    """Return whether the sharper bounds are proved too: no particle can jump to where it has never been."""
    return lemma1_applies(model) and (_JUMPS_HOME.covers(model) or _JUMPS_BACK.covers(model))


def max_visits(model: Model, vertex: Hashable, t: int, *, rounding: Rounding = "ceiling") -> int:
    """Lemma 1 (eq. 27): no count on an unlabelled vertex exceeds ⌈(t+1)/2⌉ + 1, or t + 2 with a self-loop.

    ``rounding="floor"`` is the other reading of the bracket, which is false. At t = 0 both give 2 (eq. 12).

    >>> model = Model([[0, 1], [1, 0]], {0: "red"})
    >>> max_visits(model, 1, 2), max_visits(model, 1, 2, rounding="floor")
    (3, 2)
    """
    require_paper(model, "max_visits")
    t, rounded = as_count(t, "t"), rounder(rounding)
    if has_loop(model, vertex) or t == 0:
        return t + 2
    return rounded(Fraction(t + 1, 2)) + 1


def sharp_max_visits(model: Model, vertex: Hashable, t: int, particle: int = 0) -> int:
    """Lemma 1, sharper: the particle needs d = min(distance from its start, 2 + distance from home) steps.

    The count is 1 for t < d, and then at most 2 + ⌊(t − d)/2⌋, or 2 + t − d with a self-loop.

    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red"})
    >>> [sharp_max_visits(model, 2, t) for t in range(5)]
    [1, 1, 2, 2, 3]
    """
    require_paper(model, "sharp_max_visits")
    distance = earliest_arrivals(model)[model.check_particle(particle), counted_index(model, vertex)]
    if as_count(t, "t") < distance:
        return 1
    return max_visits(model, vertex, t - int(distance))


def universal_max_visits(model: Model, t: int, particle: int = 0) -> int:
    """Lemma 1 under all rules: a count is at most 1 + m(t + 1), for m particles in its column."""
    require_paper(model, "universal_max_visits")
    members = model.columns.count(model.columns[model.check_particle(particle)])
    return 1 + members * (as_count(t, "t") + 1)


def level_bounds(model: Model, vertex: Hashable, t: int) -> tuple[Fraction, Fraction]:
    """Lemma 3 (eqs. 32 and 33): the lowest and highest level on an unlabelled vertex, given Lemma 1.

    >>> level_bounds(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}), 1, 1)
    (Fraction(1, 3), Fraction(2, 3))
    """
    require_paper(model, "level_bounds")
    return level_range(max_visits(model, vertex, t), model.n_columns)


def sharp_level_bounds(
    model: Model, vertex: Hashable, t: int, particle: int = 0
) -> tuple[Fraction, Fraction]:
    """Lemma 3, sharper: eqs. 32 and 33 with each particle's `sharp_max_visits`."""
    require_paper(model, "sharp_level_bounds")
    own = sharp_max_visits(model, vertex, t, particle)
    rivals = [k for k, column in enumerate(model.columns) if column != model.columns[particle]]
    others = sum(sharp_max_visits(model, vertex, t, k) for k in rivals)
    return Fraction(1, 1 + others), Fraction(own, own + model.n_columns - 1)


def loopless_min_level(model: Model, t: int) -> Fraction:
    """Remark 2 (eq. 34): the lowest level on any unlabelled vertex of a graph without self-loops."""
    require_paper(model, "loopless_min_level")
    return level_range(as_count(t, "t") // 2 + 2, model.n_columns)[0]


def level_range(most: int, columns: int) -> tuple[Fraction, Fraction]:
    """Return the extreme levels of a row of `columns` counts from 1 to `most`."""
    return Fraction(1, 1 + (columns - 1) * most), Fraction(most, most + columns - 1)


def rounder(rounding: Rounding) -> Callable[[Fraction], int]:
    """Return one reading of the paper's brackets."""
    if rounding not in ("ceiling", "floor"):
        raise InputValueError(f"rounding must be 'ceiling' or 'floor', not {rounding!r}")
    return math.ceil if rounding == "ceiling" else math.floor


def require_paper(model: Model, name: str) -> None:
    """Refuse a variant, for a formula that follows from the paper's equations."""
    require_model(model)
    if model.dynamics is not None:
        raise InputValueError(
            f"{name} does not support the dynamics {model.dynamics!r}; it is for the paper's own equations. "
            "verify(model, t) judges it on the variant, and model.replace(dynamics=None) is the paper's model"
        )


def has_loop(model: Model, vertex: Hashable) -> bool:
    """Return whether an unlabelled vertex has a self-loop, as one with no way out does."""
    return bool(loops(model)[counted_index(model, vertex)])


@functools.lru_cache(maxsize=1)
def loops(model: Model) -> np.ndarray:
    """Return whether each vertex has a self-loop."""
    return model.adjacency.diagonal() != 0


@functools.lru_cache(maxsize=1)
def earliest_arrivals(model: Model) -> np.ndarray:
    """Return the d of `sharp_max_visits`, K × V."""
    from_starts, from_homes = (
        csgraph.dijkstra(model.adjacency, indices=list(sites), unweighted=True)
        for sites in (model.starts, model.return_sites)
    )
    return np.minimum(from_starts, 2 + from_homes)
