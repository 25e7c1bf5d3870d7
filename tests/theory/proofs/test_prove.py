"""The three verdicts of `prove`, and `prove_lemmas`."""

import enum
import operator
import signal
from fractions import Fraction

import networkx as nx
import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from pcl_theory import Dynamics, InputError, Model, Rules, chain, statements, strategies, symbolic, verify
from pcl_theory.conjectures import ClaimError, prove, prove_lemmas, small_models
from pcl_theory.conjectures.proofs import induction
from pcl_theory.conjectures.proofs.effort import Effort
from tests.examples import path, triangles


@pytest.fixture
def short_search(monkeypatch):
    for name, value in {"_UNROLLING_UNITS": 200_000, "_STEPS_PER_LENGTH": 32, "_SHORT_RUNS": 50}.items():
        monkeypatch.setattr(induction, name, value)
    monkeypatch.setattr(induction, "_WALK_LENGTHS", (32,))


def owners_have_visited(state, t):
    particles = range(state.model.n_particles)
    return all(state.visits(v, k) > 1 for v in state.model.unlabelled for k in particles if state.owns(v, k))


def never_twice(before, after, t):
    return not any(before.exhausted[k] and after.exhausted[k] for k in range(before.model.n_particles))


def assert_is_a_counterexample(proof, claim, t):
    case, names = proof.counterexample, {}
    assert (proof.verdict, bool(proof), case.t) == ("refuted", False, t)
    exec(case.to_code(), names)
    assert (names["model"], tuple(names["trajectory"])) == (case.model, case.trajectory)
    assert case.probability == statements.trajectory_probability(names["trajectory"]) > 0
    assert not claim(names["trajectory"][-1], t)


def test_an_owner_has_visited_and_nobody_is_exhausted_twice_running():
    proof = prove(owners_have_visited, triangles())
    assert (proof.verdict, proof.method, proof.delta) == ("proved", "induction", "all")
    assert "each particle is in one place" in proof.invariants
    assert prove(never_twice, triangles(), transition=True)


@pytest.mark.parametrize(
    ("claim", "t"),
    [
        (lambda x, t: x.energy(0) in statements.energy_domain(x.model, as_printed=True), 8),
        (lambda x, t: not all(x.exhausted), 10),
        (lambda x, t: x.domination(3, 0) < 0.93, 26),
    ],
)
def test_the_shortest_counterexamples_on_the_two_triangles(claim, t):
    proof = prove(claim, triangles(), delta=None)
    assert_is_a_counterexample(proof, claim, t)
    assert (proof.holds_to, proof.counterexample.model) == (t - 1, triangles())


def test_walks_go_where_unrolling_does_not(monkeypatch):
    monkeypatch.setattr(induction, "_UNROLLING_UNITS", 0)
    monkeypatch.setattr(induction, "_WALK_LENGTHS", (128,))
    monkeypatch.setattr(induction, "_STEPS_PER_LENGTH", 4000)
    proof = prove(claim := lambda x, t: x.domination(3, 0) < 0.97, triangles(), delta=None)
    assert proof.holds_to < 10 < 64 <= proof.counterexample.t
    assert_is_a_counterexample(proof, claim, proof.counterexample.t)


def test_a_counterexample_may_need_another_lambda_or_delta():
    def stays_away(state, t):
        return state.position(0) != 2

    model = path(3, lam=1)
    assert prove(stays_away, model, lam=None)
    assert prove(stays_away, model).counterexample.model.lam < 1
    assert prove(stays_away, model, lam=[1, 0.25]).counterexample.model.lam == Fraction(1, 4)
    assert prove(stays_away, symbolic.with_symbol(model)).counterexample.t == 2
    assert prove(lambda x, t: t > 1 or not x.exhausted[0], model, delta=[0.1, 0.4])
    assert prove(lambda x, t: t > 1 or not x.exhausted[0], model).counterexample.model.delta >= 0.5


def test_classes_may_be_any_names():
    colour = enum.Enum("Colour", "RED BLUE")
    model = path(3).replace(labels={0: colour.RED, 2: colour.BLUE})
    assert prove(lambda x, t: x.prediction(1) != colour.RED or x.team_domination(1, colour.BLUE) < 0.5, model)


def test_a_family_gives_its_first_counterexample():
    assert prove(owners_have_visited, small_models(3)).n_proved == 4
    family = small_models(3, rules=[Rules(), Rules(ties="first")])
    proof = prove(owners_have_visited, family)
    assert (proof.counterexample.model, proof.counterexample.t, proof.n_proved) == (family[1], 0, 1)


def test_without_homes_a_particle_can_be_exhausted_twice_running():
    case = prove(never_twice, Model(nx.path_graph(2), {}, starts=[0, 0]), transition=True).counterexample
    assert not never_twice(*case.trajectory[-2:], case.t)


def test_an_unknown_shows_its_step_and_a_lemma_completes_it(short_search):
    def claim(state, t):
        return state.energy(0) != 0.03

    proof = prove(claim, path(4), delta=None, lemmas=[lambda x, t: t < 2])
    before, after, t = proof.failed_step
    assert (proof.verdict, proof.unproved_lemmas) == ("unknown", (0,))
    assert proof.holds_to >= 3
    assert after in dict(chain.successors(before))
    assert (claim(before, t - 1), claim(after, t)) == (True, False)
    assert f"holds up to t = {proof.holds_to}" in str(proof)
    lemma2 = statements.energy_domain(path(4))
    assert (
        "lemmas[0]"
        in prove(claim, path(4), delta=None, lemmas=[lambda x, t: x.energy(0) in lemma2]).invariants
    )


