"""Local variants on the kernel: their law, their methods as machine code, and their way back to Python."""

import itertools
import math
import re
import signal
import threading
import types
from dataclasses import dataclass
from fractions import Fraction
from unittest import mock

import joblib
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gallery.dynamics import LocalPower, SharedTies, Urn
from pcl_sim import compare, simulate, snapshots, trajectory
from pcl_sim.engine.kernel import methods, plan, translation
from pcl_sim.engine.kernel.plan import KernelRunner
from pcl_sim.engine.plan import Plan
from pcl_sim.testing import check_trajectory
from pcl_theory import Distribution, Dynamics, Model, Rules, chain, solve, strategies
from tests.examples import every_rule_set, path, tangle, triangles, variant
from tests.sim.engine.examples import assert_same_runs, crowd
from tests.sim.engine.test_kernel import sample_with

pytestmark = pytest.mark.filterwarnings("error:.*runs in Python")


def uncompiled():
    """Send every call to Python, which spares the time to compile."""
    return mock.patch.multiple(translation, _kept={}, _compiled=lambda rules, name: None)


@st.composite
def local_variants(draw):
    """Any of the four methods, from tables with no order in them."""
    pulls, shares, gains = (
        draw(st.lists(st.integers(low, high), min_size=5, max_size=5))
        for low, high in ((1, 9), (0, 4), (-3, 3))
    )
    owned = draw(st.lists(st.booleans(), min_size=7, max_size=7))
    drawn = {
        "attraction": lambda self, mine, total: pulls[(mine + 2 * total) % 5] / total,
        "owns": lambda self, mine, rival: owned[(mine + 3 * rival) % 7],
        "share": lambda self, lam, particle: lam * shares[particle % 5] / 4,
        "recharge": lambda self, energy, owns, delta: energy / (1 + gains[4] % 2) + gains[owns] * delta,
    }
    return variant(
        **{name: drawn[name] for name in sorted(draw(st.sets(st.sampled_from(sorted(drawn)), min_size=1)))}
    )


def exact_states(model, t, most=300):
    """The last step up to t that has few states on the readable chain, and their law."""
    layer = {chain.initial_state(model): Fraction(1)}
    for step in range(t):
        following = {}
        for state, mass in layer.items():
            for after, probability in chain.successors(state):
                following[after] = following.get(after, 0) + mass * probability
            if len(following) > most and step:
                return step, Distribution(layer)
        layer = following
    return t, Distribution(layer)


@given(strategies.models(homes=None, dynamics=local_variants()), st.integers(0, 2**32))
def test_drawn_variants_have_the_law_of_the_chain(model, seed):
    t, law = exact_states(model, 6)
    with uncompiled():
        assert isinstance(Plan(model, [t], 0, None).runner, KernelRunner)
        assert compare(law, simulate(model, t, runs=1000, seed=seed).states(), alpha=1e-9)
        check_trajectory(sample.state() for sample in snapshots(model, range(30), seed=seed).values())
    check_trajectory(trajectory(model, 10, seed=seed))


class Everything(LocalPower, SharedTies):
    def share(self, lam, particle):
        return lam / (1 + particle)

    def recharge(self, energy, owns, delta):
        return energy + delta / 3 if owns else energy - delta


@every_rule_set
def test_compiled_methods_have_the_exact_law_with_twins(rules):
    model = Model(nx.path_graph(4), {0: "a", 3: "a", 1: "b"}, delta="1/2", rules=rules, dynamics=Everything())
    t, law = exact_states(model, 4, most=600)
    assert compare(law, simulate(model, t, runs=20_000, seed=0).states(), alpha=1e-9)


@pytest.mark.parametrize("rules", [Rules(), Rules(ties="first", teams="shared")], ids=["paper", "other"])
@pytest.mark.parametrize(
    "owns", [lambda m, r: m >= r, lambda m, r: m > r + 1, lambda m, r: (m + r) % 3 == 0, lambda m, r: m == 9]
)
@pytest.mark.parametrize("homes", [True, False])
def test_late_jumps_are_uniform_over_what_is_owned(owns, rules, homes):
    """The place of a jump within its territory, with a uniform added, is uniform."""
    tiring = variant(owns=staticmethod(owns), recharge=lambda self, energy, owns, delta: int(energy == 0))
    model = Model(nx.cycle_graph(12), {0: "a", 4: "b", 8: "a"}, rules=rules, dynamics=tiring)
    model = model if homes else model.replace(labels={}, starts=[0, 0, 6])
    with uncompiled():
        history, places = snapshots(model, [15, 16], runs=200, seed=0), []
    for run, k in itertools.product(range(200), range(3)):
        territory = sorted(chain.move_law(history[15].state(run), k))
        places.append((territory.index(history[16].sites[run, k]) + np.random.rand()) / len(territory))  # noqa: NPY002
    assert np.abs(np.sort(places) - np.linspace(0, 1, 600)).max() < 0.09


