"""Settings shared by the tests and the doctests."""

import os
import random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")

untimed = settings(deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", untimed, max_examples=40, derandomize=True, database=None)
settings.register_profile("deep", untimed, max_examples=1000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("deep") and os.environ.get("HYPOTHESIS_PROFILE") != "deep":
        pytest.skip("left to make test-deep")


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    """A call that gives no seed draws the same one every time, so no test can pass or fail by luck."""
    np.random.seed(0)  # noqa: NPY002 (what scikit-learn's random_state=None draws from)
    monkeypatch.setattr(
        "pcl_sim.engine.arguments.secrets", SimpleNamespace(randbits=random.Random(0).getrandbits)
    )
