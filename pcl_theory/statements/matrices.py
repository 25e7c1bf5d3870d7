"""Eqs. 1, 2, 4, 5 and 9 as whole matrices, and the index map f.

Matrices are NumPy arrays of `Fraction`s (of sympy expressions if λ is a symbol), in the order of
``model.vertices``. They are dense, so one of more than ten million entries is refused.
"""

import functools
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction

import numpy as np

from pcl_theory.answers.state import State
from pcl_theory.chain.equations import MoveLaw, preferential_move, random_move, reanimation_move
from pcl_theory.chain.transition import move_law, placed
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

_MOST_ENTRIES = 10**7


def random_matrix(model: Model) -> np.ndarray:
    """Eq. 2: P_rand, V × V.

    >>> random_matrix(Model([[0, 1, 3], [1, 0, 0], [3, 0, 0]], {0: "red"}))[0].tolist()
    [Fraction(0, 1), Fraction(1, 4), Fraction(3, 4)]
    """
    return _matrix(model, lambda site: random_move(model, site))


def preferential_matrix(state: State, particle: int) -> np.ndarray:
    """Eq. 4: P_pref of one particle. A row whose denominator is 0 is the row of P_rand."""
    particle = state.model.check_particle(particle)
    return _matrix(state.model, lambda site: preferential_move(placed(state, particle, site), particle))


def reanimation_matrix(state: State, particle: int) -> np.ndarray:
    """Eq. 5: P_rean of one particle. All its rows are equal."""
    row = reanimation_move(state, state.model.check_particle(particle))
    return _matrix(state.model, lambda site: row)


def transition_matrix(state: State, particle: int) -> np.ndarray:
    """Eq. 1: P_transition of one particle, P_rean if it is exhausted and else λ P_pref + (1 − λ) P_rand."""
    particle = state.model.check_particle(particle)
    return _matrix(state.model, lambda site: move_law(state, particle, site=site))


def joint_transition_matrix(state: State) -> np.ndarray:
    """Eq. 9: the Kronecker product of the particles' matrices, V^K × V^K.

    The row and column of the positions p are ``position_index(model, p) - 1``.
    """
    model = state.model
    _check_side(model.n_vertices**model.n_particles, "V^K", "move_probability gives one entry")
    return functools.reduce(np.kron, (transition_matrix(state, k) for k in range(model.n_particles)))


def position_index(model: Model, positions: Iterable[Hashable]) -> int:
    """Return f(p), from 1 to V^K as in the paper: the last particle's vertex runs fastest.

    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> position_index(model, (0, 0)), position_index(model, (0, 1)), positions_at(model, 9)
    (1, 2, (2, 2))
    """
    sites = [model.index(vertex) for vertex in positions]
    if len(sites) != model.n_particles:
        raise InputValueError(
            f"positions needs one vertex per particle: {model.n_particles}, not {len(sites)}"
        )
    return 1 + functools.reduce(lambda index, site: index * model.n_vertices + site, sites)


def positions_at(model: Model, index: int) -> tuple[Hashable, ...]:
    """Return f⁻¹(index): the vertex of each particle."""
    rest, size = as_count(index, "index", minimum=1) - 1, model.n_vertices
    if rest >= size**model.n_particles:
        raise InputValueError(f"index must be at most V^K = {size}^{model.n_particles}, not {index}")
    return tuple(model.vertices[rest // size**power % size] for power in reversed(range(model.n_particles)))


def _matrix(model: Model, row_of: Callable[[int], MoveLaw]) -> np.ndarray:
    size = model.n_vertices
    _check_side(size, "V", "pcl_theory.chain.move_law gives one row")
    matrix = np.full((size, size), Fraction(0), dtype=object)
    for site in range(size):
        for head, probability in row_of(site).items():
            matrix[site, head] = probability
    return matrix


def _check_side(side: int, name: str, remedy: str) -> None:
    if side**2 > _MOST_ENTRIES:
        raise InputValueError(
            f"this {name} × {name} matrix has more than {_MOST_ENTRIES:,} entries; {remedy}"
        )
