"""Questions about whole runs, against sums over an explicit list of all the runs."""

import functools
import itertools
import pickle
import tracemalloc
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import Same
from pcl_sim import save
from pcl_theory import BudgetExceeded, Model, Rules, chain, estimate, solve, strategies
from pcl_theory.answers.observers import History
from pcl_theory.engines.packed import sampling
from pcl_theory.paths import capture, exhaustion, stop_rule
from pcl_theory.solver import likeliest
from pcl_theory.symbolic import evaluate, with_symbol
from tests.examples import every_rule_set, path, tangle, triangles
from tests.theory.solver.reference import questions, solved_models
from tests.theory.solver.test_local_variants import local_models
from tests.theory.solver.test_twins import models_with_twins


def all_runs(model, most=400, longest=6):
    """Each run with its probability, for as many steps as have so few of them."""
    runs = [((chain.initial_state(model),), Fraction(1))]
    for _ in range(longest):
        longer = (((*run, after), mass * p) for run, mass in runs for after, p in chain.successors(run[-1]))
        if len(longer := list(itertools.islice(longer, most + 1))) > most:
            break
        runs = longer
    return len(runs[0][0]) - 1, runs


def law_of(runs, function):
    law, total = Counter(), sum(mass for _, mass in runs)
    for run, mass in runs:
        law[function(run)] += mass / total
    return dict(law)


def meeting(runs, event, steps):
    return [(run, mass) for run, mass in runs if all(event(run[step]) for step in steps)]


def functions_of(model):
    """They read different parts of a state, so that different reductions stay on."""
    first, last, k = model.vertices[0], model.vertices[-1], model.n_particles - 1
    return [
        lambda state: state.prediction(last),
        lambda state: state.domination(first, k) + state.domination(last, 0),
        lambda state: state.reached(first) and state.prediction(last),
        lambda state: state.position(k),
        lambda state: state.energy(0),
        lambda state: state.territory(0),
        lambda state: state,
    ]


def conditions_of(model, function):
    built_in = [stop_rule("1/4"), exhaustion(model.n_particles - 1), *map(capture, model.unlabelled[-2:])]

    def changes(before, after):
        return function(before) != function(after)

    return [*built_in, changes, built_in[0] & ~built_in[-1], changes | built_in[1] | built_in[-1]]


def path_laws(result, runs, function, steps, condition):
    """Each law of the result, beside that of the runs."""

    def met(run):
        return [step for step in range(1, result.t + 1) if condition(run[step - 1], run[step])]

    yield result.history(function, steps), law_of(runs, lambda run: tuple(function(run[s]) for s in steps))
    yield result.count(condition), law_of(runs, lambda run: len(met(run)))
    yield result.first_passage(condition), law_of(runs, lambda run: [*met(run), "later"][0])


def step_laws(result, runs, asked):
    for name, arguments in asked:
        true = law_of(
            runs, lambda run, name=name, arguments=arguments: getattr(run[result.t], name)(*arguments)
        )
        yield getattr(result, name)(*arguments), true
    yield result.states(), law_of(runs, lambda run: run[result.t])


def assert_likeliest(solution, runs, event=None):
    states, probability = solution.likeliest_path(event)
    total, chosen = sum(mass for _, mass in runs), meeting(runs, event or bool, [-1])
    assert probability == max(mass for _, mass in chosen) / total
    assert dict(chosen)[tuple(states)] / total == probability


@st.composite
def problems(draw):
    """A model, its runs, a function, some steps, a condition, and an event that some run meets."""
    model = draw(models_with_twins() | strategies.models() | local_models())
    t, runs = all_runs(model)
    functions, some_steps = (
        st.sampled_from(functions_of(model)),
        st.lists(st.integers(0, t), min_size=1, max_size=3),
    )
    function, other, at = draw(functions), draw(functions), draw(some_steps)
    run = draw(st.sampled_from(runs))[0]
    seen = {other(run[step]) for step in at} | {other(draw(st.sampled_from(runs))[0][t])}
    asked = function, draw(some_steps), draw(st.sampled_from(conditions_of(model, function)))
    return model, t, runs, asked, (lambda state: other(state) in seen), at


