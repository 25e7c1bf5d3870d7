"""What is slow only the first time in a process, for those who must do it ahead of a timed call."""

from collections.abc import Callable
from typing import Any

FIRST_USES: list[Callable[[Any], object]] = []
"""Functions of a small model that load the kernels of other packages. Each package adds its own."""
