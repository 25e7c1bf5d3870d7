"""A marker of unlabelled rows never passes for a class, and ordinary classes never for a marker."""

import weakref

import numpy as np
import pytest
from joblib import parallel_config
from sklearn import datasets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from pcl_sim.learn import ParticleCompetitionClassifier, UnreachedWarning, holdout_accuracy
from pcl_theory import InputError

pytestmark = pytest.mark.filterwarnings("error", "ignore::pcl_sim.learn.UnreachedWarning")

IRIS, SPECIES = datasets.load_iris(return_X_y=True)
FEW = np.where(np.arange(150) % 10 == 0, SPECIES, -1)
SIGNS = np.where(SPECIES == 0, -1, 1)
WRAPPERS = {
    "voting": lambda ours: VotingClassifier([("ours", ours)]),
    "soft voting": lambda ours: VotingClassifier([("ours", ours)], voting="soft"),
    "stacking": lambda ours: StackingClassifier([("ours", ours)], cv=2),
    "one against the rest": OneVsRestClassifier,
    "with a pipeline": lambda ours: OneVsRestClassifier(make_pipeline(StandardScaler(), ours)),
    "one against one": OneVsOneClassifier,
    "output codes": lambda ours: OutputCodeClassifier(ours, code_size=3, random_state=0),
    "calibration": lambda ours: CalibratedClassifierCV(ours, cv=2),
    "bagging": lambda ours: BaggingClassifier(ours, 2, random_state=0),
}


def classifier(**options):
    return ParticleCompetitionClassifier(**{"n_runs": 2, "random_state": 0, **options})


@pytest.mark.parametrize(
    ("y", "given", "meant"),
    [
        (FEW.astype(np.uint8), -1, 255),
        (FEW.astype(np.uint16).astype(int), -1, 65535),
        (FEW.astype(np.uint64), -1, 2**64 - 1),
        (FEW + 1, -1, 0),
        (np.where(np.arange(150) % 4, SPECIES + 1, 0), -1, 0),
        (np.where(np.arange(150) % 50, 0, SPECIES + 1), -1, 0),
        (np.where(np.arange(150) % 4, SPECIES, 99), -1, 99),
        (np.where(np.arange(150) % 4, SPECIES, -100), -1, -100),
        ((FEW + 1).astype(str), -1, "0"),
        (FEW, 7, -1),
        (np.where(FEW < 0, -999, FEW), -1, -999),
        (np.array(["a", "b", "c", "?"])[FEW], -1, "?"),
        (np.array(["a", "b", "c", "Unknown"])[FEW], -1, "Unknown"),
        (np.array(["a", "b", "c", "to do"])[FEW], -1, "to do"),
    ],
)
def test_a_marker_that_became_a_class_is_refused(y, given, meant):
    with pytest.raises(InputError, match="looks like a marker") as refusal:
        classifier(unlabelled=given).fit(IRIS, y)
    assert f"give unlabelled={meant!r}," in str(refusal.value)
    assert len(classifier(unlabelled=meant).fit(IRIS, y).classes_) == 3
    assert classifier(unlabelled=None).fit(IRIS, y).labelled_.all()


@pytest.mark.parametrize(("y", "marker"), [(FEW.astype(float).astype(str), -1), (FEW, "-1")])
def test_a_marker_in_another_spelling_is_the_marker(y, marker):
    assert classifier(unlabelled=marker).fit(IRIS, y).labelled_.tolist() == (FEW >= 0).tolist()


@pytest.mark.parametrize("every", [2, 5, 10, 25])
@pytest.mark.parametrize("signs", [SIGNS, -SIGNS])
def test_zero_as_the_marker_beside_minus_and_plus_one(signs, every):
    y = signs * (np.arange(150) % every == 0)
    with pytest.raises(InputError, match="unlabelled=0"):
        classifier().fit(scale(IRIS), y)
    assert np.mean(classifier(unlabelled=0).fit(IRIS, y).transduction_ == signs) > 0.95


def test_a_marker_that_does_not_occur_leaves_minus_one_a_class():
    assert classifier(unlabelled=0).fit(IRIS, SIGNS).transduction_.tolist() == SIGNS.tolist()


