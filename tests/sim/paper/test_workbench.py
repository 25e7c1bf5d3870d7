import numpy as np
import pytest

from pcl_sim.paper.protocol import FULL, QUICK
from pcl_sim.paper.workbench import Workbench

CASES = [(1,), (2,), (3,)]


@pytest.fixture
def bench(tmp_path):
    return Workbench(QUICK, tmp_path, n_jobs=1)


def counting(calls, interrupt_at=None):
    def square(x):
        if np.all(x == interrupt_at):
            raise KeyboardInterrupt
        calls.append(x)
        return [{"square": int(np.sum(x * x))}]

    return square


def test_an_interrupted_measurement_resumes(bench):
    calls = []
    with pytest.raises(KeyboardInterrupt):
        bench.measure(counting(calls, interrupt_at=3), CASES)
    assert bench.measure(counting(calls), CASES[::-1]).square.tolist() == [9, 4, 1]
    assert calls == [1, 2, 3]


def test_a_damaged_checkpoint_is_run_again(bench):
    calls = []
    bench.measure(counting(calls), CASES)
    next(bench.checkpoints.iterdir()).write_bytes(b"PK")
    with pytest.warns(UserWarning, match="run again"):
        assert bench.measure(counting(calls), CASES).square.tolist() == [1, 4, 9]
    assert len(calls) == 4


def test_other_data_never_meet_old_results(bench):
    first, second = np.zeros((2, 5000), int)
    second[2500] = 2  # where an array's repr has "..."
    assert [bench.measure(counting([]), [(data,)]).square[0] for data in (first, second)] == [0, 4]


def test_seeds_extend_and_do_not_overlap(tmp_path):
    one, other = (Workbench(QUICK, tmp_path, seed) for seed in (0, 1))
    assert one.seeds(100)[:5] == one.seeds(5)
    assert not set(one.seeds(100)) & set(other.seeds(100))


def test_the_full_protocol_is_the_papers():
    assert (FULL.search_ks, FULL.search_lams) == (tuple(range(1, 11)), tuple(n / 50 for n in range(51)))
    assert (FULL.splits, FULL.runs, FULL.sensitivity_realizations, FULL.level_runs) == (12, 100, 100, 10_000)
    assert (FULL.sizes, FULL.stopping_realizations) == (tuple(range(1000, 10_001, 1000)), 10)
