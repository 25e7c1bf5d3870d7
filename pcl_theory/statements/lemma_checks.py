"""Lemmas 1–5, Remark 2 and eq. 35, held against every state of a survey."""

import functools
import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any

from pcl_theory.answers import readout
from pcl_theory.answers.state import State
from pcl_theory.display.tables import value_text
from pcl_theory.statements import bounds, domains
from pcl_theory.statements.survey import Path, Step, Survey
from pcl_theory.statements.transitions import trajectory_probability
from pcl_theory.statements.verdicts import Verdict, Witness

Limit = Callable[[Hashable, int, int], Any]
"""A bound for (vertex, t, particle), or None where the statement says nothing."""

_READINGS: tuple[bounds.Rounding, ...] = ("floor", "ceiling")


def witness(path: Path) -> Witness:
    """Return a trajectory with its probability."""
    return Witness(path, trajectory_probability(path))


def count_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 1, in its four forms."""
    model = survey.model
    forms: list[tuple[str, bool, Limit]] = [
        ("as printed, floor", False, lambda v, t, k: bounds.max_visits(model, v, t, rounding="floor")),
        ("as printed, ceiling", bounds.lemma1_applies(model), lambda v, t, k: bounds.max_visits(model, v, t)),
        ("sharper", bounds.sharp_lemma1_applies(model), functools.partial(bounds.sharp_max_visits, model)),
        ("for all rules", True, lambda v, t, k: bounds.universal_max_visits(model, t, k)),
    ]
    for form, claimed, limit in forms:
        yield _bounded(survey, "Lemma 1", form, claimed, "largest count", limit)


def energy_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 2, on both readings and as corrected."""
    model, attained = survey.model, len({energy for step in survey.steps for energy in step.energies})
    forms = [
        (f"as printed, {r}", domains.energy_domain(model, as_printed=True, rounding=r)) for r in _READINGS
    ]
    for form, domain in [*forms, ("corrected", domains.energy_domain(model))]:
        verdict = Verdict("Lemma 2", form, form == "corrected", True, "energies", domain.size, attained)
        yield _contained(survey, verdict, "the energy", lambda step: step.energies, lambda t, d=domain: d)  # type: ignore[misc]


def level_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 3 and Remark 2."""
    model = survey.model
    applies, sharp = bounds.lemma1_applies(model), bounds.sharp_lemma1_applies(model)
    for end, statement, measure in (
        (0, "Lemma 3, eq. 32", "lowest level"),
        (1, "Lemma 3, eq. 33", "largest level"),
    ):

        def printed(vertex: Hashable, t: int, particle: int, end: int = end) -> Any:
            return bounds.level_bounds(model, vertex, t)[end]

        def sharper(vertex: Hashable, t: int, particle: int, end: int = end) -> Any:
            return bounds.sharp_level_bounds(model, vertex, t, particle)[end]

        yield _bounded(survey, statement, "as printed", applies, measure, printed)
        yield _bounded(survey, statement, "sharper", sharp, measure, sharper)

    def loopless(vertex: Hashable, t: int, particle: int) -> Any:
        return None if bounds.has_loop(model, vertex) else bounds.loopless_min_level(model, t)

    yield _bounded(survey, "Remark 2", "as printed", applies, "lowest level", loopless)


def set_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemmas 4 and 5 and eq. 35. A set must hold all that occurs; its size shows what else it holds."""
    model, t, last = survey.model, survey.t, survey.steps[-1]
    applies, forms = bounds.lemma1_applies(model), (("as printed", True), ("sharper", False))

    def levels(step: Step) -> dict[Any, State]:
        rows = itertools.chain(step.rows.items(), [((model.homes[0], ()), next(iter(step.layer)))])
        return {level: state for (i, row), state in rows for level in readout.levels(model, i, row)}

    @functools.cache
    def matrices(t: int) -> dict[Any, State]:
        return {state.levels: state for state in survey.steps[t].matrices.values()}

    for form, as_printed in forms:
        level_set = functools.partial(domains.level_set, model, as_printed=as_printed)
        verdict = Verdict("Lemma 4", form, applies, True, "levels", level_set(t).size, len(levels(last)))
        yield _contained(survey, verdict, "the level", levels, level_set)
    listed = domains.level_set(model, t, as_printed=True)
    fractions = listed.most**2 * listed.columns + len(listed.fixed)
    yield Verdict(
        "Lemma 5", "for finite t", True, listed.size <= fractions, "size of I_t", fractions, listed.size
    )
    for form, as_printed in forms:
        matrix_set = functools.partial(domains.level_matrix_set, model, as_printed=as_printed)
        verdict = Verdict(
            "eq. 35", form, applies, True, "level matrices", matrix_set(t).size, len(matrices(t))
        )
        yield _contained(survey, verdict, "the matrix", lambda step: matrices(step.t), matrix_set)


def _bounded(survey: Survey, statement: str, form: str, claimed: bool, measure: str, limit: Limit) -> Verdict:
    """Judge a bound on every count or level; `measure` says which, and from which side."""
    model, limit = survey.model, functools.cache(limit)
    side, quantity = measure.split()
    sign = 1 if side == "largest" else -1
    verdict = Verdict(statement, form, claimed, True, measure, None, None)
    for step in survey.steps:
        cases = []
        for (index, row), state in step.rows.items():
            vertex = model.vertices[index]
            values: Any = row if quantity == "count" else readout.levels(model, index, row)
            for particle, column in enumerate(model.columns):
                if (bound := limit(vertex, step.t, particle)) is not None:
                    value = values[column]
                    cases.append(
                        (sign * (bound - value), -sign * value, bound, value, vertex, particle, state)
                    )
        if cases:
            slack, _, bound, value, vertex, particle, state = min(cases, key=lambda case: case[:2])
            detail = f"particle {particle} has the {quantity} {value} on vertex {vertex!r} at t = {step.t}"
            verdict = replace(verdict, bound=bound, attained=value, detail=detail)
            if slack < 0:
                return replace(verdict, holds=False, witness=witness(survey.path(step.t, state)))
    return verdict


def _contained(
    survey: Survey,
    verdict: Verdict,
    name: str,
    occurring: Callable[[Step], dict[Any, State]],
    allowed_at: Callable[[int], Any],
) -> Verdict:
    """Return `verdict`, or its failure at the first step with a value outside that step's set."""
    for step in survey.steps:
        allowed = allowed_at(step.t)
        for value, state in occurring(step).items():
            if value not in allowed:
                detail = f"{name} {value_text(value)} occurs at t = {step.t} and is not listed"
                return replace(
                    verdict, holds=False, detail=detail, witness=witness(survey.path(step.t, state))
                )
    return verdict
