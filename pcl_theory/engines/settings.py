"""How a solution was asked for, and so the kind of its laws."""

from dataclasses import dataclass, field
from typing import Literal

from pcl_theory.answers.kinds import Kind
from pcl_theory.engines.thinning import Thinning, keep_heaviest, resampler
from pcl_theory.problem.model import Model
from pcl_theory.runtime.budget import Budget
from pcl_theory.runtime.progress import Progress


@dataclass(frozen=True)
class Settings:
    """The options of `solve` and `estimate`."""

    budget: Budget
    arithmetic: Literal["exact", "float"] = "exact"
    keep: int | None = None
    symmetry: bool = False
    repeats: int | None = None
    """With `seed`, only for an estimate."""
    seed: int | None = None
    repeat: int | None = None
    """Which of an estimate's repeats this is."""
    threads: int = 1
    progress: Progress | None = field(default=None, repr=False)

    def kind(self, model: Model) -> Kind:
        """Return the kind of the laws; that of one repeat is "float" until it is thinned."""
        if self.repeats:
            return "estimated"
        if model.symbolic:
            return "symbolic"
        return "bounded" if self.keep and self.repeat is None else self.arithmetic

    def thinning(self, step: int) -> Thinning:
        """Return how a step is cut down to `keep` states. Draws depend on (seed, repeat, step) alone."""
        return keep_heaviest if self.repeat is None else resampler([step, self.repeat, self.seed or 0])
