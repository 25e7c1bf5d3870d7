"""The JSON file in which a program in any language hands in runs; docs/testing.md describes it."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pcl_sim.files.faults import fault
from pcl_sim.files.names import VertexFinder
from pcl_theory import Model, State
from pcl_theory.chain import advance, make_state
from pcl_theory.problem.errors import InputValueError

VERSION = 1


@dataclass(frozen=True)
class RecordedRuns:
    """What a file holds: `trajectories`, or the `counts` of runs of so many `steps`, or both."""

    trajectories: list[list[State]]
    counts: np.ndarray | None = None
    steps: int = 0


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
        trajectories = [self._trajectory(run, f"trajectory {number}") for number, run in enumerate(runs)]
        if "counts" not in data:
            return RecordedRuns(trajectories)
        return RecordedRuns(trajectories, self._counts(), int(data["steps"]))

    def _counts(self) -> np.ndarray:
        runs = _items(self.data["counts"], '"counts"')
        counts = np.ones((len(runs), self.model.n_vertices, self.model.n_columns), dtype=np.int64)
        for number, run in enumerate(runs):
            for name, row in self._rows(run, f"run {number}").items():
                counts[number, self.model.index(name)] = row
        return counts

    def _trajectory(self, run: Any, place: str) -> list[State]:
        states: list[State] = []
        for t, data in enumerate(_items(run, place)):
            try:
                states.append(self._state(data, states[-1] if states else None))
            except (ValueError, TypeError) as error:
                raise InputValueError(f"{place}, step {t}: {error}") from None
        return states

    def _state(self, data: Any, before: State | None) -> State:
        """What the record leaves out is taken to be right."""
        _fields(data, "a state", ["positions"], ["counts", "energies", "exhausted"])
        positions = self._vertices(data["positions"], '"positions"')
        moved = make_state(self.model, positions=positions)
        right = moved if before is None else advance(before, moved.sites)
        visits: dict[Hashable, Any] = {v: right.counts[self.model.index(v)] for v in self.model.unlabelled}
        flags = _items(data["exhausted"], '"exhausted"') if "exhausted" in data else None
        if any(flag not in (True, False) for flag in flags or ()):
            raise InputValueError(f'"exhausted" must hold true or false, not {json.dumps(flags)}')
        return make_state(
            self.model,
            visits=self._rows(data["counts"], '"counts"') if "counts" in data else visits,
            positions=positions,
            energies=_items(data["energies"], '"energies"') if "energies" in data else right.energies,
            exhausted=flags,
        )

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
