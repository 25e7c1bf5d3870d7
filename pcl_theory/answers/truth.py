"""The right classes that a user gives, against which predictions are scored."""

import contextlib
import functools
import re
import reprlib
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_fraction

Truth = Mapping[Any, Hashable] | Iterable[Hashable]
"""The right class of some vertices, or of each in the graph's order. None or NaN is unknown."""

NO_TEAM = -1
"""Stands for a class that no particle has."""


def known_classes(model: Model, truth: Truth) -> dict[int, Hashable]:
    """Return the class of each vertex, by its index, that has one in `truth`."""
    if hasattr(truth, "items"):  # a pandas Series too
        given = {model.index(vertex): label for vertex, label in truth.items()}
    elif isinstance(truth, Iterable) and not isinstance(truth, str | Set):
        given = dict(enumerate(truth))
        if len(given) != model.n_vertices:
            raise InputValueError(
                f"truth needs a class for each of {model.n_vertices} vertices, not {len(given)}; for some of "
                "them give a mapping, such as {1: 'red'}"
            )
    else:
        raise InputTypeError(
            f"truth must map vertices to classes, or list a class for each, not {reprlib.repr(truth)}"
        )
    for index, label in given.items():
        if not isinstance(label, Hashable):
            raise InputTypeError(
                f"the class of vertex {model.vertices[index]!r} must be hashable, not {reprlib.repr(label)}"
            )
    return {index: label for index, label in given.items() if not _is_missing(label)}


def _is_missing(label: Hashable) -> bool:
    equals_itself = label == label  # false for NaN, and no truth value for pandas's NA
    return label is None or not (equals_itself is True or equals_itself is np.True_)


def expected_teams(model: Model, truth: Truth) -> tuple[tuple[int, int], ...]:
    """Return (index, right team) for each unlabelled vertex that has a class in `truth`."""
    known = known_classes(model, truth)
    scored = [index for index in sorted(known) if index not in model.home_columns]
    if not scored:
        raise InputValueError("truth has no class for any unlabelled vertex, so there is nothing to score")
    teams = teams_of(model, known.values())
    return tuple((index, teams[known[index]]) for index in scored)


def teams_of(model: Model, labels: Iterable[Hashable]) -> dict[Hashable, int]:
    """Return the team of each true class, or `NO_TEAM`. Refuse classes that seem to be named differently."""
    known = {label: team for team, label in enumerate(model.classes)}
    teams = {label: known.get(label, NO_TEAM) for label in labels}
    if unknown := [label for label, team in teams.items() if team == NO_TEAM]:
        spellings = {_spelling(label): label for label in model.classes}
        if misspelt := [label for label in unknown if _spelling(label) in spellings]:
            raise InputValueError(
                f"truth has the class {misspelt[0]!r} and the model {spellings[_spelling(misspelt[0])]!r}; "
                "spell the classes alike in both"
            )
    if set(teams.values()) == {NO_TEAM}:
        raise InputValueError(
            f"truth has classes such as {next(iter(teams))!r} and the model such as {model.classes[0]!r}, "
            "with none in common; name the classes alike in both"
        )
    return teams


@functools.lru_cache(maxsize=2**10, typed=True)
def _spelling(label: Hashable) -> Hashable:
    """What is left of a class's name without its type, its case and its kind of blanks."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    with contextlib.suppress(InputValueError):
        return as_fraction(text)
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", text).casefold().strip())
