"""Our stand-ins for the plane data of Figs. 6 to 8. Each returns the points and their classes, 0 or 1."""

import numpy as np

Shape = tuple[np.ndarray, np.ndarray]


def two_clusters(seed: int) -> Shape:
    """Return two discs of 50 points that almost touch."""
    generator = np.random.default_rng(seed)
    radii, angles = np.sqrt(generator.random((2, 50))), generator.uniform(0, 2 * np.pi, (2, 50))
    left, right = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    return _in_unit_square([left, right + 2.1 / np.sqrt(2)])


def bananas(seed: int) -> Shape:
    """Return two interlocking arcs of 300 points."""
    generator = np.random.default_rng(seed)
    upper = _arc(generator, 300, radius=5, turns=(0.1, 1.15), noise=0.7)
    lower = _arc(generator, 300, radius=5, turns=(1.1, 2.15), noise=0.7) + np.array([-4.5, 0])
    return _in_unit_square([upper, lower])


def lithuanian(seed: int) -> Shape:
    """Return two parallel arcs, of 250 and 300 points."""
    generator = np.random.default_rng(seed)
    inner = _arc(generator, 250, radius=6, turns=(-1 / 3, 1 / 3), noise=0.8)
    outer = _arc(generator, 300, radius=10, turns=(-1 / 3, 1 / 3), noise=0.8)
    return _in_unit_square([inner, outer])


def _arc(
    generator: np.random.Generator, size: int, radius: float, turns: tuple[float, float], noise: float
) -> np.ndarray:
    """Points near an arc around the origin, between two angles that are given as multiples of π."""
    angles = np.pi * generator.uniform(*turns, size)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)]) + generator.normal(0, noise, (size, 2))


def _in_unit_square(groups: list[np.ndarray]) -> Shape:
    points = np.concatenate(groups)
    classes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return (points - points.min(axis=0)) / np.ptp(points, axis=0).max(), classes
