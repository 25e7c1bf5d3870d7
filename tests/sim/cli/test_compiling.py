"""A command's first run says that it compiles, and the next does not."""

import importlib
import logging
import subprocess
import sys

import pytest

from pcl_sim.cli import app, compiling

KERNEL = """
from pcl_theory.runtime.compiling import compiled

@compiled()
def first(number):
    return number + 1

@compiled()
def second(number):
    return number + 2
"""


def test_only_the_first_run_says_so_and_once(tmp_path, monkeypatch, capsys):
    (tmp_path / "two_kernels.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.argv", ["pcl", "exact"])
    monkeypatch.setattr("gc.freeze", lambda: None)

    def run(arguments):
        kernels = importlib.import_module("two_kernels")
        del sys.modules["two_kernels"]
        return kernels.first(-1) + kernels.second(-2)

    monkeypatch.setattr(app, "_run", run)
    assert (app.main(), capsys.readouterr().err.count("compiling, only this once")) == (0, 1)
    assert (app.main(), capsys.readouterr().err) == (0, "")


def test_an_interrupted_command_ends_the_other_compiler(monkeypatch):
    children, start = [], subprocess.Popen
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr("subprocess.Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1])
    with pytest.raises(KeyboardInterrupt), compiling.simulator_compiled_meanwhile():
        logging.getLogger("pcl_theory.runtime.compiling").info("compiling")
        raise KeyboardInterrupt
    assert [child.poll() is None for child in children] == [False]
