"""Saved variants, and particles without homes."""

import json
import zipfile

import pytest

from benchmarks.gallery.dynamics import Costly
from pcl_sim import compare, load, save, simulate
from pcl_theory import estimate, solve
from tests.examples import triangles

MODEL = triangles(delta="1/4", dynamics=Costly())


@pytest.fixture
def reloaded(tmp_path):
    def reload(result):
        save(result, tmp_path / "result.pcl")
        return load(tmp_path / "result.pcl")

    return reload


@pytest.mark.parametrize("method", [solve, estimate])
def test_a_variants_solution_keeps_its_answers_and_name_and_refuses_the_rest(reloaded, method):
    solution = method(MODEL, 3)
    loaded = reloaded(reloaded(solution))
    assert loaded.domination(2) == solution.domination(2)
    assert loaded.model == MODEL != MODEL.replace(dynamics=Costly(3))
    assert loaded.model != MODEL.replace(dynamics=None)
    for compute in (lambda: loaded.energy(0), lambda: simulate(loaded.model, 3)):
        with pytest.raises(ValueError, match=r"the code of the dynamics Costly\(loss=2\)"):
            compute()


def test_loaded_and_live_results_compare(reloaded):
    solution, sample = solve(MODEL, 4), simulate(MODEL, 4, runs=2000, seed=0)
    assert reloaded(sample).energy(0) == sample.energy(0)
    for comparison in (compare(reloaded(solution), sample), compare(solution, reloaded(sample))):
        assert comparison.passed and not comparison.differences


def test_the_first_release_knows_no_such_content(tmp_path):
    save(MODEL, tmp_path / "model.pcl")
    with zipfile.ZipFile(tmp_path / "model.pcl") as archive:
        assert json.loads(archive.read("header.json"))["content"] == "variant's model"


def test_without_homes(reloaded):
    model = triangles().replace(labels={}, starts=[2, 2, 5])
    sample = simulate(model, 3, runs=20, seed=0)
    assert reloaded(model) == model
    assert reloaded(sample).states() == sample.states()
    assert reloaded(solve(model, 2)).energy(1) == solve(model, 2).energy(1)
