"""Samples and summaries in a file."""

from fractions import Fraction
from typing import Any

import numpy as np

from pcl_sim.engine.energy import EnergyScale, tabulated
from pcl_sim.engine.records import Records
from pcl_sim.engine.sample import Sample
from pcl_sim.engine.summary import Summary
from pcl_sim.storage.archive import Arrays, Header
from pcl_sim.storage.models import require_ends, require_indices
from pcl_sim.storage.values import decoded, encoded
from pcl_theory.answers.unpacking import object_array
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model

_SETTINGS = ("t", "seed", "epsilon")
_SUMMARY_SETTINGS = (*_SETTINGS, "runs", "mean_steps")
_SUMMARY_AXES = {"mean": 2, "var": 2, "visits": 2, "frequencies": 2, "undecided": 1, "reached": 1}


def pack_sample(sample: Sample, folder: str) -> tuple[Header, Arrays]:
    """Return the fields of a sample, and its arrays with their names in `folder`."""
    fields = {name: encoded(getattr(sample, name)) for name in _SETTINGS}
    arrays = sample.records.arrays()
    memories: Any = arrays.pop("memories", ())
    if any(memory is not None for memory in memories):
        fields["memories"] = encoded(tuple(memories))
    if sample.records.energies.dtype == object:
        table, arrays["energies"] = tabulated(sample.model.energy_range[0], sample.records.energies)
        fields["energies"] = encoded(table)
    if sample.numbers is not None:
        fields["out_of"], arrays["numbers"] = sample.out_of, sample.numbers
    return fields, {f"{folder}/{name}": array for name, array in arrays.items()}


def unpack_sample(model: Model, fields: Header, arrays: Arrays, folder: str) -> Sample:
    """Return the sample whose arrays are in `folder`."""
    records = Records(*(arrays[f"{folder}/{name}"] for name in Records._fields if name != "memories"))
    t, seed, epsilon = (decoded(fields[name]) for name in _SETTINGS)
    runs, entries = len(records.steps), len(records.counts)
    particles = (runs, model.n_particles if records.sites.size else 0)
    require_ends("the ends of the runs", records.ends, runs, entries)
    require_indices("the steps", records.steps, (runs,), t + 1)
    require_indices("the positions", records.sites, particles, model.n_vertices)
    if "energies" in fields:
        table = _energy_table(model, fields["energies"])
        require_indices("the energies", records.energies, particles, len(table))
        records = records._replace(energies=table[records.energies])
    else:
        require_indices("the energies", records.energies, particles, EnergyScale(model).top + 1)
    require_indices("the vertices", records.vertices, (entries,), model.n_vertices)
    require_indices("the columns", records.columns, (entries,), model.n_columns)
    require_indices("the counts", records.counts - 2, (entries,), 2**62)
    if "memories" in fields:
        records = records._replace(memories=object_array(decoded(fields["memories"])).reshape(runs))
    if "out_of" not in fields:
        return Sample(model, t, records, seed, epsilon)
    numbers = arrays[f"{folder}/numbers"]
    require_indices("the numbers of the runs", numbers, (runs,), fields["out_of"])
    return Sample(model, t, records, seed, epsilon, numbers=numbers, out_of=fields["out_of"])


def _energy_table(model: Model, data: list[object]) -> np.ndarray:
    energies, (low, high) = decoded(data), model.energy_range
    if not all(isinstance(energy, Fraction) and low <= energy <= high for energy in energies):
        raise InputValueError("the table of energies does not fit the rest")
    return np.array(energies, object)


def pack_summary(summary: Summary) -> tuple[Header, Arrays]:
    """Return the fields and the arrays of a summary."""
    arrays = {name: getattr(summary, name) for name in (*_SUMMARY_AXES, "histograms")}
    arrays["vertices"] = np.array(list(map(summary.model.index, summary.vertices)), np.int64)
    fields = {name: encoded(getattr(summary, name)) for name in _SUMMARY_SETTINGS}
    return fields, {f"summary/{name}": array for name, array in arrays.items() if array is not None}


def unpack_summary(model: Model, fields: Header, arrays: Arrays) -> Summary:
    """Return the summary."""
    indices = arrays["summary/vertices"]
    require_indices("the vertices", indices, (len(indices),), model.n_vertices)
    for name, axes in _SUMMARY_AXES.items():
        if arrays[f"summary/{name}"].shape != (len(indices), len(model.classes))[:axes]:
            raise InputValueError(f"the array {name} does not fit the rest")
    figures: dict[str, Any] = {name: arrays[f"summary/{name}"] for name in _SUMMARY_AXES}
    return Summary(
        model=model,
        vertices=tuple(model.vertices[index] for index in indices),
        histograms=arrays.get("summary/histograms"),
        **{name: decoded(fields[name]) for name in _SUMMARY_SETTINGS},
        **figures,
    )
