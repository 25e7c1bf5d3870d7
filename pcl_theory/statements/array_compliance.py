"""Eq. 24, corrected, for all the transitions of a step at once."""

import numpy as np

from pcl_theory.answers import arrays
from pcl_theory.answers.arrays import StateArrays
from pcl_theory.chain.equations import judged_counts
from pcl_theory.statements.enumeration import Enumeration


def compliant(chain: Enumeration, step: int) -> np.ndarray:
    """Return whether each transition has the counts of eq. 17 and the clamped energies of eq. 19."""
    model, targets = chain.model, chain.targets[step]
    before, after = chain.states(step - 1), chain.states(step)
    parents = np.repeat(np.arange(len(before), dtype=np.uint32), np.diff(chain.starts[step]))
    sites = [after._site(particle) for particle in range(model.n_particles)]
    judged, judged_at = judged_counts(model, (before, parents), (after, targets))
    result = np.ones(len(targets), bool)
    gains = [_is_at_home(after, k)[targets] for k in range(model.n_particles)]
    for index in np.setdiff1d(
        np.concatenate([*sites, list(after._varying)]).astype(int), model.homes
    ).tolist():
        earlier, counted = after._row(index).copy(), before._row(index)
        for particle, column in enumerate(model.columns):
            arrived = sites[particle] == index
            earlier[:, column] -= arrived
            gains[particle] |= arrived[targets] & arrays.owns(judged, index, column)[judged_at]
        for column in range(model.n_columns):
            result &= earlier[:, column][targets] == counted[:, column][parents]
    for particle, gained in enumerate(gains):
        codes, next_codes = _clamped_codes(before, after, particle)
        result &= next_codes[gained.astype(np.uint8), codes[parents]] == after._energy(particle)[0][targets]
    return result


def _is_at_home(states: StateArrays, particle: int) -> np.ndarray:
    """Whether a particle is on a labelled vertex that its column holds."""
    model = states.model
    own = [home for home, column in model.home_columns.items() if column == model.columns[particle]]
    return np.isin(states._site(particle), own)


def _clamped_codes(before: StateArrays, after: StateArrays, particle: int) -> tuple[np.ndarray, np.ndarray]:
    """A particle's earlier energy codes, and for each the later code of clip(E − Δ) and of clip(E + Δ)."""
    (low, high), delta = before.model.energy_range, before.model.delta
    codes, energies = before._energy(particle)
    later = {energy: code for code, energy in enumerate(after._energy(particle)[1])}
    clamped = [
        [later.get(min(high, max(low, e + change)), -1) for e in energies] for change in (-delta, delta)
    ]
    return codes, np.array(clamped)
