import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.exceptions import NotFittedError

from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim.plots import plot_classes
from pcl_sim.plots.graph import vertex_places

pytestmark = pytest.mark.filterwarnings("ignore::pcl_sim.learn.UnreachedWarning")

Y = ["$5^$", *[None] * 10, "_b"]
FEATURES = np.random.default_rng(0).normal(size=(12, 4))


def drawn(classifier, **options):
    ax = plot_classes(classifier, Figure().subplots(), **options)
    ax.figure.draw_without_rendering()
    return ax


def rows_drawn(ax):
    return sum(len(collection.get_offsets()) for collection in ax.collections)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("X", [FEATURES, FEATURES[:, :2], FEATURES[:, :1], 0 * FEATURES])
def test_every_row_is_drawn_once(X, form):
    assert rows_drawn(drawn(Classifier(n_runs=2).fit(form(X), Y))) == 12


def test_users_text_stays_text():
    ax = drawn(Classifier(n_runs=2).fit(pd.DataFrame(FEATURES[:, :2], columns=["$a^$", "b"]), Y))
    assert [text.get_text() for text in ax.get_legend().texts] == [r"\$5^\$", "\u200b_b", "labelled"]
    assert ax.get_xlabel() == r"\$a^\$"


def test_a_graph_is_laid_out_and_unreached_vertices_are_marked():
    graph = nx.to_numpy_array(nx.disjoint_union(nx.path_graph(12), nx.path_graph(3)))
    ax = drawn(Classifier(affinity="precomputed", random_state=0).fit(graph, [*Y, None, None, None]))
    assert rows_drawn(ax) == 15
    assert (ax.collections[-1].get_label(), len(ax.collections[-1].get_offsets())) == ("not reached", 3)


def test_refusals():
    with pytest.raises(NotFittedError):
        drawn(Classifier())
    with pytest.raises(ValueError, match=r"shape \(12, 2\)"):
        drawn(Classifier(n_runs=2).fit(FEATURES, Y), points=FEATURES)


def test_a_large_graph_s_communities_lie_apart_and_fill_the_plot():
    graph = nx.random_partition_graph([3000, 3000, 1, 1], 0.003, 0, seed=0)
    graph.add_edges_from((i, 3000 + i) for i in range(1000))
    y = np.full(len(graph), -1)
    y[[0, 3000]] = 0, 1
    fitted = Classifier(affinity="precomputed", n_runs=1, random_state=0)
    ax = drawn(fitted.fit(nx.to_scipy_sparse_array(graph), y))
    assert rows_drawn(ax) == len(graph)
    one, other = np.split(vertex_places(fitted.model_)[:6000], 2)
    gap = np.linalg.norm(one.mean(axis=0) - other.mean(axis=0))
    assert gap > 4 * max(*one.std(axis=0), *other.std(axis=0))
    assert gap > 0.2 * np.ptp(ax.get_xlim())
