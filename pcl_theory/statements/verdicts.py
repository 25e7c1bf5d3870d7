"""What `verify` returns: a verdict on each statement, and a witness for each failure."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, overload

from pcl_theory.answers.state import State
from pcl_theory.display import frames, latex, tables
from pcl_theory.problem.model import Model

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_EXACT_BITS = 40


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
        moves = " → ".join(tables.value_text(state.positions) for state in self.trajectory)
        return f"positions {moves}, with probability {tables.value_text(self.probability)}"

    def to_dict(self) -> dict[str, Any]:
        """Return the witness as plain data.

        Returns
        -------
        dict
            The `probability` and the `trajectory`, with fractions as strings.
        """
        return {"probability": str(self.probability), "trajectory": list(map(_plain_state, self.trajectory))}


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
        return {**vars(self), **numbers, "witness": self.witness and self.witness.to_dict()}


@dataclass(frozen=True, repr=False)
class Audit(Sequence[Verdict]):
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

    def to_dict(self) -> dict[str, Any]:
        """Return the audit as plain data, ready for JSON.

        Returns
        -------
        dict
            With the keys `kind`, `steps`, `passed` and `verdicts`.
        """
        verdicts = [verdict.to_dict() for verdict in self]
        return {"kind": "exact", "steps": self.t, "passed": self.passed, "verdicts": verdicts}

    def to_frame(self, *, fractions: bool = True) -> "pd.DataFrame":
        """Return the audit as a pandas table, with a row for each verdict.

        Parameters
        ----------
        fractions : bool, default True
            Whether exact numbers stay `Fraction`s, or become floats.

        Returns
        -------
        pandas.DataFrame
            With a column for each attribute of a `Verdict`; a witness is given as text.
        """
        header = [field.name for field in fields(Verdict)]
        records = [{**vars(verdict), "witness": str(verdict.witness or "")} for verdict in self]
        rows = [[record[name] for name in header] for record in records]
        return frames.frame(header, rows, kind="exact", fractions=fractions)

    def to_latex(self, *, digits: int | None = None) -> str:
        """Return the audit as a LaTeX ``tabular``, which needs no package.

        Parameters
        ----------
        digits : int, optional
            Write fractions with so many significant digits. By default numbers are exact, unless they are
            too long for a cell.

        Returns
        -------
        str
            The table that is printed, without the witnesses.
        """
        header, *rows = self._cells(lambda number: _latex_number(number, digits))
        return latex.tabular(header, rows, digits=digits, comment=self._title())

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

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self.verdicts)

    def __len__(self) -> int:
        return len(self.verdicts)

    def __repr__(self) -> str:
        lines = [self._title(), tables.aligned(self._cells(short_number))]
        for verdict in self.failures:
            lines += [
                "",
                tables.printable(f"{verdict.statement} ({verdict.form}): {verdict.detail}"),
                tables.printable(f"  witness: {verdict.witness}"),
            ]
        return "\n".join([*lines, "", self._conclusion()])

    def _repr_html_(self) -> str:
        notes = ["witness", *(f"{v.detail}; {v.witness}" if v.witness else "" for v in self)]
        rows = [[*row, note] for row, note in zip(self._cells(short_number), notes, strict=True)]
        return tables.html_table(rows, f"{self._title()}. {self._conclusion()}")

    def _title(self) -> str:
        return f"The paper's statements up to t = {self.t} (exact)"

    def _conclusion(self) -> str:
        if not any(verdict.claimed for verdict in self):
            return "No statement is claimed for this model."
        if self.passed:
            return "Every statement that is claimed for this model holds."
        return "A statement that is claimed for this model FAILS."

    def _cells(self, number: Callable[[Any], Any]) -> list[list[Any]]:
        rows = [
            [
                v.statement,
                v.form,
                "yes" if v.claimed else "no",
                "holds" if v.holds else "fails",
                _extent(v),
                v.measure,
                number(v.bound),
                number(v.attained),
            ]
            for v in self
        ]
        return [
            ["statement", "form", "claimed", "verdict", "checked to", "measure", "bound", "attained"],
            *rows,
        ]


def refuted(verdict: Verdict, detail: str, witness: Witness) -> Verdict:
    """Return a verdict as a failure."""
    return replace(verdict, holds=False, detail=detail, witness=witness)


def _extent(verdict: Verdict) -> str:
    if verdict.literal_to not in (None, verdict.checked_to):
        return f"{verdict.checked_to} (literally {verdict.literal_to})"
    return "-" if verdict.checked_to is None else str(verdict.checked_to)


def short_number(number: Any) -> str:
    """Write a number exactly if that is short, and else after "≈"."""
    if number is None:
        return "-"
    if max(abs(number.numerator), number.denominator).bit_length() <= _LONGEST_EXACT_BITS:
        return str(number)
    if number < 10**300:
        return f"≈ {float(number):.6g}"
    return f"≈ 1e+{math.log10(number):.0f}"


def _latex_number(number: Any, digits: int | None) -> Any:
    if number is None or max(abs(number.numerator), number.denominator).bit_length() <= _LONGEST_EXACT_BITS:
        return number
    return latex.approximately(number, digits)


def _exact_text(number: Any) -> str | None:
    # Python refuses to print an integer of thousands of digits, which |M_t| can be.
    return None if number is None else short_number(number) if number > 10**300 else str(number)


def _plain_state(state: State) -> dict[str, Any]:
    rows = zip(state.model.vertices, state.counts, strict=True)
    return {
        "positions": list(state.positions),
        "energies": list(map(str, state.energies)),
        "exhausted": list(state.exhausted),
        "visits": [{"vertex": name, "counts": list(row)} for name, row in rows if row and max(row) > 1],
    }