@given(problems(), st.data())
def test_each_question_is_a_sum_over_all_runs(problem, data):
    model, t, runs, asked, event, at = problem
    solution = solve(model.replace(dynamics=model.dynamics or data.draw(st.sampled_from([None, Same()]))), t)
    conditioned, met = solution.given(event, at), meeting(runs, event, at)
    earlier = conditioned.at(data.draw(st.integers(0, t)))
    some = data.draw(st.lists(st.sampled_from(list(questions(model))), min_size=3, max_size=3))
    assert conditioned.probability == sum(mass for _, mass in met)
    for law, true in [
        *path_laws(solution, runs, *asked),
        *path_laws(conditioned, met, *asked),
        *path_laws(earlier, met, asked[0], [earlier.t], asked[2]),
        *step_laws(earlier, met, some),
    ]:
        assert dict(law) == true
    assert_likeliest(solution, runs)
    assert_likeliest(conditioned, met)
    last = asked[0](data.draw(st.sampled_from(runs))[0][-1])
    assert_likeliest(solution, runs, lambda state: asked[0](state) == last)


@given(problems(), st.integers(1, 6))
@settings(max_examples=15)
def test_every_other_kind_holds_the_exact_laws(problem, keep):
    model, t, runs, asked, event, at = problem
    for law, true in path_laws(solve(with_symbol(model), t), runs, *asked):
        assert dict(evaluate(law, model.lam)) == true
    met = meeting(runs, event, at)
    for result in (solve(model, t, arithmetic="float"), estimate(model, t, keep=400, repeats=2)):
        for law, true in [*path_laws(result, runs, *asked), *path_laws(result.given(event, at), met, *asked)]:
            assert dict(law) == pytest.approx({value: float(p) for value, p in true.items()}, rel=1e-12)
    pruned = solve(model, t, keep=keep)
    assert_likeliest(pruned, runs)
    laws = list(path_laws(pruned, runs, *asked))
    try:
        laws += path_laws(pruned.given(event, at), met, *asked)
    except ValueError as error:
        if "larger keep" not in str(error):
            raise
    for law, true in laws:
        assert law.kind == "bounded"
        assert all(
            law.get(value, 0) <= true[value] <= law.get(value, 0) + law.missing for value in {*law, *true}
        )


@every_rule_set
@pytest.mark.parametrize("homes", [{0: "red", 1: "blue"}, {}], ids=["homes", "none"])
def test_twins_and_jumps_under_every_rule_set(rules, homes):
    model = Model(nx.star_graph(4), homes, starts=[0, 1], delta="1/2", rules=rules)
    t, runs = all_runs(model, most=150)
    solution, function = solve(model, t), lambda state: state.prediction(4)
    met = meeting(runs, lambda state: not state.reached(3), [1, t])
    conditioned = solution.given(lambda state: not state.reached(3), at=1).given(
        lambda state: not state.reached(3)
    )
    for result, own in ((solution, runs), (conditioned, met)):
        for law, true in path_laws(result, own, function, [t, 1], capture(4) | exhaustion(1)):
            assert dict(law) == true
        assert_likeliest(result, own)
        for law, true in step_laws(result.at(t - 1), own, [("position", (0,)), ("territory", (1,))]):
            assert dict(law) == true


@given(solved_models(max_steps=7), st.data())
@settings(max_examples=15)
def test_longer_runs_agree_with_the_readable_chain(solved, data):
    model, t, states = solved
    function, other = (data.draw(st.sampled_from(functions_of(model)[:-1])) for _ in range(2))
    condition = data.draw(st.sampled_from(conditions_of(model, function)))
    value, step = other(data.draw(st.sampled_from(list(states)))), data.draw(st.integers(0, t))

    def answers(solution):
        met = solution.given(lambda state: other(state) == value)
        laws = solution.count(condition), met.first_passage(condition), met.history(function, [step, t])
        return *laws, met.probability, met.likeliest_path()[1]

    assert answers(solve(model, t)) == answers(solve(model.replace(dynamics=Same()), t))


