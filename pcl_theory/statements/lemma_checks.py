"""Lemmas 1–5, Remark 2 and eq. 35, held against every state of a survey."""

import functools
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, NamedTuple

from pcl_theory.answers import readout
from pcl_theory.display.tables import value_text
from pcl_theory.statements import bounds, domains
from pcl_theory.statements.survey import Occurrences, Survey
from pcl_theory.statements.verdicts import Verdict, refuted

Bound = Callable[[Hashable, int, int], int | Fraction | None]
"""A bound for (vertex, t, particle), or None where the statement says nothing."""

Measure = Literal["largest count", "lowest level", "largest level"]

_READINGS: tuple[bounds.Rounding, ...] = ("floor", "ceiling")
_FORMS = (("as printed", True), ("sharper", False))


class _Extreme(NamedTuple):
    """The most extreme value of one particle on one vertex at one step, and a state that has it."""

    value: int | Fraction
    vertex: Hashable
    particle: int
    state: int


def count_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 1, in its four forms."""
    model, paper = survey.model, survey.paper
    forms: list[tuple[str, bool, Bound]] = [
        ("as printed, floor", False, lambda v, t, k: bounds.max_visits(paper, v, t, rounding="floor")),
        ("as printed, ceiling", bounds.lemma1_applies(model), lambda v, t, k: bounds.max_visits(paper, v, t)),
        ("sharper", bounds.sharp_lemma1_applies(model), functools.partial(bounds.sharp_max_visits, paper)),
        (
            "for all rules",
            bounds.GENERAL.covers(model),
            lambda v, t, k: bounds.universal_max_visits(paper, t, k),
        ),
    ]
    extremes = _extremes(survey, "largest count")
    for form, claimed, bound in forms:
        yield _bounded(
            survey, Verdict("Lemma 1", form, claimed, True, "largest count", None, None), extremes, bound
        )


def energy_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 2, on both readings and as corrected."""
    paper, attained = survey.paper, len({energy for step in survey.steps for energy in step.energies})
    forms = [
        (f"as printed, {rounding}", False, domains.energy_domain(paper, as_printed=True, rounding=rounding))
        for rounding in _READINGS
    ]
    forms.append(("corrected", bounds.GENERAL.covers(survey.model), domains.energy_domain(paper)))
    for form, claimed, domain in forms:
        verdict = Verdict("Lemma 2", form, claimed, True, "energies", domain.size, attained)
        yield _contained(
            survey, verdict, "the energy", lambda step: step.energies, [domain] * len(survey.steps)
        )


def level_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 3 and Remark 2."""
    paper = survey.paper
    applies, sharp = bounds.lemma1_applies(survey.model), bounds.sharp_lemma1_applies(survey.model)
    printed = functools.cache(functools.partial(bounds.level_bounds, paper))
    sharper = functools.cache(functools.partial(bounds.sharp_level_bounds, paper))

    def loopless(vertex: Hashable, t: int, particle: int) -> Fraction | None:
        return None if bounds.has_loop(paper, vertex) else bounds.loopless_min_level(paper, t)

    forms: list[tuple[str, str, bool, Measure, Bound]] = [
        ("Lemma 3, eq. 32", "as printed", applies, "lowest level", lambda v, t, k: printed(v, t)[0]),
        ("Lemma 3, eq. 32", "sharper", sharp, "lowest level", lambda v, t, k: sharper(v, t, k)[0]),
        ("Lemma 3, eq. 33", "as printed", applies, "largest level", lambda v, t, k: printed(v, t)[1]),
        ("Lemma 3, eq. 33", "sharper", sharp, "largest level", lambda v, t, k: sharper(v, t, k)[1]),
        ("Remark 2", "as printed", applies, "lowest level", loopless),
    ]
    extremes = functools.cache(functools.partial(_extremes, survey))
    for statement, form, claimed, measure, bound in forms:
        yield _bounded(
            survey, Verdict(statement, form, claimed, True, measure, None, None), extremes(measure), bound
        )


def level_set_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 4. A set must hold all that occurs; its size shows what else it holds."""
    applies, attained = bounds.lemma1_applies(survey.model), len(survey.steps[-1].levels)
    for form, as_printed in _FORMS:
        sets = [domains.level_set(survey.paper, step.t, as_printed=as_printed) for step in survey.steps]
        verdict = Verdict("Lemma 4", form, applies, True, "levels", sets[-1].size, attained)
        yield _contained(survey, verdict, "the level", lambda step: step.levels, sets)


