"""An unbiased estimate of the laws at any t: the mean of independent repeats, and their spread."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.functions import FunctionQuestion
from pcl_theory.answers.questions import Question, StateCounts
from pcl_theory.engines.interface import Engine
from pcl_theory.runtime.job import Job


def estimates(repeats: Sequence[Engine], t: int, asked: Sequence[Question], job: Job) -> list[Any]:
    """Return the answers of an estimate, each of whose engines makes one repeat."""
    if list(asked) == [StateCounts()]:
        return repeats[0].answers(t, asked, job)
    answers: list[Any] = [None] * len(repeats)
    shares, total = [0.0] * len(repeats), [0.0]

    def report(number: int, done: int, ticks: int) -> None:
        total[0] += done / ticks - shares[number]
        shares[number] = done / ticks
        job.report(min(total[0] / len(repeats), 1))

    def compute(number: int, questions: Sequence[Question], wait: Callable[[], object]) -> None:
        answers[number] = repeats[number].answers(t, questions, Job(job.budget, 1, partial(report, number)))
        report(number, 1, 1)

    def compute_all(questions: Sequence[Question], threads: int) -> None:
        job.run((partial(compute, number, questions) for number in range(len(repeats))), threads)

    if job.threads > 1 and any(isinstance(question, FunctionQuestion) for question in asked):
        compute_all([StateCounts()], job.threads)  # each repeat keeps the steps that this takes
    # A user's function may ask this result something, so it runs in the thread that holds the lock.
    compute_all(asked, job.threads if all(question.name for question in asked) else 1)
    return [Distribution.from_repeats(laws) for laws in zip(*answers, strict=True)]
