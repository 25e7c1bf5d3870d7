"""Realistic wrong simulators. Each gets one thing wrong, which its docstring names."""

from dataclasses import replace

import numpy as np

from benchmarks.gallery.batch import Array, Batch, normalised
from pcl_theory import Rules


class Wrong(Batch):
    """A simulator whose fault shows under the rule set `shown_by`."""

    shown_by = Rules()


class OneAfterAnother(Wrong):
    """particles move one after another"""

    def step(self) -> None:
        for k in self.particles:
            self.sites[:, k] = self.choose(k, self.owners(), self.draws()[:, k])
            self.visit(k)
            self.fix_labels()
            self.recharge(k, self.owners()[self.runs, self.sites[:, k]] == self.columns[k])


class LambdaSwapped(Wrong):
    """λ swapped with 1 − λ"""

    def prepare(self) -> None:
        self.lam = 1 - self.lam


class LambdaOff(Wrong):
    """λ too high by 0.05"""

    def prepare(self) -> None:
        self.lam = min(1, self.lam + 0.05)


class LambdaSlightlyOff(Wrong):
    """λ too low by 0.05, only between 0.1 and 0.9"""

    def prepare(self) -> None:
        self.lam -= 0.05 * (0.1 < self.lam < 0.9)


class WeightsIgnored(Wrong):
    """weights ignored"""

    def prepare(self) -> None:
        self.weights = np.sign(self.weights)


class LoopsDoubled(Wrong):
    """a loop counts twice"""

    def prepare(self) -> None:
        self.weights += np.diag(self.weights.diagonal())


class CountsForLevels(Wrong):
    """counts in place of levels"""

    def levels(self, k: int) -> Array:
        return self.counts[:, :, self.columns[k]]


class StaleLevels(Wrong):
    """levels are one step old"""

    def prepare(self) -> None:
        self.old: dict[int, Array] = {}

    def levels(self, k: int) -> Array:
        stale, self.old[k] = self.old.get(k), super().levels(k)
        return self.old[k] if stale is None else stale


class BothWays(Wrong):
    """arcs are walked both ways"""

    def prepare(self) -> None:
        self.weights = np.maximum(self.weights, self.weights.T)


class UnweightedFallback(Wrong):
    """a zero denominator falls back on an unweighted row"""

    def fallback(self, row: Array) -> Array:
        return np.sign(row)


class MixedBeforeNormalising(Wrong):
    """the preferential row is not normalised on its own"""

    def mix(self, pull: Array, row: Array) -> Array:
        return normalised(self.lam * pull + (1 - self.lam) * row)


class FloatEnergy(Wrong):
    """energy in floats"""

    def prepare(self) -> None:
        self.energy, self.delta, self.full = self.energy / self.full, self.delta / self.full, 1.0


class NoClamp(Wrong):
    """no clamp"""

    def clamp(self, energy: Array) -> Array:
        return energy


class NoCeiling(Wrong):
    """no clamp at ωmax"""

    def clamp(self, energy: Array) -> Array:
        return energy.clip(min=0)


class NoFloor(Wrong):
    """no clamp at ωmin, under `teams="shared"`"""

    shown_by = Rules(teams="shared")

    def clamp(self, energy: Array) -> Array:
        return energy.clip(max=self.full)


class FullAtStart(Wrong):
    """E(0) = ωmax"""

    def prepare(self) -> None:
        self.energy[:] = self.full


class StartByClasses(Wrong):
    """E(0) divides by the classes, not the particles"""

    def prepare(self) -> None:
        self.energy = np.full(self.energy.shape, self.full / len(self.model.classes))


class StartNotCounted(Wrong):
    """the start is not counted as a visit"""

    def start(self) -> None:
        self.fix_labels()


class TiesToFirst(Wrong):
    """ties go to the first particle"""

    def prepare(self) -> None:
        self.rules = replace(self.rules, ties="first")


class MajorityOwns(Wrong):
    """owning takes a level above 1/2"""

    def owners(self) -> Array:
        return np.where(2 * self.counts.max(axis=2) > self.counts.sum(axis=2), super().owners(), -1)


