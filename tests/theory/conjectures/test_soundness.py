"""A claim is plain Python. What cannot be followed is a gap, and nothing false is ever proved."""

import contextlib
import copy
import doctest
import functools
import math
import pickle
import statistics
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pytest
import sympy

from pcl_sim import simulate
from pcl_theory import BudgetExceeded, Dynamics, InputError, Rules, first_passage, paths, solve, statements
from pcl_theory.conjectures import check_claim, small_models
from pcl_theory.symbolic import assert_nonnegative, evaluate, maximise, with_symbol
from tests.examples import path, triangles

HALF, ODD = F(1, 2), F(4, 7)
ODD_LAM = F(2, 7)  # where `red` is ODD; no run starts there unless a comparison leads to it


def red(solution):
    """On `path(4)` at t = 2 this is 1/2 + λ/4."""
    return solution.prediction(1).prob("red")


def at_2(claim, model=None, **options):
    options = {"delta": "1/10", **options}
    return check_claim(lambda s: s.t < 2 or claim(s), [model or path(4)], 2, **options)


def fails(claim, solution):
    try:
        return claim(solution) is False
    except AssertionError:
        return True


def hiding(error, claim):
    def quiet(solution):
        with contextlib.suppress(error):
            return claim(solution)
        return True

    return quiet


@pytest.mark.parametrize(
    ("claim", "lam"),
    [
        (lambda s: assert_nonnegative(abs(red(s) - F(5, 8)) - F(1, 8)), HALF),
        (lambda s: bool(red(s) - F(5, 8)), HALF),
        (lambda s: red(s) - 0.625 != 0, HALF),
        (lambda s: s.model.lam != HALF, HALF),
        (lambda s: abs(red(s) - ODD) > 0, ODD_LAM),
        (lambda s: red(s) not in [F(1, 3), ODD], ODD_LAM),
        (lambda s: (red(s), 1) != (ODD, 1), ODD_LAM),
        (lambda s: min(red(s), ODD) < max(red(s), ODD), ODD_LAM),
        (lambda s: sorted([red(s), ODD])[0] < sorted([ODD, red(s)])[1], ODD_LAM),
        (lambda s: (1 - red(s)) / red(s) != F(3, 4), ODD_LAM),
        (lambda s: red(s) ** -2 != F(49, 16), ODD_LAM),
        (lambda s: red(s) != sympy.Rational(4, 7), ODD_LAM),
        (lambda s: bool(np.sum([red(s), red(s)]) * np.int64(7) != 8), ODD_LAM),
        (lambda s: copy.deepcopy(red(s)) != ODD, ODD_LAM),
        (lambda s: sympy.Rational(4, 7) - red(s) != 0, ODD_LAM),
        (lambda s: s.initial.model.lam != ODD_LAM, ODD_LAM),
        (lambda s: True not in s.law(lambda state: state.model.lam == ODD_LAM), ODD_LAM),
        (lambda s: all(state.model.lam != ODD_LAM for state in s.states()), ODD_LAM),
        (lambda s: s.prediction(1) != {"red": ODD, None: 1 - ODD}, ODD_LAM),
        (lambda s: red(solve(s.model, 2)) != ODD, ODD_LAM),
        (lambda s: red(solve(s.model.replace(rules=Rules(ties="first")), 2)) != ODD, ODD_LAM),
        (lambda s: s.history(lambda x: x.prediction(1), [0, 2]).prob((None, "red")) != ODD, ODD_LAM),
        (lambda s: s.given(lambda x: x.prediction(1) == "red").probability != ODD, ODD_LAM),
        (lambda s: red(s.given(lambda x: x.owns(1, 0), at=1)) != ODD, ODD_LAM),
        (lambda s: s.count(lambda before, after: after.owns(1, 0)).prob(2) != ODD, ODD_LAM),
        (lambda s: s.first_passage(lambda before, after: not after.owns(1, 0)).later != ODD, ODD_LAM),
        (
            lambda s: first_passage(s.model, 2, lambda before, after: not after.owns(1, 0)).later != ODD,
            ODD_LAM,
        ),
        (lambda s: s.owns(1, 0).prob(True) != ODD, ODD_LAM),
        (lambda s: s.domination(1).quantile(F(3, 7)) != HALF or s.model.lam < ODD_LAM, ODD_LAM),
        (lambda s: s.domination(1).cdf(s.model.lam + F(3, 14)) != 1 - ODD, ODD_LAM),
        (lambda s: s.vertex_laws(nx.path_graph([1, 2]).nodes)[1][2, 1] != ODD, ODD_LAM),
        (lambda s: max(s.prediction(1).values()) != ODD, ODD_LAM),
        (lambda s: hiding(ZeroDivisionError, lambda s: 1 / (red(s) - ODD) == 0)(s) is False, ODD_LAM),
    ],
)
def test_a_claim_that_is_false_at_one_lam_is_refuted_there(claim, lam):
    report = at_2(claim)
    assert (report.counterexample.model.lam, report.gaps) == (lam, ())
    assert fails(claim, solve(report.counterexample.model, 2))


