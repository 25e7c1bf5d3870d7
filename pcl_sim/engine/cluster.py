"""Sending joblib's work to a Dask scheduler."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def on_scheduler(address: str | None, *, timeout: float = 10) -> Iterator[None]:
    """Run the ensembles, sweeps and joblib calls of a ``with`` block on a Dask cluster.

    The workers need this release of the package. Leave `n_jobs` unset inside the block.

    Parameters
    ----------
    address : str or None
        The scheduler's, such as ``"tcp://127.0.0.1:8786"``. None changes nothing.
    timeout : float, default 10
        The seconds to wait for the scheduler, and then for its first worker.
    """
    if address is None:
        yield
        return
    if not isinstance(address, str):
        raise TypeError(f"address must be text, such as cluster.scheduler_address, not {address!r}")
    if not address.strip():  # Dask would start a cluster of its own
        raise ValueError("the scheduler's address is empty; give one such as tcp://127.0.0.1:8786")
    if importlib.util.find_spec("distributed") is None:
        raise ModuleNotFoundError("a scheduler needs Dask: pip install 'particle-competition[cluster]'")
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
        raise ValueError(
            f"{address!r} is not a scheduler's address, such as tcp://127.0.0.1:8786 ({error})"
        ) from error
    with client, joblib.parallel_config("dask", client=client, wait_for_workers_timeout=timeout):
        yield
