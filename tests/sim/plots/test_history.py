"""The plots of runs over time show the runs' own figures."""

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

from pcl_sim import simulate, snapshots
from pcl_sim.plots import plot_domination_history, plot_energy, plot_territories
from pcl_theory import Model, Rules, solve
from pcl_theory.display.drawing import class_colours
from tests.examples import path, tangle, triangles

RED, BLUE = map(str.lower, class_colours(["red", "blue"]))
WHITE = "#ffffff"


@pytest.mark.parametrize(("ties", "tied"), [("nobody", WHITE), ("first", RED)])
def test_territories_have_their_owners_colours(ties, tied):
    history = snapshots(path(rules=Rules(ties=ties)), [0, 1], seed=0)
    axes = plot_territories(history, positions={vertex: (vertex, 0) for vertex in range(5)})
    fills = [[to_hex(fill) for dots in ax.collections[1:] for fill in dots.get_facecolor()] for ax in axes]
    assert fills == [[tied, tied, tied, RED, BLUE], [RED, tied, BLUE, RED, BLUE]]
    assert [ax.get_title() for ax in axes] == ["t = 0", "t = 1"]


def test_many_snapshots_give_four_panels_and_given_axes_are_used():
    history = snapshots(triangles(), range(301), seed=0)
    assert [ax.get_title() for ax in plot_territories(history)] == [f"t = {t}" for t in (0, 100, 200, 300)]
    axes = pyplot.subplots(1, 2)[1]
    assert list(plot_territories(history, axes, times=[5, 7])) == list(axes)


def test_domination_is_the_mean_over_runs_and_the_group():
    history = snapshots(tangle(), [0, 3, 20], runs=30, seed=1)
    ax = plot_domination_history(history, groups={"one": [1], "both": [1, 2]}, labels=["blue"])
    means = np.array([[float(s.team_domination(v, "blue").mean()) for v in (1, 2)] for s in history.values()])
    assert [line.get_label() for line in ax.lines] == ["blue on one", "blue on both"]
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], [means[:, 0], means.mean(axis=1)])


def test_energy_is_one_runs_with_its_exhaustions_marked():
    history = snapshots(tangle(), range(40), runs=3, seed=1)
    states = [sample.state(2) for sample in history.values()]
    curve, marks = plot_energy(history, 1, run=2).lines
    assert curve.get_ydata().tolist() == [float(state.energy(1)) for state in states]
    assert marks.get_xdata().tolist() == [time for time, state in enumerate(states) if state.exhausted[1]]


@pytest.mark.parametrize("plot", [plot_territories, plot_domination_history, plot_energy])
def test_users_text_is_not_a_formula(plot):
    history = snapshots(Model(nx.path_graph(3), {0: r"$\oops$", 2: "_b"}), [0, 2], seed=0)
    figure = np.ravel(plot(history))[0].figure
    figure.canvas.draw()
    assert any(r"\$\oops\$" in text.get_text() for text in figure.findobj(pyplot.Text))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda history: plot_energy(simulate(path(), 1, runs=1)), "snapshots"),
        (lambda history: plot_energy(history, 2), "unknown particle"),
        (lambda history: plot_energy(history, run=1), "unknown run"),
        (lambda history: plot_territories(history, times=[1]), "no snapshot at t = 1"),
        (lambda history: plot_territories(history, pyplot.gca()), "2 panels need as many axes"),
        (lambda history: plot_territories(snapshots(path(2001), [0])), "need positions"),
        (lambda history: plot_domination_history(history, groups={"a": []}), "no vertices"),
        (lambda history: plot_domination_history(history, groups=[1, 2]), "map names"),
        (lambda history: plot_domination_history(history, labels="red"), r"\['red'\]"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(snapshots(path(), [0, 2], seed=0))


def test_the_states_of_a_run_are_drawn_with_their_particles():
    states, _ = solve(triangles(), 3).likeliest_path()
    places = {vertex: (vertex, vertex % 2) for vertex in range(6)}
    panels = plot_territories(states, positions=places)
    assert [panel.get_title() for panel in panels] == [f"t = {t}" for t in range(4)]
    for panel, state in zip(panels, states, strict=True):
        assert tuple(ring.get_offsets()[0, 0] for ring in panel.collections[-2:]) == state.positions
    with pytest.raises(ValueError, match="ends at t = 3"):
        plot_territories(states, times=[4])
    with pytest.raises(TypeError, match="list of States"):
        plot_territories((states, 1))
