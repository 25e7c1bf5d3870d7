"""The theory and the simulator stay independent, and heavy libraries load only when needed."""

import ast
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.site.reference import pages
from pcl_sim import simulate, trajectory
from pcl_sim.engine import variants
from tests.examples import tangle

ROOT = Path(__file__).parents[1]
SHARED = (
    "pcl_theory.problem.",
    "pcl_theory.answers.",
    "pcl_theory.display.",
    "pcl_theory.runtime.",
    *(f"pcl_theory.{name}" for name in ("Model", "Rules", "Distribution", "State")),
)
RUNS_VARIANTS = ROOT / "pcl_sim/engine/variants.py"  # a user's own dynamics exist only on the theory's chain


def imports_of(folder):
    names = set()
    for path in set((ROOT / folder).rglob("*.py")) - {RUNS_VARIANTS}:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names.update(prefix + alias.name for alias in node.names)
    assert names
    return names


def test_the_papers_own_model_never_runs_on_the_theorys_chain(monkeypatch):
    monkeypatch.delattr(variants.ExploredChain, "__init__")
    monkeypatch.delattr(variants.ExploredChain, "walk")
    assert simulate(tangle(), 5, runs=3, seed=0).runs == 3
    assert len(trajectory(tangle(), 5, seed=0)) == 6


def test_the_theory_never_imports_the_simulator():
    assert not [name for name in imports_of("pcl_theory") if name.startswith("pcl_sim")]


@pytest.mark.parametrize("folder", ["pcl_sim/engine", "pcl_theory/problem", "pcl_theory/answers"])
def test_the_simulator_shares_only_the_problem_and_the_answers(folder):
    theory = [name for name in imports_of(folder) if name.startswith("pcl_theory")]
    assert not [name for name in theory if not name.startswith(SHARED)]


@pytest.mark.parametrize("package", ["pcl_theory", "pcl_sim"])
def test_every_public_name_loads_and_is_in_the_reference(package):
    module = importlib.import_module(package)
    members = [getattr(module, name) for name in module.__all__]
    members += [getattr(member, name) for member in members for name in getattr(member, "__all__", [])]
    directives = re.findall(r"^\.\. auto(?:module|class|function):: (.+)", "\n".join(pages().values()), re.M)
    documented = [pkgutil.resolve_name(name) for name in directives]
    assert not [member for member in members if not member.__doc__ or member not in documented]


def test_z3_loads_only_for_a_proof():
    program = "import sys, pcl_theory.conjectures; assert 'z3' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_small_solve_loads_no_plotting_learning_or_algebra():
    program = (
        "import sys, pcl_sim; from pcl_theory import Model, solve;"
        "solve(Model([[0, 1], [1, 0]], {0: 'a'}), 2).domination(1); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "numba" in loaded.split()
    assert not {"matplotlib", "sklearn", "sympy", "pandas", "hypothesis"} & set(loaded.split())
