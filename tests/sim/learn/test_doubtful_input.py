"""Input that could be misread in silence gets the right result, or a refusal that names the remedy."""

import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial import distance
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.metrics import pairwise
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline

from pcl_sim.learn import ParticleCompetitionClassifier, UnreachedWarning
from pcl_theory import InputError

pytestmark = pytest.mark.filterwarnings("error")

IRIS, SPECIES = load_iris(return_X_y=True)
FEW = np.where(np.arange(150) % 10 == 0, SPECIES, -1)
DISTANCES = cdist(IRIS, IRIS)
SIMILARITIES = np.exp(-(DISTANCES**2))
HOLLOW = 1 - np.eye(150)


def classifier(**options):
    return ParticleCompetitionClassifier(**{"n_runs": 2, "random_state": 0, **options})


def graph(X, y=FEW, **options):
    return classifier(**options).fit(X, y).model_.adjacency.toarray()


@pytest.fixture
def unreached_rows_are_no_fault():
    with warnings.catch_warnings(action="ignore", category=UnreachedWarning):
        yield


def documents():
    """Two topics of 30 rows, and a last row with a word of its own."""
    words = np.random.default_rng(0).random((60, 8)) < 0.7
    words[:, 0] = True
    X = sparse.block_diag([sparse.coo_array(words[:30]), words[30:], [[True]]]).toarray().astype(float)
    return X, [0, *[-1] * 29, 1, *[-1] * 30]


@pytest.mark.parametrize("weights", ["gaussian", "uniform"])
@pytest.mark.parametrize(
    ("metric", "form"),
    [
        ("cosine", np.array),
        ("cosine", sparse.csr_array),
        ("jaccard", np.array),
        ("dice", np.array),
        ("braycurtis", np.array),
        (distance.cosine, np.array),
        ("euclidean", lambda X: X / np.linalg.norm(X, axis=1, keepdims=True)),
        ("precomputed", lambda X: cdist(X, X, "jaccard")),
        ("precomputed", lambda X: 100 * cdist(X, X, "jaccard")),
        ("precomputed", KNeighborsTransformer(n_neighbors=15, metric="cosine").fit_transform),
    ],
)
def test_a_row_that_shares_nothing_is_unreached(metric, form, weights):
    X, y = documents()
    with pytest.warns(UnreachedWarning, match="1 of 61"):
        fitted = classifier(metric=metric, weights=weights).fit(form(X), y)
    assert fitted.transduction_[:60].tolist() == [0] * 30 + [1] * 30
    assert fitted.label_distributions_[60].tolist() == [0.5, 0.5]


def test_rows_that_share_only_with_each_other_and_empty_rows_are_unreached():
    X, y = documents()
    with pytest.warns(UnreachedWarning, match="3 of 63"):
        fitted = classifier(metric="cosine").fit(np.r_[X, 2 * X[-1:], 0 * X[-1:]], [*y, -1, -1])
    assert fitted.confidence_[60:].tolist() == [0.5] * 3


@pytest.mark.parametrize("precomputed", [False, True])
def test_a_new_row_that_shares_nothing_is_unreached(precomputed):
    X, y = documents()
    rows = cdist(X, X[:60], "cosine") if precomputed else X
    fitted = classifier(metric="precomputed" if precomputed else "cosine", min_confidence=0)
    fitted.fit(rows[:60], y[:60])
    with pytest.warns(UnreachedWarning, match="1 of 2"):
        assert fitted.predict(rows[59:]).tolist() == [1, -1]


@pytest.mark.parametrize("triangle", [np.triu, np.tril])
def test_one_triangle_of_distances_is_mirrored(triangle):
    assert (graph(triangle(DISTANCES), metric="precomputed") == graph(DISTANCES, metric="precomputed")).all()
    stored = classifier(metric="precomputed").fit(sparse.csr_array(triangle(DISTANCES)), FEW)
    assert np.mean(stored.transduction_ == SPECIES) > 0.85


