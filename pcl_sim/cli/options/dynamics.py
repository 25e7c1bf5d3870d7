"""``--dynamics module:Class``: the user's own code, whose exceptions are bad input and not our bugs."""

import contextlib
import importlib
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pcl_theory.problem.errors import InputTypeError, InputValueError

if TYPE_CHECKING:
    from pcl_theory import Dynamics

DYNAMICS_HELP = (
    "Your own variant of the rules: a subclass of pcl_theory.Dynamics, or an instance of one. The module is "
    "imported, from the current folder too."
)


def import_dynamics(text: str | None) -> "Dynamics | None":
    """Return the variant that ``module:name`` names: an instance, or a class that needs no arguments."""
    if text is None:
        return None
    from pcl_theory import Dynamics
    from pcl_theory.problem.returned import abridged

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
    return found


def _run(text: str, what: str, call: Callable[[], Any]) -> Any:
    from pcl_theory.problem.returned import described

    try:
        with contextlib.redirect_stdout(sys.stderr):  # stdout is for the result
            return call()
    except (Exception, SystemExit) as error:
        raise InputValueError(f"--dynamics {text}: {what} raised {described(error)}") from error
