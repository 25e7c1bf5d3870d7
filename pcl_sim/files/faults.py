"""How a reader says what is wrong: the file, the line, the cause, and the option that settles it."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from pcl_sim.files.atomic import PathLike
from pcl_theory.problem.errors import InputError, InputValueError

_flags: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)


@contextmanager
def command_line_spelling(**renamed: str) -> Iterator[None]:
    """Make messages name options as flags; `renamed` lists those whose flag has another name."""
    token = _flags.set(renamed)
    try:
        yield
    finally:
        _flags.reset(token)


def option(name: str, value: object = ...) -> str:
    """Spell an option as the caller would type it: ``decimal=','`` in Python, ``--decimal ','`` in a shell.

    >>> option("header", False), option("skip_rows")
    ('header=False', 'skip_rows=')
    """
    renamed = _flags.get()
    if renamed is None:
        return f"{name}=" if value is ... else f"{name}={value!r}"
    flag = renamed.get(name, name).replace("_", "-")
    if value is ... or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {value}" if str(value).isalnum() else f"--{flag} {value!r}"


def fault(path: PathLike, cause: str, line: int | None = None) -> InputValueError:
    """Return the error for a file that cannot be read as it stands."""
    return InputValueError(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


@contextmanager
def library_errors(path: PathLike, cause: str, remedy: str = "") -> Iterator[None]:
    """Blame the file for what a library's parser raises, which may be any type for damaged input."""
    try:
        yield
    except (InputError, MemoryError, ImportError, Warning):
        raise
    except Exception as error:
        message = f"{cause}: {error}"
        raise fault(path, f"{message}; {remedy}" if remedy else message) from error


def warn(path: PathLike, reading: str) -> None:
    """Say how something in a file was read, where another reading was possible."""
    warnings.warn(f"{path}: {reading}", stacklevel=2)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return "1 line" or "2 lines"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
