"""What `verify_all` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pcl_theory.conjectures.reports import Counterexample, Gap, gap_lines, model_code, models_text
from pcl_theory.display.tables import Table, Tabular
from pcl_theory.problem.model import Model

# These say only which counts and levels can occur. That depends on Δ through its regime alone, and whatever
# can occur at some λ can at every λ < 1.
_BOUNDS = ("Lemma 1", "Lemma 3", "Remark 2", "Lemma 4", "Lemma 5", "eq. 35")


@dataclass(frozen=True)
class FamilyVerdict:
    """One form of one statement, judged on many models.

    Parameters
    ----------
    statement, form : str
        Such as "Lemma 2" and "corrected".
    checked_to : int
        The last step up to which it was checked on every model.
    claimed : int
        On how many of the models docs/errata.md proves it.
    failures, claimed_failures : int
        On how many it fails, and on how many of those that would be our fault.
    counterexample : Counterexample or None
        The smallest model on which it fails, at the first step.
    """

    statement: str
    form: str
    checked_to: int
    claimed: int = 0
    failures: int = 0
    claimed_failures: int = 0
    counterexample: Counterexample | None = None


@dataclass(frozen=True, repr=False)
class FamilyAudit(Tabular):
    """The verdicts on a family of models. ``audit["Lemma 2", "corrected"]`` is one of them.

    Parameters
    ----------
    verdicts : tuple of FamilyVerdict
        In the order of `verify`.
    models : tuple of Model
        Smallest first.
    t : int
        The last step.
    lam, delta : tuple of Fraction
        The values at which the statements were judged.
    covers_lam, covers_delta : bool
        Whether those values stand for all, in the bounds on counts and levels.
    gaps : tuple of Gap
        What was skipped for the budget.
    """

    verdicts: tuple[FamilyVerdict, ...]
    models: tuple[Model, ...]
    t: int
    lam: tuple[Fraction, ...]
    delta: tuple[Fraction, ...]
    covers_lam: bool
    covers_delta: bool
    gaps: tuple[Gap, ...]

    @property
    def passed(self) -> bool:
        """Whether every statement holds wherever it is claimed, and nothing was skipped."""
        return not self.gaps and not any(verdict.claimed_failures for verdict in self)

    def _fields(self) -> dict[str, Any]:
        return {
            "kind": "exact",
            "steps": self.t,
            "models": len(self.models),
            "lam": list(self.lam),
            "delta": list(self.delta),
            "coverage": self._coverage(),
            "gaps": [{"code": model_code(gap.model), "t": gap.t, "reason": gap.reason} for gap in self.gaps],
            "passed": self.passed,
            "verdicts": [
                {
                    **vars(verdict),
                    "verdict": self._word(verdict),
                    "covers": self._extent(verdict),
                    "counterexample": verdict.counterexample and _plain_case(verdict.counterexample),
                }
                for verdict in self
            ],
        }

    def __getitem__(self, key: tuple[str, str]) -> FamilyVerdict:
        named = {(verdict.statement, verdict.form): verdict for verdict in self}
        if key not in named:
            raise KeyError(f"no verdict is called {key!r}; the (statement, form) pairs are {list(named)}")
        return named[key]

    def __iter__(self) -> Iterator[FamilyVerdict]:
        return iter(self.verdicts)

    def _coverage(self) -> list[str]:
        lams, deltas = (", ".join(map(str, values)) for values in (self.lam, self.delta))
        return [
            f"The paper's statements on {models_text(self.models)}, at t = 0 to {self.t} (exact).",
            *dict.fromkeys(map(_setting_text, self.models)),
            f"The values tried are λ = {lams} and Δ = {deltas}.",
            "A statement that reads energies or probabilities is judged at those values alone.",
            *gap_lines(self.gaps),
        ]

    def _conclusion(self) -> str:
        if any(verdict.claimed_failures for verdict in self):
            return "A statement FAILS on a model for which it is claimed."
        if not any(verdict.claimed for verdict in self):
            return "No statement is claimed for these models."
        if self.gaps:
            return "No statement fails where it is claimed, but the search has gaps."
        return "Every statement holds on every model for which it is claimed, up to the step in its row."

    def _word(self, verdict: FamilyVerdict) -> str:
        if verdict.failures:
            return "fails"
        return "open" if self.gaps else "holds"

    def _extent(self, verdict: FamilyVerdict) -> str | None:
        """For which λ and Δ a statement is shown to hold."""
        if self._word(verdict) != "holds":
            return None
        is_bound = verdict.statement.startswith(_BOUNDS)
        lam = "all λ" if is_bound and self.covers_lam else "λ tried"
        delta = "all Δ" if is_bound and self.covers_delta else "Δ tried"
        return f"{lam}, {delta}"

    def table(self) -> Table:
        """A row for each verdict, with its smallest counterexample."""
        header = ["statement", "form", "claimed on", "fails on", "verdict", "for", "to t"]
        header += ["smallest edges", "homes", "t", "λ", "Δ"]
        rows = [
            [
                v.statement,
                v.form,
                v.claimed,
                v.failures,
                self._word(v),
                self._extent(v),
                None if v.failures else v.checked_to,
                *_cells(v.counterexample),
            ]
            for v in self
        ]
        found = [f"{v.statement} ({v.form}): {v.counterexample.message}" for v in self if v.counterexample]
        notes = ["", *found, "", self._conclusion()]
        return Table.of(header, rows, preface=[*self._coverage(), ""], notes=notes, kind="exact")


def _setting_text(model: Model) -> str:
    low, high = model.energy_range
    variant = "" if model.dynamics is None else f", and the dynamics {model.dynamics!r}"
    return f"Energy runs from {low} to {high}, under {model.rules}{variant}."


def _cells(case: Counterexample | None) -> list[Any]:
    """The edges, the homes in the order of the particles, t, λ and Δ."""
    if case is None:
        return [None] * 5
    model = case.model
    names, arcs = model.vertices, sorted(zip(*model.adjacency.nonzero(), strict=True))
    if (model.adjacency != model.adjacency.T).nnz:
        edges = [f"{names[tail]}→{names[head]}" for tail, head in arcs]
    else:
        edges = [f"{names[tail]}–{names[head]}" for tail, head in arcs if tail <= head]
    return [" ".join(edges), " ".join(map(str, model.labels)), case.t, model.lam, model.delta]


def _plain_case(case: Counterexample) -> dict[str, Any]:
    edges, homes, t, lam, delta = _cells(case)
    where = {"edges": edges, "homes": homes, "t": t, "lam": str(lam), "delta": str(delta)}
    return {"vertices": case.model.n_vertices, **where, "detail": case.message, "code": case.to_code()}