def test_a_holdout_does_not_hide_a_marker():
    with pytest.raises(InputError, match="unlabelled=0"):
        holdout_accuracy(classifier(), IRIS, FEW + 1)


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapper_is_refused_if_it_takes_the_marker_for_a_class(wrap):
    half = np.where(np.arange(150) % 2, SPECIES.clip(max=1), -1)
    for y, marker in [(FEW, -1), (half, -1), (np.array([*"abc?"])[FEW], "?")]:
        with pytest.raises(InputError, match="for a class, and not for a marker"):
            wrap(classifier(unlabelled=marker)).fit(IRIS, y)
    assert wrap(classifier()).fit(IRIS, SPECIES).score(IRIS, SPECIES) > 0.9
    assert wrap(classifier(unlabelled=None)).fit(IRIS, SPECIES - 1).score(IRIS, SPECIES - 1) > 0.9


def test_a_wrapper_that_fits_elsewhere_is_refused_when_it_predicts():
    wrapper = OneVsOneClassifier(classifier(), n_jobs=2)
    with parallel_config("threading"), pytest.raises(InputError, match="OneVsOneClassifier takes -1"):
        wrapper.fit(IRIS, FEW).predict(IRIS)


def test_hard_voting_works_with_the_renumbered_marker():
    assert WRAPPERS["voting"](classifier(unlabelled=0)).fit(IRIS, FEW).score(IRIS, SPECIES) > 0.85


@pytest.mark.parametrize(
    "y",
    [
        FEW,
        SPECIES,
        (SPECIES + 2) % 3,
        SPECIES + 253,
        np.array([0, 128, 255])[SPECIES],
        np.array(["none", "soft", "hard"])[SPECIES],
        np.array(["unknown", "soft", "hard"])[SPECIES],
        np.uint8(SPECIES > 0) * 255,
        np.arange(150) % 3,
        np.random.default_rng(0).choice(3, 150, p=[0.8, 0.1, 0.1]),
        *(np.where(np.arange(150) % 5 < k, c == SPECIES, -1) for k in (1, 4) for c in range(3)),
    ],
)
def test_ordinary_classes_are_taken(y):
    assert classifier().fit(IRIS, y).labelled_.tolist() == (y != -1).tolist()


@pytest.mark.parametrize("shares", [[0.9, 0.05, 0.05], [0.7, 0.2, 0.1], [0.95, 0.05], [0.05, 0.95]])
@pytest.mark.parametrize("seed", range(3))
def test_unbalanced_classes_that_overlap_are_taken(shares, seed):
    X, y = datasets.make_classification(
        500, 10, n_informative=4, n_classes=len(shares), weights=shares, random_state=seed
    )
    for labels in (y, np.where(np.arange(500) % 2, y, -1)):
        assert len(classifier().fit(X, labels).classes_) == len(shares)


@pytest.mark.parametrize("sizes", [(1, 1), (1, 2), (2, 2), (3, 1)])
def test_tiny_classes_beside_a_large_class_zero_are_taken(sizes):
    rows = np.r_[:50, 50 : 50 + sizes[0], 100 : 100 + sizes[1]]
    noise = np.random.default_rng(0).normal(size=(len(rows), 6))
    for X in (IRIS[rows], IRIS[(rows + 100) % 150], noise):
        assert classifier().fit(X, SPECIES[rows]).classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_with_few_rows_to_predict_is_taken(seed):
    X = np.random.default_rng(seed).normal(size=(200, 6))
    assert classifier().fit(X, np.repeat([0, 1, -1], [188, 6, 6])).classes_.tolist() == [0, 1]


@pytest.mark.parametrize(("X", "y"), [(IRIS, np.full(150, -1)), (IRIS, FEW + 1), (IRIS * np.nan, FEW)])
def test_a_failed_fit_leaves_it_unfitted(X, y):
    for estimator in (classifier(), classifier().fit(IRIS, FEW)):
        with pytest.raises(InputError):
            estimator.fit(X, y)
        with pytest.raises(NotFittedError):
            estimator.predict(IRIS)


def test_a_fit_does_not_keep_the_callers_variables_alive():
    large = np.zeros(10)
    reference = weakref.ref(large)
    ParticleCompetitionClassifier(random_state=0).fit(IRIS, FEW)
    del large
    assert reference() is None


def test_the_warning_of_unreached_rows_points_at_the_call_of_fit():
    rows = np.array([[0, 1, 2, 10, 11, 12, 100, 101, 102]], float).T
    with pytest.warns(UnreachedWarning) as caught:
        ParticleCompetitionClassifier(n_neighbors=2).fit(rows, ["a", *[None] * 4, "b", *[None] * 3])
    assert caught[0].filename == __file__
