"""How every kernel is compiled: on first call, and cached on disk where that can be written.

Numba refreshes a cached kernel only when the kernel's own file changes. So a kernel keeps all that it calls
in that file, or closes over a digest of the other files.
"""

from collections.abc import Callable
from typing import Any

import numba
import numba.extending

intrinsic: Any = numba.extending.intrinsic  # untyped, because callers leave out the typing context


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like ``numba.njit(**options)``; kernels release the GIL."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no cache directory is writable
            return numba.njit(**options)(function)

    return decorate
