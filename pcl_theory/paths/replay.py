"""Recorded runs, replayed from their positions: each move beside the options that it was drawn from."""

import bisect
import functools
import itertools
import random
import reprlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pcl_theory.answers.state import State
from pcl_theory.chain import advance, initial_state, move_law
from pcl_theory.chain.equations import judged_counts
from pcl_theory.problem.checks import check_progress, require_model
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.support import Support
from pcl_theory.runtime.progress import Progress

Run = Sequence[tuple[int, ...]]
"""For each step from 0, the index of each particle's vertex."""

_OPTIONS_AT_ONCE = 2**16
_MOST_JUMP_OPTIONS = 32
_LEAST = 1e-250
_PAPER = Support(
    "the quick replay",
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),
)


class ImpossibleRun(InputValueError):
    """A run has probability 0; its `step` is the first that shows it."""

    step = 0


@dataclass(frozen=True)
class Moves:
    """Moves in the order of their runs, steps and particles, and the options of all of them, end to end.

    An option's probability is λ `preferential` + (1 − λ) `random` (eq. 1). The two are equal for a jump, and
    for a variant whose λ may enter otherwise. A jump into a large territory lists only the vertex taken and a
    random few of the others; given those, each is still as likely as the next.
    """

    # For each move:
    run: np.ndarray
    step: np.ndarray
    particle: np.ndarray
    previous: np.ndarray  # where it was a step earlier
    site: np.ndarray
    jump: np.ndarray
    first: np.ndarray  # the place of its first option
    taken: np.ndarray  # and of the one that it took
    # For each option:
    move: np.ndarray
    vertex: np.ndarray
    weight: np.ndarray
    level: np.ndarray
    total: np.ndarray  # the vertex's counts, summed; 1 on a labelled one
    random: np.ndarray
    preferential: np.ndarray

    def probabilities(self, lam: Fraction) -> np.ndarray:
        """Return the probability of each option (eq. 1)."""
        return float(lam) * self.preferential + float(1 - lam) * self.random


def as_runs(model: Model, positions: Any) -> list[Run]:
    """Return the one or several runs that a user gave, as States or as tuples of vertex names."""
    require_model(model)
    given = _listed(positions, "positions")
    try:
        _as_sites(model, given[0], "")
    except InputValueError:
        if _is_series(given[0]):
            given[0] = _listed(given[0], "run 0")
            if isinstance(given[0][0], State) or _is_series(given[0][0]):
                runs = (_listed(run, f"run {number}") for number, run in enumerate(given))
                return [_as_run(model, run, f"run {number}, ") for number, run in enumerate(runs)]
    return [_as_run(model, given, "")]


def replay(model: Model, runs: Sequence[Run], progress: Progress | None = None) -> Iterator[Moves]:
    """Yield the moves of the runs, some thousands at a time, or raise `ImpossibleRun`."""
    check_progress(progress)
    listed: list[tuple] = []
    size, done, steps = 0, 0, sum(len(run) - 1 for run in runs)
    generator = random.Random("the options of a jump")  # a stream that no simulator has used

    def impossible(step: int, cause: str) -> ImpossibleRun:
        error = ImpossibleRun(f"{step_name(runs, number, step)}: {cause}")
        error.step = step
        return error

    for number, run in enumerate(runs):
        if run[0] != model.starts:
            right, found = (tuple(model.vertices[i] for i in sites) for sites in (model.starts, run[0]))
            raise impossible(0, f"start (eq. 12): expected the positions {right}, found {found}")
        walk = _PaperWalk(model, generator) if _PAPER.covers(model) else _ChainWalk(model)
        for step, (sites, arrivals) in enumerate(itertools.pairwise(run), 1):
            moves = zip(run[max(0, step - 2)], sites, arrivals, walk.exhausted, strict=True)
            for particle, (previous, site, arrival, jumps) in enumerate(moves):
                if (options := walk.options(particle, site, arrival)) is None:
                    raise impossible(step, impossible_move(model, particle, jumps, site, arrival))
                heads = options[0]
                counts = walk.columns[model.columns[particle]][heads], walk.totals[heads]
                listed.append((number, step, particle, previous, site, jumps, arrival, *counts, *options))
                size += len(heads)
            walk.advance(arrivals)
            done += 1
            if size >= _OPTIONS_AT_ONCE or done == steps:
                yield _as_moves(model, listed)
                listed, size = [], 0
            if progress:
                progress(done, steps)


