"""The examples in the README, the docs and the notebooks run, and their links lead somewhere."""

import doctest
import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)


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
