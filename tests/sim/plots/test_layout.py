"""In one column of a journal, or two, nothing overlaps or is cut off; and what is saved compiles."""

import functools
import itertools
import re
import shutil
import subprocess
from fractions import Fraction as F

import matplotlib
import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

from pcl_sim import (
    ParticleCompetitionClassifier,
    compare,
    limit_shares,
    plots,
    simulate,
    snapshots,
    sweep,
    trajectory,
)
from pcl_sim.plots.scene import Scene
from pcl_theory import Distribution, Model, estimate, long_run, solve, verify
from pcl_theory.symbolic import latex, with_symbol
from tests.examples import path, triangles

MODEL = triangles(delta="1/4")
KARATE = Model(nx.Graph(nx.karate_club_graph().edges), {0: "Mr. Hi", 33: "Officer"})
COLUMN = {"figure.figsize": (3.25, 2.2), "font.size": 8}
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")


@functools.cache
def near():
    return compare(solve(MODEL, 5), simulate(MODEL, 5, runs=2000, seed=0))


@functools.cache
def far():
    return compare(estimate(MODEL, 40, keep=50), simulate(MODEL, 40, runs=2000, seed=0), vertices=[1, 2, 3])


def history():
    return snapshots(KARATE, range(0, 61, 3), runs=3, seed=0)


def grid(**options):
    return sweep(MODEL, 4, {"lam": [0, 0.5, 1], "delta": [0.1, 0.5, 1]}, runs=20, seed=0, **options)


def classes():
    X = np.random.default_rng(0).normal(size=(60, 3)) + np.repeat(3 * np.eye(3), 20, axis=0)
    y = [name if row == 0 else None for name in ("setosa", "versicolor", "virginica") for row in range(20)]
    return plots.plot_classes(ParticleCompetitionClassifier(n_runs=2, random_state=0).fit(X, y))


def laws():
    kinds = near().theory, solve(MODEL, 5, keep=100), estimate(MODEL, 5, keep=50), near().sample
    return [result.domination(2) for result in kinds]


def on_given_axes(**options):
    return far().plot(pyplot.subplots(3, figsize=(3.25, 4), **options)[1], bins=100)


FIGURES = {
    "fig4": lambda: far().plot(bins=100),
    "fig4 in two columns": lambda: far().plot(bins=100, width=7.16),
    "fig4 with residuals": lambda: far().plot(bins=100, residuals=True, width=7.16),
    "given axes": lambda: on_given_axes(layout="constrained"),
    "comparison": lambda: near().plot(),
    "residuals": lambda: near().plot(kind="cdf", residuals=True),
    "one residual": lambda: far().plot(vertices=[2], residuals=True),
    "long names": lambda: Distribution({f"the {i}th of some long names": F(1, 5) for i in range(5)}).plot(),
    "law": lambda: near().sample.domination(2).plot(),
    "classes of a vertex": lambda: near().theory.prediction(2).plot(),
    "rows": lambda: near().theory.vertex_laws([2])[2].plot(kind="pmf"),
    "laws": lambda: plots.plot_laws(laws(), kind="cdf"),
    "heat map": lambda: near().theory.joint_domination([2, 3]).plot(),
    "heat maps": lambda: plots.plot_laws([s.joint_visits([2, 3]) for s in (near().theory, near().sample)]),
    "graph": lambda: plots.plot_graph(simulate(KARATE, 50, runs=50, seed=0)),
    "territories": lambda: plots.plot_territories(history()),
    "history": lambda: plots.plot_domination_history(history(), groups={"left": [1, 2], "right": [30, 32]}),
    "energy": lambda: plots.plot_energy(history()),
    "evolution": lambda: plots.plot_evolution(near().theory, 2),
    "class probability": lambda: plots.plot_class_probability(path(), 3, 1),
    "limits": lambda: limit_shares(
        simulate(path(), 500, runs=30, seed=0), long_run(path(), searches=8)
    ).plot(),
    "sweep": lambda: plots.plot_sweep(grid(vertices=[1, 2])),
    "map": lambda: plots.plot_sweep(grid(truth={1: "red", 4: "blue"}), x="lam", y="delta"),
    "classified rows": classes,
    "animation": lambda: Scene(trajectory(KARATE, 2, seed=0), None, None).figure,
}


