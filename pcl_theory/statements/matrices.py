"""Eqs. 1, 2, 4, 5 and 9 as whole matrices, and the index map f.

Matrices are NumPy arrays of `Fraction`s (of sympy expressions if λ is a symbol), in the order of
``model.vertices``. They are dense, so one of more than ten million entries is refused. A variant's come
from its own equations.
"""

import functools
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction

import numpy as np

from pcl_theory.answers.state import State
from pcl_theory.chain.dynamics import checked, dynamics_of
from pcl_theory.chain.equations import MoveLaw, random_move, reanimation_move
from pcl_theory.chain.transition import placed
from pcl_theory.problem.checks import require_model
from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count

_MOST_ENTRIES = 10**7


def random_matrix(model: Model) -> np.ndarray:
    """Return P_rand, the matrix of the move along an arc in proportion to its weight (eq. 2).

    Parameters
    ----------
    model : Model
        The problem. A variant that replaces `Dynamics.random_move` is refused.

    Returns
    -------
    ndarray
        V × V exact probabilities, in the order of ``model.vertices``. Row i is the move from vertex i.

    Examples
    --------
    >>> random_matrix(Model([[0, 1, 3], [1, 0, 0], [3, 0, 0]], {0: "red"}))[0].tolist()
    [Fraction(0, 1), Fraction(1, 4), Fraction(3, 4)]
    """
    require_model(model)
    if "random_move" in model.local_rules.replaced:
        raise InputValueError(
            f"random_matrix does not support the dynamics {model.dynamics!r}, whose random_move may "
            "depend on the state; use transition_matrix(state, particle)"
        )
    return _matrix(model, lambda site: random_move(model, site))


def preferential_matrix(state: State, particle: int) -> np.ndarray:
    """Return P_pref, the matrix of a particle's move towards the vertices that it dominates (eq. 4).

    A row whose denominator is 0 is the row of P_rand. A variant's own `Dynamics.preferential_move` is used.

    Parameters
    ----------
    state : State
        Any state, reachable or not.
    particle : int
        The particle's number.

    Returns
    -------
    ndarray
        V × V exact probabilities, in the order of ``model.vertices``. Row i is the move from vertex i.
    """
    return _move_matrix("preferential_move", state, particle)


def reanimation_matrix(state: State, particle: int) -> np.ndarray:
    """Return P_rean, the matrix of an exhausted particle's jump (eq. 5).

    In the paper's model all its rows are equal. A variant's own `Dynamics.reanimation_move` is used.

    Parameters
    ----------
    state : State
        Any state, reachable or not.
    particle : int
        The particle's number.

    Returns
    -------
    ndarray
        V × V exact probabilities, in the order of ``model.vertices``. Row i is the move from vertex i.
    """
    if "reanimation_move" in state.model.local_rules.replaced:  # the jump may depend on where the particle is
        return _move_matrix("reanimation_move", state, particle)
    row = reanimation_move(state, state.model.check_particle(particle))
    return _matrix(state.model, lambda site: row)


def transition_matrix(state: State, particle: int) -> np.ndarray:
    """Return P_transition, the matrix of a particle's next move (eq. 1).

    It is P_rean if the particle is exhausted, and else λ P_pref + (1 − λ) P_rand. A variant's own
    `Dynamics.move_law` is used.

    Parameters
    ----------
    state : State
        Any state, reachable or not.
    particle : int
        The particle's number.

    Returns
    -------
    ndarray
        V × V exact probabilities, in the order of ``model.vertices``. Row i is the move from vertex i.

    See Also
    --------
    pcl_theory.chain.move_law : One row, without zeros.

    Examples
    --------
    >>> from pcl_theory import chain
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> transition_matrix(chain.initial_state(model), 0)[1].tolist()
    [Fraction(4, 5), Fraction(0, 1), Fraction(1, 5)]
    """
    return _move_matrix("move_law", state, particle)


def joint_transition_matrix(state: State) -> np.ndarray:
    """Return the matrix of all the particles' next move: the Kronecker product of their own (eq. 9).

    Parameters
    ----------
    state : State
        Any state, reachable or not.

    Returns
    -------
    ndarray
        V^K × V^K. The row and column of the positions p are ``position_index(model, p) - 1``.

    See Also
    --------
    move_probability : One entry.
    """
    model = state.model
    _check_side(model.n_vertices**model.n_particles, "V^K", "move_probability gives one entry")
    return functools.reduce(np.kron, (transition_matrix(state, k) for k in range(model.n_particles)))


def position_index(model: Model, positions: Iterable[Hashable]) -> int:
    """Return the number f(p) of the particles' positions, as in the text after eq. 9.

    Parameters
    ----------
    model : Model
        The problem.
    positions : iterable of hashable
        The name of each particle's vertex.

    Returns
    -------
    int
        From 1 to V^K. The last particle's vertex runs fastest.

    Examples
    --------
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
    """Return the positions that have a number: the inverse of `position_index`.

    Parameters
    ----------
    model : Model
        The problem.
    index : int
        From 1 to V^K.

    Returns
    -------
    tuple of hashable
        The name of each particle's vertex.
    """
    rest, size = as_count(index, "index", minimum=1) - 1, model.n_vertices
    if rest >= size**model.n_particles:
        raise InputValueError(f"index must be at most V^K = {size}^{model.n_particles}, not {index}")
    return tuple(model.vertices[rest // size**power % size] for power in reversed(range(model.n_particles)))


def _move_matrix(method: str, state: State, particle: int) -> np.ndarray:
    """The matrix of a method of the model's dynamics, with the particle on each vertex in turn."""
    dynamics, particle = dynamics_of(state.model), state.model.check_particle(particle)
    return _matrix(
        state.model, lambda site: checked(dynamics, method, placed(state, particle, site), particle)
    )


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
