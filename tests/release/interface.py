"""The public interface as plain data. ``python -m tests.release.interface`` prints it, to pin a release."""

import importlib
import inspect
import json
import pkgutil
import typing

import typer

MODULES = {
    "pcl_theory": ["", ".chain", ".meanfield", ".paths", ".statements", ".strategies", ".symbolic"],
    "pcl_sim": ["", ".files", ".graphs", ".learn", ".plots", ".testing"],
}
PRIVATE_CONSTRUCTORS = {"Solution", "Sample", "Summary", "Comparison", "Limits", "Limit"}


def parameters(function):
    """Each parameter as "name kind", with "=" and its default if it has one."""
    return [
        f"{each.name} {each.kind.name.lower()}"
        + ("" if each.default is each.empty else f" ={each.default!r}")
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]


def members(kind):
    """The public attributes that our own classes give `kind`: parameters for methods, None for data."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("pcl_")]
    names = {name for base in ours for name in (*vars(base), *vars(base).get("__annotations__", ()))}
    return {
        name: parameters(member) if inspect.isroutine(member) and callable(member) else None
        for name in sorted(names)
        if not name.startswith("_")
        for member in [getattr(kind, name, None)]
    }


def python_interface():
    found = {}
    for module in (package + name for package, names in MODULES.items() for name in names):
        for name in importlib.import_module(module).__all__:
            member = getattr(importlib.import_module(module), name)
            if inspect.isfunction(member):
                found[f"{module}.{name}"] = parameters(member)
            elif inspect.isclass(member):
                built = inspect.isfunction(member.__init__) and name not in PRIVATE_CONSTRUCTORS
                found[f"{module}.{name}"] = parameters(member) if built else None
                found |= {f"{module}.{name}.{part}": value for part, value in members(member).items()}
            else:
                found[f"{module}.{name}"] = None
    return found


def choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [choice for part in typing.get_args(annotation) for choice in choices(part)]


def command_line_interface():
    """Per command, each flag with the choices that it offers."""
    from pcl_sim.cli import commands
    from pcl_sim.cli.options.groups import with_groups

    found = {}
    for module in pkgutil.iter_modules(commands.__path__):
        command = with_groups(importlib.import_module(f"{commands.__name__}.{module.name}").command)
        app = typer.Typer(add_completion=False)
        app.command()(command)
        found[module.name.replace("_", "-")] = {
            flag: choices(command.__annotations__[option.name])
            for option in typer.main.get_command(app).params
            for flag in (*option.opts, *option.secondary_opts)
            if flag.startswith("-")
        }
    return found


if __name__ == "__main__":
    print(json.dumps({"python": python_interface(), "commands": command_line_interface()}, indent=1))
