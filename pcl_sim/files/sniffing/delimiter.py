"""Which character separates the cells."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from pcl_sim.files.numerals import is_number
from pcl_sim.files.rows import SPACES

_QUOTED = re.compile(r'"[^"]*"')


def find_delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that splits the most of these lines alike; spaces if there is no other.

    >>> find_delimiter(["a title, of sorts", "a;b;0,5", "b;c;1"]), find_delimiter(["a b 0,5"])
    (';', ' ')
    """
    lines = [_QUOTED.sub("_", line) for line in lines]
    scores = {}
    for delimiter in "\t;,|":
        counts = [line.count(delimiter) for line in lines if delimiter in line]
        if 2 * len(counts) > len(lines) or all(delimiter in line for line in lines[-2:]):
            scores[delimiter] = max(Counter(counts).values(), default=0)
    if "," in scores and _only_decimal_commas(lines):
        del scores[","]
    best = max(scores, key=scores.__getitem__, default=SPACES)
    return SPACES if best == "\t" and _tabs_among_spaces(lines) else best


def _only_decimal_commas(lines: Sequence[str]) -> bool:
    """Whether the lines are like "a b 0,5", whose commas delimit nothing."""
    rows = [line.split() for line in lines if "," in line]
    numbers = all(
        is_number(word) and word[0] != "," != word[-1] for row in rows for word in row if "," in word
    )
    return numbers and all(len(row) > 2 for row in rows)


def _tabs_among_spaces(lines: Sequence[str]) -> bool:
    """Whether some lines have spaces where the others have tabs."""
    table = list(itertools.dropwhile(lambda line: "\t" not in line, lines))
    tabbed = [line for line in table if "\t" in line]
    words = [line.split() for line in table]
    if len(set(map(len, words))) == 1 and all(map(is_number, itertools.chain.from_iterable(words))):
        return any(re.search(r"\S +\S", line) for line in table)
    return len(tabbed) < len(table) and all(line.split() == line.split("\t") for line in tabbed)
