"""Which of a law's values a user asks for. One that the law cannot have is refused."""

import contextlib
import functools
import numbers
import reprlib
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from pcl_theory.answers.values import is_truth_value, read_floats
from pcl_theory.display.text import UNDECIDED
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.numbers import as_fraction


@dataclass(frozen=True, eq=False)
class Lookup:
    """The values of a law, or the entries at one place of its tuples. The rest is as in `Distribution`."""

    values: Collection[Any]
    classes: Sequence[Hashable] | None = None
    vertices: Sequence[Hashable] | None = None
    names: Sequence[Sequence[Hashable]] = ()
    width: int | None = None

    @functools.cached_property
    def has_truth_values(self) -> bool:
        """Whether True or False can be a value."""
        return any(map(is_truth_value, (*self.values, *(self.classes or ()))))

    def matches(self, asked: Hashable) -> list[Any]:
        """Return the values that a user means: one or none, unless several floats stand for one number."""
        value = self.meant(asked)
        exact = read_floats(value)
        found = [value, exact, *self._floats_by_meaning.get(exact, ())]
        return [each for each in dict.fromkeys(found) if each in self.values]

    def meant(self, asked: Any) -> Any:
        """Return the value that a user asks for: 0.2 or "1/5" is the level 1/5, and "undecided" is None."""
        self._check_form(asked)
        if asked is None or asked in self.values or asked in (self.classes or self.vertices or ()):
            return asked
        if isinstance(asked, str) and asked == UNDECIDED:
            return None
        if self.classes is not None:
            raise InputValueError(f"unknown class {asked!r}; the classes are {_listed(self.classes)}")
        if isinstance(asked, tuple) and _has_words(asked) and len(self._places) == len(asked):
            return tuple(map(Lookup.meant, self._places, asked))
        return self._meant_by_text(asked) if isinstance(asked, str) else read_floats(asked)

    def _check_form(self, asked: Any) -> None:
        if is_truth_value(asked) and self.values and not self.has_truth_values:
            raise InputValueError(
                f"this law has values such as {next(iter(self.values))!r}, not True and False; for the "
                "probability that the value is 2, write law.prob(2) or law.prob(lambda x: x == 2), not "
                "law.prob(law == 2)"
            )
        if self.vertices is not None and asked not in self.values and asked not in self.vertices:
            raise InputValueError(
                f"unknown vertex {asked!r}; the graph's vertices are {_listed(self.vertices)}"
            )
        if self.width is not None and not (isinstance(asked, tuple) and len(asked) == self.width):
            raise InputValueError(f"each value of this law is a tuple of length {self.width}, not {asked!r}")

    def _meant_by_text(self, text: str) -> Any:
        if all(isinstance(value, numbers.Real) for value in self.values):
            with contextlib.suppress(InputValueError):
                return as_fraction(text)
        elif any(isinstance(value, str) for value in self.values):
            # A user's function that gave nothing but classes, or vertices, is taken to give those alone.
            fitting = [own for own in self.names if {None, *own}.issuperset(self.values)]
            if fitting and not any(text in own for own in fitting):
                raise InputValueError(
                    f"unknown name {text!r}; this law's are among {_listed(fitting[0])}. If your function "
                    f"can give it too, ask for law.prob(lambda x: ...)"
                )
        return text

    @functools.cached_property
    def _places(self) -> list["Lookup"]:
        """One for each place, if the values are tuples of one length."""
        lengths = {len(value) if isinstance(value, tuple) else 0 for value in self.values}
        if len(lengths) != 1 or 0 in lengths:
            return []
        return [Lookup(dict.fromkeys(own), names=self.names) for own in zip(*self.values, strict=True)]

    @functools.cached_property
    def _floats_by_meaning(self) -> dict[Any, list[Any]]:
        found: dict[Any, list[Any]] = {}
        for value in self.values:
            if (exact := read_floats(value)) is not value:
                found.setdefault(exact, []).append(value)
        return found


def _has_words(asked: Any) -> bool:
    if isinstance(asked, tuple):
        return any(map(_has_words, asked))
    return isinstance(asked, str) or is_truth_value(asked)


def _listed(names: Sequence[Hashable]) -> str:
    return reprlib.repr(list(names[:7]))
