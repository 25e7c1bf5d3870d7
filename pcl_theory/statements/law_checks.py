"""Eqs. 19, 23, 24, 26, 31 and 36 and the stop rule, held against the readable chain and the solver."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution
from pcl_theory.display.text import short_number
from pcl_theory.engines.forward import Sums
from pcl_theory.engines.readable import ReadableEngine
from pcl_theory.runtime.budget import BudgetExceeded
from pcl_theory.solver.api import solve
from pcl_theory.solver.solution import Solution
from pcl_theory.statements import bounds
from pcl_theory.statements.compliance_masks import by_arrays, one_by_one
from pcl_theory.statements.domains import energy_domain
from pcl_theory.statements.enumeration import Enumeration, Trajectory, rebound
from pcl_theory.statements.survey import Occurrences, Survey
from pcl_theory.statements.transitions import compliance, trajectory_probability
from pcl_theory.statements.verdicts import Verdict

_LEAST_LITERAL = 400
_PACKED_PER_LITERAL = 250  # the literal check then takes about a fifth of the time
_VERTICES_PER_LITERAL = 500  # on so many vertices a literal transition costs twice as much
_MOST_FIRST_STEPS = 200
_LONG_TRAJECTORIES = 12
_FIRST_MATRICES = 64


class LawChecks:
    """The verdicts on a survey's probabilities."""

    def __init__(self, survey: Survey, max_literal: int | None) -> None:
        self._survey, self._t = survey, survey.t
        self._read = readout.level_reader(survey.model, survey.vertices)
        is_paper = survey.model is survey.paper
        # The literal check asks `compliance` of the readable chain: for a variant, at every step.
        chain = _readable_start(survey, max_literal if is_paper else math.inf)
        compliant = one_by_one(chain)
        last = survey.steps[-1] if chain is survey else Occurrences(chain, survey.vertices, chain.t)
        sums = chain.sums(chain.t, last.matrix_numbers, compliant)
        self._literal_to, self._literal_breach = chain.t, chain.first_left_out(compliant)
        self._literal_visits = dict(zip(last.matrices(), map(sums.fraction, sums.numerators), strict=True))
        self._literal_total = sums.total
        masks = by_arrays(survey) if is_paper else ([], one_by_one(survey, as_printed=True))
        self._clamped, self._unclamped = masks
        self._count_law = functools.cache(lambda t: survey.sums(t, survey.steps[t].matrix_numbers))
        self._mass = self._count_law(self._t).total

    def compliance(self) -> Iterator[Verdict]:
        """Eqs. 19, 23 and 24: how much probability is left on the steps that they allow."""
        survey, name, left = self._survey, "eqs. 19, 23, 24", self._mass
        if breach := survey.first_left_out(self._unclamped):
            left = survey.sums(self._t, np.zeros(survey.sizes[-1], np.uint32), self._unclamped).total
        yield self._unless_breached(self._total(name, "as printed", left), breach, as_printed=True)

        left, breach = self._literal_total, self._literal_breach
        if self._literal_to < self._t and left == 1:
            left, breach = self._mass, survey.first_left_out(self._clamped)
        verdict = replace(self._total(name, "corrected", left), literal_to=self._literal_to)
        yield self._unless_breached(verdict, breach, as_printed=False)

    def trajectories(self) -> Iterator[Verdict]:
        """Eq. 26, on the trajectories of one step and, as corrected, on some of t steps."""
        survey, first = self._survey, min(self._t, 1)
        short, chances = survey.trajectories(first, _spaced(survey.sizes[first], _MOST_FIRST_STEPS))
        values = [trajectory_probability(rebound(run, survey.paper), as_printed=True) for run in short]
        total = sum(values) + survey.sizes[first] - len(short)  # the product is as empty for the others
        verdict = replace(self._total("eq. 26", "as printed", total, first), checked_to=first)
        yield self._same_probabilities(verdict, short, values, chances)

        long, long_chances = survey.trajectories(self._t, _spaced(survey.sizes[-1], _LONG_TRAJECTORIES))
        values = list(map(trajectory_probability, short + long))
        total = sum(values[: len(short)]) + 1 - sum(chances)  # the others keep the chain's probabilities
        verdict = self._total("eq. 26", "corrected", total, first)
        yield self._same_probabilities(verdict, short + long, values, chances + long_chances)

    def printed_visits(self) -> Verdict:
        """Eq. 31 as printed, over the first steps that can happen. Its product has no factor for those."""
        survey, last, taken = self._survey, self._survey.steps[-1], []
        domain = energy_domain(survey.paper, as_printed=True)
        for step, unclamped in zip(survey.steps[1:], self._unclamped, strict=True):
            listed = np.ones(len(step.states), bool)
            for codes, energies in map(step.states.energy_codes, range(survey.model.n_particles)):
                listed &= np.array([energy in domain for energy in energies])[codes]
            taken.append(listed[survey.targets[step.t]] & (unclamped | (step.t == 1)))
        # One of the first matrices nearly always shows the failure, so at first the others are one sum.
        for most in (_FIRST_MATRICES, len(last.examples)):
            sums = survey.sums(self._t, np.minimum(last.matrix_numbers, most), taken, skips_first=True)
            given = map(sums.fraction, sums.numerators[:most])
            verdict = self._same_count_law(self._total("eq. 31", "as printed", sums.total), self._t, given)
            if verdict.witness or len(last.examples) <= most:
                break
        return verdict

    def visits(self) -> Verdict:
        """Eq. 31, corrected: term by term as far as the literal check goes, and at t against the solver."""
        t, steps = self._literal_to, self._survey.steps
        terms = (self._literal_visits.get(counts, Fraction(0)) for counts in steps[t].matrices())
        verdict = self._same_count_law(self._total("eq. 31", "corrected", self._literal_total), t, terms)
        if not verdict.holds:
            return verdict
        solved = self._solved(Solution.joint_visits, steps[-1].matrices())
        return self._same_count_law(
            self._total("eq. 31", "corrected", self._mass), self._t, solved, right=True
        )

    def printed_domination(self) -> Verdict:
        """Eq. 36 as printed loses probability just where matrices out of proportion have equal levels."""
        step = next((s for s in self._survey.steps if s.multiple_numbers.max() > s.level_numbers.max()), None)
        if step is None:
            return self._total("eq. 36", "as printed", self._mass, self._t)
        visits, levels = self._count_law(step.t), step.level_numbers
        multiples = visits.by(step.multiple_numbers).numerators[step.multiple_numbers]
        true = visits.by(levels).numerators
        printed = np.zeros_like(true)
        np.maximum.at(printed, levels, multiples)
        lightest = min(np.flatnonzero((printed != true)[levels]), key=multiples.__getitem__)
        right, most = (short_number(visits.fraction(law[levels[lightest]])) for law in (true, printed))
        detail = (
            f"this trajectory's last levels have the probability {right}, "
            f"and the multiples of one count matrix give at most {most}"
        )
        verdict = self._total("eq. 36", "as printed", visits.fraction(printed.sum()), step.t)
        return self._refuted_at(verdict, detail, step.t, int(lightest))

    def domination(self) -> Verdict:
        """Eq. 36, corrected, against the solver's law of N̄(t)."""
        verdict, step = self._total("eq. 36", "corrected", self._mass), self._survey.steps[-1]
        firsts = np.unique(step.level_numbers, return_index=True)[1]
        solved = self._solved(Solution.joint_domination, map(self._read, step.matrices(firsts)))
        for number, _, _ in _differences(self._count_law(self._t).by(step.level_numbers), solved):
            detail = "the solver gives the last levels of this trajectory another probability"
            return self._refuted_at(verdict, detail, self._t, firsts[number])
        return verdict

    def stop_rule(self) -> Verdict:
        """Algorithm 1: the chance that it stops at t = 1 whatever ε is, as no level has moved."""
        survey, first = self._survey, self._survey.steps[min(self._t, 1)]
        verdict = Verdict("stop rule", "as printed", False, True, "P(fires at once)", 0, Fraction(0))
        [levels] = map(self._read, survey.steps[0].matrices())
        still = np.array([self._read(counts) == levels for counts in first.matrices()])[first.matrix_numbers]
        if first.t and still.any():
            sums = survey.sums(1, still)
            verdict = replace(verdict, attained=sums.fraction(sums.numerators[1]))
            detail = "N̄(1) = N̄(0), so it fires for every ε"
            verdict = survey.refuted(verdict, detail, survey.trajectory(1, int(still.argmax())))
        return replace(verdict, checked_to=first.t)

    def _solved(self, ask: Callable[..., Distribution], values: Iterable[Hashable]) -> Iterator[Fraction]:
        """The solver's probabilities of some values on the survey's vertices, in the memory that is left."""
        model, budget, job = self._survey.model, self._survey.budget, next(self._survey.jobs)
        solution = solve(
            model,
            self._t,
            max_states=budget.max_states,
            max_memory=max(budget.max_memory - self._survey.held, 1),
            progress=lambda done, total: job.report(done / total),
        )
        try:
            law = ask(solution, [model.vertices[index] for index in self._survey.vertices])
        except BudgetExceeded as error:  # it has no more states than the survey; its advice is for `solve`
            cause, limit = f"step {self._t} needs more than", budget.overrun(0, math.inf)
            raise BudgetExceeded(error.reached, self._t, cause, budget.advice, limit) from None
        return map(law.get, values, itertools.repeat(Fraction(0)))

    def _total(self, statement: str, form: str, total: Fraction | int, at: int | None = None) -> Verdict:
        claimed = form == "corrected" and bounds.GENERAL.covers(self._survey.model)
        measure = "total probability" if at is None else f"total at t = {at}"
        return Verdict(statement, form, claimed, total == 1, measure, 1, total)

    def _unless_breached(self, verdict: Verdict, breach: Trajectory | None, *, as_printed: bool) -> Verdict:
        if breach is None:
            return verdict
        before, after = rebound(breach[-2:], self._survey.paper) if as_printed else breach[-2:]
        detail = f"at t = {len(breach) - 1}, {compliance(before, after, as_printed=as_printed)}"
        return self._survey.refuted(verdict, detail, breach)

    def _same_probabilities(
        self, verdict: Verdict, runs: list[Trajectory], values: list[Fraction], chances: list[Fraction]
    ) -> Verdict:
        for run, value, chance in zip(runs, values, chances, strict=True):
            if value != chance:
                return self._survey.refuted(verdict, f"it gives this trajectory the probability {value}", run)
        return verdict

    def _same_count_law(
        self, verdict: Verdict, t: int, law: Iterable[Fraction], right: bool = False
    ) -> Verdict:
        """Hold a law of N(t) against the survey's, which is taken as true unless this one is `right`."""
        for number, own, other in _differences(self._count_law(t), law):
            given, true = map(short_number, (own, other) if right else (other, own))
            detail = f"it gives the last counts of this trajectory {given}, and their probability is {true}"
            return self._refuted_at(verdict, detail, t, number)
        return verdict

    def _refuted_at(self, verdict: Verdict, detail: str, t: int, matrix: int) -> Verdict:
        survey = self._survey
        return survey.refuted(verdict, detail, survey.trajectory(t, survey.steps[t].examples[matrix]))


def _readable_start(survey: Survey, most: float | None) -> Enumeration:
    """The readable chain, for as many whole steps as have at most so many transitions."""
    if survey.engine is ReadableEngine:
        return survey
    totals = list(itertools.accumulate(map(len, survey.targets)))
    if most is None:
        most = _LEAST_LITERAL + totals[-1] // _PACKED_PER_LITERAL
        most //= 1 + survey.model.n_vertices // _VERTICES_PER_LITERAL
    steps = max(step for step, total in enumerate(totals) if total <= most)
    return Enumeration(ReadableEngine, survey.start, steps, survey.jobs, survey.held)


def _differences(law: Sums, others: Iterable[Fraction]) -> Iterator[tuple[int, Fraction, Fraction]]:
    """Yield each place, as far as both go, at which the probabilities differ, and the two of them."""
    for number, (own, other) in enumerate(zip(law.numerators, others, strict=False)):
        if own * other.denominator != other.numerator * law.denominator:
            yield number, law.fraction(own), other


def _spaced(size: int, most: int) -> np.ndarray:
    return np.arange(0, size, -(-size // most))
