"""A file's bytes or text, compressed or not."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors, option
from pcl_sim.files.other_formats import BINARY_EXTENSIONS, WORKBOOK_EXTENSIONS, refuse_binary
from pcl_theory.problem.errors import InputValueError

BYTE_ORDER_MARK = "\ufeff"
_COMPRESSED: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def opener(path: PathLike) -> Callable[..., IO[Any]]:
    """Return the `open` that suits the file's extension."""
    return _COMPRESSED.get(Path(path).suffix.lower(), open)


def extension(path: PathLike) -> str:
    """Return the extension that tells the format: ".csv" for "DATA.CSV.gz"."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _COMPRESSED else name).suffix


def check_text_name(path: PathLike) -> None:
    """Refuse to write text under the name of a binary format, whose programs would call it damaged."""
    if extension(path) in WORKBOOK_EXTENSIONS:
        raise fault(path, "workbooks cannot be written; end the name in .csv or .tsv")
    if extension(path) in BINARY_EXTENSIONS:
        raise fault(path, f"{extension(path)} files cannot be written; end the name in .csv, .tsv or .csv.gz")


def check_encoding(encoding: str) -> None:
    """Refuse a name that is no encoding of text."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputValueError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or utf-16") from None


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, decompressed."""
    content = Path(path).read_bytes()
    if opener(path) is not open:
        with library_errors(path, "cannot be decompressed"), opener(path)(io.BytesIO(content)) as file:
            content = file.read()
    if not content.strip():
        raise fault(path, "the file is empty")
    return content


def read_text(path: PathLike, encoding: str, *, keep_mark: bool = False) -> str:
    """Return a file's text, with every line end as a newline, and by default without a byte-order mark."""
    check_encoding(encoding)
    content = read_bytes(path)
    refuse_binary(path, extension(path), content)
    remedy = (
        f"name the file's encoding, as in {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}"
    )
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError:
        raise fault(path, f"this is not {encoding} text; {remedy}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise fault(path, f"a NUL character is not text; remove it, or {remedy}", line)
    text = text.removesuffix("\x1a")  # the end of a file under DOS
    return text if keep_mark else text.removeprefix(BYTE_ORDER_MARK)
