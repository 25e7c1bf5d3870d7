from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import io

from pcl_sim.files import read_graph, read_labels
from pcl_sim.files.graph_files import read_edges
from pcl_theory import InputError, Model
from tests.examples import data_file
from tests.sim.files.habits import CASES

pytestmark = pytest.mark.filterwarnings("error")

WRITERS = {"g.gml": nx.write_gml, "g.graphml": nx.write_graphml, "g.net": nx.write_pajek}
WRITERS |= {"g.gml.gz": nx.write_gml, "g.gexf": nx.write_gexf}
MTX = "%%MatrixMarket matrix coordinate "
GML_PAIR = 'graph [ node [ id 0 label "a" ] node [ id 1 label "b" ] {} ]'
GML_EDGE = "edge [ source 0 target 1 {} ] "


def example(kind):
    graph = kind()
    graph.add_weighted_edges_from([("São Paulo", "007", 0.5), ("007", "NA", 1e-5), ("NA", "NA", 3.0)])
    graph.add_node("alone")
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("name", WRITERS)
def test_names_weights_loops_and_direction_survive(tmp_path, name, kind):
    WRITERS[name](example(kind), tmp_path / name)
    graph = read_graph(tmp_path / name)
    assert (type(graph), list(graph)) == (kind, list(example(kind)))
    assert np.array_equal(nx.to_numpy_array(graph), nx.to_numpy_array(example(kind)))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_the_command_line_gets_the_model_that_python_gets(tmp_path, kind):
    nx.write_graphml(example(kind), tmp_path / "g.graphml")
    arcs = read_edges(tmp_path / "g.graphml").arcs()
    assert Model(arcs, {"007": "red"}) == Model(example(kind), {"007": "red"})


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_matrix_market_numbers_from_one(tmp_path, kind, dense):
    matrix = nx.to_scipy_sparse_array(example(kind))
    io.mmwrite(tmp_path / "g.mtx", matrix.toarray() if dense else matrix)
    graph = read_graph(tmp_path / "g.mtx")
    assert list(graph) == [1, 2, 3, 4]
    assert np.array_equal(nx.to_numpy_array(graph), matrix.toarray())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n% note\n3 3 2\n2 1\n3 2\n"),
        ("g.net", "% note\n*Vertices 3\n\n*Edges\n1 2 c Red\n2 3 1\n"),
        ("g.net", "*vertices 3\n*edgeslist\n2 1 3\n"),
        ("g.gml", "graph [\nnode [ id 1 ]\nnode [ id 2 ]\nnode [ id 3 ]\n# note\n{}]"),
    ],
)
def test_a_byte_order_mark_crlf_and_comments_change_nothing(saved, name, text):
    text = text.format("edge [ source 1 target 2 ]\nedge [ source 2 target 3 ]\n")
    graph = read_graph(saved("\ufeff" + text.replace("\n", "\r\n"), name))
    assert list(graph.edges(data="weight")) == [(1, 2, 1), (2, 3, 1)]


def test_pajek_edges_after_arcs_go_both_ways(saved):
    graph = read_graph(saved("*Vertices 3\n*Arcs\n1 2 1/3\n*Edges\n2 3 2\n", "g.net"))
    assert list(graph.edges(data="weight")) == [(1, 2, Fraction(1, 3)), (2, 3, 2), (3, 2, 2)]


@pytest.mark.parametrize(
    ("name", "vertices", "weight"),
    [
        ("equal-edge-ids.gexf", ["a", "b", "c"], 2),
        ("missing-edge-id.graphml", ["a", "b"], 2),
        ("attribute-named-key.gexf", ["a", "b", "c"], 1),
        ("konect-isolated.txt", [1, 2, 3, 4, 5], 2),
        ("carriage-return.xlsx", ["a", "b", "c"], 3),
        ("strict.xlsx", ["a", "b", "c"], 3),
        ("quote.net", ["a", 'b "x"'], 1),
    ],
)
def test_a_file_is_read_as_its_format_says(name, vertices, weight):
    graph = read_graph(CASES / name)
    assert (list(graph), graph.size(weight="weight")) == (vertices, weight)


@pytest.mark.parametrize("name", ["undeclared-vertex.graphml", "letter-case.csv"])
def test_a_file_with_two_readings_is_refused(name):
    with pytest.raises(InputError):
        read_graph(CASES / name)


