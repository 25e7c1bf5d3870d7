import networkx as nx
import numpy as np
import pytest

from pcl_sim import graphs
from pcl_theory import Model


@pytest.mark.parametrize(
    ("name", "n_vertices", "n_edges", "homes"),
    [
        ("path", 5, 4, [0, 4]),
        ("path:2", 2, 1, [0, 1]),
        ("cycle", 6, 6, [0, 3]),
        ("cycle:9", 9, 9, [0, 4]),
        ("two-triangles", 6, 7, [0, 5]),
        ("karate", 34, 78, [0, 33]),
        ("fig1-stand-in", 20, 40, [6, 18]),
    ],
)
def test_built_in_graphs_are_connected_unweighted_and_labelled(name, n_vertices, n_edges, homes):
    graph, labels = graphs.builtin(name)
    assert (len(graph), graph.number_of_edges(), list(labels)) == (n_vertices, n_edges, homes)
    assert nx.is_connected(graph)
    assert set(Model(graph, labels).adjacency.data) == {1}


def test_the_stand_in_has_two_communities_and_a_bridge():
    graph = graphs.fig1_stand_in()
    graph.remove_nodes_from([10, 11, 12])
    assert list(nx.connected_components(graph)) == [set(range(1, 10)), set(range(13, 21))]


def test_the_clustered_example_has_one_label_in_each_class():
    adjacency, labels = graphs.builtin("clustered:200")
    assert (adjacency.shape, list(labels), len(set(labels.values()))) == ((200, 200), [0, 50, 100, 150], 4)


@pytest.mark.parametrize("mixing", [0, 0.1, 0.4, 1])
def test_random_clustered_has_the_degree_and_mixing_asked_for(mixing):
    adjacency, classes = graphs.random_clustered(5002, degree=16, mixing=mixing)
    tails, heads = adjacency.nonzero()
    assert (adjacency != adjacency.T).nnz == 0
    assert not adjacency.diagonal().any()
    assert set(adjacency.data) == {1}
    assert set(np.bincount(classes)) == {1250, 1251}
    # With 40,000 edges, both margins are four standard errors.
    assert adjacency.nnz / 5002 == pytest.approx(16, abs=0.32)
    assert np.mean(classes[tails] != classes[heads]) == pytest.approx(mixing, abs=0.01)


def test_every_pair_has_its_probability():
    generator = np.random.default_rng(0)
    options = {"n_classes": 2, "degree": 2, "mixing": 0.3, "seed": generator}
    shares = np.mean([graphs.random_clustered(6, **options)[0].toarray() for _ in range(1000)], axis=0)
    within = np.kron(np.eye(2), np.ones((3, 3)))
    expected = 0.7 * (within - np.eye(6)) + 0.2 * (1 - within)  # 4.2 edges in 6 pairs, and 1.8 in 9
    assert np.abs(shares - expected).max() < 0.06


def test_a_seed_gives_one_graph():
    first, again, other = (graphs.random_clustered(200, seed=seed)[0] for seed in (1, 1, 2))
    assert (first != again).nnz == 0 < (first != other).nnz


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_vertices": 3}, "n_vertices must be at least 4"),
        ({"n_vertices": 20}, "do not fit"),
        ({"n_classes": 1}, "between classes"),
        ({"degree": -1}, "degree"),
        ({"mixing": 1.5}, "mixing"),
    ],
)
def test_impossible_networks_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        graphs.random_clustered(**options)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("star", "unknown built-in graph"),
        ("karate:5", "fixed size"),
        ("path:1", "at least 2"),
        ("path:x", "whole number"),
        ("path:99999999999", "up to 2,000,000"),
    ],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(ValueError, match=message):
        graphs.builtin(name)
