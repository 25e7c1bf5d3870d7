"""Warnings that a class of y is probably meant to mark the unlabelled rows."""

import warnings
from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import sparse

from pcl_sim.learn.labels import NO_CLASS, as_text

_MARKER_WORDS = {"?", "n/a", "<na>", "nan", "unlabelled", "unlabeled"}
_CAST_MARKERS = {2.0**bits - 1 for bits in (8, 16, 32, 64)} | {-(2.0**31), -(2.0**63)}  # of -1 and of NaN
_MARKER_NUMBERS = {-1, -99, -999, -9999, 999, 9999} | _CAST_MARKERS
# These are often true classes, so their names alone are no ground for a warning.
_POSSIBLE_WORDS = {"-", ".", "na", "none", "null", "missing", "unknown"}
_POSSIBLE_NUMBERS = {0, -2, -9, 99} | _MARKER_NUMBERS
_LEAST_MIXING = 0.6
_LEAST_PURITY = 0.8


def warn_of_markers(
    classes: np.ndarray, codes: np.ndarray, marker: Hashable, edges: sparse.csr_array | None = None
) -> None:
    """Warn of a class that looks like a marker, by its name or by where its rows lie on the graph `edges`.

    A `marker` of None says that every value is a class.
    """
    if marker is None:
        return
    names, all_labelled = classes.tolist(), bool((codes != NO_CLASS).all())
    suspect = _by_name(names, marker, all_labelled)
    if suspect is None and all_labelled and edges is not None:
        suspect = _by_place(names, codes, edges)
    if suspect is not None:
        name = names[suspect]
        warnings.warn(
            f"{name!r} is taken for a class, with {np.count_nonzero(codes == suspect):,} of {len(codes):,} "
            f"rows, but it looks like a marker of unlabelled rows; if it is, pass unlabelled={name!r}, and "
            "if every value is a class, unlabelled=None",
            stacklevel=3,
        )


def _by_name(names: list[Hashable], marker: Hashable, all_labelled: bool) -> int | None:
    numbers = [_as_number(name) for name in names]
    if (meant := _as_number(marker)) is not None and meant in numbers:  # such as "-1.0" for -1
        return numbers.index(meant)
    if len(names) < 3:  # of two classes, such as -1 and +1 or 0 and 255, neither is likely to be a marker
        return None
    for code, (name, number) in enumerate(zip(names, numbers, strict=True)):
        if number is None:
            suspect = _as_word(name) in _MARKER_WORDS | {_as_word(marker)}
        else:
            in_series = number - 1 in numbers or (number < -1 and number + 1 in numbers)
            suspect = number in (_MARKER_NUMBERS if all_labelled else _CAST_MARKERS) and not in_series
        if suspect:
            return code
    return None


def _by_place(names: list[Hashable], codes: np.ndarray, edges: sparse.csr_array) -> int | None:
    """A true class has a region of its own, while unlabelled rows lie among those of every class."""
    if len(names) < 3:
        return None
    shares = np.bincount(codes) / len(codes)
    named = [
        code
        for code, name in enumerate(names)
        if _as_number(name) in _POSSIBLE_NUMBERS or _as_word(name) in _POSSIBLE_WORDS
    ]
    arcs = edges.tocoo()
    tails, heads, weights = codes[arcs.row], codes[arcs.col], arcs.data * (arcs.row != arcs.col)
    for code in [*np.flatnonzero(shares > 0.5).tolist(), *named]:
        from_others = weights[tails != code].sum()
        to_suspect = weights[(tails != code) & (heads == code)].sum()
        within_class = weights[(tails != code) & (heads == tails)].sum()
        mixed = to_suspect > _LEAST_MIXING * shares[code] * from_others
        # Where all classes mix, a small one that does so too says nothing.
        others_apart = within_class >= _LEAST_PURITY * (from_others - to_suspect)
        if mixed and (shares[code] > 0.5 or others_apart):
            return code
    return None


def _as_word(value: Hashable) -> str:
    return str(as_text(value)).strip().lower()


def _as_number(value: Hashable) -> float | None:
    try:
        number = float(_as_word(value).replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return None if pd.isna(number) else number
