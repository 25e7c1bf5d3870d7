"""``--dynamics module:Class``: the user's own code, whose exceptions are bad input and not our bugs."""

import contextlib
import importlib
import inspect
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from pcl_theory import Dynamics, InputError, State
from pcl_theory.chain.dynamics import abridged
from pcl_theory.chain.equations import Probability
from pcl_theory.problem.errors import InputTypeError, InputValueError


def import_dynamics(text: str) -> Dynamics:
    """Return the variant that ``module:name`` names: an instance, or a class that needs no arguments."""
    if not re.fullmatch(r"(?!\d)\w+(\.(?!\d)\w+)*:(?!\d)\w+(\.(?!\d)\w+)*", text):
        raise InputValueError(
            f"--dynamics needs MODULE:CLASS, such as mine:Lazy for the class Lazy in mine.py, not {text!r}"
        )
    module, _, name = text.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())  # and it stays, for worker processes
    importlib.invalidate_caches()
    _run(text, f"importing {module}", lambda: importlib.import_module(module))
    try:
        found = pkgutil.resolve_name(text)
    except AttributeError:
        raise InputValueError(f"--dynamics {text}: {sys.modules[module]!r} has no {name}") from None
    if isinstance(found, type) and issubclass(found, Dynamics):
        try:
            inspect.signature(found).bind()
        except TypeError as error:
            raise InputTypeError(
                f"--dynamics {text}: {name}() is {error}; give it a default, or write "
                f"chosen = {name}(...) in the module and pass {module}:chosen"
            ) from None
        found = _run(text, f"{name}()", found)
    if not isinstance(found, Dynamics):
        raise InputTypeError(
            f"--dynamics {text}: {abridged(repr(found))} is no subclass of pcl_theory.Dynamics, "
            "nor an instance of one"
        )
    return _Guarded(found)


def _run(text: str, what: str, call: Callable[[], Any]) -> Any:
    try:
        with contextlib.redirect_stdout(sys.stderr):  # stdout is for the result
            return call()
    except (Exception, SystemExit) as error:
        raise InputValueError(f"--dynamics {text}: {what} raised {_described(error)}") from error


def _described(error: BaseException) -> str:
    """The error, and the innermost line of the user's that led to it."""
    libraries = ("pcl_theory", "pcl_sim", *sys.stdlib_module_names, "numpy", "scipy", "sympy", "networkx")
    lines = [
        f" ({frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in libraries
    ]
    return f"{type(error).__name__}: {error}{lines[-1] if lines else ''}"


class _Guarded(Dynamics):
    """The user's variant under its own name. What its methods raise becomes an `InputValueError`."""

    def __init__(self, own: Dynamics) -> None:
        self.own = own

    def move_law(self, state: State, particle: int) -> Mapping[int, Probability]:
        return self._call("move_law", state, particle)

    def preferential_share(self, state: State, particle: int) -> Probability:
        return self._call("preferential_share", state, particle)

    def random_move(self, state: State, particle: int) -> Mapping[int, Probability]:
        return self._call("random_move", state, particle)

    def preferential_move(self, state: State, particle: int) -> Mapping[int, Probability]:
        return self._call("preferential_move", state, particle)

    def reanimation_move(self, state: State, particle: int) -> Mapping[int, Probability]:
        return self._call("reanimation_move", state, particle)

    def next_energy(self, state: State, particle: int, owns: bool) -> Fraction:
        return self._call("next_energy", state, particle, owns)

    def _call(self, method: str, state: State, particle: int, *arguments: bool) -> Any:
        try:
            return getattr(self.own, method)(state, particle, *arguments)
        except (InputError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise InputValueError(
                f"your dynamics {self!r} raised {_described(error)} for particle {particle} in "
                f"{abridged(state)}"
            ) from error

    def _class_name(self) -> str:
        return self.own._class_name()

    def __repr__(self) -> str:
        return repr(self.own)