@pytest.mark.parametrize("rules", [Rules(), Rules(ties="first", energy="before")], ids=["paper", "other"])
def test_layouts_pauses_and_a_small_automaton_change_nothing(rules, monkeypatch):
    model = crowd(rules=rules, dynamics=Everything())
    whole = sample_with(model, 80, sparse=False, by_column=False)
    monkeypatch.setattr(plan, "_EFFORT", 1)
    monkeypatch.setattr(methods, "_AUTOMATON_STATES", 3)
    assert_same_runs(whole, sample_with(model, 80, sparse=True))


def test_forgotten_energies_change_no_run(monkeypatch):
    model = triangles(dynamics=variant(recharge=lambda self, energy, owns, delta: (energy + owns) / 2))
    whole = snapshots(model, [3, 200], runs=2, seed=0)
    monkeypatch.setattr(plan, "_EFFORT", 1)
    monkeypatch.setattr(methods, "_AUTOMATON_STATES", 3)
    for t, sample in snapshots(model, [3, 200], runs=2, seed=0).items():
        assert [sample.state(run) for run in range(2)] == [whole[t].state(run) for run in range(2)]


def test_workers_make_the_same_runs(monkeypatch):
    given = {"model": tangle(dynamics=Everything()), "t": 20, "runs": 60, "seed": 3}
    sample = simulate(**given)
    monkeypatch.setattr("pcl_sim.engine.parallel._LEAST_BLOCK_MOVES", 1)
    assert_same_runs(sample, simulate(n_jobs=3, **given))
    with joblib.parallel_config("loky", n_jobs=2):
        assert_same_runs(sample, simulate(**given))


def _smoothed(count, by=Fraction(1, 2)):
    return count + by


@dataclass
class Layered(LocalPower):
    table: tuple = (1, Fraction(3, 2), 4)

    def attraction(self, mine, total):
        return super().attraction(mine, total) * self._bonus(mine) * Fraction(_smoothed(mine), total)

    def _bonus(self, mine):
        return self.table[0] if mine == 1 else self.table[2]


FORMS = {
    "helpers": Layered(3),
    "an index": variant(table=[1, 5, 2], attraction=lambda self, mine, total: self.table[mine % 3]),
    "a large power": variant(attraction=lambda self, mine, total: mine**12 / total**12),
    "an overflow": variant(attraction=lambda self, mine, total: 2**total / 2**total * mine),
    "a quotient": variant(owns=lambda self, mine, rival: mine / (mine + rival) > 0.6),
}


@pytest.mark.parametrize("form", FORMS)
def test_compiled_methods_give_the_runs_that_python_does(form):
    model = triangles(dynamics=FORMS[form])
    compiled = simulate(model, 3000, runs=1, seed=0)
    with uncompiled():
        assert_same_runs(compiled, simulate(model, 3000, runs=1, seed=0))


@pytest.mark.parametrize(
    ("name", "method", "counts"),
    [
        ("owns", lambda mine, rival: mine >= 1.12 * rival, (28, 25)),
        ("owns", lambda mine, rival: mine >= math.ceil(Fraction(28, 25) * rival), (28, 25)),
        ("owns", lambda mine, rival: 2**mine > 3 * 2**rival, (2000, 1500)),
        ("attraction", lambda mine, total: int(mine) ** 3, (3 * 10**6, 4 * 10**6)),
        ("attraction", lambda mine, total: (1, 2)[mine % 2] / total**5, (3, 10**4)),
        ("attraction", lambda mine, total: 1 + 2**mine / 2**total, (1023, 1025)),
    ],
)
def test_code_leaves_to_python_what_rounding_or_overflow_would_change(name, method, counts):
    code = translation.compiled_method(
        path(dynamics=variant(**{name: staticmethod(method)})).local_rules, name
    )
    assert math.isnan(code.ctypes(*counts)) and code.ctypes(3, 5) == pytest.approx(float(method(3, 5)))


def test_a_changed_variable_reaches_new_work_and_stops_old_results():
    power = 1
    model = triangles(dynamics=variant(attraction=lambda self, mine, total: (mine / total) ** power))
    solution, sample = solve(model, 4), simulate(model, 30, runs=9, seed=0)
    solution.domination(2), trajectory(model, 30, seed=0)
    power, cubed = 3, triangles(dynamics=LocalPower(3))
    assert trajectory(model, 30, seed=0)[-1].counts == trajectory(cubed, 30, seed=0)[-1].counts
    assert_same_runs(simulate(model, 30, runs=9, seed=0), simulate(cubed, 30, runs=9, seed=0))
    assert solve(model, 4).domination(2) == solve(cubed, 4).domination(2)
    for ask in (lambda: solution.domination(3), lambda: sample.at(5)):
        with pytest.raises(ValueError, match="reads power, which has changed"):
            ask()


