"""Ctrl-C is heard wherever it arrives."""

import subprocess
import sys

import pytest

PROGRAM = """
import signal, time, weakref
import pcl_theory.solver.api

signal.signal(signal.SIGINT, signal.default_int_handler)

def press(*arguments):
    signal.raise_signal(signal.SIGINT)

class Plain:
    pass

class Pressing:
    __del__ = press

class Failing:
    def __del__(self):
        raise KeyError("lost")
"""


def run(code):
    return subprocess.run([sys.executable, "-c", PROGRAM + code], capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("dropping", ["Pressing()", "kept = weakref.ref(Plain(), press)"])
def test_ctrl_c_is_heard_while_garbage_is_collected(dropping):
    ended = run(f"try:\n {dropping}\n time.sleep(1000)\nexcept KeyboardInterrupt:\n print('heard')")
    assert (ended.stdout, ended.stderr) == ("heard\n", "")


def test_another_ignored_exception_is_still_reported():
    assert "KeyError: 'lost'" in run("Failing()").stderr


def test_a_program_that_is_ending_is_left_to_end():
    ended = run("import atexit; atexit.register(press)")
    assert ended.returncode == 0
    assert ended.stderr.splitlines()[-1].startswith("KeyboardInterrupt")