@pytest.mark.parametrize(
    "claim",
    [
        lambda s: HALF <= red(s) <= 0.75 < math.inf,
        lambda s: red(s) * 0.1 * 10 == red(s) and (red(s) <= 0.6) == (s.model.lam <= 0.4),
        lambda s: (red(s) ** 2 - F(1, 3)) ** 2 >= 0,
        lambda s: max(s.domination(1)) <= 2 / 3 == s.domination(1).quantile(1) and s.model.delta == 0.1,
        lambda s: assert_nonnegative(sympy.Rational(3, 4) - sympy.Integer(1) * red(s)),
        lambda s: isinstance(s.model.classes[0], str) and red(s) > 0,
        lambda s: red(s) ** 2 != F(1, 3) or F(3, 10) < s.model.lam < F(31, 100),
        lambda s: abs(red(s) ** 2 - F(1, 3)) == max(red(s) ** 2 - F(1, 3), F(1, 3) - red(s) ** 2),
        lambda s: s.domination(1).given(lambda level: level > 0).var() <= s.domination(1).mean(),
        lambda s: s.law(lambda x: x.domination(1) > s.model.lam).prob(True) <= 1,
        lambda s: s.covariance(1, 2) == s.given(lambda x: True).covariance(1, 2),
        lambda s: s.state_counts()[0] == 1 and float(s.at(0).domination(1).mean()) == 0.5,
        lambda s: red(s).diff() == red(s).diff(s.model.lam) == F(1, 4) and red(s).diff(s.model.lam, 2) == 0,
        lambda s: (1 / red(s)).diff() == -1 / (4 * red(s) ** 2) and red(s).degree() == 1,
        lambda s: s.model.lam > 0 or red(s).diff() > 0,
        lambda s: maximise(red(s)).lam == 1 and evaluate(s.prediction(1), 1)["red"] == F(3, 4),
        lambda s: sum(p for p in s.joint_visits().values()).diff() == 0,
        lambda s: s.domination(2).map(lambda level: -level).mean().diff() == -s.domination(2).mean().diff(),
    ],
)
def test_a_true_claim_is_proved(claim):
    report = at_2(claim)
    assert report.holds, report


def test_the_papers_bounds_read_neither_lam_nor_delta():
    def claim(s):
        assert max(s.visits(1)) <= statements.sharp_max_visits(s.model, 1, s.t)
        assert s.domination(1).mean() <= statements.level_bounds(s.model, 1, s.t)[1]
        assert set(s.domination(1)) <= set(statements.level_set(s.model, s.t))

    assert at_2(claim, delta="all").holds


def test_a_true_claim_in_plain_python_is_proved_on_a_family():
    def near_a_half(s):
        return all(abs(s.domination(v).mean() - HALF) <= F(1, 4) for v in s.model.unlabelled)

    assert check_claim(near_a_half, small_models(4), 4).holds


