"""Estimates of accuracy that count labelled rows only."""

import math
import warnings
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from pcl_sim.learn.classifier import Matrix, ParticleCompetitionClassifier, RandomSeed, UnreachedWarning
from pcl_sim.learn.labels import NO_CLASS, decode, encode, marker_for
from pcl_theory.problem.checks import check_progress
from pcl_theory.problem.errors import InputTypeError, InputValueError, as_input_errors
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.progress import Progress

_MOST_FOLDS = 10_000


class LabelledKFold(GroupKFold):
    """Shuffled, stratified folds of the labelled rows; the unlabelled rows always train.

    As `cv`, it keeps unlabelled rows from any scorer of scikit-learn. A class's only label is never held
    out, since nothing could then predict it.

    Parameters
    ----------
    n_splits : int, default 5
        The number of folds.
    unlabelled : hashable, default -1
        What marks an unlabelled row in y, besides None, NaN and blank text.
    random_state : int, RandomState or None, default 0
        Seeds the shuffle.

    See Also
    --------
    holdout_accuracy : Hide labels while their rows stay in the graph.

    Examples
    --------
    >>> y = ["a", "a", None, "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabelledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(self, n_splits: int = 5, *, unlabelled: Hashable = -1, random_state: RandomSeed = 0) -> None:
        n_splits = as_count(n_splits, "the number of folds", minimum=2)
        super().__init__(n_splits, shuffle=True, random_state=random_state)
        self.unlabelled = unlabelled

    def split(
        self, X: Matrix, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the rows to train on and the rows to test on, for each fold.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Only its number of rows is used.
        y : array-like of shape (n_samples,)
            The classes, with the unlabelled rows marked.
        groups : array-like of shape (n_samples,), optional
            Each row's group, such as its patient. A group's labels are tested together, and none of its
            rows then trains, not even an unlabelled one. A group with all of a class's labels always trains.

        Yields
        ------
        train, test : ndarray
            The indices of the rows.
        """
        codes = encode(y, marker_for(y, self.unlabelled))[1]
        with as_input_errors():
            check_consistent_length(X, codes, groups)
        with as_input_errors("random_state"):
            generator = check_random_state(self.random_state)
        _warn_if_unscorable(y, codes)
        group_of = np.arange(len(codes)) if groups is None else _group_codes(groups)
        spare, classes = _spare_groups(codes, group_of)
        if len(spare) < self.n_splits:
            what = "labels in classes with two or more"
            if groups is not None:
                what = "groups whose classes are labelled in another group too"
            raise InputValueError(
                f"{self.n_splits} folds need at least {self.n_splits} {what}, and there are "
                f"{len(spare)}; label more rows"
            )
        order = generator.permutation(len(spare))
        by_class = spare[order[np.argsort(classes[order], kind="stable")]]
        for fold in range(self.n_splits):
            held_out = np.isin(group_of, by_class[fold :: self.n_splits])
            yield np.flatnonzero(~held_out), np.flatnonzero(held_out & (codes != NO_CLASS))


class Holdout(NamedTuple):
    """What `holdout_accuracy` measured.

    Parameters
    ----------
    accuracy : float
        The share of the hidden labels that were predicted.
    standard_error : float
        The binomial standard error of `accuracy`.
    held_out : int
        How many labels were hidden.
    abstained : int
        How many of those got no answer. They count as misses.
    """

    accuracy: float
    standard_error: float
    held_out: int
    abstained: int


