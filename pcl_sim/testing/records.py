"""The JSON file in which a program in any language hands in runs; docs/testing.md describes it."""

import json
from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pcl_sim.engine.counts import axes_hint
from pcl_sim.files.faults import fault
from pcl_sim.files.names import VertexFinder
from pcl_theory import Model, State
from pcl_theory.chain import advance, initial_state, make_state
from pcl_theory.problem.errors import InputValueError

VERSION = 1
Positions = list[tuple[Hashable, ...]]


@dataclass(frozen=True)
class RecordedRuns:
    """What a file holds: trajectories, or the `counts` of runs of so many `steps`, or both."""

    positions: list[Positions]
    states: dict[int, list[State]]
    """The trajectories that record more than positions, by number."""
    counts: np.ndarray | None
    steps: int


def read_records(path: Path, model: Model) -> RecordedRuns:
    """Read the runs of a model, or say what is wrong with the file and where."""
    try:
        return _Reader(model, json.loads(path.read_bytes())).records()
    except json.JSONDecodeError as error:
        raise fault(path, f"not JSON: {error.msg}", error.lineno) from None
    except (ValueError, TypeError, RecursionError) as error:
        raise fault(path, str(error)) from None


class _Reader:
    def __init__(self, model: Model, data: Any) -> None:
        self.model, self.finder = model, VertexFinder(model.vertices)
        self.data = _fields(data, "the file", ["version"], ["vertices", "trajectories", "counts", "steps"])
        if data["version"] != VERSION:
            raise InputValueError(f'"version" must be {VERSION}, not {data["version"]!r}')
        self.names = self._vertices(data["vertices"], '"vertices"') if "vertices" in data else model.vertices
        if len(set(self.names)) < len(self.names) or not set(model.unlabelled) <= set(self.names):
            raise InputValueError('"vertices" must name every unlabelled vertex, and no vertex twice')

    def records(self) -> RecordedRuns:
        data = self.data
        if "counts" not in data and "trajectories" not in data:
            raise InputValueError('there is nothing to check: give "counts" or "trajectories"')
        if "counts" in data and not (_is_whole(data.get("steps")) and data["steps"] >= 0):
            raise InputValueError('"counts" needs "steps", the whole number of steps that each run took')
        runs = _items(data["trajectories"], '"trajectories"') if "trajectories" in data else []
        read = [self._trajectory(run, f"trajectory {number}") for number, run in enumerate(runs)]
        positions = [names for names, _ in read]
        states = {number: recorded for number, (_, recorded) in enumerate(read) if recorded}
        counts = (self._counts(), int(data["steps"])) if "counts" in data else (None, 0)
        return RecordedRuns(positions, states, *counts)

    def _counts(self) -> np.ndarray:
        runs = _items(self.data["counts"], '"counts"')
        if hint := axes_hint(runs, None, len(self.names), self.model.n_columns):
            raise InputValueError(f'"counts" must be runs × vertices × columns{hint}')
        counts = np.ones((len(runs), self.model.n_vertices, self.model.n_columns), dtype=np.int64)
        for number, run in enumerate(runs):
            for name, row in self._rows(run, f"run {number}").items():
                counts[number, self.model.index(name)] = row
        return counts

    def _trajectory(self, run: Any, place: str) -> tuple[Positions, list[State]]:
        """The positions, and the states if more than those is recorded."""
        is_detailed = any(isinstance(data, dict) and len(data) > 1 for data in _items(run, place))
        positions: Positions = []
        states: list[State] = []
        for t, data in enumerate(run):
            try:
                _fields(data, "a state", ["positions"], ["counts", "energies", "exhausted"])
                positions.append(self._vertices(data["positions"], '"positions"'))
                if len(sites := tuple(map(self.model.index, positions[t]))) != self.model.n_particles:
                    raise InputValueError(f"positions needs one entry per particle: {self.model.n_particles}")
                if is_detailed:
                    right = advance(states[-1], sites) if t else initial_state(self.model)
                    states.append(self._state(data, replace(right, sites=sites)))
            except (ValueError, TypeError) as error:
                raise InputValueError(f"{place}, step {t}: {error}") from None
        return positions, states

    def _state(self, data: Any, right: State) -> State:
        """What the record leaves out is taken to be right."""
        flags = _items(data["exhausted"], '"exhausted"') if "exhausted" in data else None
        if any(flag not in (True, False) for flag in flags or ()):
            raise InputValueError(f'"exhausted" must hold true or false, not {json.dumps(flags)}')
        given = make_state(
            self.model,
            visits=self._rows(data["counts"], '"counts"') if "counts" in data else None,
            energies=_items(data["energies"], '"energies"') if "energies" in data else right.energies,
            exhausted=flags,
        )
        counts = given.counts if "counts" in data else right.counts
        return replace(right, counts=counts, energies=given.energies, exhausted=given.exhausted)

    def _rows(self, rows: Any, place: str) -> dict[Hashable, list[int]]:
        """The rows of the unlabelled vertices, by name."""
        if not isinstance(rows, list) or len(rows) != len(self.names):
            raise InputValueError(f"{place} must be a list of {len(self.names)} rows, one per vertex")
        labelled, width = self.model.labels, self.model.n_columns
        visits = {name: row for name, row in zip(self.names, rows, strict=True) if name not in labelled}
        for name, row in visits.items():
            if not isinstance(row, list) or len(row) != width or not all(map(_is_whole, row)):
                raise InputValueError(
                    f"{place} needs {width} whole numbers for vertex {name}, not {json.dumps(row)}"
                )
        return {name: list(map(int, row)) for name, row in visits.items()}

    def _vertices(self, names: Any, what: str) -> tuple[Hashable, ...]:
        return tuple(self.finder.find(str(name)) for name in _items(names, what))


def _is_whole(number: Any) -> bool:
    return type(number) in (int, float) and abs(number) < 2**53 and number % 1 == 0


def _fields(data: Any, what: str, required: list[str], optional: list[str]) -> dict[str, Any]:
    if not isinstance(data, dict) or not set(required) <= set(data):
        raise InputValueError(f"{what} must be an object with {', '.join(map(json.dumps, required))}")
    if unknown := set(data) - {*required, *optional}:
        known = ", ".join(map(json.dumps, [*required, *optional]))
        raise InputValueError(
            f"{what} has the unknown field {json.dumps(min(unknown))}; the fields are {known}"
        )
    return data


def _items(data: Any, what: str) -> list[Any]:
    if not isinstance(data, list) or not data:
        raise InputValueError(f"{what} must be a list that is not empty")
    return data
