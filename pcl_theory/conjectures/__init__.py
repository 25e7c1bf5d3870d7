"""Prove or refute a claim for every λ and every Δ: on every small graph, or for every t."""

from pcl_theory.conjectures.api import check_claim
from pcl_theory.conjectures.audits import verify_all
from pcl_theory.conjectures.family import small_models
from pcl_theory.conjectures.family_audit import FamilyAudit, FamilyVerdict
from pcl_theory.conjectures.proofs.api import prove
from pcl_theory.conjectures.proofs.lemmas import LemmaProofs, prove_lemmas
from pcl_theory.conjectures.proofs.reports import FailedStep, FailingRun, Proof
from pcl_theory.conjectures.regimes import Regime, delta_regimes
from pcl_theory.conjectures.reports import ClaimError, ClaimReport, Counterexample, Gap

__all__ = [
    "ClaimError",
    "ClaimReport",
    "Counterexample",
    "FailedStep",
    "FailingRun",
    "FamilyAudit",
    "FamilyVerdict",
    "Gap",
    "LemmaProofs",
    "Proof",
    "Regime",
    "check_claim",
    "delta_regimes",
    "prove",
    "prove_lemmas",
    "small_models",
    "verify_all",
]
