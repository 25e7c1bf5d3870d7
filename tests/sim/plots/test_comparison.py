import io
import math

import networkx as nx
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.container import BarContainer

from pcl_sim import compare, simulate
from pcl_theory import Model, estimate, solve
from pcl_theory.display.drawing import class_colours
from tests.examples import path, triangles

MODEL = triangles(delta="1/4")


def report(model=MODEL, t=4, theory=None):
    return compare(theory or solve(model, t), simulate(model, t, runs=2000, seed=0))


def bars_and_points(ax):
    [bars] = (each for each in ax.containers if isinstance(each, BarContainer))
    points = ax.containers[-1]
    return bars, points


def test_a_panel_per_vertex_has_the_exact_bars_and_the_simulated_points():
    comparison = report()
    figure = comparison.plot(particle=1)
    assert [ax.get_title() for ax in figure.axes] == [f"vertex {v}, t = 4" for v in (1, 2, 3, 4)]
    assert figure.get_supxlabel() == "domination by particle 1 (blue)"
    assert not any(ax.get_xlabel() or ax.get_ylabel() for ax in figure.axes)
    bars, points = bars_and_points(figure.axes[1])
    exact, simulated = (side.domination(2, 1) for side in (comparison.theory, comparison.sample))
    assert [bar.get_center()[0] for bar in bars] == pytest.approx(list(exact))
    assert list(bars.datavalues) == pytest.approx(list(exact.values()))
    assert list(points.lines[0].get_ydata()) == list(simulated.values())
    assert [text.get_text() for text in figure.legends[0].texts] == [
        "exact",
        "simulated, 2,000 runs (±2 s.e.)",
    ]


def test_the_sample_is_drawn_as_points_in_either_order():
    comparison = report()
    [ax] = compare(comparison.sample, comparison.theory).plot(vertices=[2]).axes
    assert bars_and_points(ax)[0].get_label() == "exact"


@pytest.mark.parametrize(
    ("theory", "words"),
    [
        (lambda: solve(MODEL, 4, keep=100), "bounded, missing"),
        (lambda: estimate(MODEL, 4, keep=20), "estimated, 8 repeats"),
    ],
)
def test_the_legend_names_bounds_and_estimates_and_their_bars_have_errors(theory, words):
    figure = report(theory=theory()).plot(vertices=[2])
    assert words in figure.legends[0].texts[0].get_text()
    assert bars_and_points(figure.axes[0])[0].errorbar is not None


def test_many_values_share_bins():
    comparison = compare(*(simulate(path(), 200, seed=seed) for seed in (0, 1)))
    [ax] = comparison.plot(vertices=[2], bins=10).axes
    bars, points = bars_and_points(ax)
    assert {round(bar.get_width(), 9) for bar in bars} == {0.1}
    assert {round(x % 0.1, 9) for x in points.lines[0].get_xdata()} == {0.05}
    assert comparison.plot(vertices=[2]).axes[0].get_ylabel() == "probability per bin"


def test_many_bins_are_steps_and_a_symmetric_law_looks_symmetric():
    comparison = report(path(), 6)
    assert comparison.theory.domination(2).prob(0.5) > 0.1
    [ax] = comparison.plot(vertices=[2], bins=100).axes
    [theory], [sample], [band] = ax.patches, ax.lines, ax.collections
    heights = theory.get_data().values
    assert (heights == heights[::-1]).all() and heights.sum() == pytest.approx(1)
    assert sample.get_ydata()[49] == pytest.approx(sample.get_ydata()[50], abs=1 / 1999)
    assert band.get_paths()[0].vertices[:, 1].max() > sample.get_ydata().max()
    assert comparison.plot(vertices=[2], bins=100, steps=False).axes[0].containers


def test_bins_take_edges():
    comparison = report()
    bars, _ = bars_and_points(comparison.plot(vertices=[2], bins=iter([0, 0.55, 0.7, 1])).axes[0])
    assert [bar.get_width() for bar in bars] == pytest.approx([0.55, 0.15, 0.3])
    assert bars.datavalues[0] == pytest.approx(comparison.theory.domination(2).cdf(0.55))


@pytest.mark.parametrize("options", [{"bins": 100}, {"bins": 10}, {"kind": "cdf"}])
def test_labels_and_styles_follow_the_order_of_the_sides(options):
    comparison = report()
    figure = compare(comparison.sample, comparison.theory).plot(
        vertices=[1, 2],
        labels=["runs", "theory"],
        styles=[{"c": "#00ff00"}, {"color": "#0000ff"}],
        titles=["(a)", "(b)"],
        xlabel=r"$\bar N$",
        ylabel="share",
        width=3.25,
        font_size=7,
        **options,
    )
    assert [text.get_text() for text in figure.legends[0].texts] == ["theory", "runs"]
    ax = figure.axes[0]
    assert (figure.get_supxlabel(), ax.get_ylabel(), ax.get_title()) == (r"$\bar N$", "share", "(a)")
    assert (figure.get_figwidth(), ax.title.get_fontsize(), pyplot.rcParams["font.size"]) == (3.25, 7, 10)
    colours = [*(patch.get_edgecolor() for patch in ax.patches), *(line.get_color() for line in ax.lines)]
    assert set(map(to_hex, colours)) == {"#0000ff", "#00ff00"}