@pytest.mark.parametrize(
    ("claim", "name"),
    [
        (lambda s: len({red(s), ODD}) == 2, "hash()"),
        (lambda s: float(red(s)) != 4 / 7, "float()"),
        (lambda s: not math.isclose(red(s), ODD), "float()"),
        (lambda s: bool(np.array([red(s)], float)[0] != 4 / 7), "float()"),
        (lambda s: red(s) ** 0.5 != ODD**0.5, "a root"),
        (lambda s: 2 ** red(s) != 2**ODD, "exponent"),
        (lambda s: round(red(s), 4) != round(ODD, 4), "round()"),
        (lambda s: int(10**4 * red(s)) != 5714, "int()"),
        (lambda s: math.floor(10**4 * red(s)) != 5714, "floor()"),
        (lambda s: red(s) % ODD != 0, "depends on λ"),
        (lambda s: str(red(s)) != "4/7", "str()"),
        (lambda s: f"{red(s)}" != "4/7", "format()"),
        (lambda s: "4/7" not in repr(s.prediction(1)), "depends on λ"),
        (lambda s: "2/7" not in repr(s.model) + repr(s), "depends on λ"),
        (lambda s: red(s).denominator != 7, "denominator"),
        (lambda s: F(red(s)) != ODD, "numerator"),
        (lambda s: statistics.mean([red(s)]) != ODD, "numerator"),
        (lambda s: pickle.loads(pickle.dumps(red(s))) != ODD, "pickle"),
        (lambda s: pickle.loads(pickle.dumps(s.model)).lam != ODD_LAM, "depends on λ"),
        (lambda s: red(copy.deepcopy(s)) != ODD, "copies a solution"),
        (lambda s: sympy.sympify(red(s)) != sympy.Rational(4, 7), "sympy expression"),
        (hiding(TypeError, lambda s: bool(sympy.Abs(red(s) - ODD) > 0)), "sympy expression"),
        (lambda s: red(solve(s.model.replace(lam=1 - s.model.lam), 2)) != F(19, 28), "numerator"),
        (lambda s: red(solve(s.model, 2, arithmetic="float")) != 4 / 7, "no polynomial"),
        (lambda s: red(simulate(s.model, 2, runs=10, seed=0)) >= 0, "not proved for all λ"),
        (lambda s: s.likeliest_path()[1] > 0, "likeliest_path"),
        (lambda s: s.kind == "exact", "kind"),
        (lambda s: s.model.symbolic or red(s) > 0, "symbol"),
        (lambda s: red(s) ** 2 != F(1, 3), "irrational"),
    ],
)
def test_what_leaves_exact_arithmetic_is_a_gap_that_names_it(claim, name):
    report = at_2(claim)
    assert (report.holds, report.counterexample) == (False, None)
    assert name in str(report)


def guarded(p):
    if isinstance(p, sympy.Poly):
        assert_nonnegative(-p.diff())


class Guarded:
    def __call__(self, solution):
        return self.check(red(solution))

    @staticmethod
    def check(p, exact=F):
        return type(p) is not exact or p != ODD


@pytest.mark.parametrize(
    ("claim", "name"),
    [
        (lambda s: guarded(red(s)), "isinstance"),
        (functools.partial(lambda check, s: check(red(s)), functools.lru_cache(0)(guarded)), "isinstance"),
        (lambda s: isinstance(red(s), F) or red(s).diff() < 0, "isinstance"),
        (lambda s: hasattr(red(s), "diff") or red(s) != ODD, "hasattr"),
        (lambda s: getattr(red(s), "diff", None) is not None or red(s) != ODD, "getattr"),
        (lambda s: "diff" in dir(red(s)) or red(s) != ODD, "dir"),
        (lambda s: red(s).__class__ is not F or red(s) != ODD, "__class__"),
        (lambda s: s.prediction(1).kind != "symbolic" or red(s).diff() < 0, "kind"),
        (Guarded(), "type"),
    ],
)
def test_a_claim_that_branches_on_a_numbers_type_is_not_proved(claim, name):
    report = at_2(claim)
    assert (report.holds, report.counterexample) == (False, None)
    assert f"by `{name}`" in str(report)


def test_such_a_claim_is_judged_on_plain_solutions():
    assert at_2(Guarded(), lam=ODD_LAM).counterexample
    assert at_2(lambda s: type(red(s)) is F, lam=HALF).holds
    assert at_2(lambda s: type(red(s)) is not F or red(s) != F(5, 8)).counterexample.model.lam == HALF


def test_a_claim_with_a_gap_can_still_be_refuted():
    assert at_2(lambda s: len({red(s), F(5, 8)}) == 2).counterexample.model.lam == HALF
    assert at_2(lambda s: round(red(s), 2) != F(58, 100)).counterexample.model.lam == F(1, 3)


