"""What the kernels read off a packed key."""

from typing import Any

import numpy as np

from pcl_theory.engines.packed.arrays import BASE, MASK, SHIFT, WORD, ModelArrays
from pcl_theory.runtime.compiling import inlined

int64: Any = np.int64
uint64: Any = np.uint64  # an unsigned index needs no test for being negative


@inlined
def count(fields: np.ndarray, layer: np.ndarray, entry: int, site: int, column: int) -> int:
    """A column's count on a site; on a home, its level."""
    at, own = uint64(site), uint64(column)
    word = layer[uint64(entry), uint64(fields[at, own, WORD])]
    return (word >> fields[at, own, SHIFT] & fields[at, own, MASK]) + fields[at, own, BASE]


@inlined
def owns(model: ModelArrays, layer: np.ndarray, entry: int, site: int, column: int, extra: int) -> bool:
    """Whether the column owns the site once it has `extra` more visits there."""
    fields = model.count_fields
    mine, earlier, rival = 0, 0, 0
    for other in range(fields.shape[1]):
        visits = count(fields, layer, entry, site, other)
        if other == column:
            mine, earlier = visits + (extra & fields[site, column, MASK]), rival
        else:
            rival = max(rival, visits)
    mine += model.first_wins_ties & (earlier < mine) & (mine == rival)
    if len(model.ownership) and model.has_counts[site]:
        return model.ownership[mine, rival]
    return mine > rival


@inlined
def particle(model: ModelArrays, layer: np.ndarray, entry: int, k: int) -> tuple[int, int]:
    """A particle's site and energy code."""
    fields, own = model.particle_fields, uint64(k)
    field = layer[uint64(entry), uint64(fields[own, WORD])] >> fields[own, SHIFT]
    return field & ((1 << model.site_bits) - 1), field >> model.site_bits & ((1 << model.energy_bits) - 1)
