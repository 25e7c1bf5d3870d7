"""The remainder theorem gives back the integers whose residues it gets."""

import itertools
import random

import numpy as np
import pytest
from flint import fmpz

from pcl_theory.engines.modular.integers import Remainders, primes_coprime_to


@pytest.mark.parametrize("n_random", [2, 20])
@pytest.mark.parametrize("n_primes", [1, 2, 64, 65, 300])
def test_integers_come_back_from_residues_of_either_sign(n_primes, n_random):
    primes, rng = list(itertools.islice(primes_coprime_to(fmpz(1)), n_primes)), random.Random(0)
    remainders = Remainders(primes)
    product, weights = int(remainders.product), remainders.weights(fmpz(1))
    largest = sum((prime - 1) * (product // prime) for prime in primes) % product  # it carries the most
    numbers = [0, 1, largest, product - 1, *(rng.randrange(product) for _ in range(n_random))]
    residues = np.array([[x * w % m for w, m in zip(weights, primes, strict=True)] for x in numbers])
    assert remainders.combine(residues) == remainders.combine(residues - primes) == numbers
