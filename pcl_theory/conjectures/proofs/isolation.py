"""A copy of a claim that can do only what we can follow.

The copy reaches nothing but read-only data, listed built-ins, and copies of other Python functions. So it can
neither keep state, nor tell a `Term` from a number, nor catch a refusal. Anything else ends its run.
"""

import builtins
import dis
import enum
import functools
import inspect
import itertools
import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    NoneType,
)
from typing import Any

import networkx as nx
import numpy as np

from pcl_theory.answers.values import for_functions
from pcl_theory.conjectures.proofs.branches import Unfollowable, refusing
from pcl_theory.conjectures.proofs.terms import Term
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import ExactNumber, as_count, as_fraction
from pcl_theory.problem.rules import Rules
from pcl_theory.runtime.user_code import CACHED_FUNCTION
from pcl_theory.statements import bounds
from pcl_theory.statements.domains import EnergyDomain

_HIDDEN = "hidden "  # before a name, so that no object has it
_MOST_LISTED = 500
_PLAIN = (NoneType, bool, int, float, str, range, Fraction, ExactNumber, Rules)
_PURE: tuple[Any, ...] = (
    *(abs, bool, divmod, enumerate, filter, len, map, next, pow, range, round, sorted, str, tuple, zip),
    *(operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt, functools.reduce),
    *(itertools.chain, itertools.combinations, itertools.pairwise, itertools.permutations, itertools.product),
    *(function for function in vars(math).values() if isinstance(function, BuiltinFunctionType)),
)
_MODEL_DATA = (
    *("vertices", "unlabelled", "homes", "starts", "return_sites", "labels", "classes", "particle_classes"),
    *("teams", "columns", "home_columns", "column_teams", "n_vertices", "n_particles", "n_columns"),
    *("lam", "delta", "energy_range", "rules", "dynamics"),
)
_OF_A_COLLECTION = ["__contains__", "__iter__", "__len__"]
_CHANGES = (
    *("append", "clear", "extend", "insert", "pop", "popitem", "remove", "reverse", "setdefault", "sort"),
    *("add", "update", "__setitem__", "__delitem__", "__iadd__", "__imul__"),
    *("__iand__", "__ior__", "__isub__", "__ixor__"),
)
_FORBIDDEN = {
    "PUSH_EXC_INFO": "has a try or a with block",
    **dict.fromkeys(["MATCH_CLASS", "MATCH_MAPPING", "MATCH_SEQUENCE"], "matches a type or a shape"),
    **dict.fromkeys(["STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR"], "keeps state"),
}


class Opaque:
    """Stands for another object, so it must not be compared, tested or shown in its place."""

    __eq__ = __hash__ = __bool__ = __repr__ = __format__ = refusing("compares or shows a whole object")


class _View(Opaque):
    """An object with the attributes that a function gives."""

    def __init__(self, attribute: Callable[[str], Any], original: Any = None) -> None:
        self._attribute, self.viewed = attribute, original

    def __getattr__(self, name: str) -> Any:
        return self._attribute(name.removeprefix(_HIDDEN))


class _List(list): ...


class _Dict(dict): ...


class _Set(frozenset):
    def __contains__(self, item: object) -> bool:
        return item.is_in(self) if isinstance(item, Term) else item in tuple(self)


def _forwarding(name: str) -> Callable[..., Any]:
    return lambda view, *arguments, **options: view.__getattr__(name)(*arguments, **options)


for _name in ("__call__", "__contains__", "__getitem__", "__iter__", "__len__"):
    setattr(_View, _name, _forwarding(_name))
for _kind, _name in itertools.product((_List, _Dict, _Set), _CHANGES):
    setattr(_kind, _name, refusing("keeps state"))


class _Globals(dict):
    """A module's names, each of which is copied when it is first used."""

    def __init__(self, names: Mapping[str, Any], copy: Callable[[Any], Any]) -> None:
        super().__init__(__builtins__={})
        self._names, self._copy = names, copy

    def __missing__(self, key: str) -> Any:
        name = key.removeprefix(_HIDDEN)
        self[key] = self._copy(self._names[name] if name in self._names else getattr(builtins, name))
        return self[key]


