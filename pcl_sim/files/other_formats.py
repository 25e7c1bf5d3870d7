"""Files that are no tables, known by their extension or their opening, and refused under their own name."""

import re
from typing import NamedTuple

from pcl_sim.files.atomic import PathLike
from pcl_sim.files.faults import fault, option

_UNPACK = "unpack it, and give the file inside"
_AS_CSV = "save the data as CSV"
_AS_GRAPH = "convert it to GraphML or an edge list"


class _Format(NamedTuple):
    name: str
    extensions: str
    opening: str | None
    remedy: str


_WORKBOOKS = (
    _Format("an old Excel workbook", ".xls", "\xd0\xcf\x11\xe0", "save the sheet as CSV or .xlsx"),
    _Format("a binary Excel workbook", ".xlsb", None, "save the sheet as CSV or .xlsx"),
    _Format("an OpenDocument workbook", ".ods", None, "save the sheet as CSV or .xlsx"),
    _Format("a Numbers workbook", ".numbers", None, "save the sheet as CSV or .xlsx"),
    _Format("an Excel workbook", ".xlsx .xlsm", None, "it can only hold a table, an edge list or a matrix"),
)
_BINARY = (
    *_WORKBOOKS,
    _Format("a zip archive", ".zip", "PK\x03\x04", f"{_UNPACK}; a workbook's name must end in .xlsx"),
    _Format("a tar archive", ".tar .tgz", "(?s).{257}ustar(\0|  \0)", _UNPACK),
    _Format("a 7z archive", ".7z", "7z\xbc\xaf", _UNPACK),
    _Format("a RAR archive", ".rar", "Rar!\x1a", _UNPACK),
    _Format("compressed with Zstandard", ".zst", "\\(\xb5/\xfd", _UNPACK),
    _Format("compressed with gzip", "", "\x1f\x8b", "end its name in .gz, or unpack it"),
    _Format("compressed with bzip2", "", r"BZh\d1AY&SY", "end its name in .bz2, or unpack it"),
    _Format("compressed with xz", "", "\xfd7zXZ", "end its name in .xz, or unpack it"),
    _Format("Parquet", ".parquet", "PAR1\x15", _AS_CSV),
    _Format("Arrow (Feather)", ".feather .arrow", "ARROW1\0", _AS_CSV),
    _Format("a NumPy file", ".npy .npz", "\x93NUMPY", _AS_CSV),
    _Format("a MATLAB file", "", r"MATLAB \d\.\d MAT-file", "save the matrix as CSV or Matrix Market"),
    _Format("HDF5", ".h5 .hdf5", "\x89HDF", _AS_CSV),
    _Format("a Python pickle", ".pkl .pickle .gpickle", "\x80[\x02-\x05]", _AS_CSV),
    _Format("an R data file", ".rds .rda .rdata", None, _AS_CSV),
    _Format("an SPSS file", ".sav", None, _AS_CSV),
    _Format("a Stata file", ".dta", "<stata_dta>", _AS_CSV),
    _Format("a SAS file", ".sas7bdat", None, _AS_CSV),
    _Format("an SQLite database", ".sqlite", "SQLite format 3\0", _AS_CSV),
    _Format("a Gephi project", ".gephi", None, "export the graph as GEXF"),
    _Format("a Word document", ".docx", None, _AS_CSV),
    _Format("a PDF document", ".pdf", r"%PDF-\d", _AS_CSV),
)
# These openings are matched below any comments, and in either case.
_TEXT = (
    _Format("JSON", ".json .jsonl .ndjson .cyjs", r'\{\s*"|\[\s*[\[{]', f"{_AS_CSV}, or a graph as GraphML"),
    _Format("YAML", ".yaml .yml", None, _AS_CSV),
    _Format("ARFF", ".arff", r"@relation\s", _AS_CSV),
    _Format(
        "LIBSVM (SVMlight)",
        ".libsvm .svmlight",
        r"([-+\d.,]+([ \t]+\w+:[-+\d.e]+)+\s*(#.*)?$\s*){2}",
        _AS_CSV,
    ),
    _Format("Graphviz DOT", ".dot .gv", r'(strict\s+)?(di)?graph\s*("[^"]*"|\w*)\s*\{(?![\'}])', _AS_GRAPH),
    _Format("UCINET DL", ".dl", r"dl[\s,]+(n[rm]?|format)\s*=", _AS_GRAPH),
    _Format("GUESS GDF", ".gdf", "nodedef>", _AS_GRAPH),
    _Format("NetDraw VNA", ".vna", r"\*(node|tie) data", _AS_GRAPH),
    _Format("LEDA", ".gw .leda", r"LEDA\.GRAPH", _AS_GRAPH),
    _Format("Tulip TLP", ".tlp", r"\(tlp\s", _AS_GRAPH),
    _Format("DIMACS", ".dimacs", r"(c\b.*\n\s*)*+p (edges?|col|sp|max|min|tw) +\d+ +\d+", _AS_GRAPH),
    _Format("METIS", ".metis", None, _AS_GRAPH),
    _Format("Trivial Graph Format (TGF)", ".tgf", None, _AS_GRAPH),
    _Format("Cytoscape SIF", ".sif", None, _AS_GRAPH),
    _Format("LGL", ".lgl", None, _AS_GRAPH),
    _Format("graph6 or sparse6", ".g6 .s6 .graph6 .sparse6", ">>(graph|sparse)6<<", _AS_GRAPH),
    _Format("XGMML", ".xgmml", None, _AS_GRAPH),
    _Format("HTML", ".html .htm", r"<!doctype html|<html\b", "if it is a download, fetch the raw file"),
)
_XML_PROLOGUE = r"(<[?!][^>]*>\s*)*+"
# The graph formats that we read, for a file whose extension does not say so.
_GRAPHS = {
    "mtx": ("Matrix Market", r"%+MatrixMarket"),
    "pajek": ("Pajek", r"\*(vertices|network|partition)\b"),
    "gml": ("GML", r"((creator|version)\b.*\n\s*)*+graph\s*\["),
    "graphml": ("GraphML", rf"{_XML_PROLOGUE}<graphml"),
    "gexf": ("GEXF", rf"{_XML_PROLOGUE}<gexf"),
    "adjlist": ("an adjacency list", r"#.*\n# GMT "),  # as networkx heads it
}
_COMMENTS = re.compile(r"(\s++|(#|%|//).*+|/\*(?s:.*?)\*/)*+")
_METIS_COUNTS = re.compile(r"(\d+) +\d+( +[01]{1,3}( +\d+)?)? *$", re.MULTILINE)
_OPENING = 50_000

