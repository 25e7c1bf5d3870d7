"""A variant's local methods as the kernel calls them: compiled where Numba can, and else in Python."""

import ctypes
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from pcl_sim.engine.kernel import layout, tables
from pcl_sim.engine.kernel.translation import COMPILED_METHODS, compiled_method
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model

_AUTOMATON_STATES = 2**14
_MOST_ENERGY_BITS = 2**14


class EnergyAutomaton:
    """The energies that `recharge` has led to, and the steps between their codes. 0 is ωmin and 1 is E(0)."""

    def __init__(self, model: Model) -> None:
        self._model, self.next_codes = model, np.empty((_AUTOMATON_STATES, 2), np.int64)
        self._clear()

    def _clear(self) -> None:
        low, high = self._model.energy_range
        self.energies = [low, low + (high - low) / self._model.n_particles]
        self._codes = {energy: code for code, energy in enumerate(self.energies)}
        self.next_codes[:2] = layout.EMPTY

    def _code(self, energy: Fraction) -> int:
        code = self._codes.setdefault(energy, len(self.energies))
        if code == len(self.energies):
            self.energies.append(energy)
            self.next_codes[code : code + 1] = layout.EMPTY
        return code

    def next_code(self, code: int, owns: int) -> int:
        """Eq. 6: work out one step, and keep it if the table has room."""
        model, (low, high) = self._model, self._model.energy_range
        energy = min(max(model.local_rules.recharge(self.energies[code], bool(owns), model.delta), low), high)
        if energy.denominator.bit_length() > _MOST_ENERGY_BITS:
            raise InputValueError(
                f"{type(model.dynamics).__name__}.recharge leads to energies of nearly 5,000 digits, which "
                "is the limit; round them, as Fraction.limit_denominator does"
            )
        following = self.next_codes[code : code + 1, owns] = self._code(energy)
        return following

    def decoded(self, codes: np.ndarray) -> np.ndarray:
        """Return the energies of these codes, as an array of `Fraction`s."""
        return np.fromiter(self.energies, object)[codes]

    def make_room(self, *in_use: np.ndarray) -> None:
        """If the table is full, forget all but the energies of these codes, which are changed to suit."""
        if len(self.energies) > _AUTOMATON_STATES + 2 * sum(codes.size for codes in in_use):
            kept = list(map(self.decoded, in_use))
            self._clear()
            for codes, energies in zip(in_use, kept, strict=True):
                codes.flat[:] = list(map(self._code, energies.flat))


class MethodCalls:
    """The `layout.Methods` of one thread, and the Python that answers them. `check` raises what that did."""

    def __init__(self, model: Model) -> None:
        rules, rival = model.local_rules, int(model.n_columns > 1)
        first_wins, _, to_territory = tables.rule_flags(model.rules)
        self.automaton = EnergyAutomaton(model) if "recharge" in rules.replaced else None
        self._code = [compiled_method(rules, name) for name in COMPILED_METHODS]
        self._errors: list[BaseException] = []
        question, replaces_owns = np.zeros(3, np.int64), "owns" in rules.replaced
        functions = [rules.float_attraction, rules.owns, self.automaton and self.automaton.next_code]
        answers = _answers(functions, question, self._errors)
        next(answers)
        self._callback = ctypes.CFUNCTYPE(ctypes.c_double)(answers.__next__)
        self.arrays = layout.Methods(
            compiled=np.array([code.address if code else 0 for code in self._code], np.uint64),
            python=np.uint64(ctypes.cast(self._callback, ctypes.c_void_p).value or 0),
            question=question,
            shares=tables.shares_of(model) if "attraction" in rules.replaced else np.empty(0, np.uint64),
            pulls=np.empty((np.diff(model.adjacency.indptr).max(), 2)),
            next_codes=self.automaton.next_codes if self.automaton else np.empty((0, 2), np.int64),
            replaces_owns=replaces_owns,
            first_wins=first_wins,
            has_candidates=replaces_owns and to_territory,
            all_common=rules.owns(1, rival),
            unvisited_rival=rival,
            ranks=np.empty((model.n_vertices if replaces_owns else 0, 2), np.int64),
        )

    def check(self) -> None:
        """Raise the exception that a method, or Ctrl-C, raised while the kernel ran."""
        if self._errors:
            raise self._errors.pop()


def _answers(functions: list, question: np.ndarray, errors: list[BaseException]) -> Iterator[float]:
    """A generator resumes inside its ``try``. A function would meet Ctrl-C before that, and lose it."""
    try:
        yield 0.0
        while True:
            method, first, second = question.tolist()
            yield float(functions[method](first, second))
    except GeneratorExit:
        raise
    except BaseException as error:
        errors.append(error)
        question[0] = layout.FAILED
        yield 0.0
