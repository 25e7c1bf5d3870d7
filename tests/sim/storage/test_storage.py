"""Results come back from their files as they were; other files are refused."""

import enum
import io
import json
import zipfile
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import sympy

from pcl_sim import Sample, load, save, simulate, snapshots, summarize, sweep
from pcl_theory import Model, Rules, chain, estimate, solve
from pcl_theory.solver.solution import Solution
from tests.examples import path, tangle, triangles
from tests.sim.engine.examples import assert_same_runs, assert_same_summary, crowd

VERSION_1 = Path(__file__).with_name("version-1")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "result.pcl"


@pytest.fixture
def reloaded(file):
    def through_file(result):
        save(result, file)
        return load(file)

    return through_file


def forbid_solving(monkeypatch):
    monkeypatch.setattr(Solution, "_compute", lambda *_: pytest.fail("a saved answer was solved again"))


def rewrite(file, name, change):
    with zipfile.ZipFile(file) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    if name.endswith(".json"):
        members[name] = json.dumps(change(json.loads(members[name])))
    else:
        np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
        members[name] = buffer.getvalue()
    with zipfile.ZipFile(file, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def test_names_keep_their_types(reloaded):
    names = [1, "1", (1, ("a", 2.5)), "São \ud800", Fraction(1, 3), frozenset({1}), b"\xff", 10**5000, np.inf]
    model = Model(nx.path_graph(names), {"1": True, 1: ("x", None)}, starts=names[2:4], energy_range=(-1, 2))
    loaded = reloaded(model)
    assert loaded == model
    assert list(map(type, loaded.vertices)) == list(map(type, names))
    assert loaded.classes[0] is True


@pytest.mark.parametrize(
    "model",
    [
        Model(np.array([[0.1, 0.7], [0, 0]], np.float32), {np.int64(0): np.str_("a")}),
        Model([[0, "1/3000001"], [10**30 + 1, 0.1]], {0: "a"}),
        Model(nx.MultiDiGraph([(0, 1), (0, 1), (1, 2)]), {2: "a"}, rules=Rules.all()[-1]),
        Model(nx.empty_graph(1), {0: "a"}),
        Model([[0, 0], [0, 0]], {0: "a"}),
        Model(nx.path_graph([1, 0, 2]), {0: "a"}, lam=sympy.Symbol("p", positive=True)),
    ],
    ids=["float32", "exact", "parallel arcs", "one vertex", "no arcs", "symbolic"],
)
def test_a_model_keeps_its_exact_weights_and_parameters(reloaded, model):
    loaded = reloaded(model)
    assert loaded == model
    assert [loaded.exact_weights(i) for i in model.homes] == [model.exact_weights(i) for i in model.homes]


@pytest.mark.parametrize(("model", "t"), [(tangle(), 30), (crowd(), 3), (path(), 0)], ids=range(3))
def test_a_sample_comes_back_with_what_repeats_it(reloaded, model, t):
    sample = simulate(model, t, runs=20, seed=2**70, epsilon="1/30")
    loaded = reloaded(sample)
    assert_same_runs(loaded, sample)
    assert_same_summary(loaded.summary(), sample.summary())
    assert_same_runs(simulate(loaded.model, t, runs=20, seed=loaded.seed, epsilon=loaded.epsilon), sample)


def test_counts_from_elsewhere_come_back(reloaded):
    counts = simulate(tangle(), 5, runs=9, seed=0).counts
    np.testing.assert_array_equal(reloaded(Sample.from_counts(tangle(), 5, counts)).counts, counts)


@pytest.mark.parametrize("options", [{}, {"bins": 3, "vertices": [2, 0], "epsilon": 0.1}], ids=range(2))
def test_a_summary_comes_back(reloaded, options):
    summary = summarize(tangle(), 9, runs=20, seed=1, **options)
    assert_same_summary(reloaded(summary), summary)


def test_snapshots_come_back(reloaded):
    history = snapshots(tangle(), [0, 4, 9], runs=3, seed=1)
    loaded = reloaded(history)
    assert list(loaded) == [0, 4, 9]
    for time in history:
        assert_same_runs(loaded[time], history[time])


def answers(solution):
    laws = [solution.domination(2), solution.at(2).visits(1), solution.position(1), solution.energy(0)]
    laws += [solution.states(), solution.joint_domination()]
    return [(law, law.kind, law.missing, law.rounding, law.repeats, law.span) for law in laws]


SOLUTIONS = {
    "exact": lambda: solve(tangle(), 3),
    "float": lambda: solve(tangle(), 3, arithmetic="float"),
    "bounded": lambda: solve(tangle(), 3, keep=4),
    "bounded floats": lambda: solve(tangle(), 3, arithmetic="float", keep=4),
    "estimated": lambda: estimate(tangle(), 3, keep=4, repeats=3, seed=5),
    "symbolic": lambda: solve(path(lam=sympy.Symbol("lambda")), 3),
    "from a state": lambda: solve(path(), 3, initial=chain.make_state(path(), visits={2: (5, 1)})),
}


@pytest.mark.parametrize("make", SOLUTIONS.values(), ids=SOLUTIONS)
def test_a_solution_keeps_its_answers_and_can_find_more(reloaded, make, monkeypatch):
    solution, unasked = make(), reloaded(make())
    expected, sizes = answers(solution), solution.state_counts()
    loaded = reloaded(solution)
    assert (loaded.kind, loaded.t, loaded.initial) == (solution.kind, solution.t, solution.initial)
    assert (answers(unasked), loaded.state_counts()) == (expected, sizes)
    forbid_solving(monkeypatch)
    assert answers(loaded) == expected


def test_an_unasked_solution_is_saved_with_every_vertex_solved(reloaded, monkeypatch):
    loaded, expected = reloaded(solve(triangles(), 4)), solve(triangles(), 4).vertex_laws()
    forbid_solving(monkeypatch)
    assert loaded.vertex_laws() == expected


def test_files_of_version_1_open_for_ever(monkeypatch):
    forbid_solving(monkeypatch)
    solution = load(VERSION_1 / "solution.pcl")
    assert solution.model == path(4)
    assert dict(solution.domination(1)) == {Fraction(1, 2): Fraction(7, 20), Fraction(2, 3): Fraction(13, 20)}
    sample, summary = load(VERSION_1 / "sample.pcl"), load(VERSION_1 / "summary.pcl")
    assert (sample.model, sample.t, sample.runs, sample.seed) == (tangle(), 4, 2, 1)
    state = sample.state(1)
    assert (state.counts, state.sites) == (((), (3, 1, 1), (2, 4, 2), (), ()), (0, 2, 3))
    assert state.energies == (Fraction(1, 1), Fraction(1, 1), Fraction(2, 5))
    assert_same_summary(summary, sample.summary(bins=2))
    assert_same_runs(load(VERSION_1 / "snapshots.pcl")[4], sample)


def test_numpy_and_json_can_read_the_file(file):
    sample = simulate(tangle(), 4, runs=2, seed=1)
    save(sample, file)
    with np.load(file, allow_pickle=False) as members:
        header = json.loads(members["header.json"])
        np.testing.assert_array_equal(members["sample/sites"], sample.sites)
    assert (header["version"], header["seed"], header["model"]["lam"]) == (1, 1, {"fraction": [3, 5]})
    assert header["release"][0].isdigit()


def test_a_failed_save_leaves_the_old_file(file, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("no space left")

    save(path(), file)
    with pytest.raises(TypeError, match="cannot be saved without pickle"):
        save(Model([[1]], {0: enum.IntEnum("Colour", "RED").RED}), file)
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OSError, match="no space"):
        save(tangle(), file)
    assert (load(file), list(file.parent.iterdir())) == (path(), [file])


def test_what_is_no_result_is_refused(file):
    with pytest.raises(TypeError, match="not list"):
        save([1], file)
    with pytest.raises(TypeError, match="result comes first"):
        save(file, path())
    with pytest.raises(ValueError, match="one model"):
        save({1: simulate(path(), 1, runs=1), 2: simulate(tangle(), 2, runs=1)}, file)
    with pytest.raises(FileNotFoundError):
        load(file)


def test_other_files_are_refused(file, tmp_path):
    np.savez(tmp_path / "arrays.npz", a=[1])
    sweep(path(), 1, {}, runs=1, checkpoint=tmp_path / "points")
    file.write_text("0 1\n")
    for other in (file, tmp_path / "arrays.npz", *(tmp_path / "points").iterdir()):
        with pytest.raises(ValueError, match=r"that pcl_sim\.save wrote"):
            load(other)


def test_no_spoilt_byte_is_misread(file):
    sample = simulate(tangle(), 4, runs=2, seed=1)
    save(sample, file)
    content, refused = file.read_bytes(), 0
    for place in range(0, len(content), 7):
        file.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        try:
            assert_same_runs(load(file), sample)
        except ValueError as error:
            refused += str(error).startswith(str(file))
    assert refused > len(content) / 14


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("header.json", lambda header: {**header, "version": 2}, "version 2.*upgrade"),
        ("header.json", lambda header: {**header, "model": {}}, "lacks"),
        ("sample/counts.npy", lambda counts: counts.astype(object), "allow_pickle"),
        ("sample/counts.npy", lambda counts: counts * 0, "the counts"),
        ("sample/vertices.npy", lambda vertices: vertices + 9, "the vertices"),
        ("sample/columns.npy", lambda columns: columns[1:], "the columns"),
        ("sample/ends.npy", lambda ends: ends[::-1], "the ends"),
        ("graph/heads.npy", lambda heads: heads - 1, "heads"),
        ("graph/indptr.npy", lambda starts: starts + (starts == 0), "rows"),
        ("graph/weights.npy", lambda weights: -weights, "negative"),
    ],
)
def test_a_file_that_does_not_add_up_is_refused(file, member, change, message):
    save(simulate(tangle(), 4, runs=2, seed=1), file)
    rewrite(file, member, change)
    with pytest.raises(ValueError, match=message):
        load(file)


def test_a_solution_from_before_the_grid_rule_keeps_the_weights_that_it_was_solved_with(file):
    def model(weight):
        return Model(np.array([[0, weight, 1], [1, 0, 1], [1, 1, 0]]), {0: "red"})

    def as_it_was_written(header):
        del header["model"]["float_rule"]
        return header

    save(solve(model(0.1 + 0.2), 2), file)
    assert load(file).model == model(0.3)
    rewrite(file, "header.json", as_it_was_written)
    assert load(file).model == model(Fraction("0.30000000000000004"))
