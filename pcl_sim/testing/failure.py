"""A failure in words: the model as code to paste, and what was expected beside what was seen."""

import numpy as np

from pcl_sim.testing.outcomes import Evidence
from pcl_sim.testing.shrinking import as_networkx
from pcl_sim.testing.trials import Fault
from pcl_theory import Model, Rules
from pcl_theory.display import tables

_MOST_ROWS = 8


class ConformanceError(AssertionError):
    """A simulator, some final counts or a trajectory does not follow the model.

    Attributes
    ----------
    model : Model
        The model that shows it; from `check_simulator`, the smallest found.
    t : int
        The step at which it shows.
    """

    def __init__(self, message: str, model: Model, t: int) -> None:
        super().__init__(message)
        self.model, self.t = model, t

    def __reduce__(self) -> tuple[type, tuple[str, Model, int]]:
        return ConformanceError, (str(self), self.model, self.t)


def simulator_error(fault: Fault) -> ConformanceError:
    """Return the error that reports a fault of a simulator."""
    case, cause = fault.case, fault.cause
    call = f"t, runs, seed = {case.t}, {case.runs}, {fault.seed}  # for run(model, t, runs, seed)"
    code = "\n".join([*model_code(case.model), call])
    found = explain(case.model, cause) if isinstance(cause, Evidence) else f"{type(cause).__name__}: {cause}"
    message = f"the simulator is wrong. The smallest failing case found:\n\n{code}\n\n{found}"
    return ConformanceError(message, case.model, case.t)


def model_code(model: Model) -> list[str]:
    """Return lines of Python that build a small model."""
    graph = as_networkx(model)
    edges = list(graph.edges(data="weight"))
    options = [f"lam='{model.lam}'", f"delta='{model.delta}'"]
    if model.energy_range != (0, 1):
        options.append(f"energy_range={tuple(map(str, model.energy_range))}")
    if model.starts != model.homes:
        options.append(f"starts={[model.vertices[i] for i in model.starts]}")
    rules = [f"{name}={value!r}" for name, value in vars(model.rules).items() if value != vars(Rules())[name]]
    if rules:
        options.append(f"rules=Rules({', '.join(rules)})")
    return [
        "import networkx as nx",
        "from pcl_theory import Model" + ", Rules" * bool(rules),
        "",
        f"graph = nx.empty_graph({list(graph)}{', nx.DiGraph' * graph.is_directed()})",
        *([f"graph.add_weighted_edges_from({edges})"] if edges else []),
        f"model = Model(graph, {model.labels}, {', '.join(options)})",
    ]


def explain(model: Model, evidence: Evidence) -> str:
    """Return the verdict, and a table of the outcomes that are furthest from their probabilities."""
    tally = evidence.clearest
    runs = tally.seen.sum()
    observed = tally.seen / runs
    surprise = np.abs(np.sqrt(observed) - np.sqrt(tally.mass)) + (tally.mass == 0)
    shown = np.sort(np.argsort(-surprise, kind="stable")[:_MOST_ROWS])
    rows = [[*(f"N[{model.unlabelled[place]!r}]" for place in tally.places), "expected", "observed", ""]]
    for i in shown:
        counts = (str(row) for row in tally.outcomes[i].tolist())
        rows.append(
            [*counts, f"{tally.mass[i]:.4g}", f"{observed[i]:.4g}", "" if tally.mass[i] else "impossible"]
        )
    verdict = (
        "Some runs end in counts that have probability 0"
        if tally.impossible
        else f"The counts do not follow the exact law (p = {evidence.p_value:.2g})"
    )
    part = f", the {len(shown)} most telling of {len(observed):,} outcomes" * (len(shown) < len(observed))
    return f"{verdict}. In {runs:,} runs{part}:\n\n{tables.aligned(rows)}"
