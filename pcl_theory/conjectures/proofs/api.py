"""`prove`."""

from collections.abc import Callable, Iterable
from typing import Any

from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.reports import Proof
from pcl_theory.conjectures.scope import Values, read_choice, require_assertions
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.progress import Progress

TIME_LIMIT = 600


def prove(
    claim: Callable[..., Any],
    models: Model | Iterable[Model],
    lam: Values = "all",
    delta: Values = "all",
    *,
    transition: bool = False,
    lemmas: Iterable[Callable[..., Any]] = (),
    time_limit: float | None = TIME_LIMIT,
    progress: Progress | None = None,
) -> Proof:
    """Prove that a claim holds at every step of every run, or find a run on which it fails.

    This is about what can happen, and says nothing about probabilities.

    Parameters
    ----------
    claim : callable
        A function of (state, t) that returns True or False, or asserts. Its arithmetic is read as exact, and
        a float as in a `Model`. If it does something that cannot be followed, it is never proved.
    models : Model or iterable of Model
        With any rules, with or without homes, and with the paper's own dynamics.
    lam, delta : "all", number, list of numbers or None, default "all"
        The values to cover; None is each model's own.
    transition : bool, default False
        Whether the claim is a function of (before, after, t), where t ≥ 1 is the step of `after`.
    lemmas : list of callables, optional
        Functions of (state, t). They are proved first, in order, and each that is proved helps the rest.
    time_limit : float or None, default 600
        The most seconds. Short of that, the verdict does not depend on the machine's speed.
    progress : callable, optional
        Called with (done, total), in models, each once for each value of Δ.

    Returns
    -------
    Proof
        Its `verdict` is "proved", "refuted" or "unknown".

    Raises
    ------
    ClaimError
        If the claim raises an error, other than a failed assertion, in a state that can occur.

    See Also
    --------
    prove_lemmas : The paper's lemmas, for all t.
    check_claim : Claims about probabilities, up to a step.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> prove(lambda state, t: 2 * state.visits(1, 0) <= t + 3, model).verdict
    'proved'
    >>> prove(lambda state, t: state.energy(0) > 0, model, delta=0.1).counterexample.t
    5
    """
    from pcl_theory.conjectures.proofs.effort import Effort
    from pcl_theory.conjectures.proofs.prover import provable_models, prove_on_all

    require_assertions()
    if not isinstance(lemmas, Iterable):
        raise InputTypeError(f"lemmas must be a list of functions of (state, t), not {lemmas!r}")
    claims = Claim(claim, transition), list(map(Claim, lemmas))
    values = read_choice(lam, "lam"), read_choice(delta, "delta")
    return prove_on_all(*claims, provable_models(models, *values), *values, Effort(time_limit, progress))
