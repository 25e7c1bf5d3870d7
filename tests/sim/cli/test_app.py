"""What every command shares: help, exit statuses and one-line errors."""

import errno
import os
import pkgutil
import re
import subprocess
import sys

import pytest

from pcl_sim.cli import commands
from pcl_sim.cli.help import MAIN_OPTIONS

COMMANDS = [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]
MAIN = "import sys; from pcl_sim.cli.app import main; status = main()"


def python(code, *arguments, **options):
    return subprocess.run([sys.executable, "-c", code, *arguments], text=True, check=False, **options)


def test_no_arguments_list_every_command(pcl):
    run = pcl()
    assert run.status == 0
    assert all(f"\n  {name} " in run.out for name in COMMANDS)


def test_version(pcl):
    assert pcl("--version").out.startswith("pcl 0.")


def test_help_loads_no_heavy_library():
    heavy = {"numpy", "scipy", "networkx", "numba", "pandas", "sklearn", "matplotlib", "sympy"}
    run = python(f"{MAIN}; print(*sys.modules, file=sys.stderr)", "--help", capture_output=True)
    assert "typer" in run.stderr.split()
    assert not heavy & set(run.stderr.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_plain_help_and_refuses_an_unknown_option(pcl, name):
    run = pcl(name, "--help")
    assert (run.status, run.out.startswith(f"Usage: pcl {name} ")) == (0, True)
    assert not any(noise in run.out for noise in ("x>=", "<str>", "[default: (", "[[GRAPH"))
    assert "}" not in run.out.splitlines()[0]
    assert f"See 'pcl {name} --help'" in pcl(name, "--nonsense").error


@pytest.mark.parametrize("name", COMMANDS)
def test_help_leads_with_a_few_options_and_ends_with_those_for_files(pcl, name):
    _, *parts = re.split(r"\n(\S.*):\n", pcl(name, "--help").out)
    flags = [re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M) for text in parts[1::2]]
    sections = {title: own for title, own in zip(parts[::2], flags, strict=True) if own}
    assert next(iter(sections.values())) == MAIN_OPTIONS[name].split()
    reading = [title for title in sections if title.startswith("Reading")]
    assert reading == list(sections)[len(sections) - len(reading) :]
    assert name == "reproduce" or {"--encoding", "--directed"} <= set(sections[reading[0]])


@pytest.mark.parametrize("name", ["animate", "estimate", "exact", "simulate", "sweep"])
def test_the_example_in_the_help_is_one_line_to_paste(pcl, name):
    assert re.search(rf"example:\n\n  pcl {name} .*\n\n", pcl(name, "--help").out)


def test_a_mistyped_command_gets_a_suggestion(pcl):
    assert "'exact'" in pcl("exakt").error


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [(KeyboardInterrupt, 130, "interrupted"), (MemoryError, 2, "out of memory")],
)
def test_stops_that_are_no_bugs(pcl, monkeypatch, failure, status, message):
    def fail(*_):
        raise failure

    monkeypatch.setattr("pcl_sim.graphs.builtin", fail)
    run = pcl("exact", "path")
    assert (run.status, message in run.err) == (status, True)


def test_a_bug_keeps_its_traceback(pcl, monkeypatch):
    monkeypatch.setattr("pcl_sim.graphs.builtin", lambda name: {}[name])
    with pytest.raises(KeyError):
        pcl("exact", "path")


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    run = python(f"{MAIN}; sys.exit(status)", "--version", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, "")


def test_a_terminal_without_greek_still_gets_help():
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    run = python(f"{MAIN}; sys.exit(status)", "exact", "--help", capture_output=True, env=ascii_only)
    assert (run.returncode, "--lam" in run.stdout) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        *(
            [command, option]
            for command in ("exact", "estimate", "simulate")
            for option in ("--save", "--plot")
        ),
        *([command, "--plot"] for command in ("compare", "long-run", "classify")),
        ["export", "--format", "dot", "--output"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("name", ["edges.svg", "labels.svg"])
def test_no_command_replaces_its_input(pcl, tmp_path, monkeypatch, arguments, name):
    monkeypatch.chdir(tmp_path)
    texts = {"edges.svg": "1 2\n", "labels.svg": "1 a\n"}
    for file, text in texts.items():
        (tmp_path / file).write_text(text)
    run = pcl(*arguments, tmp_path / name, "edges.svg", "--labels", "labels.svg")
    assert "would replace an input" in run.error
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == texts


@pytest.mark.parametrize("command", ["exact", "estimate", "simulate"])
def test_a_graph_too_large_to_draw_is_refused_before_the_work(pcl, tmp_path, command):
    run = pcl(command, "path:2001", "--save", tmp_path / "result.pcl", "--plot", tmp_path / "a.png")
    assert "2,000 vertices" in run.error
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("bug", ["None[0]", "int('x')"])
def test_the_console_shows_a_bug_s_traceback_with_status_70(bug):
    broken = f"import pcl_sim.graphs; pcl_sim.graphs.builtin = lambda name: eval({bug!r})"
    run = python(f"{broken}; {MAIN}; sys.exit(status)", "exact", "path", capture_output=True)
    assert (run.returncode, "Traceback" in run.stderr, "this is a bug" in run.stderr) == (70, True, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_stdout_is_one_line():
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    with open("/dev/full", "w") as full:
        run = python(
            f"{MAIN}; sys.exit(status)", "--version", stdout=full, stderr=subprocess.PIPE, env=buffered
        )
    assert (run.returncode, run.stderr) == (2, "pcl: error: standard output: No space left on device\n")


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_as_each_system_reports_it(pcl, monkeypatch, tmp_path, code):
    def write(text):
        raise OSError(code, "closed")

    with open(tmp_path / "out.txt", "w") as stream:
        monkeypatch.setattr(stream, "write", write)
        monkeypatch.setattr("sys.stdout", stream)
        run = pcl("--version")
    assert (run.status, run.err) == (141, "")
