"""Eqs. 19, 23, 24, 26, 31 and 36 and the stop rule, held against the readable chain and the solver."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from pcl_theory.answers import readout, unpacking
from pcl_theory.answers.readout import Counts, Levels
from pcl_theory.solver.job import Job
from pcl_theory.statements import array_compliance, bounds
from pcl_theory.statements.domains import energy_domain
from pcl_theory.statements.enumeration import Masks, Trajectory, rebound
from pcl_theory.statements.laws import level_sums, summed_by, without_common_factor
from pcl_theory.statements.readable_enumeration import ReadableEnumeration
from pcl_theory.statements.survey import Survey, as_witness
from pcl_theory.statements.transitions import compliance, trajectory_probability
from pcl_theory.statements.verdicts import Verdict, refuted, short_number

CountLaw = dict[Counts, Fraction]
"""The law of N at one step, in the order of the matrices' numbers."""

_COMPLIANCE = "eqs. 19, 23, 24"
_MOST_FIRST_STEPS = 200
_LONG_TRAJECTORIES = 12


class LiteralCheck:
    """The readable chain's steps, with `compliance` asked of every transition."""

    def __init__(self, survey: Survey, chain: ReadableEnumeration, job: Job) -> None:
        self.t = chain.t
        compliant = [
            chain.compliant(step, lambda share: job.report(share / 2)) for step in range(1, self.t + 1)
        ]
        self.breach = chain.first_left_out(compliant)
        numbers = chain.matrix_numbers(self.t)
        examples = chain.states(self.t, np.unique(numbers, return_index=True)[1])
        matrices = unpacking.count_tuples(examples, survey.vertices)
        self.visits = dict(zip(matrices, chain.sums(self.t, numbers, job, compliant), strict=True))
        """The law of N at its last step, over the trajectories whose every step is compliant."""


def count_law(survey: Survey, t: int, job: Job) -> CountLaw:
    """Return the law of N(t) by the forward recursion over all the states."""
    step = survey.steps[t]
    return dict(zip(step.matrices(), survey.chain.sums(t, step.matrix_numbers, job), strict=True))


def printed_compliance_verdict(survey: Survey, unclamped: Masks, visits: CountLaw, job: Job) -> Verdict:
    """Eqs. 19, 23 and 24 as printed: how much probability is left on the steps that they allow."""
    breach = survey.chain.first_left_out(unclamped)
    if breach is None:
        return _total(survey, _COMPLIANCE, "as printed", sum(visits.values()))
    [left] = survey.chain.sums(survey.t, np.zeros(survey.chain.sizes[-1], np.uint32), job, unclamped)
    before, after = rebound(breach[-2:], survey.paper)
    detail = f"at t = {len(breach) - 1}, {compliance(before, after, as_printed=True)}"
    return refuted(_total(survey, _COMPLIANCE, "as printed", left), detail, as_witness(breach))


def compliance_verdict(survey: Survey, literal: LiteralCheck, visits: CountLaw, job: Job) -> Verdict:
    """Eqs. 19, 23 and 24, corrected: every step that can happen is compliant, so no probability is lost."""
    total, breach = sum(literal.visits.values()), literal.breach
    if literal.t < survey.t and total == 1:
        masks = []
        for step in range(1, survey.t + 1):
            job.report((step - 1) / survey.t)
            masks.append(array_compliance.compliant(survey.chain, step))
        total, breach = sum(visits.values()), survey.chain.first_left_out(masks)
    verdict = replace(_total(survey, _COMPLIANCE, "corrected", total), literal_to=literal.t)
    if breach:
        return refuted(verdict, f"at t = {len(breach) - 1}, {compliance(*breach[-2:])}", as_witness(breach))
    return verdict


def trajectory_verdicts(survey: Survey) -> Iterator[Verdict]:
    """Eq. 26, on the trajectories of one step and, as corrected, on some of t steps."""
    chain, first = survey.chain, min(survey.t, 1)
    short, chances = chain.trajectories(first, _spaced(chain.sizes[first], _MOST_FIRST_STEPS))
    measure = f"total at t = {first}"

    values = [trajectory_probability(rebound(states, survey.paper), as_printed=True) for states in short]
    total = sum(values) + chain.sizes[first] - len(short)  # the product is as empty for the others
    verdict = replace(_total(survey, "eq. 26", "as printed", total, measure), checked_to=first)
    yield _same_probabilities(verdict, short, values, chances)

    long, long_chances = chain.trajectories(survey.t, _spaced(chain.sizes[-1], _LONG_TRAJECTORIES))
    values = list(map(trajectory_probability, short + long))
    total = sum(values[: len(short)]) + 1 - sum(chances)  # the others keep the chain's probabilities
    verdict = _total(survey, "eq. 26", "corrected", total, measure)
    yield _same_probabilities(verdict, short + long, values, chances + long_chances)


def printed_visits_verdict(survey: Survey, unclamped: Masks, visits: CountLaw, job: Job) -> Verdict:
    """Eq. 31 as printed, over the first steps that can happen. Its product has no factor for those."""
    chain, domain = survey.chain, energy_domain(survey.paper, as_printed=True)
    taken = []
    for step in survey.steps[1:]:
        unlisted = {energy for energy in step.energies if energy not in domain}
        states, listed = chain.states(step.t), np.ones(chain.sizes[step.t], bool)
        for particle in range(survey.model.n_particles if unlisted else 0):
            codes, energies = states._energy(particle)
            listed &= np.array([energy not in unlisted for energy in energies])[codes]
        summed = listed[chain.targets[step.t]]
        taken.append(summed if step.t == 1 else summed & unclamped[step.t - 1])
    sums = chain.sums(survey.t, survey.steps[-1].matrix_numbers, job, taken, skips_first=True)
    verdict = _total(survey, "eq. 31", "as printed", sum(sums))
    return _same_count_law(survey, verdict, survey.t, sums, visits.values())


