"""`check_claim`."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from os import PathLike

from pcl_theory.conjectures.examination import examine
from pcl_theory.conjectures.outcomes import Claim, require_verdict
from pcl_theory.conjectures.reports import ClaimReport, Counterexample, Gap
from pcl_theory.conjectures.scope import MAX_STATES, Scope, Values, require_assertions
from pcl_theory.conjectures.search import search
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY
from pcl_theory.runtime.checkpoints import CheckpointStore
from pcl_theory.runtime.progress import Progress


def check_claim(
    claim: Claim,
    models: Iterable[Model],
    t: int,
    lam: Values = "all",
    delta: Values = "all",
    *,
    max_states: int = MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    checkpoint: str | PathLike[str] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> ClaimReport:
    """Prove a claim on some models up to step `t`, or find its smallest counterexample.

    All λ and all Δ make a finite question: the claim's comparisons cut [0, 1] into cells, and Δ has finitely
    many regimes. What leaves exact arithmetic, such as ``float(p)``, or reads energies or Δ, is a gap.

    Parameters
    ----------
    claim : callable
        Called with the `Solution` at each step from 0 to `t`. It fails by an assertion, or by returning
        False. Probabilities, means and ``model.lam`` act as exact numbers, so ``assert a >= b`` is decided
        for every λ; ``a.diff()`` is a derivative. It is called many times, and must keep no state.
    models : iterable of Model
        Such as `small_models` gives. They are searched by their numbers of vertices, and then of edges.
    t : int
        The last step, at most 100.
    lam, delta : "all", number, list of numbers or None, default "all"
        The values to cover; None is each model's own. A variant of the dynamics needs values for Δ.
    max_states, max_memory : int
        The budget of each solution. Steps that pass it are skipped, and reported as gaps.
    checkpoint : path of a folder, optional
        Each model is written there as it finishes, and the same call later does only the rest.
    n_jobs : int, optional
        The number of processes, or -1 for one per core. By default as ``joblib.parallel_config`` says.
    progress : callable, optional
        Called with (done, total), in models.

    Returns
    -------
    ClaimReport
        Its `holds` is True only if there is no counterexample and no gap.

    Raises
    ------
    ClaimError
        If the claim raises any other error. It names the model.

    See Also
    --------
    small_models : Every small connected graph.

    Examples
    --------
    >>> from pcl_theory.conjectures import small_models
    >>> def red_can_win(solution):
    ...     return solution.t < 2 or all("red" in solution.prediction(v) for v in solution.model.unlabelled)
    >>> report = check_claim(red_can_win, small_models(4), 3)
    >>> report.holds, report.counterexample.model.n_vertices, report.counterexample.t
    (False, 3, 2)
    """
    if not callable(claim):
        raise InputTypeError(f"claim must be a function of a solution, not {claim!r}")
    require_assertions()
    require_verdict(claim)
    scope = Scope.checked(t, lam, delta, max_states, max_memory)
    ordered = scope.ordered(models)
    store = CheckpointStore(checkpoint, "claim on cells", claim, scope)
    counterexample, symbolic = None, False
    covered: list[Model] = []
    gaps: list[Gap] = []
    with closing(search(partial(examine, claim, scope), ordered, store, n_jobs, progress)) as results:
        for model, its_gaps, findings in results:
            gaps += its_gaps
            if failure := findings["failure"]:
                lam, delta, *details = failure
                counterexample = Counterexample(model.replace(lam=lam, delta=delta), *details)
                break
            symbolic |= findings["symbolic"]
            if not its_gaps:
                covered.append(model)
    return ClaimReport(
        counterexample, tuple(gaps), tuple(covered), len(ordered), scope.t, scope.lam, scope.delta, symbolic
    )
