import gzip
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_sim.files import read_graph
from tests.sim.files.habits import every_habit, joined

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [
    ["source", "target", "weight"],
    ["São Paulo", "NA", "1.5"],
    ["NA", "007", "2"],
    ["007", "7", "0.25"],
    ["7", "São Paulo", "3"],
]


def edges(graph):
    return {frozenset((tail, head)): weight for tail, head, weight in graph.edges(data="weight")}


def expect(*triples):
    return {frozenset(triple[:2]): triple[2] if triple[2:] else 1 for triple in triples}


@every_habit
def test_weighted_edges_as_people_save_them(saved, habit):
    graph = read_graph(saved(habit(ROWS)))
    assert list(graph) == ["São Paulo", "NA", "007", "7"]
    assert edges(graph) == expect(*((tail, head, float(weight)) for tail, head, weight in ROWS[1:]))


@every_habit
def test_names_alone_as_people_save_them(saved, habit):
    assert edges(read_graph(saved(habit([row[:2] for row in ROWS])))) == expect(*(r[:2] for r in ROWS[1:]))


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 10 2\n",
        "1, 2, 0.5\n2, 10, 2\n",
        "1 , 2 , 0.5\n2 , 10 , 2\n",
        "1 2 0,5\n2 10 2\n",
        "  1\t2   0.5\n2 10\t2\n",
        "1.0,2.0,0.5\n2.0,1e+01,2\n",
        "１ 2 0.5\n2 10 2\n",
        "1 2 {'weight': 0.5}\n2 10 {'weight': np.int64(2)}\n",
        "# Nodes: 3\n# FromNodeId\tToNodeId\tWeight\n1\t2\t0.5\n2\t10\t2\n",
        "% konect\n1 2 1/2  # a bridge\n#3 4 1\n// end\n2 10 2\n",
        "u,v,w\n1,2,0.5\n2,10,2\n",
        "source,target,weight,origin\n1,2,0.5,map\n2,10,2,survey\n",
        ",source,target,weight\n0,1,2,0.5\n1,2,10,2\n",
        "Weight,Target,Source,Kind\n0.5,2,1,road\n2,10,2,rail\n",
    ],
)
def test_numbered_vertices_from_one_and_with_gaps(saved, text):
    graph = read_graph(saved(text))
    assert list(graph) == [1, 2, 10]
    assert edges(graph) == expect((1, 2, 0.5), (2, 10, 2))


@pytest.mark.parametrize(
    ("written", "weight"),
    [
        ("1/3", Fraction(1, 3)),
        ("0.070", 0.07),
        ("7.000000000000000666e-02", 0.07),
        ("0.10000000000000001", 0.1),
        ("9007199254740993", 2**53 + 1),
        ("1.000000000000000000001", 1 + Fraction(1, 10**21)),
    ],
)
def test_a_weight_loses_nothing(saved, written, weight):
    assert read_graph(saved(f"1 2 {written}\n"))[1][2]["weight"] == weight


@pytest.mark.parametrize("text", ["1 2\n2 3\n1 2\n", "1 2\n2 1\n2 3\n"])
def test_a_repeated_edge_counts_once_unless_told(saved, text):
    with pytest.warns(UserWarning, match="counted 1 repeated edge once.*repeated_edges='sum'"):
        assert edges(read_graph(saved(text))) == expect((1, 2), (2, 3))
    assert edges(read_graph(saved(text), repeated_edges="once")) == expect((1, 2), (2, 3))
    assert edges(read_graph(saved(text), repeated_edges="sum")) == expect((1, 2, 2), (2, 3))


