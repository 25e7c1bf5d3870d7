"""The readable chain's answers, and every question in a form that any result can be asked."""

import contextlib

from hypothesis import strategies as st

from pcl_theory import BudgetExceeded, Distribution, chain, strategies
from pcl_theory.chain.recursion import Recursion
from pcl_theory.runtime.budget import Budget


def layers(start, t, max_states=10**6):
    """The exact laws of steps 0 to t, by a plain forward recursion that no engine uses."""
    recursion, budget = Recursion(start.model), Budget(max_states)
    layer = {start: recursion.one}
    for step in range(t + 1):
        yield {state: recursion.public(mass) for state, mass in layer.items()}
        earlier, layer = layer if step < t else {}, {}
        for state, mass in earlier.items():
            for after, p in recursion.successors(state, lambda _, states: budget.check(states, 0, 0, t)):
                layer[after] = layer[after] + mass * p if after in layer else mass * p
            budget.check(len(layer), 0, step, t)


def readable_states(initial, t, max_states=400):
    """The last step up to `t` that has few enough states, and their law."""
    found = []
    with contextlib.suppress(BudgetExceeded):
        found.extend(layers(initial, t, max_states))
    return len(found) - 1, Distribution(found[-1])


@st.composite
def solved_models(draw, max_steps=9):
    """A model, a step, and the law of the state at that step."""
    model = draw(strategies.models())
    t = max_steps - draw(st.integers(0, max_steps))
    return model, *readable_states(chain.initial_state(model), t)


def questions(model):
    """Pairs of a method that results and states both have, and its arguments."""
    particles = range(model.n_particles)
    for vertex in model.vertices:
        yield from (("domination", (vertex, k)) for k in particles)
        yield from (("team_domination", (vertex, label)) for label in model.classes)
        yield from ((name, (vertex,)) for name in ("prediction", "reached"))
    yield from (("visits", (vertex, k)) for vertex in model.unlabelled for k in particles)
    yield from ((name, (k,)) for name in ("position", "energy", "territory") for k in particles)
    if model.unlabelled:
        classes = (*model.classes, "none of them")
        yield "accuracy", ({vertex: classes[i % len(classes)] for i, vertex in enumerate(model.vertices)},)
        yield "accuracy", (dict.fromkeys(model.unlabelled, model.classes[-1]),)
    yield "joint_visits", ([model.vertices[-1], model.vertices[0]],)
    yield "joint_domination", (model.vertices[1:3],)


def answers(result, states):
    """Each answer of `result`, beside the same one read off the true law of the state."""
    for name, arguments in questions(result.model):
        true = states.map(lambda state, name=name, arguments=arguments: getattr(state, name)(*arguments))
        yield getattr(result, name)(*arguments), true
    yield result.joint_domination(), states.map(lambda state: state.levels)
    yield result.states(), states
