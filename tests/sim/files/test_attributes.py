"""What GML, GraphML, GEXF and Pajek files hold besides plain vertices and edges."""

import networkx as nx
import pytest

from pcl_sim.files import read_graph, read_labels
from tests.sim.files.habits import CASES
from tests.sim.files.test_edge_lists import edges, expect

pytestmark = pytest.mark.filterwarnings("error")

PAIR = '<node id="a"/><node id="b"/>'
EDGE = '<edge source="a" target="b"/>'
PROJECT = (CASES / "project.paj").read_text()


def graphml(body, keys="", after=""):
    return f'<graphml>{keys}<graph edgedefault="undirected">{body}</graph>{after}</graphml>'


def test_an_attribute_can_name_the_vertices():
    for name, triangle in (("igraph-names.gml", {3, 0, 1}), ("igraph-names.graphml", {"A", "B", "C"})):
        with pytest.warns(UserWarning, match="name_attribute='name'"):
            by_id = read_graph(CASES / name)
        assert list(read_graph(CASES / name, name_attribute="id")) == list(by_id)
        assert triangle in map(set, nx.find_cliques(read_graph(CASES / name, name_attribute="name")))


@pytest.mark.parametrize(
    ("name", "attribute", "message"),
    [
        ("igraph-names.gml", "title", "they have id, name"),
        ("unused-nan.gml", "y", "they have id, label, x"),
        ("edges.csv", "name", "no attributes"),
    ],
)
def test_an_attribute_that_cannot_name_them(name, attribute, message):
    with pytest.raises(ValueError, match=message):
        read_graph(CASES / name, name_attribute=attribute)


@pytest.mark.parametrize("kind", ['yfiles.foldertype="folder"', 'yfiles.foldertype="group"', ""])
def test_a_nested_graph_is_part_of_the_whole(saved, kind):
    text = (CASES / "yed-folder.graphml").read_text().replace('yfiles.foldertype="folder"', kind)
    graph = read_graph(saved(text, "g.graphml"))
    assert list(graph) == ["n0", "n1", "n1::n0", "n1::n1", "n1::n2"]
    assert list(graph.edges) == [("n0", "n1::n0"), ("n1::n0", "n1::n1"), ("n1::n1", "n1::n2")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.graphml", graphml(PAIR + EDGE, after='<graph><node id="c"/></graph>')),
        ("g.paj", "*Network one\n*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n*Network two\n*Vertices 3\n"),
        ("g.gml", 'graph [ node [ id 0 label "a" graph [ node [ id 5 ] ] ] node [ id 1 label "b" ] ]'),
    ],
)
def test_a_further_graph_is_pointed_out(saved, name, text):
    with pytest.warns(UserWarning, match="first of 2|nested"):
        assert list(read_graph(saved(text, name))) == ["a", "b"]


@pytest.mark.parametrize("scope", ['for="edge"', 'for="all"', ""])
def test_defaults_of_every_scope(saved, scope):
    key = f'<key id="w" {scope} attr.name="weight" attr.type="double"><default>2.5</default></key>'
    assert edges(read_graph(saved(graphml(PAIR + EDGE, key), "g.graphml"))) == expect(("a", "b", 2.5))
    text = (CASES / "vertex-default.graphml").read_text().replace('for="node"', scope.replace("edge", "node"))
    sides = read_graph(saved(text, "g.graphml")).nodes(data="side")
    assert dict(sides) == {"a": "left", "b": "mid", "c": "right"}


def test_an_edge_may_state_its_own_direction(saved):
    text = graphml(PAIR + '<node id="c"/>' + EDGE + '<edge source="b" target="c" directed="true"/>')
    assert set(read_graph(saved(text, "g.graphml")).edges) == {("a", "b"), ("b", "a"), ("b", "c")}


def test_odd_values_in_an_unused_attribute(saved):
    assert edges(read_graph(CASES / "unused-nan.gml")) == expect("ab")
    text = (CASES / "unused-nan.gml").read_text()
    assert edges(read_graph(saved(text.replace("NaN", "nan").replace("Inf", "-inf"), "g.gml"))) == expect(
        "ab"
    )
    with pytest.raises(ValueError, match="'nan' is not a finite number"):
        read_graph(saved(text.replace("target 1", "target 1 weight NaN"), "g.gml"))
    body = '<node id="a"><data key="x">NA</data></node><node id="b"/>' + EDGE
    text = graphml(body, '<key id="x" for="node" attr.type="int"><default/></key>')
    assert edges(read_graph(saved(text, "g.graphml"))) == expect("ab")