def test_repeats_with_different_weights_are_settled_by_an_option(saved):
    file = saved("a b 0.1\nb a 0.2\n")
    with pytest.raises(ValueError, match=r"line 2.*0\.1 and 0\.2.*repeated_edges='max'.*directed=True"):
        read_graph(file)
    assert edges(read_graph(file, repeated_edges="max")) == expect(("a", "b", 0.2))
    assert edges(read_graph(file, repeated_edges="sum")) == expect(("a", "b", Fraction(3, 10)))
    assert list(read_graph(file, directed=True).edges(data="weight")) == [("a", "b", 0.1), ("b", "a", 0.2)]


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("who,whom\na,b\nb,c\n", "line 1.*header=True", {"header": True}, ["ab", "bc"]),
        ("a,b\nc,d\n", "line 1.*header=False", {"header": False}, ["ab", "cd"]),
        ("Roads, 2024\n1,2\n", "line 1.*header=True", {"header": True}, [(1, 2)]),
        ("id1 id2\nid2 x\n", "header=False", {"header": False}, [("id1", "id2"), ("id2", "x")]),
        ("1;2;1,500\n", "thousands.*decimal=','", {"decimal": ","}, [(1, 2, 1.5)]),
        ("1;2;1,500\n", "thousands.*decimal='.'", {"decimal": "."}, [(1, 2, 1500)]),
        ("a,b\n#c,b\nb,d\n", "line 2.*comments=''", {"comments": ""}, ["ab", ("#c", "b"), "bd"]),
        ("a,b\n#c,b\nb,d\n", "line 2.*comments='#'", {"comments": "#"}, ["ab", "bd"]),
        ("from,to,km\n1,2,9\n", "weight='km'", {"weight": "km"}, [(1, 2, 9)]),
        ("from,to,year\n1,2,1999\n", "unweighted=True", {"unweighted": True}, [(1, 2)]),
        ("9 1 2 5\n", "4 columns.*edge_columns=", {"edge_columns": (2, 3), "weight": 4}, [(1, 2, 5)]),
        ("a -> b\nb -> c\n", "edge_columns=", {"edge_columns": (1, 3)}, ["ab", "bc"]),
        ("who,whom,distance\n1,2,9\n", "weight='distance'", {"unweighted": True}, [(1, 2)]),
        ("who,whom,time\n1,2,9\n", "unweighted=True", {"weight": "time"}, [(1, 2, 9)]),
        ("Von,Nach,Zeit\n1,2,9\n", "weight='Zeit'", {"unweighted": True}, [(1, 2)]),
        ("u,v,cable_id\n1,2,9\n", "unweighted=True", {"unweighted": True}, [(1, 2)]),
        ("u,v,calls\n1,2,9\n", "weight='calls'", {"weight": "calls"}, [(1, 2, 9)]),
        ("target,weight\n1,2\n", "sources.*edge_columns=", {"edge_columns": (1, 2)}, [(1, 2)]),
        ("target,who,kind\n1,2,x\n", "sources.*edge_columns=", {"edge_columns": (2, 1)}, [(1, 2)]),
        ("node,weight\n1,2\n", "sources.*edge_columns=", {"edge_columns": (1, 2)}, [(1, 2)]),
        ("1 2 3\n2 3\n", "graph_format='adjlist'", {"graph_format": "adjlist"}, [(1, 2), (1, 3), (2, 3)]),
        ("3 2\n0 1\n1 2\n", "may count.*skip_rows=1", {"skip_rows": 1}, [(0, 1), (1, 2)]),
        ("3 2\n0 1\n1 2\n", "may count.*header=False", {"header": False}, [(3, 2), (0, 1), (1, 2)]),
        ("1 2\n2,3\n3,4\n", "line 1.*title.*skip_rows=1", {"skip_rows": 1}, [(2, 3), (3, 4)]),
        ("a b\nb,c\nc,d\n", "line 1.*title.*skip_rows=1", {"skip_rows": 1}, ["bc", "cd"]),
        ("1-2\n2-3\n", "delimiter=", {"delimiter": "-"}, [(1, 2), (2, 3)]),
        ("0 1 0\n1 0 2\n0 2 0\n", "graph_format='matrix'", {"graph_format": "matrix"}, [(0, 1), (1, 2, 2)]),
        ("*Vertices 2\n*Edges\n1 2\n", "graph_format='pajek'", {"graph_format": "pajek"}, [(1, 2)]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*above the table")
def test_an_ambiguous_file_names_the_option_that_settles_it(saved, text, message, options, expected):
    with pytest.raises(ValueError, match=message):
        read_graph(saved(text))
    assert edges(read_graph(saved(text), **options)) == expect(*expected)


@pytest.mark.parametrize(
    ("text", "warning", "expected"),
    [
        ("Von;Nach;Gewicht\n1;2;3\n", "third column, 'Gewicht'", [(1, 2, 3)]),
        ("Roads\na,b\nb,c\n", "skipped 1 line", ["ab", "bc"]),
        ("1 2 0.5\n2 3\n", "weight 1 to 1 edge without one, from line 2", [(1, 2, 0.5), (2, 3)]),
    ],
)
def test_a_clear_reading_is_noted(saved, text, warning, expected):
    with pytest.warns(UserWarning, match=warning):
        assert edges(read_graph(saved(text))) == expect(*expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "no rows of data"),
        ("source,target\n", "no rows of data"),
        ("1 2 1\n2 3 -1\n", "line 2.*negative"),
        ("1 2 1\n2 3 nan\n", "line 2.*'nan' is not a finite number"),
        ("1 2 1\n2 3 inf\n", "line 2.*'inf' is not a finite number"),
        ("1 2\n3\n", "line 2.*two vertices"),
        ("1,2\n2 3\n3,4\n", "line 2.*'2 3' is not one vertex"),
        ('a,b\n"b,c\n', "line 2.*never closed"),
        ("1;2;0,5\n2;3;0.5\n", "different decimal marks"),
        ("1 2\n2\0 3\n", "line 2.*NUL"),
        ("source,target,type\n1,2,Directed\n2,3,Undirected\n", "mixes directed"),
    ],
)
def test_a_malformed_file_is_refused(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_graph(saved(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_is_named_and_never_guessed(saved, encoding):
    file = saved(joined(ROWS), encoding=encoding)
    with pytest.raises(ValueError, match=r"not utf-8 text.*encoding="):
        read_graph(file)
    assert "São Paulo" in read_graph(file, encoding=encoding)


def test_compressed_files(tmp_path):
    file, content = tmp_path / "edges.txt.gz", gzip.compress(b"1 2\n2 3\n")
    file.write_bytes(content)
    assert edges(read_graph(file)) == expect((1, 2), (2, 3))
    file.write_bytes(content[:-10])
    with pytest.raises(ValueError, match="cannot be decompressed"):
        read_graph(file)


def test_gephi_says_that_edges_are_directed(saved):
    assert read_graph(saved("Source,Target,Type,Id,Weight\n1,2,Directed,0,1\n")).is_directed()


@pytest.mark.parametrize(
    ("text", "names"),
    [("0,2\n3,0\n", [0, 1]), (",a,b\na,0,2\nb,3,0\n", ["a", "b"]), (",5,9\n5,,2\n9,3,\n", [5, 9])],
)
def test_a_matrix_has_the_arc_from_row_to_column(saved, text, names):
    graph = read_graph(saved(text), graph_format="matrix")
    assert list(graph) == names
    assert np.array_equal(nx.to_numpy_array(graph), [[0, 2], [3, 0]])


@pytest.mark.parametrize(
    ("text", "message"), [("0,1,1\n1,0,1\n", "square"), (",a,b\nb,0,1\na,1,0\n", "same vertices")]
)
def test_a_malformed_matrix_is_refused(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_graph(saved(text), graph_format="matrix")


@given(
    st.dictionaries(st.tuples(st.integers(0, 9), st.integers(0, 9)), st.floats(1e-9, 1e9), min_size=1),
    st.sampled_from([" ", ",", ", ", "\t"]),
)
def test_what_networkx_writes_is_read_back(tmp_path_factory, arcs, delimiter):
    file = tmp_path_factory.mktemp("edges") / "graph.txt"
    graph = nx.DiGraph([(*arc, {"weight": weight}) for arc, weight in arcs.items()])
    nx.write_weighted_edgelist(graph, file, delimiter=delimiter)
    read = read_graph(file, directed=True, graph_format="edgelist")
    assert {(tail, head): weight for tail, head, weight in read.edges(data="weight")} == arcs


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('"from" "to" "weight"\n"1" 10 20 1\n"2" 20 30 1\n', {}),
        ('"V1" "V2"\n"1" 10 20\n"2" 20 30\n', {}),
        ('"10" "20" "30"\n"10" 0 1 0\n"20" 1 0 1\n"30" 0 1 0\n', {"graph_format": "matrix"}),
        (",0,1\n0,10,20\n1,20,30\n", {"header": True}),
    ],
)
def test_the_row_names_of_r_and_pandas_are_no_vertices(saved, text, options):
    assert edges(read_graph(saved(text), **options)) == expect((10, 20), (20, 30))


def test_numbered_columns_above_names_are_no_edge(saved):
    with pytest.raises(ValueError, match=r"line 1.*header=True"):
        read_graph(saved("0,1\na,b\nb,c\n"))
    assert edges(read_graph(saved("0,1\n1,2\n"))) == expect((0, 1), (1, 2))
