"""The chain as a whole: when something first happens, and its reachable part for other tools."""

from pcl_theory.paths.conditions import capture, exhaustion, stop_rule
from pcl_theory.paths.passage import PassageLaw, first_passage
from pcl_theory.paths.reachable import ReachableChain, reachable_chain

__all__ = [
    "PassageLaw",
    "ReachableChain",
    "capture",
    "exhaustion",
    "first_passage",
    "reachable_chain",
    "stop_rule",
]