WORKBOOK_EXTENSIONS = {ending for each in _WORKBOOKS for ending in each.extensions.split()}
BINARY_EXTENSIONS = {ending for each in _BINARY for ending in each.extensions.split()}


def refuse_binary(path: PathLike, extension: str, content: bytes) -> None:
    """Refuse a binary format in place of text."""
    opening = content[:_OPENING].decode("latin-1")
    found = _by_extension(_BINARY, extension)
    found += [each for each in _BINARY if each.opening and re.match(each.opening, opening)]
    if found:
        raise fault(path, f"this is {found[0].name}, not text; {found[0].remedy}")


def refuse_text(path: PathLike, extension: str, text: str, expected: str | None = None) -> None:
    """Refuse text that is neither a table nor in the `expected` graph format."""
    opening = text[:_OPENING].lstrip("\ufeff \n")
    comments = _COMMENTS.match(opening)
    body = opening[comments.end() :] if comments else opening

    def starts_with(pattern: str) -> bool:
        return any(re.match(pattern, part, re.IGNORECASE | re.MULTILINE) for part in (opening, body))

    for key, (name, pattern) in _GRAPHS.items():
        if starts_with(pattern):
            if key == expected:
                return
            remedy = f"read it as a graph, with {option('graph_format', key)}"
            raise fault(path, f"this is {name}; {remedy}")
    found = [each for each in _TEXT if each.opening and starts_with(each.opening)]
    if expected is None:
        found += _by_extension(_TEXT, ".metis" if _is_metis(extension, body) else extension)
        if starts_with(r"<\?xml"):
            found.append(_Format("XML", "", None, f"{_AS_CSV}, or a graph as GraphML"))
    if found:
        raise fault(path, f"this is {found[0].name}, a format that cannot be read; {found[0].remedy}")


def _by_extension(formats: tuple[_Format, ...], extension: str) -> list[_Format]:
    return [each for each in formats if extension in each.extensions.split()]


def _is_metis(extension: str, body: str) -> bool:
    """Edge lists are named .graph too, but do not start with the counts and go on with ragged rows."""
    widths = {len(line.split()) for line in body.strip().split("\n")[1:]}
    return extension == ".graph" and bool(_METIS_COUNTS.match(body)) and widths != {2} and widths != {3}
