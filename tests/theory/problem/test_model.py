import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from pcl_theory import Model, Rules, solve
from tests.examples import path, tangle

LINE = nx.path_graph(3)


def test_defaults_are_the_papers():
    model = path()
    assert (model.lam, model.delta, model.energy_range) == (Fraction(3, 5), Fraction(7, 100), (0, 1))
    assert model.rules == Rules(ties="nobody", energy="after", reanimation="territory", teams="rivals")
    assert len(set(Rules.all())) == 16


def test_names_are_kept_and_particles_are_numbered_by_the_labels():
    graph = nx.path_graph(["007", ("a", 1), "São Paulo", 7])
    model = Model(graph, {7: "b", "007": "a", "São Paulo": "b"}, starts=[("a", 1), 7, 7])
    assert model.vertices == ("007", ("a", 1), "São Paulo", 7)
    assert (model.homes, model.starts, model.classes) == ((3, 0, 2), (1, 3, 3), ("b", "a"))
    assert model.columns == (0, 1, 2)
    assert model.replace(rules=Rules(teams="shared")).columns == (0, 1, 0)


@pytest.mark.parametrize(
    "form", [np.array, np.float32, np.ndarray.tolist, sparse.csr_array, sparse.coo_matrix, nx.DiGraph]
)
def test_every_form_of_a_graph_gives_the_same_exact_weights(form):
    model = Model(form(np.array([[0.1, 1 / 3, 0], [0, 0, 2], [0, 0, 0]])), {0: "a"})
    rows = [dict(model.exact_weights(i)) for i in range(3)]
    assert rows == [{0: Fraction(1, 10), 1: Fraction(1, 3)}, {2: 2}, {2: 1}]
    assert np.allclose(model.adjacency.toarray(), [[0.1, 1 / 3, 0], [0, 0, 2], [0, 0, 1]])


def test_parallel_edges_add_up_exactly_and_a_loop_counts_once():
    graph = nx.MultiGraph([(0, 1, {"weight": 0.1}), (0, 1, {"weight": 0.2}), (0, 0, {"weight": 5}), (1, 2)])
    assert Model(graph, {0: "a"}).exact_weights(0) == {0: 5, 1: Fraction(3, 10)}
    assert Model(graph, {0: "a"}, weight=None).exact_weights(1) == {0: 2, 2: 1}


