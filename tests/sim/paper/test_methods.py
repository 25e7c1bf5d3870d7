import networkx as nx
import numpy as np
import pytest

from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim import summarize
from pcl_sim.paper import datasets, methods
from pcl_sim.paper.datasets import partly_labelled
from pcl_theory import solve


def test_the_error_of_single_runs_is_that_of_the_exact_law():
    classes = np.array([1, 1, 1, 0, 0])
    model = methods.paper_model(nx.path_graph(5), classes, np.array([0, 4]))
    laws = {vertex: solve(model, 3).prediction(vertex) for vertex in (1, 2, 3)}
    right = sum(law.prob(int(classes[vertex])) + law.prob(None) / 2 for vertex, law in laws.items()) / 3
    measured = methods.run_error(summarize(model, 3, runs=40_000, seed=0), classes)
    assert measured == pytest.approx(float(100 * (1 - right)), abs=1)


def test_the_two_columns_are_the_classifiers_two_settings():
    (X, classes), labelled = datasets.two_clusters(0), np.array([0, 50])
    y, model = (
        partly_labelled(classes, labelled),
        methods.paper_model(methods.plain_graph(X, 5), classes, labelled),
    )
    assert Classifier.paper().fit(X, y).model_ == model
    assert Classifier(affinity="precomputed").fit(model.adjacency, y).model_ == methods.with_our_defaults(
        model
    )


@pytest.mark.parametrize("peer", methods.PEERS)
def test_peers_use_the_graph_and_leave_it_alone(peer):
    graph = nx.to_scipy_sparse_array(nx.path_graph(6), dtype=float)
    predicted = methods.graph_peer_predictions(peer, graph, np.array([1, -1, -1, -1, -1, 0]))
    assert (predicted.tolist(), set(graph.data)) == ([1, 1, 1, 0, 0, 0], {1})


def test_label_spreading_on_our_graph_answers_for_merged_rows():
    X, y = np.array([[0], [1], [1], [1], [10], [11]]), np.array([1, -1, -1, -1, -1, 0])
    fitted = Classifier(n_neighbors=1, random_state=0).fit(X, y)
    assert fitted.model_.n_vertices == 4
    assert methods.same_graph_predictions(fitted, y).tolist() == [1, 1, 1, 1, 0, 0]