@pytest.mark.usefixtures("unreached_rows_are_no_fault")
@pytest.mark.parametrize(
    ("parameter", "X", "remedy"),
    [
        ("affinity", np.triu(SIMILARITIES), r"X \+ X.T"),
        ("affinity", sparse.tril(kneighbors_graph(IRIS, 10)), r"X \+ X.T"),
        ("affinity", DISTANCES, "with metric='precomputed'"),
        ("affinity", sparse.csr_array(DISTANCES**2), "with metric='precomputed'"),
        ("affinity", kneighbors_graph(IRIS, 15, mode="distance"), "with metric='precomputed'"),
        ("affinity", cdist(IRIS, IRIS, "cosine"), "with metric='precomputed'"),
        ("affinity", DISTANCES + 8 * np.eye(150), "with metric='precomputed'"),
        ("affinity", DISTANCES[::10, ::10], "with metric='precomputed'"),
        ("metric", IRIS @ IRIS.T, "with affinity='precomputed'"),
        ("metric", np.triu(SIMILARITIES), "with affinity='precomputed'"),
        ("metric", SIMILARITIES[::30, ::30], "with affinity='precomputed'"),
        ("metric", SIMILARITIES, "with affinity='precomputed'"),
        ("metric", SIMILARITIES * HOLLOW, "with affinity='precomputed'"),
        ("metric", kneighbors_graph(IRIS, 15).multiply(SIMILARITIES), "with affinity='precomputed'"),
        ("metric", kneighbors_graph(IRIS, 15), "with affinity='precomputed'"),
        ("metric", kneighbors_graph(IRIS, 15, mode="distance").toarray(), "only a sparse matrix"),
        ("metric", DISTANCES[:, ::-1], "not in the rows' order"),
    ],
)
def test_a_doubtful_matrix_is_refused_unless_the_user_insists(parameter, X, remedy):
    y = np.resize(FEW, X.shape[0])
    with pytest.raises(InputError, match=f"{remedy}.*check_matrix=False"):
        classifier(**{parameter: "precomputed"}).fit(X, y)
    assert classifier(**{parameter: "precomputed"}, check_matrix=False).fit(X, y).labelled_[0]


@pytest.mark.usefixtures("unreached_rows_are_no_fault")
@pytest.mark.parametrize(
    ("parameter", "X"),
    [
        ("affinity", SIMILARITIES),
        ("affinity", SIMILARITIES * HOLLOW),
        ("affinity", (DISTANCES.max() - DISTANCES) * HOLLOW),
        ("affinity", HOLLOW),
        ("affinity", np.random.default_rng(0).random((150, 150)) * HOLLOW),
        ("affinity", kneighbors_graph(IRIS, 10)),
        ("affinity", kneighbors_graph(IRIS, 10).multiply(SIMILARITIES)),
        ("affinity", nx.to_numpy_array(nx.path_graph(150))),
        ("affinity", pairwise.linear_kernel(IRIS)),
        ("affinity", pairwise.polynomial_kernel(IRIS)),
        ("affinity", pairwise.laplacian_kernel(IRIS) * HOLLOW),
        ("affinity", pairwise.cosine_similarity(IRIS) * HOLLOW),
        ("affinity", pairwise.chi2_kernel(IRIS)),
        ("affinity", pairwise.sigmoid_kernel(IRIS)),
        ("affinity", pairwise.sigmoid_kernel(IRIS, gamma=0.01)),
        ("affinity", HOLLOW / (DISTANCES + 0.01)),
        ("affinity", (10**12 * SIMILARITIES).round() * HOLLOW),
        ("affinity", SIMILARITIES / SIMILARITIES.sum(axis=1, keepdims=True)),
        ("metric", DISTANCES),
        ("metric", DISTANCES**2),
        ("metric", DISTANCES + 1e-3 * np.eye(150)),
        ("metric", DISTANCES + 1e6 * np.eye(150)),
        ("metric", DISTANCES * np.random.default_rng(0).uniform(1, 1.2, (150, 150))),
        ("metric", 1 - SIMILARITIES),
        ("metric", cdist(IRIS, IRIS, "chebyshev")),
        ("metric", cdist(IRIS.round(), IRIS.round(), "hamming")),
        ("metric", nx.floyd_warshall_numpy(nx.barabasi_albert_graph(150, 2, seed=0))),
        ("metric", nx.floyd_warshall_numpy(nx.grid_2d_graph(10, 15))),
        ("metric", KNeighborsTransformer(n_neighbors=15).fit_transform(IRIS)),
        ("metric", DISTANCES.round()),
        ("metric", cdist(IRIS, IRIS, "cosine")),
        ("metric", np.abs(SPECIES[:, None] - SPECIES)),
        ("metric", nx.floyd_warshall_numpy(nx.star_graph(149))),
        ("metric", kneighbors_graph(IRIS, 15, mode="distance")),
    ],
)
def test_an_ordinary_matrix_is_taken(parameter, X):
    assert classifier(**{parameter: "precomputed"}).fit(X, FEW).model_.n_vertices == 150


@pytest.mark.parametrize(("parameter", "X"), [("metric", DISTANCES), ("affinity", SIMILARITIES)])
@pytest.mark.parametrize(("rows", "columns"), [(int, int), (int, str), ("row {}".format, "row {}".format)])
def test_columns_are_put_in_the_order_of_the_rows(parameter, X, rows, columns):
    table = pd.DataFrame(X).rename(index=rows, columns=columns)
    shuffled = table.sample(frac=1, axis=1, random_state=0)
    plain, fitted = (classifier(**{parameter: "precomputed"}).fit(each, FEW) for each in (X, shuffled))
    assert fitted.model_ == plain.model_
    assert fitted.predict(shuffled[::7]).tolist() == plain.predict(X[::7]).tolist()


