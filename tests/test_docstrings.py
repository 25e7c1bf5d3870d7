"""Every public function, class and method has a full docstring in NumPy's form."""

import inspect
import tomllib
from pathlib import Path

import pytest
from numpydoc.validate import get_validation_checks, validate

from docs.site.reference import own_members, public_objects

SETTINGS = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
CHECKS = get_validation_checks(set(SETTINGS["tool"]["numpydoc_validation"]["checks"]))
PUBLIC = public_objects()
ENTRY_POINTS = [name for name, value in PUBLIC.items() if name.count(".") == 1 and inspect.isfunction(value)]
ENTRY_POINTS += [
    "pcl_theory.Model",
    "pcl_theory.Dynamics",
    "pcl_theory.Distribution",
    "pcl_theory.conjectures.check_claim",
    "pcl_sim.ParticleCompetitionClassifier",
    "pcl_sim.testing.check_simulator",
]


def faults(path):
    return [f"{path}: {code} {message}" for code, message in validate(path)["errors"] if code in CHECKS]


@pytest.mark.parametrize("name", PUBLIC)
def test_docstrings_pass_numpydocs_checks(name):
    found = faults(name)
    for member, base in own_members(PUBLIC[name]).items() if inspect.isclass(PUBLIC[name]) else ():
        path = f"{base.__module__}.{base.__name__}.{member}"
        if callable(getattr(base, member)):
            found += faults(path)
        elif not getattr(base, member).__doc__:
            found.append(f"{path}: the property has no docstring")
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_main_entry_points_have_an_example(name):
    assert ">>> " in PUBLIC[name].__doc__  # pytest runs it as a doctest
