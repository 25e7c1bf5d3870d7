"""Tables of features with a column of classes, most of whose cells may be blank."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.classes import CLASS_NAMES, as_classes, names_column
from pcl_sim.files.faults import check_choice, fault
from pcl_sim.files.feature_columns import non_features
from pcl_sim.files.numerals import MISSING, SPREADSHEET_ERROR, as_float, plain_floats, plain_number
from pcl_sim.files.sheet import Column, Sheet
from pcl_sim.files.source import SPACES, TableOptions, read_source
from pcl_theory.problem.errors import option

Missing = Literal["refuse", "drop", "mean", "median"]

_MOST_LONE_CLASSES = 30


@dataclass(frozen=True)
class Table:
    """A table, ready for ``ParticleCompetitionClassifier(unlabelled=None).fit(features, labels)``.

    It is made by `read_table`.

    Attributes
    ----------
    features : ndarray of shape (rows, features)
        The numbers.
    labels : ndarray of objects
        Each row's class as text, or None.
    feature_names : list of str
        The name of each feature, or its column's number from 1.
    ignored : dict
        For each column that is neither a feature nor the classes, the reason.
    incomplete : tuple of int
        The rows that were dropped or filled in, by their index from 0 among the file's rows of data.
    """  # numpydoc ignore=PR01

    features: np.ndarray
    labels: np.ndarray
    feature_names: list[str]
    ignored: dict[str, str]
    sheet: Sheet = field(repr=False)  # with `decimal`, for writing the rows back as they were
    decimal: str = field(repr=False)
    incomplete: tuple[int, ...] = ()


def read_table(
    path: PathLike,
    label_column: Column | None = None,
    *,
    features: Sequence[Column] | None = None,
    ignore: Sequence[Column] = (),
    unlabelled: str | None = None,
    missing: Missing = "refuse",
    ignore_case: bool | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    comments: str | None = None,
    sheet: str | int | None = None,
) -> Table:
    """Read features and classes from a CSV, TSV or other text table, or from an .xlsx workbook.

    Options that are left out are found from the file. Where it could be read in two ways, a ValueError
    names the line and the option to give.

    Parameters
    ----------
    path : str or path
        The file; it may be compressed.
    label_column : str or int, optional
        The column of classes, by name or by number from 1; by default one named class or label.
    features : sequence of str or int, optional
        The columns to use. By default all numeric columns but ids.
    ignore : sequence of str or int, default ()
        Columns to leave out.
    unlabelled : str, optional
        The only class that means none, besides an empty cell. By default -1, NA, NaN, None and ? do.
    missing : {"refuse", "drop", "mean", "median"}, default "refuse"
        What to do where a feature is empty, NA, ? or the like: refuse the file, leave out the row, or fill in
        the mean or median of the column's other cells.
    ignore_case : bool, optional
        Whether classes that differ only in letter case are one. By default they are refused.
    encoding : str, default "utf-8"
        The encoding of text.
    delimiter : str, optional
        What separates the cells: one character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row names the columns.
    skip_rows : int, optional
        The number of lines above the table.
    comments : str, optional
        What starts a comment line; "" for nothing. By default #, % and // do.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. Needed if several hold a table.

    Returns
    -------
    Table
        The features, the classes, and what was left out.

    See Also
    --------
    pcl_sim.ParticleCompetitionClassifier : Classifies the unlabelled rows.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "plants.csv")
    ...     _ = file.write_text("id,height,class\\n1,2,herb\\n2,?,\\n3,9,tree\\n")
    ...     table = read_table(file, missing="mean")
    >>> table.features.tolist(), table.labels.tolist(), table.ignored
    ([[2.0], [5.5], [9.0]], ['herb', None, 'tree'], {'id': 'an id'})
    """
    check_choice("missing", missing, get_args(Missing))

    def recognise(cells: list[str]) -> bool | None:
        return True if len(cells) > 1 and names_column(cells, label_column, CLASS_NAMES[:2]) else None

    options = TableOptions(encoding, delimiter, decimal, header, skip_rows, comments, sheet, ignore_case)
    cells = Sheet(read_source(path, options), recognise)
    if len(cells.columns) < 2:
        raise fault(path, f"there is only one column; if there should be more, give {option('delimiter')}")
    cells.refuse_numbered_header(only_above_text=False)
    target = _label_column(cells, label_column)
    if cells.dialect.delimiter == SPACES and target < len(cells.columns) - 1 and "" in cells.columns[-1]:
        cause = "a cell is missing, and spaces do not show which; write NA for no class, or save as CSV"
        raise cells.fault(cells.columns[-1].index(""), cause)
    used, ignored = _feature_columns(cells, target, features, ignore)
    mark = cells.decimal_mark(used)
    place = f"column {cells.title(target)}"
    labels = np.array(as_classes(path, cells.columns[target], place, unlabelled, ignore_case), dtype=object)
    if label_column is None and len(set(labels)) > max(_MOST_LONE_CLASSES, len(labels) / 2):
        cause = f"{place} differs in most rows, as names and measurements do"
        raise fault(path, f"{cause}; say with {option('label_column')} which has the classes")
    values = np.column_stack([_numbers(cells, column, mark, gaps=missing != "refuse") for column in used])
    incomplete = tuple(np.flatnonzero(np.isnan(values).any(axis=1)).tolist())
    if incomplete:
        values, labels = _completed(path, values, labels, missing)
    return Table(values, labels, [cells.name(column) for column in used], ignored, cells, mark, incomplete)


def _feature_columns(
    sheet: Sheet, target: int, features: Sequence[Column] | None, ignore: Sequence[Column]
) -> tuple[list[int], dict[str, str]]:
    """The columns to use, and the reason for each of the others by its name."""
    others = [column for column in range(len(sheet.columns)) if column != target]
    reasons = dict.fromkeys(map(sheet.find, ignore), "as asked")
    if features is None:
        reasons |= non_features(sheet, [column for column in others if column not in reasons])
    else:
        chosen = set(map(sheet.find, features))
        if target in chosen:
            raise fault(sheet.path, f"the classes, in column {sheet.title(target)}, cannot be a feature")
        reasons |= {column: "as asked" for column in others if column not in chosen}
    used = [column for column in others if column not in reasons]
    if not used:
        left_out = ", ".join(f"{sheet.title(column)} ({reason})" for column, reason in reasons.items())
        raise fault(sheet.path, f"no column of numbers is left besides {left_out}; see {option('features')}")
    return used, {sheet.name(column): reasons[column] for column in others if column in reasons}


def _label_column(sheet: Sheet, wanted: Column | None) -> int:
    if wanted is not None:
        return sheet.find(wanted)
    named = sheet.named("|".join(CLASS_NAMES[:2]))
    if len(named) != 1:
        remedy = f"say with {option('label_column')} which of the columns {sheet.titles()} has the classes"
        if sheet.names is None and len(sheet.columns) < 4:
            remedy += "; an edge list needs a file of labels instead"
        raise fault(sheet.path, remedy)
    return named[0]


def _numbers(sheet: Sheet, column: int, mark: str, *, gaps: bool) -> np.ndarray:
    """A column's numbers. With `gaps`, a missing cell is NaN, as long as some cell is not."""
    cells = sheet.columns[column]
    if mark != "." or (values := plain_floats(cells)) is None:
        known = {cell: as_float(plain_number(cell, mark) or "nan") for cell in set(cells)}
        values = np.array([known[cell] for cell in cells])
    faulty = np.flatnonzero(~np.isfinite(values)).tolist()
    some_number = len(faulty) < len(cells)
    if gaps and some_number:
        faulty = [row for row in faulty if not _is_missing(cells[row])]
    if not faulty:
        return values
    cell = cells[faulty[0]]
    cause = f"has {cell!r}, which is not a finite number" if cell else "is empty"
    if len(faulty) > 1:
        cause += f" (the first of {len(faulty):,} such cells)"
    remedy = "mend or delete the row"
    if _is_missing(cell) and some_number:
        remedy = f"give {option('missing', 'drop')} or {option('missing', 'median')}"
    remedy += f", or leave the column out with {option('ignore', sheet.name(column))}"
    raise sheet.fault(faulty[0], f"column {sheet.title(column)} {cause}; {remedy}")


def _is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING or bool(re.fullmatch(SPREADSHEET_ERROR, cell))


def _completed(
    path: PathLike, values: np.ndarray, labels: np.ndarray, missing: Missing
) -> tuple[np.ndarray, np.ndarray]:
    """The features and the classes, without a NaN."""
    gaps = np.isnan(values)
    if missing in ("mean", "median"):
        typical = np.nanmean(values, axis=0) if missing == "mean" else np.nanmedian(values, axis=0)
        return np.where(gaps, typical, values), labels
    kept = ~gaps.any(axis=1)
    for lost in sorted(set(labels) - set(labels[kept]) - {None}):
        remedy = f"keep them with {option('missing', 'median')}, or empty their class"
        raise fault(path, f"every labelled row of the class {lost!r} has a missing cell; {remedy}")
    return values[kept], labels[kept]
