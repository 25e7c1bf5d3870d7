"""Tables for pandas."""

import decimal
import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pcl_theory.display import tables

if TYPE_CHECKING:
    import pandas as pd


def frame(header: Sequence[str], rows: tables.Rows, *, kind: str, fractions: bool) -> "pd.DataFrame":
    """Return a table as a frame that knows its `kind`; without `fractions`, they become floats."""
    import pandas as pd

    rows = list(rows)
    columns = {}
    for place, heading in enumerate(header):
        cells = [row[place] if fractions else _in_floats(row[place], heading) for row in rows]
        # Left to itself, pandas would round whole numbers that stand beside floats or gaps.
        is_uniform = len(set(map(type, cells))) == 1 and not any(map(_overflows, cells))
        columns[heading] = pd.Series(cells, dtype=None if is_uniform else object)
        if not fractions and all(cell is None or isinstance(cell, int | float) for cell in cells):
            columns[heading] = pd.to_numeric(columns[heading])
    table = pd.DataFrame(columns)
    table.attrs["kind"] = kind
    return table


def as_float(number: Fraction | int, heading: str = "") -> float:
    """Return the nearest float; in a column of bounds, the nearest that is still a bound."""
    if not -sys.float_info.max <= number <= sys.float_info.max:
        return math.inf if number > 0 else -math.inf
    nearest, direction = float(number), tables.rounding_of(heading)
    if direction == decimal.ROUND_FLOOR and nearest > number:
        return math.nextafter(nearest, -math.inf)
    if direction == decimal.ROUND_CEILING and nearest < number:
        return math.nextafter(nearest, math.inf)
    return nearest


def _in_floats(cell: Any, heading: str) -> Any:
    if isinstance(cell, tuple):
        return tuple(_in_floats(part, heading) for part in cell)
    return as_float(cell, heading) if isinstance(cell, Fraction) or _overflows(cell) else cell


def _overflows(cell: Any) -> bool:
    return isinstance(cell, int) and cell.bit_length() > 63
