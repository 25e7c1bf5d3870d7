"""What `check_claim` returns or raises."""

import traceback
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pcl_theory.conjectures.scope import Choice
from pcl_theory.display.text import counted, printable
from pcl_theory.problem.errors import InputTypeError
from pcl_theory.problem.model import Model
from pcl_theory.runtime.budget import BudgetExceeded


@dataclass(frozen=True, repr=False)
class Counterexample:
    """A case on which a claim fails. It prints as code that rebuilds it.

    Parameters
    ----------
    model : Model
        With numbers for λ and Δ.
    t : int
        The first step at which the claim fails on this graph.
    message : str
        The line of the claim that failed, and what its assertion said.
    symbolic : bool
        False if the claim fails on ``solve(model, t)``. True if it is about polynomials, as a derivative is,
        and fails with λ left open; plain solutions have then confirmed those polynomials.
    """

    model: Model
    t: int
    message: str = ""
    symbolic: bool = False

    def to_code(self) -> str:
        """Return Python source that rebuilds the case.

        Returns
        -------
        str
            It binds the names `model` and `solution`.
        """
        return _case_code(self.model, self.t, symbolic=self.symbolic)

    def __repr__(self) -> str:
        comments = [f"# {line}" for line in self.message.splitlines()]
        return "\n".join([*comments, self.to_code()])


class Gap(NamedTuple):
    """A part of a search that was left undecided.

    Parameters
    ----------
    model : Model
        As it was given.
    t : int
        The first step that is not covered.
    reason : str
        Such as the budget that it would pass.
    """

    model: Model
    t: int
    reason: str


@dataclass(frozen=True, repr=False)
class ClaimReport:
    """What a search found, and exactly what it covered. It is true only if the claim `holds`.

    Parameters
    ----------
    counterexample : Counterexample or None
        The first in order of size. The search stops there.
    gaps : tuple of Gap
        What was left undecided, for the budget or because no proof covers it.
    covered : tuple of Model
        The models on which the claim was proved for all that was asked.
    n_models : int
        How many models were given.
    t : int
        The last step. The first is 0.
    lam, delta : "all", tuple of Fraction, or None
        The values that were asked for; None is each model's own.
    symbolic : bool
        Whether the claim could not be run on numbers, and was judged as a statement about polynomials.
    """

    counterexample: Counterexample | None
    gaps: tuple[Gap, ...]
    covered: tuple[Model, ...]
    n_models: int
    t: int
    lam: Choice
    delta: Choice
    symbolic: bool

    @property
    def holds(self) -> bool:
        """Whether the claim was proved on every model, with no gap."""
        return self.counterexample is None and not self.gaps

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        extent = f"{values_text(self.lam, self.delta)}, at t = 0 to {self.t}"
        if self.holds:
            lines = [f"The claim holds (exact) on {models_text(self.covered)}, {extent}."]
        elif case := self.counterexample:
            where = f"{case.model.n_vertices} vertices at {case_text(case.model, case.t)}"
            lines = [f"The claim is false (exact) on {where}:", "", str(case), ""]
        else:
            lines = ["The claim is not proved: no counterexample was found, but the search has gaps."]
        if not self.holds:
            lines.append(f"It was proved on {len(self.covered):,} of {self.n_models:,} models, {extent}.")
        if self.symbolic:
            lines.append(
                "It cannot be run on numbers, so it was judged as a statement about polynomials in λ."
            )
        return "\n".join([*lines, *gap_lines(self.gaps)])


class ClaimError(RuntimeError):
    """A claim raised an error other than a failed assertion, so it is neither true nor false there.

    Parameters
    ----------
    model : Model
        The model that it was given.
    t : int
        The step.
    description : str
        The type and the message of the error.
    """

    def __init__(self, model: Model, t: int, description: str) -> None:
        super().__init__(model, t, description)
        self.model, self.t, self.description = model, t, description

    def __str__(self) -> str:
        return f"the claim raised {self.description}\n\non this solution:\n\n{_case_code(self.model, self.t)}"

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...], dict[str, list[str]]]:
        """Pickle drops the cause, so from another process its traceback comes as a note."""
        notes = ["".join(traceback.format_exception(self.__cause__))] if self.__cause__ else []
        return type(self), self.args, {"__notes__": getattr(self, "__notes__", notes)}


def values_text(lam: Choice, delta: Choice) -> str:
    """Write for which λ and Δ a verdict holds."""

    def text(symbol: str, choice: Choice) -> str:
        if choice is None:
            return f"each model's own {symbol}"
        return f"all {symbol}" if choice == "all" else f"{symbol} = {', '.join(map(str, choice))}"

    return f"for {text('λ', lam)} and {text('Δ', delta)}"


def case_text(model: Model, t: int) -> str:
    """Write the step and the values at which something fails."""
    return f"t = {t}, λ = {model.lam}, Δ = {model.delta}"


def models_text(models: Iterable[Model]) -> str:
    """Write how many models there are, and of which sizes."""
    sizes = sorted(model.n_vertices for model in models)
    count = "1 model" if len(sizes) == 1 else f"all {len(sizes):,} models"
    return f"{count} of {sizes[0]}{f' to {sizes[-1]}' if sizes[-1] > sizes[0] else ''} vertices"


def gap_lines(gaps: Iterable[Gap]) -> list[str]:
    """Write a line for each reason and first step."""
    counts = sorted(Counter((gap.reason, gap.t) for gap in gaps).items())
    return [f"Not covered from t = {t} on {counted(n, 'model')}: {reason}." for (reason, t), n in counts]


def budget_reason(error: BudgetExceeded | MemoryError) -> str:
    """Return the reason for a gap."""
    limit = error.limit if isinstance(error, BudgetExceeded) else "all the memory"
    return f"skipped, as a solution needs more than {limit or 'the solver allows'}"


def model_code(model: Model) -> str:
    """Return source that binds `model`. A vertex whose name has no source must not hide a finding."""
    try:
        return model.to_code()
    except InputTypeError:
        return f"# model is {printable(repr(model))}"


def _case_code(model: Model, t: int, *, symbolic: bool = False) -> str:
    names, solved = ("solve, symbolic", "symbolic.with_symbol(model)") if symbolic else ("solve", "model")
    return f"{model_code(model)}\n\nfrom pcl_theory import {names}\nsolution = solve({solved}, {t})"
