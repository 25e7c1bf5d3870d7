import io

import networkx as nx
import numpy as np
import pytest
import sympy
from matplotlib import pyplot
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb

from pcl_sim import simulate
from pcl_sim.plots import plot_graph, save_figure
from pcl_theory import Model, estimate, solve
from pcl_theory.display.drawing import PALETTE
from tests.examples import path, tangle

ON_A_LINE = {vertex: (vertex, 0) for vertex in range(5)}


def marks(ax):
    """The loops, the unlabelled vertices and the labelled ones."""
    return [each for each in ax.collections if isinstance(each, PathCollection)]


def test_colours_follow_the_expected_levels_and_labelled_vertices_stand_out():
    theory = solve(path(), 3)
    _, unlabelled, labelled = marks(plot_graph(theory, positions=ON_A_LINE))
    red, blue = np.array(to_rgb(PALETTE[1])), np.array(to_rgb(PALETTE[0]))
    assert labelled.get_offsets().tolist() == [[0, 0], [4, 0]]
    assert labelled.get_facecolors()[:, :3] == pytest.approx(np.array([red, blue]))
    left, middle, right = unlabelled.get_facecolors()[:, :3]
    lead = float(2 * theory.domination(1).mean() - 1)
    assert left == pytest.approx(middle + lead * (red - middle))
    assert right == pytest.approx(middle + lead * (blue - middle))


@pytest.mark.parametrize(
    "result", [lambda m: solve(m, 3, keep=5), lambda m: estimate(m, 3), lambda m: simulate(m, 3, seed=0)]
)
def test_the_title_names_the_kind(result):
    result, ax = result(tangle()), pyplot.gca()
    assert plot_graph(result, ax) is ax
    assert ax.get_title().endswith(f"t = 3 ({result.kind})")


def test_only_the_users_loops_are_drawn_and_names_stay_text():
    graph = nx.DiGraph([(r"$\nosuch$", "b"), ("b", "b"), ("b", "dead end")])
    graph.add_node("alone")
    ax = plot_graph(solve(Model(graph, {r"$\nosuch$": r"$\nor$"}), 2))
    loops, unlabelled, _ = marks(ax)
    assert loops.get_offsets().tolist() == unlabelled.get_offsets()[:1].tolist()
    assert len(np.unique(unlabelled.get_offsets().round(2), axis=0)) == 3
    ax.figure.savefig(io.BytesIO(), dpi=20)


@pytest.mark.parametrize("size", [1, 250])
def test_graphs_without_edges(size):
    ax = plot_graph(solve(Model(np.zeros((size, size)), {0: "red"}), 1))
    assert len(marks(ax)[1].get_offsets()) == size - 1


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="has none for 4"):
        plot_graph(solve(path(), 1), positions=dict.fromkeys(range(4), (0, 0)))
    with pytest.raises(ValueError, match="up to 2,000 vertices"):
        plot_graph(solve(path(2001), 1))
    with pytest.raises(TypeError, match="symbolic"):
        plot_graph(solve(path(lam=sympy.Symbol("λ")), 1))


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_figures_are_saved_by_their_suffix(tmp_path, name, start):
    save_figure(plot_graph(solve(path(), 1)), tmp_path / name, dpi=30)
    content = (tmp_path / name).read_bytes()
    assert content.startswith(start) and b"/Type3" not in content


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (old := tmp_path / "a.png").write_text("old")
    pyplot.gca().set_title(r"$\nosuch$")
    with pytest.raises(ValueError, match="nosuch"):
        save_figure(pyplot.gca(), old)
    with pytest.raises(ValueError, match=r"must end in \.png"):
        save_figure(pyplot.gca(), tmp_path / "a.gif")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
