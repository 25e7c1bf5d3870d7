"""The cases that the paper leaves open, and the variants that we add."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal, get_args

from pcl_theory.problem.errors import InputValueError


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A choice for each case that the paper leaves open. The defaults are the paper's model.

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

    Examples
    --------
    >>> Rules(ties="first")
    Rules(ties='first', energy='after', reanimation='territory', teams='rivals')
    """

    ties: Literal["nobody", "first"] = field(default="nobody", metadata={"help": "Who owns a tied vertex."})
    energy: Literal["after", "before"] = field(
        default="after", metadata={"help": "Judge ownership after or before the arrivals count."}
    )
    reanimation: Literal["territory", "home"] = field(
        default="territory", metadata={"help": "Where an exhausted particle jumps."}
    )
    teams: Literal["rivals", "shared"] = field(
        default="rivals", metadata={"help": "Whether team-mates compete or share their counts."}
    )

    def __post_init__(self) -> None:
        for name, values in CHOICES.items():
            if getattr(self, name) not in values:
                choices = " or ".join(map(repr, values))
                raise InputValueError(f"{name} must be {choices}, not {getattr(self, name)!r}")

    @classmethod
    def all(cls) -> tuple["Rules", ...]:
        """Return every combination of the rules.

        Returns
        -------
        tuple of Rules
            The default comes first.
        """
        combinations = itertools.product(*CHOICES.values())
        return tuple(cls(**dict(zip(CHOICES, values, strict=True))) for values in combinations)


CHOICES: Mapping[str, tuple] = {rule.name: get_args(rule.type) for rule in fields(Rules)}
"""The values of each rule, the default first."""
