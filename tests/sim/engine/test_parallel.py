"""Threads and processes give the same results; progress is heard; Ctrl-C stops the work."""

import os
import signal
import subprocess
import sys
import threading

import joblib
import pytest

from pcl_sim import simulate, snapshots, summarize
from pcl_sim.engine import run_tasks
from pcl_theory.problem.errors import InputError
from tests.examples import tangle
from tests.sim.engine.examples import assert_same_runs, assert_same_summary, crowd, interrupt_once_begun

ENDLESS = """
import networkx, pcl_sim, pcl_theory, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
model = pcl_theory.Model(networkx.path_graph(5), {0: "red", 4: "blue"})
def progress(done, total):
    if done and not started:
        started.append(print("running", flush=True))
for call in (
    lambda: pcl_sim.simulate(model, 10**15, runs=1, progress=progress),
    lambda: pcl_sim.summarize(model, 10**15, runs=8, n_jobs=2, progress=progress),
    lambda: pcl_sim.sweep(model, 10**15, {"lam": [0, 0.1, 0.2, 1]}, n_jobs=2, progress=progress),
):
    started = []
    try:
        call()
    except KeyboardInterrupt:
        print("stopped", flush=True)
"""


@pytest.mark.parametrize("n_jobs", [2, 3, -1, 10**9])
def test_threads_change_nothing(n_jobs):
    given = {"model": crowd(), "runs": 150, "seed": 1}
    assert_same_runs(simulate(t=100, **given), simulate(t=100, n_jobs=n_jobs, **given))
    assert_same_summary(summarize(t=100, bins=5, **given), summarize(t=100, bins=5, n_jobs=n_jobs, **given))
    assert_same_runs(snapshots(times=[9, 100], n_jobs=n_jobs, **given)[9], simulate(t=9, **given))


def test_processes_change_nothing():
    heard = []
    with joblib.parallel_config("loky", n_jobs=2):
        sample = simulate(tangle(), 100, runs=2000, seed=1, progress=lambda *at: heard.append(at))
        assert os.getpid() not in dict(run_tasks(os.getpid, [()] * 2)).values()
    assert_same_runs(sample, simulate(tangle(), 100, runs=2000, seed=1))
    assert heard[-1] == (200_000, 200_000)


def test_the_multiprocessing_backend_is_refused_by_name():
    with joblib.parallel_config("multiprocessing", n_jobs=2), pytest.raises(InputError, match=r"use.*loky"):
        simulate(tangle(), 100, runs=2000, seed=1)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_an_interrupt_ends_the_tasks_of_other_processes(tmp_path):
    files = [(tmp_path / name,) for name in "ab"]
    with joblib.parallel_config("loky", n_jobs=2):
        interrupt_once_begun(files)
        for (file,) in files:
            with pytest.raises(ProcessLookupError):
                os.kill(int(file.read_text()), 0)
        assert dict(run_tasks(pow, [(2, 3), (3, 2)])) == {0: 8, 1: 9}


def test_a_configured_number_of_jobs_gives_threads():
    meeting = threading.Barrier(2, timeout=60)
    with joblib.parallel_config(n_jobs=2):
        assert sorted(dict(run_tasks(meeting.wait, [(), ()])).values()) == [0, 1]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_rises_to_its_total_even_within_a_run(n_jobs):
    heard = []
    simulate(tangle(), 500_000, runs=2, seed=0, n_jobs=n_jobs, progress=lambda *at: heard.append(at))
    assert heard == sorted(heard)
    assert 0 < heard[0][0] < 500_000
    assert heard[-1] == (1_000_000, 1_000_000)


def test_tasks_report_their_progress_and_their_errors():
    heard = []
    results = run_tasks(pow, [(2, 3), (3, 2), (5, 1)], n_jobs=2, progress=lambda *at: heard.append(at))
    assert (dict(results), heard) == ({0: 8, 1: 9, 2: 5}, [(1, 3), (2, 3), (3, 3)])
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(divmod, [(1, 1), (1, 0)], n_jobs=2))


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_work_that_would_never_end():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as child:
        watchdog = threading.Timer(300, child.kill)
        watchdog.start()
        try:
            for _ in range(3):
                assert child.stdout.readline() == "running\n"
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "stopped\n"
            assert (child.stderr.read(), child.wait()) == ("", 0)
        finally:
            watchdog.cancel()
            child.kill()