class Isolation:
    """Copies what a claim can reach. `stand_ins` replace some functions."""

    def __init__(self, stand_ins: Mapping[Any, Callable[..., Any]]) -> None:
        stand_ins = {
            **stand_ins,
            **{function: function for function in _PURE},
            # As classes they would offer `list.append`.
            **{kind: lambda *a, kind=kind, **k: kind(*a, **k) for kind in (list, dict, set)},
            frozenset: _Set,
            # No iterator of a sequence gets a name.
            reversed: lambda values: itertools.chain(reversed(values)),
            int: lambda x: math.trunc(x) if isinstance(x, Term) else int(x),
            Fraction: _fraction,
            as_fraction: lambda x, *name: x if isinstance(x, Term) else as_fraction(x, *name),
            as_count: _count,
            EnergyDomain: lambda *fields: self.local(EnergyDomain(*fields)),
            **{f: _of_the_graph(f) for f in (bounds.require_paper, bounds.has_loop, bounds.earliest_arrival)},
        }
        # By id, with the original kept alive. A copy is its own copy.
        self._copies = {id(each): (each, new) for old, new in stand_ins.items() for each in (old, new)}
        self._lasting = self._copies

    def local(self, value: Any) -> Any:
        """Return a copy of something that a running claim has made, and may change later."""
        outer, self._copies = self._copies, {}
        try:
            return self.copy(value)
        finally:
            self._copies = outer

    def copy(self, value: Any) -> Any:
        """Return a value as the claim may use it."""
        if type(value) in _PLAIN or isinstance(value, Term | Opaque | np.integer | np.floating | np.str_):
            return value
        if known := self._lasting.get(id(value)) or self._copies.get(id(value)):
            return known[1]
        try:
            return self._remember(value, self._new_copy(value))
        except Unfollowable as obstacle:  # it ends only the runs that use the value
            return _View(refusing(str(obstacle)))

    def model(self, model: Model, **parameters: Term) -> _View:
        """Return a model's data, with these for λ and Δ."""
        for name in (*model.vertices, *model.classes):
            self._remember(name, name)
        return _members(
            model,
            ["index", "team", "check_particle"],
            **{name: self.copy(for_functions(getattr(model, name))) for name in _MODEL_DATA} | parameters,
            exact_weights=lambda index: model.exact_weights(operator.index(index)),
            adjacency=_members(model.adjacency, ["__getitem__"]),
        )

    def _remember(self, value: Any, new: Any) -> Any:
        self._copies |= {id(value): (value, new), id(new): (new, new)}
        return new

    def _new_copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in (tuple, list, _List, set, frozenset, _Set):
            items = map(self.copy, value)
            return tuple(items) if kind is tuple else _List(items) if issubclass(kind, list) else _Set(items)
        if kind in (dict, _Dict, MappingProxyType):
            return _Dict(map(self.copy, item) for item in value.items())  # type: ignore[misc]
        if kind is FunctionType:
            return self._function(value)
        if kind is CACHED_FUNCTION:
            return self.copy(value.__wrapped__)
        if kind is MethodType:
            return MethodType(self.copy(value.__func__), self.copy(value.__self__))
        if kind is functools.partial:
            function, first, named = map(self.copy, (value.func, value.args, value.keywords))
            return lambda *arguments, **options: function(*first, *arguments, **named | options)
        if isinstance(value, Model):
            return self.model(value)
        if isinstance(value, nx.Graph):
            return _members(
                value,
                ["has_edge", "has_node", *_OF_A_COLLECTION],
                nodes=_members(value.nodes, _OF_A_COLLECTION),
                edges=_members(value.edges, _OF_A_COLLECTION),
                degree=_members(value.degree, ["__call__", "__getitem__"]),
                __getitem__=lambda vertex: self.local(dict(value[vertex])),
                neighbors=lambda vertex: itertools.chain(value[vertex]),
            )
        if kind is np.ndarray and value.dtype != object:
            read_only = np.broadcast_to(value, value.shape)
            return _members(read_only, ["__getitem__", "__iter__", "__len__"])
        if kind is EnergyDomain and isinstance(value.delta, Fraction) and value.size <= _MOST_LISTED:
            # z3 unrolls a list of energies far faster than their remainders.
            return _members(
                value,
                ["size", "__iter__", "__len__"],
                __contains__=lambda energy: (
                    energy.is_in(value) if isinstance(energy, Term) else energy in value
                ),
            )
        if kind is enum.EnumType:  # its members may name classes
            return _View(lambda name: self.copy(value[name]))
        if kind is ModuleType:
            return _View(lambda name: self.copy(getattr(value, name)))
        if kind.__getattribute__ is object.__getattribute__ and hasattr(value, "__dict__"):
            return _View(lambda name: self._attribute(value, name))
        raise Unfollowable(f"uses {getattr(value, '__name__', f'a {kind.__name__}')}")

    def _attribute(self, instance: Any, name: str) -> Any:
        found = inspect.getattr_static(instance, name)
        if found is vars(instance).get(name) or not hasattr(found, "__get__"):
            return self.copy(found)
        if type(found) is property:
            return self.copy(found.fget)(self.copy(instance))
        if type(found) is FunctionType:
            return MethodType(self.copy(found), self.copy(instance))
        raise Unfollowable(f"uses {type(instance).__name__}.{name}")

    def _function(self, function: FunctionType) -> FunctionType:
        names = function.__globals__
        if not isinstance(names, _Globals):
            names = _Globals(names, self.copy)
        cells = tuple(CellType() for _ in function.__closure__ or ())
        new = FunctionType(_checked(function.__code__), names, closure=cells)
        new.__defaults__, new.__kwdefaults__ = map(
            self.copy, (function.__defaults__, function.__kwdefaults__)
        )
        self._remember(function, new)  # first, as it may call itself
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # an empty cell stays so
                cell.cell_contents = self.copy(original.cell_contents)
        return new


