"""--dynamics, and --start without labels."""

import sys

import pytest

from benchmarks.gallery.dynamics import Power
from pcl_theory import solve
from tests.examples import triangles

MODULE = """
import sys
from benchmarks.gallery.dynamics import Dynamics, Power
print("imported")
cubed = Power(3)
class Needy(Dynamics):
    def __init__(self, power): ...
class Broken(Dynamics):
    def random_move(self, state, particle): return 1 / 0
class Leaving(Dynamics):
    def next_energy(self, state, particle, owns): sys.exit(1)
class Negative(Dynamics):
    def random_move(self, state, particle): return {0: -1}
class Rounded(Dynamics):
    def move_law(self, state, particle): return {0: 0.5}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "own_rules.py").write_text(MODULE)
    (tmp_path / "own_typo.py").write_text("def (")
    (tmp_path / "edges.txt").write_text("a b\nb c\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_rules", None)


@pytest.mark.parametrize(("name", "power"), [("Power", 2), ("cubed", 3)])
def test_a_class_or_an_instance_in_the_current_folder(pcl, name, power):
    run = pcl("exact", "two-triangles", "--dynamics", f"own_rules:{name}", "--steps", 3, "--json")
    assert run.json["model"]["dynamics"] == f"Power(power={power})"
    assert f'"{solve(triangles(dynamics=Power(power)), 3).domination(2).mean()}"' in run.out


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("own_rules", "needs MODULE:CLASS"),
        ("own_absent:Mine", "No module named 'own_absent'"),
        ("own_typo:Mine", "SyntaxError"),
        ("own_rules:Absent", "has no Absent"),
        ("own_rules:sys", "no subclass of pcl_theory.Dynamics"),
        ("own_rules:Needy", "missing a required argument: 'power'"),
        ("own_rules:Broken", "own_rules.py, line 9, in random_move"),
        ("own_rules:Leaving", "raised SystemExit"),
        ("own_rules:Negative", "Negative.random_move returned {0: -1}"),
        ("own_rules:Rounded", "Rounded.move_law returned {0: 0.5}"),
    ],
)
def test_a_fault_in_the_users_code_is_bad_input(pcl, name, message):
    run = pcl("exact", "path", "--dynamics", name)
    run.err = run.err.removeprefix("imported\n")
    assert message in run.error


@pytest.mark.parametrize(
    ("arguments", "homes"),
    [
        ("edges.txt --start a --start a", [None, None]),
        ("path --no-labels --start 1 --start 2 --start 2", [None, None, None]),
        ("path --start 1 --start 2", [0, 4]),
    ],
)
def test_starts_without_labels_have_no_homes(pcl, arguments, homes):
    particles = pcl("exact", *arguments.split(), "--json").json["model"]["particles"]
    assert [particle["home"] for particle in particles] == homes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("edges.txt", "no labels"),
        ("path --no-labels", "needs --start"),
        ("path --no-labels --label 0=red --start 1", "contradicts"),
        ("path --start 1", "add --no-labels"),
    ],
)
def test_particles_must_be_given_in_one_way(pcl, arguments, message):
    assert message in pcl("exact", *arguments.split()).error


def test_the_classifier_follows_a_variant(pcl, tmp_path):
    """A particle that is exhausted by every step is never more than one step from home."""
    (tmp_path / "own_tired.py").write_text(
        "from pcl_theory import Dynamics\nclass Tired(Dynamics):\n"
        "    def recharge(self, energy, owns, delta): return int(energy == 0)\n"
    )
    (tmp_path / "line.csv").write_text("x,class\n0,a\n" + "".join(f"{x},\n" for x in range(1, 12)) + "12,b\n")
    assert "unreached" not in pcl("classify", "line.csv", "-k", 2).err
    assert "unreached" in pcl("classify", "line.csv", "-k", 2, "--dynamics", "own_tired:Tired").err
