"""One vertex's law and history from the Storm model checker, the solver's yardstick. Default rules only.

The encoding uses the exact reductions that an expert would:

- One PRISM module per particle, synchronised, so that a step of the model is one step of the chain.
- Energy is the number of losses left. The state holds the previous energy and the current one is a
  formula, so there are no intermediate states.
- Energy too high to run out before the horizon is clamped, and the last step keeps one vertex's counts.
- Exact mode gets the whole law from one forward solve; float mode is faster with a query per value,
  and the parametric mode has no forward solve.
- A question about runs adds one small variable, which remembers who led on the vertex.
"""

import math
import tempfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import stormpy

from pcl_theory import Model


class _Program:
    """The PRISM text for `t` ≥ 1 steps, asking about one unlabelled vertex of an undirected graph."""

    def __init__(self, model: Model, t: int, vertex: int) -> None:
        self.model, self.t, self.vertex = model, t, vertex
        self.particles = range(model.n_particles)
        self.free = [v for v in range(model.n_vertices) if v not in model.homes]
        self.most_losses = math.ceil(1 / model.delta)
        self.first_losses = math.ceil(1 / model.delta / model.n_particles)
        self.tires = self.first_losses < t

    def lines(self) -> Iterator[str]:
        t = self.t
        value = "" if self.model.symbolic else f" = {_literal(self.model.lam)}"
        yield from ("dtmc", f"const double lam{value};")
        yield from ("module clock", f"s : [0..{t + 1}] init 0;", f"[move] s<{t - 1} -> (s'=s+1);")
        yield from (f"[last] s={t - 1} -> (s'=s+1);", f"[stop] s>={t} -> (s'={t + 1});", "endmodule")
        for k in self.particles:
            yield from self._module(k)
        # One reward value names each outcome: far cheaper than one label per outcome.
        code = "+".join(f"n{k}_{self.vertex}*{(t + 1) ** k}" for k in self.particles)
        yield from (f'label "end" = s={t};', 'rewards "outcome"', f"s={t} : {code};", "endrewards")

    def _module(self, k: int) -> Iterator[str]:
        home, size = self.model.homes[k], self.model.n_vertices
        if self.tires:
            wins = "|".join([f"p{k}={home}"] + [f"(p{k}={v}&{self._owns(k, v)})" for v in self.free])
            gain, loss = f"min(e{k}+1,{self.most_losses})", f"max(e{k}-1,0)"
            yield f"formula owned{k} = 1{''.join(f'+({self._owns(k, v)}?1:0)' for v in self.free)};"
            yield f"formula wins{k} = {wins};"
            yield f"formula now{k} = s=0 ? e{k} : (wins{k} ? {gain} : {loss});"
            yield f"formula tired{k} = e{k}<=1 & !wins{k};"
        yield from (f"module particle{k}", f"p{k} : [0..{size - 1}] init {home};")
        yield from [f"e{k} : [0..{self.most_losses}] init {self.first_losses};"] * self.tires
        yield from (f"n{k}_{v} : [0..{self._most_visits(v)}] init 0;" for v in self.free)
        for u in range(size):
            guard = f"p{k}={u}"
            if self.tires and u != home:
                guard += f" & (e{k}>1|{self._owns(k, u)})" if u in self.free else f" & e{k}>1"
            yield from self._commands(k, guard, self._walk(k, u), f"max(0,min(now{k},{self.t}-s))")
        if self.tires:
            jump = {v: f"({self._owns(k, v)}?1:0)/owned{k}" for v in self.free} | {home: f"1/owned{k}"}
            yield from self._commands(k, f"tired{k}", jump, "0")
        yield from (f"[stop] true -> {'&'.join(self._wipe(k, None))};", "endmodule")

    def _commands(self, k: int, guard: str, row: dict[int, str], energy: str) -> Iterator[str]:
        stored = [f"(e{k}'={energy})"] * self.tires
        moves = (f"{p}:" + "&".join([f"(p{k}'={v})", *self._visit(k, v), *stored]) for v, p in row.items())
        yield f"[move] {guard} -> {' + '.join(moves)};"
        last = "&".join(self._wipe(k, self.vertex))
        if chance := row.get(self.vertex):
            last = f"{chance}:{'&'.join([last, *self._visit(k, self.vertex)])} + 1-({chance}):{last}"
        yield f"[last] {guard} -> {last};"

    def _walk(self, k: int, u: int) -> dict[int, str]:
        weights = self.model.exact_weights(u)
        total = sum(weights.values())
        pulls = {
            v: level if weight == 1 else f"{_literal(weight)}*{level}"
            for v, weight in weights.items()
            if (level := self._level(k, v))
        }
        if not pulls or len(weights) == 1:
            return {v: _literal(weight / total) for v, weight in weights.items()}
        if self.model.symbolic:
            random = {v: f"{_literal(weight / total)}*(1-lam)" for v, weight in weights.items()}
        else:
            random = {v: _literal((1 - self.model.lam) * weight / total) for v, weight in weights.items()}
        pull = "+".join(pulls.values())
        return {v: f"lam*{pulls[v]}/({pull})+{p}" if v in pulls else p for v, p in random.items()}

    def _level(self, k: int, v: int) -> str | None:
        if v in self.model.homes:
            return "1" if self.model.homes[k] == v else None
        return f"((n{k}_{v}+1)/({'+'.join(f'n{m}_{v}' for m in self.particles)}+{len(self.particles)}))"

    def _owns(self, k: int, v: int) -> str:
        return "(" + ("&".join(f"n{k}_{v}>n{m}_{v}" for m in self.particles if m != k) or "true") + ")"

    def _most_visits(self, v: int) -> int:
        return self.t if v in self.model.exact_weights(v) else (self.t + 1) // 2

    def _visit(self, k: int, v: int) -> list[str]:
        return [f"(n{k}_{v}'=min(n{k}_{v}+1,{self._most_visits(v)}))"] if v in self.free else []

    def _wipe(self, k: int, spared: int | None) -> list[str]:
        names = [f"p{k}"] + [f"e{k}"] * self.tires + [f"n{k}_{v}" for v in self.free if v != spared]
        return [f"({name}'=0)" for name in names]


