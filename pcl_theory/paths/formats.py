"""A reachable chain for other tools: Graphviz's DOT, Storm's DRN, and its states as plain arrays."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from pcl_theory.answers import readout
from pcl_theory.answers.state import State
from pcl_theory.display.text import printable, value_text
from pcl_theory.problem.numbers import Probability
from pcl_theory.runtime.budget import Budget, BudgetExceeded
from pcl_theory.runtime.progress import Progress

if TYPE_CHECKING:
    from pcl_theory.paths.reachable import ReachableChain

# In a quoted label Graphviz reads backslash escapes and HTML entities.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_STATES_AT_ONCE = 500
_BYTES_PER_CHARACTER = 2  # the parts, and the text that they are joined into
_SHORTEST_TRANSITION = len("\t\t0 : 1\n")


def dot_text(chain: "ReachableChain", progress: Progress | None = None) -> Iterator[str]:
    """Yield the DOT file in parts."""
    changing = _changing_vertices(chain)

    def node(index: int, state: State) -> str:
        style = ""
        if chain.first_steps[index] == chain.t:
            style = ", style=dashed"
        elif index == 0:
            style = ", style=bold"
        return f'  {index} [label="{_dot_label(_description(state, changing))}"{style}];\n'

    def edges(index: int, row: Mapping[int, Probability]) -> str:
        if chain.first_steps[index] == chain.t:
            return ""
        texts = {target: str(p.as_expr() if chain.model.symbolic else p) for target, p in row.items()}
        return "".join(
            f'  {index} -> {target} [label="{_dot_label(text)}"];\n' for target, text in texts.items()
        )

    nodes = itertools.starmap(node, enumerate(chain.states))
    _check_text(chain, node)
    yield f"// The exact particle-competition chain to t = {chain.t}\n"
    yield "digraph chain {\n  rankdir=LR;\n  node [shape=box];\n"
    rows = itertools.starmap(edges, enumerate(chain.transitions))
    yield from _joined(chain, itertools.chain(nodes, rows), 2 * len(chain.states), progress)
    yield "}\n"


def drn_text(chain: "ReachableChain", progress: Progress | None = None) -> Iterator[str]:
    """Yield the DRN file in parts."""
    model, changing = chain.model, _changing_vertices(chain)
    probability_text = _storm_polynomial if model.symbolic else str

    @functools.cache
    def levels(vertex: int, row: readout.Row) -> str:
        return ", ".join(map(str, readout.levels(model, vertex, row)))

    def heading(index: int, state: State) -> str:
        words = [f"[{', '.join(levels(i, state.counts[i]) for i in changing)}]"] if changing else []
        if index == 0:
            words.append("init")
        if chain.first_steps[index] == chain.t:
            words.append("frontier")
        return f"state {index} {' '.join(words + _labels(state, changing))}\n\taction 0\n"

    def entry(index: int, state: State, row: Mapping[int, Probability]) -> str:
        lines = (f"\t\t{target} : {probability_text(row[target])}\n" for target in sorted(row))
        return heading(index, state) + "".join(lines)

    _check_text(chain, heading)
    rewards = " ".join(f"level_{column}_{i}" for i in changing for column in range(model.n_columns))
    yield f"// The exact particle-competition chain to t = {chain.t}\n"
    yield f"@type: DTMC\n@parameters\n{'lam' if model.symbolic else ''}\n@reward_models\n{rewards}\n"
    yield f"@nr_states\n{len(chain.states)}\n@nr_choices\n{len(chain.states)}\n@model\n"
    entries = map(entry, itertools.count(), chain.states, chain.transitions)
    yield from _joined(chain, entries, len(chain.states), progress)


def plain_arrays(chain: "ReachableChain") -> dict[str, np.ndarray]:
    """Return the states' `counts`, which are 0 on labelled vertices, their `sites` and `energies` as text."""
    model, states = chain.model, chain.states.arrays
    per_state = 8 * model.n_vertices * model.n_columns + 100 * model.n_particles
    check_memory(chain, len(states) * per_state, "the array of counts")
    counts = np.zeros((len(states), model.n_vertices, model.n_columns), np.int64)
    for vertex in map(model.index, model.unlabelled):
        counts[:, vertex] = states.row(vertex)
    energies = []
    for particle in range(model.n_particles):
        codes, values = states.energy_codes(particle)
        energies.append(np.array(list(map(str, values)))[codes])
    return {"counts": counts, "sites": states.sites, "energies": np.column_stack(energies)}


def check_memory(chain: "ReachableChain", memory: int, what: str) -> None:
    """Raise `BudgetExceeded` if an export of so many bytes does not fit the chain's budget."""
    budget = Budget(max_memory=chain.max_memory)
    if limit := budget.overrun(0, memory):
        cause = f"{what} of these {len(chain.states):,} states needs more than {limit}"
        raise BudgetExceeded(chain.t, chain.t, cause, budget.advice)


def _check_text(chain: "ReachableChain", describe: Callable[[int, State], str]) -> None:
    """Refuse at once a text that is too long, as the states' lines are all about as long as the first."""
    characters = len(describe(0, chain.states[0])) * len(chain.states)
    characters += _SHORTEST_TRANSITION * chain.n_transitions
    check_memory(chain, _BYTES_PER_CHARACTER * characters, "the text")


def _joined(
    chain: "ReachableChain", texts: Iterator[str], total: int, progress: Progress | None
) -> Iterator[str]:
    """Yield so many texts in longer parts, within the budget."""
    characters = 0
    for done in range(0, total, _STATES_AT_ONCE):
        part = "".join(itertools.islice(texts, _STATES_AT_ONCE))
        characters += len(part)
        check_memory(chain, _BYTES_PER_CHARACTER * characters, "the text")
        if progress:
            progress(min(done + _STATES_AT_ONCE, total), total)
        yield part


def _changing_vertices(chain: "ReachableChain") -> list[int]:
    states, arrived = chain.states.arrays, np.zeros(chain.model.n_vertices, bool)
    for particle in range(chain.model.n_particles):
        arrived[states.site(particle)[1:]] = True
    arrived[list(chain.model.homes)] = False
    return np.flatnonzero(arrived).tolist()


def _dot_label(text: str) -> str:
    return "\\n".join(printable(line).translate(_DOT_ESCAPES) for line in text.split("\n"))


def _description(state: State, vertices: list[int]) -> str:
    names = state.model.vertices
    rows = [f"N[{names[i]}] = {state.counts[i]}" for i in vertices]
    return "\n".join([f"p = {value_text(state.positions)}", f"E = {value_text(state.energies)}", *rows])


def _labels(state: State, vertices: list[int]) -> list[str]:
    return [
        *(f"exhausted_{k}" for k, flag in enumerate(state.exhausted) if flag),
        *(f"at_{k}_{site}" for k, site in enumerate(state.sites)),
        *(f"owns_{column}_{i}" for i in vertices for column in readout.owners(state.model, state.counts, i)),
    ]


def _storm_polynomial(polynomial: Probability) -> str:
    return "+".join(f"({factor})" + "*lam" * power for (power,), factor in polynomial.terms())
