"""A claim on a family of models, from the attempts on each."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.effort import Effort, OutOfTime
from pcl_theory.conjectures.proofs.encoding import SUPPORT, Encoding
from pcl_theory.conjectures.proofs.induction import Attempt, System
from pcl_theory.conjectures.proofs.reports import FailingRun, Proof
from pcl_theory.conjectures.scope import Choice, in_order_of_size
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.statements.transitions import trajectory_probability

_LARGEST_ENCODING = 20_000


class Prover:
    """Judges claims on a model, at its own Δ unless `delta` is "all". They share invariants and lemmas."""

    def __init__(
        self, model: Model, lam: Choice, delta: Choice, effort: Effort, lemmas: Sequence[Claim] = ()
    ) -> None:
        self._lams = None if lam == "all" else lam or (model.lam,)
        self._model = model.replace(lam=(self._lams or [Fraction(3, 5) if model.symbolic else model.lam])[0])
        self._open = Proof("unknown", lam, delta, model=self._model)
        self._effort, self._lemmas = effort, lemmas
        self._system: System | None = None

    def judge(self, claim: Claim, *, searches: bool = True) -> Proof:
        """Return the verdict; unless it `searches`, a claim that induction leaves open is unknown."""
        attempt, late = None, ""
        try:
            self._system = self._system or self._new_system()
            attempt = Attempt(self._system, claim)
            if not attempt.induct() and searches:
                attempt.search()
        except OutOfTime as error:
            late = str(error)
        if attempt is None:
            return replace(self._open, reason=late)
        proof = replace(self._open, invariants=_distinct(each.name for each in attempt.system.invariants))
        if attempt.hypotheses is not None:
            method = "induction" if attempt.hypotheses <= 1 else f"induction over {attempt.hypotheses} steps"
            return replace(proof, verdict="proved", n_proved=1, method=method, model=None)
        proof = replace(proof, holds_to=attempt.holds_to if attempt.holds_to >= 0 else None)
        if attempt.run:
            run = FailingRun(tuple(attempt.run), trajectory_probability(attempt.run))
            return replace(proof, verdict="refuted", counterexample=run, model=run.model)
        if attempt.obstacle:
            reason = late or f"the claim cannot be followed, as {attempt.obstacle}"
            if attempt.tried_to > attempt.holds_to:
                where = f"λ = {self._model.lam} and Δ = {self._model.delta}"
                reason += f". At {where} it was run on every state up to t = {attempt.tried_to}, and held"
            return replace(proof, reason=reason)
        failure = "induction fails" if attempt.failed_step else "z3 cannot decide the induction"
        reason = late or f"{failure}, and no counterexample was found"
        return replace(proof, reason=reason, failed_step=attempt.failed_step)

    def _new_system(self) -> System:
        system = System(Encoding(self._model, self._lams, self._open.delta == "all"), self._effort)
        for number, lemma in enumerate(self._lemmas):
            attempt = Attempt(system, lemma)
            if attempt.induct() and not attempt.run:
                system.invariants.append(attempt.as_invariant(f"lemmas[{number}]"))
            else:
                self._open = replace(self._open, unproved_lemmas=(*self._open.unproved_lemmas, number))
        return system


def provable_models(models: Model | Iterable[Model], lam: Choice, delta: Choice) -> list[Model]:
    """Return the models, smallest first, or refuse one that has no encoding."""
    ordered = in_order_of_size([models] if isinstance(models, Model) else models, lam, delta)
    for model in ordered:
        SUPPORT.require(model)
        size = model.n_particles * (model.n_vertices * model.n_columns + model.adjacency.nnz)
        if size > _LARGEST_ENCODING:
            raise InputValueError(
                f"a proof takes K(VK + arcs) up to {_LARGEST_ENCODING:,}, and this model has {size:,}"
            )
    return ordered


def prove_on_all(
    claim: Claim, lemmas: list[Claim], models: list[Model], lam: Choice, delta: Choice, effort: Effort
) -> Proof:
    """Return the first refutation, or else the first open case, or else a proof on all the models."""
    deltas = delta if isinstance(delta, tuple) else (None,)  # an encoding for each
    total = effort.total = len(models) * len(deltas)
    late = ""
    # A search takes seconds, so in a family every model has its induction first.
    turns = itertools.product([False, True] if total > 1 else [True], range(len(models)), deltas)
    proofs: dict[tuple[int, Fraction | None], Proof] = {}
    with effort:
        try:
            for searches, at, value in turns:
                if not proofs.get((at, value)):
                    model = models[at].replace(delta=value) if value else models[at]
                    proof = Prover(model, lam, delta, effort, lemmas).judge(claim, searches=searches)
                    proofs[at, value] = proof
                    if proof.counterexample:
                        break
                    effort.done += searches or bool(proof)
                    effort.tick()
        except OutOfTime as error:
            late = str(error)
    found = list(proofs.values())
    if len(found) == total and all(found):
        longest = max(found, key=lambda each: (len(each.method), each.method))
        proof = replace(longest, invariants=_distinct(name for each in found for name in each.invariants))
    else:
        unproved = [each for each in found if each.counterexample] or [each for each in found if not each]
        proof = unproved[0] if unproved else Proof("unknown", lam, delta)
        proof = replace(proof, reason=late or proof.reason)
    proved = Counter(at for (at, _), each in proofs.items() if each)
    return replace(
        proof,
        n_models=len(models),
        n_proved=sum(count == len(deltas) for count in proved.values()),
        unproved_lemmas=tuple(sorted({n for each in found for n in each.unproved_lemmas})),
    )


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
