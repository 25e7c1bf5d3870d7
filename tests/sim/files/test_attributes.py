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


def gexf(links):
    return f"<gexf><graph><nodes>{PAIR}</nodes><edges>{links}</edges></graph></gexf>"


def test_an_attribute_can_name_the_vertices():
    with pytest.raises(ValueError, match="name_attribute='name' or name_attribute='id'"):
        read_graph(CASES / "igraph-names.gml")
    assert list(read_graph(CASES / "igraph-names.gml", name_attribute="id")) == list(range(6))
    assert "n0" in read_graph(CASES / "igraph-names.graphml")  # no id is also a name
    for name, triangle in (("igraph-names.gml", {3, 0, 1}), ("igraph-names.graphml", {"A", "B", "C"})):
        assert triangle in map(set, nx.find_cliques(read_graph(CASES / name, name_attribute="name")))


@pytest.mark.parametrize(
    ("name", "attribute", "message"),
    [
        ("igraph-names.gml", "title", "they have id, name"),
        ("unused-nan.gml", "y", "they have id, label, x"),
        ("edges.csv", "name", "only for gml, graphml"),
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
def test_one_of_several_graphs_must_be_chosen(saved, name, text):
    with pytest.raises(ValueError, match="network="):
        read_graph(saved(text, name))
    assert list(read_graph(saved(text, name), network=1)) == ["a", "b"]
    with pytest.raises(ValueError, match="no network 3"):
        read_graph(saved(text, name), network=3)


def test_a_graph_is_chosen_by_name_or_number(saved):
    file = saved(graphml(PAIR, after='<graph id="small"><node id="c"/></graph>'), "g.graphml")
    assert list(read_graph(file, network="small")) == list(read_graph(file, network="2")) == ["c"]
    file = saved(PROJECT + "*Network two roads\n*Vertices 3\n*Edges\n1 3\n", "g.paj")
    assert edges(read_graph(file, network="two roads")) == expect((1, 3))


@pytest.mark.parametrize("ids", [("", ""), ('id="0"', 'id="0"'), ("", 'id="0"'), ('id="1"', "")])
def test_parallel_edges_add_up_whatever_their_ids(saved, ids):
    both = "".join(EDGE.replace("edge", f"edge {each}") for each in ids)
    for name, text in (("g.graphml", graphml(PAIR + both)), ("g.gexf", gexf(both))):
        assert edges(read_graph(saved(text, name))) == expect(("a", "b", 2))


def test_an_attribute_may_be_called_key(saved):
    edge = '<edge source="a" target="b"><data key="k">3</data></edge>'
    text = graphml(PAIR + edge * 2, '<key id="k" for="edge" attr.name="key" attr.type="int"/>')
    assert edges(read_graph(saved(text, "g.graphml"), weight="key")) == expect(("a", "b", 6))
    text = 'graph [ multigraph 1 node [ id 0 key "a" ] node [ id 1 key "b" ]'
    file = saved(text + " edge [ source 0 target 1 key 3 ]" * 2 + " ]", "g.gml")
    assert edges(read_graph(file, name_attribute="key")) == expect(("a", "b", 2))
    assert edges(read_graph(file, weight="key")) == expect((0, 1, 6))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.graphml", graphml(PAIR + EDGE.replace('"b"', '"zz"'))),
        ("g.graphml", graphml(PAIR + '<edge source="a"/>')),
        ("g.gexf", gexf(EDGE.replace('"a"', '"zz"'))),
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 7 ] ]"),
        ("g.txt", "% sym unweighted\n% 1 3 3\n1 4\n"),
    ],
)
def test_an_edge_to_an_undeclared_vertex_is_refused(saved, name, text):
    with pytest.raises(ValueError, match=r"not declared|undefined target|declares the vertices 1 to 3"):
        read_graph(saved(text, name))