def finiteness_verdict(survey: Survey) -> Verdict:
    """Lemma 5: every level that occurs is one of the finitely many fractions that its proof counts."""
    lemma1 = bounds.lemma1_applies(survey.model)
    sets = [domains.small_fractions(survey.paper, step.t, by_lemma1=lemma1) for step in survey.steps]
    claimed, attained = bounds.GENERAL.covers(survey.model), len(survey.steps[-1].levels)
    verdict = Verdict("Lemma 5", "for finite t", claimed, True, "levels", sets[-1].most_levels, attained)
    return _contained(survey, verdict, "the level", lambda step: step.levels, sets)


def matrix_set_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Eq. 35. Both forms of M_t are products of sets of rows, so it is enough to look at each row."""
    applies, attained = bounds.lemma1_applies(survey.model), survey.steps[-1].n_level_matrices
    for form, as_printed in _FORMS:
        size = domains.level_matrix_set(survey.paper, survey.t, as_printed=as_printed).size
        verdict = Verdict("eq. 35", form, applies, True, "level matrices", size, attained)
        yield _rows_contained(survey, verdict, as_printed=as_printed)


def _extremes(survey: Survey, measure: Measure) -> list[list[_Extreme]]:
    """For each step, the extreme of each vertex and particle."""
    model, beyond = survey.model, operator.lt if measure == "lowest level" else operator.gt
    extremes = []
    for step in survey.steps:
        found: dict[tuple[int, int], _Extreme] = {}
        for (index, row), state in step.rows.items():
            values = row if measure == "largest count" else readout.levels(model, index, row)
            for particle, column in enumerate(model.columns):
                known = found.get((index, particle))
                if known is None or beyond(values[column], known.value):
                    found.pop((index, particle), None)  # they stay in the order in which they occur
                    found[index, particle] = _Extreme(values[column], model.vertices[index], particle, state)
        extremes.append(list(found.values()))
    return extremes


def _bounded(survey: Survey, verdict: Verdict, extremes: list[list[_Extreme]], bound_of: Bound) -> Verdict:
    """Return `verdict` with the tightest case at t, or its failure at the first step that has one."""
    side, quantity = verdict.measure.split()
    sign = 1 if side == "largest" else -1
    for t, own in enumerate(extremes):
        cases = [
            (sign * (bound - extreme.value), -sign * extreme.value, bound, extreme)
            for extreme in own
            if (bound := bound_of(extreme.vertex, t, extreme.particle)) is not None
        ]
        if not cases:
            continue
        slack, _, bound, (value, vertex, particle, state) = min(cases, key=lambda case: case[:2])
        detail = f"particle {particle} has the {quantity} {value} on vertex {vertex!r} at t = {t}"
        verdict = replace(verdict, bound=bound, attained=value, detail=detail)
        if slack < 0:
            return refuted(verdict, detail, survey.witness(t, state))
    return verdict


def _contained(
    survey: Survey,
    verdict: Verdict,
    name: str,
    occurring: Callable[[Occurrences], Mapping[Fraction, int]],
    sets: Sequence[domains.EnergyDomain | domains.LevelSet | domains.SmallFractions],
) -> Verdict:
    """Return `verdict`, or its failure at the first step with a value outside that step's set."""
    for step, allowed in zip(survey.steps, sets, strict=True):
        for value, state in occurring(step).items():
            if value not in allowed:
                return refuted(verdict, _not_listed(name, value, step.t), survey.witness(step.t, state))
    return verdict


def _rows_contained(survey: Survey, verdict: Verdict, *, as_printed: bool) -> Verdict:
    model = survey.model
    for step in survey.steps:
        allowed = domains.level_matrix_set(survey.paper, step.t, as_printed=as_printed)
        for (index, row), state in [*step.rows.items(), *(((home, ()), 0) for home in model.homes)]:
            if not allowed.has_row(index, readout.levels(model, index, row)):
                witness = survey.witness(step.t, state)
                return refuted(
                    verdict, _not_listed("the matrix", witness.trajectory[-1].levels, step.t), witness
                )
    return verdict


def _not_listed(name: str, value: Hashable, t: int) -> str:
    return f"{name} {value_text(value)} occurs at t = {t} and is not listed"
