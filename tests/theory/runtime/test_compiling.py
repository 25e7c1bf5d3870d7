"""The cache of compiled code is never stale, and a damaged or unwritable one costs only time."""

import importlib.util
import os
import subprocess
import sys

import pytest

SOURCE = """
from pcl_theory.runtime.compiling import compiled

@compiled()
def kernel(number):
    return number + {}
"""


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Loads the kernel anew, as another process would."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    (tmp_path / "example.py").write_text(SOURCE.format(1))

    def load():
        spec = importlib.util.spec_from_file_location("example", tmp_path / "example.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "example", module)
        spec.loader.exec_module(module)
        return module.kernel

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_file_is_replaced(fresh_kernel, tmp_path, suffix, share):
    assert fresh_kernel()(1) == 2
    [file] = tmp_path.rglob(f"*.{suffix}")
    os.truncate(file, int(share * file.stat().st_size))
    assert fresh_kernel()(1) == 2
    kernel = fresh_kernel()
    assert (kernel(1), sum(kernel.stats.cache_hits.values())) == (2, 1)


@pytest.mark.parametrize("room", [0, 3000], ids=["for nothing", "for the index alone"])
def test_a_full_disk_neither_fails_nor_leaves_old_code_in_use(fresh_kernel, tmp_path, room):
    resource = pytest.importorskip("resource")
    assert fresh_kernel()(1) == 2
    (tmp_path / "example.py").write_text(SOURCE.format(100))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        on_a_full_disk = fresh_kernel()(1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (on_a_full_disk, fresh_kernel()(1)) == (101, 101)


PACKAGE = {
    "constants": "SCALE = 1",
    "layout": """
from typing import NamedTuple
from toy.constants import SCALE as SCALE
Pair = NamedTuple("Pair", [("low", int), ("high", int)])
""",
    "callee": """
import numba
@numba.njit
def offset():
    return 0
""",
    "kernel": """
from pcl_theory.runtime.compiling import compiled
from toy import (
    callee,
)
from toy.layout import SCALE, Pair
@compiled()
def gap(pair):
    return SCALE * (pair.high - pair.low) + callee.offset()
""",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "answer"),
    [
        ("layout", '("low", int), ("high", int)', '("high", int), ("low", int)', 3),
        ("constants", "1", "2", 6),
        ("callee", "0", "7", 10),
    ],
)
def test_an_edit_to_anything_that_a_kernel_imports_compiles_it_anew(
    tmp_path, monkeypatch, file, old, new, answer
):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "toy").mkdir()
    for name, source in {"__init__": "", **PACKAGE}.items():
        (tmp_path / "toy" / f"{name}.py").write_text(source)

    def answer_and_hits():
        try:
            kernel = importlib.import_module("toy.kernel")
            return kernel.gap(kernel.Pair(low=2, high=5)), sum(kernel.gap.stats.cache_hits.values())
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
                del sys.modules[name]

    assert answer_and_hits() == (3, 0)
    (tmp_path / "toy" / f"{file}.py").write_text(PACKAGE[file].replace(old, new))
    assert answer_and_hits() == (answer, 0)
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_a_kernel_is_still_cached_and_fresh_without_numbas_private_member(
    fresh_kernel, tmp_path, monkeypatch
):
    def gone(*arguments):
        raise AttributeError("_cache")

    monkeypatch.setattr("pcl_theory.runtime.compiling._DispensableCache", gone)
    assert fresh_kernel()(1) == 2
    kernel = fresh_kernel()
    assert (kernel(1), sum(kernel.stats.cache_hits.values())) == (2, 1)
    (tmp_path / "example.py").write_text(SOURCE.format(100))
    assert fresh_kernel()(1) == 101


@pytest.mark.parametrize("call", ["pcl_theory.solve(model, 4)", "pcl_sim.simulate(model, 4)"])
def test_a_compiler_that_is_switched_off_is_named(call):
    model = "pcl_theory.Model([[0, 1], [1, 0]], {0: 'a'})"
    code = f"import pcl_sim, pcl_theory; model = {model}; {call}.domination(1)"
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "unset the environment variable NUMBA_DISABLE_JIT" in ran.stderr.splitlines()[-1]


LOST_IN_A_CALLBACK = """
import signal, time
from llvmlite.binding import ExecutionEngine

signal.signal(signal.SIGINT, signal.default_int_handler)
set_cache, presses = ExecutionEngine.set_object_cache, [signal.SIGINT]

def pressing(engine, notify, find):
    def notify_and_press(*arguments):
        notify(*arguments)
        if presses:
            signal.raise_signal(presses.pop())
    set_cache(engine, notify_and_press, find)

ExecutionEngine.set_object_cache = pressing
import numba, pcl_theory.runtime.compiling
try:
    numba.njit(lambda: 1)()
    time.sleep(20)
except KeyboardInterrupt:
    print("heard")
"""


def test_ctrl_c_is_heard_while_llvm_compiles():
    run = subprocess.run([sys.executable, "-c", LOST_IN_A_CALLBACK], capture_output=True, text=True)
    assert run.stdout == "heard\n"
