"""Whether two results agree: distances, tests with a stated false-alarm rate, and a report."""

from pcl_sim.comparison.agreement import Agreement
from pcl_sim.comparison.api import compare
from pcl_sim.comparison.report import Comparison

__all__ = ["Agreement", "Comparison", "compare"]