def test_forgetting_in_the_last_steps_changes_nothing():
    model, asked = path(7, delta="1/5"), (lambda state: state.domination(2), [6, 4, 5], capture(2))
    t, runs = all_runs(model, most=5000)
    assert t == 6
    met = meeting(runs, lambda state: state.reached(4), [4])
    conditioned = solve(model, t).given(lambda state: state.reached(4), at=4)
    for law, true in [*path_laws(solve(model, t), runs, *asked), *path_laws(conditioned, met, *asked)]:
        assert dict(law) == true


def test_known_figures_on_the_two_triangles():
    solution, red = solve(triangles(delta="1/4"), 8), lambda state: state.prediction(2) == "red"
    assert float(solution.history(red, [4, 8]).prob((True, True))) == pytest.approx(0.709192, abs=5e-7)
    assert float(solution.count(lambda a, b: red(a) and not red(b)).prob(0)) == pytest.approx(
        0.8244, abs=5e-5
    )
    changes = solution.count(lambda before, after: before.prediction(2) != after.prediction(2))
    assert float(changes.mean()) == pytest.approx(1.48686, abs=5e-6)
    _, probability = solution.likeliest_path(lambda state: state.prediction(2) == "blue")
    assert float(probability) == pytest.approx(7.137e-5, abs=5e-9)


@pytest.mark.parametrize("wide", [False, True], ids=["listed", "particle by particle"])
def test_an_estimate_is_unbiased(wide, monkeypatch):
    if wide:
        monkeypatch.setattr(sampling, "advance_unless_wide", lambda *_: False)
    exact, estimated = solve(tangle(), 5), estimate(tangle(), 5, keep=30, repeats=60)
    for ask in (
        lambda result: result.count(exhaustion(1) | capture(2)),
        lambda result: result.given(lambda state: state.prediction(2) == "red").at(3).visits(2, 0),
    ):
        law = ask(estimated)
        assert law.kind == "estimated"
        assert abs(law.mean() - ask(exact).mean()) < 4 * law.mean_error() < 0.25


def test_an_estimate_does_not_depend_on_what_a_function_was_seen_to_read():
    def event(state):
        return state.prediction(2) == "red" or state.energy(1) > 0

    def ask(function):
        return estimate(triangles(), 9, keep=20, repeats=2).given(function, at=8).visits(3)

    assert ask(event) == ask(lambda state: hash(state) is not None and event(state))


def test_histories_may_outgrow_their_first_field(monkeypatch):
    def ask():
        return solve(triangles(), 5).given(red, at=2).history(lambda state: state.domination(2), range(6))

    expected = ask()
    monkeypatch.setattr(History, "largest", 3)
    assert ask() == expected
    assert len(expected) > 4


def test_an_event_that_is_made_in_a_loop_keeps_its_own_vertex():
    result = estimate(triangles(delta="1/4"), 12, keep=30, repeats=2)
    first, _ = [result.given(lambda state: state.visits(vertex) > 1) for vertex in (2, 1)]  # noqa: B023
    plain = result.given(lambda state: state.visits(2) > 1)
    assert first.history(lambda state: state.positions, [2, 5]) == plain.history(
        lambda state: state.positions, [2, 5]
    )


def test_a_named_event_that_is_made_in_a_loop_keeps_its_own_vertex():
    result, conditioned = estimate(triangles(delta="1/4"), 12, keep=30, repeats=2), []
    for vertex in (2, 1):

        def visited(state):
            return state.visits(vertex) > 1  # noqa: B023

        conditioned.append(result.given(visited))
    plain = result.given(lambda state: state.visits(2) > 1)
    first, wanted = (each.history(lambda state: state.positions, [2, 5]) for each in (conditioned[0], plain))
    assert first == wanted


VISITED = "def visited(state, v): return state.visits(v) > 1"
WATCHER = (
    "class Watcher:\n v = 2\n def __call__(self, state): return visited(state, self.v)\nwatcher = Watcher()"
)


