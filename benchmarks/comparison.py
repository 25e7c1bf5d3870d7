"""The false alarms, the resolution and the power of `compare`: ``python -m benchmarks.comparison``."""

from collections.abc import Callable

import numpy as np

from benchmarks.gallery import bugs
from benchmarks.gallery.batch import Batch
from benchmarks.measuring import print_header, print_row
from pcl_sim import Sample, compare, graphs, simulate
from pcl_theory import Model, estimate, solve
from pcl_theory.answers.result import Result

_RATES = (0.1, 0.01, 0.001)
_LONG_T, _LONG_RUNS, _KEEP, _REPEATS = 1000, 20_000, 1000, 16
_WRONG = (
    bugs.LambdaOff,
    bugs.CountsForLevels,
    bugs.EnergyTooEarly,
    bugs.JumpsHome,
    bugs.FullRecharge,
    bugs.TiesToFirst,
)


def false_alarms(name: str, trials: int, theory: Callable[[int], Result], runs: int) -> None:
    """Print the share of comparisons of equal laws that fail at each rate; `theory` takes a seed."""
    p_values = []
    for seed in range(trials):
        first = theory(trials + seed)
        p_values.append(compare(first, simulate(first.model, first.t, runs=runs, seed=seed)).p_value)
    shares = (f"{np.mean(np.array(p_values) <= rate):.3f}" for rate in _RATES)
    print_row(name, f"{runs:,}", f"{trials:,}", *shares)


def coverage(name: str, theory: Callable[[int], Result], runs: int, model: Model, trials: int = 200) -> None:
    """Print how often the resolution at α = 0.1 is below the true distance to runs of a nearby model."""
    near, t = model.replace(lam="13/20"), theory(0).t
    distance = compare(solve(model, t, arithmetic="float"), solve(near, t, arithmetic="float")).kolmogorov
    samples = (simulate(near, t, runs=runs, seed=trials + seed) for seed in range(trials))
    bounds = np.array(
        [compare(theory(seed), each, alpha=0.1).resolution for seed, each in enumerate(samples)]
    )
    figures = distance, np.median(bounds), np.mean(bounds < distance)
    print_row(name, f"{runs:,}", *(f"{figure:.3f}" for figure in figures))


def resolutions(model: Model) -> None:
    """Print that for each kind of first side, at t = 6."""
    exact, bounded = solve(model, 6), solve(model, 6, keep=1500)
    print()
    print_header("first side", "runs", "true distance", "median resolution", "share below the distance")
    coverage("exact", lambda seed: exact, 100, model)
    coverage("exact", lambda seed: exact, 10_000, model)
    coverage("bounded, `keep=1500`", lambda seed: bounded, 10_000, model)
    coverage("10,000 runs", lambda seed: simulate(model, 6, runs=10_000, seed=seed), 10_000, model)
    coverage("estimated, `keep=100`", lambda seed: estimate(model, 6, keep=100, seed=seed), 10_000, model)


def power_at_large_t(model: Model) -> None:
    """Print how an estimate judges a right simulator and some wrong ones."""
    theory = estimate(model, _LONG_T, keep=_KEEP, repeats=_REPEATS)
    print()
    print_header("simulator", "Kolmogorov distance", "p-value", "verdict")
    for simulator in (Batch, *_WRONG):
        sample = Sample.from_counts(model, _LONG_T, simulator.run(model, _LONG_T, _LONG_RUNS, 0))
        report = compare(theory, sample)
        figures = f"{report.kolmogorov:.3f}", f"{report.p_value:.1g}", "passes" if report else "fails"
        print_row(simulator.__doc__ or "right", *figures)


def main() -> None:
    """Print the three tables."""
    karate = Model(*graphs.builtin("karate"))
    triangles = Model(*graphs.builtin("two-triangles"), delta="1/4")
    wide, exact, bounded = solve(karate, 3), solve(triangles, 8), solve(triangles, 8, keep=20_000)
    print_header("first side", "runs", "trials", *(f"α = {rate}" for rate in _RATES))
    false_alarms("exact, karate, t = 3", 500, lambda seed: wide, 1000)
    false_alarms("exact, t = 8", 2000, lambda seed: exact, 20)
    false_alarms("exact, t = 8", 2000, lambda seed: exact, 10_000)
    false_alarms("bounded, `keep=20_000`, t = 8", 500, lambda seed: bounded, 10_000)
    false_alarms("1,000 runs, t = 8", 300, lambda seed: simulate(triangles, 8, seed=seed), 1000)
    false_alarms(
        "estimated, `keep=30`, t = 20", 500, lambda seed: estimate(triangles, 20, keep=30, seed=seed), 10_000
    )
    resolutions(triangles)
    power_at_large_t(triangles)


if __name__ == "__main__":
    main()
