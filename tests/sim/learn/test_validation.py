import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim.learn import LabelledKFold, holdout_accuracy


def test_score_counts_labelled_rows_only(blobs):
    X, _, y = blobs
    fitted = Classifier(random_state=0).fit(X, y)
    wrong = np.r_[1, y[1:]]
    assert (fitted.score(X, y), fitted.score(X, wrong)) == (1, 5 / 6)
    assert fitted.score(X, wrong, sample_weight=np.r_[5, np.ones(89)]) == 0.5
    with pytest.raises(ValueError, match="no labelled rows"):
        fitted.score(X, np.full(90, -1))


def test_an_abstention_is_a_miss():
    fitted = Classifier(affinity="precomputed", min_confidence=0.9).fit(np.eye(2), [0, 1])
    assert fitted.score([[1, 0], [1, 1]], [0, 1]) == 0.5


def test_cross_validation_counts_labelled_rows_only(blobs):
    X, truth, _ = blobs
    y, classifier = np.where(np.arange(90) % 3, -1, truth), Classifier(n_runs=3, random_state=0)
    assert cross_val_score(classifier, X, y, cv=KFold(3, shuffle=True, random_state=0)).tolist() == [1] * 3
    assert cross_val_score(classifier, X, y, cv=LabelledKFold(3), scoring="f1_macro").tolist() == [1] * 3
    search = GridSearchCV(
        classifier.set_params(affinity="precomputed"), {"lam": [0.2, 0.6]}, cv=LabelledKFold()
    )
    assert search.fit(kneighbors_graph(X, 15), y).best_score_ == 1


def test_folds_hold_out_each_label_once_and_never_a_whole_class():
    y = np.array(["a"] * 7 + ["b"] * 2 + ["only"] + [None] * 5)
    folds = list(LabelledKFold(3).split(y, y))
    assert sorted(row for _, test in folds for row in test) == list(range(9))
    assert all(set(y[train]) == set(y) for train, _ in folds)


def test_holdout_really_hides_the_labels(blobs):
    X, truth, _ = blobs
    y = [["a", "b", "c"][code] if row % 5 == 0 else None for row, code in enumerate(truth)]
    # A fourth cluster has two labels that disagree, so each is missed once it is hidden.
    X, y = np.r_[X, X[:30] + 100], [*y, "a", "b", *[None] * 28]
    pipeline = make_pipeline(StandardScaler(), Classifier(n_runs=5, random_state=0))
    holdout = holdout_accuracy(pipeline, X, y, folds=100)
    assert (holdout.accuracy, holdout.held_out, holdout.abstained) == (18 / 20, 20, 0)
    assert holdout.standard_error == pytest.approx((19 / 22 * 3 / 22 / 20) ** 0.5)


def test_holdout_counts_abstentions():
    holdout = holdout_accuracy(Classifier(affinity="precomputed", min_confidence=0), np.eye(4), [0, 0, 1, 1])
    assert (holdout.accuracy, holdout.abstained) == (0, 4)


def test_holdout_needs_labels_to_spare():
    with pytest.raises(ValueError, match="label more rows"):
        holdout_accuracy(Classifier(), [[0], [1], [2]], [0, -1, 1])


def test_a_group_is_never_on_both_sides():
    groups = np.repeat(list("pqrstuv"), 3)
    y = np.array([0, 1, -1] * 6 + [2, 0, -1])  # the last group has the only label of class 2
    folds = list(LabelledKFold(3).split(y, y, groups))
    assert sorted(row for _, test in folds for row in test) == [row for row in range(18) if y[row] >= 0]
    for train, test in folds:
        assert set(groups[train]) == set(groups) - set(groups[test])
    with pytest.raises(ValueError, match="at least 7 groups"):
        list(LabelledKFold(7).split(y, y, groups))


@pytest.mark.parametrize("form", [np.array, lambda y: pd.Series(y, dtype=object)])
def test_numbers_among_none_get_a_warning_whose_remedy_works(blobs, form):
    X, truth, _ = blobs
    y = form([None if row % 3 else int(label) for row, label in enumerate(truth)])
    with pytest.warns(UserWarning, match=r"NaN.*pass list\(y\)"):
        next(LabelledKFold(3).split(X, y))
    classifier = Classifier(n_runs=2, random_state=0)
    assert (
        cross_val_score(classifier, X, list(y), cv=LabelledKFold(3), scoring="accuracy").tolist() == [1] * 3
    )


def test_too_many_folds_are_refused():
    y = np.arange(20_000) % 2
    with pytest.raises(ValueError, match="limit is 10,000"):
        holdout_accuracy(Classifier(), y[:, None], y, folds=10**9)
