"""The answers that a result has given."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pcl_theory.answers.questions import Question
from pcl_theory.problem.errors import InputValueError
from pcl_theory.runtime.progress import is_reporting


class AnswerCache:
    """Answers by step and question. Its lock lets one thread at a time work on the results that share it."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, Question], Any] = {}
        self._lock, self._working = threading.RLock(), 0
        self.read_energies = False

    def answers(
        self, step: int, asked: Sequence[Question], compute: Callable[[Sequence[Question]], Sequence[Any]]
    ) -> list[Any]:
        """Return the answer to each question; `compute` gets all the new ones together."""
        if all((step, question) in self._known for question in asked):
            return [self._known[step, question] for question in asked]
        if self._working and is_reporting():  # the work waits for the progress function, which would wait too
            raise InputValueError(
                "a progress function cannot ask a new question of the result that is at work; "
                "ask it beforehand, or afterwards"
            )
        with self._lock:
            new = [question for question in dict.fromkeys(asked) if (step, question) not in self._known]
            self._working += 1
            try:
                found = dict(zip(new, compute(new), strict=True)) if new else {}
            finally:
                self._working -= 1
            # Only now is it known what a function about whole runs reads.
            self.read_energies |= any(question.reads.energies for question in asked)
            self._known.update({(step, question): found[question] for question in new if question.name})
            return [
                found[question] if question in found else self._known[step, question] for question in asked
            ]

    def get(self, step: int, question: Question) -> Any:
        """Return a known answer, or None."""
        return self._known.get((step, question))

    def add(self, step: int, question: Question, answer: Any) -> None:
        """Take an answer that was worked out elsewhere."""
        self._known[step, question] = answer

    def __iter__(self) -> Iterator[tuple[int, Question, Any]]:
        return ((step, question, answer) for (step, question), answer in self._known.copy().items())

    def __getstate__(self) -> dict[str, Any]:
        return {"_known": self._known.copy(), "read_energies": self.read_energies}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, _lock=threading.RLock(), _working=0)
