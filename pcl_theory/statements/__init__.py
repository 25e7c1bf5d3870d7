"""Every numbered statement of the paper's theory, as printed and as corrected."""

from pcl_theory.statements.audit import verify
from pcl_theory.statements.bounds import (
    lemma1_applies,
    level_bounds,
    loopless_min_level,
    max_visits,
    sharp_lemma1_applies,
    sharp_level_bounds,
    sharp_max_visits,
    universal_max_visits,
)
from pcl_theory.statements.domains import energy_domain, level_matrix_set, level_set
from pcl_theory.statements.laws import domination_law, literal_visits_law, marginal_domination_law, visits_law
from pcl_theory.statements.matrices import (
    joint_transition_matrix,
    position_index,
    positions_at,
    preferential_matrix,
    random_matrix,
    reanimation_matrix,
    transition_matrix,
)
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
from pcl_theory.statements.verdicts import Audit, Verdict, Witness

__all__ = [
    "Audit",
    "Compliance",
    "TransitionFactors",
    "Verdict",
    "Violation",
    "Witness",
    "compliance",
    "domination_law",
    "energy_domain",
    "energy_signs",
    "exhaustion_flags",
    "joint_transition_matrix",
    "lemma1_applies",
    "level_bounds",
    "level_matrix_set",
    "level_set",
    "literal_visits_law",
    "loopless_min_level",
    "marginal_domination_law",
    "max_visits",
    "move_probability",
    "position_index",
    "positions_at",
    "preferential_matrix",
    "random_matrix",
    "reanimation_matrix",
    "sharp_lemma1_applies",
    "sharp_level_bounds",
    "sharp_max_visits",
    "trajectory_probability",
    "transition_factors",
    "transition_matrix",
    "transition_probability",
    "universal_max_visits",
    "verify",
    "visit_increments",
    "visits_law",
]
