"""Simulation, comparison with the theory, and classification by particle competition.

The public names are listed in ``__init__.pyi`` and imported on first use.
"""

import lazy_loader

from pcl_theory.runtime.first_uses import FIRST_USES

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
FIRST_USES.append(lambda model: __getattr__("simulate")(model, 4, runs=9, seed=0).vertex_laws())
FIRST_USES.append(lambda model: __getattr__("summarize")(model, 4, runs=9, seed=0))
