"""Arrays of exact numbers, which NumPy's operators and functions take.

Many states share a few levels. So an array lists its distinct numbers, and Python works out an operation
once for each distinct combination, just as it would for a single `State`.
"""

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pcl_theory.answers.float_keys import unwatched_hashes
from pcl_theory.answers.unpacking import group_rows, object_array

_FOLDS: dict[Any, np.ufunc] = {np.sum: np.add, np.prod: np.multiply, np.max: np.maximum, np.min: np.minimum}
_GROWING = (np.add, np.subtract, np.negative, np.multiply, np.square, np.power)
_RUNNING = ("reduce", "accumulate")
_JOINS = (np.stack, np.column_stack, np.hstack, np.vstack, np.concatenate)
_RESHAPINGS = ("copy", "flatten", "ravel", "repeat", "reshape", "squeeze", "swapaxes", "take", "transpose")


class ExactArray(NDArrayOperatorsMixin):
    """The numbers ``values[codes]``. What has no exact result, such as a logarithm, gives floats.

    >>> from pcl_theory.problem.numbers import ExactNumber
    >>> levels = ExactArray([ExactNumber(1, 3), ExactNumber(3, 5)], np.array([0, 1, 1]))
    >>> (1 - levels >= Fraction(2, 3)).tolist(), (levels <= 0.6).tolist()
    ([True, False, False], [True, True, True])
    """

    dtype = np.dtype(object)

    def __init__(self, values: Sequence[Any] | np.ndarray, codes: np.ndarray) -> None:
        self.values, self.codes = object_array(values), codes

    @property
    def T(self) -> "ExactArray":
        """The transpose."""
        return ExactArray(self.values, self.codes.T)

    def astype(self, dtype: Any) -> np.ndarray:
        """Return an ordinary array, such as one of the nearest floats."""
        return np.asarray(self, dtype)

    def tolist(self) -> Any:
        """Return the numbers in lists."""
        return np.asarray(self).tolist()

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size"):
            return getattr(self.codes, name)
        if name in _RESHAPINGS:
            return lambda *args, **kwargs: _picked(self.values, getattr(self.codes, name)(*args, **kwargs))
        if name != "sort" and callable(getattr(np.ndarray, name, None)) and name in np.__all__:
            return functools.partial(getattr(np, name), self)
        raise AttributeError(f"an array of exact numbers has no {name!r}; astype(float) gives one of floats")

    def __len__(self) -> int:
        return len(self.codes)

    def __bool__(self) -> bool:
        return bool(self.astype(bool))

    def __getitem__(self, key: Any) -> Any:
        return _picked(self.values, self.codes[key])

    def __setitem__(self, key: Any, numbers: Any) -> None:
        self.values, (self.codes, new) = _merged([self, numbers])
        self.codes[key] = new

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.values.astype(dtype or object)[self.codes]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        out = options.pop("out", None) if "where" not in options and ufunc.nout == 1 else None
        if method == "__call__" and not options and ufunc.signature is None and ufunc.nout == 1:
            result = elementwise(_divide if ufunc is np.divide else ufunc, *inputs)
        else:
            result = _on_objects(getattr(ufunc, method), inputs, options)
        if out:  # `total += levels` fills the floats of `total`, and then names the exact sum so
            out[0][...] = result
        return result

    def __array_function__(self, function: Any, types: Any, args: tuple[Any, ...], kwargs: Any) -> Any:
        first, *rest = args or [()]
        if function in _JOINS:
            values, codes = _merged(first)
            return ExactArray(values, function(codes, *rest, **kwargs))
        if function is np.where and rest:
            values, codes = _merged(rest)
            return ExactArray(values, np.where(np.asarray(first, bool), *codes))
        if first is self:
            axis = [*rest, *kwargs.values()] if kwargs.keys() <= {"axis"} else []
            if function in (*_FOLDS, np.mean) and len(axis) == 1 and axis[0] in range(1, self.ndim):
                parts = [ExactArray(self.values, codes) for codes in np.moveaxis(self.codes, axis[0], 0)]
                total = functools.reduce(_FOLDS.get(function, np.add), parts)
                return total / len(parts) if function is np.mean else total
            if function in (np.argmax, np.argmin, np.argsort, np.sort):
                ordered, ranks = np.unique(self.values, return_inverse=True)
                result = function(ranks[self.codes], *rest, **kwargs)
                return ExactArray(ordered, result) if function is np.sort else _plain(result)
            if function in (np.round, np.around):
                return elementwise(np.frompyfunc(round, 2, 1), self, *rest or [kwargs.get("decimals", 0)])
        return _on_objects(function, args, kwargs)

    def __repr__(self) -> str:
        return f"ExactArray({np.array2string(np.asarray(self), separator=', ', formatter={'object': str})})"


