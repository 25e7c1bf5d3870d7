"""Groups of options that several commands share: a dataclass parameter stands for all its fields."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return `command` as typer should see it, with the fields of each group as parameters."""

    def flat_command(**values: Any) -> None:
        _call(command, values)

    # The command's own options come first in its help, then the groups'.
    parameters = list(_parameters(command))
    own = inspect.signature(command).parameters
    parameters.sort(key=lambda parameter: parameter.name not in own)
    vars(flat_command)["__signature__"] = inspect.Signature(parameters)
    flat_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    flat_command.__doc__ = command.__doc__
    return flat_command


def _parameters(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function, eval_str=True).parameters.values():
        if _is_group(parameter):
            yield from _parameters(parameter.annotation)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY)


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    return function(
        **{
            name: _call(parameter.annotation, values) if _is_group(parameter) else values[name]
            for name, parameter in inspect.signature(function, eval_str=True).parameters.items()
        }
    )


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)