def test_a_zero_weight_is_no_edge():
    model = Model(nx.Graph([(0, 1, {"weight": 0}), (1, 2)]), {2: "a"})
    assert model.adjacency.toarray().tolist() == [[1, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_a_model_cannot_be_changed_even_through_its_graph():
    matrix = sparse.csr_array(np.ones((2, 2)))
    model = Model(matrix, {0: "a"})
    matrix.data[:] = 7
    assert model.exact_weights(0) == {0: 1, 1: 1}
    with pytest.raises(AttributeError, match="replace"):
        model.lam = 1
    with pytest.raises(ValueError, match="read-only"):
        model.adjacency.data[0] = 2


def test_models_are_values():
    model = tangle(starts=[1, 2, 2])
    copy = pickle.loads(pickle.dumps(model))
    assert copy == model == model.replace()
    assert hash(copy) == hash(model)
    assert model != model.replace(lam=0)
    assert path() != Model(nx.cycle_graph(5), path().labels)
    assert solve(copy, 2).states() == solve(model, 2).states()


@pytest.mark.parametrize(
    ("graph", "labels", "options", "message"),
    [
        ([[0, -1], [1, 0]], {0: "a"}, {}, "from 0 to 1 is negative"),
        ([[0, 1], [np.nan, 0]], {0: "a"}, {}, "from 1 to 0 is NaN"),
        ([[0, 1], [np.nan, 0]], {0: "a"}, {"weight": None}, "from 1 to 0 is NaN"),
        (nx.Graph([("x", "y", {"weight": np.inf})]), {"x": "a"}, {}, "from 'x' to 'y' is infinite"),
        (nx.Graph([("x", "y", {"weight": "heavy"})]), {"x": "a"}, {}, "from 'x' to 'y' must be a finite"),
        (np.full((2, 2), 1e308), {0: "a"}, {}, "overflow"),
        (np.ones((2, 3)), {0: "a"}, {}, r"square, not of shape \(2, 3\)"),
        ([[0, 1], [1]], {0: "a"}, {}, "square"),
        (nx.Graph(), {0: "a"}, {}, "no vertices"),
        (LINE, {}, {}, "no labels"),
        (LINE, {"0": "a"}, {}, "unknown vertex '0'"),
        (LINE, {0: None}, {}, "None is not a class"),
        (LINE, {0: np.nan}, {}, "nan is not a class"),
        (LINE, {0: "a"}, {"lam": 1.5}, r"\[0, 1\], not 1.5"),
        (LINE, {0: "a"}, {"delta": 0}, "greater than 0"),
        (LINE, {0: "a"}, {"energy_range": (1, 1)}, "ωmin < ωmax"),
        (LINE, {0: "a"}, {"energy_range": 1}, "a pair"),
        (LINE, {0: "a"}, {"starts": [9]}, "unknown vertex 9"),
        (LINE, {0: "a"}, {"starts": [0, 1]}, "one vertex per particle"),
    ],
)
def test_a_bad_value_is_named(graph, labels, options, message):
    with pytest.raises(ValueError, match=message):
        Model(graph, labels, **options)


@pytest.mark.parametrize(
    ("graph", "labels", "options", "message"),
    [
        ("karate.gml", {0: "a"}, {}, "read_graph"),
        (np.eye(2) * 1j, {0: "a"}, {}, "real numbers"),
        (LINE, [0, 2], {}, "map vertices to classes"),
        (LINE, {0: ["a"]}, {}, "hashable"),
        (LINE, {0: "a"}, {"rules": "first"}, "must be a Rules"),
        (LINE, {0: "a"}, {"lam": None}, "must be a number"),
        (LINE, {0: "a"}, {"starts": 1}, "one vertex per particle"),
        (LINE, {0: "a", 2: "b"}, {"starts": {0: 1, 2: 1}}, "one vertex per particle"),
        (LINE, {0: "a", 2: "b"}, {"starts": {0, 1}}, "one vertex per particle"),
    ],
)
def test_a_bad_type_is_named(graph, labels, options, message):
    with pytest.raises(TypeError, match=message):
        Model(graph, labels, **options)


def test_an_unknown_rule_lists_the_choices():
    with pytest.raises(ValueError, match="'nobody' or 'first', not 'random'"):
        Rules(ties="random")


def test_an_edge_attribute_that_no_edge_has_is_not_read_as_all_ones():
    graph = nx.Graph([(0, 1, {"strength": 2}), (1, 2)])
    assert Model(graph, {0: "a"}, weight="strength").exact_weights(1) == {0: 2, 2: 1}
    with pytest.raises(ValueError, match="no edge has the attribute 'strenght'"):
        Model(graph, {0: "a"}, weight="strenght")


@pytest.mark.parametrize(
    ("weights", "meant"),
    [
        (("1/3", 1 / 6), (Fraction(1, 3), Fraction(1, 6))),
        ((2**60 + 1, 0.5), (2**60 + 1, Fraction(1, 2))),
        ((np.float32(0.1), 0.5), (Fraction(1, 10), Fraction(1, 2))),
    ],
)
def test_a_weight_in_a_list_does_not_depend_on_the_types_beside_it(weights, meant):
    model = Model([[0, *weights], [1, 0, 0], [1, 0, 0]], {0: "red"})
    assert tuple(model.exact_weights(0).values()) == meant


def test_replacing_the_weight_needs_the_graph():
    graph = nx.Graph([(0, 1, {"weight": 5})])
    model = Model(graph, {0: "red"})
    with pytest.raises(ValueError, match="weight=None needs the graph"):
        model.replace(weight=None)
    assert model.replace(graph=graph, weight=None).exact_weights(0) == {1: 1}


def test_a_masked_weight_is_no_edge():
    matrix = np.ma.masked_equal([[9, 1, 9], [1, 9, 2], [9, 2, 9]], 9)
    assert Model(matrix, {0: "red"}).adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 2], [0, 2, 0]]
