"""Estimates of accuracy that count labelled rows only."""

import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state

from pcl_sim.learn.classifier import UnreachedWarning
from pcl_sim.learn.errors import as_input_errors
from pcl_sim.learn.labels import NO_CLASS, decode, encode
from pcl_theory.answers.result import Progress
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_count


class LabelledKFold(BaseCrossValidator):
    """Shuffled, stratified folds of the labelled rows; the unlabelled rows always train.

    As `cv`, it keeps unlabelled rows from any scorer of scikit-learn. A class's only label is never held
    out, since nothing could then predict it.

    Parameters
    ----------
    n_splits : int, default 5
    unlabelled : default -1
        As in `ParticleCompetitionClassifier`.
    random_state : int, RandomState or None, default 0

    Examples
    --------
    >>> y = ["a", "a", None, "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabelledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(self, n_splits: int = 5, *, unlabelled: Any = -1, random_state: Any = 0) -> None:
        self.n_splits = as_count(n_splits, "the number of folds", minimum=2)
        self.unlabelled, self.random_state = unlabelled, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits

    def _iter_test_indices(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[np.ndarray]:
        codes = encode(y, self.unlabelled)[1]
        with as_input_errors("random_state"):
            generator = check_random_state(self.random_state)
        rows = generator.permutation(_spare_rows(codes))
        if len(rows) < self.n_splits:
            raise InputValueError(
                f"{self.n_splits} folds need at least {self.n_splits} labels in classes with two or more, "
                f"and there are {len(rows)}; label more rows"
            )
        by_class = rows[np.argsort(codes[rows], kind="stable")]
        return (by_class[fold :: self.n_splits] for fold in range(self.n_splits))


class Holdout(NamedTuple):
    """The accuracy on `held_out` labels, of which `abstained` got no answer and count as misses."""

    accuracy: float
    standard_error: float
    held_out: int
    abstained: int


def holdout_accuracy(
    classifier: Any,
    X: Any,
    y: Any,
    *,
    folds: int = 5,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> Holdout:
    """Estimate the accuracy of ``transduction_``: hide the labels fold by fold, refit, and compare.

    The hidden rows stay in the graph. Each fit has fewer labels than y, so the estimate errs on the low
    side. Its standard error is the binomial one, with one hit and one miss added so that it is never 0.

    Parameters
    ----------
    classifier : ParticleCompetitionClassifier, or a Pipeline that ends in one
        It is cloned, not changed.
    folds : int, default 5
        Fewer are used if there are not that many labels to hold out.
    """
    marker = _last_step(classifier).unlabelled
    classes, codes = encode(y, marker)
    folds = min(as_count(folds, "folds", minimum=2), max(2, len(_spare_rows(codes))))
    hits = held_out = abstained = 0
    for done, (_, hidden) in enumerate(
        LabelledKFold(folds, random_state=random_state).split(codes, codes), 1
    ):
        shown = codes.copy()
        shown[hidden] = NO_CLASS
        with warnings.catch_warnings(action="ignore", category=UnreachedWarning):
            fitted = _last_step(clone(classifier).fit(X, decode(classes, shown, marker)))
        hits += int(np.sum(fitted.transduction_[hidden] == classes[codes[hidden]]))
        held_out, abstained = held_out + len(hidden), abstained + int(fitted.abstained_[hidden].sum())
        if progress:
            progress(done, folds)
    tempered = (hits + 1) / (held_out + 2)
    return Holdout(hits / held_out, math.sqrt(tempered * (1 - tempered) / held_out), held_out, abstained)


def _last_step(classifier: Any) -> Any:
    return classifier[-1] if isinstance(classifier, Pipeline) else classifier


def _spare_rows(codes: np.ndarray) -> np.ndarray:
    """The labelled rows whose class has another label."""
    labelled = np.flatnonzero(codes != NO_CLASS)
    return labelled[np.bincount(codes[labelled])[codes[labelled]] > 1]
