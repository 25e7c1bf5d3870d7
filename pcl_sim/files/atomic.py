"""Writing a file whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pcl_sim.files.scratch import PREFIX, remove_abandoned, scratch_path
from pcl_theory.problem.errors import InputValueError

PathLike = str | os.PathLike[str]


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
    remove_abandoned(target.parent)
    with _errors_named(path), scratch_path(target.parent, Path(path).name) as temporary:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


@contextmanager
def _errors_named(path: PathLike) -> Iterator[None]:
    """Give `path` to an OSError that names no file, or only a temporary one."""
    try:
        yield
    except Exception as error:
        cause = _failed_write(error) or error
        if not isinstance(cause, OSError) or (cause.filename and PREFIX not in str(cause.filename)):
            raise
        raise OSError(cause.errno, cause.strerror or str(cause), str(path)) from error


def _failed_write(error: BaseException | None) -> OSError | None:
    """The lack of space behind an error: a library may fail in another way as it cleans up."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            return error
        error = error.__context__
    return None
