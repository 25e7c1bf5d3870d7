"""What a `Model` knows of a user's own dynamics. The equations are in `pcl_theory.chain.dynamics`."""

import numpy as np


class Variant:
    """A named variant of the model. Two are equal if they have the same class and equal attributes."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        mine, theirs = self._settings(), other._settings()
        return mine.keys() == theirs.keys() and all(_same(mine[name], theirs[name]) for name in mine)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        public = (f"{name}={value!r}" for name, value in self._settings().items() if not name.startswith("_"))
        return f"{type(self).__name__}({', '.join(public)})"

    def _settings(self) -> dict[str, object]:
        return vars(self)


def _same(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(np.asarray(first), np.asarray(second))
    return first is second or bool(first == second)
