"""A variant's memory, in every tool."""

import dataclasses
from fractions import Fraction

import pytest
import sympy

from pcl_sim import compare, load, save, simulate, trajectory
from pcl_sim.testing import check_simulator, check_trajectory
from pcl_theory import Dynamics, chain, estimate, long_run, solve
from pcl_theory.statements import transition_probability
from tests.examples import path, triangles, variant
from tests.theory.chain.test_dynamics import ENGINES


class NoWayBack(Dynamics):
    def initial_memory(self, model):
        return model.starts

    def next_memory(self, state, arrivals):
        return state.sites

    def random_move(self, state, particle):
        move = super().random_move(state, particle)
        return {head: p for head, p in move.items() if head != state.memory[particle]} or move


MODEL = triangles(dynamics=NoWayBack())


def remembered(state):
    return state.memory


def test_moves_and_laws_read_the_memory():
    theory = solve(MODEL, 3)
    assert dict(theory.law(remembered)) == dict(theory.at(2).law(lambda state: state.sites))
    assert solve(MODEL.replace(lam=0), 2).position(0).prob(0) == 0
    assert compare(theory.law(remembered), simulate(MODEL, 3, runs=3000, seed=0).law(remembered), alpha=1e-6)
    runs = simulate(MODEL, 3, runs=3000, seed=0).history(remembered, [1, 3])
    assert compare(theory.history(remembered, [1, 3]), runs, alpha=1e-6)
    floats = estimate(MODEL, 3).law(remembered)
    assert dict(floats) == pytest.approx({value: float(p) for value, p in theory.law(remembered).items()})
    symbolic = solve(MODEL.replace(lam=sympy.Symbol("λ")), 3).law(remembered)
    assert {value: p.eval(Fraction(3, 5)) for value, p in symbolic.items()} == dict(theory.law(remembered))


def test_states_that_differ_only_in_memory_stay_apart():
    log = variant(initial_memory=lambda self, model: (), next_memory=lambda self, x, to: (*x.memory, to))
    runs = solve(path(dynamics=log), 5).law(remembered)
    assert len(runs) > len(solve(path(), 5).states())
    assert dict(runs) == dict(solve(path(), 5).history(lambda state: state.sites, range(1, 6)))


def test_a_solution_goes_on_from_a_state_with_its_memory():
    start = chain.make_state(MODEL.replace(lam=0), memory=(1, 4))
    assert dict(solve(start.model, 1, initial=start).position(0)) == {2: 1}
    assert solve(MODEL, 0, initial=chain.initial_state(triangles())).law(remembered).prob((0, 5)) == 1
    assert solve(triangles(), 0, initial=start).law(remembered).prob(None) == 1


def test_a_wrong_memory_is_an_impossible_step():
    states = trajectory(MODEL, 3, seed=0)
    check_trajectory(states)
    wrong = dataclasses.replace(states[-1], memory=(9, 9))
    assert transition_probability(states[-2], wrong) == 0 < transition_probability(*states[-2:])
    with pytest.raises(AssertionError, match="step 3: memory"):
        check_trajectory([*states[:-1], wrong])


def test_the_kit_catches_a_simulator_that_forgets():
    def forgetful(model, t, runs, seed):
        return simulate(model.replace(dynamics=None), t, runs=runs, seed=seed).counts

    with pytest.raises(AssertionError):
        check_simulator(forgetful, dynamics=NoWayBack())


def test_saved_results_keep_their_memories(tmp_path):
    theory, sample = solve(MODEL, 2), simulate(MODEL, 2, runs=20, seed=0)
    theory.states()
    for result in (theory, sample):
        save(result, tmp_path / "result.pcl")
        assert load(tmp_path / "result.pcl").states() == result.states()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("method", ["initial_memory", "next_memory"])
def test_a_memory_must_be_hashable(engine, method):
    with pytest.raises(ValueError, match=rf"Mine.{method} returned \(\[1\],\) .* must be hashable"):
        ENGINES[engine](path(dynamics=variant(**{method: lambda self, *arguments: ([1],)})))


@pytest.mark.parametrize("memory", [lambda lam: lam, lambda lam: lam > 0.5, bool])
def test_a_memory_that_depends_on_a_symbolic_lambda_is_refused(memory):
    model = path(dynamics=variant(next_memory=lambda self, state, arrivals: memory(state.model.lam)))
    assert ENGINES["exact"](model) == ENGINES["exact"](path())
    with pytest.raises(ValueError, match=r"Mine.next_memory .* needs a number for lam"):
        ENGINES["symbolic"](model)


def test_the_mean_field_refuses_a_memory():
    with pytest.raises(ValueError, match=r"NoWayBack.*replaces initial_memory"):
        long_run(MODEL)
