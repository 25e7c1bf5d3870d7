"""A variant of the model."""

from pcl_theory import Dynamics


class Lazy(Dynamics):
    """A random move may stay in place."""

    def __init__(self, weight):
        self.weight = weight

    def random_move(self, state, particle):
        return {state.sites[particle]: self.weight, **super().random_move(state, particle)}
