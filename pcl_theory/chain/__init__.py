"""The Markov chain of section II in readable form: one function per equation, in `Fraction`s."""

from pcl_theory.chain.equations import advance, initial_state, move_law, owner, successors
from pcl_theory.chain.states import make_state

__all__ = ["advance", "initial_state", "make_state", "move_law", "owner", "successors"]
