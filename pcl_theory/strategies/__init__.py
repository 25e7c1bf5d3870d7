"""Hypothesis strategies for small problems and the states that they reach.

They shrink to the smallest graph and the plainest numbers, and they often reach what the paper's
parameters make rare: exhaustion, ties, clamping, loops, team-mates and shared vertices.
"""

from pcl_theory.strategies.problems import graphs, models, rule_sets
from pcl_theory.strategies.walks import states, trajectories

__all__ = ["graphs", "models", "rule_sets", "states", "trajectories"]
