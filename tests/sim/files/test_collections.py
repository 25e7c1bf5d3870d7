"""Lists as KONECT, SNAP and networkx write them, and formats that are no lists."""

import io
import pickle
import tarfile
import warnings
import zipfile

import networkx as nx
import pytest

from pcl_sim.files import read_graph, read_labels, read_table, write_csv
from tests.examples import data_file
from tests.sim.files.habits import CASES
from tests.sim.files.test_edge_lists import edges, expect

pytestmark = pytest.mark.filterwarnings("error")

TRIANGLES = expect((1, 2), (1, 3), (2, 3), (1, 4), (4, 5), (4, 6), (5, 6))


def test_a_two_mode_graph_has_two_sides():
    with pytest.warns(UserWarning, match=r"second column is named 3 \+ j"):
        graph = read_graph(CASES / "konect-two-mode.txt")
    assert (list(graph), edges(graph)) == ([1, 2, 3, 4, 5], expect((1, 4), (2, 4), (3, 4), (3, 5)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% bip unweighted\n% 2 9 2\n1 1\n2 2\n", [(1, 10), (2, 11)]),
        ("%bip\n0 0\n1 0\n", [(0, 2), (1, 2)]),
        ("\ufeff% bip positive\r\n1 1 1 1082040961\r\n1 1 1 1082040999\r\n", [(1, 2, 2)]),
        ("% bip posweighted\n1 2 5\n2 1 3\n", [(1, 4, 5), (2, 3, 3)]),
        ("% bip unweighted\n% 2 2 9\n1 3\n2 4\n", [(1, 5), (2, 6)]),
    ],
)
def test_other_two_mode_graphs(saved, text, expected):
    with pytest.warns(UserWarning, match="two-mode"):
        assert edges(read_graph(saved(text))) == expect(*expected)


@pytest.mark.parametrize("name", ["konect-directed.txt", "snap-directed.txt"])
def test_a_stated_direction_holds_unless_overruled(name):
    graph = read_graph(CASES / name)
    assert (graph.is_directed(), graph.number_of_edges()) == (True, 4)
    assert not read_graph(CASES / name, directed=False).is_directed()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% sym unweighted\n1 2 1 1082040961\n2 3 1 1082040962\n", [(1, 2), (2, 3)]),
        ("% sym positive\n1 2\n2 1\n2 3\n", [(1, 2, 2), (2, 3)]),
        ("% sym multiposweighted\n1 2 0.5\n1 2 2\n", [(1, 2, 2.5)]),
        ("% bip unweighted\n1 3\n2 3\n", [(1, 3), (2, 3)]),
        ("# Undirected graph: a.txt\n1 2\n", [(1, 2)]),
        ("% symbols of roads\n1 2\n", [(1, 2)]),
    ],
)
def test_what_else_a_first_line_states(saved, text, expected):
    graph = read_graph(saved(text))
    assert (graph.is_directed(), edges(graph)) == (False, expect(*expected))


@pytest.mark.parametrize(
    ("kind", "sizes", "last"), [("sym", "5 5", 5), ("asym", "4 4", 4), ("bip", "3 4", 7)]
)
def test_konect_counts_its_isolated_vertices(saved, kind, sizes, last):
    with warnings.catch_warnings(action="ignore"):  # the note on the second side
        assert list(read_graph(saved(f"% {kind} unweighted\n% 1 {sizes}\n1 2\n"))) == list(range(1, last + 1))


@pytest.mark.parametrize("kind", ["weighted", "multiweighted"])
def test_konect_s_ratings_are_no_weights(saved, kind):
    with pytest.warns(UserWarning, match="holds no weights"):
        assert edges(read_graph(saved(f"% sym {kind}\n1 2 5\n2 3 -1\n3 4 0\n"))) == expect(
            (1, 2), (2, 3), (3, 4)
        )
    assert edges(read_graph(saved(f"% sym {kind}\n1 2 5\n"), weight=3)) == expect((1, 2, 5))


@pytest.mark.parametrize(
    "weights",
    [
        (1_000_000_000, 2_000_000_000),
        (1_500_000_000, 3_141_592_653),
        (12, 1_600_000_123),
        (1900, 2000),
        (1999, 1999),
        (1999.5, 2001.25),
        (19_345_678, 20_987_654),
        (123_456, 7_654_321),
        (2**53 + 1, 2**60),
    ],
)
def test_large_weights_are_no_times(saved, weights):
    file = saved("a b {}\nb c {}\n".format(*weights))
    assert tuple(edges(read_graph(file)).values()) == weights


