import numpy as np
import pandas as pd
import pytest

from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim.learn import LabelledKFold, holdout_accuracy

NAMES = ["ant", "bee", "cow"]


@pytest.mark.parametrize("blank", [-1, "-1", None, np.nan, "", "  ", pd.NA])
@pytest.mark.parametrize(
    "form", [list, np.array, pd.Series, lambda y: pd.Series(y, dtype="string"), pd.Categorical]
)
def test_text_classes_with_any_blank(blobs, blank, form):
    X, truth, y = blobs
    fitted = Classifier(n_runs=2, random_state=0).fit(X, form([[*NAMES, blank][code] for code in y]))
    assert fitted.classes_.tolist() == NAMES
    assert fitted.transduction_.tolist() == [NAMES[code] for code in truth]


@pytest.mark.parametrize("blank", [-1, None, np.nan])
@pytest.mark.parametrize("form", [list, np.array, pd.Series, lambda y: pd.Series(y, dtype="Int64")])
def test_numbered_classes_with_any_blank(blobs, blank, form):
    X, truth, y = blobs
    fitted = Classifier(n_runs=2, random_state=0).fit(X, form([[0, 1, 2, blank][code] for code in y]))
    assert fitted.classes_.dtype.kind in "if"
    assert fitted.transduction_.tolist() == truth.tolist()


def test_text_that_looks_missing_is_a_class(blobs):
    X, _, y = blobs
    y = [["NA", "None", "nan", None][code] for code in y]
    with pytest.raises(ValueError, match=r"looks like a marker.*unlabelled=None"):
        Classifier(n_runs=2).fit(X, y)
    fitted = Classifier(n_runs=2, unlabelled=None).fit(X, y)
    assert fitted.classes_.tolist() == ["NA", "None", "nan"]


@pytest.mark.parametrize("marker", [0, None, "?"])
def test_minus_one_is_a_class_under_another_marker(blobs, marker):
    X, truth, y = (part[:60] for part in blobs)
    fitted = Classifier(unlabelled=marker, random_state=0).fit(X, [[-1, 1, marker][code] for code in y])
    assert fitted.transduction_.tolist() == (2 * truth - 1).tolist()


def test_minus_and_plus_one_are_not_taken_for_one_class(blobs):
    X, truth, _ = (part[:60] for part in blobs)
    signs = 2 * truth - 1
    for y in (signs, signs.astype(float), np.where(np.arange(60) % 5, np.nan, signs)):
        fitted = Classifier(random_state=0).fit(X, y)
        assert fitted.transduction_.tolist() == fitted.predict(X).tolist() == signs.tolist()
        assert fitted.score(X, -signs) == 0 and fitted.score(X[:5], signs[:5]) == 1
        assert holdout_accuracy(fitted, X, y)[::2] == (1, np.isfinite(y).sum())
        assert sum(len(test) for _, test in LabelledKFold().split(X, y)) == np.isfinite(y).sum()
    fitted = Classifier(n_neighbors=40).fit(X, np.where(truth, 1, None))
    assert fitted.label_distributions_.tolist() == [[1.0]] * 60
    assert fitted.predict(X).tolist() == [1] * 60


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([-1, None, np.nan], "no labelled rows"),
        (["a", 0, None], "mixes text"),
        ([0.5, 1.5, -1], "continuous"),
        ([0, 1], "inconsistent numbers of samples"),
    ],
)
def test_bad_targets(y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Classifier().fit([[0], [1], [2]], y)


@pytest.mark.parametrize(
    ("classes", "marker"),
    [(np.array(["a", "b"]), -1), (np.uint8([0, 255]), -1), (np.array([False, True]), None), ([3, 4], np.nan)],
)
def test_an_abstention_is_the_marker_itself_whatever_the_type_of_the_classes(classes, marker):
    fitted = Classifier(affinity="precomputed", min_confidence=0.9, unlabelled=marker).fit(np.eye(2), classes)
    predicted = fitted.predict([[1, 0], [1, 1], [0, 1]])
    np.testing.assert_equal(predicted.tolist(), [classes[0], marker, classes[1]])
