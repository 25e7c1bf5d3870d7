"""The power of the kit: every wrong simulator is caught, and right ones pass."""

import pytest

from benchmarks.gallery import bugs, plain
from benchmarks.gallery.batch import Batch
from pcl_sim.testing import ConformanceError, check_counts, check_simulator
from pcl_theory import Rules

SLOW_TO_CATCH = ("CountsInBytes", "NoFloor", "JumpAlwaysGains", "UnweightedFallback", "TwinThreads")
LATE = ("LevelsFreezeAt40", "LevelsFreezeAt60", "LevelsFreezeAt256", "LevelsRestart", "TerritoryFreezes")


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param(wrong, marks=pytest.mark.deep if wrong.__name__ in SLOW_TO_CATCH + LATE else ())
        for wrong in bugs.GALLERY
    ],
    ids=lambda wrong: wrong.__name__,
)
def test_a_wrong_simulator_is_caught_on_a_small_model_that_can_be_pasted(wrong):
    with pytest.raises(ConformanceError) as caught:
        check_simulator(wrong.run, rules=wrong.shown_by)
    error = caught.value
    assert error.__cause__ is None, "it must be caught by its counts, not by a crash"
    most = 8 if wrong is bugs.LevelsFreezeAt256 else 3  # so long a case uses up the budget of shrinking
    assert len(error.model.unlabelled) <= most and error.model.n_particles <= 3
    pasted = {}
    exec("\n".join(str(error).split("\n\n")[1:3]), pasted)
    model, t, runs, seed = (pasted[name] for name in ("model", "t", "runs", "seed"))
    assert (model, t) == (error.model, error.t)
    with pytest.raises(ConformanceError):
        check_counts(model, t, wrong.run(model, t, runs, seed))
    check_counts(model, t, Batch.run(model, t, runs, seed))


@pytest.mark.deep
def test_the_simulator_that_the_gallery_spoils_is_right():
    assert check_simulator(Batch.run).cases > 300
    others = [wrong.shown_by for wrong in bugs.GALLERY if wrong.shown_by != Rules()]
    assert check_simulator(Batch.run, rules=dict.fromkeys(others), effort=0.1).cases > 200


def test_a_pure_python_simulator_that_returns_lists_passes():
    assert check_simulator(plain.run, effort=0.1).runs > 5000


@pytest.mark.parametrize("harmless", [bugs.NoFloor, bugs.JumpAlwaysGains])
def test_a_change_that_cannot_alter_the_counts_passes(harmless):
    # Among rivals a jump keeps its lead, so it always gains: only shared teams can tell these apart.
    assert check_simulator(harmless.run, effort=0.2).cases > 50
