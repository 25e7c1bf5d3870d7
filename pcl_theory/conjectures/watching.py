"""What a claim is handed: a solution that notes whatever could make its verdict depend on λ or Δ.

One run stands for a whole regime of Δ only if it read neither Δ nor an energy. It stands for every λ only
away from the points where two polynomials that it compared happen to meet.
"""

import dataclasses
import numbers
import sys
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, TypeVar

import sympy

from pcl_theory.answers.arrays import StateArrays
from pcl_theory.answers.distribution import Distribution
from pcl_theory.answers.questions import Question, VertexCounts
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_fraction
from pcl_theory.solver.solution import Solution
from pcl_theory.symbolic import evaluate

M = TypeVar("M", bound=Model)


@dataclasses.dataclass
class Notes:
    """What a claim has relied on."""

    read_delta: bool = False
    read_energies: bool = False
    nonzero: list[sympy.Poly] = dataclasses.field(default_factory=list)
    """Polynomials that it may have taken to be other than 0."""
    compare_at: Fraction | None = None
    """If given, polynomials are equal when their values at this λ are."""


_NOTES: ContextVar[Notes] = ContextVar("notes")


@contextmanager
def noting(notes: Notes) -> Iterator[None]:
    """Write to `notes` during a ``with`` block."""
    token = _NOTES.set(notes)
    try:
        yield
    finally:
        _NOTES.reset(token)


def _notes() -> Notes:
    return _NOTES.get(None) or Notes()


class ClaimModel(Model):
    """A model that notes when its Δ is read, as `replace` and `solve` do too."""

    @property
    def delta(self) -> Fraction:  # type: ignore[override]
        _notes().read_delta = True
        return vars(self)["delta"]

    # Printing a model, or keeping something under it as a key, tells a claim nothing about Δ.
    def __repr__(self) -> str:
        return repr(recast(self, Model))

    def __hash__(self) -> int:
        return hash(recast(self, Model))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ClaimModel):
            return recast(self, Model) == recast(other, Model)
        return super().__eq__(other)


class SolverModel(Model):
    """The model that is solved. A claim meets it as ``state.model``, so only readers outside are noted."""

    @property
    def delta(self) -> Fraction:  # type: ignore[override]
        if not sys._getframe(1).f_globals.get("__name__", "").startswith("pcl_theory."):
            _notes().read_delta = True
        return vars(self)["delta"]


def recast(model: Model, kind: type[M], **changes: object) -> M:
    """Return the model as one of another class, quickly: `changes` to λ and Δ are not checked."""
    changed = object.__new__(kind)
    vars(changed).update(vars(model), **changes)
    return changed


class Poly(sympy.Poly):
    """A polynomial that notes its comparisons. Arithmetic keeps the class, and it prints as sympy's does."""

    __slots__ = ()
    __hash__ = sympy.Poly.__hash__

    def __mul__(self, other: object) -> sympy.Poly:
        """A mean is made of these. Sympy would parse the number as an expression, ten times as slowly."""
        if isinstance(other, int | Fraction) and self.domain.is_QQ:
            return self.per(self.rep.mul_ground(sympy.QQ(other.numerator, other.denominator)))
        return super().__mul__(other)

    def __truediv__(self, other: object) -> sympy.Poly | sympy.Expr:
        """Sympy would give an expression, whose comparisons are not noted."""
        if isinstance(other, int | Fraction):
            return self * (1 / Fraction(other))
        return super().__truediv__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __eq__(self, other: object) -> bool:
        if isinstance(other, float):
            other = as_fraction(other)
        if not isinstance(other, numbers.Rational | sympy.Poly | sympy.Expr):
            return False
        difference, notes = self - other, _notes()
        if not (isinstance(difference, sympy.Poly) and difference.is_univariate):
            return False
        if difference.domain not in (sympy.ZZ, sympy.QQ):
            return False
        if difference.is_zero:  # sympy tells whole coefficients from equal fractions
            return True
        if notes.compare_at is not None:
            return evaluate(difference, notes.compare_at) == 0
        notes.nonzero.append(difference)
        return False


class ClaimSolution(Solution):
    """Passes questions on to `source`, unless the symbolic solution `polynomials` has their answers."""

    def __init__(self, source: Solution, polynomials: Solution | None, vertices: set[Question]) -> None:
        initial = dataclasses.replace(source.initial, model=recast(source.model, ClaimModel))
        super().__init__(initial, source.t, source._settings)
        self._source, self._polynomials = source, polynomials
        # The vertices that the claim has asked about on this graph. It will again, and one pass serves all.
        self._vertices = vertices

    def _ask(self, asked: Sequence[Question]) -> list[Any]:
        notes, answers = _notes(), super()._ask(asked)
        notes.read_energies |= any(question.reads.energies for question in asked)
        # The paper's probabilities are positive inside (0, 1), or 0 throughout; a variant's need not be.
        if self.model.dynamics is not None and self.model.symbolic:
            notes.nonzero += [p for law in answers if isinstance(law, Distribution) for p in law.values()]
        return answers

    def _compute(self, asked: Sequence[Question]) -> list[Any]:
        if self._polynomials is not None and not any(question.reads.energies for question in asked):
            known = [self._polynomials._answers.get(self.t, question) for question in asked]
            if None not in known:
                return [evaluate(law, self.model.lam) for law in known]
        source = self._source.at(self.t)
        if any(isinstance(question, VertexCounts) for question in asked):
            self._vertices.update(question for question in asked if isinstance(question, VertexCounts))
            source._ask(sorted(self._vertices, key=repr))
        return list(map(_with_noting_polynomials, source._ask(asked)))

    def _certain(self, value: Hashable) -> Distribution:
        return _with_noting_polynomials(self._source._certain(value))

    def _example(self) -> StateArrays | None:
        return self._source.at(self.t)._example()


def _with_noting_polynomials(answer: Any) -> Any:
    if not (isinstance(answer, Distribution) and answer.kind == "symbolic"):
        return answer
    return Distribution({value: Poly.new(p.rep, *p.gens) for value, p in answer.items()}, "symbolic")