def test_a_pajek_matrix(saved):
    graph = read_graph(saved('*Vertices 2\n1 "a b"\n2 c\n*Matrix\n0 2\n0 0\n', "g.net"))
    assert list(graph.edges(data="weight")) == [("a b", "c", 2)]


def test_vertices_that_share_a_label_stay_apart(saved):
    with pytest.warns(UserWarning, match="named by their ids"):
        assert list(read_graph(saved('*Vertices 2\n1 "a"\n2 "a"\n*Edges\n1 2\n', "g.net"))) == [1, 2]


def test_parallel_edges_add_up_only_in_a_multigraph(saved):
    twice = GML_EDGE.format("") * 2
    assert read_graph(saved(GML_PAIR.format("multigraph 1 " + twice), "g.gml"))["a"]["b"]["weight"] == 2
    with pytest.warns(UserWarning, match="repeated edge once"):
        assert read_graph(saved(GML_PAIR.format(twice), "g.gml"))["a"]["b"]["weight"] == 1


def test_weights_under_another_name(saved):
    file = saved(GML_PAIR.format(GML_EDGE.format("value 1e-05")), "g.gml")
    with pytest.raises(ValueError, match="weight='value' or unweighted=True"):
        read_graph(file)
    assert read_graph(file, unweighted=True)["a"]["b"]["weight"] == 1
    assert read_graph(file, weight="value")["a"]["b"]["weight"] == 1e-5
    with pytest.raises(ValueError, match="no edge has the attribute 'cost'"):
        read_graph(file, weight="cost")


def test_arcs_can_be_made_undirected_but_not_the_reverse(saved):
    assert not read_graph(saved("*Vertices 2\n*Arcs\n1 2\n2 1\n", "g.net"), directed=False).is_directed()
    with pytest.raises(ValueError, match="says that its edges are undirected"):
        read_graph(saved("*Vertices 2\n*Edges\n1 2\n", "g.net"), directed=True)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.gml", "graph [ node [ id 0 ", "not valid GML"),
        ("g.gml", "graph [ ]", "no vertices"),
        ("g.gml", GML_PAIR.format(GML_EDGE.format("weight -2")), "from a to b.*negative"),
        ("g.graphml", "<graphml><graph>", "not valid GraphML"),
        ("g.net", "1 2\n", r"line 1.*\*Vertices"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "line 3.*from 1 to 2"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 heavy\n", "line 3.*'heavy'"),
        ("g.net", "*Vertices 9999999999\n", "at most 20,000,000"),
        ("g.mtx", "1 2\n", "not valid Matrix Market"),
        ("g.mtx", MTX + "real general\n2 3 1\n1 2 1\n", "square"),
        ("g.mtx", MTX + "real general\n2 2 1\n1 2 0,5\n", "line 3"),
        ("g.mtx", MTX + "real general\n2 2 1\n1 2 nan\n", "line 3.*finite"),
        ("g.mtx", MTX + "real general\n2 2 2\n1 2 1\n", "not valid Matrix Market"),
        ("g.mtx", MTX + "real general\n2 2 99999999999\n1 2 1\n", "too short"),
        ("g.mtx", MTX + "complex general\n2 2 1\n1 2 1 1\n", "must be real"),
        ("g.xlsx", "PK", "save the sheet as CSV"),
    ],
)
def test_a_malformed_file_is_refused(saved, name, text, message):
    with pytest.raises(ValueError, match=message):
        read_graph(saved(text, name))


@pytest.mark.parametrize(
    ("name", "n_vertices", "n_edges", "first"),
    [
        ("cora.cites", 2708, 5278, 35),
        ("cora_edgelist.txt", 2708, 5278, 0),
        ("dolphins.gml", 62, 159, "Beak"),
        ("dolphins.net", 62, 159, "Beak"),
        ("football.gml", 115, 613, "BrighamYoung"),
        ("karate.graphml", 34, 78, 1),
        ("karate.mtx", 34, 78, 1),
        ("polbooks.gml", 105, 441, "1000 Years for Revenge"),
    ],
)
def test_published_graphs(name, n_vertices, n_edges, first):
    graph = read_graph(data_file(f"graphs/{name}"), repeated_edges="once")
    assert (len(graph), graph.number_of_edges(), next(iter(graph))) == (n_vertices, n_edges, first)


def test_published_labels():
    labels = read_labels(data_file("graphs/cora_labels.txt"), range(2708))
    assert (len(labels), len(set(labels.values())), labels[4]) == (2708, 7, "3")
