"""An unbiased estimate of the laws at any t: the solver's expansion, resampled when it outgrows n states."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.functions import FunctionQuestion
from pcl_theory.answers.questions import Question, StateCounts
from pcl_theory.answers.state import State
from pcl_theory.solver.solution import Settings, Solution


class EstimatedSolution(Solution):
    """The mean of independent repeats, whose spread gives the standard errors. `engine` makes each one."""

    def __init__(
        self, initial: State, t: int, settings: Settings, engine: Callable[[State, int, Settings], Solution]
    ) -> None:
        super().__init__(initial, t, settings)
        own = dataclasses.replace(settings, repeats=None, threads=1, progress=None)
        self._repeats = [
            engine(initial, t, dataclasses.replace(own, repeat=i)) for i in range(settings.repeats or 1)
        ]

    def _example(self) -> StateArrays | None:
        return None

    def _certain(self, value: Hashable) -> Distribution:
        return Distribution.from_repeats([repeat._certain(value) for repeat in self._repeats])

    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        job, counts_states = self._new_job(), list(asked) == [StateCounts()]
        repeats = self._repeats[:1] if counts_states else self._repeats
        answers: list[Any] = [None] * len(repeats)
        shares, total = [0.0] * len(repeats), [0.0]

        def report(number: int, done: int, ticks: int) -> None:
            total[0] += done / ticks - shares[number]
            shares[number] = done / ticks
            job.report(min(total[0] / len(repeats), 1))

        def compute(number: int, questions: Sequence[Question], wait: Callable[[], object]) -> None:
            repeat = repeats[number].at(self.t)
            repeat._settings = dataclasses.replace(repeat._settings, progress=partial(report, number))
            answers[number] = repeat._compute(questions)

        def compute_all(questions: Sequence[Question], threads: int) -> None:
            job.run((partial(compute, number, questions) for number in range(len(repeats))), threads)

        # A user's function may ask this result something, so it runs in the thread that holds the lock.
        has_function = any(isinstance(question, FunctionQuestion) for question in asked)
        if has_function and job.threads > 1:
            compute_all([StateCounts()], job.threads)  # each repeat keeps the steps that this takes
        compute_all(asked, 1 if has_function else job.threads)
        job.report(1)
        return (
            answers[0]
            if counts_states
            else [Distribution.from_repeats(laws) for laws in zip(*answers, strict=True)]
        )
