"""From a table's first rows, and what the user says, to its dialect."""

import itertools
import re
from collections.abc import Iterator

from pcl_sim.files.faults import option, warn
from pcl_sim.files.rows import COMMENT_MARKS, Row, is_comment, split_rows
from pcl_sim.files.sniffing.delimiter import find_delimiter
from pcl_sim.files.sniffing.dialect import Dialect
from pcl_sim.files.sniffing.heading import Heading, Recogniser, find_heading, lacks_corner
from pcl_sim.files.source import Source

_SAMPLE = 200
_SEPARATOR_LINE = re.compile(r'"?sep=([^"])"?\s*', re.IGNORECASE)


def sniff(source: Source, recognise: Recogniser) -> Dialect:
    """Find whatever the user's options leave open. `recognise` knows the header's usual names."""
    options = source.options
    marks = COMMENT_MARKS if options.comments is None else tuple(options.comments.split())
    delimiter, skipped = _delimiter(source, marks)
    sample = _first_rows(split_rows(source.path, source.lines(skipped), delimiter, marks))
    rows = [row for row in sample if row.has_content]

    has_header = options.header
    if rows and has_header is not False and not source.is_workbook and lacks_corner(rows, delimiter):
        has_header = True
        rows[0].cells.insert(0, "")
        if not rows[0].quoted:
            reading = "took the first column for row names, as R writes them"
            warn(source.path, f"{reading}; if not, name every column or give {option('header', False)}")
    if not rows or has_header is False:
        heading = Heading(None, 0)
    else:
        heading = find_heading(sample, recognise, delimiter, titles=options.skip_rows is None)
        if heading.header is None and has_header:
            header = next((row for row in rows if len(row.cells) > 1), rows[0])
            heading = Heading(header, header.line + 1)
        elif heading.header is None and options.skip_rows is not None:
            heading = Heading(None, rows[0].line)

    names = heading.header.cells if heading.header else None
    if names and not (heading.recognised or has_header) and all(len(names) < len(r.cells) for r in rows[-2:]):
        names = None  # a title, split by its spaces
    above = [row for row in rows if row.line < heading.first_line and row.cells is not names]
    return Dialect(
        source=source,
        delimiter=delimiter,
        comment_marks=marks,
        skipped_lines=skipped,
        names=names,
        recognised=heading.recognised,
        header_is_certain=has_header is not None,
        header_line=heading.header.line if heading.header else 0,
        first_line=heading.first_line,
        title_lines=len(above),
        typical_row=rows[-1].cells if rows else [],
    )


def _delimiter(source: Source, marks: tuple[str, ...]) -> tuple[str, int]:
    """The delimiter, and the number of lines to skip, which includes Excel's line "sep=;"."""
    skipped = source.options.skip_rows or 0
    if source.is_workbook:
        return ",", skipped
    _, first_line = next(source.lines())
    if declared := _SEPARATOR_LINE.fullmatch(first_line):
        return source.options.delimiter or declared[1], max(skipped, 1)
    content = (line for _, line in source.lines(skipped) if line.strip() and not is_comment(line, marks))
    return source.options.delimiter or find_delimiter(list(itertools.islice(content, _SAMPLE))), skipped


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    sample, with_content = [], 0
    for row in rows:
        sample.append(row)
        if row.has_content:
            with_content += 1
        if with_content == _SAMPLE:
            break
    return sample
