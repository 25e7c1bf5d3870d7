"""The store, and what it takes for the same work."""

import functools
import importlib.metadata
import os
import subprocess
import sys
import threading
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from pcl_theory.runtime.checkpoints import CheckpointStore, fingerprint
from tests.examples import path

SCRIPT = """
import dataclasses, enum, functools, re
from fractions import Fraction
import networkx as nx, numpy as np, sympy
from pcl_theory import Dynamics, Model
from pcl_theory.runtime.checkpoints import fingerprint

LIMIT = Fraction(1, 2)
NAMES = {"a", "b", "c"}
WEIGHTS = np.zeros(5000)
OTHERS = [sympy.Symbol("x") + 1, re.compile("a"), np.sqrt, np.float64(3), Model(nx.path_graph(3), {0: "a"})]

class Side(enum.Enum):
    LEFT = 1

@dataclasses.dataclass
class Mine(Dynamics):
    power: int = 2
    def next_energy(self, state, particle, owns):
        return super().next_energy(state, particle, owns) * self.scale
    @property
    def scale(self):
        return 7

@functools.cache
def helper(n, step=1):
    return helper(n - step) if n > 0 else LIMIT

def claim(solution):
    assert all(helper(v) < 9 for v in NAMES), (WEIGHTS, OTHERS, Side.LEFT, Mine())
"""


class Forgetful:
    def __init__(self, limit):
        self.limit = limit

    def __call__(self, x):
        return x < self.limit

    def __getstate__(self):
        return {}


def defined(script):
    names = {"__name__": "__main__"}
    exec(script, names)
    return names["claim"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("< 9", "< 8"),
        ("< 9", "> 9"),
        ("Fraction(1, 2)", "Fraction(1, 3)"),
        ('"b"', '"d"'),
        ("np.zeros(5000)", "np.eye(1, 5000, 2500)[0]"),
        ("step=1", "step=2"),
        ("n > 0", "n > 1"),
        ("int = 2", "int = 3"),
        ("return 7", "return 6"),
        ("LEFT = 1", "LEFT = 2"),
        ("np.sqrt", "np.exp"),
        ("path_graph", "cycle_graph"),
    ],
)
def test_any_edit_that_a_function_can_reach_changes_its_fingerprint(old, new):
    assert fingerprint(defined(SCRIPT.replace(old, new))) != fingerprint(defined(SCRIPT))


def test_comments_and_other_code_do_not():
    assert fingerprint(defined(f"# a note\nUNUSED = 1\n{SCRIPT}")) == fingerprint(defined(SCRIPT))


def test_another_session_gets_the_same_fingerprint():
    command = [sys.executable, "-c", f"{SCRIPT}\nprint(fingerprint(claim))"]
    run = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PYTHONHASHSEED": "5"})
    assert run.stdout.strip() == fingerprint(defined(SCRIPT)), run.stderr


def test_closures_partials_and_methods_count_with_their_values():
    def below(limit):
        return lambda x: x < limit

    values = [below(1), below(2), functools.partial(max, 1), functools.partial(max, 2), {1}.issubset]
    values += [functools.update_wrapper(functools.partial(below, n), below) for n in (1, 2)]
    values += [functools.update_wrapper(Forgetful(n), below) for n in (1, 2)]
    values += [Forgetful(1), Forgetful(2), lambda *x: x, lambda **x: x]
    values += [defined(f"del __name__\nclass claim: limit = {n}") for n in (1, 2)]
    values += [{2}.issubset, path().index, path(4).index, nx.path_graph(2), nx.path_graph(3), 1, 1.0, "1"]
    assert len(set(map(fingerprint, values))) == len(values)


@pytest.mark.parametrize(
    "script",
    [
        "import own_module\ndef claim(s): return own_module.limit()",
        "import own_module\ndef claim(s): return getattr(own_module, 'LIM' + 'IT')",
        "import own_module\ndef claim(s, modules=[own_module]): return modules[0].LIMIT",
        "def claim(s):\n    from own_module import limit\n    return limit()",
    ],
)
def test_the_users_other_modules_count(tmp_path, monkeypatch, script):
    (tmp_path / "own_module.py").write_text("LIMIT = 1\ndef limit(): return LIMIT\n")
    monkeypatch.syspath_prepend(tmp_path)
    before = fingerprint(defined(script))
    sys.modules["own_module"].LIMIT = 2
    after = fingerprint(defined(script))
    del sys.modules["own_module"]
    assert before != after


def test_what_has_no_description_is_refused():
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot tell whether <unlocked"):
        fingerprint(lambda: lock)


@pytest.mark.parametrize(
    "body",
    [
        "return float(open('limit').read())",
        "return next(open('limit'))",
        "return Path('limit').read_text()",
        "return np.loadtxt('limit')",
        "return os.environ['LIMIT']",
        "return setting('LIMIT')",
        "return globals()['LIMIT']",
        "return eval('LIMIT')",
        "import sys; return sys.argv[1]",
    ],
)
def test_values_from_outside_the_code_are_refused(body):
    imports = "import os, numpy as np; from os import getenv as setting; from pathlib import Path"
    with pytest.raises(TypeError, match=r"cannot tell whether what .* gives to claim has changed"):
        fingerprint(defined(f"{imports}\ndef claim(s): {body}"))


def test_a_log_is_no_value_from_outside():
    assert fingerprint(defined("def claim(s): print(s.t, file=open('log', 'a'))"))


def test_another_release_neither_reads_nor_deletes(tmp_path, monkeypatch):
    old = CheckpointStore(tmp_path, "work")
    old.write(old.path(1), {"figures": np.array([0.1, np.nan])})
    monkeypatch.setattr(importlib.metadata, "version", lambda name: "99.0")
    new = CheckpointStore(tmp_path, "work")
    assert new.read(new.path(1)) is None
    new.write(new.path(1), [2])
    np.testing.assert_array_equal(old.read(old.path(1))["figures"], [0.1, np.nan])


def test_a_fraction_of_any_length_is_kept(tmp_path):
    store, result = CheckpointStore(tmp_path), [Fraction(-1, 7**9000), Fraction(2), 0.1]
    store.write(store.path(1), result)
    assert [(type(x), x) for x in store.read(store.path(1))] == [(type(x), x) for x in result]


@pytest.mark.filterwarnings("ignore:.*run again")
def test_no_cut_spoilt_or_renamed_file_is_misread(tmp_path):
    store = CheckpointStore(tmp_path)
    file = store.path(1)
    store.write(file, [123])
    whole = file.read_bytes()
    for at in range(len(whole)):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(content)
            assert store.read(file) in (None, [123])
    store.path(2).write_bytes(whole)
    assert store.read(store.path(2)) is None