@functools.lru_cache(maxsize=256)
def _checked(code: CodeType) -> CodeType:
    """Return the code without access to private names, unless it does what is never followed."""
    for earlier, step in itertools.pairwise(dis.get_instructions(code)):
        if step.opname in _FORBIDDEN:
            raise Unfollowable(_FORBIDDEN[step.opname])
        if step.opname in ("STORE_DEREF", "DELETE_DEREF") and step.argval in code.co_freevars:
            raise Unfollowable("keeps state")
        singleton = earlier.opname == "LOAD_CONST" and type(earlier.argval) in (bool, NoneType)
        singleton |= earlier.opname == "LOAD_COMMON_CONSTANT"  # Python 3.14 asks whether `all` is its own
        if step.opname == "IS_OP" and (step.is_jump_target or not singleton):
            raise Unfollowable("uses `is`, other than with None, True or False")
    constants = (
        _checked(c) if type(c) is CodeType else _Set(c) if type(c) is frozenset else c for c in code.co_consts
    )
    names = (_HIDDEN + name if name.startswith(("_", "gi_")) else name for name in code.co_names)
    return code.replace(co_consts=tuple(constants), co_names=tuple(names))


def _members(value: Any, names: list[str], /, **others: Any) -> _View:
    """A view with some of an object's own attributes, and some others."""
    members = {name: getattr(value, name) for name in names} | others
    return _View(lambda name: members[name] if name in members else refusing(f"uses .{name}")(), value)


def _of_the_graph(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of a model that reads neither λ nor Δ can be given the real one."""
    return lambda model, *arguments: function(model.viewed, *arguments)


def _fraction(top: Any = 0, *bottom: Any) -> Any:
    if any(isinstance(part, Term) for part in (top, *bottom)):
        return functools.reduce(operator.truediv, bottom, top)
    return Fraction(top, *bottom)


def _count(value: Any, name: str, minimum: int = 0) -> Any:
    fits = isinstance(value, Term) and value.is_whole() and value >= minimum
    return value if fits else as_count(value, name, minimum)
