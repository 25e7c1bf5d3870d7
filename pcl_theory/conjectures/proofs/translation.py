"""A claim in plain Python, as formulas about the encoding's `before` and `after`."""

import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from types import CellType, FunctionType, GeneratorType
from typing import Any, NamedTuple

import z3

from pcl_theory.conjectures.proofs.branches import Branches
from pcl_theory.conjectures.proofs.claims import Claim
from pcl_theory.conjectures.proofs.effort import Effort
from pcl_theory.conjectures.proofs.encoding import Encoding
from pcl_theory.conjectures.proofs.invariants import well_formed
from pcl_theory.conjectures.proofs.isolation import Isolation
from pcl_theory.conjectures.proofs.terms import Extreme, Term
from pcl_theory.conjectures.proofs.unknown_state import UnknownState

Part = Callable[[], Iterator[Any]]
"""Makes anew what a generator expression yields for one item of its first loop."""

# A claim has no `iter`, so nothing but the loop itself can hold one of these.
_SEQUENCES: tuple[Any, ...] = ((), [], range(0), set(), {}, {}.items(), {}.values())
_OWN_ITERATORS = {type(iter(each)) for each in _SEQUENCES}


class Translation(NamedTuple):
    """Where a claim is known to hold, and to fail. If those are not all, the `obstacle` says why."""

    holds: z3.BoolRef
    fails: z3.BoolRef
    obstacle: str


def translate(claim: Claim, encoding: Encoding, effort: Effort) -> Translation:
    """Return the formulas of a claim. One about a single state is about `after`."""
    variables = [encoding.before, encoding.after] if claim.transition else [encoding.after]
    facts = [fact.formula for x in variables for fact in well_formed(encoding, x)]
    branches = Branches(encoding.all([encoding.parameters, *facts]), effort)
    isolation = _Loops(branches).isolation
    states = [UnknownState(encoding, x, branches, isolation) for x in variables]
    t = Term(branches, encoding.after.t)
    holds, fails = branches.truth(lambda: claim.judge(isolation.copy(claim.function), *states, t))
    return Translation(holds, fails, branches.obstacle)


class _Loops:
    """`all`, `any`, `sum`, `max` and `min`, with runs for each item in place of each combination of items."""

    def __init__(self, branches: Branches) -> None:
        self._branches = branches
        self.isolation = Isolation(
            {
                all: self._by_parts(all, functools.partial(self._quantified, all)),
                any: self._by_parts(any, functools.partial(self._quantified, any)),
                sum: self._by_parts(sum, self._sum),
                max: self._extreme(max, 1),
                min: self._extreme(min, -1),
            }
        )

    def _by_parts(self, plain: Callable[..., Any], merged: Callable[[Callable], Any]) -> Callable[..., Any]:
        def call(values: Any, *others: Any, **options: Any) -> Any:
            if others or options or not _is_fresh_expression(values):
                return plain(values, *others, **options)
            code, names, scope = values.gi_code, values.gi_frame.f_globals, dict(values.gi_frame.f_locals)
            reference = weakref.ref(values)
            del values
            if (named := reference()) is not None:  # the claim could see how much of it is used up
                return plain(named)

            def parts() -> list[Part]:
                cells = tuple(
                    CellType(scope[name]) if name in scope else CellType() for name in code.co_freevars
                )
                # Copies are read-only, so that no part depends on an earlier one.
                body, items = self.isolation.local((FunctionType(code, names, closure=cells), [*scope[".0"]]))
                return [lambda item=item: body(iter([item])) for item in items]  # type: ignore[misc]

            return merged(parts)

        return call

    def _quantified(self, quantifier: Callable[[Any], bool], parts: Callable[[], list[Part]]) -> bool:
        branches, decisive = self._branches, quantifier is any

        def endings() -> list[z3.BoolRef]:
            """Where the loop runs to its end, and where a part ends it."""
            truths = [branches.truth(lambda part=part: quantifier(part()) == decisive) for part in parts()]  # type: ignore[misc]
            stopped = z3.BoolVal(False, branches.context)
            for stops, goes_on in reversed(truths):
                stopped = z3.Or(stops, z3.And(goes_on, stopped))
            return [z3.And(*(goes_on for _, goes_on in truths), branches.context), stopped]

        return bool(branches.choose(branches.once(endings))) == decisive

    def _sum(self, parts: Callable[[], list[Part]]) -> Term:
        branches = self._branches

        def total() -> tuple[Term, z3.BoolRef]:
            """The sum, and where each of its parts is known."""
            result = zero = Term.of(branches, 0)
            known = []
            for part in parts():
                outcomes = branches.outcomes(lambda part=part: zero + sum(part()))  # type: ignore[misc]
                result += functools.reduce(lambda rest, case: case[1].where(case[0], rest), outcomes, zero)
                known.append(z3.Or(*(condition for condition, _ in outcomes), branches.context))
            return result, z3.And(*known, branches.context)

        result, known = branches.once(total)
        branches.choose([known])
        return result

    def _extreme(self, plain: Callable[..., Any], sign: int) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            values = list(arguments[0] if len(arguments) == 1 else arguments)
            kinds = set(map(type, values))
            if "key" in options or bool in kinds or not kinds & {Term, Extreme}:  # `is` can tell True from 1
                return plain(values, **options)
            return Extreme([Term.of(self._branches, value) for value in values], sign)

        return call


def _is_fresh_expression(values: Any) -> bool:
    """Whether it is a generator expression over a sequence, and has not started."""
    if not isinstance(values, GeneratorType) or inspect.getgeneratorstate(values) != inspect.GEN_CREATED:
        return False
    return type(inspect.getgeneratorlocals(values).get(".0")) in _OWN_ITERATORS
