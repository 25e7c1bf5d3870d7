"""Results as files: versioned, free of pickle, and written whole or not at all."""

from pcl_sim.storage.api import load, save

__all__ = ["load", "save"]
