"""The entry point: check that two results answer the same question, then compare them."""

import math
import numbers
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from pcl_sim.comparison.agreement import law_agreement
from pcl_sim.comparison.report import Comparison
from pcl_sim.comparison.sides import with_same_numbers
from pcl_theory import Distribution, Model
from pcl_theory.answers.result import Result
from pcl_theory.chain import initial_state
from pcl_theory.problem.checks import chosen_vertices
from pcl_theory.problem.errors import InputTypeError, InputValueError, worded

MOST_MISSING = 0.05
_MOST_RUNS = 10**15  # floats count no further


def compare(
    theory: Result | Distribution,
    sample: Result | Distribution,
    *,
    vertices: Iterable[Hashable] | None = None,
    alpha: float = 0.001,
) -> Comparison:
    """Test whether two results, or two laws, agree.

    Two results are compared on the law of each vertex's row of counts, which decides its levels and its
    predicted class. Either side may be exact, float, bounded, estimated or simulated. A value with exact
    probability 0 fails outright. A float among the values is read by the model's rule, so 0.6 is 3/5.

    Parameters
    ----------
    theory, sample : Result or Distribution
        Two results at the same t, or two laws of one quantity, such as their `accuracy`.
        The results need the same vertices and homes. Their models may differ otherwise, to ask whether
        the difference shows; the report then names it.
    vertices : iterable, optional
        The unlabelled vertices to compare; by default all.
    alpha : float, default 0.001
        The false-alarm rate: the most often that equal laws fail, over all vertices together. It is
        guaranteed for any number of runs, except against an estimate, where it is approximate.

    Returns
    -------
    Comparison
        The verdict, which is true if it passed, with tables and plots. Its `resolution` says how large a
        difference a pass rules out.

    Raises
    ------
    ValueError
        If no difference shows, but pruning has dropped over 5% of the probability.

    Examples
    --------
    >>> from fractions import Fraction
    >>> coin = Distribution({0: Fraction(1, 2), 1: Fraction(1, 2)})
    >>> compare(coin, Distribution({0: 520, 1: 480}, "simulated")).passed
    True
    >>> compare(coin, Distribution({0: 600, 1: 400}, "simulated")).passed
    False
    """
    alpha = checked_alpha(alpha)
    are_laws = isinstance(theory, Distribution) and isinstance(sample, Distribution)
    report = (_compare_laws if are_laws else _compare_results)(theory, sample, vertices, alpha)
    if report.passed and report.missing > MOST_MISSING:
        remedy = worded("solve with a larger keep, or use estimate()", "raise --keep, or use --estimate")
        raise InputValueError(
            f"no difference shows, but {min(100, 100 * report.missing):.3g}% of the probability was pruned "
            f"and could hide one; a pass needs at most {MOST_MISSING:.0%}, so {remedy}"
        )
    return report


def _compare_laws(theory: Any, sample: Any, vertices: object, alpha: float) -> Comparison:
    if vertices is not None:
        raise InputValueError("vertices applies to two results; two laws are compared as they are")
    _check_comparable(theory, sample)
    if len(horizons := {law.horizon for law in (theory, sample) if hasattr(law, "horizon")}) > 1:
        raise InputValueError(
            f"the first passages end at different steps, {min(horizons)} and {max(horizons)}"
        )
    if theory.edges and sample.edges and list(theory.edges) != list(sample.edges):
        raise InputValueError("the laws have different bins; give both the same edges")
    if any(map(_has_nan, (*theory, *sample))):
        raise InputValueError(
            "a law has NaN among its values; map it to a name, or leave it out with given()"
        )
    theory, sample = with_same_numbers(theory, sample)
    return Comparison(theory, sample, {None: law_agreement(theory, sample, alpha)}, alpha)


def _has_nan(value: Any) -> bool:
    return any(map(_has_nan, value)) if isinstance(value, tuple) else value != value


