"""A reachable chain as text: Graphviz's DOT and Storm's DRN."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pcl_theory.answers import readout
from pcl_theory.answers.state import State
from pcl_theory.chain.equations import owner
from pcl_theory.display.tables import value_text

if TYPE_CHECKING:
    from pcl_theory.paths.reachable import ReachableChain

# In a quoted label Graphviz reads backslash escapes and HTML entities.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\r": "\\n"})


def dot_lines(chain: "ReachableChain") -> Iterator[str]:
    """Yield the lines of the DOT file."""
    yield f"// The exact particle-competition chain to t = {chain.t}\n"
    yield "digraph chain {\n  rankdir=LR;\n  node [shape=box];\n"
    changing = _changing_vertices(chain)
    for index, (state, step) in enumerate(zip(chain.states, chain.first_steps, strict=True)):
        style = ", style=dashed" if step == chain.t else ", style=bold" if index == 0 else ""
        yield f'  {index} [label="{_description(state, changing).translate(_DOT_ESCAPES)}"{style}];\n'
    for index, (row, step) in enumerate(zip(chain.transitions, chain.first_steps, strict=True)):
        for target, probability in row.items() if step < chain.t else ():
            text = str(probability.as_expr() if chain.model.symbolic else probability)
            yield f'  {index} -> {target} [label="{text.translate(_DOT_ESCAPES)}"];\n'
    yield "}\n"


def drn_lines(chain: "ReachableChain") -> Iterator[str]:
    """Yield the lines of the DRN file."""
    model, changing = chain.model, _changing_vertices(chain)
    rewards = " ".join(f"level_{column}_{i}" for i in changing for column in range(model.n_columns))
    yield f"// The exact particle-competition chain to t = {chain.t}\n"
    yield f"@type: DTMC\n@parameters\n{'lam' if model.symbolic else ''}\n@reward_models\n{rewards}\n"
    yield f"@nr_states\n{len(chain.states)}\n@nr_choices\n{len(chain.states)}\n@model\n"
    levels = functools.cache(lambda i, row: ", ".join(map(str, readout.levels(model, i, row))))
    for index, (state, step) in enumerate(zip(chain.states, chain.first_steps, strict=True)):
        values = [f"[{', '.join(levels(i, state.counts[i]) for i in changing)}]"] if changing else []
        labels = ["init"] * (index == 0) + ["frontier"] * (step == chain.t) + _labels(state, changing)
        yield f"state {index} {' '.join(values + labels)}\n\taction 0\n"
        for target, probability in sorted(chain.transitions[index].items()):
            yield f"\t\t{target} : {_storm_polynomial(probability) if model.symbolic else probability}\n"


def _changing_vertices(chain: "ReachableChain") -> list[int]:
    arrivals = {site for state in chain.states[1:] for site in state.sites}
    return sorted(arrivals - chain.model.home_columns.keys())


def _description(state: State, vertices: list[int]) -> str:
    names = state.model.vertices
    rows = [f"N[{names[i]}] = {state.counts[i]}" for i in vertices]
    return "\n".join([f"p = {value_text(state.positions)}", f"E = {value_text(state.energies)}", *rows])


def _labels(state: State, vertices: list[int]) -> list[str]:
    owners = ((owner(state.model, state.counts, i), i) for i in vertices)
    return [
        *(f"exhausted_{k}" for k, flag in enumerate(state.exhausted) if flag),
        *(f"at_{k}_{site}" for k, site in enumerate(state.sites)),
        *(f"owns_{column}_{i}" for column, i in owners if column is not None),
    ]


def _storm_polynomial(polynomial: Any) -> str:
    return "+".join(f"({factor})" + "*lam" * power for (power,), factor in polynomial.terms())
