"""What is public, as the packages' ``__all__`` say, and the pages of the API reference for it."""

import functools
import importlib
import inspect
from collections.abc import Iterator
from types import ModuleType

PACKAGES = ("pcl_theory", "pcl_sim")


def public_modules() -> Iterator[ModuleType]:
    """Yield each package, and the submodules that it exports."""
    for package in map(importlib.import_module, PACKAGES):
        yield package
        yield from filter(inspect.ismodule, exports(package).values())


def exports(module: ModuleType) -> dict[str, object]:
    """Return what a module exports, by dotted name."""
    return {f"{module.__name__}.{name}": getattr(module, name) for name in sorted(module.__all__)}


@functools.cache
def public_objects() -> dict[str, object]:
    """Return every public function and class once, under its shortest dotted name."""
    objects: dict[str, object] = {}
    for module in public_modules():
        for name, value in exports(module).items():
            if not inspect.ismodule(value) and value not in objects.values():
                objects[name] = value
    return objects


def own_members(cls: type) -> dict[str, type]:
    """Return our public methods and properties of a class, each with the base that documents it.

    A class names in ``_unlisted`` those that are for the rest of the package, and not for users.
    """
    members: dict[str, type] = {}
    for base in reversed(cls.__mro__):
        for name, member in vars(base).items():
            if not name.startswith("_") and _is_ours(member) and (member.__doc__ or name not in members):
                members[name] = base
    unlisted = {name for base in cls.__mro__ for name in vars(base).get("_unlisted", ())}
    return {name: base for name, base in members.items() if name not in unlisted}


def pages() -> dict[str, str]:
    """Return the reference in reStructuredText, by dotted name: a page for each module and each object."""
    texts = {module.__name__: _module_page(module) for module in public_modules()}
    return texts | {name: _object_page(name, value) for name, value in public_objects().items()}


def file_name(name: str) -> str:
    """Return a page's name, in which `Compliance` and `compliance` differ on every file system."""
    return name if name.islower() else f"{name}-class"


def _is_ours(member: object) -> bool:
    function = getattr(member, "fget", None) or getattr(member, "func", None) or member
    return inspect.isroutine(function) and getattr(function, "__module__", "").startswith(PACKAGES)


def _module_page(module: ModuleType) -> str:
    names = {value: name for name, value in public_objects().items()}
    groups: dict[str, list[str]] = {"Functions": [], "Classes": [], "Modules": []}
    for name, value in exports(module).items():
        group = "Modules" if inspect.ismodule(value) else "Classes" if inspect.isclass(value) else "Functions"
        groups[group].append(names.get(value, name))
    lines = [*_heading(module.__name__, "="), f".. automodule:: {module.__name__}", ""]
    for group, members in groups.items():
        if members:
            lines += [*_heading(group, "-"), ".. currentmodule:: None", ""]
            lines += [".. autosummary::", "   :nosignatures:", "", *(f"   ~{name}" for name in members), ""]
    children = [name for members in groups.values() for name in members if name in exports(module)]
    lines += [".. toctree::", "   :hidden:", "", *(f"   {file_name(name)}" for name in children), ""]
    return "\n".join(lines)


def _object_page(name: str, value: object) -> str:
    module, _, short = name.rpartition(".")
    lines = [*_heading(short, "="), f".. currentmodule:: {module}", ""]
    if not inspect.isclass(value):
        return "\n".join([*lines, f".. autofunction:: {name}", ""])
    lines += [f".. autoclass:: {name}", ""]
    if members := sorted(own_members(value)):
        lines += ["   .. rubric:: Methods and properties", ""]
        lines += ["   .. autosummary::", "      :nosignatures:", ""]
        lines += [*(f"      ~{short}.{member}" for member in members), ""]
    for member in members:
        is_method = callable(getattr(value, member))
        lines += [f"   .. auto{'method' if is_method else 'property'}:: {member}", ""]
    return "\n".join(lines)


def _heading(title: str, rule: str) -> list[str]:
    return [title, rule * len(title), ""]