def test_edges_that_come_and_go_are_refused(saved):
    with pytest.raises(ValueError, match="KONECT dynamic"):
        read_graph(saved("% sym dynamic\n1 2 +1 5\n1 2 -1 6\n"))


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "timestamps.txt").read_text(),
        "1 2 1600000000\n2 3 1600000500\n1 3 1600009000\n",
        "1 2 1600041600\n2 3 1600128000\n",
        "1 2 1082040961000\n2 3 1082155839000\n",
        "1 2 1289241911.72\n2 3 1289241941.53\n",
        "1 2 20240131\n2 3 20240201\n",
        "1 2 1999\n2 3 2004\n",
    ],
)
def test_times_are_no_weights_unless_named(saved, text):
    with pytest.raises(ValueError, match=r"look like times.*weight=3 or unweighted=True"):
        read_graph(saved(text))
    assert set(edges(read_graph(saved(text), unweighted=True)).values()) == {1}
    assert min(edges(read_graph(saved(text), weight=3)).values()) > 1900


@pytest.mark.parametrize("header", ["u,v,t", "u,v,day", "u,v,layer"])
def test_steps_and_layers_are_no_weights_unless_named(saved, header):
    with pytest.raises(ValueError, match=r"may hold the weights.*unweighted=True"):
        read_graph(saved(f"{header}\na,b,1\nb,c,2\nc,a,3\na,d,4\n"))


@pytest.mark.parametrize("unknown", ["0", ""])
def test_an_unknown_time_does_not_hide_the_others(saved, unknown):
    with pytest.raises(ValueError, match="look like times"):
        read_graph(saved(f"1,2,1600000001\n2,3,{unknown}\n3,4,1600000777\n1,4,1600000999\n"))


def test_times_are_not_to_be_summed():
    with pytest.raises(ValueError, match="unweighted=True") as error:
        read_graph(CASES / "timestamps-repeated.txt")
    assert "sum" not in str(error.value).partition("line 3")[2]


def test_weights_in_a_dictionary(saved):
    assert edges(read_graph(CASES / "attribute-dictionary.edgelist")) == expect((0, 1, 1), (1, 2, 9))
    for dictionary in ("{'value': 9}", '{"weight": 9}', "{'x': nan, 'note': 'a # b', 'WEIGHT': 9}  # c"):
        assert edges(read_graph(saved(f"0 1 {dictionary}\n"))) == expect((0, 1, 9))
    file = saved("0 1 {'cost': 4}\n1 2 {'cost': 2}\n")
    with pytest.raises(ValueError, match="weight='cost'"):
        read_graph(file)
    assert edges(read_graph(file, unweighted=True)) == expect((0, 1), (1, 2))
    assert edges(read_graph(saved("0 1 {}\n1 2 {'weight': 2}\n", "b.txt"))) == expect((0, 1), (1, 2, 2))
    with pytest.raises(ValueError, match="weight='weight' or weight='Weight'"):
        read_graph(saved("0 1 {'weight': 2, 'Weight': 3}\n", "b.txt"))
    assert edges(read_graph(file, weight="cost")) == expect((0, 1, 4), (1, 2, 2))
    with pytest.raises(ValueError, match="no edge has the attribute 'km'"):
        read_graph(file, weight="km")


def test_numbers_beside_the_chosen_columns_are_not_dropped(saved):
    with pytest.raises(ValueError, match="give weight=3 or unweighted=True"):
        read_graph(saved("1 2 5 7\n"), edge_columns=(1, 2))


@pytest.mark.parametrize("other", ["bob", "Bob.", "Ｂｏｂ"])
def test_names_that_look_alike(saved, other):
    for file in (saved(f"from,to\nAnn,Bob\n{other},Cy\n"), saved(f"Ann Bob\n{other} Cy\n", "g.adjlist")):
        with pytest.raises(ValueError, match=f"'Bob' and '{other}'.*ignore_case=True.*ignore_case=False"):
            read_graph(file)
        assert list(read_graph(file, ignore_case=True)) == ["Ann", "Bob", "Cy"]
        assert len(read_graph(file, ignore_case=False)) == 4