@pytest.mark.parametrize(
    ("setting", "read", "name"),
    [
        ("settings = {'power': 1, 'other': 1}", "settings['power']", "settings['power']"),
        ("settings = {'a': [{2: 1}]}", "settings['a'][0][2]", "settings['a'][0][2]"),
        ("settings = [1, 5]", "settings[0]", "settings[:]"),
        ("settings = np.array([1, 5])", "settings[0]", "settings[:]"),
        ("settings = SimpleNamespace(power=1)", "settings.power", "settings.power"),
        ("settings = ModuleType('settings'); settings.power = 1", "settings.power", "settings.power"),
        ("class settings: power = 1", "settings.power", "settings.power"),
        ("power = 1", "power", "power"),
    ],
)
def test_a_setting_is_watched_wherever_it_is_kept(setting, read, name):
    scope = {"np": np, "SimpleNamespace": types.SimpleNamespace, "ModuleType": types.ModuleType}
    exec(f"{setting}\nreader = property(lambda self: int({read}))", scope)
    rules = variant(
        attraction=lambda self, mine, total: (mine / total) ** self._power, _power=scope["reader"]
    )
    solution = solve(triangles(dynamics=rules), 4)
    assert solution.domination(2) == solve(triangles(), 4).domination(2)
    exec(f"{read} = 5", scope)
    with pytest.raises(ValueError, match=re.escape(f"reads {name}, which has changed")):
        solution.domination(3)


def test_caches_logs_and_entries_that_are_not_read_may_change():
    settings, calls, log, known = {"power": 1, "vertex": 2}, {"all": 0}, [], {}

    def attraction(self, mine, total):
        calls["all"] += 1
        log.append(mine)
        return known.setdefault((mine, total), (mine / total) ** settings["power"])

    solution = solve(triangles(dynamics=variant(attraction=attraction)), 4)
    for settings["vertex"] in (2, 3, 1):
        assert solution.domination(settings["vertex"]) == solve(triangles(), 4).domination(settings["vertex"])


def test_a_counter_is_no_setting_but_a_class_attribute_is():
    def owns(self, mine, rival):
        type(self).calls += 1
        return mine > rival + self.margin

    model = triangles(dynamics=variant(owns=owns, calls=0, margin=0))
    with uncompiled():
        solution, sample = solve(model, 2), simulate(model, 2, runs=5, seed=0)
    assert solution.territory(0).mean() == solution.territory(1).mean() and sample.territory(0).mean() >= 1
    type(model.dynamics).margin = 1
    for ask in (lambda: solution.owns(2, 0), lambda: sample.owns(2, 0), lambda: sample.territory(1)):
        with pytest.raises(ValueError, match="reads margin"):
            ask()


def test_a_changed_setting_is_compiled_anew():
    kind = type("Mine", (Dynamics,), {"attraction": lambda self, mine, total: mine**self.power})
    for power in (1, 2):
        kind.power = power
        code = translation.compiled_method(path(dynamics=kind()).local_rules, "attraction")
        assert code.ctypes(3, 5) == 3**power


@pytest.mark.parametrize(
    ("methods", "reason"),
    [
        ({"attraction": lambda self, mine, total: math.comb(total, mine)}, "cannot compile it .*comb"),
        ({"owns": lambda self, mine, rival: bool(mine / 49 * 49 - rival)}, "for the counts 1 and 1"),
    ],
)
def test_a_method_that_cannot_be_compiled_faithfully_is_right_and_says_why(methods, reason):
    model = path(delta="1/2", dynamics=variant(**methods))
    t, law = exact_states(model, 5)
    with pytest.warns(UserWarning, match=f"Mine.{next(iter(methods))} runs in Python.*{reason}"):
        assert compare(law, simulate(model, t, runs=5000, seed=0).states(), alpha=1e-9)


def test_a_late_mistake_is_named_and_a_late_exception_is_raised():
    falling = variant(attraction=lambda self, mine, total: 70_000.5 - total)
    with pytest.raises(ValueError, match=r"Mine.attraction returned -.* for mine=\d+, total=7000\d"):
        simulate(triangles(dynamics=falling), 10**9, runs=1, seed=0)
    with pytest.raises(ZeroDivisionError):
        simulate(
            triangles(dynamics=variant(owns=lambda self, mine, rival: 1 / (mine - 500) > 0)), 10**9, runs=1
        )


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_weights_and_attractions_keep_their_ratio(scale):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", 1), ("a", "u", scale), ("a", "v", 3 * scale)])
    model = Model(
        graph, {"a": 0, "b": 1}, lam=1, dynamics=variant(attraction=lambda self, mine, total: scale)
    )
    with uncompiled():
        sample = simulate(model, 1, runs=5000, seed=4)
    assert compare(Distribution({"u": Fraction(1, 4), "v": Fraction(3, 4)}), sample.position(0), alpha=1e-6)


def test_energies_that_grow_without_end_are_refused():
    squaring = variant(recharge=lambda self, energy, owns, delta: energy**2)
    with pytest.raises(ValueError, match=r"Mine.recharge leads to energies of"):
        simulate(path(dynamics=squaring), 100, runs=1)


def test_ctrl_c_is_heard_while_python_answers():
    with uncompiled():  # loads the kernel; past 10⁹ steps it would be another, with wider integers
        simulate(triangles(dynamics=Urn()), 1, runs=1)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with uncompiled(), pytest.raises(KeyboardInterrupt):
        simulate(triangles(dynamics=Urn()), 10**9, runs=1)
    signal.signal(signal.SIGINT, handler)
