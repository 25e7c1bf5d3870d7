"""How a reader says what is wrong: the file, the line, the cause, and the option that settles it."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pcl_sim.files.atomic import PathLike
from pcl_theory.problem.errors import InputError, InputValueError, option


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


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    """Refuse a value that an option does not have."""
    if value not in choices:
        raise InputValueError(f"{option(name)} must be one of {', '.join(choices)}, not {value!r}")


def warn(path: PathLike, reading: str) -> None:
    """Note what was done with a file. Where another reading is plausible, refuse it instead."""
    warnings.warn(f"{path}: {reading}", stacklevel=2)
