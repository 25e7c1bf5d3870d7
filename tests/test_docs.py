"""The examples in the README, the docs and the notebooks run, and their links lead somewhere."""

import doctest
import re
import shlex
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import networkx as nx
import pytest
from nbclient import NotebookClient

from pcl_sim.cli.app import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)

COMMAND = re.compile(r"^pcl (.*)", re.MULTILINE)
# These take minutes or more, or need a cluster or a public data file, so only their options are checked.
LONG_COMMAND = re.compile(r"^reproduce|--all-graphs [5-7]|^animate karate")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def text_of(path):
    return path.read_text(encoding="utf-8")


@each([page for page in PAGES if EXAMPLE.search(text_of(page))])
def test_examples_run_and_print_what_they_show(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = text_of(path), {"__name__": "example"}
    for example in EXAMPLE.finditer(text):
        (language, source), line = example.groups(), text.count("\n", 0, example.start(2))
        if language == "python":
            exec(compile("\n" * line + source, path, "exec"), names)
        else:
            session = doctest.DocTestParser().get_doctest(source, names, path.name, str(path), line)
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            assert not runner.run(session, clear_globs=False).failed
            names = session.globs
    plt.close("all")


def block_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(ROOT / "docs" / page), re.MULTILINE | re.DOTALL)


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """A working folder with the files that the pages suppose their reader to have."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    club = "*Vertices 3\n*Edges\n1 2\n2 3\n"
    sides = "*Vertices 3\n1\n0\n2\n"
    files = {
        "edges.csv": "".join(f"{u},{v}\n" for u, v in nx.barbell_graph(3, 0).edges),
        "data.csv": "x,class\n0.1,a\n0.2,\n0.4,\n5.1,b\n5.3,\n5.4,\n",
        "club.net": club,
        "sides.clu": sides,
        "club.paj": f"*Network club\n{club}\n*Partition side\n{sides}",
        "runs.json": block_of("testing.md", "json")[0],
        "mine.py": "\n".join([*block_of("variants.md", "python")[:2], "cubed = Power(3)"]),
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    yield
    sys.modules.pop("mine", None)


@pytest.mark.usefixtures("readers_files")
@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in COMMAND.findall(text_of(page))}))
def test_commands_run(line):
    arguments = shlex.split(line, comments=True)
    assert main([*arguments, "--help"] if LONG_COMMAND.search(line) else arguments) == 0


@each(PAGES)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", EXAMPLE.sub("", text_of(path))):
        linked = path.parent / target if target else path
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", name).lower().replace(" ", "-") for name in headings]


@each(sorted(ROOT.glob("notebooks/*.ipynb")))
def test_notebooks_store_their_outputs_and_still_run(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
