"""Hidden folders for files that are being written, and the removal of those whose writer was killed.

A writer locks a marker in its folder, and the system frees that lock however the writer ends.
"""

import os
import platform
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PREFIX = ".pcl-"

# A shared disk may not show one machine's locks to another, and a marker is empty until it is locked.
_SECONDS_UNTIL_SURELY_ABANDONED = 7 * 24 * 3600


@contextmanager
def scratch_path(parent: Path, name: str) -> Iterator[Path]:
    """Yield a path with this file name in a new hidden folder, which is removed afterwards."""
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as folder,
        _marker(Path(folder)).open("wb", buffering=0) as marker,
    ):
        with suppress(OSError):  # a disk without locks can still be written to
            _lock(marker, wait=True)
            marker.write(os.fsencode(f"{platform.node()}\n{name}"))
        yield Path(folder, name)


def remove_abandoned(parent: Path) -> None:
    """Remove what killed writers left in `parent`, and nothing else."""
    with suppress(OSError):
        for name in os.listdir(parent):
            if name.startswith(PREFIX) and not (parent / name).is_symlink():
                with suppress(OSError):  # it is in use, or is not ours
                    _remove_if_abandoned(parent / name)


def _remove_if_abandoned(folder: Path) -> None:
    with _marker(folder).open("rb+") as marker:
        _lock(marker, wait=False)
        machine, _, name = os.fsdecode(marker.read()).partition("\n")
    age = time.time() - folder.stat().st_mtime
    if (name and machine == platform.node()) or age > _SECONDS_UNTIL_SURELY_ABANDONED:
        _marker(folder).unlink()  # Windows refuses this while the writer has it open
        if name in os.listdir(folder):
            (folder / name).unlink()
        folder.rmdir()


def _marker(folder: Path) -> Path:
    return folder / f"{folder.name}.lock"


def _lock(file: IO[bytes], *, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
