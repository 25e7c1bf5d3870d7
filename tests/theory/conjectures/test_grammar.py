"""Claims drawn from a grammar, held against plain solutions."""

import contextlib
import copy
import functools
import itertools
import math
import pickle
from fractions import Fraction

import sympy
from hypothesis import event, given, settings
from hypothesis import strategies as st

from pcl_theory import solve
from pcl_theory.conjectures import check_claim
from pcl_theory.symbolic import assert_nonnegative
from tests.examples import path

MODEL, T = path(4, delta="1/10"), 3
NAMES = {"F": Fraction, "math": math, "pickle": pickle, "copy": copy, "sympy": sympy, "solve": solve}
NAMES["nonnegative"] = lambda number: assert_nonnegative(number) or True
GRID = [Fraction(n, 12) for n in range(13)]
LAM = sympy.Symbol("lambda")

# Floats are binary fractions that meet a number in comparisons alone, where a plain Fraction is exact too.
FLOATS = ["0.5", "0.625", "0.25"]
ATOMS = [
    "s.model.lam",
    "s.at(2).prediction(1).prob('red')",
    "s.prediction(2).prob(None)",
    "s.domination(1).mean()",
    "s.domination(1).var()",
    "s.domination(2).cdf(F(1, 3))",
    "s.domination(1).quantile(F(2, 7))",
    "s.domination(1).given(lambda level: level >= F(1, 2)).mean()",
    "s.covariance(1, 2)",
    "F(len(s.position(0)), 4)",
    "s.law(lambda x: x.domination(1) > x.model.lam).prob(True)",
    "solve(s.model, 2).prediction(1).prob('red')",
    *("F(0)", "F(1)", "F(4, 7)", "F(5, 8)", "F(2, 7)", "F(1, 3)"),
]
EXACT = [
    *("({} + {})", "({} - {})", "({} * {})", "({} / (1 + {} ** 2))", "min({}, {})", "max({}, {})"),
    *("abs({})", "(-{})", "(1 - {})", "(2 * {})", "({} ** 2)", "sorted([{}, {}, {}])[1]", "({} or {})"),
    *("copy.copy({})", "({} if {} < {} else {})"),
]
ESCAPES = [
    *("F(float({}))", "round({}, 1)", "F(math.floor(7 * {}), 7)", "F(hash({}) % 3)", "F(len(str({})))"),
    *("F(len({{{}, {}}}))", "F({}.denominator)", "pickle.loads(pickle.dumps({}))"),
    *("F(sympy.sympify({}) == sympy.Rational(4, 7))", "F(int(math.isclose({}, {})))"),
]
RELATIONS = st.sampled_from(["<", "<=", "==", "!=", "!=", "!=", ">=", ">"])


def filled(forms, parts):
    def fill(form):
        return st.tuples(*[parts] * form.count("{}")).map(lambda drawn: form.format(*drawn))

    return st.sampled_from(forms).flatmap(fill)


def claims(forms):
    numbers = st.recursive(st.sampled_from(ATOMS), lambda parts: filled(forms, parts), max_leaves=4)
    simple = st.tuples(numbers, RELATIONS, numbers | st.sampled_from(FLOATS)).map(" ".join)
    simple |= filled(["bool({})", "nonnegative({})"], numbers)
    logic = ["({} and {})", "({} or {})", "({} or {})", "(not {})"]
    return st.recursive(simple, lambda parts: filled(logic, parts), max_leaves=3)


@functools.cache
def plain(lam):
    return solve(MODEL.replace(lam=lam), T)


@functools.cache
def meeting_points():
    """Each rational λ at which sympy finds two of the atoms that are polynomials equal."""
    polynomials = [*map(sympy.Rational, FLOATS)]
    for atom in ATOMS:
        with contextlib.suppress(TypeError, ValueError):  # no polynomial
            polynomials.append(sympy.sympify(eval(atom, {**NAMES, "s": plain(LAM)})).as_expr())
    differences = (sympy.Poly(a - b, LAM) for a, b in itertools.combinations(polynomials, 2))
    return {Fraction(root) for p in differences for root in p.ground_roots() if 0 <= root <= 1}


def fails(claim, lam):
    try:
        return not claim(plain(lam))
    except AssertionError:
        return True


def judged(text):
    claim = eval(f"lambda s: s.t < {T} or bool({text})", NAMES)
    report = check_claim(claim, [MODEL], T, delta=None)
    if report.holds:
        assert not [lam for lam in {*GRID, *meeting_points()} if fails(claim, lam)]
    if report.counterexample:
        assert fails(claim, report.counterexample.model.lam)
    event("holds" if report.holds else "refuted" if report.counterexample else "gap")
    return report


@given(claims(EXACT))
@settings(max_examples=max(80, settings().max_examples))
def test_a_claim_without_escapes_is_decided_rightly(text):
    # A claim that is false at an irrational λ alone has no counterexample that a model can hold.
    assert all("fails at the irrational" in gap.reason for gap in judged(text).gaps)


@given(claims(EXACT[:6] + ESCAPES))
@settings(max_examples=max(80, settings().max_examples))
def test_no_escape_gives_a_wrong_verdict(text):
    judged(text)
