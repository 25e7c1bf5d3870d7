"""The chain as a whole: when something first happens, and its reachable part for other tools."""

from pcl_theory.paths.conditions import capture, exhaustion, stop_rule
from pcl_theory.paths.likelihood import LambdaFit, fit_lambda, log_likelihood
from pcl_theory.paths.passage import PassageLaw, first_passage
from pcl_theory.paths.reachable import ReachableChain, reachable_chain

__all__ = [
    "LambdaFit",
    "PassageLaw",
    "ReachableChain",
    "capture",
    "exhaustion",
    "first_passage",
    "fit_lambda",
    "log_likelihood",
    "reachable_chain",
    "stop_rule",
]
