"""A state machine that steps both simulators beside the theory."""

import random
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pcl_sim import compare, snapshots
from pcl_sim.engine import stepper
from pcl_theory import Distribution, chain, strategies
from pcl_theory.statements import transition_probability
from tests.sim.engine.examples import models_without_homes

SEEDS = st.integers(0, 2**32)
STEPS, STRIDE = 12, 3


class SideBySide(RuleBasedStateMachine):
    @initialize(model=strategies.models() | models_without_homes(), seed=SEEDS)
    def start(self, model, seed):
        self.theory = chain.initial_state(model)
        self.readable = stepper.start(model)
        self.kernel_theory = self.theory
        samples = snapshots(model, range(STEPS * STRIDE + 1), seed=seed)
        self.kernel = (sample.state() for sample in samples.values())
        self.compiled = next(self.kernel)
        self.tested = None

    @rule(seed=SEEDS)
    def step_the_readable_simulator(self, seed):
        self.readable = stepper.step(self.readable, random.Random(seed))
        self.theory = follow(self.theory, self.readable)

    @rule(data=st.data())
    def steer_into_any_possible_state(self, data):
        following = [state for state, _ in chain.successors(self.theory)]
        self.readable = self.theory = data.draw(st.sampled_from(following))

    @rule(steps=st.integers(1, STRIDE))
    def step_the_kernel(self, steps):
        for _ in range(steps):
            self.compiled = next(self.kernel)
            self.kernel_theory = follow(self.kernel_theory, self.compiled)

    @precondition(lambda self: self.tested != self.theory)
    @rule(seed=SEEDS)
    def the_next_step_has_the_law_of_the_theory(self, seed):
        generator, self.tested = random.Random(seed), self.theory
        seen = Counter(stepper.step(self.readable, generator) for _ in range(60))
        law = Distribution(dict(chain.successors(self.theory)))
        assert compare(law, Distribution(seen, "simulated"), alpha=1e-9)

    @invariant()
    def the_states_are_equal(self):
        assert self.readable == self.theory
        assert self.compiled == self.kernel_theory


def follow(theory, simulated):
    """The theory's next state, if it makes the moves that the simulator made."""
    assert transition_probability(theory, simulated) > 0
    return chain.advance(theory, simulated.sites)


TestSideBySide = SideBySide.TestCase
TestSideBySide.settings = settings(stateful_step_count=STEPS)
