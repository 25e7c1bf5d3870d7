"""The states that can be reached within t steps, and the transitions between them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from scipy import sparse

from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, Budget
from pcl_theory.chain.recursion import Recursion, state_bytes
from pcl_theory.paths import formats
from pcl_theory.paths.packed_chain import LazyTransitions, explore
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Probability
from pcl_theory.solver.api import checked_start
from pcl_theory.solver.job import Job

if TYPE_CHECKING:
    import networkx as nx

_MAX_STATES = 20_000_000
_BYTES_PER_TRANSITION = 200
_BYTES_PER_NODE_OR_EDGE = 600
_STATES_BETWEEN_REPORTS = 200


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
    states: Sequence[State]
    first_steps: tuple[int, ...]
    transitions: Sequence[Mapping[int, Probability]]
    max_memory: int = field(default=DEFAULT_MAX_MEMORY, kw_only=True)

    @property
    def n_transitions(self) -> int:
        """The number of transitions, with the frontier's loops."""
        if isinstance(self.transitions, LazyTransitions):
            return self.transitions.n_transitions
        return sum(map(len, self.transitions))

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The transition matrix in floats; entry [i, j] leads from ``states[i]`` to ``states[j]``."""
        require_number(self.model, "a matrix of floats")
        if isinstance(self.transitions, LazyTransitions):
            return self.transitions.matrix()
        entries = ((i, j, float(p)) for i, row in enumerate(self.transitions) for j, p in row.items())
        rows, columns, values = zip(*entries, strict=True)
        return sparse.csr_array((values, (rows, columns)), shape=(len(self.states),) * 2)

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
        formats.check_size(self, memory, "a networkx graph")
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
        The most states in the whole chain; for a variant (``model.dynamics``) at most 500,000.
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
    states, sizes, transitions = (explore if model.dynamics is None else _explore_readably)(start, t, job)
    first_steps = tuple(itertools.chain.from_iterable(itertools.starmap(itertools.repeat, enumerate(sizes))))
    job.report(1)
    return ReachableChain(model, t, states, first_steps, transitions, max_memory=job.budget.max_memory)


def _explore_readably(
    start: State, t: int, job: Job
) -> tuple[Sequence[State], list[int], Sequence[Mapping[int, Probability]]]:
    """As `explore`, for any dynamics."""
    recursion = Recursion(start.model, job.budget, t)
    states, indices, sizes = [start], {start: 0}, [1]
    rows: list[dict[int, Probability]] = []
    n_transitions = 0
    for step in range(t):
        layer = states[len(rows) :]
        if not layer:
            break
        for done, state in enumerate(layer):
            if done % _STATES_BETWEEN_REPORTS == 0:
                job.report((step + done / len(layer)) / t)
            row = {}
            for after, probability in recursion.successors(state, step):
                index = indices.setdefault(after, len(states))
                row[index] = recursion.public(probability)
                if index == len(states):
                    states.append(after)
            rows.append(row)
            n_transitions += len(row)
            memory = len(states) * state_bytes(start) + n_transitions * _BYTES_PER_TRANSITION
            recursion.budget.check(len(states), memory, step, t)
        sizes.append(len(states) - len(rows))
        recursion.refuse_if_hopeless(sizes, start)
    one = recursion.public(recursion.one)
    return tuple(states), sizes, (*rows, *({index: one} for index in range(len(rows), len(states))))