def test_yed_s_labels_can_name_the_vertices(saved):
    drawn = '<data key="g"><y:ShapeNode xmlns:y="y"><y:NodeLabel>Ann</y:NodeLabel></y:ShapeNode></data>'
    file = saved(
        graphml(f'<node id="n0">{drawn}</node>', '<key id="g" yfiles.type="nodegraphics"/>'), "g.xml"
    )
    assert list(read_graph(file, name_attribute="label")) == ["Ann"]


def test_attributes_keep_their_types(tmp_path):
    written = nx.Graph([("a", "b", {"year": 1999, "kind": "road", "lanes": 1})])
    written.add_node("a", age=7, height=1.5, member=False, town="Oslo")
    for write, name in ((nx.write_graphml, "g.graphml"), (nx.write_gexf, "g.gexf")):
        write(written, tmp_path / name)
        graph = read_graph(tmp_path / name)
        assert (graph.nodes["a"].items() >= written.nodes["a"].items(), edges(graph)) == (True, expect("ab"))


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
    with pytest.raises(ValueError, match=f"weight='{name}' or unweighted=True"):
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
    graph = read_graph(saved(text, "g.gexf"))  # from 2020 on, all of it is there
    assert set(graph.edges(data="weight")) == {("a", "b", 2), ("b", "a", 2), ("b", "c", 1)}
    assert graph.nodes["c"]["side"] == "left"


@pytest.mark.parametrize(
    ("name", "text", "weight"),
    [
        ("g.gexf", (CASES / "weight-changes.gexf").read_text(), 7),
        ("g.gexf", gexf("".join(EDGE.replace("/", f' start="{year}"/') for year in (2020, 2021))), 2),
        (
            "g.gexf",
            gexf(EDGE.replace("/>", '><spells><spell end="1"/><spell start="5"/></spells></edge>')),
            1,
        ),
        ("g.net", "*Vertices 2\n1 a [1-*]\n2 b [1-*]\n*Edges\n1 2 4 [2, 5-7]\n", 4),
    ],
)
def test_several_moments_are_merged_only_on_request(saved, name, text, weight):
    with pytest.raises(ValueError, match=r"changes with time.*layer='all'"):
        read_graph(saved(text, name))
    assert edges(read_graph(saved(text, name), layer="all")) == expect(("a", "b", weight))


def test_pajek_s_names_hold_escapes_and_brackets(saved):
    file = saved('*Vertices 3\n1 "&#34;x&#34; [2001]"\n2 "R&notes &amp; [2002]"\n3 "&#321;"\n', "g.net")
    assert list(read_graph(file)) == ['"x" [2001]', "R&notes & [2002]", "Ł"]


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
    file = saved('*Vertices 3\n*Edges :1 "likes"\n1 2\n*Edges\n2: 2 3 4\n', "g.net")
    for layer in (None, 3):
        with pytest.raises(ValueError, match=r"relations 1, 2.*layer='all'"):
            read_graph(file, layer=layer)
    assert edges(read_graph(file, layer="all")) == expect((1, 2), (2, 3, 4))
    assert edges(read_graph(file, layer="likes")) == expect((1, 2))
    assert edges(read_graph(file, layer=2)) == expect((2, 3, 4))
    assert edges(read_graph(saved('*Vertices 2\n*Edges :1 "likes"\n1 2\n', "g.net"))) == expect((1, 2))


def test_a_pajek_matrix_that_is_cut_short(saved):
    with pytest.raises(ValueError, match="2 rows of 2"):
        read_graph(saved("*Vertices 2\n*Matrix\n0 1\n", "g.net"))


def test_names_must_tell_the_vertices_apart(saved):
    file = saved((CASES / "igraph-names.gml").read_text().replace('"5"', '"4"'), "g.gml")
    with pytest.raises(ValueError, match="share a value"):
        read_graph(file, name_attribute="name")


def test_the_partition_of_another_network_is_passed_over(saved):
    file = saved("*Partition other\n*Vertices 2\n8\n9\n" + PROJECT, "g.paj")
    graph = read_graph(saved(file.read_text() + "*Network pair\n*Vertices 2\n", "h.paj"), network="club")
    assert read_labels(file, graph) == dict(zip("ABCDEF", "111222", strict=True))
