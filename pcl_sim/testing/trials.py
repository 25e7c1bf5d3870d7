"""Trying a simulator on one case: a cheap look, and larger ones only while it stays suspect."""

import random
import sys
import unittest
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from pcl_sim.engine.counts import as_outcomes
from pcl_sim.testing.cases import Case
from pcl_sim.testing.outcomes import Evidence, OutcomeLaw
from pcl_theory import Model
from pcl_theory.problem.errors import InputValueError

Simulator = Callable[[Model, int, int, int], Any]
"""``run(model, t, runs, seed)`` returns the final counts, runs × V × columns."""

# After each look, the p-value below which another follows. Only the last word is held to the
# false-alarm rate, so these trade time against power and nothing else.
_SUSPECT_BELOW = (0.15, 0.02, 1e-3, 0.0)
LOOKS = len(_SUSPECT_BELOW)
GROWTH = 4


class Skipped(Exception):
    """The simulator turned a model down; the cause says how."""


class SimulatorLost(InputValueError):
    """A program has died, hung or answered nonsense, so it can be asked no more."""


@dataclass(frozen=True)
class Fault:
    """A call that showed the simulator to be wrong: by its outcomes, or by the error that it ended in."""

    case: Case
    seed: int
    cause: Evidence | Exception


@dataclass
class Trials:
    """A simulator under test. Every look has a fresh seed, and fails if its p-value is at most `level`."""

    run: Simulator
    level: float
    generator: random.Random
    runs: int = 0
    moves: int = 0

    def fault(self, case: Case, law: OutcomeLaw) -> Fault | None:
        """Return what is wrong with the simulator on this case, if anything shows, or raise `Skipped`."""
        __tracebackhide__ = True
        for suspect_below in _SUSPECT_BELOW:
            seed = self.generator.randrange(2**31)
            try:
                observed = as_outcomes(case.model, self.run(case.model, case.t, case.runs, seed), case.runs)
            except _ways_to_skip() as skip:
                raise Skipped from skip
            except SimulatorLost:
                raise
            except Exception as error:
                return Fault(case, seed, error)
            self.runs += case.runs
            self.moves += case.moves
            evidence = law.weigh(observed)
            if evidence.p_value <= self.level:
                return Fault(case, seed, evidence)
            if evidence.p_value >= suspect_below:
                break
            case = replace(case, runs=case.runs * GROWTH)
        return None


def _ways_to_skip() -> tuple[type[BaseException], ...]:
    pytest = sys.modules.get("pytest")  # whoever calls its skip has imported it
    usual = (NotImplementedError, unittest.SkipTest, UnsatisfiedAssumption)
    return (*usual, pytest.skip.Exception) if pytest else usual