@pytest.mark.parametrize("name", ["g.adjlist", "g.adjlist.gz"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_an_adjacency_list_as_networkx_writes_it(tmp_path, name, kind):
    written = kind([("C#", "b"), ("b", "C#"), ("b", "c"), ("b", "d")])
    written.add_node("alone")
    nx.write_adjlist(written, tmp_path / name)
    graph = read_graph(tmp_path / name, directed=kind is nx.DiGraph)
    assert (set(graph), set(graph.edges)) == (set(written), set(written.edges))


def test_the_advice_on_an_adjacency_list_leads_to_all_its_edges(saved):
    text = (CASES / "triangles.adjlist").read_text()
    assert edges(read_graph(CASES / "triangles.adjlist")) == TRIANGLES
    for other in (text, "1 2 3 4\n2 3\n3\n4 5 6\n5 6\n6\n", text.replace(" ", ",")):
        with pytest.raises(ValueError, match="graph_format='adjlist'"):
            read_graph(saved(other))
        assert edges(read_graph(saved(other), graph_format="adjlist")) == TRIANGLES
    with pytest.raises(ValueError, match="may be an adjacency list"):
        read_graph(saved("1 2 5\n2 1 3\n3 2 4\n4 3 5\n5 4 1\n"))
    assert edges(read_graph(saved("1: 2 3\n2: 1\n", "g.adjlist"))) == expect((1, 2), (1, 3))


@pytest.mark.parametrize("text", ["1 2:0.5 3:1\n", "1 2,5 3,1\n2 1,5\n", "1 1\n2 {'weight': 3}\n"])
def test_an_adjacency_list_holds_no_weights(saved, text):
    with pytest.raises(ValueError, match="not one vertex"):
        read_graph(saved(text, "g.adjlist"))


@pytest.mark.parametrize("read", [read_graph, read_labels, read_table])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", (CASES / "libsvm.txt").read_text()),
        ("a.txt", "// roads\ndigraph G {\n a -> b;\n}\n"),
        ("a.txt", '{"nodes": [], "links": []}'),
        ("a.txt", "% about\n" * 300 + "@RELATION iris\n@DATA\n1,2,a\n"),
        ("a.txt", "c roads\np sp 2 1\na 1 2 5\n"),
        ("a.dat", "DL n=3\nformat = edgelist1\ndata:\n1 2\n"),
        ("a.csv", "<!DOCTYPE html>\n<html>"),
        ("a.tgf", "1 a\n2 b\n#\n1 2\n"),
        ("a.metis", "3 2\n2\n1 3\n2\n"),
        ("a.xls", "x"),
        ("a.parquet", "x"),
    ],
)
def test_another_format_is_refused_with_those_that_we_read(saved, read, name, text):
    with pytest.raises(ValueError, match="formats that can be read are CSV"):
        read(saved(text, name))


@pytest.mark.parametrize("name", ["a.csv", "a.gml", "a.graphml", "a.net"])
def test_a_binary_file_is_refused(tmp_path, name):
    file = tmp_path / name
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("edges.txt", "1 2\n")
    with pytest.raises(ValueError, match="formats that can be read"):
        read_graph(file)
    with tarfile.open(file, "w") as archive:
        archive.addfile(tarfile.TarInfo("edges.txt"), io.BytesIO())
    with pytest.raises(ValueError, match="formats that can be read"):
        read_graph(file)
    file.write_bytes(pickle.dumps([1, 2]))
    with pytest.raises(ValueError, match="formats that can be read"):
        read_graph(file)


def test_text_is_not_written_under_an_archive_s_name(tmp_path):
    with pytest.raises(ValueError, match=r"\.zip files cannot be written"):
        write_csv(tmp_path / "out.zip", ["a"], [])


@pytest.mark.parametrize(
    "name", ["dolphins.gml", "dolphins.net", "football.gml", "karate.graphml", "karate.mtx", "polbooks.gml"]
)
def test_published_graphs_need_no_warning(name):
    assert read_graph(data_file(f"graphs/{name}")).number_of_edges() > 70


def test_a_gml_graph_may_be_named_by_a_number(tmp_path):
    file = tmp_path / "year.gml"
    file.write_text("graph [ name 2024 node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]")
    assert edges(read_graph(file, network="1")) == edges(read_graph(file, network="2024")) == expect((0, 1))
