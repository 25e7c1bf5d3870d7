import numpy as np
import pandas as pd
import pytest

from pcl_sim import ParticleCompetitionClassifier as Classifier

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
    with pytest.warns(UserWarning, match="pass unlabelled='nan'"):
        fitted = Classifier(n_runs=2).fit(X, [["NA", "None", "nan", None][code] for code in y])
    assert fitted.classes_.tolist() == ["NA", "None", "nan"]


@pytest.mark.parametrize("marker", [0, None, "?"])
def test_minus_one_is_a_class_under_another_marker(blobs, marker):
    X, truth, y = (part[:60] for part in blobs)
    fitted = Classifier(unlabelled=marker, random_state=0).fit(X, [[-1, 1, marker][code] for code in y])
    assert fitted.transduction_.tolist() == (2 * truth - 1).tolist()


def test_one_class_left_is_a_warning_that_names_the_option(blobs):
    X, truth, _ = (part[:60] for part in blobs)
    with pytest.warns(UserWarning, match="only one class.*-1 is a class too.*unlabelled"):
        fitted = Classifier(n_neighbors=40).fit(X, 2 * truth - 1)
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
