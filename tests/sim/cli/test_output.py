import itertools
import json
import sys
from fractions import Fraction

import numpy as np
import pytest

from pcl_sim.cli import output


@pytest.fixture
def slow_clock(monkeypatch):
    monkeypatch.setattr(output.time, "monotonic", itertools.count(step=6).__next__)


def test_json_is_strict(capsys):
    output.print_json({1: [Fraction(3, 5), float("nan"), np.float64(0.5), np.array([1, np.inf]), None]})
    assert json.loads(capsys.readouterr().out) == {"1": ["3/5", None, 0.5, [1, None], None]}


def test_text_in_a_table_is_neither_markup_nor_cut(capsys):
    output.print_table(["name"], [["[bold]" + "x" * 300]])
    assert capsys.readouterr().out.split() == ["name", "[bold]" + "x" * 300]


@pytest.mark.parametrize(("terminal", "shown"), [(False, "Solving: 2 of 3"), (True, "2/3")])
def test_long_work_shows_progress_on_stderr(capsys, monkeypatch, slow_clock, terminal, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    with output.progress_bar("Solving") as progress:
        progress(1, 3)
        progress(2, 3)
    out, err = capsys.readouterr()
    assert (out, shown in err) == ("", True)
