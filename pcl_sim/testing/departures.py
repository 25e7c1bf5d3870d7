"""The wrong laws that `check_moves` holds against the right one.

Each gives a likelihood ratio for every move. It may depend on the past in any way, and its mean over the
move's options is at most 1: that alone makes the test valid, so this list decides only its power.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from pcl_theory import Model
from pcl_theory.paths.replay import Moves

Named = Iterator[tuple[str, np.ndarray]]
Biases = Iterator[tuple[str, np.ndarray | bool, np.ndarray]]
"""The words for each, the moves that it applies to, and a factor in the weight of each option."""


class Departures:
    """The departures from one model, for the moves of its runs in order."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._arrivals = np.zeros((2, model.n_vertices * model.n_columns))  # so far: made, and expected

    def likelihood_ratios(self, moves: Moves) -> dict[str, np.ndarray]:
        """Return, by the words for each departure, its probability of each move over the right one."""
        law = moves.probabilities(self.model.lam)
        law /= np.add.reduceat(law, moves.first)[moves.move]
        right = law[moves.taken]
        with np.errstate(invalid="ignore"):
            walks = _along_arcs(self.model, moves)
            ratios = {name: np.where(moves.jump, 1, wrong / right) for name, wrong in walks}
        for name, applies, factor in chain(_biases(self.model, moves), self._learned_biases(moves, law)):
            ratios[name] = np.where(applies, _chance(moves, law * factor) / right, 1)
        ratios.update(_random_numbers(self.model, moves, law))
        return {name: np.nan_to_num(ratio, nan=1) for name, ratio in ratios.items()}  # no option had a weight

    def _learned_biases(self, moves: Moves, law: np.ndarray) -> Biases:
        """Any lasting bias: each vertex is favoured as much as the earlier moves have favoured it."""
        cell = moves.vertex * self.model.n_columns + np.array(self.model.columns)[moves.particle][moves.move]
        arrivals = np.array([np.bincount(moves.taken, minlength=len(law)), law])
        order = np.argsort(cell, kind="stable")
        sums = arrivals[:, order].cumsum(axis=1) - arrivals[:, order]
        earlier = self._arrivals[:, cell]
        earlier[:, order] += sums - sums[:, np.searchsorted(cell[order], cell[order])]
        for tally, new in zip(self._arrivals, arrivals, strict=True):
            np.add.at(tally, cell, new)
        for how, prior in (("far", 3), ("somewhat", 30), ("slightly", 300)):
            name = f"some vertices are taken {how} too often, as with frozen levels or another graph"
            yield name, True, (earlier[0] + prior) / (earlier[1] + prior)


def _chance(moves: Moves, weights: np.ndarray) -> np.ndarray:
    """The probability of each move that was made, if options are drawn in proportion to these weights."""
    return weights[moves.taken] / np.add.reduceat(weights, moves.first)


def _along_arcs(model: Model, moves: Moves) -> Named:
    """Mistakes in eqs. 1, 2 and 4, as the probability of each move."""
    lam = float(model.lam)

    def mixed(in_preferential: np.ndarray | int, in_random: np.ndarray | int = 1) -> np.ndarray:
        """Eq. 1, with further factors in the weights of its two parts."""
        preferential = _chance(moves, moves.preferential * in_preferential)
        return lam * preferential + (1 - lam) * _chance(moves, moves.random * in_random)

    preferential, random = _chance(moves, moves.preferential), _chance(moves, moves.random)
    for other in np.unique(np.clip([*np.linspace(0, 1, 41), lam - 0.01, lam + 0.01], 0, 1).round(3)):
        yield f"λ is about {other:g}, not {lam:g}", other * preferential + (1 - other) * random
    level, weight = (np.where(factor > 0, factor, 1) for factor in (moves.level, moves.weight))
    for excess in (-0.5, -0.25, -0.1, 0.1, 0.25, 0.5, 1, 2, 5):
        yield f"the power of the levels is off by about {excess:+g}", mixed(level**excess)
    yield "counts stand in for the levels", mixed(moves.total)
    yield "the weights are ignored", mixed(1 / weight, 1 / weight)
    yield "the preferential move ignores the weights", mixed(1 / weight)
    yield "the random move ignores the weights", mixed(1, 1 / weight)
    for excess in (-0.25, 0.25, 1):
        yield f"the power of the weights is off by about {excess:+g}", mixed(*[weight**excess] * 2)
    is_loop = moves.vertex == moves.site[moves.move]
    for factor in (0.01, 0.5, 2):
        yield f"a loop counts about {factor:g} times", mixed(*[np.where(is_loop, factor, 1)] * 2)
    among_rivals = np.add.reduceat(moves.level, moves.first)[moves.move] == 0
    yield "among rivals' homes, the weights are ignored", mixed(np.where(among_rivals, 1 / weight, 1))
    unnormalised = moves.random * (lam * moves.level + 1 - lam)
    yield "the two moves are mixed before they are normalised", _chance(moves, unnormalised)


def _biases(model: Model, moves: Moves) -> Biases:
    """Kinds of vertex that are taken too often or too seldom."""
    is_home = moves.vertex == np.array(model.return_sites)[moves.particle][moves.move]
    degree = model.adjacency.indptr[moves.vertex + 1] - model.adjacency.indptr[moves.vertex]
    walks = {
        "the particle's home": 1.0 + is_home,
        "rivals' homes": 1.0 + (moves.level == 0),
        "the vertex just left": 1.0 + (moves.vertex == moves.previous[moves.move]),
        "vertices of high degree": degree**0.25,
    }
    jumps = {
        "the particle's home": 1.0 + 7 * is_home,
        "vertices with a high level": moves.level + 0.01,
        "much visited vertices": np.sqrt(moves.total),
        "vertices of high degree": np.sqrt(degree),
    }
    for who, applies, kinds in (("moves", ~moves.jump, walks), ("jumps", moves.jump, jumps)):
        for kind, factor in kinds.items():
            for how, scaled in (("slightly ", factor**0.5), ("", factor), ("strongly ", (factor**2) ** 2)):
                yield f"{who} {how}favour {kind}", applies, scaled
                yield f"{who} {how}avoid {kind}", applies, 1 / scaled


def _random_numbers(model: Model, moves: Moves, law: np.ndarray) -> Named:
    """Bias and dependence in the random numbers, as likelihood ratios."""
    below = np.add.reduceat(law * (np.arange(len(law)) < moves.taken[moves.move]), moves.first)
    drawn = 2 * below + law[moves.taken] - 1  # where in its law the move lies, from -1 to 1; the mean is 0
    with_other = drawn * np.where(moves.particle > 0, np.roll(drawn, 1), 0)
    with_earlier = drawn * np.concatenate([np.zeros(model.n_particles), drawn[: -model.n_particles]])
    for how, strength in (("slightly ", 0.2), ("", 0.9)):
        for end, sense, slope in (("last", "alike", strength), ("first", "oppositely", -strength)):
            yield f"moves {how}favour the {end} vertices in the graph's order", 1 + slope * drawn
            yield f"the particles are not independent: they {how}tend to draw {sense}", 1 + slope * with_other
            yield f"the steps are not independent: they {how}tend to draw {sense}", 1 + slope * with_earlier
