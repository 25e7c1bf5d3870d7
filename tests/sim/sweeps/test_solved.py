"""Exact and float sweeps."""

from fractions import Fraction

import numpy as np
import pytest

from pcl_sim import sweep
from pcl_sim.sweeps.measures import SolvedMeasure
from pcl_theory import BudgetExceeded, Model, Rules, solve
from tests.examples import path, tangle, triangles
from tests.theory.conjectures.examples import Lazy

TRUTH = ["red"] * 3 + ["blue"] * 3


@pytest.fixture
def solved(monkeypatch):
    """The Δ of each model that was solved."""
    deltas, figures = [], SolvedMeasure.figures

    def spy(measure, model, *rest):
        deltas.append(model.delta)
        return figures(measure, model, *rest)

    monkeypatch.setattr(SolvedMeasure, "figures", spy)
    return deltas


@pytest.mark.parametrize(
    "model",
    [tangle(), triangles(rules=Rules(ties="first")), path(4).replace(labels={}, starts=[0, 0])],
    ids=["teams", "rules", "no homes"],
)
def test_each_figure_is_the_solvers(model):
    grid = {"t": [0, 3], "delta": ["0.07", "0.3", "0.6", 5]}
    table = sweep(model, None, grid, method="exact", vertices=model.vertices)
    assert table.attrs == {"kind": "exact", "t": None}
    assert list(table) == list(sweep(model, None, grid, runs=2))
    for (t, delta), rows in table.groupby(["t", "delta"]):
        solution = solve(model.replace(delta=delta), t)
        for *_, vertex, label, mean, error, var, frequency, undecided, reached in rows.to_numpy():
            level, prediction = solution.team_domination(vertex, label), solution.prediction(vertex)
            assert (mean, error, var) == (level.mean(), 0, level.var())
            assert (frequency, undecided) == (prediction.prob(label), prediction.prob(None))
            assert reached == solution.reached(vertex).prob(True)


def test_accuracy_is_exact_and_floats_agree():
    grid, truth = {"lam": [0, "1/3"]}, [*TRUTH[:4], "green", None]
    exact, rounded = (sweep(triangles(), 3, grid, method=m, truth=truth) for m in ("exact", "float"))
    law = solve(triangles(lam="1/3"), 3).law(lambda s: sum(s.prediction(v) == truth[v] for v in (1, 2, 3, 4)))
    assert exact["accuracy"][1] == law.mean() / 4
    assert set(rounded.dtypes) == {np.dtype(float)}
    np.testing.assert_allclose(rounded, exact.astype(float), rtol=1e-12)


def test_a_regime_of_delta_is_solved_once(solved):
    deltas = [Fraction(n, 100) for n in range(1, 101)]
    table = sweep(triangles(), 3, {"delta": deltas}, method="exact", truth=TRUTH)
    assert len(table) == 100
    assert sorted(solved) == [Fraction(1, 5), Fraction(1, 3), Fraction(1, 2), 1]


def test_a_variant_is_solved_at_every_delta(solved):
    deltas = [Fraction(1, 100), Fraction(1, 50)]
    table = sweep(path(4, dynamics=Lazy(1)), 2, {"delta": deltas}, method="exact", vertices=[1])
    assert solved == deltas
    assert table["mean"][0] == solve(path(4, dynamics=Lazy(1)), 2).domination(1).mean()


@pytest.mark.parametrize("method", ["exact", "float"])
def test_a_checkpoint_keeps_every_digit(tmp_path, solved, method):
    model = path(4, lam=Fraction(1, 10**2500))  # Python prints no integer of over 4,300 digits
    first, again = (sweep(model, 3, {"t": [3]}, method=method, checkpoint=tmp_path) for _ in range(2))
    assert first.equals(again)
    assert len(solved) == 1


def test_methods_and_nearly_equal_weights_have_their_own_checkpoints(tmp_path):
    for weight in (Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**30)):
        for method in ("simulated", "exact", "float"):
            model = Model([[0, weight, 1], [1, 0, 1], [1, 1, 0]], {0: "red"})
            sweep(model, 1, {}, method=method, runs=2, checkpoint=tmp_path)
    assert len(list(tmp_path.iterdir())) == 6


def test_threads_change_nothing_and_progress_ends():
    heard, grid = [], {"lam": [0, 0.5, 1]}
    table = sweep(triangles(), 3, grid, method="exact", n_jobs=2, progress=lambda *at: heard.append(at))
    assert table.equals(sweep(triangles(), 3, grid, method="exact"))
    assert heard[-1][0] == heard[-1][1]


def test_the_budget_is_kept():
    with pytest.raises(BudgetExceeded):
        sweep(triangles(), 6, {"lam": [0.5]}, method="exact", max_states=10)
