"""Kernels are loaded before a test's first example, where they would miss Hypothesis's deadline."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from hypothesis import currently_in_test_context
from hypothesis import strategies as st

import pcl_theory
from pcl_theory.problem.model import Model
from pcl_theory.runtime.first_uses import FIRST_USES


def preloading(strategy: st.SearchStrategy[Any], dynamics: object = None) -> st.SearchStrategy[Any]:
    """Return a strategy that loads the kernels when Hypothesis validates it, which is not timed."""

    def load() -> st.SearchStrategy[Any]:
        if not currently_in_test_context():  # within a draw, it would fail a health check instead
            for use in (_solve, *FIRST_USES):
                _use_once(use)
                if isinstance(dynamics, pcl_theory.Dynamics):
                    _use(use, dynamics)
        return strategy

    return st.deferred(load)


def _use(use: Callable[[Model], object], dynamics: Any = None) -> None:
    # Weights, twins and a dead end each bring in code of their own.
    for last_row in ([0, 2, 0, 0], [0, 0, 0, 0]):
        weights = [[0, 1, 1, 0], [1, 0, 1, 2], [1, 1, 0, 0], last_row]
        with contextlib.suppress(Exception):  # a test that needs what failed will meet the error itself
            use(Model(weights, {1: "red", 3: "blue"}, delta="1/2", dynamics=dynamics))


_use_once = functools.cache(_use)


def _solve(model: Model) -> None:
    pcl_theory.solve(model, 4).domination(0).mean()
    pcl_theory.solve(model, 4, arithmetic="float").joint_visits()
