"""Eqs. 31 and 36: the laws of the count matrix N(t) and of the level matrix N̄(t).

A count matrix has V rows, empty on labelled vertices; a level matrix has V × columns `Fraction`s.
"""

import itertools
import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import partial
from operator import itemgetter
from typing import Any

from pcl_theory.answers import readout
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.state import State
from pcl_theory.chain.equations import Counts, initial_state
from pcl_theory.engines.interface import summed
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.runtime.budget import BudgetExceeded
from pcl_theory.solver.api import solve
from pcl_theory.statements.bounds import lemma1_applies, max_visits, require_paper, universal_max_visits
from pcl_theory.statements.domains import energy_domain
from pcl_theory.statements.transitions import transition_probability

_MOST_TERMS = 2_000_000
_ADVICE = "Try a smaller t, or ask solve(model, t) about a few vertices"


def visits_law(model: Model, t: int) -> Distribution:
    """Return the distribution of the whole count matrix N(t) (eq. 31, corrected).

    It is ``solve(model, t).joint_visits()``, and so serves variants too.

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The number of steps.

    Returns
    -------
    Distribution
        Over tuples of V rows of counts; a labelled vertex's row is empty.

    See Also
    --------
    pcl_theory.solve : Takes a budget, and reaches further for a few vertices.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> visits_law(model, 1).prob(((), (2, 2), ()))
    Fraction(1, 1)
    """
    try:
        return solve(model, t).joint_visits()
    except BudgetExceeded as error:
        raise BudgetExceeded(error.reached, error.wanted, error.cause, _ADVICE) from None


def literal_visits_law(model: Model, t: int, *, as_printed: bool = False) -> dict[Counts, Fraction]:
    """Return the sum of eq. 31 term by term, over every state that Lemmas 1 and 2 allow.

    Only terms whose earlier factors are already 0 are skipped, so it is for tiny cases: more than two million
    terms are refused.

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics; a variant is refused.
    t : int
        The number of steps.
    as_printed : bool, default False
        Use eqs. 19 and 26 and Lemma 2 as printed. The sums are then not probabilities.

    Returns
    -------
    dict
        The sum for each count matrix. As corrected it equals `visits_law`.

    Examples
    --------
    >>> model = Model([[0, 1], [1, 0]], {0: "red"}, delta=1)
    >>> literal_visits_law(model, 1)
    {((), (2,)): Fraction(1, 1)}
    >>> sum(literal_visits_law(model, 1, as_printed=True).values())
    Fraction(16, 1)
    """
    require_paper(model, "literal_visits_law")
    require_number(model, "the literal sum")
    layer, terms = {initial_state(model): Fraction(1)}, 0
    factor = partial(transition_probability, as_printed=as_printed)
    for step in range(1, as_count(t, "t") + 1):
        size, domain = _state_domain(model, step, as_printed=as_printed)
        terms += len(layer) * size
        if terms > _MOST_TERMS:
            raise InputValueError(
                f"eq. 31 has over {_MOST_TERMS:,} terms by t = {step}; use visits_law instead"
            )
        if as_printed and step == 1:  # the printed product has no factor for the first step
            layer = dict.fromkeys(domain, Fraction(1))
        else:
            sums = ((y, sum(p * factor(x, y) for x, p in layer.items())) for y in domain)
            layer = {state: total for state, total in sums if total}
    return summed((state.counts for state in layer), layer.values())


def _state_domain(model: Model, t: int, *, as_printed: bool) -> tuple[int, Iterator[State]]:
    """What eq. 31 sums over at one step, and its size: counts in Lemma 1, energies in Lemma 2, and all else.

    Where Lemma 1 does not apply, the corrected domain takes `universal_max_visits`.
    """
    universal = [universal_max_visits(model, t, model.columns.index(c)) for c in range(model.n_columns)]
    limits: list[list[int]] = [[] for _ in model.vertices]
    for name in model.unlabelled:
        lemma = [max_visits(model, name, t)] * model.n_columns
        limits[model.index(name)] = lemma if as_printed or lemma1_applies(model) else universal
    energies = energy_domain(model, as_printed=as_printed)

    def states() -> Iterator[State]:
        rows = (itertools.product(*(range(1, most + 1) for most in row)) for row in limits)
        values: Any = range(model.n_vertices), energies, (False, True)
        others = (itertools.product(each, repeat=model.n_particles) for each in values)
        yield from itertools.starmap(
            partial(State, model), itertools.product(itertools.product(*rows), *others)
        )

    per_particle = model.n_vertices * energies.size * 2
    return math.prod(itertools.chain(*limits)) * per_particle**model.n_particles, states()


def domination_law(model: Model, t: int, *, as_printed: bool = False) -> Distribution:
    """Return the distribution of the whole matrix of levels N̄(t) (eq. 36).

    It is the sum of P(N) over every count matrix that normalises to each value.

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The number of steps.
    as_printed : bool, default False
        Sum only the multiples of one count matrix, as the paper does. We take the matrix that gives the
        largest sum, and probability can still be lost.

    Returns
    -------
    Distribution
        Over tuples of V rows of `Fraction`s.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> [levels] = domination_law(model, 1)
    >>> levels[1]
    (Fraction(1, 2), Fraction(1, 2))
    """
    if not as_printed:
        return visits_law(model, t).map(readout.level_reader(model))
    require_number(model, "eq. 36 as printed")
    multiples, read = visits_law(model, t).map(_without_common_factor), readout.level_reader(model)
    # Of the sums that have the same levels, the largest comes last and stays.
    return Distribution({read(counts): p for counts, p in sorted(multiples.items(), key=itemgetter(1))})


def marginal_domination_law(
    model: Model, t: int, vertex: Hashable, particle: int = 0, *, as_printed: bool = False
) -> Distribution:
    """Return the distribution of one level N̄_i^k(t), as a marginal of eq. 36 (section III-B).

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The number of steps.
    vertex : hashable
        The vertex's name.
    particle : int, default 0
        The particle's number.
    as_printed : bool, default False
        Sum only the multiples of one count matrix, as the paper does. We take the matrix that gives the
        largest sum, and probability can still be lost.

    Returns
    -------
    Distribution
        Over the levels.

    See Also
    --------
    pcl_theory.solve : Its ``domination`` gives the same law far faster.
    """
    index, column = model.index(vertex), model.columns[model.check_particle(particle)]
    joint = domination_law(model, t, as_printed=as_printed)
    return joint.map(lambda levels: levels[index][column], span=(Fraction(0), Fraction(1)))


def _without_common_factor(counts: Counts) -> Counts:
    """The smallest count matrix of which this one is a multiple."""
    factor = math.gcd(*itertools.chain(*counts))
    return tuple(tuple(count // factor for count in row) for row in counts)
