"""The wait for the compiler, on a command's first run: saying so, and using a second core."""

import gc
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def when_compiling(action: Callable[[], object]) -> Iterator[None]:
    """Call `action` when the first kernel of the block turns out not to be cached."""
    logger, pending = logging.getLogger("pcl_theory.runtime.compiling"), [action]

    def notice(record: logging.LogRecord) -> bool:
        if pending:
            pending.pop()()
        return True

    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addFilter(notice)
    try:
        yield
    finally:
        logger.removeFilter(notice)
        logger.setLevel(level)


@contextmanager
def simulator_compiled_meanwhile() -> Iterator[None]:
    """If the block has to compile, let another process put the simulator in the cache, and wait for that."""
    children: list[subprocess.Popen[bytes]] = []

    def start() -> None:  # Numba compiles one function at a time in a process
        if (os.cpu_count() or 1) > 1:
            command = [sys.executable, "-P", "-m", __name__]
            children.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    try:
        with when_compiling(start):
            yield
        for child in children:
            child.wait()
    finally:
        for child in children:
            child.kill()
            child.wait()


if __name__ == "__main__":
    gc.disable()  # it would take an eighth of the time

    from pcl_sim import simulate
    from pcl_theory import Model

    simulate(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}), 1, runs=1, seed=0)
    os._exit(0)  # the cache is written, and nobody should wait for the rest to be freed
