"""How every kernel is compiled: on first call, and cached on disk where that can be written.

Numba itself refreshes a cached kernel only when the kernel's own file changes, and would go on using old
callees, constants and layouts of tuples. So the name under which a kernel is cached holds a digest of its
file and of all our files that this imports, directly or not. Keep those few: an edit to any compiles anew.
"""

import functools
import hashlib
import inspect
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numba
import numba.extending
from llvmlite import ir
from numba.core import cgutils

intrinsic: Any = numba.extending.intrinsic  # untyped, because callers leave out the typing context

# Without reference counts (_nrt), arrays pass between a kernel's functions for free.
_CALLEE: Any = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
called: Any = numba.njit(**_CALLEE)
"""For a function that only kernels call, and that allocates nothing. It is cached as part of them."""
inlined: Any = numba.njit(forceinline=True, **_CALLEE)

_log = logging.getLogger(__name__)
_IMPORT = re.compile(r"^(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like ``numba.njit(**options)``; kernels release the GIL."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def decorate(function: Callable[..., Any]) -> Any:
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return _refuse_without_compiler
        function.__qualname__ = f"{function.__name__}_{source_digest(function.__module__)}"
        try:
            kernel = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no cache directory is writable
            return numba.njit(**options)(function)
        with suppress(AttributeError):  # a private member: without it, Numba's cache works as documented
            kernel._cache = _DispensableCache(kernel._cache, function, Path(kernel.stats.cache_path))
        return kernel

    return decorate


def _refuse_without_compiler(*arguments: object) -> NoReturn:
    from pcl_theory.problem.errors import InputValueError

    raise InputValueError(
        "the kernels cannot run uncompiled; unset the environment variable NUMBA_DISABLE_JIT"
    )


def source_digest(module: str) -> str:
    """Return a digest of the source on which the kernels of an imported module can depend."""
    packages = {"pcl_theory", "pcl_sim", module.partition(".")[0]}
    digests, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        if name not in digests and name.partition(".")[0] in packages and name in sys.modules:
            digests[name], imported = _read(sys.modules[name])
            waiting += imported
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


@functools.cache
def _read(module: Any) -> tuple[str, list[str]]:
    """A module's digest and what it may import. Read once, so that it is the source of the code that runs."""
    source, imported = Path(inspect.getfile(module)).read_bytes(), []
    for whole, package, names in _IMPORT.findall(source.decode()):
        imported += [whole, package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return hashlib.sha256(source).hexdigest(), imported


class _DispensableCache:
    """Numba's cache of a kernel, except that a damaged file or a full disk only costs the time to compile."""

    def __init__(self, cache: Any, function: Callable[..., Any], folder: Path) -> None:
        self._cache, self._folder, self._name = cache, folder, function.__qualname__
        self._pattern = f"{Path(inspect.getfile(function)).stem}.{function.__name__}_{'?' * 16}-*.nb[ic]"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = self._cache.load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            self._remove(current=True)
            found = None
        # Two processes that save different signatures at once can give them the same file.
        if found and tuple(found.signature.args) == tuple(signature):
            return found
        _log.info("compiling %s", self._name)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        self._remove(current=False)
        try:
            self._cache.save_overload(signature, result)
        except Exception:  # the index is read first, and may be a damaged one that cannot be removed
            self._remove(current=True)

    def _remove(self, *, current: bool) -> None:
        """Remove the kernel's files for this source, or those for all others."""
        with suppress(OSError):
            for file in self._folder.glob(self._pattern):
                if (self._name in file.name) == current:
                    file.unlink()


@intrinsic
def prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """Start to bring the item at a flat `offset` of a contiguous array into the cache; any offset is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate
