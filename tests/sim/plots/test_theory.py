"""The plots against t and λ, and of the limits, draw the numbers that the theory gives."""

import networkx as nx
import numpy as np
import pytest

from pcl_sim import limit_shares, simulate
from pcl_sim.plots import plot_class_probability, plot_evolution, plot_limits
from pcl_theory import Model, estimate, long_run, solve
from pcl_theory.symbolic import with_symbol
from tests.examples import path


def test_evolution_has_a_disc_per_step_and_value():
    ax = plot_evolution(solve(path(4), 2), 1)
    [discs] = ax.collections
    assert discs.get_offsets().tolist() == [[0, 1 / 2], [1, 2 / 3], [2, 1 / 2], [2, 2 / 3]]
    assert discs.get_sizes() / discs.get_sizes()[0] == pytest.approx([1, 1, 0.35, 0.65])
    assert "exact" in ax.get_title()
    assert "estimated" in plot_evolution(estimate(path(), 30, keep=20), 2, steps=[0, 30]).get_title()


def test_class_probability_marks_the_maximum():
    red, blue, undecided, best = plot_class_probability(path(4), 2, 1).lines
    assert red.get_ydata() == pytest.approx((2 + np.array(red.get_xdata())) / 4)
    assert np.sum([line.get_ydata() for line in (red, blue, undecided)], axis=0) == pytest.approx(1)
    assert best.get_xydata().tolist() == [[1, 0.75]]


def test_limits_are_lines_over_the_runs():
    limits = long_run(path(), searches=8)
    [ax] = limit_shares(simulate(path(), 1000, runs=30, seed=0), limits).plot(vertices=[2], label="blue")
    lines = sorted(line.get_xdata()[0] for line in ax.lines)
    assert lines == pytest.approx(sorted(limit.domination(2, 1) for limit in limits))
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(1)
    assert [panel.get_title() for panel in plot_limits(limits)] == ["vertex 1", "vertex 2", "vertex 3"]


def test_names_are_not_formulas():
    model = Model(nx.path_graph(["a", r"$\oops$", "b"]), {"a": r"$\no$", "b": "_blue"})
    vertex = model.unlabelled[0]
    drawn = plot_evolution(solve(model, 1), vertex), plot_class_probability(model, 1, vertex)
    for ax in (*drawn, *plot_limits(long_run(model, searches=1))):
        ax.figure.canvas.draw()
        assert r"\$\oops\$" in ax.get_title()


def test_refusals():
    with pytest.raises(TypeError, match="symbolic"):
        plot_evolution(solve(with_symbol(path()), 1), 1)
    with pytest.raises(ValueError, match="unlabelled vertices"):
        plot_limits(long_run(path(2), searches=1))
