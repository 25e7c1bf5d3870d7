"""What a check that passed has covered, and what it could not see."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pcl_sim.testing.cases import Case
from pcl_theory import Model, Rules
from pcl_theory.problem.rules import CHOICES

_MOST_TRANSITIONS = 10_000  # for each law of a variant
# Above this affinity of the laws of all the runs, no test catches the change half the time.
_TOO_ALIKE = 0.9
_FEATURES: dict[str, Callable[[Model], object]] = {
    "weights": lambda model: np.ptp(model.adjacency.data),
    "arcs that go one way": lambda model: (model.adjacency != model.adjacency.T).nnz,
    "loops and dead ends": lambda model: model.adjacency.diagonal().any(),
    "more than two particles": lambda model: model.n_particles > 2,
    "team-mates": lambda model: len(model.classes) < model.n_particles,
    "particles with homes": lambda model: model.homes,
    "particles without homes": lambda model: not model.homes,
    "starts away from home": lambda model: model.homes and model.starts != model.homes,
    "other energy ranges": lambda model: model.energy_range != (0, 1),
}


@dataclass(frozen=True)
class CheckSummary:
    """What a simulator went through to pass `check_simulator`. Print it to read that in words.

    Parameters
    ----------
    cases : int
        The models that it was tried on.
    runs : int
        The runs that it made in all.
    moves : int
        The moves of single particles in those runs.
    alpha : float
        The most often that a right simulator would have failed.
    skipped : int
        The further models that `where` or the simulator turned down.
    unseen : tuple of str
        What the check could not see.
    """

    cases: int
    runs: int
    moves: int
    alpha: float
    skipped: int = 0
    unseen: tuple[str, ...] = ()

    def __str__(self) -> str:
        return (
            f"{self.cases:,} cases fit their exact laws, and {self.skipped:,} were skipped "
            f"({self.runs:,} runs, {self.moves:,} moves, alpha = {self.alpha:g}).{in_words(self.unseen)}"
        )


class PValue(float):
    """The p-value of a check that passed. What it could not see is worked out when `unseen` is first read."""

    _unseen: Callable[[], Iterable[str]]

    def __new__(cls, value: float, unseen: Callable[[], Iterable[str]]) -> Self:
        self = super().__new__(cls, value)
        self._unseen = unseen
        return self

    @cached_property
    def unseen(self) -> tuple[str, ...]:
        return tuple(self._unseen())

    def __reduce__(self) -> tuple[type, tuple[float]]:
        return float, (float(self),)


def in_words(unseen: Sequence[str]) -> str:
    """Return lines to put after the words of a pass."""
    return "\n- ".join(["\nWhat it could not see:", *unseen]) if unseen else ""


def unseen_in_cases(cases: Sequence[Case]) -> Iterator[str]:
    """Yield what none of the cases that a simulator passed has tried."""
    models = [case.model for case in cases]
    yield "faults that never change the final counts"
    yield f"steps past {max(case.t for case in cases)}, or over {max(m.n_vertices for m in models)} vertices"
    if untried := set(Rules.all()) - {model.rules for model in models}:
        yield f"{len(untried)} of the {len(Rules.all())} rule sets"
    yield from (name for name, has in _FEATURES.items() if not any(map(has, models)))


def unseen_in_counts(model: Model, t: int, runs: int) -> Iterator[str]:
    """Yield the parts of a model that so many runs cannot test, as the law hardly changes without them."""
    low, high = model.energy_range
    never_spent = (high - low) / (model.n_particles * (t + 1))  # no particle is exhausted at this Δ
    spends_delta = model.local_rules.are_all and "recharge" not in model.local_rules.replaced
    jumps, lam = {"jump": model.replace(delta=never_spent)} if spends_delta else {}, int(model.lam < 0.5)
    changes = {**jumps, f"change to λ = {lam}": model.replace(lam=lam)}
    for rule in ("ties", "energy", "reanimation"):
        for value in set(CHOICES[rule]) - {getattr(model.rules, rule)}:
            changes[f"change to {rule}={value}"] = model.replace(rules=replace(model.rules, **{rule: value}))
    if (law := _law(model, t)) is None:
        if jumps and (t - 1) * model.delta * model.n_particles < high - low:
            yield f"no jump can affect the counts by t = {t}"
        yield "which rules affect the counts is unknown, as the law is too large to solve under each"
        return
    for name, changed in changes.items():
        if (other := _law(changed, t)) is None:
            continue
        if other.keys() == law.keys() and all(math.isclose(other[key], law[key]) for key in law):
            yield f"no {name} can affect the counts by t = {t}"
        elif sum(math.sqrt(mass * other.get(key, 0)) for key, mass in law.items()) ** runs > _TOO_ALIKE:
            yield f"a {name} affects the counts too little to show in so few runs"


def _law(model: Model, t: int) -> dict[bytes, float] | None:
    case, law = Case(model, t, 1, max_transitions=_MOST_TRANSITIONS).solved()
    return dict(zip(map(np.ndarray.tobytes, law.outcomes), law.mass, strict=True)) if case.t == t else None
