"""The table of a sweep, and its resumption."""

import numpy as np
import pandas as pd
import pytest

from pcl_sim import simulate, summarize, sweep
from pcl_sim.sweeps.measures import Measure
from pcl_theory import Dynamics, Rules
from tests.examples import path, tangle, triangles
from tests.theory.conjectures.examples import Lazy

GRID = {"lam": [0, "1/2", 1.0], "reanimation": ["territory", "home"]}
TRUTH = ["red"] * 3 + ["blue"] * 3


@pytest.fixture
def simulated(monkeypatch):
    """The models that were simulated, rather than read from a checkpoint."""
    models, figures = [], Measure.figures

    def spy(measure, model, *rest):
        models.append(model)
        return figures(measure, model, *rest)

    monkeypatch.setattr(Measure, "figures", spy)
    return models


def test_each_point_has_the_rows_of_its_summary():
    model = triangles(delta="1/4", starts=[1, 1], rules=Rules(ties="first"))
    table = sweep(model, 20, GRID, runs=50, seed=3)
    assert table.attrs == {"kind": "simulated", "t": 20, "runs": 50, "seed": 3}
    points = table.groupby(["lam", "reanimation"], sort=False)
    assert [key for key, _ in points] == [
        (lam, rule) for lam in (0, 0.5, 1) for rule in ("territory", "home")
    ]
    for (lam, rule), rows in points:
        changed = model.replace(lam=lam, rules=Rules(ties="first", reanimation=rule))
        expected = summarize(changed, 20, runs=50, seed=3, vertices=model.unlabelled).to_frame()
        pd.testing.assert_frame_equal(rows.iloc[:, 2:].reset_index(drop=True), expected, check_exact=True)


@pytest.mark.parametrize("labels", [{0: "red", 5: "blue"}, {0: "red", 1: "red", 5: "blue"}, {0: "red"}])
@pytest.mark.parametrize("t", [1, 9])
def test_accuracy_is_the_mean_over_runs_with_its_standard_error(labels, t):
    model = triangles().replace(labels=labels)
    sample = simulate(model, t, runs=60, seed=0)
    scores = [
        np.mean([sample.state(r).prediction(v) == TRUTH[v] for v in model.unlabelled]) for r in range(60)
    ]
    for truth in (TRUTH, dict(enumerate(TRUTH)), np.array(TRUTH), pd.Series(TRUTH)[::-1]):
        [row] = sweep(triangles(), t, {"labels": [labels]}, runs=60, truth=truth).itertuples()
        assert row.accuracy == pytest.approx(np.mean(scores))
        assert row.accuracy_error == pytest.approx(np.std(scores, ddof=1) / 60**0.5, abs=1e-12)


def test_label_sets_have_names_and_their_own_classes():
    sets = {"ends": {0: "red", 4: "blue"}, "one": {2: "green"}}
    table = sweep(path(), 3, {"labels": sets}, runs=5, vertices=[2])
    rows = [["ends", 2, "red"], ["ends", 2, "blue"], ["one", 2, "green"]]
    assert table[["labels", "vertex", "class"]].to_numpy().tolist() == rows


def test_rule_sets_get_a_column_for_each_rule_and_epsilon_one_for_the_steps():
    table = sweep(path(3), 50, {"rules": Rules.all()}, runs=2, epsilon=0.1)
    assert len(table.groupby(["ties", "energy", "reanimation", "teams"])) == 16
    assert set(table["mean_steps"]) == {1}


@pytest.mark.parametrize("grid", [GRID, {"delta": np.array([0.3])}], ids=["by point", "by block"])
def test_threads_change_nothing(grid):
    heard = []
    table = sweep(tangle(), 100, grid, runs=600, n_jobs=2, progress=lambda *at: heard.append(at))
    assert table.equals(sweep(tangle(), 100, grid, runs=600))
    assert heard == sorted(heard)
    assert heard[-1][0] == heard[-1][1]


def test_an_interrupted_sweep_resumes_where_it_was(tmp_path, simulated):
    def interrupt(done, total):
        if done >= total * 3 // 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(tangle(), 20, GRID, runs=50, checkpoint=tmp_path / "new" / "points", progress=interrupt)
    simulated.clear()
    resumed = sweep(tangle(), 20, GRID, runs=50, checkpoint=tmp_path / "new" / "points")
    assert [model.lam for model in simulated] == [1, 1]
    assert resumed.equals(sweep(tangle(), 20, GRID, runs=50))


def test_a_longer_grid_runs_only_its_new_points(tmp_path, simulated):
    sweep(tangle(), 5, {"lam": [0, 1]}, runs=5, checkpoint=tmp_path)
    sweep(tangle(), 5, {"lam": [1, 0.5, "0"]}, runs=5, checkpoint=tmp_path)
    assert [model.lam for model in simulated] == [0, 1, 0.5]