def test_a_claim_that_never_stops_cutting_is_a_gap(monkeypatch):
    def claim(solution):
        lam = solution.model.lam
        while 0 < lam < 1:
            lam *= 2

    monkeypatch.setattr("pcl_theory.algebra.cells._MOST_CELLS", 20)
    assert "more than 20 parts" in str(at_2(claim))


@pytest.mark.parametrize("lam", ["all", "2/5"])
def test_a_float_means_what_it_prints_as(lam):
    assert at_2(lambda s: red(s) <= 0.6 or red(s) > F(3, 5), lam=lam).holds
    case = at_2(lambda s: red(s) != 0.6, lam=lam).counterexample
    assert red(solve(case.model, case.t)) == F(3, 5)
    assert "write a Fraction" in case.message


def test_a_failure_that_needs_no_such_reading_comes_first():
    def claim(s):
        return red(s) not in (0.6, F(7, 10))

    assert fails(claim, solve(at_2(claim, lam=["2/5", "4/5"]).counterexample.model, 2))


@pytest.mark.parametrize(
    "claim",
    [
        lambda s: s.law(lambda x: first_passage(x.model, 12, paths.exhaustion(0)).later < 1).prob(True) == 1,
        lambda s: "delta=1/1000" not in repr(s),
        lambda s: "1/1000" not in s.model.to_code(),
        lambda s: s.model != path(3, lam=HALF, delta="1/1000"),
        lambda s: s.model not in {path(3, lam=HALF, delta="1/1000")},
        lambda s: pickle.loads(pickle.dumps(s)).model.delta != F(1, 1000),
        lambda s: copy.copy(s.initial.model).delta != F(1, 1000),
        lambda s: s.likeliest_path()[0][-1].energy(0) != HALF + F(1, 1000),
    ],
)
def test_no_route_to_delta_is_proved_for_all_delta(claim):
    assert not check_claim(claim, [path(3)], 1, lam=HALF).holds


def test_a_number_that_a_claim_keeps_proves_nothing_later():
    kept = []

    def claim(solution):
        kept.append(red(solution))
        return kept[0] > 0

    assert "earlier call" in str(at_2(claim))


def test_a_failure_that_does_not_repeat_is_no_counterexample():
    calls = iter([False])
    report = at_2(lambda s: next(calls, True))
    assert (report.holds, report.counterexample) == (False, None)


def test_catching_the_budgets_error_hides_no_gap():
    claim = hiding(BudgetExceeded, lambda s: s.domination(2).mean() > 0)
    assert "skipped" in str(check_claim(claim, [triangles()], 4, delta=1, max_states=12))


def test_a_derivative_hides_no_value_that_vanishes():
    report = check_claim(
        lambda s: s.t < 3 or (red(s).diff() < 9 and 3 in s.position(0)), [path(4)], 3, delta="1/9"
    )
    assert not report.holds


def test_a_derivative_may_look_up_a_value_that_vanishes():
    assert check_claim(lambda s: s.t < 3 or s.position(0)[3].diff() < 0, [path(4)], 3, delta="1/9").holds


def test_an_event_that_is_impossible_at_one_end():
    def claim(s):
        return (
            s.t < 3 or hiding(InputError, lambda s: s.given(lambda x: x.position(0) == 3).t < 0)(s) is False
        )

    assert check_claim(claim, [path(4)], 3, delta="1/9").counterexample.model.lam == 1


@pytest.mark.parametrize(
    "body",
    [
        "red(s) > 2",
        "2 < red(s) < 3",
        "for v in (1, 2): 'red' in s.prediction(v)",
        "all(red(s) > 2 for _ in 'ab')",
    ],
)
def test_a_claim_that_forgets_to_assert_is_refused(body):
    scope = {"red": red}
    exec(f"def forgetful(s):\n    {body}", scope)
    with pytest.raises(InputError, match="forgetful cannot fail"):
        check_claim(scope["forgetful"], [path(4)], 2)
    if "all" not in body:
        with pytest.raises(InputError, match="forgetful cannot fail"):
            at_2(scope["forgetful"])


def test_a_claim_may_leave_its_verdict_to_a_library():
    def claim(s):
        np.testing.assert_(all(red(s) < 2 for _ in "ab"))

    assert at_2(claim).holds


