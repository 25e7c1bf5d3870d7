"""Partly labelled targets: which rows have a class, and which class."""

import numbers
import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from pcl_theory.problem.errors import InputTypeError, InputValueError, as_input_errors

NO_CLASS = -1
"""The code of an unlabelled row; other codes are places among the classes."""

_WHOLE_NUMBER = re.compile(r"(0|[-−+]?[1-9]\d{0,19})(\.0*)?")


def encode(y: Any, marker: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes and each row's code. None, NaN, blank text and `marker` are unlabelled.

    >>> classes, codes = encode(["b", None, "a", -1, ""], marker=-1)
    >>> classes.tolist(), codes.tolist()
    (['a', 'b'], [1, -1, 0, -1, -1])
    """
    values = _as_column(y)
    labelled = ~unlabelled_rows(values, marker)
    if not labelled.any():
        raise InputValueError(f"y has no labelled rows: all are None, NaN, blank or {marker!r}; label some")
    codes = np.full(len(values), NO_CLASS)
    classes, codes[labelled] = np.unique(_as_classes(values[labelled]), return_inverse=True)
    return classes, codes


def marker_for(y: Any, marker: Any) -> Any:
    """Return `marker`, or None for the classes -1 and +1, of which the marker -1 would leave only one."""
    signs = str(marker) == "-1" and {meaning(label) for label in encode(y, marker)[0]} == {1}
    return None if signs and len(encode(y, None)[0]) > 1 else marker


def decode(classes: np.ndarray, codes: np.ndarray, marker: Any) -> np.ndarray:
    """Return the classes with these codes, and `marker` for `NO_CLASS`, in a type that holds both."""
    values, missing = classes[codes], codes == NO_CLASS
    if missing.any():
        numeric = classes.dtype.kind in "iuf" and isinstance(marker, numbers.Real)
        values = values.astype(np.result_type(classes, np.min_scalar_type(marker)) if numeric else object)
        values[missing] = marker
    return values


def _as_column(y: Any) -> np.ndarray:
    if y is None:
        raise InputValueError("the classifier requires y to be passed, but the target y is None")
    if np.ma.is_masked(y):
        y = y.tolist()  # with None for what is masked
    # Left to itself, NumPy turns ["a", nan] into text, and pandas turns [1, NA] into floats.
    mixed = isinstance(y, list | tuple) or pd.api.types.is_extension_array_dtype(y)
    with as_input_errors():
        values = np.asarray(y, dtype=object if mixed else None)
        return values if values.ndim == 1 else column_or_1d(values, warn=True)


def unlabelled_rows(values: np.ndarray, marker: Any) -> np.ndarray:
    """Return which values are None, NaN, blank or the marker, which may be -1 in "-1.0" too."""
    if np.ndim(marker):
        raise InputTypeError(f"unlabelled must be one value, such as -1, '?' or None, not {marker!r}")
    # An array of text cannot hold NaN: NumPy has written it out.
    markers = {"", "nan"} if values.dtype.kind in "US" else {""}
    with as_input_errors("y must hold one class a row"):
        codes, distinct = pd.factorize(values)
    marked = None if pd.isna(marker) else meaning(marker)
    blank = [name in markers or name == marked for name in map(meaning, distinct)]
    return np.array([*blank, True])[codes]  # factorize gives None and NaN the code -1


def meaning(value: Any) -> Any:
    """Return a number if the value is or spells one, and else its text. ARFF and HDF5 readers give bytes."""
    if not isinstance(value, str | bytes):
        return value
    text = (value.decode("latin-1") if isinstance(value, bytes) else value).strip()
    return int(whole[1].replace("−", "-")) if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def _as_classes(values: np.ndarray) -> np.ndarray:
    if values.dtype == object:
        texts = [isinstance(value, str | bytes) for value in values]
        if all(texts):
            return values
        if any(texts):
            raise InputTypeError(
                f"y mixes text ({values[texts.index(True)]!r}) with other classes "
                f"({values[texts.index(False)]!r}); use one kind, and name the marker of unlabelled rows "
                "with unlabelled="
            )
        values = np.array(values.tolist())
    fractional = values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all()
    if fractional or values.dtype.kind not in "biufUS":
        raise InputValueError("Unknown label type: classes must be text or whole numbers, not continuous")
    return values
