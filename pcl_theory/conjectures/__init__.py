"""Prove or refute a claim on every small graph, for every λ and every Δ."""

from pcl_theory.conjectures.family import small_models
from pcl_theory.conjectures.regimes import Regime, delta_regimes

__all__ = ["Regime", "delta_regimes", "small_models"]
