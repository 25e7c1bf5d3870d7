"""The compiled kernel against the exact law."""

from hypothesis import given
from hypothesis import strategies as st

from pcl_sim import compare, simulate
from pcl_sim.testing import check_simulator
from pcl_theory import solve, strategies
from tests.examples import every_rule_set, tangle

ALPHA = 1e-9


def kernel(model, t, runs, seed):
    return simulate(model, t, runs=runs, seed=seed).counts


def test_the_kernel_passes_the_whole_kit():
    assert check_simulator(kernel).cases > 300


@every_rule_set
def test_the_kernel_passes_the_kit_under_every_rule_set(rules):
    assert check_simulator(kernel, rules=rules, effort=0.15).cases > 80


@every_rule_set
def test_whole_states_have_the_exact_law_when_particles_get_exhausted(rules):
    model = tangle(rules=rules)
    theory, sample = solve(model, 4), simulate(model, 4, runs=20_000, seed=0)
    assert theory.at(3).law(lambda state: any(state.exhausted)).prob(True) > 0.1
    assert compare(theory.states(), sample.states(), alpha=ALPHA)


@given(strategies.models(), st.integers(0, 4), st.integers(0, 2**32))
def test_every_question_has_the_exact_law_on_generated_models(model, t, seed):
    theory, sample = solve(model, t), simulate(model, t, runs=3000, seed=seed)
    assert compare(theory, sample, alpha=ALPHA)
    assert compare(theory.joint_visits(), sample.joint_visits(), alpha=ALPHA)
    for particle in range(model.n_particles):
        assert compare(theory.position(particle), sample.position(particle), alpha=ALPHA)
        assert compare(theory.energy(particle), sample.energy(particle), alpha=ALPHA)
