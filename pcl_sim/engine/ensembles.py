"""Many independent runs on the compiled kernel: kept whole, summarised, or seen at several times."""

import itertools
import numbers
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from fractions import Fraction

import numpy as np

from pcl_sim.engine.arguments import as_runs, as_seed, check_model
from pcl_sim.engine.parallel import run_blocks
from pcl_sim.engine.plan import Plan
from pcl_sim.engine.records import Records
from pcl_sim.engine.sample import Sample
from pcl_sim.engine.summary import RunningSummary, Summary
from pcl_theory.problem.checks import as_epsilon
from pcl_theory.problem.errors import InputTypeError, InputValueError, worded
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count
from pcl_theory.runtime.progress import Progress

DEFAULT_RUNS = 1000
_MOST_TIMES = 10**6
_MOST_KEPT_BYTES = 8 * 2**30


def simulate(
    model: Model,
    t: int,
    *,
    runs: int = DEFAULT_RUNS,
    seed: int | None = None,
    n_jobs: int | None = None,
    epsilon: Number | None = None,
    progress: Progress | None = None,
) -> Sample:
    """Run the model (section II) `runs` times for `t` steps, and keep every final state.

    Parameters
    ----------
    model : Model
        The problem. A variant runs compiled if it replaces only local methods, and else far slower.
    t : int
        The number of steps; with `epsilon`, the most that a run may take.
    runs : int, default 1000
        Runs whose states would take more than 8 GiB are refused; `summarize` needs no such memory.
    seed : int, optional
        Run r depends only on the seed and r: not on `runs`, `n_jobs` or the backend. Without one, a
        fresh seed is drawn and kept in the result.
    n_jobs : int, optional
        Threads; -1 is one per core. The default is 1, or what ``joblib.parallel_config`` says.
    epsilon : number, optional
        Stop a run at the first step that moves no vertex's levels by ε or more in sum (Algorithm 1).
    progress : callable, optional
        Called with (steps done, steps in all), one call at a time, but perhaps from a worker thread.

    Returns
    -------
    Sample
        It answers the same questions as a solution, with frequencies among the runs.

    See Also
    --------
    summarize : Keeps only statistics.
    snapshots : Keeps the same runs at several times.
    pcl_theory.solve : The exact law, on a small graph.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> dict(simulate(model, 1, runs=100, seed=0).domination(1, particle=0))
    {Fraction(1, 2): 1.0}
    """
    check_model(model)
    t, runs, seed, epsilon = as_count(t, "t"), as_runs(runs), as_seed(seed), as_epsilon(epsilon)
    records = _kept_runs(checked_plan(model, [t], runs, seed, epsilon), runs, n_jobs, progress)
    return Sample(model, t, records, seed, epsilon, made_with=(n_jobs, progress))


