"""A file's bytes or text, compressed or not."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, option
from pcl_theory.problem.errors import InputValueError

BYTE_ORDER_MARK = "\ufeff"
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def opener(path: PathLike) -> Callable[..., Any]:
    """Return the `open` that suits the file's extension."""
    return _OPENERS.get(Path(path).suffix.lower(), open)


def extension(path: PathLike) -> str:
    """Return the extension that tells the format: ".csv" for "DATA.CSV.gz"."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _OPENERS else name).suffix


def check_text_name(path: PathLike) -> None:
    """Refuse to write text under a workbook's name, which a spreadsheet would call damaged."""
    if extension(path) in _WORKBOOKS:
        raise fault(path, "workbooks cannot be written; end the name in .csv or .tsv")


def read_whole(path: PathLike, encoding: str | None) -> Any:
    """Return a file's text, with every line end as a newline; or its bytes, if `encoding` is None."""
    if extension(path) in _WORKBOOKS:
        raise fault(path, "this is a workbook; save the sheet as CSV")
    try:
        with opener(path)(path, "rt" if encoding else "rb", encoding=encoding) as file:
            content = file.read()
    except LookupError:
        raise InputValueError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or utf-16") from None
    except UnicodeError:
        raise fault(path, f"this is not {encoding} text; {_name_the_encoding()}") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise fault(path, f"cannot be decompressed: {error}") from None
    if not content.strip():
        raise fault(path, "the file is empty")
    if encoding and "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise fault(path, f"a NUL character is not text; remove it, or {_name_the_encoding()}", line)
    return content


def read_text(path: PathLike, encoding: str) -> str:
    """Return a file's text, without a byte-order mark."""
    return read_whole(path, encoding).removeprefix(BYTE_ORDER_MARK)


def _name_the_encoding() -> str:
    return f"name the file's encoding, as in {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}"
