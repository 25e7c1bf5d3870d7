"""Models and checks that the simulator's tests share."""

import dataclasses
import os
import signal
import threading
import time

import networkx as nx
import numpy as np
import pytest
from hypothesis import strategies as st

from pcl_sim import simulate
from pcl_sim.engine import run_tasks
from pcl_theory import Model, strategies
from tests.examples import tangle


def crowd(size=60, particles=30, **options):
    """Many rivals in three classes on a weighted graph with a hub."""
    graph = nx.gnm_random_graph(size + 70, 3 * size, seed=1)
    graph.add_edges_from((size, other) for other in range(size + 70))
    nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 3 for edge in graph.edges}, "weight")
    return Model(graph, {2 * k: "abc"[k % 3] for k in range(particles)}, **{"delta": "1/5", **options})


@st.composite
def models_without_homes(draw, **options):
    model = draw(strategies.models(max_vertices=4, **options))
    starts = draw(st.lists(st.sampled_from(model.vertices), min_size=1, max_size=3))
    return model.replace(labels={}, starts=starts)


def assert_same_runs(left, right):
    assert (left.t, left.runs) == (right.t, right.runs)
    for name in ("counts", "sites", "energies", "steps"):
        np.testing.assert_array_equal(getattr(left, name), getattr(right, name), err_msg=name)


def assert_same_summary(left, right):
    for field in dataclasses.fields(left):
        mine, theirs = getattr(left, field.name), getattr(right, field.name)
        assert np.array_equal(mine, theirs) if isinstance(mine, np.ndarray) else mine == theirs, field.name


def interrupt_once_begun(files):
    """Run an endless task for each file, and press Ctrl-C when two have written their process to theirs."""

    def endless(file):
        file.with_suffix(".new").write_text(str(os.getpid()))
        file.with_suffix(".new").rename(file)
        simulate(tangle(), 10**15, runs=1, n_jobs=1)

    def press():
        while sum(file.exists() for (file,) in files) < 2:
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        list(run_tasks(endless, files))
    signal.signal(signal.SIGINT, handler)
