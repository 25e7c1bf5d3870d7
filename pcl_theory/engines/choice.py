"""The one place where an engine is chosen."""

from pcl_theory.engines.interface import Engine
from pcl_theory.engines.packed.engine import PackedEngine
from pcl_theory.engines.packed.local_tables import linear_shares
from pcl_theory.engines.readable import ReadableEngine
from pcl_theory.problem.model import Model


def engine_for(model: Model) -> type[Engine]:
    """Return the fastest engine that serves a model."""
    is_local = model.local_rules.are_all and not (model.symbolic and linear_shares(model) is None)
    return PackedEngine if is_local else ReadableEngine
