"""Sending joblib's work to a Dask scheduler."""

import importlib.util
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from pcl_theory.problem.errors import InputTypeError, InputValueError


@contextmanager
def on_scheduler(address: str | None, *, timeout: float = 10) -> Iterator[None]:
    """Run the ensembles, sweeps and joblib calls of a ``with`` block on a Dask cluster.

    The workers need this release of the package. Leave `n_jobs` unset inside the block. Ctrl-C stops the
    solver and the simulator on the workers too.

    Parameters
    ----------
    address : str or None
        The scheduler's, such as ``"tcp://127.0.0.1:8786"``. None changes nothing.
    timeout : float, default 10
        The seconds to wait for the scheduler, and then for its first worker.

    Yields
    ------
    None
        Results are the same as outside the block.

    Examples
    --------
    >>> from pcl_sim import simulate
    >>> from pcl_theory import Model
    >>> address = None  # or the one that `dask scheduler` printed
    >>> with on_scheduler(address):
    ...     simulate(Model([[0, 1], [1, 0]], {0: "red"}), 10, runs=5).runs
    5
    """
    if address is None:
        yield
        return
    if not isinstance(address, str):
        raise InputTypeError(f"address must be text, such as cluster.scheduler_address, not {address!r}")
    if not address.strip():  # Dask would start a cluster of its own
        raise InputValueError("the scheduler's address is empty; give one such as tcp://127.0.0.1:8786")
    if importlib.util.find_spec("distributed") is None:
        raise ModuleNotFoundError("a scheduler needs Dask: pip install 'dask[distributed]'")
    import distributed
    import joblib

    try:
        client = distributed.Client(address, timeout=timeout, set_as_default=False)
    except OSError as error:
        raise ConnectionError(
            f"no Dask scheduler answered at {address} within {timeout:g} s; check the address that "
            "`dask scheduler` printed"
        ) from error
    except ValueError as error:
        raise InputValueError(
            f"{address!r} is not a scheduler's address, such as tcp://127.0.0.1:8786 ({error})"
        ) from error
    with client, joblib.parallel_config("dask", client=client, wait_for_workers_timeout=timeout):
        if joblib.effective_n_jobs(None) == 1:
            warnings.warn(
                f"the cluster at {address} has one thread, so joblib works here instead", stacklevel=3
            )
        try:
            yield
        except distributed.KilledWorker as error:
            raise ChildProcessError(
                f"the scheduler at {address} gave up a task whose workers kept dying; try more memory"
            ) from error
        except CancelledError as error:
            raise ConnectionError(f"the scheduler at {address} went away, or cancelled the work") from error
