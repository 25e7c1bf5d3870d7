import json
import re
from pathlib import Path

import pytest

from pcl_sim import simulate, trajectory
from tests.examples import path
from tests.theory.paths.test_likelihood import Lazy

MODEL = path(delta="1/4")


@pytest.fixture
def check(pcl, tmp_path):
    def run(content, *options):
        file = tmp_path / "runs.json"
        file.write_text(content if isinstance(content, str) else json.dumps({"version": 1, **content}))
        return pcl("check", "path", "--delta", "1/4", "--records", file, *options)

    return run


def recorded(seed):
    return [
        {
            "positions": state.positions,
            "counts": state.counts,
            "energies": [str(state.energies[0]), float(state.energies[1])],
            "exhausted": state.exhausted,
        }
        for state in trajectory(MODEL, 20, seed=seed)
    ]


def counts(model=MODEL):
    return simulate(model, 5, runs=3000, seed=0).counts


def test_right_trajectories_and_counts_pass(check):
    run = check({"trajectories": [recorded(0), recorded(1)], "steps": 5, "counts": counts().tolist()})
    assert run.status == 0
    assert "PASSED trajectories: every step is possible and compliant (40 in all)" in run.out
    assert "PASSED counts: the counts of 3,000 runs fit" in run.out


def test_the_documented_file_passes(pcl, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "testing.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    (tmp_path / "runs.json").write_text(example)
    assert pcl("check", "path:3", "--records", tmp_path / "runs.json").out.count("PASSED") == 2


def test_rows_may_come_in_the_files_own_order_and_as_floats(check):
    rows = counts()[:, [3, 1, 2]].astype(float).tolist()
    assert check({"steps": 5, "vertices": ["3", 1, 2], "counts": rows}).status == 0
    assert check({"steps": 5, "vertices": [1, 2, 3], "counts": rows}).status == 1


def test_wrong_counts_fail_with_both_probabilities(check):
    run = check({"steps": 5, "counts": counts(MODEL.replace(lam="2/5")).tolist()}, "--json")
    assert (run.status, run.json["passed"]) == (1, False)
    assert re.search("expected +observed", run.json["checks"][0]["message"])


def test_a_wrong_step_is_named_with_its_trajectory_and_clause(check):
    spoiled = recorded(1)
    spoiled[7]["energies"][1] += 0.125
    run = check({"trajectories": [recorded(0), spoiled]})
    assert run.status == 1
    assert "FAILED trajectory 1: step 7: energy (eq. 19) of particle 1" in run.out


def test_positions_alone_are_enough(check):
    moves = [{"positions": state["positions"]} for state in recorded(0)]
    assert check({"trajectories": [moves]}).status == 0
    moves[1]["positions"] = [2, 3]
    assert "step 1: move (eq. 1) of particle 0: from 0 to 2" in check({"trajectories": [moves]}).out
    assert "step 0: start" in check({"trajectories": [moves[1:]]}).out


ROWS = [[1, 1]] * 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "recursion"),
        ("[]", 'must be an object with "version"'),
        ({"version": 2}, '"version" must be 1'),
        ({}, "nothing to check"),
        ({"count": []}, 'unknown field "count"'),
        ({"counts": [ROWS]}, 'needs "steps"'),
        ({"steps": 0, "counts": []}, "not empty"),
        ({"steps": 0, "counts": [ROWS, ROWS[1:]]}, "run 1 must be a list of 5 rows"),
        ({"steps": 0, "counts": [[[1, 1.5]] * 5]}, "2 whole numbers for vertex 1"),
        ({"steps": 0, "counts": [[[1, 10**30]] * 5]}, "2 whole numbers"),
        ({"steps": 0, "counts": [ROWS], "vertices": [1, 1, 2, 3, 4]}, "no vertex twice"),
        ({"trajectories": [[{"positions": [0]}]]}, "trajectory 0, step 0: positions needs one entry"),
        ({"trajectories": [[{"positions": [0, 9]}]]}, "9"),
        ({"trajectories": [[{"positions": [0, 4], "energies": ["x", 1]}]]}, "an energy must be"),
        ({"trajectories": [[{"positions": [0, 4], "exhausted": ["no", "no"]}]]}, "true or false"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_file_is_bad_input_not_a_failed_check(check, content, message):
    error = check(content).error
    assert "runs.json" in error and message in error


def test_counts_with_their_axes_in_another_order_get_a_hint(check):
    assert (
        "order vertices × columns × runs"
        in check({"steps": 5, "counts": counts().transpose(1, 2, 0).tolist()}).error
    )


def test_possible_moves_from_a_wrong_law_fail(check):
    def moves(lam):
        return [{"positions": state.positions} for state in trajectory(MODEL.replace(lam=lam), 1000, seed=0)]

    run = check({"trajectories": [moves("3/5")]})
    assert (
        run.status == 0 and "only positions are recorded" in run.out and "a λ that is off by less" in run.out
    )
    run = check({"trajectories": [recorded(0), moves(0)]})
    assert run.status == 1 and re.search(r"FAILED trajectories: run 1, step \d+: .* λ is about 0", run.out)


@pytest.mark.parametrize(
    ("t", "runs", "words"),
    [
        (3, 100, "no jump can affect the counts by t = 3"),
        (5, 1, "a jump affects the counts too little"),
        (7, 999, ""),
    ],
)
def test_a_pass_says_if_it_could_not_see_jumps(check, t, runs, words):
    run = check({"steps": t, "counts": simulate(MODEL, t, runs=runs, seed=0).counts.tolist()})
    assert run.status == 0 and words in run.out and ("jump" in run.out) == bool(words)


def test_a_variants_memory_is_carried_through_its_records(check):
    states = trajectory(MODEL.replace(dynamics=Lazy()), 12, seed=0)
    run = [{"positions": state.positions, "counts": state.counts} for state in states]
    assert check({"trajectories": [run]}, "--dynamics", f"{Lazy.__module__}:Lazy").status == 0
    assert check({"trajectories": [run]}).status == 1
