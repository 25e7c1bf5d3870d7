"""The errors for bad input. Any other `ValueError` or `TypeError` from this package is a bug.

A message names an option through `option` or `worded`, so that it is right in Python and on the command line.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_command: ContextVar[str | None] = ContextVar("command", default=None)
_renamed: ContextVar[Mapping[str, str]] = ContextVar("renamed")


class InputError(Exception):
    """An argument or a file cannot be used, and the message says why.

    Each is also a `ValueError` or a `TypeError`, and can be caught as that.
    """


class InputValueError(InputError, ValueError):
    """Input of the right type has a value that cannot be used."""


class InputTypeError(InputError, TypeError):
    """Input has the wrong type, or is a kind of result that cannot answer the question."""


@contextmanager
def as_input_errors(subject: str | None = None) -> Iterator[None]:
    """Blame the input for what a library call refuses. Wrap that call alone, or our bugs get the same blame.

    `subject` goes before a message that may not name the parameter at fault.
    """
    prefix = f"{subject}: " if subject else ""
    try:
        yield
    except InputError:
        raise
    except (ValueError, OverflowError, ZeroDivisionError) as error:
        raise InputValueError(f"{prefix}{error}") from error
    except TypeError as error:
        raise InputTypeError(f"{prefix}{error}") from error


@contextmanager
def command_line_spelling(command: str = "", /, **renamed: str) -> Iterator[None]:
    """Word messages for a `command` of ``pcl``; `renamed` lists the options whose flag has another name."""
    tokens = _command.set(command or _command.get() or "pcl"), _renamed.set(renamed)
    try:
        yield
    finally:
        _command.reset(tokens[0])
        _renamed.reset(tokens[1])


def worded(python: str, command_line: str, **by_command: str) -> str:
    """Return a phrase in the caller's terms: Python's, the command line's, or those of one command.

    >>> with command_line_spelling("sweep"):
    ...     worded("arithmetic='float'", "--arithmetic float", sweep="--method float")
    '--method float'
    """
    command = _command.get()
    return python if command is None else by_command.get(command, command_line)


def option(name: str, value: object = ...) -> str:
    """Spell an option as the caller would type it: ``decimal=','`` in Python, ``--decimal ','`` in a shell.

    >>> option("header", False), option("skip_rows")
    ('header=False', 'skip_rows=')
    """
    flag = _renamed.get({}).get(name, name).replace("_", "-")
    if value is ...:
        return worded(f"{name}=", f"--{flag}")
    if isinstance(value, bool):
        return worded(f"{name}={value}", f"--{flag}" if value else f"--no-{flag}")
    return worded(f"{name}={value!r}", f"--{flag} {value if str(value).isalnum() else repr(value)}")
