"""The checks of arguments that the theory and the simulator share."""

import numbers
from collections.abc import Hashable, Iterable
from fractions import Fraction

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_positive


def require_model(model: Model) -> None:
    """Refuse all but a `Model`."""
    if not isinstance(model, Model):
        raise InputTypeError(
            f"model must be a Model, such as Model(graph, labels), not {type(model).__name__}"
        )


def require_number(model: Model, what: str) -> None:
    """Refuse a model whose λ is a symbol."""
    if model.symbolic:
        raise InputValueError(f"{what} needs a number for lam, not a symbol; use model.replace(lam=...)")


def check_jobs(n_jobs: int | None) -> None:
    """Refuse all but None and a whole number other than 0."""
    whole = isinstance(n_jobs, numbers.Integral) and not isinstance(n_jobs, bool)
    if n_jobs is not None and not whole:
        raise InputTypeError(f"n_jobs must be a whole number or None, not {n_jobs!r}")
    if n_jobs == 0:
        raise InputValueError(
            "the number of jobs cannot be 0; give a number of threads, or -1 for one per core"
        )


def check_progress(progress: object) -> None:
    """Refuse all but a function and None."""
    if progress is not None and not callable(progress):
        raise InputTypeError(f"progress must be a function of (done, total), or None, not {progress!r}")


def as_epsilon(epsilon: Number | None) -> Fraction | None:
    """Return the exact ε of the stop rule, or None for no such rule."""
    return None if epsilon is None else as_positive(epsilon, "epsilon (ε)", "leave it out to make every step")


def chosen_vertices(model: Model, vertices: Iterable[Hashable] | None) -> tuple[Hashable, ...] | None:
    """Return the chosen vertices, each once, or None if there is no choice."""
    if vertices is None:
        return None
    return tuple(model.vertices[index] for index in dict.fromkeys(vertex_indices(model, vertices)))


def vertex_indices(model: Model, vertices: Iterable[Hashable]) -> tuple[int, ...]:
    """Return the index of each of a list of vertices."""
    if isinstance(vertices, str) or not isinstance(vertices, Iterable):
        raise InputTypeError(f"vertices must be a list of vertices, such as [{vertices!r}]")
    return tuple(map(model.index, vertices))
