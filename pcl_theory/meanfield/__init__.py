"""The limits of the levels as t → ∞, in the mean-field approximation."""

from pcl_theory.meanfield.api import long_run
from pcl_theory.meanfield.limit import Limit, Limits

__all__ = ["Limit", "Limits", "long_run"]
