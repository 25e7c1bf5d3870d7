"""A number means one thing in a model, an event, a function of a state and a vectorized function."""

import functools
import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction as F
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from pcl_sim import simulate
from pcl_theory import Distribution, chain, solve
from pcl_theory.problem.numbers import ExactNumber
from tests.examples import tangle, triangles

TRIANGLES = triangles(delta="1/4")
TRUTH = {1: "red", 2: "blue"}


@functools.cache
def result(name):
    return {
        "exact": lambda: solve(TRIANGLES, 6),
        "teams": lambda: solve(tangle(delta=0.1), 3),
        "simulated": lambda: simulate(triangles(), 12, runs=100, seed=0),
    }[name]()


@pytest.mark.parametrize(
    "event",
    [
        lambda x: x <= 0.6,
        lambda x: 0.6 >= x,  # noqa: SIM300
        lambda x: np.float32(0.6) >= x,
        lambda x: x < 0.6 or x in (0.6, 7),
        lambda x: 1 - x >= 0.4,
        lambda x: F(1, 2) + x <= 1.1,
        lambda x: x * 0.1 - 0.06 <= 0,
        lambda x: max(x - 0.5, 0) <= 0.1,
        lambda x: round(x, 2) <= 0.6,
        lambda x: x <= np.linspace(0, 1, 11)[6],
        lambda x: x <= Decimal("0.6"),
        lambda x: x - sympy.Rational(1, 2) <= 0.1,
        lambda x: x <= sympy.Float(0.6),
    ],
)
def test_a_decimal_in_an_event_means_what_it_means_elsewhere(event):
    theory = result("exact")
    law, wanted = theory.domination(2), theory.domination(2).cdf("3/5")
    assert law.prob("3/5") > 0
    assert law.prob(event) == law.map(event).prob(True) == wanted
    assert law.given(event).prob("3/5") == law.prob("3/5") / wanted
    assert theory.joint_domination([2]).prob(lambda rows: event(rows[0][0])) == wanted
    assert theory.law(lambda state: event(state.domination(2))).prob(True) == wanted


def test_a_decimal_is_found_in_a_set_that_the_function_spells_out():
    theory = result("exact")
    law, wanted = theory.domination(2), theory.domination(2).prob("3/5")
    assert law.prob(lambda x: x in {0.6, 7}) == law.map(lambda x: x not in {0.6}).prob(False) == wanted > 0
    assert (
        theory.law(lambda state: any((1 - state.domination(v), v) in {(0.4, 2)} for v in (1, 2))).prob(True)
        == wanted
    )
    assert theory.given(lambda state: state.domination(2) in {0.6}).probability == wanted


LISTED, NAMED, GRID = [0.6, 0.75], {0.6, 0.75}, set(np.linspace(0, 1, 11))
TABLES = SimpleNamespace(by_level={0.6: True}, by_name={"good": {(0.6, 2)}})


def spelt_out(x):
    return x in {0.6, 0.75}


@pytest.mark.parametrize(
    "event",
    [
        lambda x: x in NAMED,
        lambda x: x in GRID,
        lambda x: x in set(LISTED),
        lambda x: x in {*LISTED},
        lambda x: x in {LISTED[0], LISTED[1]},
        lambda x, wanted=NAMED: x in wanted,
        lambda x: {0.6: True}.get(x, False),
        lambda x: {0.6: True, 0.7: False}.get(x, False),
        lambda x: TABLES.by_level.get(x, False),
        lambda x: (x, 2) in TABLES.by_name["good"],
        lambda x: not spelt_out(x),
        functools.partial(operator.contains, NAMED),
        TABLES.by_level.get,
        NAMED.__contains__,
    ],
)
def test_a_float_key_that_would_be_missed_is_refused(event):
    theory = result("exact")
    for ask in (
        lambda: theory.domination(2).prob(event),
        lambda: theory.domination(2).map(event),
        lambda: result("simulated").law(lambda state: event(state.domination(2))),
        lambda: theory.given(lambda state: event(state.domination(2))),
        lambda: theory.count(lambda before, after: event(after.domination(2))),
    ):
        with pytest.raises(TypeError, match=r"does not find under the float 0\.\d+; write .* Fraction"):
            ask()