def step_name(runs: Sequence[Run], run: int, step: int) -> str:
    """Return how a message names a step."""
    return f"run {run}, step {step}" if len(runs) > 1 else f"step {step}"


def is_linear_in_lam(model: Model) -> bool:
    """Return whether λ is sure to enter only as in eq. 1: no other local method is given it."""
    return model.local_rules.are_all and "share" not in model.local_rules.replaced


def impossible_move(model: Model, particle: int, jumps: bool, site: int, arrival: int) -> str:
    """Return the words for a move of probability 0."""
    who = "(eq. 5) of exhausted particle" if jumps else "(eq. 1) of particle"
    tail, head = model.vertices[site], model.vertices[arrival]
    return f"move {who} {particle}: from {tail!r} to {head!r} has probability 0"


class _Walk:
    """The counts of a run, changed in place. A labelled vertex keeps its levels as its counts."""

    def __init__(self, model: Model) -> None:
        self.model, self.counts = model, np.ones((model.n_vertices, model.n_columns), dtype=np.int64)
        for home, column in model.home_columns.items():
            self.counts[home] = np.arange(model.n_columns) == column
        self.columns, self.totals = list(self.counts.T), self.counts.sum(axis=1)
        self.exhausted: Sequence[bool] = [False] * model.n_particles
        self.count(model.starts)

    def count(self, sites: tuple[int, ...]) -> None:
        for column, site in zip(self.model.columns, sites, strict=True):
            if site not in self.model.home_columns:
                self.columns[column][site] += 1
                self.totals[site] += 1


class _ChainWalk(_Walk):
    """A run of the readable chain, which serves every variant."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.state = initial_state(model)

    def options(self, particle: int, site: int, arrival: int) -> tuple | None:
        """Return the vertices, their weights and their two probabilities; None if it cannot arrive there."""
        random = preferential = move_law(self.state, particle)
        if arrival not in random:
            return None
        if is_linear_in_lam(self.model):
            random, preferential = (move_law(self.state, particle, lam=Fraction(end)) for end in (0, 1))
        heads, weights = sorted(random), self.model.exact_weights(site)
        laws = [(random[head], preferential.get(head, 0)) for head in heads]
        return heads, [float(weights.get(head, 0)) for head in heads], laws

    def advance(self, sites: tuple[int, ...]) -> None:
        self.count(sites)
        self.state = advance(self.state, sites)
        self.exhausted = self.state.exhausted


class _PaperWalk(_Walk):
    """A run of the paper's equations, at a cost per move that does not grow with the graph."""

    def __init__(self, model: Model, generator: random.Random) -> None:
        super().__init__(model)
        low, high = model.energy_range
        stake, full = (model.delta / (high - low)).as_integer_ratio()
        self.stake, self.full = stake * model.n_particles, full * model.n_particles
        self.energies = [full] * model.n_particles  # in whole units above ωmin (eq. 13)
        self.generator, self.only_prefers = generator, model.lam == 1
        self.arcs = functools.cache(functools.partial(_arcs, model))
        unvisited = self._leader([1] * model.n_columns)
        self.owners = [unvisited] * model.n_vertices
        self.territories: dict[int | None, list[int]] = defaultdict(list)
        if unvisited is not None:
            self.territories[unvisited] = list(range(model.n_vertices))
        for site in (*model.homes, *model.starts):
            self._update_owner(site)

    def options(self, particle: int, site: int, arrival: int) -> tuple | None:
        """As in `_ChainWalk`. The probabilities along arcs are left to `_as_moves`, which is quicker."""
        model, column = self.model, self.model.columns[particle]
        if not self.exhausted[particle]:
            possible, heads, weights = self.arcs(site)
            counts = self.columns[column]
            is_avoided = self.only_prefers and not counts[arrival] and counts[heads].any()
            return (heads, weights, None) if arrival in possible and not is_avoided else None
        territory = self.territories[column] or range(model.n_vertices)
        if model.rules.reanimation == "home":
            territory = [model.return_sites[particle]]
        if territory[bisect.bisect_right(territory, arrival) - 1] != arrival:
            return None
        few = self.generator.sample(territory, min(len(territory), _MOST_JUMP_OPTIONS))
        few = sorted(few if arrival in few else [arrival, *few[1:]])
        return few, [1.0] * len(few), [(1 / len(territory),) * 2] * len(few)

    def advance(self, sites: tuple[int, ...]) -> None:
        self.count(sites)
        before, after = [self.owners[site] for site in sites], list(map(self._update_owner, sites))
        owners = zip(judged_counts(self.model, before, after), self.model.columns, self.energies, strict=True)
        self.energies = [
            min(self.full, energy + self.stake) if owner == column else max(0, energy - self.stake)
            for owner, column, energy in owners
        ]
        self.exhausted = [energy == 0 for energy in self.energies]

    def _leader(self, row: list[int]) -> int | None:
        most = max(row)
        return row.index(most) if row.count(most) == 1 or self.model.rules.ties == "first" else None

    def _update_owner(self, site: int) -> int | None:
        old, new = self.owners[site], self._leader(self.counts[site].tolist())
        if new != old:
            self.owners[site] = new
            if old is not None:
                del self.territories[old][bisect.bisect_left(self.territories[old], site)]
            if new is not None:
                bisect.insort(self.territories[new], site)
        return new


