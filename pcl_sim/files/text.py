"""A file's bytes or text, compressed or not, and the refusal of formats that would pass for a table."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, library_errors
from pcl_theory.problem.errors import InputValueError, option

BYTE_ORDER_MARK = "\ufeff"
READABLE = (
    "the formats that can be read are CSV and other text tables, .xlsx, edge and adjacency lists, GML, "
    "GraphML, GEXF, Pajek and Matrix Market, each also as .gz, .bz2 or .xz"
)
_WORKBOOKS = ".xlsx .xlsm .xls .xlsb .ods .numbers"
_BINARY = ".zip .tar .tgz .7z .rar .zst .parquet .feather .npy .npz .h5 .pkl .rds .sav .dta .docx .pdf"
_COMPRESSED: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_EXTENSIONS = ".dimacs .dl .dot .g6 .gdf .gv .gw .leda .lgl .metis .s6 .sif .tgf .tlp .vna .yaml .yml"
# Openings are matched below any comments, and in either case.
_OPENINGS = (
    r'\{\s*"|\[\s*[\[{]|<\?xml|<!doctype|<html\b|@relation\s|nodedef>|dl[\s,]+(n[rm]?|format)\s*='
    r"|([-+\d.,]+([ \t]+\w+:[-+\d.e]+)+\s*(#.*)?$\s*){2}"  # LIBSVM
    r'|(strict\s+)?(di)?graph\s*("[^"]*"|\w*)\s*\{(?![\'}])'  # DOT
    r"|(c\b.*\n\s*)*+p (edges?|col|sp|max|min|tw) +\d+ +\d+"  # DIMACS
)
_GRAPHS = {
    "mtx": r"%+MatrixMarket",
    "pajek": r"\*(vertices|network|partition)\b",
    "gml": r"((creator|version)\b.*\n\s*)*+graph\s*\[",
    "graphml": r"(<[?!][^>]*>\s*)*+<graphml",
    "gexf": r"(<[?!][^>]*>\s*)*+<gexf",
    "adjlist": r"#.*\n# GMT ",  # as networkx heads it
}
_COMMENTS = re.compile(r"\A(\s++|(#|%|//).*+|/\*(?s:.*?)\*/)*+")
_OPENING = 50_000


def opener(path: PathLike) -> Callable[..., IO[Any]]:
    """Return the `open` that suits the file's extension."""
    return _COMPRESSED.get(Path(path).suffix.lower(), open)


def extension(path: PathLike) -> str:
    """Return the extension that tells the format: ".csv" for "DATA.CSV.gz"."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _COMPRESSED else name).suffix


def check_text_name(path: PathLike) -> None:
    """Refuse to write text under the name of a binary format, whose programs would call it damaged."""
    if extension(path) in _WORKBOOKS.split():
        raise fault(path, "workbooks cannot be written; end the name in .csv or .tsv")
    if extension(path) in _BINARY.split():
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


def read_text(path: PathLike, encoding: str) -> str:
    """Return a file's text, with every line end as a newline."""
    check_encoding(encoding)
    content = read_bytes(path)
    if extension(path) in f"{_WORKBOOKS} {_BINARY}".split():
        raise fault(path, f"this is not text; {READABLE}")
    remedy = f"name its encoding, as in {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError:
        raise fault(path, f"this is not {encoding} text; {remedy}; {READABLE}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise fault(path, f"a NUL character is not text; remove it, or {remedy}; {READABLE}", line)
    return text.removesuffix("\x1a")  # the end of a file under DOS


def refuse_other_formats(path: PathLike, text: str) -> None:
    """Refuse a graph's format that the extension does not name, and any that cannot be read."""
    opening = text[:_OPENING].lstrip("\ufeff \n")
    parts = opening, _COMMENTS.sub("", opening)

    def starts_with(pattern: str) -> bool:
        return any(re.match(pattern, part, re.IGNORECASE | re.MULTILINE) for part in parts)

    for name, pattern in _GRAPHS.items():
        if starts_with(pattern):
            raise fault(path, f"this is no table; read it as a graph, with {option('graph_format', name)}")
    if extension(path) in _EXTENSIONS.split() or starts_with(_OPENINGS):
        raise fault(path, f"this format cannot be read; {READABLE}")
