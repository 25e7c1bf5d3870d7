"""Long runs against the mean-field limits."""

import dataclasses

import networkx as nx
import numpy as np
import pytest

from pcl_sim import Sample, graphs, limit_shares, simulate
from pcl_theory import Dynamics, Model, Rules, long_run
from tests.examples import path, tangle, triangles


def test_nine_in_ten_long_runs_on_the_two_triangles_end_near_a_limit():
    shares = limit_shares(simulate(triangles(), 10**6, runs=20, seed=0))
    assert shares.converged >= 0.9


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(ties="first", energy="before", reanimation="home", teams="shared")], ids=str
)
def test_long_runs_agree_closely_with_a_stable_limit(rules):
    model = tangle(rules=rules)
    shares = limit_shares(
        simulate(model, 300_000, runs=8, seed=0), long_run(model, searches=8), tolerance=0.02
    )
    assert shares.converged == 1
    assert all(shares.limits[at].stable for at in shares.nearest)


def test_runs_are_counted_as_keeping_or_swapping():
    model = Model(*graphs.builtin("fig1-stand-in"))
    limits = long_run(model, searches=3)
    keep, swap = (1 + np.round(1000 * limit.levels).astype(int) for limit in limits if limit.stable)
    on_its_way = keep + 100
    shares = limit_shares(Sample.from_counts(model, 10_000, [keep, keep, on_its_way, swap]), limits)
    assert shares.outcomes == {
        "the particles keep their own communities": 0.75,
        "red and blue swap communities": 0.25,
    }
    assert (shares.close_shares[:2].tolist(), shares.converged) == ([0.5, 0.25], 0.75)
    assert shares.intervals[0] == pytest.approx([0.194, 0.994], abs=1e-3)
    assert "In 25.0% of runs red and blue swap communities." in str(shares)


def test_one_class_may_take_anothers_community():
    limits = long_run(triangles(), searches=1)
    levels = np.array([[1.0, 0.0]] * 5 + [[0.0, 1.0]])
    limits = dataclasses.replace(limits, limits=(dataclasses.replace(limits[0], levels=levels),))
    shares = limit_shares(simulate(triangles(), 10, runs=1, seed=0), limits)
    assert shares.descriptions == ("red takes the community of blue",)


def test_runs_are_matched_with_the_sink_that_they_fell_into():
    model = Model(nx.DiGraph(["Au", "ux", "uy", "BB"]), {"A": "red", "B": "blue"})
    sample = simulate(model, 1000, runs=50, seed=0)
    shares = limit_shares(sample, long_run(model, searches=12))
    assert shares.converged == 1
    in_x = ["y" in shares.limits[at].transient for at in shares.nearest]
    assert in_x == (sample.sites[:, 0] == model.index("x")).tolist()


def test_refusals():
    sample = simulate(path(), 10, runs=2, seed=0)
    with pytest.raises(ValueError, match="different models"):
        limit_shares(sample, long_run(path(lam=0), searches=1))
    with pytest.raises(ValueError, match="tolerance"):
        limit_shares(sample, tolerance=0)
    with pytest.raises(TypeError, match="simulate"):
        limit_shares(path())


class Counting(Dynamics):
    def initial_memory(self, model):
        return 0

    def next_memory(self, state, arrivals):
        return state.memory + 1


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (path(dynamics=Counting()), "the dynamics"),
        (Model(nx.path_graph(5), {}, starts=[0, 4]), "particles without homes"),
    ],
)
def test_variants_and_particles_without_homes_are_refused_by_name(model, cause):
    sample = simulate(model, 10, runs=2, seed=0)
    for limits in (None, long_run(path(), searches=1)):
        with pytest.raises(ValueError, match=f"limit_shares does not support {cause}"):
            limit_shares(sample, limits)
