"""One ensemble or one solution for each point of a grid of parameters, as a tidy table."""

from pcl_sim.sweeps.api import sweep

__all__ = ["sweep"]