def test_default_numbers_of_a_matrix_that_is_in_order_name_nothing():
    table = pd.DataFrame(DISTANCES, index=np.random.default_rng(0).permutation(150))
    assert (graph(table, metric="precomputed") == graph(DISTANCES, metric="precomputed")).all()


def test_rows_and_columns_with_different_names_are_refused():
    table = pd.DataFrame(np.eye(3), index=list("abc"), columns=list("bcd"))
    with pytest.raises(InputError, match="reindex"):
        classifier(affinity="precomputed").fit(table, [0, -1, 1])


@pytest.mark.parametrize("given", [6, 15])
def test_sparse_distances_use_the_neighbours_that_are_given(blobs, given):
    X, truth, y = blobs
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=given), classifier(metric="precomputed"))
    with pytest.warns(UnreachedWarning, match="30 of 90"):
        fitted = pipeline.fit(X, np.where(truth == 2, -1, y))[-1]
    assert fitted.label_distributions_[60:].tolist() == [[0.5, 0.5]] * 30
    assert pipeline.predict([[0, 0], [8, 0]]).tolist() == [0, 1]
    listed = kneighbors_graph(X, given)
    assert (listed + listed.T)[fitted.model_.adjacency.nonzero()].all()


@pytest.mark.parametrize(("weights", "given"), [("uniform", 10), ("gaussian", 40)])
def test_enough_sparse_distances_give_the_graph_of_their_metric(blobs, weights, given):
    X, truth, y = blobs
    fitted = classifier(metric="precomputed", weights=weights).fit(
        kneighbors_graph(X, given, mode="distance"), y
    )
    assert fitted.model_.adjacency.toarray() == pytest.approx(graph(X, y, weights=weights))
    assert fitted.predict(cdist(X, X)).tolist() == truth.tolist()


def test_a_stored_zero_is_a_distance_and_an_empty_row_is_unreached():
    X = sparse.csr_array(([0.0, 0.0, 2.0, 2.0], ([0, 1, 2, 3], [1, 0, 3, 2])), shape=(5, 5))
    with pytest.warns(UnreachedWarning, match="1 of 5"):
        fitted = classifier(metric="precomputed", min_confidence=0).fit(X, [0, -1, 1, -1, -1])
    assert fitted.transduction_.tolist() == [0, 0, 1, 1, -1]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("metric", "params", "scipy_params"),
    [
        ("seuclidean", None, {}),
        ("seuclidean", {"V": [1, 9]}, {"V": [1, 9]}),
        ("mahalanobis", None, {}),
        ("mahalanobis", {"VI": [[2, 1], [1, 3]]}, {"VI": [[2, 1], [1, 3]]}),
        ("mahalanobis", {"V": [[3, -1], [-1, 2]]}, {"VI": [[2, 1], [1, 3]]}),
    ],
)
def test_metrics_with_parameters_agree_with_scipy(blobs, form, metric, params, scipy_params):
    X, truth, y = blobs
    fitted = classifier(metric=metric, metric_params=params).fit(form(X), y)
    expected = graph(cdist(X, X, metric, **scipy_params), y, metric="precomputed")
    assert fitted.model_.adjacency.toarray() == pytest.approx(expected)
    assert fitted.predict(X[::30]).tolist() == truth[::30].tolist()


def test_a_metric_on_sets_takes_counts_but_no_measurements():
    X, y = documents()
    counts = X[:60] * np.random.default_rng(0).integers(1, 9, X[:60].shape)
    options = {"y": y[:60], "metric": "jaccard", "merge_duplicates": False}
    counted, marked = graph(counts, **options), graph(X[:60], **options)
    assert (counted == marked).all()
    with pytest.raises(InputError, match="only asks which values are 0"):
        classifier(metric="jaccard").fit(IRIS, FEW)


def test_minkowski_takes_its_power(blobs):
    X, _, y = blobs
    assert graph(X, y, metric="minkowski", metric_params={"p": 1}) == pytest.approx(graph(X, y, metric="l1"))


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis"])
def test_estimated_metrics_ignore_units_and_constant_columns(blobs, metric):
    X, _, y = blobs
    changed = np.c_[X * [1e9, 1e-9], np.full(90, 0.1)]
    assert graph(changed, y, metric=metric) == pytest.approx(graph(X, y, metric=metric))


@pytest.mark.parametrize(
    ("metric", "params"),
    [
        ("seuclidean", {"V": [1, 0]}),
        ("seuclidean", {"V": [1]}),
        ("seuclidean", {"VI": [1, 1]}),
        ("mahalanobis", {"VI": [[1, 0], [0, -1]]}),
        ("mahalanobis", {"VI": "identity"}),
        ("euclidean", 3),
    ],
)
def test_bad_metric_params_are_named(blobs, metric, params):
    with pytest.raises(InputError, match="metric_params"):
        classifier(metric=metric, metric_params=params).fit(blobs[0], blobs[2])
