"""The lines of a text table or of a workbook's sheet, with what the user says about them."""

import itertools
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, option
from pcl_sim.files.other_formats import refuse_text
from pcl_sim.files.rows import SPACES
from pcl_sim.files.text import BYTE_ORDER_MARK, extension, read_text
from pcl_sim.files.workbooks import READABLE_WORKBOOKS, read_workbook
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count

_LINE = re.compile(r"(.*)\n?")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES}


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What the user says about a table; None is found from the file. See `read_table`."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    comments: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputValueError(f"{option('decimal')} must be '.' or ',', not {self.decimal!r}")
        character = _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)
        if character is not None and (len(character) != 1 or character in '"\r\n\0'):
            raise InputValueError(
                f"{option('delimiter')} must be one character, tab or space, not {character!r}"
            )
        object.__setattr__(self, "delimiter", character)
        as_count(self.skip_rows or 0, "skip_rows")


@dataclass(frozen=True)
class Source:
    """A file's text, or else a sheet's rows as lines of CSV. `rewrite` changes each line of text first."""

    path: PathLike
    options: TableOptions
    text: str = ""
    workbook_rows: list[str] | None = None
    rewrite: Callable[[str], str] | None = None

    @property
    def is_workbook(self) -> bool:
        """Whether the lines are a sheet's rows."""
        return self.workbook_rows is not None

    def lines(self, skipped: int = 0) -> Iterator[tuple[int, str]]:
        """Return the lines after the first `skipped`, each with its number from 1."""
        lines: Iterator[str]
        if self.workbook_rows is not None:
            lines = iter(self.workbook_rows)
        else:
            lines = (match[1].removeprefix(BYTE_ORDER_MARK) for match in _LINE.finditer(self.text))
            if self.rewrite:
                lines = map(self.rewrite, lines)
        return itertools.islice(enumerate(lines, start=1), min(skipped, sys.maxsize), None)


def read_source(path: PathLike, options: TableOptions, *, check_format: bool = True) -> Source:
    """Read a table's file. Text in another format is refused, unless the user skips to a table within it."""
    if extension(path) in READABLE_WORKBOOKS:
        return Source(path, options, workbook_rows=read_workbook(path, options.sheet, options.decimal or "."))
    text = read_text(path, options.encoding, keep_mark=True)
    if options.sheet is not None:
        raise fault(path, f"{option('sheet')} is for a workbook, and this is text")
    if check_format and not options.skip_rows:
        refuse_text(path, extension(path), text)
    return Source(path, options, text)
