"""The options that make a model, through `pcl exact`."""

from pathlib import Path

import networkx as nx
import pytest

from tests.examples import data_file
from tests.sim.files.habits import CASES


@pytest.fixture(autouse=True)
def in_a_folder_with_an_edge_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.txt").write_text("a b 1\nb c 3\n")


def where_red_goes(pcl, *arguments):
    """The chance that a particle that starts at b steps to c."""
    fields = pcl(
        "exact", *arguments, "-l", "b=red", "-l", "far=blue", "-t", 1, "--vertex", "c", "--json"
    ).json
    return fields["vertices"][0]["domination"][0]["values"][-1]["probability"]


def test_weights_and_direction(pcl):
    Path("g.txt").write_text("a b 1\nb c 3\nfar far 1\n")
    assert where_red_goes(pcl, "g.txt") == "3/4"
    assert where_red_goes(pcl, "g.txt", "--unweighted") == "1/2"
    assert where_red_goes(pcl, "g.txt", "--directed") == "1"


def test_every_parameter_reaches_the_model(pcl):
    options = "--lam 0.25 --delta 1/3 --energy-range -1 2 --start b --start a --ties first --energy before"
    options += " --reanimation home --teams shared -l c=red -l a=blue -t 0 --json"
    assert pcl("exact", "g.txt", *options.split()).json["model"] == {
        "n_vertices": 3,
        "particles": [
            {"home": "c", "class": "red", "start": "b"},
            {"home": "a", "class": "blue", "start": "a"},
        ],
        "lam": "1/4",
        "delta": "1/3",
        "energy_range": ["-1", "2"],
        "rules": {"ties": "first", "energy": "before", "reanimation": "home", "teams": "shared"},
    }


def test_files_from_a_spreadsheet_give_the_clean_result(pcl):
    Path("clean.txt").write_text('"São Paulo" NA 0.5\nNA 007 2\n', "utf-8")
    Path("g.csv").write_bytes(
        "\ufeffRoads;;\r\n\r\nFrom;To;Weight\r\nSão Paulo; NA;0,5\r\nNA;007;2\r\n".encode()
    )
    Path("l.csv").write_bytes("\ufeffVertex;Class\r\nSão Paulo;red\r\nNA;\r\n007;blue\r\n".encode())
    clean = pcl("exact", "clean.txt", "-l", "São Paulo=red", "-l", "007 = blue", "--json")
    assert pcl("exact", "g.csv", "--labels", "l.csv", "--json").json == clean.json


def test_labels_from_an_attribute(pcl):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: "red", 2: "blue"}, "side")
    nx.write_graphml(graph, "g.graphml")
    assert pcl("exact", "g.graphml", "--label-column", "side").out == pcl("exact", "path:3").out
    assert "they have side" in pcl("exact", "g.graphml", "--label-column", "club").error


def test_matrix_market_counts_from_one(pcl):
    karate = data_file("graphs/karate.mtx")
    from_file = pcl("exact", karate, "-l", "1=red", "-l", "34=blue", "-t", 2, "--vertex", 3, "--json").json
    built_in = pcl("exact", "karate", "-t", 2, "--vertex", 2, "--json").json
    assert from_file["vertices"][0]["domination"] == built_in["vertices"][0]["domination"]
    assert "from 1 to 34" in pcl("exact", karate, "-l", "0=red").error


def test_messages_spell_options_as_flags_and_the_flags_work(pcl):
    Path("l.txt").write_text("who side\na red\n")
    assert "give --labels-header" in pcl("exact", "g.txt", "--labels", "l.txt").error
    assert pcl("exact", "g.txt", "--labels", "l.txt", "--labels-header").status == 0
    Path("g.txt").write_text("a;b;1,500\n")
    assert "--decimal ','" in pcl("exact", "g.txt", "-l", "a=red").error
    assert pcl("exact", "g.txt", "-l", "a=red", "--decimal", ",").status == 0


