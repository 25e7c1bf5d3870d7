"""The kit on variants and without homes."""

from dataclasses import replace

import networkx as nx
import pytest

from benchmarks.gallery.batch import Batch
from benchmarks.gallery.dynamics import Costly, OwnLambda, Power
from benchmarks.gallery.variants import (
    CostlyBatch,
    JumpsByDegree,
    OwnLambdaBatch,
    PowerBatch,
    WithoutHomes,
    lambdas_for,
)
from pcl_sim import trajectory
from pcl_sim.testing import ConformanceError, check_counts, check_simulator, check_trajectory
from pcl_theory import BudgetExceeded, Model, Rules
from tests.examples import triangles

worked = pytest.mark.parametrize(
    ("dynamics", "simulator"),
    [
        (Power(2), PowerBatch),
        (Power(1.5), PowerBatch),
        (lambdas_for, OwnLambdaBatch),
        (Costly(), CostlyBatch),
    ],
    ids=["power", "float-power", "own-lambda", "costly"],
)
efforts = pytest.mark.parametrize("effort", [0.03, pytest.param(1, marks=pytest.mark.deep)])


@worked
@efforts
def test_a_separately_written_simulator_passes(dynamics, simulator, effort):
    assert check_simulator(simulator.run, dynamics=dynamics, effort=effort).cases > 50


@worked
def test_the_papers_simulator_fails_on_a_model_that_can_be_pasted(dynamics, simulator):
    with pytest.raises(ConformanceError) as caught:
        check_simulator(Batch.run, dynamics=dynamics)
    assert caught.value.__cause__ is None
    pasted = {}
    exec("\n".join(str(caught.value).split("\n\n")[1:3]), pasted)
    model, t, runs, seed = (pasted[name] for name in ("model", "t", "runs", "seed"))
    assert model == caught.value.model and model.dynamics is not None
    check_counts(model, t, simulator.run(model, t, runs, seed))
    with pytest.raises(ConformanceError):
        check_counts(model, t, Batch.run(model, t, runs, seed))


@efforts
def test_without_homes_a_right_simulator_passes(effort):
    rules = [Rules(), Rules(reanimation="home", ties="first")]
    assert check_simulator(WithoutHomes.run, homes=False, rules=rules, effort=effort).cases > 100


def test_without_homes_a_wrong_jump_is_caught_and_shrunk():
    with pytest.raises(ConformanceError) as caught:
        check_simulator(JumpsByDegree.run, homes=False)
    assert caught.value.__cause__ is None
    assert not caught.value.model.homes and caught.value.model.n_vertices <= 3


@pytest.mark.parametrize(("options", "kinds"), [({}, {True}), ({"homes": None}, {True, False})])
def test_only_the_models_that_were_asked_for_are_tried(options, kinds):
    seen = set()

    def run(model, *arguments):
        seen.add((bool(model.homes), model.dynamics))
        return (Batch if model.homes else WithoutHomes).run(model, *arguments)

    check_simulator(run, effort=0.01, where=lambda model: model.n_vertices == 3, **options)
    assert seen == {(kind, None) for kind in kinds}


def test_a_variant_for_two_particles_is_not_blamed_on_the_simulator():
    with pytest.raises(IndexError) as caught:
        check_simulator(OwnLambdaBatch.run, dynamics=OwnLambda(), effort=0.01)
    assert "Your dynamics, not your simulator" in caught.value.__notes__[0]
    with pytest.raises(ConformanceError):
        check_simulator(Batch.run, dynamics=OwnLambda(), where=lambda model: model.n_particles == 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dynamics": Power}, r"write Power\(\)"),
        ({"dynamics": "Power"}, "must be a Dynamics"),
        ({"dynamics": lambda model: None}, "must return a Dynamics"),
        ({"homes": "no"}, "homes must be"),
        ({"effort": 1e9}, "at most 1000"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        check_simulator(Batch.run, **options)


def test_a_variants_counts_keep_the_budget():
    model = triangles(dynamics=Power())
    with pytest.raises(BudgetExceeded):
        check_counts(model, 5, PowerBatch.run(model, 5, 10, 0), max_states=100)


def test_trajectories_are_held_against_the_variant():
    model = triangles(delta="1/4", dynamics=Costly())
    check_trajectory(trajectory(model, 40, seed=0))
    check_trajectory(trajectory(Model(nx.path_graph(4), {}, starts=[1, 1], delta=1), 40, seed=0))
    papers = trajectory(triangles(delta="1/4"), 40, seed=0)
    with pytest.raises(ConformanceError, match="energy"):
        check_trajectory([replace(state, model=model) for state in papers])
