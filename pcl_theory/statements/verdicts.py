"""What `verify` returns: a verdict on each statement, and a witness for each failure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, overload

from pcl_theory.answers.state import State
from pcl_theory.display.data import plain
from pcl_theory.display.tables import DATA, READERS, Column, Table, Tabular
from pcl_theory.display.text import short_number, value_text
from pcl_theory.problem.errors import worded
from pcl_theory.problem.model import Model

_FALSE_AS_PRINTED = ("eqs. 19, 23, 24", "eq. 26", "Lemma 2", "eq. 31", "eq. 36", "stop rule")


@dataclass(frozen=True)
class Witness:
    """A trajectory on which a statement fails.

    Parameters
    ----------
    trajectory : tuple of State
        X(0), ..., X(s), up to the step that shows the failure.
    probability : Fraction
        Its exact probability (eq. 26).
    """

    trajectory: tuple[State, ...]
    probability: Fraction

    def __str__(self) -> str:
        moves = " → ".join(value_text(state.positions) for state in self.trajectory)
        return f"positions {moves}, with probability {value_text(self.probability)}"

    def to_dict(self) -> dict[str, Any]:
        """Return the witness as plain data.

        Returns
        -------
        dict
            The `probability` and the `trajectory`, with fractions as strings.
        """
        return plain(
            {"probability": self.probability, "trajectory": list(map(_plain_state, self.trajectory))}
        )


@dataclass(frozen=True)
class Verdict:
    """One form of one statement, judged on one model.

    Parameters
    ----------
    statement : str
        Such as "Lemma 2".
    form : str
        Such as "corrected".
    claimed : bool
        Whether the documentation proves this form for this model, so that a failure would be our fault.
    holds : bool
        Whether it holds at every step up to `checked_to`.
    measure : str
        What `bound` and `attained` are.
    bound : int, Fraction or None
        What the statement allows: where it first fails, or else where it is tightest at the last step. None
        if the model has no vertex that the statement is about.
    attained : int, Fraction or None
        What occurs there.
    detail : str, optional
        The failure, or the tightest case, in words.
    witness : Witness, optional
        For a failure, a trajectory that shows it.
    checked_to : int, optional
        The last step that the verdict covers. That is t, except for statements about the first step.
    literal_to : int, optional
        Where each transition is checked, the last step at which that was done one by one in fractions, apart
        from the compiled solver. Later steps are checked on its arrays.
    """

    statement: str
    form: str
    claimed: bool
    holds: bool
    measure: str
    bound: int | Fraction | None
    attained: int | Fraction | None
    detail: str = ""
    witness: Witness | None = None
    checked_to: int | None = None
    literal_to: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict as plain data.

        Returns
        -------
        dict
            Each attribute, with `bound` and `attained` as exact strings.
        """
        numbers = {name: _exact_text(getattr(self, name)) for name in ("bound", "attained")}
        return plain(vars(self) | numbers)


@dataclass(frozen=True, repr=False)
class Audit(Tabular, Sequence[Verdict]):
    """The verdicts of `verify`, as a sequence. ``audit["Lemma 2", "corrected"]`` is one of them.

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The last step.
    verdicts : tuple of Verdict
        One for each form of each statement, in the paper's order.
    """

    model: Model
    t: int
    verdicts: tuple[Verdict, ...]

    @property
    def passed(self) -> bool:
        """Whether every statement holds that is claimed to hold for this model."""
        return not any(verdict.claimed for verdict in self.failures)

    @property
    def failures(self) -> tuple[Verdict, ...]:
        """The statements that fail, claimed or not."""
        return tuple(verdict for verdict in self if not verdict.holds)

    def table(self) -> Table:
        """A row for each verdict; a frame has every attribute, with the witness as text."""
        columns = [
            *map(Column, ("statement", "form", "claimed")),
            Column("holds", only=DATA),
            Column("verdict", lambda verdict: "holds" if verdict.holds else "fails", only=READERS),
            Column("checked to", _extent, only=READERS),
            Column("measure"),
            *(Column(name, role="short") for name in ("bound", "attained")),
            Column("detail", only=DATA),
            Column("witness", lambda verdict: str(verdict.witness or ""), only=DATA),
            *(Column(name, only=DATA) for name in ("checked_to", "literal_to")),
        ]
        title = f"The paper's statements up to t = {self.t} (exact)"
        return Table(columns, self.verdicts, title=title, notes=list(self._notes()), kind="exact")

    @overload
    def __getitem__(self, key: int | tuple[str, str]) -> Verdict: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Verdict]: ...
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, tuple | str):
            return self.verdicts[key]
        named = {(verdict.statement, verdict.form): verdict for verdict in self}
        if key not in named:
            raise KeyError(f"no verdict is called {key!r}; the (statement, form) pairs are {list(named)}")
        return named[key]  # type: ignore[index]

    def __len__(self) -> int:
        return len(self.verdicts)

    def _fields(self) -> dict[str, Any]:
        return {"kind": "exact", "steps": self.t, "passed": self.passed, "verdicts": list(self)}

    def _notes(self) -> Iterator[str]:
        for v in self.failures:
            yield from ("", f"{v.statement} ({v.form}): {v.detail}", f"  witness: {v.witness}")
        yield ""
        yield f'Here "holds" means on this model up to t = {self.t}, and a later step may break a statement.'
        if spared := [f"{v.statement} ({v.form})" for v in self if v.holds and _is_erratum(v)]:
            yield f"The errata refute {'; '.join(spared)}."
        if self.model.dynamics is None:
            yield f"To judge the lemmas for all t, use {worded('conjectures.prove_lemmas', '--prove')}."
        if not any(verdict.claimed for verdict in self):
            yield "No statement is claimed for this model."
        elif self.passed:
            yield "Every statement that is claimed for this model holds."
        else:
            yield "A statement that is claimed for this model FAILS."


def _is_erratum(verdict: Verdict) -> bool:
    printed = verdict.form.startswith("as printed")
    return (printed and verdict.statement in _FALSE_AS_PRINTED) or verdict.form == "as printed, floor"


def _extent(verdict: Verdict) -> str:
    if verdict.literal_to not in (None, verdict.checked_to):
        return f"{verdict.checked_to} (literally {verdict.literal_to})"
    return "-" if verdict.checked_to is None else str(verdict.checked_to)


def _exact_text(number: Any) -> str | None:
    # Python refuses to read an integer of thousands of digits, which |M_t| can be.
    return None if number is None else short_number(number) if number > 10**300 else str(number)


def _plain_state(state: State) -> dict[str, Any]:
    rows = zip(state.model.vertices, state.counts, strict=True)
    return {
        "positions": list(state.positions),
        "energies": list(map(str, state.energies)),
        "exhausted": list(state.exhausted),
        "visits": [{"vertex": name, "counts": list(row)} for name, row in rows if row and max(row) > 1],
    }
