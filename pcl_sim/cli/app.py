"""The entry point: finds the commands, and turns every failure into one line and an exit status."""

import errno
import gc
import importlib
import io
import os
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from pcl_sim.cli import commands
from pcl_sim.cli.advice import explained, one_line
from pcl_sim.cli.compiling import when_compiling
from pcl_sim.cli.help import CommandWithSections
from pcl_sim.cli.options.groups import with_groups
from pcl_sim.cli.reports.output import note
from pcl_theory.problem.errors import command_line_spelling

BAD_INPUT = 2
BUG = 70  # EX_SOFTWARE
INTERRUPTED = 130  # 128 + SIGINT and 128 + SIGPIPE, as shells report them
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run ``pcl`` and return its exit status. A caller that gives `arguments` gets a bug as an exception."""
    if arguments is None:
        try:
            with when_compiling(_say_compiling):
                status = main(sys.argv[1:])
        except Exception:
            traceback.print_exc()
            note("pcl: this is a bug, not a fault in your input; please report it with the lines above")
            return BUG
        gc.freeze()  # or Python's exit spends seconds on looking for garbage, after Ctrl-C too
        return status
    arguments = arguments or ["--help"]
    command = arguments[0]

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        note(f"pcl: warning: {one_line(message)}")

    _configure_streams()
    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)  # exact fractions are printed whole
    try:
        with warnings.catch_warnings(), command_line_spelling(command):
            warnings.showwarning = show_warning
            return _run(list(arguments))
    except KeyboardInterrupt:
        note("pcl: interrupted")
        return INTERRUPTED
    except Exception as error:
        if _is_closed_pipe(error):
            _discard_stdout()
            return PIPE_CLOSED
        with command_line_spelling(command):
            message = explained(error)
        if message is None:
            raise
        note(f"pcl: error: {message}")
        return BAD_INPUT
    finally:
        sys.set_int_max_str_digits(digits)


def _is_closed_pipe(error: Exception) -> bool:
    """Windows says EINVAL where others say EPIPE. An error in writing a file has that file's name."""
    on_stdout = isinstance(error, OSError) and error.filename in (None, "standard output")
    return isinstance(error, BrokenPipeError) or (on_stdout and error.args[:1] == (errno.EINVAL,))


def _say_compiling() -> None:
    note("pcl: compiling, only this once; it takes 5 to 20 seconds")


def _configure_streams() -> None:
    """Data in a pipe or a file are UTF-8 in any locale; a terminal spells out what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_data = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if is_data else None, errors="backslashreplace")


def _run(arguments: list[str]) -> int:
    modules = {found.name.replace("_", "-"): found.name for found in pkgutil.iter_modules(commands.__path__)}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110})(_pcl)
    for name in [arguments[0]] if arguments[0] in modules else modules:
        module = importlib.import_module(f"{commands.__name__}.{modules[name]}")
        summary = (module.command.__doc__ or "").partition("\n")[0]  # wrapped in the list, not cut short
        app.command(name, cls=CommandWithSections, short_help=summary)(with_groups(module.command))
    group = typer.main.get_command(app)
    try:
        with group.make_context("pcl", arguments) as context:
            group.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    finally:
        _flush_stdout()
    return 0


def _flush_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        _discard_stdout()
        raise OSError(error.errno, error.strerror, "standard output") from error


def _discard_stdout() -> None:
    """After a failed write, Python's last flush would fail too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pcl {version('particle-competition')}")
        raise typer.Exit


def _pcl(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Particle competition (Silva and Zhao, 2012): exact laws, simulation and classification.

    Start with `pcl compare`, which runs a built-in example. `pcl COMMAND --help` lists a command's options.
    """
