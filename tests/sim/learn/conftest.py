import numpy as np
import pytest
from sklearn.datasets import make_blobs


@pytest.fixture
def blobs():
    """Three clear clusters: the features, the true classes, and y with two labels a class."""
    X, truth = make_blobs([30, 30, 30], centers=[[0, 0], [8, 0], [0, 8]], shuffle=False, random_state=0)
    return X, truth, np.where(np.arange(90) % 15 == 0, truth, -1)
