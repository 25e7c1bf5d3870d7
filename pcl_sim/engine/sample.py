"""What `simulate` returns: the final states of many runs, which answer the theory's questions."""

import copy
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pcl_sim.engine.arguments import check_model, check_steps
from pcl_sim.engine.counts import as_records
from pcl_sim.engine.records import Records
from pcl_sim.engine.replay import Replay, observed
from pcl_sim.engine.states import RecordedStates
from pcl_sim.engine.summary import RunningSummary, Summary
from pcl_theory.answers.asking import About, Read
from pcl_theory.answers.cache import AnswerCache
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.kinds import Kind
from pcl_theory.answers.observers import Given, Observer
from pcl_theory.answers.questions import CountingQuestion, Question, VertexCounts
from pcl_theory.answers.readout import Groups, Row
from pcl_theory.answers.result import Result
from pcl_theory.answers.state import State
from pcl_theory.answers.unpacking import group_rows
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.progress import Progress
from pcl_theory.runtime.shared_settings import SharedSettings

_MOST_DENSE_BYTES = 4 * 2**30
_BYTES_AT_ONCE = 2**25


class Sample(Result):
    """Independent runs of a model, as `simulate` returns them.

    It answers the questions of a solution, each with a `Distribution` of kind "simulated". Its arrays are
    read-only, and threads may share it. It keeps only the last step: for a question about earlier ones, it
    makes the same runs again from its seed.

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
    numbers : ndarray, optional
        Which of the seed's runs these are, if an event has chosen them.
    out_of : int, optional
        The number of runs that they were chosen from.
    made_with : tuple, optional
        The `n_jobs` and `progress` of the call that has just made the runs.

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
        self,
        model: Model,
        t: int,
        records: Records,
        seed: int | None = None,
        epsilon: Fraction | None = None,
        *,
        numbers: np.ndarray | None = None,
        out_of: int | None = None,
        made_with: tuple[int | None, Progress | None] | None = None,
    ) -> None:
        self.model, self.t, self.seed, self.epsilon = model, t, seed, epsilon
        self.numbers, self.out_of, self._made_with = numbers, out_of or len(records.steps), made_with
        self._shared_settings = SharedSettings(model)
        self._hold(records)

    def _hold(self, records: Records, answers: AnswerCache | None = None) -> None:
        for array in records.arrays().values():
            array.flags.writeable = False
        self.records, self.steps, self.runs = records, records.steps, len(records.steps)
        self._answers = answers or AnswerCache()

    def __getstate__(self) -> dict[str, object]:
        fields = vars(self).copy()  # at once, as another thread may be adding `_states`
        fields.pop("_states", None)
        return fields | {"_made_with": None}

    def __setstate__(self, fields: dict[str, object]) -> None:
        vars(self).update(fields)
        self._hold(self.records, self._answers)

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
            Positions, energies and earlier steps cannot be asked of it.

        Examples
        --------
        >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
        >>> dict(Sample.from_counts(model, 1, [[[1, 0], [2, 2], [0, 1]]]).visits(1))
        {2: 1.0}
        """
        check_model(model)
        t = as_count(t, "t")
        check_steps(model, t)
        return cls(model, t, as_records(model, t, counts))

    @property
    def counts(self) -> np.ndarray:
        """The counts N, as a new int64 array, runs × V × columns. A labelled vertex has levels, 1 or 0."""
        records = self.records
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

    @property
    def sites(self) -> np.ndarray:
        """The positions p, runs × K, as indices into ``model.vertices``."""
        self._states.require_particles()
        return self.records.sites

    @property
    def energies(self) -> np.ndarray:
        """The energies E, runs × K, rounded to floats; `energy` and `state` have the exact values."""
        parts = map(self._states.energy_codes, range(self.model.n_particles))
        return np.column_stack([np.array(table, float)[places] for places, table in parts])

    @property
    def evidence(self) -> Distribution:
        frequencies = {True: self.runs, False: self.out_of - self.runs}
        return Distribution(frequencies, self.kind, quantity="what is given holds")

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
        return self._states.take(np.array([self.check_run(run)])).states()[0]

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
        tally.add(self.records)
        return tally.summary(self.t, self.seed if self.numbers is None else None, self.epsilon)

    @cached_property
    def _states(self) -> RecordedStates:
        return RecordedStates(self.model, self.records)

    def _require_same_owners(self) -> None:
        """A variant's `owns` is the one method that questions about the last step call."""
        if "owns" in self.model.local_rules.replaced:
            self._shared_settings.require_unchanged()

    def _at(self, step: int) -> "Sample":
        return self._with(step, self._replay().records(step, self.epsilon), self.numbers)

    def _with(self, t: int, records: Records, numbers: np.ndarray | None) -> "Sample":
        other = copy.copy(self)  # which leaves out what `__getstate__` does
        other.t, other.numbers, other._made_with = t, numbers, self._made_with
        other._hold(records)
        return other

    def _replay(self) -> Replay:
        if self.seed is None:
            raise InputTypeError(
                "this sample was made from counts alone, so it knows nothing of the steps before its last"
            )
        self._shared_settings.require_unchanged()
        numbers = np.arange(self.runs) if self.numbers is None else self.numbers
        replay = Replay(self.model, self.seed, numbers, *self._made_with or (None, None))
        if self._made_with is None:  # it comes from a file or a pickle
            replay.check(self.records, self.t, self.epsilon)
            self._made_with = None, None
        return replay

    def _marks(self, observer: Observer) -> np.ndarray:
        if observer.steps[0] == self.t:
            return observed(observer, lambda step: self._states)
        return self._replay().marks(observer, None if self.epsilon is None else self.steps)

    def _conditioned(self, given: Given) -> "Sample":
        met = np.flatnonzero(self._marks(given) == 0)
        if not len(met):
            raise InputValueError(
                f"none of the {self.runs:,} runs meets this event, so it is impossible or needs more runs"
            )
        return self._with(self.t, self.records.take(met), met if self.numbers is None else self.numbers[met])

    def _compute(self, asked: Sequence[Question]) -> list[Distribution]:
        self._require_same_owners()
        return [Distribution(self._frequencies(question), self.kind) for question in asked]

    def _frequencies(self, question: Question) -> dict[Hashable, int]:
        if isinstance(question, Observer):
            marks, runs = np.unique(self._marks(question), return_counts=True)
            return dict(zip(map(question.value, marks.tolist()), runs.tolist(), strict=True))
        if isinstance(question, VertexCounts):
            return dict(self._sums(question.index, tuple(range(self.model.n_columns))))
        if isinstance(question, CountingQuestion):
            return dict(enumerate(np.bincount(question.count(self._states)).tolist()))
        examples, alike = self._states.alike(question.reads)
        runs = np.bincount(alike)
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

    def _of_counts(self, index: int, groups: Groups, read: Read, about: About) -> Distribution:
        if index in self.model.home_columns:
            return super()._of_counts(index, groups, read, about)
        self._require_same_owners()
        frequencies = Counter[Hashable]()
        for sums, runs in self._sums(index, groups):
            frequencies[read(sums)] += runs
        return Distribution(frequencies, self.kind).described(**about())

    def _sums(self, index: int, groups: Groups) -> Iterator[tuple[Row, int]]:
        """The distinct sums of a vertex's counts by group, and the runs that have each.

        They are read off its entries: with many particles, whole rows would take far longer.
        """
        runs, columns, visits = self._states.entries(index)
        places = np.cumsum(np.diff(runs.astype(np.int64), prepend=-1) > 0)
        reached, width = int(places[-1]) if len(places) else 0, max(groups) + 2
        group_of = np.array(groups) % width  # columns in no group go to a last one, which is dropped
        rows = np.tile(np.bincount(group_of, minlength=width), (reached + 1, 1))
        np.add.at(rows.reshape(-1), places * width + group_of[columns], visits)
        examples, alike = group_rows(rows[:, :-1])
        sizes = np.bincount(alike)
        sizes[alike[0]] += self.runs - reached - 1  # row 0 stands for all the runs that never came
        return zip(map(tuple, rows[examples, :-1].tolist()), sizes.tolist(), strict=True)

    def __repr__(self) -> str:
        runs = f"{self.runs:,} runs" if self.numbers is None else f"{self.runs:,} of {self.out_of:,} runs"
        return f"<Sample (simulated, {runs}, seed {self.seed}) at t = {self.t} of {self.model}>"
