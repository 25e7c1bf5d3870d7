"""`plot_sweep`."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from cycler import cycler

from pcl_sim import sweep
from pcl_sim.plots.sweep import plot_sweep
from pcl_theory.display import drawing
from tests.examples import path, triangles

TRUTH = ["red"] * 3 + ["blue"] * 3


@pytest.fixture(scope="module")
def table():
    return sweep(triangles(), 9, {"lam": [1, 0.1, 0.5], "delta": [0.1, 1]}, runs=50, truth=TRUTH)


def labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_each_curve_has_its_rows_in_order_and_a_band_of_two_errors(table):
    ax = plot_sweep(table, x="lam", hue="delta")
    assert labels(ax) == ["Δ = 0.1", "Δ = 1"]
    for line, band, (_, rows) in zip(ax.lines, ax.collections, table.groupby("delta"), strict=True):
        rows = rows.sort_values("lam")
        assert line.get_xydata().tolist() == rows[["lam", "accuracy"]].to_numpy().tolist()
        assert band.get_paths()[0].vertices[:, 1].max() == max(rows.accuracy + 2 * rows.accuracy_error)
    assert len({(line.get_linestyle(), line.get_marker()) for line in ax.lines}) == 2
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("λ", "accuracy")
    assert ax.get_title() == "t = 9, simulated, 50 runs a point (±2 s.e.)"


def test_exact_curves_have_no_band_and_classes_their_own_colours():
    ax = plot_sweep(sweep(triangles(), None, {"t": [1, 2, 3]}, method="exact", vertices=[1, 2]))
    assert labels(ax) == ["red, vertex 1", "blue, vertex 1", "red, vertex 2", "blue, vertex 2"]
    assert [line.get_color() for line in ax.lines] == drawing.class_colours(["red", "blue"]) * 2
    assert (len(ax.collections), ax.get_title()) == (0, "exact")


def test_a_lone_class_keeps_its_colour():
    table = sweep(triangles(), 1, {"lam": [0, 1]}, runs=2, vertices=[2])
    [line] = plot_sweep(table[table["class"] == "red"]).lines
    assert line.get_color() == drawing.named_colour("red")


@pytest.mark.parametrize("log", [False, True])
def test_a_map_puts_each_figure_at_its_parameters(table, log):
    ax = plot_sweep(table[1:], x="lam", y="delta", logx=log, logy=log)
    [mesh] = ax.collections
    corners, grid = mesh.get_coordinates(), mesh.get_array()
    for row in table[1:].itertuples():
        cell = (
            np.searchsorted(corners[:, 0, 1], row.delta) - 1,
            np.searchsorted(corners[0, :, 0], row.lam) - 1,
        )
        assert grid[cell] == row.accuracy
    assert grid.count() == 5
    assert (corners > 0).all() or not log


def test_many_values_get_a_colour_bar():
    ax = plot_sweep(sweep(triangles(), 1, {"lam": [0, 1], "t": range(30)}, runs=2, truth=TRUTH))
    assert (len(ax.lines), ax.get_legend(), ax.figure.axes[1].get_ylabel()) == (30, None, "t")


def test_names_stay_text_and_the_users_style_counts():
    sets = {"$a_$": {0: "_x", 5: "y"}, "b": {1: "_x", 5: "y"}}
    with plt.rc_context({"axes.prop_cycle": cycler(color=["#123456", "#654321"])}):
        ax = plot_sweep(sweep(triangles(), 2, {"labels": sets}, runs=9, vertices=[2]), ms=9)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_xticklabels()] == [r"\$a_\$", "b"]
    assert len(labels(ax)) == 2
    assert [(line.get_color(), line.get_markersize()) for line in ax.lines] == [
        ("#123456", 9),
        ("#654321", 9),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": "t"}, "x cannot be 't'; it can be lam, delta"),
        ({"y": "mean"}, "y cannot be 'mean'"),
        ({"x": "lam", "hue": "lam"}, "hue cannot be 'lam'"),
        ({"y": "delta", "hue": "lam"}, "hue cannot be 'lam'; it can be accuracy"),
    ],
)
def test_unknown_columns_are_named(table, arguments, message):
    with pytest.raises(ValueError, match=message):
        plot_sweep(table, **arguments)


def test_rows_are_never_averaged_or_piled_up():
    table = sweep(triangles(), 1, {"lam": [0, 1], "delta": [1, 2, 3, 4]}, runs=2)
    with pytest.raises(ValueError, match="there are 32, by class and delta and vertex"):
        plot_sweep(table)
    with pytest.raises(ValueError, match="'vertex' varies too"):
        plot_sweep(table, x="lam", y="delta")
    with pytest.raises(ValueError, match="no rows"):
        plot_sweep(table[:0])


def test_a_class_that_is_a_number_is_called_a_class():
    model = path().replace(labels={0: 0, 4: 1})
    ax = plot_sweep(sweep(model, None, {"t": [1, 2]}, runs=5, vertices=[1, 2]))
    assert labels(ax)[:2] == ["class 0, vertex 1", "class 1, vertex 1"]
