import pytest

from pcl_sim.files import read_labels
from tests.sim.files.habits import CASES, every_habit

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [["vertex", "class"], ["São Paulo", "dark red"], ["007", "blue"], ["7", ""], ["NA", "dark red"]]


@every_habit
@pytest.mark.parametrize("graph", [None, ["NA", "7", "007", "São Paulo"]])
def test_labels_as_people_save_them(saved, habit, graph):
    labels = read_labels(saved(habit(ROWS)), graph)
    assert list(labels.items()) == [("São Paulo", "dark red"), ("007", "blue"), ("NA", "dark red")]


@pytest.mark.parametrize(
    "text",
    [
        "10 a\n1 b\n",
        "10.0,a\n1.0,b\n",
        "10 a  # the hub\n2\n1 b\n10 a\n",
        "class,node\na,10\nb,1\n",
        "member,label\n10,a\n1,b\n",
        "Id,Label,Class\n10,Ann,a\n1,Bob,b\n",
        '"vertex" "class"\n"1" 10 "a"\n"2" 1 "b"\n',
    ],
)
def test_the_order_of_the_file_numbers_the_particles(saved, text):
    assert list(read_labels(saved(text), range(11)).items()) == [(10, "a"), (1, "b")]


@pytest.mark.parametrize("marker", ["", "-1", "-1.0", "−1", "None", "NaN", "nan", "NA", "?"])
def test_markers_of_no_label(saved, marker):
    assert read_labels(saved(f"1,a\n2,{marker}\n3,b\n")) == {1: "a", 3: "b"}


def test_minus_one_can_be_a_class(saved):
    file = saved("1,-1\n2,+1\n3,0\n4,1.0\n")
    assert read_labels(file, unlabelled="0") == {1: "-1", 2: "+1", 4: "+1"}
    file = saved("1,-1\n2,+1\n")
    with pytest.raises(ValueError, match=r"only one class.*unlabelled=''.*unlabelled='-1'"):
        read_labels(file)
    assert read_labels(file, unlabelled="-1") == {2: "+1"}
    assert read_labels(file, unlabelled="") == {1: "-1", 2: "+1"}


@pytest.mark.parametrize(
    ("a", "marker", "b"), [("EU", "NA", "AS"), ("Mild", "None", "Bad"), ("0", "-1", "1")]
)
def test_a_marker_beside_blanks_may_be_a_class(saved, a, marker, b):
    file = saved(f"1,{a}\n2,{marker}\n3,\n4,{b}\n")
    with pytest.raises(ValueError, match=f"unlabelled='', and else give unlabelled='{marker}'"):
        read_labels(file)
    assert read_labels(file, unlabelled=marker) == {1: a, 4: b}
    assert read_labels(file, unlabelled="") == {1: a, 2: marker, 4: b}


def test_markers_that_are_unlike_the_classes_may_be_mixed(saved):
    assert read_labels(saved("1,red\n2,NA\n3,\n4,?\n5,-1\n6,blue\n")) == {1: "red", 6: "blue"}
    with pytest.raises(ValueError, match="empty those cells"):
        read_labels(saved("1,EU\n2,NA\n3,?\n4,AS\n"))


@pytest.mark.parametrize("other", ["Red", "red.", "ｒｅｄ"])
def test_classes_that_look_alike(saved, other):
    file = saved(f"1,red\n2,{other}\n")
    with pytest.raises(ValueError, match="ignore_case=True"):
        read_labels(file)
    assert read_labels(file, ignore_case=True) == {1: "red", 2: "red"}
    assert read_labels(file, ignore_case=False) == {1: "red", 2: other}
    assert read_labels(saved("1,a\n2,A\n")) == {1: "a", 2: "A"}


def test_vertices_that_look_alike(saved):
    file = saved("vertex,class\nAnn,a\nBob,\nbob,b\n")
    for graph in (None, ["Ann", "Bob"]):
        with pytest.raises(ValueError, match="ignore_case=True"):
            read_labels(file, graph)
        assert read_labels(file, graph, ignore_case=True) == {"Ann": "a", "Bob": "b"}
    assert read_labels(file, ["Ann", "Bob", "bob"]) == {"Ann": "a", "bob": "b"}


def test_columns_can_be_chosen(saved):
    file = saved("age,who,side\n30,Ann,a\n40,Bob,b\n")
    assert read_labels(file, vertex_column="who", label_column=3) == {"Ann": "a", "Bob": "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,a\n9,b\n", "line 2: unknown vertex '9'.*from 0 to 2"),
        ("1,a\n1,b\n", "line 2.*both 'a' and 'b'"),
        ("1,a,x\n2,b,y\n", "vertex_column= and label_column="),
        ("0,1\n1,a\n2,b\n", "line 1.*number the columns.*header=True"),
        (
            "Id,Label,timeset,modularity_class\n0,Ann,,0\n1,Bob,,\n2,Cy,,1\n",
            "label_column='modularity_class'",
        ),
        ("1=a\n2=b\n", "delimiter="),
        ("vertex,class\n1,\n2,\n", "no row has a class"),
    ],
)
def test_bad_labels_are_refused(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_labels(saved(text), range(3))


def test_a_column_of_classes_alone_is_not_split_at_its_spaces(saved):
    with pytest.raises(ValueError, match="line 1"):
        read_labels(saved("class\ndark red\nblue\ndark red\n"))


def test_a_mistyped_name_is_not_taken_for_a_header(saved):
    with pytest.raises(ValueError, match=r"line 1.*did you mean 'Anna'.*header=True"):
        read_labels(saved("Ana,a\nBob,b\n"), ["Anna", "Bob"])


def test_a_spreadsheet_s_error_is_doubted_as_a_class(saved):
    file = saved("1,a\n2,#REF!\n3,b\n")
    with pytest.raises(ValueError, match="unlabelled='#REF!'"):
        read_labels(file)
    assert read_labels(file, unlabelled="#REF!") == {1: "a", 3: "b"}


def test_captions_are_no_classes_though_one_comes_twice(saved):
    with pytest.raises(ValueError, match="label_column='party'"):
        read_labels(CASES / "gephi-nodes.csv", range(6))
    with pytest.raises(ValueError, match="label_column='party'"):
        read_labels(saved((CASES / "gephi-nodes.csv").read_text().replace("timeset", "note")), range(6))
    assert read_labels(CASES / "gephi-nodes.csv", range(6), label_column="party") == {0: "left", 5: "right"}


def test_a_class_for_most_vertices_is_doubted(saved):
    file = saved("Id,Label\n0,Ann\n1,Bo\n2,Cy\n3,Di\n4,Ann\n5,Ed\n")
    with pytest.raises(ValueError, match=r"captions.*label_column='Label'"):
        read_labels(file, range(6))
    assert read_labels(file, range(6), label_column="Label") == read_labels(file, range(100))
    assert len(read_labels(saved("0 a\n1 b\n2 c\n3 d\n4 e\n"), range(7))) == 5


@pytest.mark.parametrize("last", ["", "blue"])
def test_a_table_of_all_vertices_may_have_an_isolated_one(saved, last):
    file = saved((CASES / "nodes-with-isolated.csv").read_text().rstrip() + last)
    with pytest.warns(UserWarning, match="'6' on line 8; an edge list cannot hold an isolated vertex"):
        assert read_labels(file, range(6)) == {0: "red", 5: "blue"}
    with pytest.raises(ValueError, match="unknown vertex '0'"):
        read_labels(file, range(1, 8))
