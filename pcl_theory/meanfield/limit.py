"""What `long_run` returns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, overload

import numpy as np

from pcl_theory.display.data import plain
from pcl_theory.display.tables import Column, Table, Tabular
from pcl_theory.display.text import value_text
from pcl_theory.meanfield.search import highest
from pcl_theory.meanfield.stability import Stability
from pcl_theory.problem.model import Model

_MOST_NAMES = 10


@dataclass(frozen=True, eq=False, repr=False)
class Limit:
    """One fixed point of the mean-field dynamics.

    Parameters
    ----------
    model : Model
        The model whose limit this is.
    levels : ndarray, V × columns
        N̄, in the graph's vertex order. A vertex that no particle can reach keeps its initial levels.
        The row of a `transient` vertex is NaN if it is not determined.
    owners : tuple
        Per vertex, the column that owns it; None if nobody does, or if that is not determined.
    visit_shares : ndarray, V × K
        The share of each particle's steps that arrive at each vertex.
    residual : float
        The largest ``|F(N̄) − N̄|``, for the mean-field map F.
    eigenvalue : float
        The largest real part of an eigenvalue of F′, with the ownership fixed. Below 1 the limit attracts,
        unless it is on a tie.
    stability : {"stable", "unstable", "neutral", "unresolved"}
        "neutral" is an eigenvalue within 0.001 of 1. "unresolved" is usually a tie that attracts.
    tied, transient, unreachable : tuple of vertices
        Where the highest level is shared; where visits stop; and where they can never happen.
    searches : int
        How many searches found it. It is not a probability: see `pcl_sim.limit_shares`.
    """

    kind: ClassVar[str] = "mean-field"

    model: Model
    levels: np.ndarray
    owners: tuple[int | None, ...]
    visit_shares: np.ndarray
    residual: float
    eigenvalue: float
    stability: Stability
    tied: tuple[Hashable, ...]
    transient: tuple[Hashable, ...]
    unreachable: tuple[Hashable, ...]
    searches: int = 1

    @property
    def stable(self) -> bool:
        """Whether the limit is known to attract."""
        return self.stability == "stable"

    @property
    def team_levels(self) -> np.ndarray:
        """The levels summed by class, V × classes."""
        return self.levels @ np.eye(len(self.model.classes))[list(self.model.column_teams)]

    @property
    def predictions(self) -> dict[Hashable, Hashable | None]:
        """The class of each vertex; None is undecided, or not determined."""
        winners = leading_columns(self.team_levels)
        classes = (None if team is None else self.model.classes[team] for team in winners)
        return dict(zip(self.model.vertices, classes, strict=True))

    @property
    def notes(self) -> tuple[str, ...]:
        """What this limit leaves open, in words."""
        notes = []
        if self.tied:
            notes.append(f"on a tie at {_names(self.tied)}, where the mean field is only approximate")
        if self.stability == "neutral":
            notes.append("neutral: it may be one of a continuum of limits")
        if undetermined := [v for v in self.transient if np.isnan(self.levels[self.model.index(v), 0])]:
            notes.append(f"visits to {_names(undetermined)} stop, so the early steps decide the levels there")
        if self.unreachable:
            notes.append(f"no particle can reach {_names(self.unreachable)}")
        return tuple(notes)

    def domination(self, vertex: Hashable, particle: int = 0) -> float:
        """Return the share of a vertex's visits that a particle has in this limit (eq. 3).

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        particle : int, default 0
            The particle's number.

        Returns
        -------
        float
            The level; NaN if it is not determined.
        """
        column = self.model.columns[self.model.check_particle(particle)]
        return float(self.levels[self.model.index(vertex), column])

    def team_domination(self, vertex: Hashable, label: Hashable) -> float:
        """Return the share of a vertex's visits that a class has in this limit.

        Parameters
        ----------
        vertex : hashable
            The vertex's name.
        label : hashable
            The class.

        Returns
        -------
        float
            The level; NaN if it is not determined.
        """
        return float(self.team_levels[self.model.index(vertex), self.model.team(label)])

    def to_dict(self) -> dict[str, Any]:
        """Return the limit as plain data, ready for JSON.

        Returns
        -------
        dict
            The attributes, `predictions` and `notes`. A level that is not determined is None.
        """
        data = {name: value for name, value in vars(self).items() if name != "model"}
        predictions = list(self.predictions.values())
        return plain({"kind": self.kind, **data, "predictions": predictions, "notes": self.notes})

    def territories(self) -> str:
        """Say which unlabelled vertices each class gets.

        Returns
        -------
        str
            One line, such as "red: 1, 2; blue: 3, 4".
        """
        predictions, model = self.predictions, self.model
        labels = (*model.classes, None)
        held = {label: [v for v in model.unlabelled if predictions[v] == label] for label in labels}
        return "; ".join(f"{value_text(label)}: {_names(names)}" for label, names in held.items() if names)

    def __repr__(self) -> str:
        return f"<Limit (mean-field, {self.stability}) {self.territories()}>"


@dataclass(frozen=True, eq=False, repr=False)
class Limits(Tabular, Sequence[Limit]):
    """The limits that were found, stable ones first. The list may be incomplete.

    Parameters
    ----------
    model : Model
        The model whose limits these are.
    limits : tuple of Limit
        The limits, which indexing and iteration give too.
    searches : int
        How many starting points were tried.
    unresolved : mapping
        For each cause, the number of searches that it kept from finding a limit.
    trapped : bool
        Whether chance decides which of several closed parts of the graph a particle ends in.
    """

    kind: ClassVar[str] = "mean-field"

    model: Model
    limits: tuple[Limit, ...]
    searches: int
    unresolved: Mapping[str, int] = field(default_factory=dict)
    trapped: bool = False

    @property
    def notes(self) -> tuple[str, ...]:
        """What the list leaves open, in words."""
        notes = [f"The list comes from {self.searches} searches and may be incomplete."]
        for cause, count in self.unresolved.items():
            notes.append(f"Not resolved in {count} of them: {cause}.")
        if all(limit.stability == "unstable" for limit in self):
            notes.append("None attracts: runs may circle, or approach a limit that was not found.")
        if self.trapped:
            notes.append("Chance decides which closed part of the graph a particle ends in.")
        for number, limit in enumerate(self):
            notes.extend(f"Limit {number}: {note}." for note in limit.notes)
        return tuple(notes)

    def _fields(self) -> dict[str, Any]:
        data = {"searches": self.searches, "unresolved": dict(self.unresolved), "notes": self.notes}
        return {"kind": self.kind, "vertices": list(self.model.vertices), **data, "limits": list(self)}

    @overload
    def __getitem__(self, index: int) -> Limit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Limit]: ...
    def __getitem__(self, index: int | slice) -> Limit | Sequence[Limit]:
        return self.limits[index]

    def __len__(self) -> int:
        return len(self.limits)

    def table(self) -> Table:
        """A row for each limit."""
        columns = [
            Column("limit", self.limits.index),
            Column("stability", lambda limit: limit.stability + (", on a tie" if limit.tied else "")),
            Column("eigenvalue", write="z.3f"),
            Column("residual", write=".0e"),
            Column("classes", Limit.territories),
        ]
        title = "Long-run limits (mean-field)"
        return Table(columns, self.limits, title=title, notes=self.notes, kind=self.kind)


def leading_columns(levels: np.ndarray) -> list[int | None]:
    """Return the column with the strictly highest level in each row, or None."""
    return [int(row.argmax()) if row.sum() == 1 else None for row in highest(levels)]


def _names(vertices: Sequence[Hashable]) -> str:
    """List some vertices, with consecutive numbers as ranges."""
    runs: list[list[Any]] = []
    for vertex in vertices:
        if runs and type(vertex) is int and runs[-1][-1] == vertex - 1:
            runs[-1].append(vertex)
        else:
            runs.append([vertex])
    shown = [f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    listed, rest = ", ".join(shown[:_MOST_NAMES]), sum(map(len, runs[_MOST_NAMES:]))
    return f"{listed} and {rest:,} more" if rest else listed
