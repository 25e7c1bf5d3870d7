"""The cases that the paper leaves open, and the variants that we add."""

import itertools
from dataclasses import dataclass

CHOICES = {
    "ties": ("nobody", "first"),
    "energy": ("after", "before"),
    "reanimation": ("territory", "home"),
    "teams": ("rivals", "shared"),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One of the sixteen rule sets. The defaults are the paper's model.

    Parameters
    ----------
    ties : {"nobody", "first"}
        Who owns a vertex whose largest count is tied: nobody, or the lowest-numbered column.
    energy : {"after", "before"}
        Whether the energy update (eq. 6) judges ownership after or before the arrivals are counted.
    reanimation : {"territory", "home"}
        Where an exhausted particle jumps: to any vertex it owns (eq. 5), or to its home.
    teams : {"rivals", "shared"}
        Whether each particle has its own column of counts, or each class has one.
    """

    ties: str = "nobody"
    energy: str = "after"
    reanimation: str = "territory"
    teams: str = "rivals"

    def __post_init__(self) -> None:
        for name, (default, other) in CHOICES.items():
            if getattr(self, name) not in (default, other):
                raise ValueError(f"{name} must be {default!r} or {other!r}, not {getattr(self, name)!r}")

    @classmethod
    def all(cls) -> tuple["Rules", ...]:
        """Return the sixteen rule sets, the default first."""
        combinations = itertools.product(*CHOICES.values())
        return tuple(cls(**dict(zip(CHOICES, values, strict=True))) for values in combinations)
