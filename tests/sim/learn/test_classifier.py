import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.base import clone
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.gallery.dynamics import LocalPower
from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim import graphs
from pcl_sim.paper.datasets import balanced_split, partly_labelled
from pcl_theory import InputError, Model, Rules, solve
from tests.examples import every_rule_set

pytestmark = pytest.mark.filterwarnings("ignore::pcl_sim.learn.UnreachedWarning")


@parametrize_with_checks([Classifier(), Classifier(affinity="precomputed"), Classifier.paper()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_fitted_attributes_agree_with_each_other(blobs):
    X, truth, y = blobs
    fitted = Classifier(random_state=0).fit(X, y)
    assert fitted.transduction_.tolist() == truth.tolist()
    assert fitted.labelled_.tolist() == (y >= 0).tolist()
    for fuzzy in (fitted.label_distributions_, fitted.domination_):
        assert fuzzy.sum(axis=1) == pytest.approx(1)
        assert fuzzy[y >= 0].tolist() == np.eye(3)[y[y >= 0]].tolist()
    assert fitted.confidence_.tolist() == fitted.label_distributions_[np.arange(90), truth].tolist()
    assert fitted.agreement_.min() > 0.8
    assert fitted.predict([[0, 0], [8, 1], [-1, 8]]).tolist() == [0, 1, 2]


def test_columns_follow_the_sorted_classes_not_the_order_of_the_labels(blobs):
    X, truth, y = blobs
    fitted = Classifier(random_state=0).fit(X, np.array(["z", "a", "m", None])[y])
    assert fitted.classes_.tolist() == ["a", "m", "z"]
    for fuzzy in (fitted.label_distributions_, fitted.domination_, fitted.predict_proba(X)):
        assert fuzzy.argmax(axis=1).tolist() == np.array([2, 0, 1])[truth].tolist()
    assert fitted.agreement_.min() > 0.8


@every_rule_set
def test_fuzzy_output_estimates_the_exact_law(rules):
    model = Model(graphs.path(5), {0: "red", 4: "blue"}, lam=0.3, delta=0.4, rules=rules)
    options = {
        "affinity": "precomputed",
        "lam": 0.3,
        "delta": 0.4,
        "steps": 6,
        "n_runs": 4000,
        "random_state": 0,
    }
    fitted = Classifier(rules=rules, **options).fit(model.adjacency, ["red", None, None, None, "blue"])
    exact = solve(model, 6)
    assert fitted.model_ == model
    level, winner = exact.team_domination(1, "red"), exact.prediction(1)
    assert fitted.domination_[1, 1] == pytest.approx(float(level.mean()), abs=4 * (level.var() / 4000) ** 0.5)
    assert fitted.agreement_[1] == pytest.approx(float(winner.prob("red")), abs=4 * (0.25 / 4000) ** 0.5)


def test_paper_is_algorithm_1(blobs):
    X, _, y = blobs
    fitted = Classifier.paper(random_state=0).fit(X, y)
    arcs = kneighbors_graph(X, 5)
    labels = {int(row): int(y[row]) for row in np.flatnonzero(y >= 0)}
    assert fitted.model_ == Model(arcs.maximum(arcs.T), labels, lam=0.6, delta=0.07, rules=Rules())
    assert fitted.label_distributions_.tolist() == fitted.domination_.tolist()
    assert set(fitted.agreement_) <= {0, 1}


def test_the_epsilon_rule_stops_at_once_when_nothing_moves():
    fitted = Classifier.paper(affinity="precomputed", epsilon=0.05)
    assert fitted.fit([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [0, -1, 1]).n_steps_ == 1


def test_a_seed_fixes_the_result_whatever_the_threads(blobs):
    X, _, y = blobs
    one, two, other = (Classifier(random_state=s, n_jobs=j).fit(X, y) for s, j in ((1, 1), (1, 2), (2, 1)))
    assert one.domination_.tolist() == two.domination_.tolist() != other.domination_.tolist()
    assert pickle.loads(pickle.dumps(one)).predict_proba(X).tolist() == one.predict_proba(X).tolist()


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, pd.DataFrame, np.ndarray.tolist])
def test_every_form_of_features_gives_the_same_graph(blobs, form):
    X, truth, y = blobs
    plain, other = Classifier(random_state=0).fit(X, y), Classifier(random_state=0).fit(form(X), y)
    assert other.model_.adjacency.toarray() == pytest.approx(plain.model_.adjacency.toarray())
    assert other.predict(X).tolist() == plain.predict(form(X)).tolist() == truth.tolist()


def test_precomputed_distances_give_the_graph_of_their_metric(blobs):
    X, truth, y = blobs
    distances = cdist(X, X, "cityblock")
    given, own = Classifier(metric="precomputed").fit(distances, y), Classifier(metric="manhattan").fit(X, y)
    assert given.model_.adjacency.toarray() == pytest.approx(own.model_.adjacency.toarray())
    assert given.predict(distances[:3]).tolist() == truth[:3].tolist()


def test_pipeline_with_pandas_output(blobs):
    X, truth, y = blobs
    table = pd.DataFrame(X * [1000, 1], columns=["grams", "metres"])
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), Classifier(random_state=0))
    assert pipeline.fit(table, y).predict(table).tolist() == truth.tolist()


