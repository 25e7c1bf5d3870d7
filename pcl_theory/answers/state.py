"""The state X(t) = [N, p, E, S] of eq. 10, as plain data."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from pcl_theory.answers import readout
from pcl_theory.answers.asking import About, Questions, Read
from pcl_theory.answers.questions import SharedQuestion
from pcl_theory.answers.readout import Groups, Levels, Row
from pcl_theory.answers.values import for_functions
from pcl_theory.problem.model import Model

_summed = functools.lru_cache(maxsize=2**14)(readout.summed)


@dataclass(frozen=True, slots=True, repr=False)
class State(Questions[Any]):
    """One immutable state. It answers the same questions as a result, with values in place of laws.

    Its levels and energies are `Fraction`s that read a float as a model does: ``level <= 0.6`` includes 3/5.
    `pcl_theory.chain.make_state` builds one from vertex names.

    Parameters
    ----------
    model : Model
        The problem that it is a state of.
    counts : tuple of tuples of int
        N, one row per vertex in the graph's order; a labelled vertex has an empty row.
    sites : tuple of int
        The positions p, as indices into ``model.vertices``; `positions` has the names.
    energies : tuple of Fraction
        E, for each particle.
    exhausted : tuple of bool
        S, for each particle.
    memory : hashable, optional
        What a `Dynamics` of your own remembers of the run.
    """

    model: Model = field(compare=False)
    counts: tuple[Row, ...]
    sites: tuple[int, ...]
    energies: tuple[Fraction, ...]
    exhausted: tuple[bool, ...]
    memory: Hashable = None
    _unlisted = ("row",)

    def __post_init__(self) -> None:
        if Fraction in map(type, self.energies):
            object.__setattr__(self, "energies", tuple(map(for_functions, self.energies)))

    @property
    def positions(self) -> tuple[Hashable, ...]:
        """The positions p, in the user's vertex names."""
        return tuple(self.model.vertices[site] for site in self.sites)

    @property
    def levels(self) -> tuple[Levels, ...]:
        """N̄, V × columns (eq. 3)."""
        return self.joint_domination()

    def row(self, index: int) -> Row:
        """Return the counts of the vertex with this index, and read nothing else."""
        return self.counts[index]

    def _of_counts(self, index: int, groups: Groups, read: Read, about: About) -> Any:
        return read(_summed(readout.shown_row(self.model, index, self.row(index)), groups))

    def _answer(self, question: SharedQuestion, read: Read | None, about: About) -> Any:
        return question.value(self) if read is None else read(question.value(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # or Hypothesis would print the model with every state

    def __repr__(self) -> str:
        visits = {name: row for name, row in zip(self.model.vertices, self.counts, strict=True) if row}
        energies = tuple(map(str, self.energies))
        memory = "" if self.memory is None else f", memory={self.memory!r}"
        return (
            f"State(visits={visits}, positions={self.positions}, energies={energies}, "
            f"exhausted={self.exhausted}{memory})"
        )