def drawn(name):
    with matplotlib.rc_context(COLUMN):
        return np.ravel(FIGURES[name]())[0].figure.figure


def tick_labels(axis):
    low, high = sorted(axis.get_view_interval())
    ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    return [label for place, label in ticks if low <= place <= high]


def parts(figure):
    """The legends, the axes, and the texts around them."""
    texts = list(figure.texts)
    for ax in figure.axes:
        texts.append(ax.title)
        for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
            texts += [axis.label, *tick_labels(axis)]
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    return [*legends, *figure.axes, *(text for text in texts if text.get_text() and text.get_visible())]


def faults(figure):
    figure.draw_without_rendering()
    boxes = [(part, part.get_window_extent().padded(-0.5)) for part in parts(figure)]
    cut = [part for part, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return cut + [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", FIGURES)
def test_nothing_overlaps_or_is_cut_off(name):
    figure = drawn(name)
    assert not faults(figure)
    assert figure.get_figwidth() == (7.16 if name.startswith("fig4 ") else 3.25)
    assert all(ax.bbox.height > 0.2 * figure.dpi for ax in figure.axes)


def test_the_check_of_a_layout_sees_faults():
    ax = pyplot.subplots(figsize=(2, 1))[1]
    ax.plot([0, 1], label="line")
    ax.set_xlabel("cut off")
    assert {ax.xaxis.label, (ax.legend(), ax)} <= set(faults(ax.figure))


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_a_figure_is_saved_whole_at_its_size_unless_the_style_crops(tmp_path, layout):
    def size(**style):
        with matplotlib.rc_context(style):
            plots.save_figure(ax, tmp_path / "law.pdf")
        box = re.search(rb"MediaBox \[(.*?)\]", (tmp_path / "law.pdf").read_bytes())[1]
        return [float(side) for side in box.split()[2:]]

    ax = plots.plot_sweep(grid(vertices=[1]), pyplot.subplots(figsize=(3.25, 3), layout=layout)[1])
    lowest = []
    ax.figure.canvas.mpl_connect(
        "draw_event", lambda _: lowest.append(ax.get_legend().get_window_extent().y0)
    )
    assert size() == [234, 216] and lowest[-1] >= 0
    assert size(**{"savefig.bbox": "tight"}) != [234, 216]


@needs_tex
def test_the_tables_and_a_pgf_figure_compile(tmp_path):
    greek = "".join(
        filter(str.isalpha, map(chr, [*range(0x370, 0x400), *range(0x1F00, 0x2000), 0xB5, 0x1D706]))
    )
    names = Distribution({name: F(1, 3) for name in (greek, "[a]_%&#$^~\\{}<>|", "οΑόϵ ≤ N̄²")})
    symbolic = solve(with_symbol(path()), 2).domination(1)
    limits = long_run(path(), searches=2)
    tables = [names, symbolic, *laws(), near(), verify(path(3), 2), limits]
    figure = near().plot(
        bins=100, vertices=[2], width=3.25, font_size=8, xlabel=r"$\bar N$", titles=["οΑόϵ & λ"]
    )
    plots.save_figure(figure, tmp_path / "figure.pgf")
    body = [*(each.to_latex() for each in tables), *(f"${latex(law)}$" for law in (names, symbolic))]
    assert body[0].isascii()
    document = [
        r"\documentclass{article}\usepackage{amsmath,pgf}\begin{document}",
        *body,
        r"\input{figure.pgf}",
    ]
    (tmp_path / "paper.tex").write_text("\n\n".join([*document, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert ran.returncode == 0, ran.stdout[-2000:]
