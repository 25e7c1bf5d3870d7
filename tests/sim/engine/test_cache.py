"""A damaged or unwritable cache of compiled code costs time, and nothing else."""

import importlib.util
import os
import sys

import pytest

SOURCE = """
from pcl_theory.compiling import compiled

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
