"""Lemmas 1–5, Remark 2 and eq. 35, held against every state of a survey."""

import functools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter
from typing import NamedTuple

from pcl_theory.answers import readout
from pcl_theory.display.text import value_text
from pcl_theory.statements import bounds, domains
from pcl_theory.statements.forms import SET_FORMS, BoundForm, Measure, energy_forms
from pcl_theory.statements.survey import Survey
from pcl_theory.statements.verdicts import Verdict


class _Case(NamedTuple):
    """A value of one particle on one vertex at one step, and a state that has it."""

    value: int | Fraction
    vertex: Hashable
    particle: int
    state: int


def bound_verdicts(survey: Survey, forms: list[BoundForm]) -> Iterator[Verdict]:
    """Lemma 1, or Lemma 3 and Remark 2: the tightest case at t, or the first step's that is a failure."""
    extremes = functools.cache(functools.partial(_extremes, survey))
    for statement, form, claimed, measure, bound_of in forms:
        verdict = Verdict(statement, form, claimed, True, measure, None, None)
        side, quantity = measure.split()
        for t in range(survey.t + 1):
            slacks = [
                (bound - case.value if side == "largest" else case.value - bound, bound, case)
                for case in extremes(measure, t)
                if (bound := bound_of(case.vertex, t, case.particle)) is not None
            ]
            if not slacks:
                continue
            slack, bound, (value, vertex, particle, state) = min(slacks, key=itemgetter(0))
            detail = f"particle {particle} has the {quantity} {value} on vertex {vertex!r} at t = {t}"
            verdict = replace(verdict, bound=bound, attained=value, detail=detail)
            if slack < 0:
                verdict = survey.refuted(verdict, detail, survey.trajectory(t, state))
                break
        yield verdict


def energy_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemma 2, on both readings and as corrected."""
    attained = len({energy for step in survey.steps for energy in step.energies})
    for form, claimed, domain in energy_forms(survey.model):
        verdict = Verdict("Lemma 2", form, claimed, True, "energies", domain.size, attained)
        cases = ((step.t, x, e) for step in survey.steps for e, x in step.energies.items() if e not in domain)
        yield _unless_unlisted(survey, verdict, "the energy", cases)


def level_set_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Lemmas 4 and 5. A set must hold all that occurs; its size shows what else it holds."""
    paper, applies = survey.paper, bounds.lemma1_applies(survey.model)

    def judged(
        name: tuple[str, str], claimed: bool, size: int, lists: Callable[[int, Fraction], bool]
    ) -> Verdict:
        verdict = Verdict(*name, claimed, True, "levels", size, len(survey.steps[-1].levels))
        cases = (
            (s.t, x, level) for s in survey.steps for level, x in s.levels.items() if not lists(s.t, level)
        )
        return _unless_unlisted(survey, verdict, "the level", cases)

    for form, as_printed in SET_FORMS.items():
        sets = [domains.level_set(paper, step.t, as_printed=as_printed) for step in survey.steps]
        yield judged(("Lemma 4", form), applies, sets[-1].size, lambda t, level: level in sets[t])  # noqa: B023

    # The proof of Lemma 5 counts the fixed levels, and n/d with n ≤ M and d ≤ KM, if M bounds the counts.
    columns, fixed, mosts = paper.n_columns, sets[0].fixed, [each.most for each in sets]
    if mosts[0] and not applies:
        particles = range(paper.n_particles)
        mosts = [max(bounds.universal_max_visits(paper, t, k) for k in particles) for t in range(len(sets))]
    yield judged(
        ("Lemma 5", "for finite t"),
        bounds.GENERAL.covers(survey.model),
        columns * mosts[-1] ** 2 + len(fixed),
        lambda t, x: x in fixed or (1 <= x.numerator <= mosts[t] and x.denominator <= columns * mosts[t]),
    )


def matrix_set_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Eq. 35. Both forms of M_t are products of sets of rows, so it is enough to look at each row."""
    model, attained = survey.model, int(survey.steps[-1].level_numbers.max()) + 1
    for form, as_printed in SET_FORMS.items():
        sets = [
            domains.level_matrix_set(survey.paper, step.t, as_printed=as_printed) for step in survey.steps
        ]
        verdict = Verdict(
            "eq. 35", form, bounds.lemma1_applies(model), True, "level matrices", sets[-1].size, attained
        )
        cases = (
            (step.t, state, survey.trajectory(step.t, state)[-1].levels)
            for step in survey.steps
            for (index, row), state in [*step.rows.items(), *(((home, ()), 0) for home in model.homes)]
            if not sets[step.t].has_row(index, readout.levels(model, index, row))
        )
        yield _unless_unlisted(survey, verdict, "the matrix", cases)


def _extremes(survey: Survey, measure: Measure, t: int) -> list[_Case]:
    """The extreme of each vertex and particle; the most extreme comes first, and of equals the earliest."""
    model, cases = survey.model, []
    for (index, row), state in survey.steps[t].rows.items():
        values = row if measure == "largest count" else readout.levels(model, index, row)
        cases += [_Case(values[c], model.vertices[index], k, state) for k, c in enumerate(model.columns)]
    found: dict[tuple[Hashable, int], _Case] = {}
    for case in sorted(cases, key=itemgetter(0), reverse=measure != "lowest level"):
        found.setdefault((case.vertex, case.particle), case)
    return list(found.values())


def _unless_unlisted(
    survey: Survey, verdict: Verdict, name: str, cases: Iterator[tuple[int, int, Hashable]]
) -> Verdict:
    """Return `verdict`, or its failure at the first (step, state, value) that its set lacks."""
    for t, state, value in cases:
        detail = f"{name} {value_text(value)} occurs at t = {t} and is not listed"
        return survey.refuted(verdict, detail, survey.trajectory(t, state))
    return verdict