def _literal(x: Fraction) -> str:
    return str(x) if x.denominator == 1 else f"({x})"


def _parsed(lines: Iterable[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "model.prism")
        source.write_text("\n".join(lines) + "\n")
        return stormpy.parse_prism_program(str(source))


def _with_memory(model: Model, t: int, vertex: int, remembered: str, reward: str) -> Fraction:
    """The exact expected total reward, where `lead` is which of two particles leads now, or 2 for a tie."""
    lines = [
        *_Program(model, t, vertex).lines(),
        f"formula lead = n0_{vertex}>n1_{vertex} ? 0 : (n0_{vertex}<n1_{vertex} ? 1 : 2);",
        "module memory",
        "m : [0..2] init 2;",
        *(f"[{action}] true -> (m'={remembered});" for action in ("move", "last")),
        "[stop] true -> (m'=2);",
        "endmodule",
        f'rewards "asked" {reward} : 1; endrewards label "over" = s={t + 1};',
    ]
    chain = stormpy.build_model[stormpy.Rational](_parsed(lines))
    query = stormpy.parse_property('R{"asked"}=? [F "over"]')
    result = stormpy.model_checking(chain, query, only_initial_states=True)
    return Fraction(str(result.get_value(chain.initial_states[0])))


def leads_twice(model: Model, t: int, vertex: int, early: int) -> Fraction:
    """Return the probability that particle 0 of two leads on a vertex both at an early step and at `t`."""
    return _with_memory(model, t, vertex, f"(s={early} & lead=0) ? 0 : m", f"s={t} & m=0 & lead=0")


def mean_changes(model: Model, t: int, vertex: int) -> Fraction:
    """Return the mean number of steps at which the lead on a vertex changes, between two particles."""
    return _with_memory(model, t, vertex, "lead", f"s<={t} & m!=lead")


def domination(model: Model, t: int, vertex: int, exact: bool) -> dict[Fraction, Any]:
    """Return the law of particle 0's level on the vertex with this index; in text if λ is a symbol."""
    program = _parsed(_Program(model, t, vertex).lines())
    numbers = stormpy.RationalFunction if model.symbolic else stormpy.Rational if exact else float
    chain = stormpy.build_model[numbers](program)
    rewards = chain.reward_models["outcome"]
    groups: dict[Fraction, list[int]] = {}
    for state in chain.labeling.get_states("end"):
        code = int(Fraction(str(rewards.get_state_reward(state))))
        counts = [code // (t + 1) ** k % (t + 1) + 1 for k in range(model.n_particles)]
        groups.setdefault(Fraction(counts[0], sum(counts)), []).append(state)
    if numbers is stormpy.Rational:
        mass = stormpy.analysis.compute_expected_number_of_visits(chain)
        return {x: sum(Fraction(str(mass.get_value(s))) for s in states) for x, states in groups.items()}
    environment = stormpy.environments.default(chain)
    if not exact:
        environment.solver().set_linear_equation_solver_type(stormpy.environments.EquationSolverType.ACYCLIC)
    law = {}
    for n, (level, states) in enumerate(groups.items()):
        chain.labeling.add_label(f"x{n}")
        for state in states:
            chain.labeling.add_label_to_state(f"x{n}", state)
        query = stormpy.parse_property(f'P=? [F "x{n}"]')
        result = stormpy.model_checking(chain, query, only_initial_states=True, environment=environment)
        value = result.get_value(chain.initial_states[0])
        law[level] = str(value) if model.symbolic else value
    return law


def one_probability(model: Model, t: int, vertex: int, engine: str) -> None:
    """Let the "sparse", "dd" or "hybrid" engine work out one number, the mean of the outcome's code."""
    program = _parsed(_Program(model, t, vertex).lines())
    chain = stormpy.build_model(program) if engine == "sparse" else stormpy.build_symbolic_model(program)
    query = stormpy.parse_property(f'R{{"outcome"}}=? [I={t}]')
    stormpy.model_checking(chain, query, only_initial_states=True, engine=stormpy.Engine[engine.upper()])
