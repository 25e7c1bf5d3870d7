"""``pcl check --program``, on the manual's simulator in C and on programs that misbehave."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pcl_sim.testing.programs import request
from tests.examples import path

PAGE = (Path(__file__).parents[3] / "docs" / "testing.md").read_text("utf-8")


@pytest.fixture
def compiled(tmp_path):
    def build(right="", wrong=""):
        if not shutil.which("cc"):
            pytest.skip("there is no C compiler")
        [source] = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)
        assert right in source
        (tmp_path / "simulator.c").write_text(source.replace(right, wrong), "utf-8")
        subprocess.run(["cc", "-O1", "-o", "simulator", "simulator.c"], cwd=tmp_path, check=True)
        return shlex.quote(str(tmp_path / "simulator"))

    return build


def python(code):
    return shlex.join([sys.executable, "-c", f"import json, os, sys, time\n{code}"])


def test_the_line_is_the_manuals():
    assert f"\n{request(path(3, delta='1/4'), 4, 250, 7)}\n" in PAGE


def test_the_manuals_simulator_passes_and_skips_other_rules(pcl, compiled):
    program = compiled()
    run = pcl("check", "--program", program)
    assert run.status == 0 and re.match(r"PASSED program: \d{3} cases fit .* 0 were skipped", run.out)
    for other in (["--ties", "first"], ["--no-labels"]):
        assert "too few are left" in pcl("check", "--program", program, "--effort", 0.01, *other).error


@pytest.mark.parametrize(
    ("right", "wrong", "most_steps"),
    [
        ("row[i] * level(i, k)", "level(i, k) * (row[i] > 0)", 1),
        ("counts[i][u] >= counts[i][k]", "counts[i][u] > counts[i][k]", 3),
        ("energy[k] > full ? full : energy[k]", "energy[k]", 6),
    ],
    ids=["weights", "ties", "clamp"],
)
def test_a_planted_bug_is_caught_and_shrunk(pcl, compiled, right, wrong, most_steps):
    run = pcl("check", "--program", compiled(right, wrong), "--json")
    [check] = run.json["checks"]
    case = json.loads(check["request"])
    assert (run.status, check["passed"]) == (1, False) and check["request"] in check["message"]
    assert len(case["weights"]) <= 4 and len(case["homes"]) <= 2 and case["steps"] <= most_steps


ANSWER = "case = json.loads(input()); R, V, K = case['runs'], len(case['weights']), len(case['homes'])\n"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("input(); sys.exit('out of\\nluck')", r"ended with status 1 before .* output: out of luck$"),
        ("print('x' * 10**6, 'last', file=sys.stderr); os.abort()", r"signal 6 .*x last$"),
        ("print('waiting', file=sys.stderr); time.sleep(600)", "no answer to case 1 .* flush"),
        ("print('Welcome!', flush=True); time.sleep(600)", "with 'Welcome!', not with one line of JSON"),
        ("while True: print('[' * 1000, end='')", "not with one line of JSON"),
        (ANSWER + "print([[[1] * R] * K] * V)", "in the order vertices × columns × runs"),
        (ANSWER + "print([[[0.5] * K] * V] * R)", "whole numbers"),
        (ANSWER + "print(json.dumps({'counts': [[[1] * K] * V] * R}))", "must be an array of shape"),
    ],
    ids=lambda value: value[:20],
)
def test_a_program_that_misbehaves_gets_one_line_and_is_ended(pcl, tmp_path, code, message):
    noting = f"open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\n"
    timeout = 3 if "waiting" in code else 60
    error = pcl("check", "--program", python(noting + code), "--timeout", timeout, "--effort", 0.05).error
    assert re.search(message, error) and len(error) < 800
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either"),
        (["path", "--program", "cat"], "takes no GRAPH"),
        (["--program", "cat", "--lam", 1], "takes no --lam"),
        (["--program", "cat", "--timeout", 0], "above 0"),
        (["--program", "'cat"], "cannot be split"),
        (["--program", ""], "empty"),
        (["--program", "./no-such-simulator"], "No such file"),
        (["path", "--records", "runs.json", "--effort", 2], "takes no --effort"),
    ],
)
def test_bad_options(pcl, arguments, message):
    assert message in pcl("check", *arguments).error
