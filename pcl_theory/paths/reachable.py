"""The states that can be reached within t steps, and the transitions between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scipy import sparse

from pcl_theory.answers.result import Progress
from pcl_theory.answers.state import State
from pcl_theory.chain.budget import DEFAULT_MAX_MEMORY, Budget
from pcl_theory.chain.recursion import state_bytes
from pcl_theory.paths import formats
from pcl_theory.problem.checks import require_number
from pcl_theory.problem.model import Model
from pcl_theory.solver.api import solve
from pcl_theory.solver.expansion import MAX_STATES, Expansion, check_growth

if TYPE_CHECKING:
    import networkx as nx

_BYTES_PER_TRANSITION = 200


@dataclass(frozen=True, repr=False, eq=False)
class ReachableChain:
    """A finite Markov chain that has the model's law for `t` steps from state 0.

    A state appears once, however many steps it can occur at. Those first reached at step `t` are the
    *frontier*: they are not expanded, and have a loop of probability 1 so that every row sums to 1.

    Attributes
    ----------
    states : tuple of State
    first_steps : tuple of int
        The step at which each state can first occur.
    transitions : tuple of mappings
        Per state, {index of the next state: exact probability}.
    """

    model: Model
    t: int
    states: tuple[State, ...]
    first_steps: tuple[int, ...]
    transitions: tuple[Mapping[int, Any], ...]

    @property
    def n_transitions(self) -> int:
        """The number of transitions, with the frontier's loops."""
        return sum(map(len, self.transitions))

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The transition matrix in floats; entry [i, j] leads from ``states[i]`` to ``states[j]``."""
        require_number(self.model, "a matrix of floats")
        entries = ((i, j, float(p)) for i, row in enumerate(self.transitions) for j, p in row.items())
        rows, columns, values = zip(*entries, strict=True)
        return sparse.csr_array((values, (rows, columns)), shape=(len(self.states),) * 2)

    def to_networkx(self) -> "nx.DiGraph":
        """Return a graph on the states' indices.

        Nodes have `state`, `first_step` and `frontier`. Edges have the exact `probability`, and a float
        `weight` if λ is a number.
        """
        import networkx as nx

        graph = nx.DiGraph()
        for index, (state, step) in enumerate(zip(self.states, self.first_steps, strict=True)):
            graph.add_node(index, state=state, first_step=step, frontier=step == self.t)
        for index, row in enumerate(self.transitions):
            for target, probability in row.items():
                weight = {} if self.model.symbolic else {"weight": float(probability)}
                graph.add_edge(index, target, probability=probability, **weight)
        return graph

    def to_dot(self) -> str:
        """Return the chain in Graphviz's DOT language. The frontier is dashed, and its loops are left out."""
        return "".join(formats.dot_lines(self))

    def to_drn(self) -> str:
        """Return the chain in Storm's DRN format, with exact probabilities; a symbolic λ is ``lam``.

        With i the index of a vertex, k a particle and c a column, the labels are ``init``, ``frontier``,
        ``exhausted_k``, ``at_k_i`` and ``owns_c_i``, and the state rewards ``level_c_i`` are N̄_i^c.
        Ownership and levels are given for the vertices whose counts change within the chain, and a label
        exists only if some state has it.
        """
        return "".join(formats.drn_lines(self))

    def __repr__(self) -> str:
        size = f"{len(self.states):,} states, {self.n_transitions:,} transitions"
        return f"<ReachableChain (exact) to t = {self.t}: {size}>"


def reachable_chain(
    model: Model,
    t: int,
    *,
    initial: State | None = None,
    max_states: int = MAX_STATES,
    max_memory: int = DEFAULT_MAX_MEMORY,
    progress: Progress | None = None,
) -> ReachableChain:
    """Return the part of the chain of eq. 23 that `t` steps can reach; `max_states` limits all its states.

    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> reachable_chain(model, 2).matrix.toarray()[1].tolist()
    [0.0, 0.0, 0.16, 0.64, 0.04, 0.16]
    """
    start = solve(model, t, initial=initial, max_states=max_states, max_memory=max_memory).initial
    t, budget = int(t), Budget(max_states, max_memory)
    check_growth(start, t, budget)
    expansion = Expansion(model, budget)
    states, steps, indices = [start], [0], {start: 0}
    transitions: list[dict[int, Any]] = []
    size, arcs = state_bytes(start), 0
    for state, step in zip(states, steps, strict=True):  # both grow as they are read
        if progress and len(transitions) % 1000 == 0:
            progress(step, t)
        row = {}
        for after, probability in [(state, expansion.one)] if step == t else expansion.successors(state):
            index = indices.setdefault(after, len(states))
            row[index], arcs = expansion.public(probability), arcs + 1
            if index == len(states):
                budget.check(index + 1, index * size + arcs * _BYTES_PER_TRANSITION, step, t)
                states.append(after)
                steps.append(step + 1)
        transitions.append(row)
    return ReachableChain(model, t, tuple(states), tuple(steps), tuple(transitions))
