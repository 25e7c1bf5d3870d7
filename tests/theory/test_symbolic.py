"""A symbolic λ."""

import math
import pickle
from fractions import Fraction

import networkx as nx
import pytest
import sympy
from hypothesis import given, settings

from benchmarks.gallery.dynamics import Same
from pcl_theory import BudgetExceeded, Model, chain, solve
from pcl_theory.chain.recursion import Recursion
from pcl_theory.strategies import models
from pcl_theory.symbolic import class_probability, evaluate, latex, maximise, with_symbol
from tests.examples import every_rule_set, path, tangle, triangles

LAM = sympy.Symbol("lambda")


def poly(expression):
    return sympy.Poly(expression, LAM, domain="QQ")


@every_rule_set
def test_the_memoised_step_is_the_readable_one(rules):
    model = tangle(rules=rules)
    expansion = Recursion(model, remembers=True)
    for state in list(solve(model, 3).states())[::15]:
        assert dict(expansion.successors(state, lambda *size: None)) == dict(chain.successors(state))


@given(models(max_particles=2))
@settings(max_examples=20)
def test_every_question_agrees_with_the_exact_solver(model):
    general, exact, vertex = solve(with_symbol(model), 3), solve(model, 3), model.unlabelled[0]
    for ask in (
        lambda solution: solution.domination(vertex),
        lambda solution: solution.domination(model.vertices[model.homes[0]]),
        lambda solution: solution.prediction(vertex),
        lambda solution: solution.position(0),
        lambda solution: solution.at(2).energy(0),
        lambda solution: solution.joint_domination(),
        lambda solution: solution.states(),
    ):
        law = ask(general)
        assert law.kind == "symbolic"
        assert sum(law.values()) == poly(1)
        assert evaluate(law, model.lam) == ask(exact)


def test_a_variants_symbolic_solution_goes_on_after_pickling():
    solution = solve(path(4, lam=LAM, dynamics=Same()), 3)
    solution.domination(1)
    assert pickle.loads(pickle.dumps(solution)).position(0) == solve(path(4, lam=LAM), 3).position(0)


def test_two_triangles_at_three_fifths():
    general = solve(triangles(lam=LAM, delta="1/4"), 6)
    exact = solve(triangles(delta="1/4"), 6)
    assert evaluate(general.domination(2), "3/5") == exact.domination(2)
    assert evaluate(general.domination(2).var(), 0.6) == exact.domination(2).var()
    assert general.state_counts() == exact.state_counts()


def test_class_probabilities_sum_to_one():
    parts = [class_probability(path(4), 2, 1, label) for label in ("red", "blue", None)]
    assert parts == [poly((2 + LAM) / 4), poly(0), poly((2 - LAM) / 4)]
    with pytest.raises(ValueError, match="unknown class"):
        class_probability(path(4), 2, 1, "green")


@pytest.mark.parametrize(
    ("expression", "lam", "value"),
    [(0, 0, 0), (LAM, 1, 1), (1 - LAM, 0, 1), (LAM * (1 - LAM), "1/2", "1/4"), ((2 * LAM - 1) ** 2, 0, 1)],
)
def test_rational_maxima(expression, lam, value):
    assert maximise(poly(expression)) == (Fraction(lam), Fraction(value), True)


def test_an_irrational_maximum_and_a_tie_between_two():
    best = maximise(poly(LAM - LAM**3))
    assert not best.exact
    assert abs(3 * best.lam**2 - 1) < 4e-40
    assert maximise(poly(-((8 * LAM**2 - 8 * LAM + 1) ** 2))).lam == pytest.approx(0.5 - 2**0.5 / 4)


def test_the_maximum_beats_a_grid_on_a_real_polynomial():
    polynomial = class_probability(path(5), 6, 2, "red")
    best = maximise(polynomial)
    assert best.value == solve(path(5, lam=best.lam), 6).prediction(2)["red"]
    assert all(evaluate(polynomial, Fraction(n, 100)) <= best.value for n in range(101))


def test_a_long_likelihood_has_its_maximum_and_a_longer_one_is_refused():
    factors = [poly(Fraction(1, 3) + LAM * Fraction(n % 7 - 3, 10 + n)) for n in range(224)]
    likelihood = math.prod(factors, start=poly(LAM * (1 - LAM)))
    best, step = maximise(likelihood), Fraction(1, 10**20)
    assert likelihood.degree() > 192
    assert evaluate(likelihood, best.lam - step) < best.value > evaluate(likelihood, best.lam + step)
    with pytest.raises(ValueError, match="at most 1,000"):
        maximise(poly(LAM) ** 1001)


def test_latex_keeps_names_as_text():
    model = Model(nx.path_graph(4), {0: "50%_$", 3: "blue"}, lam=LAM)
    text = latex(solve(model, 2).prediction(1))
    assert r"\text{50\%\_\$} & \frac{\lambda}{4} + \frac{1}{2} \\" in text
    assert r"\frac{2}{3} & \frac{13}{20}" in latex(solve(path(4), 2).domination(1))


def test_refusals():
    with pytest.raises(BudgetExceeded):
        solve(triangles(lam=LAM), 40).domination(2)
    with pytest.raises(ValueError, match=r"\[0, 1\]"):
        evaluate(poly(LAM), 2)
    with pytest.raises(TypeError, match="rational coefficients"):
        maximise(LAM)
    with pytest.raises(TypeError, match="only a symbolic law"):
        evaluate(solve(path(), 1).domination(1), 0)
