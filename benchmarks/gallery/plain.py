"""A right simulator as a newcomer would write it: pure Python, in `Fraction`s, for the default rules."""

import random
from fractions import Fraction

from pcl_theory import Model

Counts = list[list[int]]


def run(model: Model, t: int, runs: int, seed: int) -> list[Counts]:
    generator = random.Random(seed)
    weights = model.adjacency.toarray().tolist()
    return [one_run(model, weights, t, generator) for _ in range(runs)]


def one_run(model: Model, weights: list[list[float]], t: int, generator: random.Random) -> Counts:
    vertices, particles = range(len(weights)), range(len(model.homes))
    low, high = model.energy_range
    counts = [[1 for _ in particles] for _ in vertices]
    sites, energies = list(model.starts), [low + (high - low) / len(particles) for _ in particles]

    def level(i: int, k: int) -> Fraction:
        return Fraction(i == model.homes[k]) if i in model.homes else Fraction(counts[i][k], sum(counts[i]))

    def owns(i: int, k: int) -> bool:
        if i in model.homes:
            return i == model.homes[k]
        return all(counts[i][k] > counts[i][u] for u in particles if u != k)

    def move(k: int) -> int:
        if energies[k] == low:
            return generator.choice([i for i in vertices if owns(i, k)])
        row = weights[sites[k]]
        pull = [weight and weight * level(j, k) for j, weight in enumerate(row)]
        return generator.choices(vertices, pull if generator.random() < model.lam and any(pull) else row)[0]

    for k in particles:
        counts[sites[k]][k] += 1
    for _ in range(t):
        sites = [move(k) for k in particles]
        for k in particles:
            counts[sites[k]][k] += 1
        for k in particles:
            change = model.delta if owns(sites[k], k) else -model.delta
            energies[k] = min(high, max(low, energies[k] + change))
    return counts
