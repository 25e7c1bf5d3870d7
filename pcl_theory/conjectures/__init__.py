"""Prove or refute a claim on every small graph, for every λ and every Δ."""

from pcl_theory.conjectures.api import check_claim
from pcl_theory.conjectures.audits import verify_all
from pcl_theory.conjectures.family import small_models
from pcl_theory.conjectures.family_audit import FamilyAudit, FamilyVerdict
from pcl_theory.conjectures.regimes import Regime, delta_regimes
from pcl_theory.conjectures.reports import ClaimError, ClaimReport, Counterexample, Gap

__all__ = [
    "ClaimError",
    "ClaimReport",
    "Counterexample",
    "FamilyAudit",
    "FamilyVerdict",
    "Gap",
    "Regime",
    "check_claim",
    "delta_regimes",
    "small_models",
    "verify_all",
]