def test_a_claim_from_an_earlier_doctest_is_refuted():
    names, parser = {"at_2": at_2}, doctest.DocTestParser()
    for source in (">>> 1\n1\n>>> def never(s): assert s.t < 2", ">>> at_2(never).counterexample.t\n2"):
        test = parser.get_doctest(source, names, "page", "page", 0)
        assert not doctest.DocTestRunner(verbose=False).run(test, clear_globs=False).failed
        names = test.globs


def test_a_counterexample_shows_the_line_that_failed():
    def asserts(solution):
        assert_nonnegative(1 - red(solution))
        assert_nonnegative(HALF - red(solution))

    def returns(solution):
        if red(solution) > 1:
            return False
        return red(solution) < HALF

    assert (
        "assert_nonnegative(HALF - red(solution))\nthe value is -1/8" in at_2(asserts).counterexample.message
    )
    assert "# return red(solution) < HALF\n" in str(at_2(returns))
    report = at_2(lambda s: red(s).diff() < 0)
    assert "red(s).diff() < 0" in report.counterexample.message
    assert report.counterexample.symbolic


def test_a_checkpoint_does_not_answer_for_another_claim(tmp_path):
    def below(s, bound):
        assert s.domination(1).mean() <= bound

    def holds(bound):
        claim = functools.update_wrapper(functools.partial(below, bound=bound), below)
        return check_claim(claim, [path(4)], 2, checkpoint=tmp_path).holds

    assert [holds(1), holds(F(1, 10))] == [True, False]


def sharing(method, share):
    methods = {
        "share": lambda self, lam, particle: share(lam),
        "preferential_share": lambda self, state, particle: share(state.model.lam),
    }
    return path(4, dynamics=type("Mine", (Dynamics,), {method: methods[method]})())


@pytest.mark.parametrize("method", ["share", "preferential_share"])
@pytest.mark.parametrize(
    "share",
    [
        lambda lam: lam if lam else 1,
        lambda lam: 1 if lam == ODD_LAM else lam,
        lambda lam: 1 if 2 * lam**2 == 1 else lam,
        lambda lam: max(lam, HALF),
        lambda lam: 1 if lam in {ODD_LAM} else lam,
        lambda lam: F(round(lam)),
        lambda lam: 1 if hiding(TypeError, lambda lam: float(lam) < 0.2)(lam) else lam,
    ],
)
def test_a_variant_that_branches_on_lam_gives_no_polynomial_and_no_proof(method, share):
    model = sharing(method, share)
    with pytest.raises(InputError, match=f"Mine.{method} .*needs a number for lam"):
        red(solve(with_symbol(model), 2))
    report = at_2(lambda s: red(s) > 0, model)
    assert (report.holds, report.counterexample) == (False, None)
    assert f"Mine.{method}" in str(report)


@pytest.mark.parametrize("method", ["share", "preferential_share"])
def test_a_branch_that_changes_nothing_is_allowed(method):
    model = sharing(method, lambda lam: min(lam**2, 1) if lam else 0)
    assert at_2(lambda s: red(s) == HALF + s.model.lam**2 / 4, model).holds


def test_a_variant_may_not_branch_in_its_energies_either():
    class Tired(Dynamics):
        def next_energy(self, state, particle, owns):
            return super().next_energy(state, particle, owns) if state.model.lam else 0

    with pytest.raises(InputError, match=r"Tired\.next_energy branches"):
        red(solve(with_symbol(path(4, dynamics=Tired())), 2))


@pytest.mark.parametrize("remember", [lambda lam: lam, lambda lam: (1, lam), lambda lam: lam == ODD_LAM])
def test_a_memory_may_not_depend_on_a_symbolic_lam(remember):
    class Noting(Dynamics):
        def next_memory(self, state, arrivals):
            return remember(state.model.lam)

    with pytest.raises(InputError, match=r"Noting\.next_memory .*needs a number for lam"):
        red(solve(with_symbol(path(4, dynamics=Noting())), 2))


def test_a_variants_value_may_vanish_at_an_irrational_lam():
    class Dip(Dynamics):
        def move_law(self, state, particle):
            weight = (2 * state.model.lam**2 - 1) ** 2 / 2
            return {0: weight, 1: 1 - weight}

    model = path(4, dynamics=Dip())
    assert at_2(lambda s: (0 in s.position(0)) == (2 * s.model.lam**2 != 1), model).holds
    assert "irrational λ ≈ 0.707107" in str(at_2(lambda s: 0 in s.position(0), model))