def test_keys_that_are_found_are_not_refused():
    theory = result("exact")
    law, exact, binary, by_lam = theory.domination(2), {F(3, 5)}, {0.5}, {0.6: theory.domination(2)}
    assert law.prob(lambda x: x in exact and x >= 0.6) == law.prob("3/5") > 0
    assert law.prob(lambda x: x in binary) == law.prob("1/2") > 0
    assert law.prob(lambda x: x in LISTED) == law.prob("3/5") + law.prob("3/4")
    assert law.map(lambda x: by_lam[0.6].prob(x)).mean() == sum(p * p for p in law.values())
    distinct = theory.law(lambda s: len({s.domination(v) for v in (1, 2)}) > 1 and s.domination(2) >= 0.6)
    assert distinct == theory.law(lambda s: s.domination(1) != s.domination(2) >= 0.6)
    among = theory.law(lambda states: np.isin(states.domination(2), list(NAMED)), vectorized=True)
    assert among.prob(True) == law.prob(lambda x: x in LISTED)


@given(st.fractions(), st.fractions() | st.integers())
def test_our_numbers_compare_as_fractions_do(first, second):
    for compare in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
        for other in (second, ExactNumber(second), first):
            assert compare(ExactNumber(first), other) is compare(first, F(other))
            assert compare(other, ExactNumber(first)) is compare(F(other), first)


def test_every_exact_part_of_a_state_reads_floats():
    state = chain.make_state(TRIANGLES, positions=(1, 2), visits={2: (3, 2)}, energies=("3/5", "3/5"))
    for own in (state, pickle.loads(pickle.dumps(state))):
        parts = [own.domination(2), own.team_domination(2, "red"), own.levels[2][0], own.energy(1)]
        assert [*parts, own.energies[0], own.joint_domination([2])[0][0]] == [0.6] * 6
    assert state.accuracy({1: "red", 2: "red", 3: "red"}) == 1 / 3


def test_an_exact_number_serves_where_a_float_did():
    level = ExactNumber(3, 5)
    assert f"{level * 100.0:.1f} {level} {level!r}" == "60.0 3/5 Fraction(3, 5)"
    assert np.log(level + 1e-9) == pytest.approx(math.log(0.6))
    assert (level < math.inf, level == math.nan, hash(level)) == (True, False, hash(F(3, 5)))
    assert (2**level, level**0.5) == (2**0.6, 0.6**0.5)


def test_the_values_of_a_law_stay_plain_fractions():
    law = solve(TRIANGLES, 4, arithmetic="float").law(lambda state: state.domination(2) + 0.1)
    assert {type(value) for value in law} == {F}
    assert type(law.mean()) is float


def test_a_float_from_a_grid_is_the_number_it_shows():
    assert [TRIANGLES.replace(delta=delta).delta for delta in np.linspace(0.05, 1, 20)] == [
        F(n, 20) for n in range(1, 21)
    ]


@pytest.mark.parametrize("asked", [sympy.Rational(2, 3), sympy.Float(2 / 3), 2 / 3, 1 - 1 / 3, "2/3"])
def test_a_value_has_many_names(asked):
    law = result("exact").domination(2)
    for own in (law, law.map(float), law.map(sympy.Rational)):
        assert own.prob(asked) == law[F(2, 3)]
        assert own.cdf(asked) == law.cdf(F(2, 3))


def test_rows_and_irrational_limits_are_numbers_too():
    law = result("exact").domination(2)
    assert result("exact").joint_domination([2]).prob(((0.6, sympy.Rational(2, 5)),)) == law[F(3, 5)]
    assert (law.cdf(sympy.sqrt(2) / 2), law.cdf(sympy.oo)) == (law.cdf(0.707), 1)