def _arcs(model: Model, site: int) -> tuple[set[int], np.ndarray, np.ndarray]:
    row = slice(*model.adjacency.indptr[site : site + 2])
    heads = model.adjacency.indices[row].astype(np.intp)
    return set(heads.tolist()), heads, model.adjacency.data[row]


def _as_moves(model: Model, listed: list[tuple]) -> Moves:
    *of_moves, arrivals, counts, totals, heads, weights, laws = zip(*listed, strict=True)
    sizes = np.array(list(map(len, heads)))
    first, move = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    count, total, vertex, arcs = map(np.concatenate, (counts, totals, heads, weights))

    def normalised(weights: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(weights, first)
        return weights / np.where(sums > 0, sums, 1)[move]

    weight, level = normalised(arcs), count / total  # eqs. 2 and 3
    pull = normalised(weight * level)
    parts = np.array([weight, np.where(np.add.reduceat(pull, first)[move] > 0, pull, weight)])  # eq. 4
    given = list(itertools.chain.from_iterable(filter(None, laws)))
    parts.T[np.array(list(map(bool, laws)))[move]] = np.array(given, dtype=float).reshape(-1, 2)
    taken = np.flatnonzero(vertex == np.array(arrivals)[move])
    fields: list[Any] = [*map(np.array, of_moves), first, taken, move, vertex, weight, level, total, *parts]
    moves = Moves(*fields)
    if min(weight[arcs > 0].min(initial=1), moves.probabilities(model.lam)[taken].min()) < _LEAST:
        raise InputValueError(f"a move has a probability below {_LEAST:g}, which is too small for floats")
    return moves


def _as_run(model: Model, steps: list[Any], name: str) -> Run:
    return [_as_sites(model, positions, f"{name}step {step}") for step, positions in enumerate(steps)]


def _as_sites(model: Model, step: Any, place: str) -> tuple[int, ...]:
    names = step.positions if isinstance(step, State) else step
    try:
        if isinstance(names, tuple | list | str | np.ndarray) and len(names) == model.n_particles:
            return tuple(map(model.index, names))
        cause = f"expected a State, or a tuple of one vertex for each particle, not {reprlib.repr(names)}"
    except InputValueError as error:
        cause = str(error)
    raise InputValueError(f"{place}: {cause}")


def _listed(items: Any, name: str) -> list[Any]:
    if not _is_series(items):
        raise InputTypeError(f"{name} must list the steps of a run from 0, not {reprlib.repr(items)}")
    if not (listed := items.tolist() if isinstance(items, np.ndarray) else list(items)):
        raise InputValueError(f"{name} must hold at least the positions at step 0")
    return listed


def _is_series(items: Any) -> bool:
    return np.iterable(items) and not isinstance(items, str | Mapping | Set)
