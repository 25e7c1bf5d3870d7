"""Fig. 4: the law of the red level on three vertices, by the theory and by simulation."""

from fractions import Fraction
from functools import partial

import pandas as pd

from pcl_sim.comparison import compare
from pcl_sim.comparison.fit import bonferroni
from pcl_sim.engine import Sample, simulate
from pcl_sim.graphs import builtin
from pcl_sim.paper.methods import DEFAULT, PAPER, PRINTED, with_our_defaults
from pcl_sim.paper.panels import new_panels
from pcl_sim.paper.printed import FIG4_PEAKS
from pcl_sim.paper.report import Finding
from pcl_sim.paper.workbench import Rows, Workbench
from pcl_theory import Distribution, Model, estimate, solve
from pcl_theory.display import layout

_BINS, _QUANTITY = 100, "red level"
_VERTICES = tuple(FIG4_PEAKS)


def run(bench: Workbench) -> Finding:
    """Rerun Fig. 4."""
    protocol, model = bench.protocol, _stand_in()
    short, long = protocol.exact_steps, protocol.long_steps
    runs = partial(simulate, runs=protocol.level_runs, seed=bench.seed, n_jobs=bench.n_jobs)
    exact = compare(solve(model, short), runs(model, short), vertices=_VERTICES)
    repeats = bench.measure(one_pass, [(long, protocol.keep, seed) for seed in bench.seeds(protocol.repeats)])
    sample, ours = runs(model, long), runs(with_our_defaults(model), long)
    laws = {
        f"{PAPER}, estimated": {vertex: _estimate(repeats[repeats.vertex == vertex]) for vertex in _VERTICES},
        f"{PAPER}, simulated": {vertex: _binned(sample, vertex) for vertex in _VERTICES},
        f"{DEFAULT}, simulated": {vertex: _binned(ours, vertex) for vertex in _VERTICES},
    }
    estimated, simulated, _ = laws.values()
    late = [compare(estimated[v], simulated[v], alpha=exact.alpha / len(_VERTICES)) for v in _VERTICES]

    figure, axes = new_panels(2, len(_VERTICES), (3.5, 2.8))
    exact.plot(axes[0], vertices=_VERTICES, xlabel="", legend=False)
    for ax, vertex, comparison in zip(axes[1], _VERTICES, late, strict=True):
        comparison.plot([ax], titles=[f"vertex {vertex}, t = {long}"], legend=False)
    layout.legend_above(figure, layout.entries(axes[0, 0]) + layout.entries(axes[1, 0]))

    peaks = {PRINTED: FIG4_PEAKS} | {name: {v: _peak(law[v]) for v in law} for name, law in laws.items()}
    table = pd.DataFrame(peaks).map(lambda peak: f"{peak[1]:.1%} at {peak[0]:.2f}").rename_axis("vertex")
    heights = [_peak(law)[1] for law in simulated.values()]
    printed = [height for _, height in FIG4_PEAKS.values()]
    rows = [
        (name, vertex, float(edge), law[edge], law.prob_error(edge))
        for name, by_vertex in laws.items()
        for vertex, law in by_vertex.items()
        for edge in law
    ]
    return Finding(
        claim=(
            f"Theory and simulation agree, and at t = 1000 one bin of width 0.01 holds {min(printed):.0%} to "
            f"{max(printed):.0%} of the runs."
        ),
        checks=[exact.passed and all(late), min(heights) >= min(printed) / 2],
        evidence=(
            f"Against the simulator, the exact law at t = {short} has p = {exact.p_value:.2g}, and the "
            f"estimate at t = {long} has p = {bonferroni([each.p_value for each in late]):.2g}. The "
            f"likeliest bins hold {', '.join(table[f'{PAPER}, simulated'])}."
        ),
        choices=[
            "The paper does not list the edges of its Fig. 1. We use `fig1-stand-in`, which has its shape, "
            "so the peaks need not match; they count as reproduced at half the printed height.",
            f"Eq. 36 cannot be enumerated to t = 1000. We give the exact law at t = {short}, and at t = "
            f"{long} the unbiased estimate, from {protocol.repeats} passes that keep {protocol.keep:,} "
            "states.",
            f"There are {protocol.level_runs:,} simulated runs. Agreement means p > {exact.alpha}.",
        ],
        tables={f"The likeliest bin of the red level at t = {long}": table},
        figures={"fig4": figure},
        data={"fig4": pd.DataFrame(rows, columns=["law", "vertex", "bin", "probability", "standard error"])},
    )


def one_pass(steps: int, keep: int, seed: int) -> Rows:
    """Estimate the probability of each bin, in one pass."""
    solution = estimate(_stand_in(), steps, keep=keep, repeats=1, seed=seed)
    solution.vertex_laws(_VERTICES)
    return [
        {"seed": seed, "vertex": vertex, "bin": int(edge * _BINS), "probability": probability}
        for vertex in _VERTICES
        for edge, probability in solution.domination(vertex).bins(_BINS).items()
    ]


def _stand_in() -> Model:
    return Model(*builtin("fig1-stand-in"))


def _binned(sample: Sample, vertex: int) -> Distribution:
    return sample.domination(vertex).bins(_BINS).described(quantity=_QUANTITY)


def _estimate(rows: pd.DataFrame) -> Distribution:
    passes = (
        {Fraction(index, _BINS): mass for index, mass in zip(own.bin, own.probability, strict=True)}
        for _, own in rows.groupby("seed")
    )
    repeats = [Distribution(masses, "estimated", quantity=_QUANTITY) for masses in passes]
    edges = [Fraction(index, _BINS) for index in range(_BINS + 1)]
    return Distribution.from_repeats(repeats).described(edges=edges, span=(0, 1))


def _peak(law: Distribution) -> tuple[float, float]:
    edge = max(law, key=law.prob)
    return float(edge), float(law[edge])
