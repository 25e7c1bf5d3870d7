"""How every kernel is compiled: on first call, and cached on disk where that can be written.

Numba refreshes a cached kernel only when the kernel's own file changes. So a kernel keeps all that it calls
in that file, or closes over a digest of the other files.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numba.extending
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache

intrinsic: Any = numba.extending.intrinsic  # untyped, because callers leave out the typing context


class _DispensableCache(FunctionCache):
    """Numba's cache, except that a damaged file or a full disk only costs the time to compile again."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            self._drop_index()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except Exception:  # the index is read first, and may be a damaged one that cannot be removed
            self._drop_index()  # it may now point at the code of an older source

    def _drop_index(self) -> None:
        with suppress(OSError):
            os.remove(self._cache_file._index_path)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like ``numba.njit(**options)``; kernels release the GIL."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def decorate(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(**options)(function)
        with suppress(RuntimeError):  # no cache directory is writable
            kernel._cache = _DispensableCache(function)
        return kernel

    return decorate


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