def test_progress_ends_at_its_total(blobs):
    calls = []
    Classifier(n_runs=3, steps=7).fit(blobs[0], blobs[2], progress=lambda *call: calls.append(call))
    assert calls[-1] == (21, 21)


def scaled(X, y):
    return StandardScaler().fit_transform(X), y


@pytest.mark.parametrize(
    ("data", "least"),
    [
        (datasets.load_iris(return_X_y=True), 0.85),
        (scaled(*datasets.load_wine(return_X_y=True)), 0.9),
        (datasets.load_digits(return_X_y=True), 0.9),
        (datasets.make_moons(400, noise=0.08, random_state=0), 0.97),
        (datasets.make_blobs([500, 40], centers=[[0, 0], [6, 0]], random_state=0), 0.97),
    ],
    ids=["iris", "wine", "digits", "moons", "unbalanced"],
)
def test_accuracy_with_three_labels_a_class(data, least):
    X, truth = data
    y = partly_labelled(truth, balanced_split(truth, 3, seed=0))
    assert np.mean(Classifier(random_state=0).fit(X, y).transduction_ == truth) >= least


@pytest.mark.parametrize("labels", [[0, 32, 64, 96], [*range(12), 32, 64, 96]], ids=["equal", "unequal"])
def test_planted_communities(labels):
    adjacency, truth = graphs.random_clustered(128, mixing=0.1)
    fitted = Classifier(affinity="precomputed", random_state=0).fit(adjacency, partly_labelled(truth, labels))
    assert np.mean(fitted.transduction_ == truth) >= 0.95


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("affinity", "rbf"),
        ("weights", "distance"),
        ("readout", "best"),
        ("denoise", "auto"),
        ("metric", "nearness"),
        ("random_state", "seed"),
        ("n_neighbors", 0),
        ("n_neighbors", 2.5),
        ("n_runs", 0),
        ("moves_per_vertex", 0),
        ("steps", 0),
        ("epsilon", -1),
        ("lam", 2),
        ("delta", 0),
        ("rules", "shared"),
        ("min_confidence", 80),
        ("unlabelled", [-1, 0]),
    ],
)
def test_a_bad_parameter_is_named(blobs, parameter, value):
    with pytest.raises(InputError, match=parameter):
        Classifier(**{parameter: value}).fit(blobs[0], blobs[2])


@pytest.mark.parametrize(
    ("options", "X", "y"),
    [
        ({}, [["a"], ["b"]], [0, 1]),
        ({}, [[0], [np.nan]], [0, 1]),
        ({}, [[0], [10**400]], [0, 1]),
        ({}, [0, 1], [0, 1]),
        ({}, [[0], [1]], [0, 1, 1]),
        ({}, [[0], [1]], [[0, 1], [1, 0]]),
        ({}, [[0], [1]], [[0], [1, 0]]),
        ({"metric": "haversine"}, [[0], [1]], [0, 1]),
        ({"metric": "chebyshev"}, sparse.csr_array([[0], [1]]), [0, 1]),
        ({"affinity": "precomputed"}, [[0, -1], [-1, 0]], [0, 1]),
    ],
)
def test_what_scikit_learn_refuses_is_bad_input(options, X, y):
    with pytest.raises(InputError):
        Classifier(**options).fit(X, y)


def test_a_variant_is_a_parameter_like_any_other():
    X, y = [[0], [1], [2], [10], [11], [12]], ["low", None, None, None, None, "high"]
    papers = Classifier(n_neighbors=3, random_state=0)
    changed = clone(clone(papers).set_params(dynamics=LocalPower(3))).fit(X, y)
    assert changed.model_.dynamics == LocalPower(3)
    assert changed.transduction_.tolist() == ["low"] * 3 + ["high"] * 3
    assert (changed.domination_ != papers.fit(X, y).domination_).any()
    with pytest.raises(TypeError, match="must be an instance"):
        papers.set_params(dynamics=LocalPower).fit(X, y)
