"""Eqs. 19, 23, 24, 26, 31 and 36 and the stop rule, held against a survey and against the solver."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution
from pcl_theory.statements.laws import normalised_law, without_common_factor
from pcl_theory.statements.lemma_checks import witness
from pcl_theory.statements.survey import Survey, count_law
from pcl_theory.statements.transitions import compliance, trajectory_probability
from pcl_theory.statements.verdicts import Verdict, short_number

_TRAJECTORIES = 50


def compliance_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Eqs. 19, 23 and 24: every step that can happen is compliant, so no probability is lost."""
    for as_printed in (True, False):
        verdict = _total("eqs. 19, 23, 24", as_printed, sum(survey.compliant[as_printed].values()))
        if path := survey.breaches.get(as_printed):
            detail = f"at t = {len(path) - 1}, {compliance(*path[-2:], as_printed=as_printed)}"
            verdict = replace(verdict, holds=False, detail=detail, witness=witness(path))
        yield verdict


def trajectory_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Eq. 26, on every trajectory of one step and, as corrected, on some of t steps."""
    first, last = survey.steps[:2][-1], survey.steps[-1]
    short = [survey.path(first.t, state) for state in first.layer]
    spaced = itertools.islice(last.layer, 0, None, 1 + len(last.layer) // _TRAJECTORIES)
    for as_printed, long in ((True, []), (False, [survey.path(last.t, state) for state in spaced])):
        values = [trajectory_probability(path, as_printed=as_printed) for path in short + long]
        verdict = _total("eq. 26", as_printed, sum(values[: len(short)]), f"total at t = {first.t}")
        for path, value in zip(short + long, values, strict=True):
            steps = zip(survey.steps[1:], path[1:], strict=False)
            if value != math.prod(step.origins[state][1] for step, state in steps):
                detail = f"it gives this trajectory the probability {value}"
                verdict = replace(verdict, holds=False, detail=detail, witness=witness(path))
                break
        yield verdict


def visits_verdicts(survey: Survey, solved: Distribution) -> Iterator[Verdict]:
    """Eq. 31 against the solver's law of N(t). As printed, only first steps that can happen are summed."""
    last = survey.steps[-1]
    for as_printed, layer in ((True, survey.summed), (False, survey.compliant[False])):
        law = count_law(layer)
        verdict = _total("eq. 31", as_printed, sum(law.values()))
        for counts, state in last.matrices.items():
            if law.prob(counts) != solved.prob(counts):
                given, right = short_number(law.prob(counts)), short_number(solved.prob(counts))
                detail = (
                    f"it gives the last counts of this trajectory {given}, and their probability is {right}"
                )
                verdict = replace(
                    verdict, holds=False, detail=detail, witness=witness(survey.path(last.t, state))
                )
                break
        yield verdict


def domination_verdicts(survey: Survey, solved: Distribution) -> Iterator[Verdict]:
    """Eq. 36: as printed at every step, and as corrected against the solver's law of N̄(t)."""
    model, last = survey.model, survey.steps[-1]
    yield _printed_domination(survey)
    law = normalised_law(model, last.visits, as_printed=False)
    verdict = _total("eq. 36", False, sum(law.values()))
    for state in last.matrices.values() if law != solved else ():
        if law.prob(state.levels) != solved.prob(state.levels):
            detail = "the solver gives the last levels of this trajectory another probability"
            verdict = replace(
                verdict, holds=False, detail=detail, witness=witness(survey.path(last.t, state))
            )
            break
    yield verdict


def stop_verdict(survey: Survey) -> Verdict:
    """Algorithm 1's stop rule: the chance that it fires at t = 1 whatever ε is, as no level has moved."""
    [start], first = survey.steps[0].layer, survey.steps[1].layer if survey.t else {}
    levels = start.levels
    still = [state for state in first if state.levels == levels]
    chance = sum((first[state] for state in still), Fraction(0))
    verdict = Verdict("stop rule", "as printed", False, not still, "P(fires at once)", 0, chance)
    if still:
        return replace(
            verdict, detail="N̄(1) = N̄(0), so it fires for every ε", witness=witness((start, still[0]))
        )
    return verdict


def _printed_domination(survey: Survey) -> Verdict:
    model = survey.model
    for step in survey.steps:
        law = normalised_law(model, step.visits, as_printed=True)
        verdict = _total("eq. 36", True, sum(law.values()), f"total at t = {step.t}")
        if not verdict.holds:
            true, multiples = (
                normalised_law(model, step.visits, as_printed=False),
                step.visits.map(without_common_factor),
            )
            short = [
                counts
                for counts in step.matrices
                if law[(u := readout.level_matrix(model, counts))] != true[u]
            ]
            lightest = min(short, key=lambda counts: multiples[without_common_factor(counts)])
            state = step.matrices[lightest]
            detail = (
                f"this trajectory's last levels have the probability {short_number(true[state.levels])}, "
                f"and the multiples of one count matrix give at most {short_number(law[state.levels])}"
            )
            return replace(verdict, detail=detail, witness=witness(survey.path(step.t, state)))
    return verdict


def _total(
    statement: str, as_printed: bool, total: Fraction | int, measure: str = "total probability"
) -> Verdict:
    form = "as printed" if as_printed else "corrected"
    return Verdict(statement, form, not as_printed, total == 1, measure, 1, total)
