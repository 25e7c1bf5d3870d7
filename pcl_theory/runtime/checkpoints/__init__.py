"""Finished pieces of long work on disk, for sweeps, searches and the paper's experiments."""

from pcl_theory.runtime.checkpoints.fingerprints import fingerprint
from pcl_theory.runtime.checkpoints.store import CheckpointStore

__all__ = ["CheckpointStore", "fingerprint"]