@pytest.mark.parametrize("form", [list, np.array, lambda values: np.array(values, np.float32)])
def test_an_array_gives_an_array_of_answers(form):
    exact, simulated, values = result("exact").domination(2), result("simulated").domination(2), [0.6, 0.25]
    for answer in (exact.cdf, exact.prob, exact.quantile, simulated.count, simulated.cdf_error):
        assert answer(form(values)).tolist() == list(map(answer, values))
    assert exact.cdf(form([values] * 3)).shape == (3, 2)
    assert np.transpose(exact.prob_bounds(form(values))).tolist() == [[p, p] for p in exact.prob(values)]


def test_a_list_is_no_row():
    rows = Distribution({(1, 2): F(1)})
    assert rows.prob([(1, 2), (2, 1)]).tolist() == [1, 0]
    with pytest.raises(TypeError, match="write a row as a tuple"):
        rows.prob([1, 2])


# An expression is the source of a function of x, for `PLAIN` and for `VECTORIZED` alike.
PLAIN = {"maximum": max, "minimum": min, "where": lambda test, a, b: a if test else b, "floor": math.floor}
PLAIN |= {"rounded": round, "row": lambda *parts: parts, "level": lambda x, i: x.levels[i][1]}
PLAIN |= {"top": lambda x, i: max(x.levels[i]), "leader": lambda x, i: np.argmax(x.levels[i])}
PLAIN |= {"energies": lambda x: sum(x.energies) / len(x.energies)}
VECTORIZED = {"maximum": np.maximum, "minimum": np.minimum, "where": np.where, "floor": np.floor}
VECTORIZED |= {"rounded": np.round, "row": lambda *parts: np.column_stack(parts)}
VECTORIZED |= {"level": lambda x, i: x.levels[:, i, 1], "top": lambda x, i: x.levels.max(axis=2)[:, i]}
VECTORIZED |= {"leader": lambda x, i: x.levels[:, i].argmax(1), "energies": lambda x: x.energies.mean(axis=1)}

constants = st.sampled_from(["0.6", "0.4", "(2 / 3)", "0.1", "(3 * 0.1)", "F(2, 3)", "F(1, 3)", "1", "0.43"])
operands = st.one_of(constants, st.sampled_from(["x.visits(2, 1)", "x.territory(1)", "leader(x, 2)"]))
comparisons = st.sampled_from(["<", "<=", "==", "!=", ">", ">="])
exact_leaves = st.sampled_from(
    [
        *(f"x.domination({vertex}, {particle})" for vertex in (0, 2, 3) for particle in (0, 1)),
        *("x.team_domination(2, 'red')", "x.energy(0)", "x.energy(1)", "x.accuracy(TRUTH)"),
        *("level(x, 2)", "top(x, 1)", "energies(x)"),
    ]
)


def filled(template, *parts):
    return st.tuples(*parts).map(lambda chosen: template.format(*chosen))


def compared(exact):
    return filled("({} {} {})", exact, comparisons, exact | operands) | filled(
        "({} {} {})", operands, comparisons, exact
    )


def combined(exact):
    signs = st.sampled_from("+-*")
    return st.one_of(
        filled("({} {} {})", exact, signs, exact | operands),
        filled("({} {} {})", operands, signs, exact),
        filled("({} / (1 + abs({})))", exact | operands, exact),
        filled("{}({}, {})", st.sampled_from(["maximum", "minimum"]), exact, exact),
        filled("where({}, {}, {})", compared(exact), exact, exact),
        filled("({} * {})", compared(exact), exact),
        filled("((-{}) ** 2 % {})", exact, constants),
        filled("(floor(10 * {}) + rounded({}, 1))", exact, exact),
    )


exact_numbers = st.recursive(exact_leaves, combined, max_leaves=5)
events = compared(exact_numbers)
truths = events | st.sampled_from(["x.owns(2, 1)", "(x.visits(1) > 1)", "(x.prediction(2) == 'red')"])
expressions = st.one_of(
    exact_numbers,
    events,
    filled("({} {} {})", events, st.sampled_from("&|^"), events),
    filled("maximum({}, {})", exact_numbers, constants),
    filled("({} {} {})", truths, st.sampled_from("+-*"), truths),
    filled("(x.visits(2) ** 30 * x.visits(1, 1) ** 15 - {})", truths),
    filled("row({}, x.visits(1), {})", exact_numbers, events),
)


