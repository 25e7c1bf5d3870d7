import math

import pytest

from pcl_sim.testing import shrinking


@pytest.fixture(autouse=True)
def no_deadline(monkeypatch):
    """How far a case shrinks must not depend on how busy the machine is."""
    monkeypatch.setattr(shrinking, "_MOST_SECONDS", math.inf)
