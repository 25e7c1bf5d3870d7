"""A failure in words: the model as code to paste, and what was expected beside what was seen."""

import numpy as np

from pcl_sim.testing.outcomes import Evidence
from pcl_sim.testing.trials import Fault
from pcl_theory import Model
from pcl_theory.display.tables import Table

_MOST_ROWS = 8


class ConformanceError(AssertionError):
    """A simulator, some final counts or a trajectory does not follow the model.

    Parameters
    ----------
    message : str
        What is wrong.
    model : Model
        The model that shows it; from `check_simulator`, the smallest found.
    t : int
        The step at which it shows.
    runs, seed : int, optional
        From `check_simulator`, the other arguments of the call that failed. All four are also attributes.
    """

    def __init__(
        self, message: str, model: Model, t: int, runs: int | None = None, seed: int | None = None
    ) -> None:
        super().__init__(message)
        self.model, self.t, self.runs, self.seed = model, t, runs, seed

    def __reduce__(self) -> tuple[type, tuple]:
        return ConformanceError, (str(self), self.model, self.t, self.runs, self.seed)


def simulator_error(fault: Fault) -> ConformanceError:
    """Return the error that reports a fault of a simulator, with any crash as its cause."""
    case, cause = fault.case, fault.cause
    call = f"t, runs, seed = {case.t}, {case.runs}, {fault.seed}  # for run(model, t, runs, seed)"
    code = f"{case.model.to_code()}\n{call}"
    found = explain(case.model, cause) if isinstance(cause, Evidence) else f"{type(cause).__name__}: {cause}"
    message = f"the simulator is wrong. The smallest failing case found:\n\n{code}\n\n{found}"
    error = ConformanceError(message, case.model, case.t, case.runs, fault.seed)
    error.__cause__ = cause if isinstance(cause, Exception) else None
    return error


def explain(model: Model, evidence: Evidence) -> str:
    """Return the verdict, and a table of the outcomes that are furthest from their probabilities."""
    counts = evidence.clearest
    runs = counts.seen.sum()
    observed = counts.seen / runs
    surprise = np.abs(np.sqrt(observed) - np.sqrt(counts.mass))
    surprise[counts.mass == 0] += 1
    shown = np.sort(np.argsort(-surprise, kind="stable")[:_MOST_ROWS])
    names = [f"N[{model.unlabelled[vertex]!r}]" for vertex in counts.vertices]
    header, rows = [*names, "share of runs: expected", "observed", ""], []
    for i in shown:
        outcome = [str(row) for row in counts.outcomes[i].tolist()]
        remark = "" if counts.mass[i] else "impossible"
        rows.append([*outcome, f"{counts.mass[i]:.4g}", f"{observed[i]:.4g}", remark])
    if counts.impossible:
        verdict = "Some runs end in counts that have probability 0"
    else:
        verdict = f"The counts do not follow the exact law (p = {evidence.p_value:.2g})"
    heading = f"In {runs:,} runs"
    if len(shown) < len(observed):
        heading += f", the {len(shown)} most telling of {len(observed):,} outcomes"
    return f"{verdict}. {heading}:\n\n{Table.of(header, rows).text()}"