@pytest.mark.parametrize(
    ("setting", "event", "change"),
    [
        ("v = 2\ndef helper(state): return visited(state, v)", "lambda state: helper(state)", "v = 1"),
        ("where = {'v': 2}", "lambda state: visited(state, where['v'])", "where['v'] = 1"),
        ("vs = [2]", "lambda state: all(visited(state, v) for v in vs)", "vs.append(1)"),
        ("vs = {2}", "lambda state, own=vs: all(visited(state, v) for v in own)", "vs.add(1)"),
        ("vs = [2]", "partial(lambda own, state: visited(state, own[0]), vs)", "vs[0] = 1"),
        (WATCHER, "watcher", "watcher.v = 1"),
        (WATCHER, "watcher.__call__", "watcher.v = 1"),
    ],
)
def test_an_event_is_not_called_again_once_what_it_reads_has_changed(setting, event, change):
    scope = {"partial": functools.partial}
    exec(f"{VISITED}\n{setting}", scope)
    result = estimate(triangles(delta="1/4"), 12, keep=30, repeats=2)
    kept, stale = result.given(eval(event, scope)), result.given(eval(event, scope))
    plain = result.given(lambda state: state.visits(2) > 1)
    first, wanted = (each.history(lambda state: state.positions, [2, 5]) for each in (kept, plain))
    assert first == wanted
    exec(change, scope)
    with pytest.raises(ValueError, match=r"the event that is given reads .* which has changed"):
        stale.history(lambda state: state.positions, [2, 5])


def test_an_event_may_read_a_graph_or_a_set_of_states():
    solution, graph = solve(triangles(), 4), nx.path_graph(6)
    listed = set(solution.at(2).states())
    near = solution.given(lambda state: state.positions[0] in graph.adj[1] and state in listed, at=2)
    plain = solution.given(lambda state: state.positions[0] in (0, 2), at=2)
    assert near.domination(2) == plain.domination(2)


def test_a_function_is_called_once_for_each_reading():
    calls = Counter()

    def changes(before, after):
        reading = before.visits(2, 0), before.visits(2, 1), after.visits(2, 0), after.visits(2, 1)
        calls[reading] += 1
        return reading[:2] != reading[2:]

    solve(triangles(), 7).count(changes)
    assert set(calls.values()) == {1}


def test_a_function_is_not_asked_about_runs_that_are_ruled_out():
    def inverse(state):
        return Fraction(1, state.visits(3, 0) - 1)

    reached = solve(triangles(), 5).given(lambda state: state.visits(3, 0) > 1, at=3)
    assert reached.law(inverse) == reached.visits(3, 0).map(lambda n: Fraction(1, n - 1))
    assert reached.law(lambda states: states.visits(3, 0), vectorized=True) == reached.visits(3, 0)
    assert reached.given(lambda state: inverse(state) < 1).visits(3, 0).prob(2) == 0


def test_a_built_in_condition_can_be_given():
    solution = solve(triangles(), 5)
    assert (
        solution.given(capture(3, 0), at=2).probability == solution.first_passage(capture(3, 0)).prob(2) > 0
    )
    states, _ = solve(Model(nx.complete_graph(5), {0: "a", 1: "b"}), 4).likeliest_path(stop_rule("1/5"))
    assert stop_rule("1/5")(*states[-2:])


def test_twins_carry_the_questions_to_a_large_clique():
    solution = solve(Model(nx.complete_graph(30), {0: "red", 1: "blue"}), 4, max_states=20_000)
    blue = solution.given(lambda state: state.prediction(2) == "blue")
    assert blue.count(capture(2)).prob(0) == 0
    assert blue.at(3).position(0).prob(7) == blue.at(3).position(0).prob(29) > 0
    states, probability = blue.likeliest_path()
    steps = (dict(chain.successors(before))[after] for before, after in itertools.pairwise(states))
    assert np.prod(list(steps)) == probability * blue.probability


def test_the_likeliest_run_is_exact_where_floats_see_a_tie(monkeypatch):
    monkeypatch.setattr(likeliest, "_FIRST_WIDTH", 1)
    for heavier in (1, 2):
        star = nx.star_graph(2)
        nx.set_edge_attributes(star, {(0, leaf): 10**20 + (leaf == heavier) for leaf in (1, 2)}, "weight")
        model = Model(star, {0: "a"}, lam=0)
        assert [state.position(0) for state in solve(model, 3).likeliest_path()[0]] == [
            0,
            heavier,
            0,
            heavier,
        ]
    t, runs = all_runs(triangles(), most=1000)
    assert_likeliest(solve(triangles(), t), runs, lambda state: state.visits(3, 0) > 1)


