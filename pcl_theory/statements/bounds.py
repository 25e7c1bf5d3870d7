"""Lemmas 1 and 3 and Remark 2: how large a count can be, and how small and large a level.

Each function evaluates its formula under any rules, and refuses a variant. `lemma1_applies` and
`sharp_lemma1_applies` say whether the formula is proved for the model. K is the number of columns of N.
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
from pcl_theory.problem.graph import Arcs
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.support import Support

Rounding = Literal["ceiling", "floor"]

# What each proof covers. The values are spelt out, so that a new one is not claimed.
_support = functools.partial(Support, "the proof", ties=["nobody", "first"], teams=["rivals", "shared"])
_JUMPS_HOME = _support(energy=["after", "before"], reanimation=["home"])
_JUMPS_AWAY = _support(energy=["after"], reanimation=["territory"])
_JUMPS_BACK = _support(energy=["after"], reanimation=["territory"], ties=["nobody"])
GENERAL = _support(energy=["after", "before"], reanimation=["territory", "home"], without_homes=True)
"""The corrected eqs. 19–26, 31 and 36, Lemmas 2 and 5, and `universal_max_visits`."""


def lemma1_applies(model: Model) -> bool:
    """Return whether Lemma 1 is proved for this model, and with it Lemmas 3 and 4 and eq. 35.

    It needs a column for each particle, and that no particle can jump to the vertex it is on.

    Parameters
    ----------
    model : Model
        The problem.

    Returns
    -------
    bool
        False for a variant and for particles without homes, too.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> lemma1_applies(model)
    True
    """
    return model.n_columns == model.n_particles and (_JUMPS_HOME.covers(model) or _JUMPS_AWAY.covers(model))


def sharp_lemma1_applies(model: Model) -> bool:
    """Return whether the sharper forms of Lemmas 1 and 3 are proved for this model.

    They need Lemma 1, and that no particle can jump to where it has never been.

    Parameters
    ----------
    model : Model
        The problem.

    Returns
    -------
    bool
        Whether `sharp_max_visits` and `sharp_level_bounds` are true bounds.
    """
    return lemma1_applies(model) and (_JUMPS_HOME.covers(model) or _JUMPS_BACK.covers(model))


def max_visits(model: Model, vertex: Hashable, t: int, *, rounding: Rounding = "ceiling") -> int:
    """Return the bound on any particle's count on a vertex after t steps (Lemma 1, eq. 27).

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    vertex : hashable
        The name of an unlabelled vertex.
    t : int
        The number of steps.
    rounding : {"ceiling", "floor"}, default "ceiling"
        How to read the paper's bracket. With a floor the lemma is false.

    Returns
    -------
    int
        ⌈(t+1)/2⌉ + 1, or t + 2 if the vertex has a self-loop. At t = 0 it is 2 (eq. 12).

    See Also
    --------
    lemma1_applies : Whether this is proved for a model.
    universal_max_visits : A bound under all rules.

    Examples
    --------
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
    """Return a sharper bound on one particle's count, which allows for its way to the vertex (Lemma 1).

    The way takes d = min(distance from its start, 2 + distance from its home) steps.

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    vertex : hashable
        The name of an unlabelled vertex.
    t : int
        The number of steps.
    particle : int, default 0
        The particle's number.

    Returns
    -------
    int
        1 for t < d, and then 2 + ⌊(t − d)/2⌋, or 2 + t − d with a self-loop.

    See Also
    --------
    sharp_lemma1_applies : Whether this is proved for a model.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red"})
    >>> [sharp_max_visits(model, 2, t) for t in range(5)]
    [1, 1, 2, 2, 3]
    """
    require_paper(model, "sharp_max_visits")
    t, distance = as_count(t, "t"), earliest_arrival(model, vertex, particle)
    return 1 if distance is None or t < distance else max_visits(model, vertex, t - distance)


def universal_max_visits(model: Model, t: int, particle: int = 0) -> int:
    """Return a bound on a particle's count on any vertex that holds under all rules (after Lemma 1).

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    t : int
        The number of steps.
    particle : int, default 0
        The particle's number.

    Returns
    -------
    int
        1 + m(t + 1), for m particles in its column.
    """
    require_paper(model, "universal_max_visits")
    members = model.columns.count(model.columns[model.check_particle(particle)])
    return 1 + members * (as_count(t, "t") + 1)


def level_bounds(model: Model, vertex: Hashable, t: int) -> tuple[Fraction, Fraction]:
    """Return the bounds on any particle's level on a vertex after t steps (Lemma 3, eqs. 32 and 33).

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    vertex : hashable
        The name of an unlabelled vertex.
    t : int
        The number of steps.

    Returns
    -------
    tuple of (Fraction, Fraction)
        The lowest and the highest level that Lemma 1 allows. They need not occur.

    Examples
    --------
    >>> level_bounds(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}), 1, 1)
    (Fraction(1, 3), Fraction(2, 3))
    """
    require_paper(model, "level_bounds")
    return level_range(max_visits(model, vertex, t), model.n_columns)


def sharp_level_bounds(
    model: Model, vertex: Hashable, t: int, particle: int = 0
) -> tuple[Fraction, Fraction]:
    """Return sharper bounds on one particle's level: eqs. 32 and 33 with `sharp_max_visits`.

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    vertex : hashable
        The name of an unlabelled vertex.
    t : int
        The number of steps.
    particle : int, default 0
        The particle's number.

    Returns
    -------
    tuple of (Fraction, Fraction)
        The lowest and the highest level.
    """
    require_paper(model, "sharp_level_bounds")
    own = sharp_max_visits(model, vertex, t, particle)
    rivals = [k for k, column in enumerate(model.columns) if column != model.columns[particle]]
    others = sum(sharp_max_visits(model, vertex, t, k) for k in rivals)
    return Fraction(1, 1 + others), Fraction(own, own + model.n_columns - 1)


def loopless_min_level(model: Model, t: int) -> Fraction:
    """Return the lower bound on the levels of unlabelled vertices without self-loops (Remark 2, eq. 34).

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    t : int
        The number of steps.

    Returns
    -------
    Fraction
        The lowest level that Lemma 1 allows there.
    """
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
    index = counted_index(model, vertex)
    return index in model.exact_weights(index)


def earliest_arrival(model: Model, vertex: Hashable, particle: int) -> int | None:
    """Return the d of `sharp_max_visits`, or None if there is no way to the vertex."""
    distance = earliest_arrivals(model)[model.check_particle(particle), counted_index(model, vertex)]
    return None if math.isinf(distance) else int(distance)


def loops(model: Model) -> np.ndarray:
    """Return whether each vertex has a self-loop."""
    return model.adjacency.diagonal() != 0


def earliest_arrivals(model: Model) -> np.ndarray:
    """Return the d of `sharp_max_visits`, K × V."""
    return _arrivals(model.arcs, model.starts, model.return_sites)


@functools.lru_cache(maxsize=1)  # not by model, as a claim that hashes one depends on its λ and Δ
def _arrivals(arcs: Arcs, starts: tuple[int, ...], homes: tuple[int, ...]) -> np.ndarray:
    distances = csgraph.dijkstra(arcs.float_matrix(), indices=[starts, homes], unweighted=True)
    return np.minimum(distances[0], 2 + distances[1])
