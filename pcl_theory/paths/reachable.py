"""The states that can be reached within t steps, and the transitions between them."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from pcl_theory.answers.state import State
from pcl_theory.chain.recursion import state_bytes
from pcl_theory.engines.choice import engine_for
from pcl_theory.engines.settings import Settings
from pcl_theory.paths import formats
from pcl_theory.paths.sequences import LazyStates, LazyTransitions
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.runtime.budget import DEFAULT_MAX_MEMORY, Budget
from pcl_theory.runtime.job import Job
from pcl_theory.runtime.progress import Progress
from pcl_theory.solver.api import checked_start

if TYPE_CHECKING:
    import networkx as nx

_MAX_STATES = 20_000_000
_BYTES_PER_STATE = 40  # its first step, and its row of the matrix
_BYTES_PER_TRANSITION = 12  # in the matrix
_BYTES_PER_NODE_OR_EDGE = 600


@dataclass(frozen=True, repr=False, eq=False)
class ReachableChain:
    """A finite Markov chain that has the model's law for `t` steps from state 0; see `reachable_chain`.

    A state appears once, however many steps it can occur at. Those first reached at step `t` are the
    *frontier*: they are not expanded, and have a loop of probability 1 so that every row sums to 1.

    Parameters
    ----------
    model : Model
        The problem.
    t : int
        The number of steps.
    states : sequence of State
        In breadth-first order. Each is made when it is read, and a loop is far faster than indexing.
    first_steps : tuple of int
        The step at which each state can first occur.
    transitions : sequence of mappings
        Per state, {index of the next state: exact probability}, also made when it is read.
    max_memory : int, default 4 GiB
        The most bytes that one export may take.
    """

    model: Model
    t: int
    states: LazyStates
    first_steps: tuple[int, ...]
    transitions: LazyTransitions
    max_memory: int = field(default=DEFAULT_MAX_MEMORY, kw_only=True)

    @property
    def n_transitions(self) -> int:
        """The number of transitions, with the frontier's loops."""
        return self.transitions.n_transitions

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The transition matrix in floats; entry [i, j] leads from ``states[i]`` to ``states[j]``."""
        require_number(self.model, "a matrix of floats")
        return self.transitions.matrix()

    def to_networkx(self) -> "nx.DiGraph":
        """Return the chain as a graph on the states' indices.

        Returns
        -------
        networkx.DiGraph
            Nodes have `state`, `first_step` and `frontier`. Edges have the exact `probability`, and a float
            `weight` if λ is a number.
        """
        import networkx as nx

        memory = len(self.states) * state_bytes(self.states[0])
        memory += _BYTES_PER_NODE_OR_EDGE * (len(self.states) + self.n_transitions)
        formats.check_memory(self, memory, "a networkx graph")
        graph = nx.DiGraph()
        for index, (state, step) in enumerate(zip(self.states, self.first_steps, strict=True)):
            graph.add_node(index, state=state, first_step=step, frontier=step == self.t)
        for index, row in enumerate(self.transitions):
            for target, probability in row.items():
                weight = {} if self.model.symbolic else {"weight": float(probability)}
                graph.add_edge(index, target, probability=probability, **weight)
        return graph

    def to_dot(self, *, progress: Progress | None = None) -> str:
        """Return the chain in Graphviz's DOT language. The frontier is dashed, and its loops are left out.

        Parameters
        ----------
        progress : callable, optional
            Called with (done, total).

        Returns
        -------
        str
            The text of a ``.dot`` file.
        """
        return "".join(formats.dot_text(self, progress))

    def to_drn(self, *, progress: Progress | None = None) -> str:
        """Return the chain in Storm's DRN format, with exact probabilities; a symbolic λ is ``lam``.

        With i the index of a vertex, k a particle and c a column, the labels are ``init``, ``frontier``,
        ``exhausted_k``, ``at_k_i`` and ``owns_c_i``, and the state rewards ``level_c_i`` are N̄_i^c.
        Ownership and levels are given for the vertices whose counts change within the chain, and a label
        exists only if some state has it.

        Parameters
        ----------
        progress : callable, optional
            Called with (done, total).

        Returns
        -------
        str
            The text of a ``.drn`` file.
        """
        return "".join(formats.drn_text(self, progress))

    def __repr__(self) -> str:
        size = f"{len(self.states):,} states, {self.n_transitions:,} transitions"
        return f"<ReachableChain (exact) to t = {self.t}: {size}>"


def reachable_chain(
    model: Model,
    t: int,
    *,
    initial: State | None = None,
    max_states: int = _MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> ReachableChain:
    """Return the part of the Markov chain of eq. 23 that `t` steps can reach.

    Parameters
    ----------
    model : Model
        The problem; its λ may be a symbol.
    t : int
        The number of steps.
    initial : State, optional
        Start from this state in place of X(0).
    max_states : int, default 20,000,000
        The most states in the whole chain; for a variant that runs in Python at most 500,000.
    max_memory : int, default 4 GiB
        The most bytes, for the chain and then for each export of it.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    ReachableChain
        Its states and exact transitions, which it also gives as a SciPy matrix, a graph, DOT and DRN.

    Raises
    ------
    BudgetExceeded
        If the chain does not fit `max_states` or `max_memory`.

    See Also
    --------
    solve : The law at step t, which needs far fewer states.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> reachable_chain(model, 2).matrix.toarray()[1].tolist()
    [0.0, 0.0, 0.16, 0.64, 0.04, 0.16]
    """
    start, t = checked_start(model, t, initial)
    job = Job(Budget(max_states, max_memory), progress=progress)
    engine = engine_for(model)(start, Settings(job.budget))
    forward, steps = engine.listing(t, job), []
    _, states = forward.remember()
    for step in forward.steps():  # a breadth-first search: only the new states go on
        known, listed = len(states), forward.transitions
        numbers, states = forward.remember()
        forward.held += _BYTES_PER_STATE * (len(states) - known) + _BYTES_PER_TRANSITION * len(listed.targets)
        forward.budget.check(len(states), forward.held + 2 * forward.nbytes, step - 1, t)
        listed.targets = numbers[listed.targets]
        steps.append(listed)
        forward.keep_only(np.flatnonzero(numbers >= known))
    first_steps = itertools.chain.from_iterable(itertools.starmap(itertools.repeat, enumerate(forward.sizes)))
    rows = LazyTransitions(model, steps, len(states), engine.one)
    job.report(1)
    return ReachableChain(
        model, t, LazyStates(states), tuple(first_steps), rows, max_memory=job.budget.max_memory
    )
