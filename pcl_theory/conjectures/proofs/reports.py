"""What `prove` returns."""

import textwrap
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pcl_theory.answers.state import State
from pcl_theory.conjectures.reports import case_text, model_code, values_text
from pcl_theory.conjectures.scope import Choice
from pcl_theory.display.text import counted, printable, short_number
from pcl_theory.problem.model import Model
from pcl_theory.statements.verdicts import Witness


@dataclass(frozen=True, repr=False)
class FailingRun(Witness):
    """A run of the readable chain, at whose last step a claim is false. It prints as code that rebuilds it.

    Parameters
    ----------
    trajectory : tuple of State
        X(0), ..., X(t).
    probability : Fraction
        The exact probability of this one run (eq. 26).
    """

    @property
    def model(self) -> Model:
        """The model of the run, with numbers for λ and Δ."""
        return self.trajectory[0].model

    @property
    def t(self) -> int:
        """The step at which the claim fails."""
        return len(self.trajectory) - 1

    def to_code(self) -> str:
        """Return Python source that rebuilds the run.

        Returns
        -------
        str
            It binds the names `model` and `trajectory`.
        """
        sites = [state.sites for state in self.trajectory[1:]]
        moves = textwrap.fill(f"moves = {sites}", 100, subsequent_indent="    ")
        return (
            f"{model_code(self.model)}\n\nfrom pcl_theory import chain\n{moves}\n"
            "trajectory = [chain.initial_state(model)]\n"
            "for sites in moves:\n    trajectory.append(chain.advance(trajectory[-1], sites))"
        )

    def __repr__(self) -> str:
        return self.to_code()

    __str__ = __repr__


class FailedStep(NamedTuple):
    """A possible step that meets every invariant, and breaks the claim. Perhaps no run reaches it.

    Parameters
    ----------
    before, after : State
        The two states.
    t : int
        The step of `after`.
    """

    before: State
    after: State
    t: int


@dataclass(frozen=True, repr=False)
class Proof:
    """The verdict on a claim about every step. It is true only if the claim is proved.

    Parameters
    ----------
    verdict : {"proved", "refuted", "unknown"}
        Only induction gives "proved".
    lam, delta : "all", tuple of Fraction, or None
        The values that were asked for; None is each model's own.
    n_models, n_proved : int
        How many models were given, and on how many of them the claim is proved.
    method : str
        The kind of induction, if the claim is proved.
    invariants : tuple of str
        The helper invariants and lemmas that induction could assume. Each was proved first.
    unproved_lemmas : tuple of int
        The indices of the lemmas that were not proved on some model, and so not used there.
    counterexample : FailingRun, optional
        If the claim is refuted.
    model : Model, optional
        If the claim is not proved, the model that the next three are about.
    holds_to : int, optional
        The claim holds at every step up to this one, for all that was asked. None if no step is covered.
    failed_step : FailedStep, optional
        Where induction failed. A lemma that rules out its `before` may complete the proof.
    reason : str
        Why the verdict is "unknown".
    """

    verdict: Literal["proved", "refuted", "unknown"]
    lam: Choice
    delta: Choice
    n_models: int = 1
    n_proved: int = 0
    method: str = ""
    invariants: tuple[str, ...] = ()
    unproved_lemmas: tuple[int, ...] = ()
    counterexample: FailingRun | None = None
    model: Model | None = None
    holds_to: int | None = None
    failed_step: FailedStep | None = None
    reason: str = ""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        extent = values_text(self.lam, self.delta)
        lines, shown = [], []
        if self:
            lines += [f"Proved for all t on {counted(self.n_models, 'model')}, {extent}, by {self.method}."]
            lines += ["These invariants were proved first:", *(f"- {name}" for name in self.invariants)]
        elif run := self.counterexample:
            where = case_text(run.model, run.t)
            lines.append(f"Refuted at {where}, by a run of probability {short_number(run.probability)}.")
            shown = ["", run.to_code()]
        else:
            lines.append(f"Unknown: {self.reason}.")
        if not self and self.n_models > 1:
            lines.append(
                f"That is on {self.model}. It is proved on {self.n_proved:,} of {self.n_models:,} models."
            )
        if self.holds_to is not None:
            lines.append(f"It holds up to t = {self.holds_to}, {extent}.")
        if step := self.failed_step:
            where = case_text(step.after.model, step.t)
            lines.append(f"Induction fails on this step to {where}, which perhaps no run reaches:")
            lines += [f"  from {step.before}", f"  to   {step.after}"]
        lines += [
            f"lemmas[{n}] was not proved, and not used; prove it alone to see why."
            for n in self.unproved_lemmas
        ]
        return "\n".join([*map(printable, lines), *shown])
