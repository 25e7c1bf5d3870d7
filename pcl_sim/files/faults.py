"""How a reader says what is wrong: the file, the line, the cause, and the option that settles it."""

from contextvars import ContextVar

from pcl_sim.files.atomic import PathLike

on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)


def option(name: str, value: object = ...) -> str:
    """Spell an option as the caller would type it: ``decimal=','`` in Python, ``--decimal ','`` in a shell.

    >>> option("header", False), option("skip_rows")
    ('header=False', 'skip_rows=')
    """
    if not on_command_line.get():
        return f"{name}=" if value is ... else f"{name}={value!r}"
    flag = name.replace("_", "-")
    if value is ... or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {value}" if str(value).isalnum() else f"--{flag} {value!r}"


def fault(path: PathLike, cause: str, line: int | None = None) -> ValueError:
    """Return the error for a file that cannot be read as it stands."""
    return ValueError(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")
