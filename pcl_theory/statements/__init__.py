"""Every numbered statement of the paper's theory, as printed and as corrected."""

from pcl_theory.statements.transitions import (
    Compliance,
    TransitionFactors,
    Violation,
    compliance,
    energy_signs,
    exhaustion_flags,
    move_probability,
    trajectory_probability,
    transition_factors,
    transition_probability,
    visit_increments,
)

__all__ = [
    "Compliance",
    "TransitionFactors",
    "Violation",
    "compliance",
    "energy_signs",
    "exhaustion_flags",
    "move_probability",
    "trajectory_probability",
    "transition_factors",
    "transition_probability",
    "visit_increments",
]
