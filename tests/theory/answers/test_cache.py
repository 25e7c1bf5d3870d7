"""A result is shared with threads, and with its own progress function."""

import pickle
import threading

import pytest

from pcl_theory import InputError, estimate, solve
from tests.examples import triangles


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "make", [lambda **given: solve(t=8, **given), lambda **given: estimate(t=8, keep=20, repeats=3, **given)]
)
def test_a_progress_function_gets_an_answer_or_an_error_from_its_own_result(make, n_jobs):
    heard, known = set(), []

    def progress(done, total):
        if known:
            assert result.position(0) == known[0] and pickle.dumps(result._answers)
            with pytest.raises(InputError, match="progress function cannot ask a new question"):
                result.energy(0)
            heard.add(threading.current_thread())

    result = make(model=triangles(delta="1/4"), n_jobs=n_jobs, progress=progress)
    known.append(result.position(0))
    asking = threading.Thread(target=lambda: known.append(result.territory()), daemon=True)
    asking.start()
    asking.join(120)
    assert heard and len(known) == 2
