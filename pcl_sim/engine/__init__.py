"""The simulator: a readable stepper, and a compiled kernel with the same law."""

from pcl_sim.engine.cluster import on_scheduler
from pcl_sim.engine.ensembles import simulate, snapshots, summarize
from pcl_sim.engine.parallel import run_tasks
from pcl_sim.engine.sample import Sample
from pcl_sim.engine.summary import Summary
from pcl_sim.engine.trajectories import trajectory

__all__ = [
    "Sample",
    "Summary",
    "on_scheduler",
    "run_tasks",
    "simulate",
    "snapshots",
    "summarize",
    "trajectory",
]
