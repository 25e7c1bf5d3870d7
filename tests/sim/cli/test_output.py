import itertools
import json
import sys
import threading
from fractions import Fraction

import numpy as np
import pytest

from pcl_sim.cli.reports import output


def test_json_is_strict(capsys):
    output.print_json({1: [Fraction(3, 5), float("nan"), np.float64(0.5), np.array([1, np.inf]), None]})
    assert json.loads(capsys.readouterr().out) == {"1": ["3/5", None, 0.5, [1, None], None]}


def test_text_in_a_table_is_neither_markup_nor_cut(capsys):
    output.print_table(["name"], [["[bold]" + "x" * 300]])
    assert capsys.readouterr().out.split() == ["name", "[bold]" + "x" * 300]


def test_a_log_gets_a_line_of_progress_now_and_then(capsys, monkeypatch):
    monkeypatch.setattr(output.time, "monotonic", itertools.count(step=6).__next__)
    with output.progress_bar("Solving") as progress:
        progress(1, 3)
        progress(2, 3)
    assert capsys.readouterr() == ("", "Solving: 2 of 3\n")


@pytest.mark.parametrize("slow", [False, True])
def test_a_terminal_gets_a_bar_only_for_slow_work(capsys, monkeypatch, slow):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(output, "_QUIET_SECONDS", 0 if slow else 3600)
    monkeypatch.setenv("TERM", "xterm")
    before = set(threading.enumerate())
    with output.progress_bar("Solving") as progress:
        for thread in set(threading.enumerate()) - before:
            if slow and isinstance(thread, threading.Timer):
                thread.join()
        progress(2, 3)
    out, err = capsys.readouterr()
    assert (out, "2/3" in err) == ("", slow)