@pytest.mark.parametrize("name", ["cost", "label"])
def test_numbers_saved_as_text_may_be_the_weights(saved, name):
    key = f'<key id="k" for="edge" attr.name="{name}" attr.type="string"/>'
    file = saved(
        graphml(PAIR + '<edge source="a" target="b"><data key="k">7</data></edge>', key), "g.graphml"
    )
    with pytest.warns(UserWarning, match=f"weight='{name}'"):
        read_graph(file)
    assert edges(read_graph(file, weight=name)) == expect(("a", "b", 7))


@pytest.mark.parametrize("namespace", ["www.gexf.net/1.2draft", "gexf.net/1.3", "www.gexf.net/1.3"])
def test_gexf_of_any_version(saved, namespace):
    text = (CASES / "path.gexf").read_text().replace("www.gexf.net/1.2draft", namespace)
    assert edges(read_graph(saved(text, "g.gexf"))) == expect((0, 1), (1, 2))


def test_gexf_with_labels_defaults_nesting_and_times(saved):
    text = """<gexf xmlns="http://gexf.net/1.3"><graph mode="dynamic">
    <attributes class="node"><attribute id="0" title="side" type="string"><default>left</default></attribute>
    <attribute id="1" title="born" type="date"/></attributes>
    <nodes><node id="0" label="a"><attvalues><attvalue for="1" value="2001-01-01"/></attvalues>
    <nodes><node id="1" label="b"/></nodes><edges><edge source="0" target="1" weight="2"/></edges></node>
    <node id="2" label="c"/></nodes>
    <edges><edge source="1" target="2" type="directed" start="2020"/></edges></graph></gexf>"""
    with pytest.warns(UserWarning, match="all times as one graph"):
        graph = read_graph(saved(text, "g.gexf"))
    assert set(graph.edges(data="weight")) == {("a", "b", 2), ("b", "a", 2), ("b", "c", 1)}
    assert graph.nodes["c"]["side"] == "left"


def test_a_pajek_project_and_its_partitions(saved):
    graph = read_graph(CASES / "project.paj")
    assert edges(graph) == expect("AB", "BC", "AC", "CD", "DE", "EF", "DF")
    sides = dict(zip("ABCDEF", "111222", strict=True))
    assert dict(graph.nodes(data="side")) == sides
    assert read_labels(CASES / "project.paj", graph) == read_labels(CASES / "partition.clu", graph) == sides
    file = saved(
        PROJECT + "*Vector age\n*Vertices 6\n" + "0.5\n" * 6 + "*Partition a b\n*Vertices 6\n" + "7\n" * 6
    )
    with pytest.raises(ValueError, match=r"label_column=.*'side', 'a b'"):
        read_labels(file, graph)
    assert read_labels(file, graph, label_column="a b") == dict.fromkeys("ABCDEF", "7")
    with pytest.raises(ValueError, match="partition has 6 vertices, and the graph 2"):
        read_labels(CASES / "partition.clu", "AB")


def test_pajek_s_two_mode_matrices_and_signed_lists():
    graph = read_graph(CASES / "two-mode-matrix.net")
    assert (graph.is_directed(), edges(graph)) == (False, expect("ax", "bx", "by"))
    assert edges(read_graph(CASES / "signed-list.net")) == expect("ab", "ac")


def test_pajek_s_relations_are_not_merged_in_silence(saved):
    with pytest.warns(UserWarning, match="2 relations"):
        graph = read_graph(saved('*Vertices 3\n*Edges :1 "likes"\n1 2\n*Edges\n2: 2 3 4\n', "g.net"))
    assert edges(graph) == expect((1, 2), (2, 3, 4))


def test_a_pajek_matrix_that_is_cut_short(saved):
    with pytest.raises(ValueError, match="2 rows of 2"):
        read_graph(saved("*Vertices 2\n*Matrix\n0 1\n", "g.net"))


def test_names_must_tell_the_vertices_apart(saved):
    file = saved((CASES / "igraph-names.gml").read_text().replace('"5"', '"4"'), "g.gml")
    with pytest.raises(ValueError, match="share a value"):
        read_graph(file, name_attribute="name")


def test_the_partition_of_another_network_is_passed_over(saved):
    file = saved("*Partition other\n*Vertices 2\n8\n9\n" + PROJECT, "g.paj")
    with pytest.warns(UserWarning, match="first of 2"):
        graph = read_graph(saved(file.read_text() + "*Network pair\n*Vertices 2\n", "h.paj"))
    assert read_labels(file, graph) == dict(zip("ABCDEF", "111222", strict=True))
