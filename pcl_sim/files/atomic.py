"""Writing a file whole or not at all, through a hidden folder beside it.

A writer locks a marker in its folder, and the system frees that lock however the writer ends.
"""

import errno
import os
import platform
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from pcl_theory.problem.errors import InputValueError

PathLike = str | os.PathLike[str]
_PREFIX = ".pcl-"

# A shared disk may not show one machine's locks to another, and a marker is empty until it is locked.
_SECONDS_UNTIL_SURELY_ABANDONED = 7 * 24 * 3600


def check_writable(path: PathLike) -> None:
    """Raise the OSError that writing `path` would, so that long work is not done in vain."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "this is a folder; give a file name", str(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, f"the folder {target.parent} does not exist", str(path))
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "no permission to write here", str(path))


def check_distinct(outputs: Mapping[str, Path | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse a file to write, given by its option, that is also read or written for another option."""
    sources = [Path(path) for path in inputs if path and Path(path).is_file()]
    taken: dict[Path, str] = {}
    for name, path in outputs.items():
        if path and path.exists() and any(map(path.samefile, sources)):
            raise InputValueError(f"{name} {path} would replace an input file; give another name")
        if path and taken.setdefault(path.resolve(), name) != name:
            raise InputValueError(
                f"{taken[path.resolve()]} and {name} are both {path}; give each its own file"
            )


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same file name, which replaces `path` if the block succeeds.

    On any failure `path` is left as it was, nothing else remains, and an OSError names `path`.
    What a killed writer left in the same folder is removed.
    """
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():
        with _errors_named(path):
            yield Path(path)  # a pipe or a device must be written to, not replaced
        return
    target = Path(path).resolve()
    _remove_abandoned(target.parent)
    with _errors_named(path), _scratch_path(target.parent, Path(path).name) as temporary:
        if target.exists():  # first, so that a private file's new content is never open to others
            temporary.touch()
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)


@contextmanager
def _errors_named(path: PathLike) -> Iterator[None]:
    """Give `path` to an OSError that names no file, or only a temporary one."""
    try:
        yield
    except Exception as error:
        cause = _failed_write(error) or error
        if not isinstance(cause, OSError) or (cause.filename and _PREFIX not in str(cause.filename)):
            raise
        raise OSError(cause.errno, cause.strerror or str(cause), str(path)) from error


def _failed_write(error: BaseException | None) -> OSError | None:
    """The lack of space behind an error: a library may fail in another way as it cleans up."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            return error
        error = error.__context__
    return None


@contextmanager
def _scratch_path(parent: Path, name: str) -> Iterator[Path]:
    """Yield a path with this file name in a new hidden folder, which is removed afterwards."""
    # On Windows, mkdtemp spins in an unwritable folder, and its files stay readable by their owner alone.
    folder = parent / f"{_PREFIX}{secrets.token_hex(8)}"
    folder.mkdir()
    try:
        with _marker(folder).open("wb", buffering=0) as marker:
            with suppress(OSError):  # a disk without locks can still be written to
                _lock(marker, wait=True)
                marker.write(os.fsencode(f"{platform.node()}\n{name}"))
            yield folder / name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """Remove what killed writers left in `parent`, and nothing else."""
    with suppress(OSError):
        for name in os.listdir(parent):
            if name.startswith(_PREFIX) and not (parent / name).is_symlink():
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
