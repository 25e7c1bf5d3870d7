"""What is rare under the paper's parameters, and how often generated trajectories reach it."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from hypothesis import Phase, given, seed, settings

from pcl_theory import State, strategies
from pcl_theory.chain.equations import level
from pcl_theory.statements import energy_signs

EVENTS = (
    "a jump by an exhausted particle",
    "an arrival on a tied vertex",
    "a clamp at ωmax",
    "a clamp at ωmin",
    "a move along a loop",
    "a choice between unequal weights",
    "a zero preferential denominator",
    "team-mates",
    "several particles on one vertex",
)


def events(states: Sequence[State]) -> Iterator[str]:
    model = states[0].model
    low, high = model.energy_range
    for before, after in itertools.pairwise(states):
        for k, sign in enumerate(energy_signs(before, after)):
            site, active = before.sites[k], not before.exhausted[k]
            weights, row = model.exact_weights(site), after.counts[after.sites[k]]
            happened = (
                not active,
                bool(row) and row.count(max(row)) > 1,
                before.energies[k] + sign * model.delta > high,
                before.energies[k] + sign * model.delta < low,
                active and len(weights) > 1 and after.sites[k] == site,
                active and len(set(weights.values())) > 1,
                active and not any(level(before, head, k) for head in weights),
                len(model.classes) < model.n_particles,
                after.sites.count(after.sites[k]) > 1,
            )
            yield from itertools.compress(EVENTS, happened)


def shares(examples: int) -> dict[str, float]:
    """Return the share of the default `trajectories()` in which each event happens."""
    seen: list[set[str]] = []

    @seed(0)
    @settings(max_examples=examples, database=None, deadline=None, phases=[Phase.generate])
    @given(strategies.trajectories())
    def collect(states: Sequence[State]) -> None:
        seen.append(set(events(states)))

    collect()
    counts = Counter(itertools.chain(*seen))
    return {event: counts[event] / len(seen) for event in EVENTS}