def visits_verdict(
    survey: Survey, literal: LiteralCheck, visits: CountLaw, solved: Mapping[Counts, Fraction], job: Job
) -> Verdict:
    """Eq. 31, corrected: term by term as far as the literal check goes, and at t against the solver."""
    early = visits if literal.t == survey.t else count_law(survey, literal.t, job)
    verdict = _total(survey, "eq. 31", "corrected", sum(literal.visits.values()))
    terms = (literal.visits.get(counts, Fraction(0)) for counts in early)
    verdict = _same_count_law(survey, verdict, literal.t, terms, early.values())
    if not verdict.holds:
        return verdict
    verdict = _total(survey, "eq. 31", "corrected", sum(visits.values()))
    right = (solved.get(counts, Fraction(0)) for counts in visits)
    return _same_count_law(survey, verdict, survey.t, visits.values(), right)


def printed_domination_verdict(survey: Survey, visits: CountLaw, job: Job) -> Verdict:
    """Eq. 36 as printed loses probability just where matrices that are not proportional have equal levels."""
    step = next((step for step in survey.steps if step.n_multiples > step.n_level_matrices), None)
    if step is None:
        return _total(survey, "eq. 36", "as printed", sum(visits.values()), f"total at t = {survey.t}")
    if step.t < survey.t:
        visits = count_law(survey, step.t, job)
    read = readout.level_reader(survey.model, survey.vertices)
    printed, true = level_sums(visits, read, as_printed=True), level_sums(visits, read, as_printed=False)
    multiples = summed_by(visits, without_common_factor)
    _, lightest, levels = min(
        (multiples[without_common_factor(counts)], number, levels)
        for number, counts in enumerate(visits)
        if printed[levels := read(counts)] != true[levels]
    )
    detail = (
        f"this trajectory's last levels have the probability {short_number(true[levels])}, "
        f"and the multiples of one count matrix give at most {short_number(printed[levels])}"
    )
    verdict = _total(survey, "eq. 36", "as printed", sum(printed.values()), f"total at t = {step.t}")
    return refuted(verdict, detail, survey.witness(step.t, step.examples[lightest]))


def domination_verdict(
    survey: Survey, visits: CountLaw, solved: Mapping[tuple[Levels, ...], Fraction]
) -> Verdict:
    """Eq. 36, corrected, against the solver's law of N̄(t)."""
    read = readout.level_reader(survey.model, survey.vertices)
    law = level_sums(visits, read, as_printed=False)
    verdict = _total(survey, "eq. 36", "corrected", sum(law.values()))
    wrong = {levels for levels, probability in law.items() if solved.get(levels) != probability}
    if not wrong:
        return verdict
    number = next(number for number, counts in enumerate(visits) if read(counts) in wrong)
    detail = "the solver gives the last levels of this trajectory another probability"
    return refuted(verdict, detail, survey.witness(survey.t, survey.steps[-1].examples[number]))


def stop_verdict(survey: Survey, job: Job) -> Verdict:
    """Algorithm 1's stop rule: the chance that it fires at t = 1 whatever ε is, as no level has moved."""
    verdict = Verdict("stop rule", "as printed", False, True, "P(fires at once)", 0, Fraction(0))
    verdict = replace(verdict, checked_to=min(survey.t, 1))
    if survey.t == 0:
        return verdict
    start, first = survey.steps[:2]
    read = readout.level_reader(survey.model, survey.vertices)
    [levels] = map(read, start.matrices())
    still = np.array([read(counts) == levels for counts in first.matrices()])[first.matrix_numbers]
    if not still.any():
        return verdict
    chance = survey.chain.sums(1, still.astype(np.uint32), job)[1]
    witness = survey.witness(1, int(still.argmax()))
    return refuted(replace(verdict, attained=chance), "N̄(1) = N̄(0), so it fires for every ε", witness)


def _spaced(size: int, most: int) -> np.ndarray:
    return np.arange(0, size, -(-size // most))


def _same_probabilities(
    verdict: Verdict, trajectories: list[Trajectory], values: list[Fraction], chances: list[Fraction]
) -> Verdict:
    for states, value, chance in zip(trajectories, values, chances, strict=True):
        if value != chance:
            return refuted(verdict, f"it gives this trajectory the probability {value}", as_witness(states))
    return verdict


def _same_count_law(
    survey: Survey, verdict: Verdict, t: int, sums: Iterable[Fraction], probabilities: Iterable[Fraction]
) -> Verdict:
    for state, given, right in zip(survey.steps[t].examples.tolist(), sums, probabilities, strict=True):
        if given != right:
            detail = (
                f"it gives the last counts of this trajectory {short_number(given)}, "
                f"and their probability is {short_number(right)}"
            )
            return refuted(verdict, detail, survey.witness(t, state))
    return verdict


def _total(
    survey: Survey, statement: str, form: str, total: Fraction | int, measure: str = "total probability"
) -> Verdict:
    claimed = form == "corrected" and bounds.GENERAL.covers(survey.model)
    return Verdict(statement, form, claimed, total == 1, measure, 1, total)
