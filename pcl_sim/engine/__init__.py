"""The simulator: a readable stepper, and a compiled kernel with the same law."""

from pcl_sim.engine.ensembles import simulate, snapshots, summarize
from pcl_sim.engine.sample import Sample
from pcl_sim.engine.stepper import trajectory
from pcl_sim.engine.summary import Summary

__all__ = ["Sample", "Summary", "simulate", "snapshots", "summarize", "trajectory"]
