"""Names for the kinds of argument that the classifier and its validation take."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Matrix: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix
"""Rows of numbers: an array, a list, a DataFrame or a sparse matrix."""

Metric: TypeAlias = str | Callable[[np.ndarray, np.ndarray], float]
"""The name of a distance in scikit-learn, or a function of two rows."""

RandomSeed: TypeAlias = int | np.random.RandomState | None
"""What scikit-learn takes as `random_state`."""
