"""Several laws on one axes, and heat maps."""

import io
import shutil
from fractions import Fraction as F

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

from pcl_sim.plots import plot_laws, save_figure
from pcl_theory import Distribution
from pcl_theory.answers.passage import PassageLaw
from pcl_theory.display import drawing, heights

EXACT = Distribution({1: F(999, 1000), 2: F(1, 1000)}, quantity="count of particle 0")
BOUNDED = Distribution({1: 0.5, 2: 0.4}, "bounded", missing=0.1)
SIMULATED = Distribution({1: 80, 2: 20}, "simulated")
ESTIMATED = Distribution.from_repeats([Distribution({1: p, 2: 1 - p}, "estimated") for p in (0.4, 0.6)])
LAWS = {"a": EXACT, "b": BOUNDED, "c": SIMULATED, "d": ESTIMATED, "_e": EXACT, r"$\nosuch$": EXACT}
PAIR = Distribution({(1, "a"): F(1, 2), (2, "a"): F(1, 3), (2, "b"): F(1, 6)})


def legend(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def test_repeated_plots_stand_side_by_side_under_names_of_their_own():
    ax = EXACT.plot()
    for _ in range(2):
        assert EXACT.plot(ax) is ax
    firsts = [bars[0] for bars in ax.containers]
    assert np.diff([bar.get_x() for bar in firsts]) == pytest.approx(firsts[0].get_width())
    assert len({bar.get_facecolor() for bar in firsts}) == len({bar.get_hatch() for bar in firsts}) == 3
    assert (legend(ax), ax.get_legend().get_title().get_text()) == (["law 1", "law 2", "law 3"], "exact")
    assert (ax.get_xlabel(), len(ax.patches)) == ("count of particle 0", 6)
    ax.clear()
    assert legend(EXACT.plot(ax)) == ["exact"]


def test_a_later_law_adds_its_names_and_keeps_the_users_own_marks():
    ax = Distribution({"b": F(1)}).plot()
    line = ax.axhline(0.5)
    ax.set_xlabel("mine")
    Distribution({"a": F(1)}).plot(ax)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["a", "b"]
    assert [list(bars.datavalues) for bars in ax.containers] == [[0, 1], [1, 0]]
    assert (list(ax.lines), ax.get_xlabel()) == ([line], "mine")


def test_cdfs_have_their_own_dashes_and_bands_and_name_their_kinds():
    ax = plot_laws(LAWS, kind="cdf")
    assert [line.get_ydata()[1] for line in ax.lines[:4]] == [0.999, 0.5, 0.8, 0.5]
    assert len({str(line._unscaled_dash_pattern) for line in ax.lines}) == 6
    assert len(ax.collections) == 3
    assert legend(ax)[2] == "c: simulated, 100 runs (±2 s.e.)"
    ax.figure.savefig(io.BytesIO(), dpi=20)  # a formula would fail to parse


@pytest.mark.parametrize("law", [SIMULATED, ESTIMATED, ESTIMATED.given(lambda value: value > 0)])
def test_the_band_of_a_cdf_is_that_of_the_law(law):
    curve = heights.cumulative(law, np.array([0, 1, 2]))
    assert list(curve.error) == pytest.approx([law.cdf_error(value) for value in (0, 1, 2)])
    assert list(heights.cumulative(BOUNDED, np.array([1])).high) == [0.6]


@pytest.mark.parametrize("kind", ["pmf", "cdf"])
@pytest.mark.parametrize("law", [EXACT, Distribution({0: 4, 1: 3996}, "simulated")])
def test_a_log_axis_fits_the_probabilities_whenever_it_is_set(law, kind):
    law = law.map(lambda value: value if law.runs else -value)  # the rare value first
    later = law.plot(kind=kind)
    later.set_yscale("log")
    for ax in (later, law.plot(kind=kind, log=True)):
        low, high = ax.get_ylim()
        assert 1e-4 < low <= 1e-3 and 0.999 <= high < 10


def test_many_levels_share_bins_whatever_their_spans():
    laws = [Distribution({F(i, 100) + shift: F(1, 100) for i in range(101)}) for shift in (0, 1)]
    first, second = plot_laws(laws, bins=2).lines
    assert list(first.get_xdata()) == list(second.get_xdata()) == [0, 1, 2]
    assert (list(first.get_ydata()[:2]), list(second.get_ydata()[:2])) == ([1, 0.005], [0.005, 1])


def test_a_binned_law_is_drawn_in_its_bins():
    bars = Distribution({F(1, 2): 1}, span=(0, 1)).bins(4).plot().patches
    assert [(bar.get_x(), bar.get_width(), bar.get_height()) for bar in bars] == [
        (0.25, 0.25, 0.5),
        (0.5, 0.25, 0.5),
    ]


@pytest.mark.parametrize("bins", [2, [0, 0.5, 1]])
def test_a_symmetric_pair_has_a_symmetric_heat_map(bins):
    levels = F(1, 4), F(1, 2), F(3, 4)
    ax = Distribution({(x, y): F(1, 9) for x in levels for y in levels}).plot(bins=bins)
    assert ax.collections[0].get_array().ravel().tolist() == pytest.approx([1 / 4] * 4)


def test_the_cdf_of_a_first_passage_ends_at_its_horizon():
    [line] = PassageLaw({1: F(1, 4), 2: F(1, 4), "later": F(1, 2)}, "exact", 5).plot(kind="cdf").lines
    assert line.get_xydata().tolist() == [[1, 0], [1, 0.25], [2, 0.5], [5, 0.5]]


def test_a_pruned_law_shows_its_bound_at_a_value_that_it_lacks():
    bars = plot_laws([Distribution({3: F(1)}), BOUNDED]).containers[-1]
    assert bars.errorbar.lines[2][0].get_segments()[-1][:, 1].tolist() == [0, 0.1]


def test_a_heat_map_holds_each_pairs_probability():
    ax = PAIR.plot()
    assert ax.collections[0].get_array().tolist() == [[1 / 2, 1 / 3], [None, 1 / 6]]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["a", "b"]
    with pytest.raises(ValueError, match="show a heat map"):
        PAIR.plot(ax)


def test_heat_maps_of_rows_are_binned_without_loss_and_share_their_colours():
    rows = Distribution({((i, 1), (2 * i, 1)): F(1, 50) for i in range(50)})
    meshes = [ax.collections[0] for ax in plot_laws([rows, rows.given(lambda x: x[0][0] < 9)], log=True)]
    assert [mesh.get_array().sum() for mesh in meshes] == pytest.approx([1, 1])
    assert meshes[0].norm is meshes[1].norm


def test_names_of_colours_are_drawn_in_them_and_others_follow_the_users_style():
    red, blue = map(str.lower, drawing.class_colours(["red", "blue"]))
    bars = Distribution({"Red": F(1, 2), "blue": F(1, 2)}).plot().patches
    assert [to_hex(bar.get_edgecolor()) for bar in bars] == [red, blue]
    bars = Distribution({"red": 3, "blue": 1}, "simulated").plot().patches
    assert [to_hex(bar.get_edgecolor()) for bar in bars] == [blue, red]
    level = Distribution({1: F(1)}, quantity="level of class red on vertex 2")
    assert to_hex(level.plot().patches[0].get_edgecolor()) == red
    with pyplot.style.context(
        {"axes.prop_cycle": pyplot.cycler(color=["#112233"]), "figure.figsize": (3, 2)}
    ):
        ax = plot_laws({"red": EXACT, "teal": EXACT, "other": EXACT}, kind="cdf")
    assert [to_hex(line.get_color()) for line in ax.lines] == [red, "#008080", "#112233"]
    assert list(ax.figure.get_size_inches()) == [3, 2]


@pytest.mark.parametrize(
    ("laws", "options", "message"),
    [
        ({}, {}, "empty"),
        ({"a": {1: 1}}, {}, "expected a Distribution"),
        (EXACT, {"kind": "pdf"}, "kind must be"),
        (PAIR, {"kind": "cdf"}, "needs numbers"),
        (EXACT, {"kind": "heatmap"}, "law of a pair"),
        (EXACT, {"bins": 0}, "at least 1"),
        (EXACT, {"steps": True}, "give bins"),
        (EXACT.bins(2), {"bins": 3}, "would cut"),
        ([EXACT.bins(2), EXACT.bins(3)], {}, "would cut"),
    ],
)
def test_bad_arguments_open_no_figure(laws, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        plot_laws(laws, **options)
    assert not pyplot.get_fignums()


def test_eps_has_pale_bands_and_leaves_the_figure_as_it_was(tmp_path, caplog):
    ax = SIMULATED.plot(kind="cdf", legend=False)
    before = ax.collections[0].get_facecolor().tolist()
    save_figure(ax, tmp_path / "a.eps")
    assert (tmp_path / "a.eps").read_bytes().startswith(b"%!PS-Adobe-3.0 EPSF")
    assert "transparency" not in caplog.text
    assert ax.collections[0].get_facecolor().tolist() == before


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_pgf_escapes_names_in_legends_and_ticks(tmp_path):
    ax = plot_laws({"λ & 5%": Distribution({"a#b": F(1)})})
    save_figure(ax, tmp_path / "a.pgf")
    text = (tmp_path / "a.pgf").read_text()
    assert r"\ensuremath{\lambda} \& 5\%" in text and r"a\#b" in text
    assert r"\providecommand{\mathdefault}" in text  # the ticks of a log axis use it
    assert legend(ax) == ["λ & 5%"]


def test_pgf_without_tex_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match="needs TeX"):
        save_figure(EXACT.plot(), tmp_path / "a.pgf")


def test_two_particles_on_one_vertex_are_a_pair():
    law = Distribution({((1, 2),): F(1, 4), ((3, 1),): F(3, 4)})
    ax = law.plot()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("particle 0", "particle 1")
    assert ax.collections[0].get_array().tolist() == [[None, 0.75], [0.25, None]]


@pytest.mark.parametrize("inches", [2, 2.5, 3.25, 5])
def test_no_name_is_broken_within_a_word(inches):
    names = ["blue", "light red", "undecidedness"]
    ax = Distribution(dict.fromkeys(names, 1), "simulated").plot(pyplot.subplots(figsize=(inches, 2))[1])
    assert [" ".join(label.get_text().split()) for label in ax.get_xticklabels()] == names
