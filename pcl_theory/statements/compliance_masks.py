"""Which transitions of an enumeration meet eq. 24: asked of each in turn, or of whole arrays."""

import itertools

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.chain.equations import judged_counts
from pcl_theory.statements.enumeration import Enumeration, Masks, rebound
from pcl_theory.statements.forms import without_variant
from pcl_theory.statements.survey import Occurrences, Survey
from pcl_theory.statements.transitions import compliance

_TRANSITIONS_BETWEEN_REPORTS = 100


def one_by_one(chain: Enumeration, *, as_printed: bool = False) -> Masks:
    """Return what `compliance` says of each transition."""
    model, masks = without_variant(chain.model) if as_printed else chain.model, []
    after, job = rebound([chain.start], model), next(chain.jobs)
    for step in range(1, chain.t + 1):
        before, after = after, rebound(chain.layers[step].states(), model)
        masks.append(mask := np.empty(len(chain.targets[step]), bool))
        for done, (source, target) in enumerate(zip(chain.sources(step), chain.targets[step], strict=True)):
            if done % _TRANSITIONS_BETWEEN_REPORTS == 0:
                job.report((step - 1 + done / len(mask)) / chain.t)
            mask[done] = bool(compliance(before[source], after[target], as_printed=as_printed))
    return masks


def by_arrays(survey: Survey) -> tuple[Masks, Masks]:
    """Return which transitions meet the paper's eqs. 17 and 19: as corrected, and as printed."""
    model, job, corrected, printed = survey.model, next(survey.jobs), [], []
    (low, high), delta = model.energy_range, model.delta
    for before, after in itertools.pairwise(survey.steps):
        job.report(before.t / survey.t)
        sources, targets = survey.sources(after.t), survey.targets[after.t].astype(np.intp)
        sites = [after.states.site(particle) for particle in range(model.n_particles)]
        occupied = np.flatnonzero(np.bincount(np.concatenate(sites))).tolist()
        counted, gains = np.ones(len(targets), bool), np.zeros((len(sites), len(after.states)), bool)
        for index in {*occupied, *after.states.varying}:
            arrivals, new = [site == index for site in sites], _counts(after, index)
            old = new.copy()  # as eq. 17 requires them; where they were not, ownership does not matter
            if index not in model.home_columns:
                for arrived, column in zip(arrivals, model.columns, strict=True):
                    old[column] -= arrived
                for required, found in zip(old, _counts(before, index), strict=True):
                    counted &= required.take(targets) == found.take(sources)
            for gain, arrived, column in zip(gains, arrivals, model.columns, strict=True):
                gain |= arrived & readout.owns(model, index, judged_counts(model, old, new), column)
        corrected.append(counted)
        printed.append(counted.copy())
        for particle, gain in enumerate(gains):
            (codes, energies), (later_codes, later) = (
                s.states.energy_codes(particle) for s in (before, after)
            )
            code_of, kind = {energy: code for code, energy in enumerate(later)}, _narrowest(len(later))
            cases, found = (2 * codes).take(sources), later_codes.astype(kind).take(targets)
            cases += gain.take(targets)
            moved = [energy + change for energy in energies for change in (-delta, delta)]
            for masks, wanted in ((printed, moved), (corrected, [min(high, max(low, e)) for e in moved])):
                masks[-1] &= np.array([code_of.get(e, -1) for e in wanted], kind).take(cases) == found
    return corrected, printed


def _counts(step: Occurrences, index: int) -> np.ndarray:
    """A vertex's counts, columns × states."""
    rows = step.matrix_states.row(index).T
    return rows.astype(_narrowest(rows.max())).take(step.matrix_numbers, axis=1)


def _narrowest(most: int) -> np.dtype:
    """The signed type that is the fastest to gather, of those that hold this number."""
    return np.min_scalar_type(-1 - most)