def summarize(
    model: Model,
    t: int,
    *,
    runs: int = DEFAULT_RUNS,
    seed: int | None = None,
    n_jobs: int | None = None,
    epsilon: Number | None = None,
    bins: int | None = None,
    vertices: Iterable[Hashable] | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Make the runs of `simulate`, and keep only statistics, whose memory does not grow with `runs`.

    Parameters
    ----------
    model : Model
        The problem. A variant runs compiled if it replaces only local methods, and else far slower.
    t : int
        The number of steps; with `epsilon`, the most that a run may take.
    runs : int, default 1000
        At most 10¹¹.
    seed : int, optional
        Run r depends only on the seed and r: not on `runs`, `n_jobs` or the backend. Without one, a
        fresh seed is drawn and kept in the result.
    n_jobs : int, optional
        Threads; -1 is one per core. The default is 1, or what ``joblib.parallel_config`` says.
    epsilon : number, optional
        Stop a run at the first step that moves no vertex's levels by ε or more in sum (Algorithm 1).
    bins : int, optional
        Also count each team's levels in so many equal bins of [0, 1].
    vertices : iterable, optional
        Summarise only these, in this order.
    progress : callable, optional
        Called with (steps done, steps in all), one call at a time, but perhaps from a worker thread.

    Returns
    -------
    Summary
        Each team's mean level, how often each class was predicted, and more, for each vertex.

    See Also
    --------
    simulate : Keeps every run's final state.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> summarize(model, 1, runs=100, seed=0).mean.tolist()
    [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]
    """
    check_model(model)
    t, runs, seed, epsilon = as_count(t, "t"), as_runs(runs), as_seed(seed), as_epsilon(epsilon)
    tally = RunningSummary(model, bins, vertices)
    tally_runs(tally, checked_plan(model, [t], runs, seed, epsilon), runs, n_jobs, progress)
    return tally.summary(t, seed, epsilon)


def tally_runs(
    tally: RunningSummary, plan: Plan, runs: int, n_jobs: int | None, progress: Progress | None
) -> None:
    """Make the runs and add them to `tally`, holding only a few blocks at a time."""
    with closing(run_blocks(plan, runs, n_jobs, progress)) as blocks:
        for records in blocks:
            tally.add(records)


def snapshots(
    model: Model,
    times: Iterable[int],
    *,
    runs: int = 1,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> dict[int, Sample]:
    """Return the same runs at several times, from one pass.

    The sample at time s is the one that ``simulate(model, s)`` gives for these `runs` and this `seed`.

    Parameters
    ----------
    model : Model
        The problem. A variant runs compiled if it replaces only local methods, and else far slower.
    times : iterable of int
        Up to 10⁶ steps, in any order.
    runs : int, default 1
        The states of all runs at all times may take 8 GiB.
    seed : int, optional
        Run r depends only on the seed and r: not on `runs`, `n_jobs` or the backend. Without one, a
        fresh seed is drawn and kept in the result.
    n_jobs : int, optional
        Threads; -1 is one per core. The default is 1, or what ``joblib.parallel_config`` says.
    progress : callable, optional
        Called with (steps done, steps in all), one call at a time, but perhaps from a worker thread.

    Returns
    -------
    dict from int to Sample
        The sample at each time, in increasing order.

    See Also
    --------
    trajectory : Every state of one short run.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> [sample.state().positions for sample in snapshots(model, [0, 1], seed=0).values()]
    [(0, 2), (1, 1)]
    """
    check_model(model)
    if isinstance(times, numbers.Number):
        raise InputTypeError(f"times must be several steps, such as range({times} + 1), not one number")
    if not isinstance(times, Iterable):
        raise InputTypeError(f"times must be several steps, such as [0, 10, 100], not {reprlib.repr(times)}")
    listed = list(itertools.islice(times, _MOST_TIMES + 1))
    if len(listed) > _MOST_TIMES:
        raise InputValueError(
            f"snapshots takes up to {_MOST_TIMES:,} times; thin them, as in range(0, t + 1, 100)"
        )
    steps = sorted({as_count(time, "a time") for time in listed})
    if not steps:
        raise InputValueError("times is empty; give at least one step, such as [0, 10, 100]")
    runs, seed = as_runs(runs), as_seed(seed)
    records = _kept_runs(checked_plan(model, steps, runs, seed, None), runs, n_jobs, progress)
    firsts = np.arange(runs) * len(steps)
    return {
        step: Sample(model, step, records.take(firsts + at), seed, made_with=(n_jobs, progress))
        for at, step in enumerate(steps)
    }


def checked_plan(
    model: Model, times: Sequence[int], runs: int, seed: int, epsilon: Fraction | None, exponent: int = 17
) -> Plan:
    """Return the plan, unless its runs make over 10^`exponent` moves."""
    plan = Plan(model, times, seed, epsilon)
    if epsilon is None and runs * plan.moves > 10**exponent:  # under the ε rule, t may be only a safeguard
        raise InputValueError(
            f"runs × t is too large: {runs:,} runs would make {runs * plan.moves:.1e} moves, and the limit "
            f"is 10^{exponent}, which would take a core decades at least"
        )
    return plan


def _kept_runs(plan: Plan, runs: int, n_jobs: int | None, progress: Progress | None) -> Records:
    """All the records. The particles' part of their size is known at once; the first block shows the rest."""
    n_records = runs * len(plan.times)
    _check_memory(runs, n_records * (16 + 12 * plan.n_particles))
    with closing(run_blocks(plan, runs, n_jobs, progress)) as blocks:
        first = next(blocks)
        _check_memory(runs, first.nbytes() * n_records // len(first.steps))
        return Records.joined(itertools.chain([first], blocks), n_records)


def _check_memory(runs: int, size: int) -> None:
    if size > _MOST_KEPT_BYTES:
        fewer = "make fewer runs, or keep only statistics with"
        raise InputValueError(
            f"the states of {runs:,} runs would take {size / 2**30:,.1f} GiB or more, and the limit is 8; "
            + worded(f"{fewer} summarize()", "make fewer runs", simulate=f"{fewer} --summary")
        )


def snapshots_model(history: Mapping[int, Sample]) -> Model:
    """Return the model of what `snapshots` returned, and refuse anything else."""
    samples = list(history.values()) if isinstance(history, Mapping) else []
    if not samples or not all(isinstance(sample, Sample) for sample in samples):
        raise InputTypeError(f"expected what snapshots(model, times) returns, not {type(history).__name__}")
    model = samples[0].model
    for time, sample in history.items():
        if sample.t != time or not (sample.model is model or sample.model == model):
            raise InputValueError(f"snapshots map each time to a sample of one model; {time!r} has {sample}")
    return model
