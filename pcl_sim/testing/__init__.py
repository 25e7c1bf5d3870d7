"""A conformance kit: tests that fail when a particle-competition simulator is wrong, and only then."""

from pcl_sim.testing.coverage import CheckSummary
from pcl_sim.testing.failure import ConformanceError
from pcl_sim.testing.moves import check_moves
from pcl_sim.testing.simulators import check_counts, check_simulator
from pcl_sim.testing.trajectories import check_trajectory

__all__ = [
    "CheckSummary",
    "ConformanceError",
    "check_counts",
    "check_moves",
    "check_simulator",
    "check_trajectory",
]
