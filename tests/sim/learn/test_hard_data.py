import warnings

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons

from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim.learn import UnreachedWarning
from pcl_sim.learn.denoising import Denoiser

pytestmark = pytest.mark.filterwarnings("error")

ISLANDS = nx.to_scipy_sparse_array(
    nx.disjoint_union_all([nx.path_graph(4), nx.cycle_graph(39), nx.path_graph(1)])
)
ISLAND_LABELS = ["a", None, None, "b", *[None] * 40]


@pytest.mark.parametrize("make", [Classifier, Classifier.paper])
def test_a_component_without_labels_is_flagged_and_favours_no_class(make):
    with pytest.warns(UnreachedWarning, match="40 of 44 rows"):
        fitted = make(affinity="precomputed", random_state=0).fit(ISLANDS, ISLAND_LABELS)
    assert fitted.reached_.tolist() == [True] * 4 + [False] * 40
    assert fitted.label_distributions_[4:].tolist() == [[0.5, 0.5]] * 40
    assert 10 < np.sum(fitted.transduction_[4:] == "a") < 30
    assert not fitted.agreement_[4:].any()


def test_abstention_on_unreached_rows():
    with pytest.warns(UnreachedWarning, match="abstains"):
        fitted = Classifier(affinity="precomputed", min_confidence=0, random_state=0).fit(
            ISLANDS, ISLAND_LABELS
        )
    assert fitted.transduction_.tolist() == ["a", "a", "b", "b", *[-1] * 40]
    assert fitted.abstained_.tolist() == (~fitted.reached_).tolist()
    similarities = np.vstack([np.eye(44)[[0, 10]], np.zeros(44)])
    with pytest.warns(UnreachedWarning, match="2 of 3 rows"):
        assert fitted.predict(similarities).tolist() == ["a", -1, -1]
    with pytest.warns(UnreachedWarning):
        assert fitted.predict_proba(similarities).tolist() == [[1, 0], [0.5, 0.5], [0.5, 0.5]]


def test_abstention_below_a_confidence():
    path = nx.to_numpy_array(nx.path_graph(3))
    fitted = Classifier(affinity="precomputed", min_confidence=0.6).fit(path, [0, -1, 1])
    assert fitted.transduction_.tolist() == [0, -1, 1]


def test_vertices_beyond_the_particles_get_a_weak_guess_from_the_nearest():
    path = nx.to_scipy_sparse_array(nx.path_graph(20))
    with pytest.warns(UnreachedWarning, match="16 of 20"):
        fitted = Classifier(affinity="precomputed", steps=1).fit(path, [0, *[-1] * 18, 1])
    assert fitted.transduction_.tolist() == [0] * 10 + [1] * 10
    assert set(fitted.confidence_[2:18]) == {0.75}


def test_a_cluster_without_labels_gets_a_weak_guess_from_the_nearest_rows():
    X, _ = make_blobs([30, 30, 30], centers=[[0, 0], [20, 0], [50, 0]], shuffle=False, random_state=0)
    with pytest.warns(UnreachedWarning, match="30 of 90"):
        fitted = Classifier(random_state=0).fit(X, [0, *[-1] * 29, 1, *[-1] * 59])
    assert fitted.label_distributions_[60:].tolist() == [[0.25, 0.75]] * 30


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_more_copies_than_neighbours(blobs, form):
    X, truth, y = blobs
    rows = np.r_[np.arange(90), np.repeat([0, 31, 62], 100)]  # row 0 is labelled, and its copies are not
    fitted = Classifier(random_state=0).fit(form(X[rows]), np.r_[y, [-1] * 300])
    assert fitted.transduction_.tolist() == truth[rows].tolist()
    assert fitted.model_.n_vertices == 91


@pytest.mark.filterwarnings("ignore::pcl_sim.learn.UnreachedWarning")
@pytest.mark.parametrize(
    "options", [{}, {"merge_duplicates": False}, {"weights": "uniform", "n_neighbors": 1}]
)
def test_nothing_but_copies(options):
    X = np.repeat([[0.0], [5.0]], 60, axis=0)
    y = np.r_[[0] * 30, [-1] * 60, [1] * 30]
    fitted = Classifier(random_state=0, **options).fit(X, y)
    assert fitted.transduction_.tolist() == [0] * 60 + [1] * 60
    assert fitted.predict([[0], [1], [5]]).tolist() == [0, 0, 1]


def test_copies_with_different_labels_keep_them_and_vote():
    fitted = Classifier(random_state=0).fit(np.zeros((6, 2)), ["b", "a", "b", "b", None, None])
    assert fitted.transduction_.tolist() == ["b", "a", "b", "b", "b", "b"]
    assert fitted.label_distributions_[4] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    "change", [lambda X: np.c_[X, np.full((90, 60), 0.1)], lambda X: X + 1e9, lambda X: X * 1e-30]
)
def test_constant_columns_origin_and_unit_change_nothing(blobs, change):
    X, _, y = blobs
    plain, changed = (
        Classifier(random_state=0).fit(each, y).model_.adjacency.toarray() for each in (X, change(X))
    )
    assert changed == pytest.approx(plain, abs=1e-5)


def test_fewer_rows_than_neighbours():
    fitted = Classifier(random_state=0).fit([[0], [1], [9], [10]], [0, -1, -1, 1])
    assert fitted.transduction_.tolist() == [0, 0, 1, 1]
    assert fitted.predict([[-1], [11]]).tolist() == [0, 1]


