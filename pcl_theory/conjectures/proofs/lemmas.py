"""`prove_lemmas`: Lemmas 1 to 4 and Remark 2, as claims about the functions of `statements` themselves."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pcl_theory.answers.state import State
from pcl_theory.conjectures.proofs.api import TIME_LIMIT
from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.reports import Proof
from pcl_theory.display.tables import Column, Table, Tabular
from pcl_theory.display.text import short_number, value_text
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.model import Model
from pcl_theory.runtime.progress import Progress
from pcl_theory.statements import bounds, domains, forms

Name = tuple[str, str]
"""A statement and its form."""


@dataclass(frozen=True, repr=False)
class LemmaProofs(Tabular, Mapping[Name, Proof]):
    """A `Proof` for each form of each lemma, such as ``proofs["Lemma 2", "corrected"]``.

    Parameters
    ----------
    model : Model
        The problem.
    proofs : mapping from (statement, form) to Proof
        In the paper's order, with the names that `verify` has.
    claimed : frozenset of (statement, form)
        The forms that the errata prove for this model.
    """

    model: Model
    proofs: Mapping[Name, Proof]
    claimed: frozenset[Name]

    @property
    def passed(self) -> bool:
        """Whether every form that is claimed for this model is proved."""
        return all(self[name] for name in self.claimed)

    def table(self) -> Table:
        """A row for each form, and below them the counterexamples and the invariants."""
        columns = [
            Column("statement", lambda name: name[0]),
            Column("form", lambda name: name[1]),
            Column("claimed", lambda name: name in self.claimed),
            Column("verdict", lambda name: self[name].verdict),
            Column("extent", lambda name: _extent(self[name]), heading="for"),
        ]
        notes = []
        for (statement, form), proof in self.items():
            if run := proof.counterexample:
                moves = " → ".join(value_text(state.positions) for state in run.trajectory)
                notes += ["", f"{statement} ({form}) fails at t = {run.t}, in {run.trajectory[-1]}"]
                notes += [f"  witness: positions {moves}, with probability {short_number(run.probability)}"]
            elif not proof:
                notes += ["", f"{statement} ({form}) is unknown: {proof.reason}."]
        if invariants := dict.fromkeys(name for proof in self.values() if proof for name in proof.invariants):
            notes += ["", "Each proof is by induction, with these invariants, which were proved first:"]
            notes += [f"- {name}" for name in invariants]
        if not self.passed:
            notes += ["", "A statement that is claimed for this model is NOT proved."]
        return Table(columns, list(self), title="The paper's lemmas for all t", notes=notes, kind="exact")

    def _fields(self) -> Mapping[str, Any]:
        names = ("lam", "delta", "method", "invariants", "holds_to", "reason")
        verdicts = self.table().records()
        for row, proof in zip(verdicts, self.values(), strict=True):
            row |= {name: getattr(proof, name) for name in names}
            row["counterexample"] = (run := proof.counterexample) and {"t": run.t, **run.to_dict()}
        return {"passed": self.passed, "verdicts": verdicts}

    def __getitem__(self, name: Name) -> Proof:
        return self.proofs[name]

    def __iter__(self) -> Iterator[Name]:
        return iter(self.proofs)

    def __len__(self) -> int:
        return len(self.proofs)


def prove_lemmas(
    model: Model, *, time_limit: float | None = TIME_LIMIT, progress: Progress | None = None
) -> LemmaProofs:
    """Prove or refute each form of Lemmas 1 to 4 and Remark 2 on this model, for all t.

    Each is proved for all λ and all Δ if it can be, and else judged at the model's own Δ, as Lemma 2 always
    is. A counterexample has the model's own λ and Δ.

    Parameters
    ----------
    model : Model
        The problem, with the paper's dynamics.
    time_limit : float or None, default 600
        The most seconds, for all the lemmas together.
    progress : callable, optional
        Called with (done, total), in forms.

    Returns
    -------
    LemmaProofs
        It prints as a table.

    See Also
    --------
    pcl_theory.verify : Every statement of section III, up to a step.

    Examples
    --------
    >>> proofs = prove_lemmas(Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta="3/5"))
    >>> proofs.passed, proofs["Lemma 2", "as printed, floor"].counterexample.t
    (True, 1)
    """
    from pcl_theory.conjectures.proofs.effort import Effort
    from pcl_theory.conjectures.proofs.prover import Prover, provable_models

    require_model(model)
    provable_models(model, "all", "all")
    claims, proofs = list(_claims(model)), {}
    with Effort(time_limit, progress, len(claims)) as effort:
        for_all = Prover(model, "all", "all", effort)
        for_own = Prover(model, None if model.lam == 1 else "all", None, effort)  # each λ < 1 allows the same
        for name, _, function in claims:
            claim = Claim(function)
            proved = name[0] != "Lemma 2" and for_all.judge(claim, searches=False)
            proofs[name] = proved or for_own.judge(claim)
            effort.done += 1
    return LemmaProofs(model, proofs, frozenset(name for name, claimed, _ in claims if claimed))


def _claims(model: Model) -> Iterator[tuple[Name, bool, Callable[[State, int], bool]]]:
    """Yield each form, whether it is claimed, and the claim."""
    cases = [(vertex, k) for vertex in model.unlabelled for k in range(model.n_particles)]

    def everywhere(holds: Callable[[State, int, Hashable, int], bool]) -> Callable[[State, int], bool]:
        return lambda state, t: all(holds(state, t, vertex, k) for vertex, k in cases)

    def bounded(form: forms.BoundForm) -> tuple[Name, bool, Callable[[State, int], bool]]:
        within = partial(_within, form.measure, form.bound)
        return (form.statement, form.form), form.claimed, everywhere(within)

    yield from map(bounded, forms.count_forms(model))
    for form, claimed, domain in forms.energy_forms(model):
        yield ("Lemma 2", form), claimed, partial(_has_energies, domain)
    yield from map(bounded, forms.level_forms(model))
    for form, as_printed in forms.SET_FORMS.items():
        in_set = partial(_has_level, model, as_printed)
        yield ("Lemma 4", form), bounds.lemma1_applies(model), everywhere(in_set)


def _within(
    measure: forms.Measure, bound_of: Callable, state: State, t: int, vertex: Hashable, k: int
) -> bool:
    value = state.visits(vertex, k) if measure == "largest count" else state.domination(vertex, k)
    bound = bound_of(vertex, t, k)
    return bound is None or (value >= bound if measure == "lowest level" else value <= bound)


def _has_energies(domain: domains.EnergyDomain, state: State, t: int) -> bool:
    return all(energy in domain for energy in state.energies)


def _has_level(model: Model, as_printed: bool, state: State, t: int, vertex: Hashable, k: int) -> bool:
    """Whether the level is in I_t. A proof must see that from the counts, before they are reduced."""
    most, rivals = bounds.max_visits(model, vertex, t), model.n_columns - 1
    own, level = state.visits(vertex, k), state.domination(vertex, k)
    others = sum(state.joint_visits([vertex])[0]) - own
    if as_printed:
        low, high = bounds.level_bounds(model, vertex, t)
        listed = own + others <= model.n_columns * most and low <= level <= high
    else:
        listed = rivals <= others <= rivals * most and level * (own + others) == own
    return (listed and 1 <= own <= most) or level in domains.level_set(model, t, as_printed=as_printed)


def _extent(proof: Proof) -> str:
    if proof.counterexample:
        return f"t = {proof.counterexample.t}"
    if not proof:
        return "no step" if proof.holds_to is None else f"holds up to t = {proof.holds_to}"
    return f"all t, {'all λ' if proof.lam else 'this λ'}, {'all Δ' if proof.delta else 'this Δ'}"
