from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from pcl_sim import ParticleCompetitionClassifier as Classifier
from pcl_sim.learn import classifier, search
from pcl_theory import InputError


@pytest.mark.parametrize(
    ("metric", "columns", "form"),
    [("euclidean", 3, np.array), ("euclidean", 20, np.array), ("cosine", 20, sparse.csr_array)],
)
def test_the_pieces_give_what_one_search_gives(monkeypatch, metric, columns, form):
    monkeypatch.setattr(search, "_PIECE_SECONDS", 0.3 if columns == 3 else 1e-4)
    X, calls = form(np.random.default_rng(0).normal(size=(300, columns))), []
    distances, found = search.NeighbourSearch(X, metric, {}).of_points(7, lambda *call: calls.append(call))
    expected = NearestNeighbors(n_neighbors=7, metric=metric).fit(X).kneighbors()
    assert (distances, found.tolist()) == (pytest.approx(expected[0]), expected[1].tolist())
    assert len(calls) > 2
    assert calls[-1] == (300, 300)


def test_progress_rises_through_the_search_and_the_runs(blobs):
    calls = []
    Classifier(n_runs=4, steps=500).fit(blobs[0], blobs[2], progress=lambda *call: calls.append(call))
    assert all(before <= after for before, after in pairwise(calls))
    assert {total for _, total in calls} == {2000}
    assert 0 < calls[0][0] < 1000


def test_an_interruption_ends_the_search(blobs, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(classifier, "Model", None)  # which comes after the search
    with pytest.raises(KeyboardInterrupt):
        Classifier().fit(blobs[0], blobs[2], progress=interrupt)


@pytest.mark.parametrize("parameter", ["n_runs", "steps", "moves_per_vertex", "n_neighbors"])
@pytest.mark.parametrize("size", [np.int64(10**18), 10**400])
def test_a_fit_that_cannot_finish_is_refused(parameter, size):
    X, y = np.arange(30_000)[:, None], [0, 1, *[-1] * 29_998]
    with pytest.raises(InputError, match=f"limit.*{parameter}|{parameter}.*limit"):
        Classifier(**{parameter: size}).fit(X, y)
