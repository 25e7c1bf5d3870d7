"""Each form of Lemmas 1 to 4 and Remark 2, for `verify` and for the proofs for all t alike."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from pcl_theory.problem.model import Model
from pcl_theory.statements import bounds, domains

Measure = Literal["largest count", "lowest level", "largest level"]

SET_FORMS = {"as printed": True, "sharper": False}
"""For the two forms of Lemma 4 and eq. 35, their ``as_printed``."""


class BoundForm(NamedTuple):
    """One form of a statement that bounds a `measure`."""

    statement: str
    form: str
    claimed: bool
    measure: Measure
    bound: Callable[[Hashable, int, int], int | Fraction | None]
    """Its value for (vertex, t, particle), or None where the statement says nothing."""


def count_forms(model: Model) -> list[BoundForm]:
    """Return the four forms of Lemma 1."""
    paper, general = without_variant(model), bounds.GENERAL.covers(model)
    plain, sharp = bounds.lemma1_applies(model), bounds.sharp_lemma1_applies(model)
    forms = [
        ("as printed, floor", False, lambda v, t, k: bounds.max_visits(paper, v, t, rounding="floor")),
        ("as printed, ceiling", plain, lambda v, t, k: bounds.max_visits(paper, v, t)),
        ("sharper", sharp, lambda v, t, k: bounds.sharp_max_visits(paper, v, t, k)),
        ("for all rules", general, lambda v, t, k: bounds.universal_max_visits(paper, t, k)),
    ]
    return [BoundForm("Lemma 1", form, claimed, "largest count", bound) for form, claimed, bound in forms]


def energy_forms(model: Model) -> list[tuple[str, bool, domains.EnergyDomain]]:
    """Return each form of Lemma 2, whether it is claimed, and its set."""
    paper = without_variant(model)
    return [
        ("as printed, floor", False, domains.energy_domain(paper, as_printed=True)),
        ("as printed, ceiling", False, domains.energy_domain(paper, as_printed=True, rounding="ceiling")),
        ("corrected", bounds.GENERAL.covers(model), domains.energy_domain(paper)),
    ]


def level_forms(model: Model) -> list[BoundForm]:
    """Return the forms of Lemma 3 and Remark 2."""
    paper = without_variant(model)
    plain, sharp = bounds.lemma1_applies(model), bounds.sharp_lemma1_applies(model)

    def loopless(vertex: Hashable, t: int, particle: int) -> Fraction | None:
        return None if bounds.has_loop(paper, vertex) else bounds.loopless_min_level(paper, t)

    low, high = "Lemma 3, eq. 32", "Lemma 3, eq. 33"
    printed, sharper = partial(bounds.level_bounds, paper), partial(bounds.sharp_level_bounds, paper)
    return [
        BoundForm(low, "as printed", plain, "lowest level", lambda v, t, k: printed(v, t)[0]),
        BoundForm(low, "sharper", sharp, "lowest level", lambda v, t, k: sharper(v, t, k)[0]),
        BoundForm(high, "as printed", plain, "largest level", lambda v, t, k: printed(v, t)[1]),
        BoundForm(high, "sharper", sharp, "largest level", lambda v, t, k: sharper(v, t, k)[1]),
        BoundForm("Remark 2", "as printed", plain, "lowest level", loopless),
    ]


def without_variant(model: Model) -> Model:
    """Return the model that the paper's formulas are about, so that a variant can be held against them."""
    return model if model.dynamics is None else model.replace(dynamics=None)