def test_given_axes_get_the_vertices_that_differ_and_no_new_figure_opens():
    model = Model(nx.Graph([(0, 1), (1, 2), (3, 4), (3, 5)]), {0: "red", 3: "blue"})
    heavier = model.replace(graph=nx.Graph([(0, 1), (1, 2), (3, 4, {"weight": 2}), (3, 5)]))
    figure, axes = pyplot.subplots(1, 2)
    assert report(heavier, 3, solve(model, 3)).plot(axes) is figure
    assert [ax.get_title() for ax in axes] == ["vertex 4, t = 3 (differs)", "vertex 5, t = 3 (differs)"]
    assert (len(pyplot.get_fignums()), axes[0].get_legend() is None, axes[1].get_legend()) == (1, False, None)


def test_a_large_graph_gets_twelve_panels():
    assert len(report(Model(nx.star_graph(20), {0: "red"}), 1).plot().axes) == 12


def test_two_laws_of_classes_keep_users_text_as_text():
    comparison = report(path().replace(labels={0: r"$\nosuch$", 4: "_b"}))
    figure = compare(comparison.theory.prediction(2), comparison.sample.prediction(2)).plot()
    assert figure.axes[0].get_xticklabels()[-1].get_text() == "undecided"
    for drawn in (figure, comparison.plot(vertices=[2])):
        drawn.savefig(io.BytesIO(), dpi=20)  # a formula would fail to parse


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vertices": []}, "empty"),
        ({"vertices": [9]}, "unknown vertex"),
        ({"particle": 2}, "unknown particle"),
        ({"bins": [0, 0.5]}, "outside the bins"),
        ({"labels": "ab"}, "labels must be a list of 2"),
        ({"titles": ["one"]}, "titles must be a list of 4"),
        ({"styles": {"color": "red"}}, "styles must be a list of 2"),
        ({"labels": ["a", 1]}, "labels must be a list of 2 strings"),
        ({"styles": [None, {}]}, "styles must be a list of 2 dicts"),
        ({"width": 0}, "width must lie"),
        ({"steps": True}, "give bins"),
    ],
)
def test_bad_arguments_open_no_figure(options, message):
    with pytest.raises(ValueError, match=message):
        report().plot(**options)
    assert not pyplot.get_fignums()


def test_a_users_own_line_keeps_its_label_and_their_axes_their_size():
    ax, comparison = pyplot.gca(), report()
    line = ax.axvline(0.5, label="half", color="green")
    comparison.plot(ax, vertices=[2], labels=["theory", "runs"])
    legend = ax.get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["theory", "runs", "half"]
    assert legend.legend_handles[2].get_color() == line.get_color()
    with pytest.raises(ValueError, match="font_size is for a new figure"):
        comparison.plot(ax, font_size=8)
    assert comparison.plot(vertices=[2], width="13/4").get_figwidth() == 3.25


def test_too_few_axes():
    with pytest.raises(ValueError, match="2 panels need as many axes, not 1"):
        report().plot(pyplot.gca(), vertices=[1, 2])


def test_residuals_are_the_sample_minus_the_theory():
    comparison = report()
    exact, simulated = (side.domination(2) for side in (comparison.theory, comparison.sample))
    _, below = comparison.plot(vertices=[2], residuals=True).axes
    assert list(below.lines[0].get_ydata()) == pytest.approx([simulated.prob(x) - exact[x] for x in exact])
    above, below = comparison.plot(vertices=[2], kind="cdf", residuals=True).axes
    gap, limit = below.lines[:2]
    assert abs(gap.get_ydata()).max() == pytest.approx(comparison.vertices[2].kolmogorov)
    assert limit.get_ydata()[0] == pytest.approx(math.sqrt(math.log(2 * 4 / 0.001) / (2 * 2000)))
    assert (len(above.lines), len(above.collections)) == (2, 1)


def test_the_theory_has_the_colour_of_the_particles_class():
    comparison = report()
    for particle, colour in enumerate(class_colours(["red", "blue"])):
        bars, _ = bars_and_points(comparison.plot(vertices=[2], particle=particle).axes[0])
        assert to_hex(bars[0].get_edgecolor()) == colour.lower()
    laws = [side.team_domination(2, "red") for side in (comparison.theory, comparison.sample)]
    bars, _ = bars_and_points(compare(*laws).plot().axes[0])
    assert to_hex(bars[0].get_edgecolor()) == class_colours(["red"])[0].lower()
