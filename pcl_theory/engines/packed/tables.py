"""The tables that `table_kernel` reads."""

import numpy as np

from pcl_theory.engines.packed.arrays import BASE, MASK, SHIFT, SITE_BITS, WORD, ModelArrays, StepPlan
from pcl_theory.engines.packed.table_kernel import ARC, ROW, TARGET, Tables

_MOST_ROWS, _MOST_WORDS = 2**18, 8
MOST_ROW_BITS = _MOST_ROWS.bit_length()


def has_tables(model: ModelArrays) -> bool:
    """Return whether keys are short: no twins, the particles in word 0, and few enough rows of counts."""
    rows = (model.count_fields[..., MASK] + 1.0).prod(axis=1).sum() * model.count_fields.shape[1]
    short = model.reads.shape[1] <= _MOST_WORDS and not model.particle_fields[:, WORD].any()
    return short and len(model.twin_bounds) == 1 and rows <= _MOST_ROWS


def tables_for(model: ModelArrays) -> Tables:
    """Return the tables of a model that has them."""
    fields, sites = model.count_fields, len(model.site_sizes)
    visits = (fields[..., MASK] & 1) << fields[..., SHIFT]
    shifts = fields[:, 0, SHIFT]  # a site's fields follow each other
    masks = np.bitwise_or.reduce(fields[..., MASK] << fields[..., SHIFT], axis=1) >> shifts
    starts = np.cumsum(masks + 1) - masks - 1
    site_of = np.repeat(np.arange(sites), masks + 1)
    keys = (np.arange(len(site_of)) - starts[site_of]) << shifts[site_of]
    rows = _rows(model, site_of, keys)

    words = np.arange(model.reads.shape[1])[:, None, None]
    targets = np.zeros((len(words), len(model.columns), sites), TARGET)
    targets["site"], targets["word"] = np.arange(sites), fields[:, 0, WORD]
    targets["shift"], targets["mask"] = shifts, masks
    targets["rows"] = model.columns[:, None] * len(keys) + starts
    targets["visit"] = visits.T[model.columns] * (fields[:, 0, WORD] == words)
    targets["position"][0] = (np.arange(sites) ^ sites - 1) << model.particle_fields[:, SHIFT, None]

    particles, arcs = np.nonzero(model.possible)
    tails = np.repeat(np.arange(sites), np.diff(model.indptr))[arcs] + particles * sites
    degrees, own = np.bincount(tails), np.zeros(len(arcs), ARC)
    own["target"] = model.heads[arcs] + particles * sites
    own["preferred"] = model.preferred[model.columns[particles], arcs] * (degrees[tails] > 1)
    pulled = np.bincount(tails, own["preferred"])[tails] > 0
    own["random"] = np.where(pulled, model.mixture[particles, 1], 1) * model.random[arcs]
    own["random"][degrees[tails] == 1] = 1
    return Tables(rows.ravel(), targets.ravel(), np.append(0, np.cumsum(degrees)).astype(np.uint64), own)


def for_step(tables: Tables, model: ModelArrays, step: StepPlan) -> Tables:
    """Return the tables with the bits that each arrival needs kept in a step that forgets."""
    if not step.forgets:
        return tables
    targets = tables.targets.reshape(len(step.kept), len(model.columns), -1).copy()
    targets["kept"] = (step.asked & ~model.word_masks[:, SITE_BITS] | step.needs).T[:, None]
    targets["kept"][0] |= step.matters * (2**model.site_bits - 1) << model.particle_fields[:, SHIFT, None]
    return tables._replace(targets=targets.ravel())


def _rows(model: ModelArrays, sites: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Per column, what the counts mean that each key has on its site; as `fields.owns` and eq. 4 say."""
    fields = model.count_fields[sites].T
    counts = (keys >> fields[SHIFT] & fields[MASK]) + fields[BASE]
    totals, rows = counts.sum(axis=0), np.zeros(counts.shape, ROW)
    for column, (mine, own) in enumerate(zip(counts, rows, strict=True)):
        earlier = counts[:column].max(axis=0, initial=0)
        rival = np.maximum(earlier, counts[column + 1 :].max(axis=0, initial=0))
        arrived = mine + (fields[MASK, column] & model.counts_arrivals_first)
        for name, count in (("owned", mine), ("gains", arrived)):
            count = count + (model.first_wins_ties & (earlier < count) & (count == rival))
            own[name] = count > rival
            if model.ownership.size:
                np.copyto(own[name], _entries(model.ownership, count, rival), where=model.has_counts[sites])
        if model.attraction.size:
            own["attraction"] = _entries(model.attraction, mine, totals - mine)
        else:
            own["attraction"] = mine / np.maximum(totals, 1)
    return rows


def _entries(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A field has room for counts that cannot occur, and that a variant's table lacks."""
    return table[np.minimum(rows, len(table) - 1), np.minimum(columns, table.shape[1] - 1)]
