"""Ensembles and sweeps on a real Dask cluster of two processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time

import joblib
import pytest

from pcl_sim import on_scheduler, simulate, summarize, sweep
from pcl_sim.cli.app import main
from pcl_sim.engine import run_tasks
from pcl_theory import solve
from pcl_theory.conjectures import check_claim
from tests.examples import path, tangle
from tests.sim.engine.examples import assert_same_runs, assert_same_summary, crowd, interrupt_once_begun

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    ) as started:
        yield started


@pytest.fixture
def deaf_port():
    """A port that is ours, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_cluster_gives_the_same_ensembles(cluster):
    given = {"model": crowd(), "t": 300, "runs": 100, "seed": 1}
    before = cluster.scheduler.n_tasks
    with on_scheduler(cluster.scheduler_address):
        sample, summary = simulate(**given), summarize(**given)
        assert cluster.scheduler.n_tasks > before + 4
        assert os.getpid() not in dict(run_tasks(os.getpid, [()] * 4)).values()
    assert_same_runs(sample, simulate(**given))
    assert_same_summary(summary, summarize(**given))


@pytest.mark.parametrize("command", [["simulate"], ["sweep", "--vary", "lam=0:1:0.2"]], ids=lambda c: c[0])
def test_the_commands_take_a_scheduler(cluster, capsys, command):
    arguments, before = [*command, "karate", "--runs", "2000"], cluster.scheduler.n_tasks
    assert main([*arguments, "--scheduler", cluster.scheduler_address]) == 0
    assert cluster.scheduler.n_tasks > before
    remote = capsys.readouterr().out
    main(arguments)
    assert remote == capsys.readouterr().out


def test_an_error_on_a_worker_reaches_the_caller(cluster):
    with on_scheduler(cluster.scheduler_address), pytest.raises(ZeroDivisionError):
        list(run_tasks(divmod, [(1, 0), (1, 1)]))


def assert_idle(cluster):
    """Each worker takes a new task, and is still the process that it was."""
    with distributed.Client(cluster, set_as_default=False) as client:
        tasks = [client.submit(os.getpid, workers=[name], pure=False) for name in client.nthreads()]
        assert {task.result(timeout=60) for task in tasks} == {each.pid for each in cluster.workers.values()}


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_frees_the_workers_for_the_next_job(cluster, tmp_path):
    with on_scheduler(cluster.scheduler_address):
        interrupt_once_begun([(tmp_path / name,) for name in "abcdef"])
        assert_idle(cluster)
        assert dict(run_tasks(pow, [(2, 3), (3, 2)])) == {0: 8, 1: 9}


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_frees_the_workers_of_the_users_own_client(cluster, tmp_path):
    with distributed.Client(cluster), joblib.parallel_config("dask"):
        interrupt_once_begun([(tmp_path / name,) for name in "abc"])
        assert_idle(cluster)


def test_a_counterexample_stops_the_rest_of_a_search_on_the_users_own_client(cluster, tmp_path):
    def claim(solution):
        if solution.model.n_vertices == 4:
            (tmp_path / "begun").touch()
            while True:
                solve(path(4), 3).domination(1)
        while not (tmp_path / "begun").exists():
            time.sleep(0.01)
        return False

    with distributed.Client(cluster), joblib.parallel_config("dask"):
        assert check_claim(claim, [path(3), path(4)], 1).counterexample.model.n_vertices == 3
        assert_idle(cluster)


def test_the_users_own_joblib_calls_free_the_workers_too(cluster, tmp_path):
    def task(endless):
        if endless:
            simulate(tangle(), 10**15, runs=1, n_jobs=1, progress=lambda *_: (tmp_path / "begun").touch())
        while not (tmp_path / "begun").exists():
            time.sleep(0.01)
        raise ZeroDivisionError

    with on_scheduler(cluster.scheduler_address), pytest.raises(ZeroDivisionError):
        joblib.Parallel(batch_size=1)(joblib.delayed(task)(endless) for endless in (False, True))
    assert_idle(cluster)


def test_a_process_that_has_run_tasks_can_still_be_traced():
    script = """
import sys, distributed, joblib
from pcl_sim.engine import run_tasks
local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
with distributed.Client(processes=False, n_workers=1, threads_per_worker=2, **local):
    with joblib.parallel_config("dask"):
        powers = dict(run_tasks(pow, [(2, 3), (3, 2)]))
sys.settrace(lambda *event: None)
print((lambda: powers[1])())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120) == "9\n"


def test_a_failed_task_stops_an_endless_simulation_beside_it(cluster, tmp_path):
    def task(endless):
        if endless:
            simulate(tangle(), 10**15, runs=1, n_jobs=1, progress=lambda *_: (tmp_path / "begun").touch())
        while not (tmp_path / "begun").exists():
            time.sleep(0.01)
        raise ZeroDivisionError

    with on_scheduler(cluster.scheduler_address), pytest.raises(ZeroDivisionError):
        list(run_tasks(task, [(True,), (False,)]))
    assert_idle(cluster)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL")
def test_a_worker_killed_in_mid_sweep_costs_nothing(cluster, tmp_path):
    given = {"model": tangle(), "t": 1000, "grid": {"lam": [n / 11 for n in range(12)]}, "runs": 500}
    victim, killed_at = cluster.workers[0].pid, []

    def kill(done, total):
        if done and not killed_at:
            os.kill(victim, signal.SIGKILL)
            killed_at.append(done / total)

    with on_scheduler(cluster.scheduler_address):
        table = sweep(**given, checkpoint=tmp_path, progress=kill)
    assert killed_at == [1 / 12]
    assert len(list(tmp_path.iterdir())) == 12
    assert table.equals(sweep(**given))


def test_a_task_that_kills_its_workers_ends_in_an_error_not_a_wait(cluster, monkeypatch):
    def exit_unless(pid):
        if os.getpid() != pid:
            os._exit(1)

    cluster.wait_for_workers(2)  # with one, joblib would run the task in this process
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(ChildProcessError, match="kept dying"), on_scheduler(cluster.scheduler_address):
        list(run_tasks(exit_unless, [(os.getpid(),)]))


def test_a_cluster_too_small_for_joblib_gets_a_warning(cluster, monkeypatch):
    monkeypatch.setattr(distributed.Client, "ncores", lambda client: {"only": 1})
    with pytest.warns(UserWarning, match="one thread"), on_scheduler(cluster.scheduler_address):
        assert dict(run_tasks(os.getpid, [()])) == {0: os.getpid()}


def test_a_missing_scheduler_is_named(deaf_port):
    address = f"tcp://127.0.0.1:{deaf_port}"
    with pytest.raises(ConnectionError, match=f"answered at {address}"), on_scheduler(address, timeout=0.2):
        pass


def test_what_is_no_address_is_refused(deaf_port):
    for address in (f"pigeon://127.0.0.1:{deaf_port}", " ", deaf_port):
        with pytest.raises((TypeError, ValueError), match="address"), on_scheduler(address, timeout=0.2):
            pass
