"""Sphinx's settings. `make docs` builds the site from docs/, notebooks/ and the docstrings, offline."""

import re
import shutil
import sys
from importlib import metadata
from pathlib import Path

from docutils import nodes
from numpydoc.xref import DEFAULT_LINKS
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

sys.path.insert(0, str(Path(__file__).parent))
import reference

project = html_title = "particle-competition"
release = metadata.version(project)
extensions = ["myst_nb", "sphinx.ext.autosummary", "numpydoc", "sphinxcontrib.katex"]

# The source folder is the repository's root, so that links are the same here and in plain Markdown.
root_doc = "docs/index"
include_patterns = ["docs/*.md", "docs/reference/*.rst", "notebooks/*.ipynb"]
exclude_patterns = [".*", "build"]
myst_enable_extensions = ["dollarmath", "html_image"]
myst_heading_anchors = 4
smartquotes = False  # they would turn --steps into a dash, and bend the quotes of "exact"
nb_execution_mode = "off"  # the tests run the notebooks

html_theme = "furo"
html_show_copyright = html_copy_source = False
templates_path = ["templates"]
html_additional_pages = {"index": "redirect.html"}
html_static_path = ["static"]
# KaTeX's script ships with the extension, and MathML needs none of the fonts that it would fetch.
katex_options = 'output: "mathml"'
katex_css_path = "site.css"

autodoc_typehints = "none"  # the docstrings give the types
autosummary_generate = False
numpydoc_show_class_members = False
numpydoc_xref_param_type = True
numpydoc_xref_ignore = "all"
SHORT_NAMES = {
    name.rpartition(".")[2]: name
    for name, value in reference.public_objects().items()
    if isinstance(value, type) or name.count(".") == 1
}
numpydoc_xref_aliases = {word: word for word in DEFAULT_LINKS}  # no links to other projects' sites
numpydoc_xref_aliases |= {short: name for short, name in SHORT_NAMES.items() if not short.islower()}

# Every reference must resolve, except a `word` in a docstring, which may be an argument.
nitpicky = True
default_role = "py:const"
nitpick_ignore_regex = [(default_role, ".*"), ("py:obj", r"(sklearn|networkx|numpy|scipy)\..*")]


def write_reference(app: Sphinx) -> None:
    """Write the pages of the API reference, into a folder that git ignores."""
    folder = app.srcdir / "docs/reference"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in reference.pages().items():
        (folder / f"{reference.file_name(name)}.rst").write_text(text, encoding="utf-8")


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    """Make the sidebar from the index: a group for each heading, of the links that start a table's row."""
    if page == root_doc:
        for section in source[0].split("\n## ")[1:]:
            caption = section.partition("\n")[0]
            links = re.findall(r"^\| \[(.+?)\]\((.+?)\)", section, re.MULTILINE)
            source[0] += toctree([":hidden:", f":caption: {caption}", *(f"{a} <{b}>" for a, b in links)])
    elif page == "docs/api":
        packages = [f"reference/{package}" for package in reference.PACKAGES]
        title, introduction, rest = source[0].split("\n\n", 2)
        source[0] = "\n\n".join([title, introduction, toctree([":maxdepth: 1", *packages]), rest])


def toctree(lines: list[str]) -> str:
    """Return MyST's directive for a table of contents."""
    return "\n".join(["", "```{toctree}", *lines, "```", ""])


def link_short_name(
    app: Sphinx, env: BuildEnvironment, node: pending_xref, text: nodes.Element
) -> nodes.reference | None:
    """Link a name such as `Model` from a docstring in any module."""
    head, dot, member = node["reftarget"].partition(".")
    if node["refdomain"] != "py" or head not in SHORT_NAMES:
        return None
    target = SHORT_NAMES[head] + dot + member
    return env.domains["py"].resolve_xref(env, node["refdoc"], app.builder, "obj", target, node, text)


def escape_prose(app: Sphinx, what: str, name: str, obj: object, options: object, lines: list[str]) -> None:
    """Allow an s after a name in backticks, and keep a summary from ending at the full stop of "eq. 3"."""
    for number, line in enumerate(lines):
        line = re.sub(r"(`\w+`)s\b", r"\1\\ s", line)
        lines[number] = re.sub(r"\b(eqs?|Figs?)\. (?=\d)", "\\1.\N{WORD JOINER} ", line)


def setup(app: Sphinx) -> None:
    """Connect the functions above."""
    app.connect("builder-inited", write_reference)
    app.connect("source-read", add_navigation)
    app.connect("autodoc-process-docstring", escape_prose)
    app.connect("missing-reference", link_short_name)