def test_the_labels_may_have_an_encoding_of_their_own(pcl):
    Path("g.txt").write_text("Zürich Bern\n", "utf-8")
    Path("l.txt").write_text("Zürich red\n", "cp1252")
    assert "--labels-encoding cp1252" in pcl("exact", "g.txt", "--labels", "l.txt").error
    assert "Zürich=red" in pcl("exact", "g.txt", "--labels", "l.txt", "--labels-encoding", "cp1252").out


def test_a_warning_is_one_line_on_stderr(pcl):
    Path("g.txt").write_text("a b\nb a\n")
    run = pcl("exact", "g.txt", "-l", "a=red", "--json")
    assert run.json["kind"] == "exact"
    assert run.err.splitlines() == [
        "pcl: warning: g.txt: counted 1 repeated edge once; otherwise give --repeated-edges sum or --directed"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Missing argument"),
        ("missing.txt", "no such file, and not a built-in graph"),
        ("g.txt", "no labels"),
        ("g.txt --labels missing.txt", "missing.txt: No such file"),
        ("g.txt -l a", "VERTEX=CLASS"),
        ("g.txt -l z=red", "unknown vertex 'z'"),
        ("g.txt -l a=red -l a=blue", "both 'red' and 'blue'"),
        ("g.txt -l a=red --graph-format dot", "--graph-format must be one of"),
        ("path --vertex 9", "unknown vertex '9'"),
        ("path --lam 1.5", "lam"),
        ("path --lam nan", "finite number"),
        ("path --delta 0", "delta"),
        ("path --steps -1", "--steps"),
        ("path --start 1", "start"),
        ("path --ties last", "'nobody', 'first'"),
        ("path --directed", "undirected"),
        ("path --max-memory 8", "such as 500M"),
        ("path --plot out.bmp", ".png, .svg or .pdf"),
        ("path --plot no/out.png", "does not exist"),
    ],
)
def test_bad_input_is_one_line(pcl, arguments, message):
    assert message in pcl("exact", *arguments.split()).error


def test_the_error_for_a_name_in_an_attribute_names_the_option(pcl):
    arguments = ("exact", CASES / "igraph-names.graphml", "-l", "A=red", "-l", "F=blue")
    assert "--name-attribute" in pcl(*arguments).err.splitlines()[-1]
    assert "labels A=red, F=blue" in pcl(*arguments, "--name-attribute", "name").out


def test_labels_from_a_default_and_from_a_partition(pcl):
    assert "a=left" in pcl("exact", CASES / "vertex-default.graphml", "--label-column", "side", "-t", 0).out
    for options in (["--label-column", "side"], ["--labels", CASES / "partition.clu"]):
        assert "A=1, B=1, C=1, D=2, E=2, F=2" in pcl("exact", CASES / "project.paj", *options, "-t", 0).out


def test_a_control_character_in_a_message_is_spelled_out(pcl):
    Path("g.txt").write_text("a\x1b[2J b 1\nb a\x1b[2J 2\n")
    assert "a\\x1b[2J" in pcl("exact", "g.txt", "-l", "b=red").error


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("g.txt.bz2", b"1 2\n", ""),
        ("g.txt.xz", b"1 2\n", ""),
        ("g.txt.gz", b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00damaged", ""),
        ("g.xlsx", b"PK\x05\x06" + bytes(18), ""),
        ("g.txt", b"1 2\n", "--encoding hex"),
        ("g.txt", b"1 2\n", "--encoding idna --skip-rows 99999999999999999999999"),
        ("g.txt", b"1 2 1e9999\n", ""),
        ("g.gml", b"graph [ node [ id [ a 1 ] ] ]", ""),
        ("g.gml", b"graph [" + b" a [" * 5000, ""),
        ("g.graphml", b'<?xml version="1.0" encoding="shift_jis"?><graphml/>', ""),
        ("g.graphml", b'<graphml><graph><node id="1"><data key="k"/></node></graph></graphml>', ""),
        ("g.gexf", b'<gexf><graph><attributes class="x"/></graph></gexf>', ""),
        ("g.mtx", b"%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 99999999999999999999\n", ""),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_a_library_refuses_is_one_line(pcl, name, content, options):
    Path(name).write_bytes(content)
    line = pcl("exact", name, "-l", "1=red", *options.split()).error
    assert name in line or "unknown encoding" in line