class EnergyTooEarly(Wrong):
    """ownership judged before the arrivals count"""

    def judged(self, before: Array) -> Array:
        return before


class JumpsHome(Wrong):
    """jumps go home"""

    def territory(self, k: int, owners: Array) -> Array:
        return self.home(k)


class JumpsByLevel(Wrong):
    """jumps favour vertices with a high level"""

    def territory(self, k: int, owners: Array) -> Array:
        return super().territory(k, owners) * self.levels(k)


class FullRecharge(Wrong):
    """a full recharge on a jump"""

    def recharge(self, k: int, owns: Array) -> None:
        jumped = self.exhausted[:, k].copy()
        super().recharge(k, owns)
        self.energy[jumped, k], self.exhausted[jumped, k] = self.full, False


class JumpAlwaysGains(Wrong):
    """a jump gains energy even if rivals take the vertex, under `teams="shared"`"""

    shown_by = Rules(teams="shared")

    def recharge(self, k: int, owns: Array) -> None:
        super().recharge(k, owns | self.exhausted[:, k])


class JumpNotCounted(Wrong):
    """a jump is not counted as a visit"""

    def visit(self, k: int) -> None:
        self.counts[self.runs, self.sites[:, k], self.columns[k]] += ~self.exhausted[:, k]


class LabelsCaptured(Wrong):
    """labelled vertices can be captured"""

    def start(self) -> None:
        super().start()
        Batch.fix_labels(self)

    def fix_labels(self) -> None:
        pass


class SharedRandomNumber(Wrong):
    """one random number shared by the particles"""

    def draws(self) -> Array:
        return super().draws()[:, [0] * len(self.particles)]


class TwinThreads(Wrong):
    """two threads get the same seed"""

    def draws(self) -> Array:
        return super().draws()[self.runs % max(1, len(self.runs) // 2)]


class CountsInBytes(Wrong):
    """counts overflow at 256"""

    def prepare(self) -> None:
        self.counts = self.counts.astype(np.uint8)


class TiesToLast(Wrong):
    """ties go to the last particle, under `ties="first"`"""

    shown_by = Rules(ties="first")

    def owners(self) -> Array:
        return self.model.n_columns - 1 - self.counts[:, :, ::-1].argmax(axis=2)


class CaptainsHome(Wrong):
    """jumps go to the team's first home, under `teams="shared"`, `reanimation="home"`"""

    shown_by = Rules(teams="shared", reanimation="home")

    def home(self, k: int) -> Array:
        return super().home(self.columns.index(self.columns[k]))


class LevelsFreezeAt20(Wrong):
    """levels freeze at step 20"""

    last = 20

    def prepare(self) -> None:
        self.kept: dict[int, Array] = {}

    def levels(self, k: int) -> Array:
        if self.t <= self.last:
            self.kept[k] = super().levels(k)
        return self.kept[k]


class LevelsFreezeAt40(LevelsFreezeAt20, Wrong):
    """levels freeze at step 40"""

    last = 40


class LevelsFreezeAt60(LevelsFreezeAt20, Wrong):
    """levels freeze at step 60"""

    last = 60


class LevelsFreezeAt256(LevelsFreezeAt20, Wrong):
    """levels freeze at step 256"""

    last = 256


class LevelsRestart(Wrong):
    """levels start afresh at step 60"""

    def levels(self, k: int) -> Array:
        if self.t < 60:
            return super().levels(k)
        if self.t == 60:
            self.forgotten = (self.counts - 1).clip(min=0)
        counts = self.counts - self.forgotten
        return counts[:, :, self.columns[k]] / counts.sum(axis=2)


class TerritoryFreezes(Wrong):
    """jumps go to the territory of step 100"""

    def territory(self, k: int, owners: Array) -> Array:
        if self.t <= 100:
            self.kept = owners
        return super().territory(k, self.kept)


GALLERY = Wrong.__subclasses__()
