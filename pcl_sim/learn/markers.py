"""Refusals of a class that is meant to mark the unlabelled rows: as a class, it would win most of them."""

import inspect
from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import MetaEstimatorMixin

from pcl_sim.learn.labels import NO_CLASS, meaning, unlabelled_rows
from pcl_theory.problem.errors import InputValueError, option, worded

_MARKERS = {"?", "n/a", "<na>", "nan", "unlabelled", "unlabeled", -99, -999, -9999, -(2**31), -(2**63)}
# These may be true classes, so where their rows lie decides. In an unsigned type, -1 is the largest number.
_LIKELY = {"-", ".", "na", "null", "missing", "unknown", -1, -2, -9, -100, 99, 999, 9999}
_LIKELY |= {2**bits - 1 for bits in (8, 16, 32, 64)}
_CHANCE = 3.0  # standard deviations
_FEWEST_MARKED = 25
_SHUFFLES, _STEPS, _REGION_STEPS = 50, 12, 60


def check_classes(classes: np.ndarray, codes: np.ndarray, marker: Hashable, edges: sparse.csr_array) -> None:
    """Refuse a class that is a marker, by its name or by where its vertices lie on the graph `edges`."""
    whole = bool((codes != NO_CLASS).all())
    if marker is None or not (whole or str(marker) == "-1"):  # the user has said what is unlabelled
        return
    names = _names(classes)
    for code, (name, label) in enumerate(zip(names, classes.tolist(), strict=True)):
        rows = codes == code
        if _is_among(name, _MARKERS, names):
            suspect = True
        elif _is_among(name, _LIKELY, names):
            suspect = len(names) > 2 and (rows.mean() > 0.5 or _clustering(rows, edges + edges.T) < _CHANCE)
        elif whole:
            possible = len(names) > 2 and (name in (0, "none") or rows.mean() > 0.5)
            suspect = possible and _lies_as_marker(codes, rows, edges)
        else:  # beside 0 and 1, what was taken for the marker may be the class -1
            possible = name == 0 and names == [0, 1] and 4 * rows.sum() > np.sum(codes == NO_CLASS)
            suspect = possible and _lies_as_marker(codes, rows, edges)
        if suspect:
            raise InputValueError(
                f"the class {label!r} looks like a marker of unlabelled rows; if it is one, give "
                f"{option('unlabelled', label)}, and if not, leave any unlabelled rows blank and give "
                + worded("unlabelled=None", "--unlabelled ''")
            )


def check_wrappers(marker: Hashable) -> None:
    """Refuse to serve a wrapper, such as OneVsOneClassifier, that has the marker among its own classes.

    What such a wrapper passes on is like unbalanced data with every row labelled, and scikit-learn tells an
    estimator nothing else. Only the wrapper's `classes_` show the fault, so it is looked for on the stack.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if "self" not in frame.f_code.co_varnames + frame.f_code.co_freevars:
            continue  # before Python 3.13, reading f_locals keeps a frame's variables alive
        wrapper = frame.f_locals.get("self")
        classes = vars(wrapper).get("classes_") if isinstance(wrapper, MetaEstimatorMixin) else None
        if not isinstance(classes, np.ndarray) or len(classes) < 3:
            continue
        if getattr(wrapper, "voting", None) == "hard" and marker == 0:  # it renumbers -1 as 0, and back
            continue
        names = _names(classes)
        named = [marker is not None and _is_among(name, _MARKERS | _LIKELY, names) for name in names]
        for label in classes[unlabelled_rows(classes, marker) | named].tolist():
            raise InputValueError(
                f"{type(wrapper).__name__} takes {label!r} for a class, and not for a marker of unlabelled "
                "rows; fit the classifier by itself, or if every value is a class, give unlabelled=None"
            )


def _names(classes: np.ndarray) -> list[Any]:
    return [name.lower() if isinstance(name, str) else name for name in map(meaning, classes.tolist())]


def _is_among(name: Any, markers: set[object], names: list[Any]) -> bool:
    """Whether it is one of these, and not the end of a series of classes such as 98, 99."""
    return name in markers and (isinstance(name, str) or name - 1 not in names)


def _lies_as_marker(codes: np.ndarray, rows: np.ndarray, edges: sparse.csr_array) -> bool:
    """A true class has a region of its own, while unlabelled rows lie all over those of the classes."""
    if rows.sum() < _FEWEST_MARKED:
        return False
    edges = edges + edges.T
    own, others, unlabelled = _clustering(rows, edges), codes[~rows], codes == NO_CLASS
    if own > _CHANCE:
        return False
    apart, repeats = _clustering(others, edges, ~rows), len(others) - len(set(others))
    # A few labels cannot show their regions beyond doubt, so the graph must show them too.
    if rows.mean() > 0.9:
        degrees, border = edges.sum(axis=1), _narrowest_border(codes, rows, edges)
        if unlabelled.any():
            shown = border < 0.1 and (not repeats or apart > repeats / 8)
        else:  # tiny classes are usual, but their rows are outliers
            typical = degrees[~rows].mean() > 0.6 * np.median(degrees)
            shown = typical and border < 0.04 and (not repeats or apart > repeats / 3)
        if shown:
            return True
    if unlabelled.any() and _clustering(unlabelled, edges) < own + 0.5:
        return False
    # A weak class, or a small one between two others, may lie so too: the others must stand out from it.
    return apart > (2 + max(own, 0) + len(others) ** 0.5 / 4) * (1 if rows.mean() > 0.4 else 3)


def _narrowest_border(codes: np.ndarray, rows: np.ndarray, edges: sparse.csr_array) -> float:
    """Share the graph out among the classes outside `rows`, and return the least conductance of a part."""
    degrees, members = edges.sum(axis=1), codes[:, None] == np.unique(codes[~rows])
    heat = _diffused(members / members.sum(axis=0), edges, _REGION_STEPS)
    parts = np.eye(members.shape[1])[heat.argmax(axis=1)]
    parts = parts[:, (parts.sum(axis=0) > _FEWEST_MARKED / 2) & (parts.mean(axis=0) < 0.95)]
    volumes, cuts = degrees @ parts, (parts * (edges @ (1 - parts))).sum(axis=0)
    return np.min(cuts / np.minimum(volumes, degrees.sum() - volumes).clip(1e-300), initial=1)


def _diffused(values: np.ndarray, edges: sparse.csr_array, steps: int) -> np.ndarray:
    scales = sparse.diags_array(np.where((degrees := edges.sum(axis=1)) > 0, degrees, 1) ** -0.5)
    step = ((scales @ edges @ scales + sparse.eye_array(len(degrees))) / 2).astype(values.dtype)
    for _ in range(steps):
        values = step @ values
    return values


def _clustering(groups: np.ndarray, edges: sparse.csr_array, among: Any = slice(None)) -> float:
    """By how many standard deviations the vertices of a group lie closer together than shuffled ones do.

    Each group's indicator is diffused over the graph, and fades the faster the more the groups are mixed.
    """
    generator, left = np.random.default_rng(0), np.zeros(_SHUFFLES + 1)
    shuffles = np.column_stack([groups, *(generator.permutation(groups) for _ in range(_SHUFFLES))])
    for group in [True] if groups.dtype == bool else np.unique(groups):
        indicators = np.zeros((edges.shape[0], _SHUFFLES + 1), dtype=np.float32)
        indicators[among] = (shuffles == group) - np.mean(groups == group, dtype=np.float32)
        left += np.square(_diffused(indicators, edges, _STEPS)).sum(axis=0, dtype=float)
    return (left[0] - left[1:].mean()) / (left[1:].std() + 1e-4 * left.mean() + 1e-12)
