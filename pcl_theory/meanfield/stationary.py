"""The long-run law of a finite Markov chain that may be reducible or periodic.

A chain is given by `matrix`, the transpose of its transition matrix, with no stored zeros.
"""

import threading
from concurrent.futures import Future

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from pcl_theory.runtime.cancelling import first_done

_SHIFT = 1e-14
_SMALL_CHAIN = 2000  # states
_MOST_KRYLOV_RESTARTS = 200


class Unsolved(ArithmeticError):
    """An iteration did not converge."""


def closed_classes(matrix: sparse.csr_array, start: int) -> list[np.ndarray]:
    """Return the states of each closed communicating class that the chain can enter from `start`."""
    count, classes = csgraph.connected_components(matrix, connection="strong")
    arcs = matrix.tocoo()
    entered = np.zeros(count, bool)
    entered[classes[csgraph.breadth_first_order(matrix.T, start, return_predecessors=False)]] = True
    entered[classes[arcs.col[classes[arcs.row] != classes[arcs.col]]]] = False
    return [np.flatnonzero(classes == closed) for closed in np.flatnonzero(entered)]


def by_factoring(matrix: sparse.csr_array, guess: np.ndarray, *, banded: bool) -> np.ndarray:
    """Return the stationary law of an irreducible chain, by sparse LU and inverse iteration.

    No state's probability is pinned, so it does not matter that some are vanishingly small.
    `banded` says that the graph is long and narrow.
    """
    small = len(guess) <= _SMALL_CHAIN
    # The first ordering is the faster, but pivoting can fill its factors if the graph is not narrow.
    ordering = "MMD_AT_PLUS_A" if small or banded else "COLAMD"
    if small:
        return _inverse_iteration(matrix, guess, ordering)
    # A large factoring is one long call that hears no Ctrl-C, so this thread only waits for it.
    law: Future[np.ndarray] = Future()

    def work() -> None:
        try:
            law.set_result(_inverse_iteration(matrix, guess, ordering))
        except Exception as error:
            law.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return first_done([law]).result()


def _inverse_iteration(matrix: sparse.csr_array, guess: np.ndarray, ordering: str) -> np.ndarray:
    shifted = sparse.eye_array(len(guess), format="csr") * (1 + _SHIFT) - matrix
    factors = linalg.splu(shifted.T, permc_spec=ordering, diag_pivot_thresh=0.1)
    law = guess
    for _ in range(2):
        law = factors.solve(law, trans="T")
        law /= law.sum()
    return _as_law(law)


def by_iterating(matrix: sparse.csr_array, guess: np.ndarray, tolerance: float) -> np.ndarray:
    """Return the same law by a Krylov method, for chains whose factors would fill in."""
    # Adding the rank-one term makes the system regular, with the stationary law as its solution.
    system = linalg.LinearOperator(
        matrix.shape, lambda law: law - matrix @ law + guess * law.sum(), dtype=float
    )
    law, failed = linalg.gcrotmk(
        system, guess, guess, rtol=tolerance, m=20, k=5, maxiter=_MOST_KRYLOV_RESTARTS
    )
    if failed:
        raise Unsolved("a particle's chain mixes too slowly for the iterative solver")
    return _as_law(law)


def _as_law(weights: np.ndarray) -> np.ndarray:
    positive = weights.clip(np.finfo(float).tiny)
    return positive / positive.sum()