class PlainArray(np.ndarray):
    """Truth values, counts or names with Python's arithmetic: True + True is 2, and no product overflows."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(operand, ExactArray) for operand in (*inputs, *options.get("out", ()))):
            return NotImplemented
        operands = [np.asarray(each) if isinstance(each, PlainArray) else each for each in inputs]
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        apply = getattr(ufunc, method)
        if ufunc is np.left_shift:
            operands[0] = np.asarray(operands[0]).astype(object)
        if ufunc in _GROWING and (method == "__call__" or (ufunc is np.multiply and method in _RUNNING)):
            kinds = {np.asarray(operand).dtype.kind for operand in operands}
            if kinds <= {"b", "i"} and (ufunc is not np.multiply or "i" in kinds):  # masks multiply to a mask
                with np.errstate(all="ignore"):
                    fits = (abs(apply(*operands, **options | {"dtype": float, "out": None})) < 2**62).all()
                operands = [np.asarray(each).astype(np.int64 if fits else object) for each in operands]
        return _plain(apply(*operands, **options))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _plain(super().__array_function__(function, types, args, kwargs))


def _plain(result: Any) -> Any:
    return result.view(PlainArray) if type(result) is np.ndarray else result


def array_of(values: Sequence[Any] | np.ndarray, codes: np.ndarray) -> Any:
    """Return ``values[codes]``: an `ExactArray` if any is a fraction, and else a `PlainArray`."""
    kinds = set(map(type, values))
    if any(issubclass(kind, Fraction) for kind in kinds):
        distinct, places = coded(object_array(values))
        return _picked(distinct, places[codes])
    table = np.array(list(values)) if kinds in ({bool}, {int}, {float}) else object_array(values)
    return table.view(PlainArray)[codes]


def elementwise(ufunc: Callable[..., Any], *operands: Any) -> Any:
    """Apply a ufunc to the operands' Python objects, once for each distinct combination of them."""
    tables, codes = zip(*map(coded, operands), strict=True)
    joined = np.stack(np.broadcast_arrays(*codes))
    columns = joined.reshape(len(codes), -1)
    examples, groups = group_rows(columns.T)
    arguments = [table[column[examples]] for table, column in zip(tables, columns, strict=True)]
    return array_of(_exactly_or_in_floats(ufunc, arguments).tolist(), groups.reshape(joined.shape[1:]))


# As among floats, x / 0 is no error, so that ``np.where(y > 0, x / y, 0)`` works.
_divide = np.frompyfunc(lambda top, bottom: top / bottom if bottom else float(top) * math.inf, 2, 1)


def _picked(values: np.ndarray, codes: np.ndarray) -> Any:
    return ExactArray(values, codes) if codes.ndim else values[codes]


def coded(operand: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return some objects, and the index among them of each entry of an operand."""
    if isinstance(operand, ExactArray):
        return operand.values, operand.codes
    array = np.asarray(operand)
    entries = array.ravel()
    if array.dtype == object:
        places: dict[tuple[type, Any], int] = {}  # 0 and Fraction(0) divide differently
        with unwatched_hashes():
            codes = np.array(
                [places.setdefault((type(each), each), len(places)) for each in entries], np.int64
            )
        return object_array([each for _, each in places]), codes.reshape(array.shape)
    if array.dtype.kind in "bi":
        examples, codes = group_rows(entries.astype(np.int64)[:, None])
    else:
        _, examples, codes = np.unique(entries, return_index=True, return_inverse=True)
    narrow = array.dtype in (np.float16, np.float32)  # which are read at their own precision
    distinct = entries[examples]
    return object_array(distinct if narrow else distinct.tolist()), codes.reshape(array.shape)


def _merged(operands: Sequence[Any]) -> tuple[np.ndarray, list[np.ndarray]]:
    """One list of objects for several operands, and the codes of each."""
    tables, codes = zip(*map(coded, operands), strict=True)
    values, places = coded(np.concatenate(tables))
    own_places = np.split(places, np.cumsum([len(table) for table in tables[:-1]], dtype=int))
    return values, [own[code] for own, code in zip(own_places, codes, strict=True)]


def _on_objects(function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Any other function of NumPy's gets every entry as an object, which is exact but slow."""
    result = _exactly_or_in_floats(function, args, **kwargs)
    is_of_objects = isinstance(result, np.ndarray) and result.dtype == object
    return array_of(*coded(result)) if is_of_objects else _plain(result)


def _exactly_or_in_floats(function: Callable[..., Any], args: Sequence[Any], **kwargs: Any) -> Any:
    def call(dtype: type) -> Any:
        return function(*_converted(args, dtype), **{key: _converted(kwargs[key], dtype) for key in kwargs})

    try:
        return call(object)
    except TypeError:  # NumPy does not have this function for objects
        return call(float)


def _converted(argument: Any, dtype: type) -> Any:
    if isinstance(argument, list | tuple):
        return type(argument)(_converted(part, dtype) for part in argument)
    if isinstance(argument, Fraction) and dtype is float:
        return float(argument)
    return argument.astype(dtype) if getattr(argument, "dtype", None) == np.dtype(object) else argument
