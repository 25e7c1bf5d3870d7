"""What `simulate` returns: the final states of many runs, which answer the theory's questions."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pcl_sim.engine.arguments import check_model, check_steps
from pcl_sim.engine.energy import EnergyScale, EnergyTable
from pcl_sim.engine.records import Records, records_of_counts
from pcl_sim.engine.states import RecordedStates
from pcl_sim.engine.summary import RunningSummary, Summary, winners
from pcl_theory.answers import readout
from pcl_theory.answers.cache import AnswerCache
from pcl_theory.answers.distribution import Distribution, Kind
from pcl_theory.answers.questions import CountingQuestion, Question, VertexCounts
from pcl_theory.answers.result import QUANTITIES, Result
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import group_rows, whole_states
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

_MOST_DENSE_BYTES = 4 * 2**30
_BYTES_AT_ONCE = 2**25

_Method = TypeVar("_Method", bound=Callable[..., Distribution])


def _documented_in_result(method: _Method) -> _Method:
    method.__doc__ = getattr(Result, method.__name__).__doc__
    return method


class Sample(Result):
    """Independent runs of a model, as `simulate` returns them.

    It answers the questions of a solution, each with a `Distribution` of kind "simulated". Its arrays are
    read-only, and threads may share it.

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The number of steps; under the ε rule, the most that a run could take.
    records : Records
        The runs, in the simulator's private form. To make a sample yourself, use `from_counts`.
    seed : int, optional
        The seed that repeats this sample; None for counts from elsewhere.
    epsilon : Fraction, optional
        The ε of the stop rule, if there was one.

    Attributes
    ----------
    runs : int
        The number of runs.
    steps : ndarray of shape (runs,)
        The steps that each run took.

    See Also
    --------
    simulate : Makes a sample.
    Summary : Only the statistics of runs.

    Examples
    --------
    >>> from pcl_sim import simulate
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> simulate(model, 1, runs=100, seed=0).prediction(1).prob(None)
    1.0
    """

    kind: Kind = "simulated"

    def __init__(
        self, model: Model, t: int, records: Records, seed: int | None = None, epsilon: Fraction | None = None
    ) -> None:
        self._energy_table = None
        if records.energies.dtype == object:
            self._energy_table, codes = EnergyTable.of(model.energy_range[0], records.energies)
            records = records._replace(energies=codes)
        self.model, self.t, self.seed, self.epsilon = model, t, seed, epsilon
        self.runs, self._records, self._answers = len(records.steps), records, AnswerCache()
        self._freeze()

    def _freeze(self) -> None:
        for array in self._records:
            array.flags.writeable = False
        self.steps = self._records.steps

    def __getstate__(self) -> dict[str, object]:
        fields = vars(self).copy()  # at once, as another thread may be adding `_states`
        fields.pop("_states", None)
        return fields

    def __setstate__(self, fields: dict[str, object]) -> None:
        vars(self).update(fields)
        self._freeze()

    @classmethod
    def from_counts(cls, model: Model, t: int, counts: ArrayLike) -> "Sample":
        """Return the sample with these final counts, from any simulator.

        Parameters
        ----------
        model : Model
            The problem that was simulated.
        t : int
            The number of steps.
        counts : array of int, of shape (runs, vertices, columns)
            N(t), the initial 1s included. The rows of labelled vertices are ignored.

        Returns
        -------
        Sample
            Positions and energies cannot be asked of it.

        Examples
        --------
        >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
        >>> dict(Sample.from_counts(model, 1, [[[1, 0], [2, 2], [0, 1]]]).visits(1))
        {2: 1.0}
        """
        check_model(model)
        t = as_count(t, "t")
        check_steps(model, t)
        return cls(model, t, records_of_counts(model, t, counts))

    @property
    def counts(self) -> np.ndarray:
        """The counts N, as a new int64 array, runs × V × columns. A labelled vertex has levels, 1 or 0."""
        return self._dense()

    @property
    def sites(self) -> np.ndarray:
        """The positions p, runs × K, as indices into ``model.vertices``."""
        self._states.require_particles()
        return self._records.sites

    @property
    def energies(self) -> np.ndarray:
        """The energies E, runs × K, rounded to floats; `energy` and `state` have the exact values."""
        self._states.require_particles()
        return self._states.energies

    def state(self, run: int = 0) -> State:
        """Return the final state of one run (eq. 10).

        Parameters
        ----------
        run : int, default 0
            The run's number.

        Returns
        -------
        State
            With exact energies.
        """
        return whole_states(self._states.take(np.array([self.check_run(run)])))[0]

    def check_run(self, run: int) -> int:
        """Refuse a number that is not one of this sample's runs.

        Parameters
        ----------
        run : int
            The number to check.

        Returns
        -------
        int
            The same number.
        """
        if as_count(run, "run") >= self.runs:
            raise InputValueError(f"unknown run {run}; they are numbered 0 to {self.runs - 1}")
        return int(run)

    def summary(self, *, bins: int | None = None, vertices: Sequence[Hashable] | None = None) -> Summary:
        """Return the statistics that `summarize` gives for the same runs.

        Parameters
        ----------
        bins : int, optional
            Also count each team's levels in so many equal bins of [0, 1].
        vertices : sequence, optional
            Summarise only these, in this order.

        Returns
        -------
        Summary
            Each team's mean level, how often each class was predicted, and more, for each vertex.
        """
        tally = RunningSummary(self.model, bins, vertices)
        tally.add(self._records)
        return tally.summary(self.t, self.seed, self.epsilon)

    # One vertex's laws are read off its entries: with many particles, whole rows would take far longer.

    @_documented_in_result
    def domination(self, vertex: Hashable, particle: int = 0) -> Distribution:
        chosen = np.arange(self.model.n_columns) == readout.column_of(self.model, particle)
        return self._share(vertex, chosen, self._quantity("domination", vertex, particle))

    @_documented_in_result
    def team_domination(self, vertex: Hashable, label: Hashable) -> Distribution:
        chosen = np.equal(self.model.column_teams, self.model.team(label))
        return self._share(vertex, chosen, QUANTITIES["team_domination"].format(label=label, vertex=vertex))

    @_documented_in_result
    def visits(self, vertex: Hashable, particle: int = 0) -> Distribution:
        column, index = readout.column_of(self.model, particle), readout.counted_index(self.model, vertex)
        counts, runs = np.unique(
            self._sum(index, np.arange(self.model.n_columns) == column), return_counts=True
        )
        return Distribution(
            dict(zip(counts.tolist(), runs.tolist(), strict=True)),
            self.kind,
            span=(1, self._largest_count(index, column)),
            quantity=self._quantity("visits", vertex, particle),
        )

    @_documented_in_result
    def prediction(self, vertex: Hashable) -> Distribution:
        index, classes = self.model.index(vertex), self.model.classes
        if index in self.model.home_columns:
            return super().prediction(vertex)
        sums, weights = self._grouped_rows(index, np.array(self.model.column_teams))
        wins = np.bincount(winners(sums), weights).astype(np.int64).tolist()
        quantity = QUANTITIES["prediction"].format(vertex=vertex)
        return Distribution(
            dict(zip((*classes, None), wins, strict=False)), self.kind, classes=classes, quantity=quantity
        )

    @_documented_in_result
    def reached(self, vertex: Hashable) -> Distribution:
        index, quantity = self.model.index(vertex), QUANTITIES["reached"].format(vertex=vertex)
        hits = (
            self.runs if index in self.model.home_columns else len(np.unique(self._states.entries(index)[0]))
        )
        return Distribution({False: self.runs - hits, True: hits}, self.kind, span=(0, 1), quantity=quantity)

    @cached_property
    def _states(self) -> RecordedStates:
        return RecordedStates(
            self.model, self._records, (self._energy_table or EnergyScale(self.model)).energy
        )

    def _compute(self, asked: Sequence[Question]) -> list[Distribution]:
        return [Distribution(self._frequencies(question), self.kind) for question in asked]

    def _frequencies(self, question: Question) -> dict[Hashable, int]:
        if isinstance(question, VertexCounts):
            rows, runs = self._grouped_rows(question.index, np.arange(self.model.n_columns))
            return dict(zip(map(tuple, rows.tolist()), runs.tolist(), strict=True))
        if isinstance(question, CountingQuestion):
            return dict(enumerate(np.bincount(question.count(self._states)).tolist()))
        examples, runs = self._states.distinct(question.reads)
        size, frequencies = question.value_bytes(self.model), Counter[Hashable]()
        if question.name and size * len(examples) > _MOST_DENSE_BYTES:
            raise InputValueError(
                f"the {len(examples):,} values of this law would take more than 4 GiB; ask about a few "
                "vertices, or use summary()"
            )
        block = 1 + _BYTES_AT_ONCE // size
        for start in range(0, len(examples), block):
            values, groups = question.grouped(self._states.take(examples[start : start + block]))
            for value, total in zip(values, np.bincount(groups, runs[start : start + block]), strict=True):
                frequencies[value] += int(total)
        return frequencies

    def _certain(self, value: Hashable) -> Distribution:
        return Distribution({value: self.runs}, self.kind)

    def _example(self) -> RecordedStates:
        return self._states.take(np.zeros(1, np.int64))

    def _sum(self, index: int, chosen: np.ndarray) -> np.ndarray:
        """Per run, the sum of the counts of the chosen columns."""
        runs, columns, visits = self._states.entries(index)
        sums = np.full(self.runs, chosen.sum())
        np.add.at(sums, runs, visits * chosen[columns])
        return sums

    def _share(self, vertex: Hashable, chosen: np.ndarray, quantity: str) -> Distribution:
        """The law of the summed level of the chosen columns."""
        index, span = self.model.index(vertex), (Fraction(0), Fraction(1))
        if index in self.model.home_columns:
            level = Fraction(int(chosen[self.model.home_columns[index]]))
            return Distribution({level: self.runs}, self.kind, span=span, quantity=quantity)
        parts, totals = self._sum(index, chosen), self._sum(index, np.ones_like(chosen))
        first, weights = _distinct(np.column_stack([parts, totals]))
        pairs = np.column_stack([parts[first], totals[first]])
        pairs //= np.gcd(pairs[:, :1], pairs[:, 1:])
        first, weights = _distinct(pairs, weights)
        order = np.argsort(pairs[first, 0] / pairs[first, 1])  # spares the slow sorting of Fractions
        levels = (Fraction(*pair) for pair in pairs[first[order]].tolist())
        return Distribution(
            dict(zip(levels, weights[order].tolist(), strict=True)), self.kind, span=span, quantity=quantity
        )

    def _grouped_rows(self, index: int, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct rows of a vertex, with its columns summed by group, and the runs that have each."""
        runs, columns, visits = self._states.entries(index)
        places = np.cumsum(np.diff(runs.astype(np.int64), prepend=-1) > 0)
        reached = int(places[-1]) if len(places) else 0
        rows = np.tile(np.bincount(groups), (reached + 1, 1))  # row 0 stands for all runs that never came
        np.add.at(rows.reshape(-1), places * rows.shape[1] + groups[columns], visits)
        first, weights = _distinct(rows, np.concatenate([[self.runs - reached], np.ones(reached, np.int64)]))
        return rows[first], weights

    def _dense(self) -> np.ndarray:
        records = self._records
        shape = (len(records.steps), self.model.n_vertices, self.model.n_columns)
        if 8 * shape[0] * shape[1] * shape[2] > _MOST_DENSE_BYTES:
            raise InputValueError(
                f"all counts, {' × '.join(map('{:,}'.format, shape))}, would take more than 4 GiB; "
                "ask about single vertices, or use summary()"
            )
        counts = np.ones(shape, np.int64)
        for home, column in self.model.home_columns.items():
            counts[:, home] = np.arange(shape[2]) == column
        counts[records.entry_runs(), records.vertices, records.columns] = records.counts
        return counts

    def __repr__(self) -> str:
        return f"<Sample (simulated, {self.runs:,} runs, seed {self.seed}) at t = {self.t} of {self.model}>"


def _distinct(rows: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The index of one of each distinct row, in their order, and its total weight."""
    examples, groups = group_rows(rows)
    return examples, np.bincount(groups, weights).astype(np.int64)