def test_all_rows_labelled_keep_their_labels(blobs):
    X, truth, _ = blobs
    y = np.r_[2, truth[1:]]
    assert Classifier().fit(X, y).transduction_.tolist() == y.tolist()


@pytest.mark.parametrize("distance", [1e2, 1e6, 1e100])
def test_a_new_point_far_from_all_others(blobs, distance):
    X, _, y = blobs
    probabilities = Classifier(random_state=0).fit(X, y).predict_proba([[distance, 0]])
    assert probabilities.sum() == pytest.approx(1)
    assert distance > 1e15 or probabilities.argmax() == 1  # beyond that, floats make all rows equally far


def test_an_outlier_is_reached(blobs):
    X, _, y = blobs
    assert Classifier(random_state=0).fit(np.r_[X, [[1e4, 0]]], np.r_[y, -1]).transduction_[-1] == 1


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, [[0], [np.nan]], "NaN"),
        ({}, [[0], [np.inf]], "infinity"),
        ({}, [[0], [1e200]], "rescale"),
        ({"metric": "correlation"}, [[1, 1], [1, 2]], "not defined"),
        ({"affinity": "precomputed"}, [[0, -1], [-1, 0]], "Negative values"),
        ({"affinity": "precomputed"}, sparse.csr_array([[0, -1], [-1, 0]]), "Negative values"),
        ({"affinity": "precomputed"}, [[0, 1, 1], [1, 0, 1]], "square"),
    ],
)
def test_refusals(options, X, message):
    with pytest.raises(ValueError, match=message):
        Classifier(**options).fit(X, [0, 1])


def test_a_networkx_graph_is_told_how_to_become_a_matrix():
    with pytest.raises(TypeError, match="to_scipy_sparse_array"):
        Classifier(affinity="precomputed").fit(nx.path_graph(3), [0, -1, 1])


def hidden_classes(rows, columns):
    truth = np.arange(rows) % 2
    return np.random.default_rng(0).normal(size=(rows, columns)) + 4 * truth[:, None] / columns**0.5, truth


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_denoising_finds_classes_that_noise_hides(form):
    X, truth = hidden_classes(400, 400)
    y = np.where(np.arange(400) < 6, truth, -1)
    noisy = Classifier(denoise=False, random_state=0).fit(form(X), y)
    clean = Classifier(random_state=0).fit(form(X), y)
    assert np.mean(noisy.transduction_ == truth) < 0.85
    assert min(np.mean(clean.transduction_ == truth), clean.score(form(X), truth)) > 0.93


def test_denoising_keeps_the_true_number_of_components():
    generator = np.random.default_rng(0)
    signal = generator.normal(size=(300, 3)) @ generator.normal(size=(3, 80))
    noise = generator.normal(size=(300, 80))
    assert len(Denoiser(signal + noise, 2).gains) == 3
    assert Denoiser(signal, 2).gains == pytest.approx([1, 1, 1])
    assert Denoiser(noise, 2).transform(noise) is noise


def test_more_columns_than_rows():
    X, truth = make_blobs(60, n_features=1100, centers=3, random_state=0)
    y = np.where(np.isin(np.arange(60), np.unique(truth, return_index=True)[1]), truth, -1)
    assert Classifier(random_state=0).fit(X, y).transduction_.tolist() == truth.tolist()


def test_denoising_leaves_many_classes_that_fill_the_space():
    X, truth = make_blobs(600, n_features=64, centers=60, cluster_std=6, random_state=0)
    y = np.where(np.isin(np.arange(600), np.unique(truth, return_index=True)[1]), truth, -1)
    assert len(Denoiser(X, 2).gains) > 0
    assert Classifier(n_runs=5, random_state=0).fit(X, y).model_ == Classifier(denoise=False).fit(X, y).model_


def test_two_particles_cover_long_thin_classes():
    X, truth = make_moons(4000, noise=0.05, shuffle=False, random_state=0)
    # A mark here would be overruled by the file's.
    with warnings.catch_warnings(action="ignore", category=UnreachedWarning):
        fitted = Classifier(random_state=0).fit(X, [0, *[-1] * 3998, 1])
    assert min(fitted.reached_.mean(), np.mean(fitted.transduction_ == truth)) > 0.99


@pytest.mark.parametrize(
    ("y", "marker", "classes"),
    [
        (np.ma.array([0, 1, 1, 1], mask=[0, 1, 1, 0]), -1, [0, 1]),
        (np.array([b"a", b"", b"-1", b"b"]), -1, [b"a", b"b"]),
        (np.array([b"a", b"?", b"?", b"b"], dtype=object), "?", [b"a", b"b"]),
    ],
)
def test_masked_labels_and_blank_bytes_are_unlabelled(y, marker, classes):
    fitted = Classifier(n_neighbors=1, unlabelled=marker, random_state=0).fit([[0], [1], [10], [11]], y)
    assert fitted.labelled_.tolist() == [True, False, False, True]
    assert fitted.transduction_.tolist() == np.repeat(classes, 2).tolist()


def test_a_score_that_would_mean_nothing_is_refused():
    X, y = [[0], [1], [9]], [0, -1, 1]
    fitted = Classifier(random_state=0).fit(X, y)
    with pytest.raises(ValueError, match="such as '0', and the fit had 0"):
        fitted.score(X, ["0", "", "1"])
    with pytest.raises(ValueError, match="nothing to score"):
        fitted.score(X, y, sample_weight=[0, 1, 0])