def _compare_results(
    theory: Any, sample: Any, vertices: Iterable[Hashable] | None, alpha: float
) -> Comparison:
    if not (isinstance(theory, Result) and isinstance(sample, Result)):
        raise InputTypeError(
            "compare takes two results, as solve and simulate return, or two Distributions, "
            f"not {type(theory).__name__} and {type(sample).__name__}"
        )
    _check_same_question(theory, sample)
    names = compared_vertices(theory.model, vertices)
    expected, observed = theory.vertex_laws(names), sample.vertex_laws(names)
    agreements = {}
    for name in expected:
        _check_comparable(expected[name], observed[name])
        agreements[name] = law_agreement(expected[name], observed[name], alpha / len(expected), rows=True)
    return Comparison(theory, sample, agreements, alpha, _differences(theory, sample))


def checked_alpha(alpha: Any) -> float:
    """Return `alpha` if it is a false-alarm rate."""
    if not isinstance(alpha, numbers.Real):
        raise InputTypeError(f"alpha, the false-alarm rate, must be a number such as 0.001, not {alpha!r}")
    if not 0 < float(alpha) < 1:
        raise InputValueError(f"alpha, the false-alarm rate, must lie strictly between 0 and 1, not {alpha}")
    return float(alpha)


def _check_comparable(*laws: Distribution) -> None:
    for law in laws:
        if law.is_symbolic:
            raise InputTypeError("a symbolic law cannot be compared; solve the model with a number for lam")
        if law.kind == "estimated" and len(law.repeats) < 2:
            raise InputValueError("an estimate needs at least 2 repeats to have an error; pass repeats=8")
        if law.runs > _MOST_RUNS:
            raise InputValueError("a simulated law of over 10^15 runs cannot be compared")
        if not (law.missing >= 0 and 0 <= law.rounding < 1):
            raise InputValueError(
                f"missing and rounding must be shares of the probability: {law.missing}, {law.rounding}"
            )
        total = sum(map(float, law.values())) + float(law.missing)
        if not (0 < total < math.inf if law.kind == "estimated" else abs(total - 1) <= 1e-6):
            raise InputValueError(
                f"the probabilities of a law must add up to 1; this {law.kind} one's do not"
            )


def compared_vertices(model: Model, vertices: Iterable[Hashable] | None) -> tuple[Hashable, ...]:
    """Return `vertices` if all are unlabelled; by default every unlabelled one."""
    if vertices is None:
        return model.unlabelled
    names = chosen_vertices(model, vertices)
    if not names:
        raise InputValueError("vertices is empty; name some unlabelled vertices, or leave it out")
    for name in names:
        if model.index(name) in model.home_columns:
            raise InputValueError(
                f"vertex {name!r} is labelled, so its levels never change; name unlabelled ones"
            )
    return names


def _check_same_question(theory: Result, sample: Result) -> None:
    if theory.t != sample.t:
        raise InputValueError(f"the results are for different steps, t = {theory.t} and t = {sample.t}")
    first, second = theory.model, sample.model
    for part in ("vertices", "homes", "columns"):
        if getattr(first, part) != getattr(second, part):
            raise InputValueError(
                f"the results are for models with different {part}, so their counts do not correspond; "
                "pass one law of each, such as result.domination(vertex)"
            )
    for result in (theory, sample):
        if np.any(getattr(result, "steps", result.t) != result.t):
            raise InputValueError(
                f"some runs stopped before t = {result.t}; simulate without epsilon to compare"
            )


def _differences(theory: Result, sample: Result) -> tuple[str, ...]:
    first, second = theory.model, sample.model
    parts = ("labels", "starts", "lam", "delta", "energy_range", "rules", "dynamics")
    found = [part for part in parts if getattr(first, part) != getattr(second, part)]
    if first.adjacency is not second.adjacency and (first.adjacency != second.adjacency).nnz:
        found.append("edges")
    starts = [getattr(result, "initial", None) for result in (theory, sample)]
    if not found and any(starts) and len({start or initial_state(first) for start in starts}) > 1:
        found.append("initial state")
    return tuple(found)