def test_a_claim_that_cannot_be_followed_is_still_run(short_search):
    assert prove(lambda x, t: float(x.domination(1)) < 0.7, path(4)).counterexample.t == 3
    proof = prove(lambda x, t: float(x.domination(1)) < 1, path(4))
    assert (proof.verdict, proof.holds_to) == ("unknown", None)
    assert "on every state up to t = " in proof.reason


MEASURES = [
    lambda x, t, v: x.visits(v) - t / 2,
    lambda x, t, v: 3 * x.domination(v),
    lambda x, t, v: 2 * x.energy(0) + x.exhausted[-1],
    lambda x, t, v: x.territory(0) - x.owns(v),
    lambda x, t, v: x.sites[0] + (x.prediction(v) is None),
]
RELATIONS = [operator.le, operator.ne, operator.ge]


@settings(max_examples=settings().max_examples // 2)
@given(
    strategies.models(homes=None, max_vertices=3, max_particles=2),
    st.sampled_from(MEASURES),
    st.sampled_from(RELATIONS),
    st.integers(0, 3),
)
def test_no_claim_that_enumeration_refutes_is_proved(model, measure, relation, bound):
    def claim(state, t):
        return relation(measure(state, t, state.model.unlabelled[-1]), bound)

    layer, first = {chain.initial_state(model)}, None
    for t in range(5):
        if not all(claim(state, t) for state in layer):
            first = t
            break
        layer = {after for state in layer for after, _ in chain.successors(state)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(induction, "_WALK_LENGTHS", ())
        patch.setattr(induction, "_MOST_UNROLLED", 4)
        proof = prove(claim, model, lam=None, delta=None)
    if first is None:
        assert proof or proof.holds_to == 4
    else:
        assert_is_a_counterexample(proof, claim, first)


def test_the_time_limit_gives_an_unknown_with_progress():
    calls = []
    assert prove(owners_have_visited, small_models(3), progress=lambda *call: calls.append(call))
    assert calls[0] == (0, 4)
    proof = prove(owners_have_visited, small_models(3), time_limit=1e-9)
    assert (proof.verdict, proof.n_proved, "time limit" in str(proof)) == ("unknown", 0, True)
    assert not prove_lemmas(path(3), time_limit=1e-9).passed


def test_ctrl_c_inside_z3_is_kept_for_the_next_tick(request):
    handler = signal.default_int_handler
    inherited = signal.signal(signal.SIGINT, handler)  # a job in the background ignores the signal
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    with Effort(None, None, 1) as effort:
        exec("raise_signal(SIGINT)", {**vars(signal), "__package__": z3.z3core.__package__})
        with pytest.raises(KeyboardInterrupt):
            effort.tick()
    assert signal.getsignal(signal.SIGINT) is handler


class Lazy(Dynamics):
    def preferential_share(self, state, particle):
        return 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": path(dynamics=Lazy())}, "the dynamics Lazy"),
        ({"models": []}, "no models"),
        ({"models": path(20_000)}, "up to 20,000"),
        ({"claim": never_twice}, "transition=True"),
        ({"claim": 3}, "must be a function"),
        ({"lemmas": owners_have_visited}, "must be a list"),
        ({"delta": 0}, "greater than 0"),
        ({"time_limit": 0}, "more than 0"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        prove(**{"claim": owners_have_visited, "models": path(), **arguments})


@pytest.mark.parametrize(
    "claim",
    [lambda x, t: None, lambda x, t: (n for n in ()), lambda x, t: 1 / (t - 2) < 5, lambda x, t: x.visits(0)],
)
def test_a_claim_that_gives_no_verdict_is_an_error(claim):
    with pytest.raises(ClaimError):
        prove(claim, path(3))


@pytest.mark.parametrize(
    "model",
    [
        path(3, delta="3/5", starts=[1, 2]),
        path(3, starts=[1, 2], delta=1, rules=Rules(energy="before")),
        Model(nx.DiGraph([(0, 1), (1, 1), (1, 0), (2, 0)]), {0: "red"}, lam=1),
    ],
)
def test_the_lemmas_are_judged_as_enumeration_does(model, short_search):
    proofs, audit = prove_lemmas(model), verify(model, 5)
    assert proofs.passed
    assert proofs.claimed == {name for name in proofs if audit[name].claimed}
    assert list(proofs) == [(v.statement, v.form) for v in audit if v.statement[:7] in LEMMAS]
    for name, proof in proofs.items():
        if not audit[name].holds:
            assert proof.counterexample.t == len(audit[name].witness.trajectory) - 1
            assert proof.counterexample.model == model
        if name in proofs.claimed and name[0] != "Lemma 2":
            assert (proof.lam, proof.delta) == ("all", "all")


LEMMAS = ("Lemma 1", "Lemma 2", "Lemma 3", "Remark ", "Lemma 4")


def test_a_float_key_in_a_claim_is_found_or_refused():
    levels = {0.6}
    assert "Refuted at t = 3" in str(prove(lambda state, t: state.domination(1) not in {0.6}, path(4)))
    with pytest.raises(ClaimError, match="does not find under the float"):
        prove(lambda state, t: state.domination(1) not in levels, path(4))


def test_a_variable_named_like_an_assertion_does_not_excuse_a_forgotten_return():
    def forgetful(state, t):
        assertion = t < 0  # noqa: F841

    with pytest.raises(ClaimError, match="must assert, or return True or False"):
        prove(forgetful, path(3))