@settings(max_examples=max(150, settings().max_examples))
@given(st.sampled_from(["exact", "teams", "simulated"]), expressions)
def test_a_vectorized_law_is_the_plain_one(name, expression):
    plain, vectorized = (
        eval(f"lambda x: {expression}", {"F": F, "TRUTH": TRUTH, **names}) for names in (PLAIN, VECTORIZED)
    )
    source = result(name) if name != "exact" else result(name).at(4)
    assert source.law(vectorized, vectorized=True) == source.law(plain)


@pytest.mark.parametrize(
    "event",
    [
        lambda x: x.domination(2) >= F(2, 3),
        lambda x: x.domination(2, 0) == 1 - x.domination(2, 1),
        lambda x: x.team_domination(2, "red") == F(1, 3),
        lambda x: sympy.Rational(2, 3) - x.domination(2) <= 0,
        lambda x: np.float32(0.6) == x.domination(2),
    ],
)
def test_a_vectorized_event_is_the_plain_one(event):
    law = result("exact").law(event)
    assert result("exact").law(event, vectorized=True) == law and law.prob(True) > 0


def added_in_place(x):
    total = np.zeros(len(x))
    total += x.domination(2)
    total -= 0.1
    total[total < 0.5] = 0
    return total


@pytest.mark.parametrize(
    ("vectorized", "plain"),
    [
        (added_in_place, lambda x: x.domination(2) - 0.1 if x.domination(2) >= 0.6 else 0),
        (lambda x: x.levels[:, 2] @ [0.1, 1], lambda x: sum(map(operator.mul, x.levels[2], [0.1, 1]))),
        (lambda x: x.exhausted[:, 0] + x.exhausted[:, 1], lambda x: sum(x.exhausted)),
        (
            lambda x: np.where(x.reached(2), x.owns(2), False) + np.isin(x.visits(1), [2]),
            lambda x: x.owns(2) + (x.visits(1) == 2),
        ),
        (lambda x: np.prod(x.counts[:, 1:3, 0] ** 39, axis=1), lambda x: (x.visits(1) * x.visits(2)) ** 39),
        (lambda x: (x.sites[:, 0] < 3) + (x.sites[:, 1] > 2), lambda x: (x.sites[0] < 3) + (x.sites[1] > 2)),
        (lambda x: np.isclose(x.energy(0), 1) + np.isclose(x.energy(1), 1), lambda x: x.energies.count(1)),
        (lambda x: x.visits(2) << 62, lambda x: x.visits(2) << 62),
        (lambda x: np.sort(x.energies, axis=1), lambda x: tuple(sorted(x.energies))),
        (lambda x: np.max([x.energy(0), x.energy(1)], axis=0), lambda x: max(x.energies)),
        (lambda x: np.clip(x.domination(2), F(1, 2), 1), lambda x: max(x.domination(2), F(1, 2))),
        (lambda x: np.digitize(x.domination(2), [2 / 3]), lambda x: int(x.domination(2) >= F(2, 3))),
        (lambda x: np.isclose(x.domination(2), 0.6), lambda x: x.domination(2) == F(3, 5)),
        (lambda x: np.log2(x.domination(2)) < -1, lambda x: x.domination(2) < 0.5),
        (lambda x: x.domination(2).astype(float), lambda x: float(x.domination(2))),
        (
            lambda x: np.where(x.energy(0) > 0, 1 / x.energy(0), 0),
            lambda x: x.energy(0) and 1 / x.energy(0),
        ),
    ],
)
def test_numpy_takes_exact_arrays(vectorized, plain):
    assert result("exact").law(vectorized, vectorized=True) == result("exact").law(plain)
