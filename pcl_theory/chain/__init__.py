"""The Markov chain of section II in readable form: one function per equation, in `Fraction`s."""

from pcl_theory.answers.readout import owner
from pcl_theory.chain.equations import initial_state, level
from pcl_theory.chain.states import make_state
from pcl_theory.chain.transition import advance, move_law, successors

__all__ = ["advance", "initial_state", "level", "make_state", "move_law", "owner", "successors"]
