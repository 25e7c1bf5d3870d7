"""A simulator in any language: a program that answers one line of JSON with another (docs/testing.md)."""

import contextlib
import dataclasses
import io
import json
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from pcl_sim.engine.counts import as_outcomes
from pcl_sim.testing.trials import SimulatorLost
from pcl_theory import Model
from pcl_theory.problem.errors import InputValueError

_MOVES_IN_TIME = 100_000
_SECONDS_TO_END = 1
_BYTES_PER_COUNT = 64
_SHOWN_BYTES = 600


def request(model: Model, t: int, runs: int, seed: int) -> str:
    """Return the line that asks a program for one case."""
    rows = model.adjacency.toarray().tolist()
    return json.dumps(
        {
            "version": 1,
            "weights": [[int(weight) if weight.is_integer() else weight for weight in row] for row in rows],
            **{name: getattr(model, name) for name in ("homes", "starts", "columns")},
            "lam": model.lam.as_integer_ratio(),
            "delta": model.delta.as_integer_ratio(),
            "energy_range": [end.as_integer_ratio() for end in model.energy_range],
            "rules": dataclasses.asdict(model.rules),
            "steps": t,
            "runs": runs,
            "seed": seed,
        }
    )


class Program:
    """A running program, as the `run` of `check_simulator`. It must be closed.

    It has `timeout` seconds for a case of up to 100,000 moves, and more in proportion.
    """

    def __init__(self, command: str, timeout: float) -> None:
        if not timeout > 0:
            raise InputValueError(f"--timeout must be above 0, not {timeout}")
        try:
            arguments = shlex.split(command)
        except ValueError as error:
            raise InputValueError(f"the command {command!r} cannot be split into words: {error}") from None
        if not arguments:
            raise InputValueError("the command is empty")
        pipe = subprocess.PIPE
        process: Any = subprocess.Popen(
            arguments, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._process, self._answers = process, io.BufferedReader(process.stdout)
        self._timeout, self._asked, self._errors = timeout, 0, b""
        self._threads = [_started(self._keep_errors)]

    def __call__(self, model: Model, t: int, runs: int, seed: int) -> Any:
        self._asked += 1
        case = f"case {self._asked} (V = {model.n_vertices}, K = {model.n_particles}, t = {t})"
        longest = 2**16 + _BYTES_PER_COUNT * runs * model.n_vertices * model.n_columns
        seconds = self._timeout * max(1, runs * t * model.n_particles / _MOVES_IN_TIME)
        line = self._exchange(request(model, t, runs, seed), longest, seconds)
        if line is None:
            hint = "It must flush each line as it goes; or raise --timeout"
            raise self._lost(f"gave no answer to {case} in {seconds:.3g} s, and was ended. {hint}")
        if not line:
            self.close()
            status = self._process.returncode
            how = f"status {status}" if status >= 0 else f"signal {-status} ({signal.strsignal(-status)})"
            raise self._lost(f"ended with {how} before it answered {case}")
        try:
            if (counts := json.loads(line)) is None:
                raise NotImplementedError
        except (ValueError, RecursionError):
            shown = line[:80].decode(errors="replace").strip()
            raise self._lost(f"answered {case} with {shown!r}, not with one line of JSON") from None
        with contextlib.suppress(ValueError):  # MATLAB and Octave drop a last axis of length 1
            if model.n_columns == 1 and np.shape(counts) == (runs, model.n_vertices):
                counts = np.expand_dims(counts, 2)
        try:
            as_outcomes(model, counts, runs)
        except InputValueError as error:
            raise self._lost(f"answered {case} wrongly: {error}") from None
        return counts

    def close(self) -> None:
        """End the program and its children, after a moment in which it may end by itself."""
        if self._process.stdin.closed:
            return
        self._process.stdin.close()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_END)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):  # nothing is left of it
                if sys.platform != "win32":
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        self._process.wait()
        for thread in self._threads:
            thread.join(_SECONDS_TO_END)
        self._process.stdout.close()

    def _exchange(self, question: str, longest: int, seconds: float) -> bytes | None:
        """Its next line; nothing if it has ended, or None after so many seconds."""
        lines: list[bytes] = []

        def ask() -> None:
            with contextlib.suppress(OSError, ValueError):  # it has ended, or has been
                self._process.stdin.write(f"{question}\n".encode())
            with contextlib.suppress(ValueError):
                lines.append(self._answers.readline(longest))

        self._threads[1:] = [_started(ask)]
        self._threads[1].join(min(seconds, threading.TIMEOUT_MAX))
        return lines[0] if lines else None

    def _keep_errors(self) -> None:
        with self._process.stderr as stream:
            while chunk := stream.read(2**16):
                self._errors = (self._errors + chunk)[-_SHOWN_BYTES:]

    def _lost(self, what: str) -> SimulatorLost:
        self.close()
        errors = " ".join(self._errors.decode(errors="replace").split())
        return SimulatorLost(f"the program {what}" + (f". Its error output: {errors}" if errors else ""))


def _started(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
