"""Eqs. 31 and 36: the laws of the count matrix N(t) and of the level matrix N̄(t).

A count matrix has V rows, empty on labelled vertices; a level matrix has V × columns `Fraction`s.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import BudgetExceeded
from pcl_theory.chain.equations import Counts, initial_state
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.solver.api import solve
from pcl_theory.statements.bounds import lemma1_applies, max_visits, require_paper, universal_max_visits
from pcl_theory.statements.domains import energy_domain
from pcl_theory.statements.transitions import transition_probability

Value = TypeVar("Value")
LevelMatrix = tuple[readout.Levels, ...]

_MOST_TERMS = 2_000_000
_ADVICE = "Try a smaller t, or ask solve(model, t) about a few vertices"


class StateDomain:
    """What eq. 31 sums over at one step: any positions and flags, counts in Lemma 1, energies in Lemma 2.

    Where Lemma 1 does not apply, the corrected domain takes `universal_max_visits`.
    """

    def __init__(self, model: Model, t: int, *, as_printed: bool = False) -> None:
        self.model, self.energies = model, energy_domain(model, as_printed=as_printed)
        universal = [universal_max_visits(model, t, model.columns.index(c)) for c in range(model.n_columns)]
        self.limits: list[Sequence[int]] = [()] * model.n_vertices
        for name in model.unlabelled:
            lemma = [max_visits(model, name, t)] * model.n_columns
            self.limits[model.index(name)] = lemma if as_printed or lemma1_applies(model) else universal

    @property
    def terms_per_matrix(self) -> int:
        """How many of its states share one count matrix."""
        return (self.model.n_vertices * self.energies.size * 2) ** self.model.n_particles

    @property
    def size(self) -> int:
        """How many states it has."""
        return math.prod(itertools.chain(*self.limits)) * self.terms_per_matrix

    def __contains__(self, state: State) -> bool:
        pairs = zip(itertools.chain(*state.counts), itertools.chain(*self.limits), strict=True)
        return all(1 <= n <= most for n, most in pairs) and all(e in self.energies for e in state.energies)

    def __iter__(self) -> Iterator[State]:
        rows = (itertools.product(*(range(1, most + 1) for most in row)) for row in self.limits)
        sites, energies, flags = (
            itertools.product(values, repeat=self.model.n_particles)
            for values in (range(self.model.n_vertices), self.energies, (False, True))
        )
        parts: Any = itertools.product(itertools.product(*rows), sites, energies, flags)
        return (State(self.model, *part) for part in parts)


def visits_law(model: Model, t: int) -> Distribution:
    """Eq. 31, corrected: P(N(t)) by the forward recursion, which is ``solve(model, t).joint_visits()``."""
    solution = solve(model, t)
    try:
        return solution.joint_visits()
    except BudgetExceeded as error:
        raise BudgetExceeded(error.reached, error.wanted, error.cause, _ADVICE) from None


def literal_visits_law(model: Model, t: int, *, as_printed: bool = False) -> dict[Counts, Fraction]:
    """Eq. 31, term by term: every state of the lemmas' domains, times the indicator, times P_transition.

    Only terms whose earlier factors are already 0 are skipped, so it is for tiny cases: more than two
    million terms are refused. Corrected, it equals `visits_law`. As printed it is not a probability.

    >>> model = Model([[0, 1], [1, 0]], {0: "red"}, delta=1)
    >>> literal_visits_law(model, 1)
    {((), (2,)): Fraction(1, 1)}
    >>> sum(literal_visits_law(model, 1, as_printed=True).values())
    Fraction(16, 1)
    """
    require_paper(model, "literal_visits_law")
    require_number(model, "the literal sum")
    layer, terms = {initial_state(model): Fraction(1)}, 0
    for step in range(1, as_count(t, "t") + 1):
        domain = StateDomain(model, step, as_printed=as_printed)
        terms += len(layer) * domain.size
        if terms > _MOST_TERMS:
            raise InputValueError(
                f"eq. 31 has over {_MOST_TERMS:,} terms by t = {step}; use visits_law instead"
            )
        if as_printed and step == 1:  # the printed product has no factor for the first step
            layer = dict.fromkeys(domain, Fraction(1))
            continue
        sums = (
            (
                after,
                sum(p * transition_probability(x, after, as_printed=as_printed) for x, p in layer.items()),
            )
            for after in domain
        )
        layer = {state: total for state, total in sums if total}
    law: dict[Counts, Fraction] = defaultdict(Fraction)
    for state, probability in layer.items():
        law[state.counts] += probability
    return dict(law)


def domination_law(model: Model, t: int, *, as_printed: bool = False) -> Distribution:
    """Eq. 36: the law of N̄(t), the sum of P(N) over every count matrix that normalises to each value.

    As printed, only the multiples of one count matrix are summed. We read that as favourably as it can
    be read: the matrix that gives the largest sum, and all its multiples. Mass can still be lost.
    """
    if as_printed:
        require_number(model, "eq. 36 as printed")
    visits = visits_law(model, t)
    return Distribution(level_sums(visits, readout.level_reader(model), as_printed=as_printed), visits.kind)


def marginal_domination_law(
    model: Model, t: int, vertex: Hashable, particle: int = 0, *, as_printed: bool = False
) -> Distribution:
    """Return the law of N̄_i^k(t) as a marginal of eq. 36, as in section III-B."""
    index, column = model.index(vertex), model.columns[model.check_particle(particle)]
    joint = domination_law(model, t, as_printed=as_printed)
    return joint.map(lambda levels: levels[index][column], span=(Fraction(0), Fraction(1)))


def level_sums(
    visits: Mapping[Counts, Fraction], read: Callable[[Counts], LevelMatrix], *, as_printed: bool
) -> dict[LevelMatrix, Fraction]:
    """Return eq. 36 from the law of N(t); `read` gives the levels of a count matrix."""
    if not as_printed:
        return summed_by(visits, read)
    best: dict[LevelMatrix, Fraction] = {}
    for counts, probability in summed_by(visits, without_common_factor).items():
        levels = read(counts)
        best[levels] = max(best.get(levels, probability), probability)
    return best


def summed_by(
    visits: Mapping[Counts, Fraction], value_of: Callable[[Counts], Value]
) -> dict[Value, Fraction]:
    """Return the law of a function of N."""
    sums: dict[Value, Fraction] = {}
    for counts, probability in visits.items():
        value = value_of(counts)
        sums[value] = sums[value] + probability if value in sums else probability
    return sums


def without_common_factor(counts: Counts) -> Counts:
    """Return the smallest count matrix of which this one is a multiple."""
    factor = math.gcd(*itertools.chain(*counts))
    return tuple(tuple(count // factor for count in row) for row in counts)
