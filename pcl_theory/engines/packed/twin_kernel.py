"""The kernels that keep twins in order, and that take the moves to equal twins together."""

import numpy as np

from pcl_theory.engines.packed.arrays import MASK, SHIFT, WORD, ModelArrays, TwinChoice, Workspace
from pcl_theory.engines.packed.fields import particle
from pcl_theory.runtime.compiling import compiled, inlined


@inlined
def _twin_row(model: ModelArrays, layer: np.ndarray, entry: int, site: int) -> int:
    word = layer[entry, model.row_fields[site, WORD]]
    return word >> model.row_fields[site, SHIFT] & model.row_fields[site, MASK]


@inlined
def find_runs(model: ModelArrays, layer: np.ndarray, entry: int, work: Workspace) -> None:
    """Find the runs of twins that have equal counts and no particle on them."""
    bounds, keys = model.twin_bounds, work.sort_keys
    for site in range(bounds[0], bounds[-1]):
        keys[site] = _twin_row(model, layer, entry, site)
    for k in range(len(model.columns)):
        keys[particle(model, layer, entry, k)[0]] = -1 - k
    for twin_class in range(len(bounds) - 1):
        start, stop = bounds[twin_class], bounds[twin_class + 1]
        work.entrants[twin_class] = work.run_ranks[start] = 0
        for site in range(start + 1, stop):
            work.run_ranks[site] = work.run_ranks[site - 1] + 1 if keys[site] == keys[site - 1] else 0
        rest = 0
        for site in range(stop - 1, start - 1, -1):
            rest += model.site_sizes[site]
            work.run_rests[site] = rest
            rest = rest if work.run_ranks[site] else 0


@inlined
def merge_equal_twins(model: ModelArrays, work: Workspace) -> None:
    """After m particles that may enter a class, only the first m twins of a run can differ from the rest."""
    for twin_class in range(len(model.twin_bounds) - 1):
        apart = work.entrants[twin_class]
        for site in range(model.twin_bounds[twin_class], model.twin_bounds[twin_class + 1]):
            rank = work.run_ranks[site]
            work.multiplicities[site] = 1 if rank < apart else work.run_rests[site] if rank == apart else 0


@inlined
def count_entrant(model: ModelArrays, first: int, end: int, work: Workspace) -> None:
    """Note the classes into which a particle with these moves may go."""
    bounds = model.twin_bounds
    for twin_class in range(len(bounds) - 1):
        enters = False
        for move in range(first, end):
            enters |= bounds[twin_class] <= work.moves[move].site < bounds[twin_class + 1]
        work.entrants[twin_class] += enters


@inlined
def _exchange(model: ModelArrays, layer: np.ndarray, entry: int, first: int, second: int) -> None:
    """Exchange the counts on two twin sites, and the particles on them."""
    difference = _twin_row(model, layer, entry, first) ^ _twin_row(model, layer, entry, second)
    layer[entry, model.row_fields[first, WORD]] ^= difference << model.row_fields[first, SHIFT]
    layer[entry, model.row_fields[second, WORD]] ^= difference << model.row_fields[second, SHIFT]
    for k in range(len(model.columns)):
        site = particle(model, layer, entry, k)[0]
        change = first ^ second if (site == first) | (site == second) else 0
        layer[entry, model.particle_fields[k, WORD]] ^= change << model.particle_fields[k, SHIFT]


@compiled(_nrt=False)
def sort_twins(model: ModelArrays, layer: np.ndarray, work: Workspace) -> None:
    """Put each class of twins in each entry in order: by counts, then by the first particle that is there."""
    bounds, particles, keys = model.twin_bounds, len(model.columns), work.sort_keys
    for entry in range(len(layer)):
        for site in range(bounds[0], bounds[-1]):
            keys[site] = _twin_row(model, layer, entry, site) * (particles + 1)
        for k in range(particles - 1, -1, -1):
            site = particle(model, layer, entry, k)[0]
            keys[site] = _twin_row(model, layer, entry, site) * (particles + 1) + particles - k
        for twin_class in range(len(bounds) - 1):
            for site in range(bounds[twin_class] + 1, bounds[twin_class + 1]):
                at = site
                while at > bounds[twin_class] and keys[at - 1] < keys[at]:
                    keys[at - 1], keys[at] = keys[at], keys[at - 1]
                    _exchange(model, layer, entry, at - 1, at)
                    at -= 1


@compiled(_nrt=False)
def choose_twin(
    model: ModelArrays,
    step: TwinChoice,
    layer: np.ndarray,
    masses: np.ndarray,
    first: int,
    work: Workspace,
    out: np.ndarray,
    out_masses: np.ndarray,
    ends: np.ndarray,
    law_keys: np.ndarray,
) -> tuple[int, int, float]:
    """As `kernel.expand`, with one successor for each run of equal twins, and one law key per parent."""
    words, first_twin = layer.shape[1] - 1, model.twin_bounds[0]
    start, stop = model.twin_bounds[step.twin_class], model.twin_bounds[step.twin_class + 1]
    size = stop - start - 1 + model.site_sizes[stop - 1]
    written = 0
    for parent in range(first, len(layer)):
        if written + stop - start > len(out):
            return parent, written, float(stop - start)
        find_runs(model, layer, parent, work)
        if len(law_keys):
            for word in range(law_keys.shape[1]):
                law_keys[parent - first, word] = -1 if word == words else 0
        for site in range(start, stop):
            if work.run_ranks[site] == 0:
                for word in range(words):
                    out[written, word] = layer[parent, word]
                _exchange(model, out, written, start, site)
                out_masses[written, words] = masses[parent, words] * (work.run_rests[site] / size)
                written += 1
                if len(law_keys):
                    law_keys[parent - first, words + 1 + site - first_twin] = work.run_rests[site]
        ends[parent - first] = written
    return len(layer), written, 0.0