@pytest.mark.parametrize(
    "change",
    [
        {"t": 6},
        {"runs": 21},
        {"seed": 1},
        {"epsilon": 0.3},
        {"vertices": [2, 1, 3, 4]},
        {"truth": TRUTH},
        {"model": path(6)},
        {"model": triangles(delta=1)},
        {"model": triangles(energy_range=(0, 0.1))},
        {"model": triangles(starts=[2, 2])},
        {"model": triangles(rules=Rules(ties="first"))},
        {"model": triangles().replace(labels={0: "red", 5: "red"})},
        {"model": triangles().replace(graph=triangles().adjacency * np.arange(1, 7))},
    ],
    ids=range(13),
)
def test_other_settings_never_meet_old_figures(tmp_path, simulated, change):
    given = {"model": triangles(), "t": 5, "grid": {"lam": [0.5]}, "runs": 20, "checkpoint": tmp_path}
    sweep(**given)
    sweep(**{**given, **change})
    assert len(simulated) == 2


def test_a_damaged_point_is_run_again_with_a_warning(tmp_path):
    table = sweep(tangle(), 5, GRID, runs=5, checkpoint=tmp_path)
    damaged = min(tmp_path.iterdir())
    damaged.write_bytes(damaged.read_bytes()[:100])
    with pytest.warns(UserWarning, match="run again"):
        assert table.equals(sweep(tangle(), 5, GRID, runs=5, checkpoint=tmp_path))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": None}, "must be a Model"),
        ({"grid": [0, 1]}, "must map parameters"),
        ({"grid": {"lambda": [0]}}, "cannot vary 'lambda'; it can vary lam"),
        ({"grid": {"lam": 0.5}}, r"such as \[0.5\]"),
        ({"grid": {"ties": "first"}}, r"such as \['first'\]"),
        ({"grid": {"labels": {0: "red"}}}, "list of values"),
        ({"grid": {"lam": []}}, "no values"),
        ({"grid": {"lam": [0, 2]}}, r"\[0, 1\], not 2"),
        ({"grid": {"ties": ["first", "last"]}}, "not 'last'"),
        ({"grid": {"rules": ["first"]}}, "must be Rules"),
        ({"grid": {"rules": Rules.all(), "ties": ["first"]}}, "both"),
        ({"grid": {"labels": [{0: "a"}, {9: "a"}]}}, "unknown vertex 9"),
        ({"grid": {"lam": [0] * 1001, "delta": [1] * 1000}}, "1,000,000 points"),
        ({"grid": {"t": range(10**12)}}, "1,000,000 points"),
        ({"grid": {"t": [1, 0.5]}}, "t must be a whole number"),
        ({"t": None}, "t must be a whole number"),
        ({"grid": {"dynamics": ["lazy"]}}, "subclass of Dynamics"),
        ({"method": "symbolic"}, "method must be"),
        ({"method": "exact", "epsilon": 0.1}, "epsilon stops simulated runs"),
        ({"method": "exact", "t": 10**9}, "at most 1,000,000"),
        ({"checkpoint": 3}, "path of a folder"),
        ({"truth": ["red"]}, "each of 6 vertices"),
        ({"truth": {9: "red"}}, "unknown vertex 9"),
        ({"truth": {0: "red"}}, "nothing to score"),
        ({"truth": [0, 0, 0, 1, 1, 1]}, "none in common"),
        ({"truth": ["red", None, "red", "blue", "blue", "blue"], "vertices": [1]}, "nothing to score"),
        ({"checkpoint": __file__}, "a folder, not a file"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(simulated, changes, message):
    with pytest.raises((TypeError, ValueError, OSError), match=message):
        sweep(**{"model": triangles(), "t": 5, "grid": GRID, **changes})
    assert not simulated


def test_t_is_an_axis():
    table = sweep(tangle(), None, {"t": [0, 7, 2], "lam": [1]}, runs=20)
    assert table.attrs["t"] is None
    for t, rows in table.groupby("t"):
        alone = sweep(tangle(), t, {"lam": [1]}, runs=20)
        assert rows.drop(columns="t").reset_index(drop=True).equals(alone)


def test_dynamics_are_an_axis_and_never_meet_each_others_figures(tmp_path):
    grid = {"dynamics": [None, Lazy(0), Lazy(3)]}
    table = sweep(path(), 3, grid, runs=40, checkpoint=tmp_path)
    assert list(table["dynamics"].unique()) == ["paper", "Lazy(weight=0)", "Lazy(weight=3)"]
    assert len(list(tmp_path.iterdir())) == 3
    expected = summarize(path(dynamics=Lazy(3)), 3, runs=40, seed=0, vertices=[1, 2, 3]).to_frame()
    named = sweep(path(), 3, {"dynamics": {"lazy": Lazy(3)}}, runs=40, checkpoint=tmp_path)
    assert set(named["dynamics"]) == {"lazy"}
    assert named.iloc[:, 1:].equals(expected)
    assert len(list(tmp_path.iterdir())) == 3


def test_particles_without_homes_are_measured_on_every_vertex():
    model = triangles().replace(labels={}, starts=[0, 5])
    table = sweep(model, 9, {"lam": [0.6]}, runs=30)
    assert table.iloc[:, 1:].equals(summarize(model, 9, runs=30, seed=0).to_frame())


def test_two_variants_never_share_a_name():
    def constant(value):
        return type("Mine", (Dynamics,), {"preferential_share": lambda self, state, particle: value})()

    table = sweep(path(4), 2, {"dynamics": [constant(0), None, constant(1)]}, method="exact", vertices=[1])
    red = table[table["class"] == "red"]
    assert list(red["dynamics"]) == ["Mine() #1", "paper", "Mine() #3"]
    assert list(red["frequency"] * 20) == [10, 13, 15]