def holdout_accuracy(
    classifier: ParticleCompetitionClassifier | Pipeline,
    X: Matrix,
    y: ArrayLike,
    *,
    folds: int = 5,
    random_state: RandomSeed = 0,
    progress: Progress | None = None,
) -> Holdout:
    """Estimate the accuracy of ``transduction_``: hide the labels fold by fold, refit, and compare.

    The hidden rows stay in the graph. Each fit has fewer labels than y, so the estimate errs on the low
    side. Its standard error is the binomial one, with one hit and one miss added so that it is never 0.

    Parameters
    ----------
    classifier : ParticleCompetitionClassifier, or a Pipeline that ends in one
        It is cloned, not changed.
    X : array-like or sparse matrix of shape (n_samples, n_features)
        What the classifier is fitted on.
    y : array-like of shape (n_samples,)
        The classes, with the unlabelled rows marked.
    folds : int, default 5
        Fewer are used if there are not that many labels to hold out. The limit is 10,000.
    random_state : int, RandomState or None, default 0
        Seeds the choice of the folds.
    progress : callable, optional
        Called with (folds done, folds).

    Returns
    -------
    Holdout
        The accuracy and its standard error.

    See Also
    --------
    LabelledKFold : The folds, for scikit-learn's own cross-validation.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12]], ["low", None, "low", "high", None, "high"]
    >>> held = holdout_accuracy(ParticleCompetitionClassifier(n_neighbors=2, random_state=0), X, y)
    >>> held.accuracy, held.held_out
    (1.0, 4)
    """
    check_progress(progress)
    marker = marker_for(y, _last_step(classifier).unlabelled)
    classes, codes = encode(y, marker)
    spare = _spare_groups(codes, np.arange(len(codes)))[0]
    folds = min(as_count(folds, "folds", minimum=2), max(2, len(spare)))
    if folds > _MOST_FOLDS:
        raise InputValueError(f"each of {folds:,} folds is a fit, and the limit is {_MOST_FOLDS:,}")
    splitter = LabelledKFold(folds, unlabelled=None, random_state=random_state)
    hits = held_out = abstained = 0
    _fitted(classifier, X, y, n_runs=1, steps=1)  # a marker among the classes shows only with no label hidden
    for done, (_, hidden) in enumerate(splitter.split(codes, np.where(codes == NO_CLASS, np.nan, codes)), 1):
        shown = codes.copy()
        shown[hidden] = NO_CLASS
        fitted = _fitted(classifier, X, decode(classes, shown, marker))
        hits += int(np.sum(fitted.transduction_[hidden] == classes[codes[hidden]]))
        held_out += len(hidden)
        abstained += int(fitted.abstained_[hidden].sum())
        if progress:
            progress(done, folds)
    tempered = (hits + 1) / (held_out + 2)
    return Holdout(hits / held_out, math.sqrt(tempered * (1 - tempered) / held_out), held_out, abstained)


def _fitted(classifier: Any, X: Matrix, y: ArrayLike, **changes: int) -> ParticleCompetitionClassifier:
    copy = clone(classifier)
    _last_step(copy).set_params(**changes)
    with warnings.catch_warnings(action="ignore", category=UnreachedWarning):
        return _last_step(copy.fit(X, y))


def _last_step(classifier: Any) -> ParticleCompetitionClassifier:
    last = classifier[-1] if isinstance(classifier, Pipeline) else classifier
    if not isinstance(last, ParticleCompetitionClassifier):
        raise InputTypeError(
            f"classifier must be a ParticleCompetitionClassifier, or a Pipeline ending in one, not {last!r}"
        )
    return last


def _group_codes(groups: ArrayLike) -> np.ndarray:
    with as_input_errors("groups must name one group a row"):
        codes = pd.factorize(column_or_1d(np.asarray(groups, dtype=object)))[0]
    if (codes < 0).any():
        raise InputValueError(f"groups has no group for row {codes.argmin()}; give it one of its own")
    return codes


def _spare_groups(codes: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The groups whose every class is labelled in another group too, and the rarest class of each."""
    labels = pd.DataFrame({"group": groups, "code": codes})[codes != NO_CLASS].drop_duplicates()
    labels["n_groups"] = labels.groupby("code").group.transform("size")
    rarest = labels.sort_values(["group", "n_groups", "code"]).drop_duplicates("group")
    spare = rarest[rarest.n_groups > 1]
    return spare.group.to_numpy(), spare.code.to_numpy()


def _warn_if_unscorable(y: Any, codes: np.ndarray) -> None:
    """A splitter gives only indices, so it cannot mend y for the scorer."""
    if not hasattr(y, "dtype") or not pd.api.types.is_object_dtype(y):
        return
    if not isinstance(np.ravel(y)[np.argmax(codes != NO_CLASS)], str):
        warnings.warn(
            "y holds its classes in an array of objects, as None makes it do, and scikit-learn's scorers "
            "give NaN for that unless they are text; pass list(y), or mark unlabelled rows with -1 or NaN",
            stacklevel=3,
        )
