"""The tight forms of Lemmas 2 to 5: exactly what occurs at step t on some graph (docs/errata.md)."""

import math
from fractions import Fraction

from pcl_theory.chain.equations import initial_energy
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.statements import bounds
from pcl_theory.statements.domains import EnergyDomain, LevelSet


def tight_energy_domain(model: Model, t: int) -> EnergyDomain:
    """Return exactly the energies that occur at step t on some graph (Lemma 2, tight).

    No others occur at any λ, and for each λ < 1 one graph has them all.

    Parameters
    ----------
    model : Model
        It gives K, Δ and the range. It needs the paper's dynamics, and a home and a column for each particle.
    t : int
        The number of steps.

    Returns
    -------
    EnergyDomain
        A set with ``in``, ``size`` and iteration in increasing order.

    Examples
    --------
    >>> model = Model([[0, 1], [1, 0]], {0: "red", 1: "blue"}, delta="3/10")
    >>> print(*tight_energy_domain(model, 3))
    1/5 3/10 7/10 4/5 1
    """
    bounds.require_paper(model, "tight_energy_domain")
    if not (model.homes and model.n_columns == model.n_particles and bounds.GENERAL.covers(model)):
        raise InputValueError("the tight Lemma 2 needs a home and a column of counts for each particle")
    t, (low, high), delta, start = as_count(t, "t"), model.energy_range, model.delta, initial_energy(model)
    if model.n_particles == 1:  # it owns every vertex
        return EnergyDomain(((high, high),), delta)
    a, b, c = (math.ceil(gap / delta) for gap in (start - low, high - start, high - low))

    def run(origin: Fraction, least: int, most: int, parity: int) -> tuple[Fraction, Fraction]:
        """The ends of origin + nΔ, for the n of this parity from `least` to `most`."""
        return origin + (least + (least - parity) % 2) * delta, origin + (most - (most - parity) % 2) * delta

    runs = [run(low, 0, min(c - 1, t - a), t - a)]
    for parity in (0, 1):
        runs += [run(low, 0, min(c - 1, t - b - c), parity), run(high, -min(c - 1, t - b), 0, parity)]
    if t == 0 or max(a, b) > 1:
        runs.append(run(start, max(1 - a, -t), min(b - 1, t), t))
    return EnergyDomain(tuple(runs), 2 * delta)


def tight_level_set(model: Model, t: int) -> LevelSet:
    """Return exactly the levels of unlabelled vertices that occur at step t on some graph (Lemmas 4 and 5).

    They are those of K counts from 1 to M = 1 + ⌈t/2⌉.

    Parameters
    ----------
    model : Model
        It gives K. Lemma 1 must apply, with every start at home and no loop on an unlabelled vertex.
    t : int
        The number of steps.

    Returns
    -------
    LevelSet
        A set with ``in``, ``size`` and iteration in increasing order.

    Examples
    --------
    >>> tight_level_set(Model([[0, 1], [1, 0]], {0: "red", 1: "blue"}), 100).size
    1611
    """
    bounds.require_paper(model, "tight_level_set")
    looped = not set(model.homes).issuperset(bounds.loops(model).nonzero()[0].tolist())
    if looped or model.starts != model.homes or not bounds.lemma1_applies(model):
        raise InputValueError(
            "the tight Lemmas 3 to 5 need Lemma 1, every start at home, and no loop on an unlabelled vertex"
        )
    return LevelSet(1 + (as_count(t, "t") + 1) // 2, model.n_columns, frozenset(), as_printed=False)


def tight_level_bounds(model: Model, t: int) -> tuple[Fraction, Fraction]:
    """Return the extreme levels of unlabelled vertices that occur at step t on some graph (Lemma 3, tight).

    Parameters
    ----------
    model : Model
        As for `tight_level_set`.
    t : int
        The number of steps.

    Returns
    -------
    tuple of (Fraction, Fraction)
        Eqs. 32 and 33 with M = 1 + ⌈t/2⌉.
    """
    return bounds.level_range(tight_level_set(model, t).most, model.n_columns)