def test_a_long_unlikely_run_does_not_underflow():
    model = Model(nx.complete_graph(3), dict.fromkeys(range(3), "a"), rules=Rules(teams="shared"))
    states, probability = solve(model, 400).likeliest_path()
    assert (len(states), probability) == (401, Fraction(1, 8**400))


def red(state):
    return state.prediction(2) == "red"


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda s: s.given(red, at=0), ValueError, "probability 0"),
        (lambda s: s.given(red).given(lambda state: not red(state)), ValueError, "probability 0"),
        (lambda s: s.likeliest_path(lambda state: state.visits(2) > 9), ValueError, "probability 0"),
        (lambda s: s.given(red).at(2).likeliest_path(), ValueError, "step 4 is given"),
        (lambda s: s.given(red, at=5), ValueError, "at most t = 4"),
        (lambda s: s.given(red, at=[]), ValueError, "at least one step"),
        (lambda s: s.given(capture(2), at=0), ValueError, "start at 1"),
        (lambda s: s.given(lambda state: state.exhausted), TypeError, "True or False"),
        (lambda s: s.history(red, 3), TypeError, "list of steps"),
        (lambda s: s.history(red, [-1]), ValueError, "at least 0"),
        (lambda s: s.history(lambda state: [], [1]), TypeError, "hashable"),
        (lambda s: s.history(lambda before, after: 0, [1]), TypeError, "one state"),
        (lambda s: s.count(red), TypeError, r"\(before, after\)"),
        (lambda s: s.count(capture(2) & red), TypeError, r"\(before, after\)"),
        (lambda s: s.count(capture(2) and exhaustion()), TypeError, "combine with &"),
        (lambda s: s.at(0).count(~capture(0)), ValueError, "labelled"),
        (lambda s: solve(with_symbol(s.model), 4).given(red), TypeError, "no polynomial"),
        (lambda s: solve(with_symbol(s.model), 4).likeliest_path(), TypeError, "depends on λ"),
        (lambda s: estimate(s.model, 4).given(red).likeliest_path(), TypeError, "only estimated"),
        (lambda s: solve(s.model, 100).count(capture(2)), BudgetExceeded, "rate of growth"),
        (lambda s: solve(s.model, 9, max_states=99).likeliest_path(), BudgetExceeded, "max_states"),
    ],
)
def test_refusals(ask, error, message):
    with pytest.raises(error, match=message):
        ask(solve(triangles(), 4))


def test_a_conditioned_solution_is_pickled_but_not_saved(tmp_path):
    conditioned = solve(triangles(), 4).given(red, at=3)
    assert pickle.loads(pickle.dumps(conditioned)).domination(3) == conditioned.domination(3)
    with pytest.raises(TypeError, match="conditioned"):
        save(conditioned, tmp_path / "given.pcl")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "ask",
    [
        lambda solution: solution.history(lambda state: state.energy(0), [3, 6]),
        lambda solution: solution.count(lambda before, after: after.energy(0) == 1),
        lambda solution: solution.likeliest_path(lambda state: state.energy(0) < 1),
    ],
)
def test_progress_rises_and_can_interrupt(ask):
    calls = []
    solution = solve(triangles(), 6, progress=lambda done, total: calls.append(done / total))
    ask(solution)
    assert (calls, calls[-1], solution.reads_energies) == (sorted(calls), 1, True)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ask(solve(triangles(), 6, progress=interrupt))


def test_histories_count_against_the_memory():
    budget = 4 * 2**20
    solve(triangles(), 2).history(red, [1])
    tracemalloc.start()
    try:
        with pytest.raises(BudgetExceeded, match="max_memory"):
            solve(triangles(), 7, max_memory=budget).history(lambda state: state, range(8))
        assert tracemalloc.get_traced_memory()[1] < 1.25 * budget
    finally:
        tracemalloc.stop()
