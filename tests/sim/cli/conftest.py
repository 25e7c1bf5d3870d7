"""Runs ``pcl`` in this process, as a shell would see it."""

import json
from dataclasses import dataclass

import pytest

from pcl_sim.cli.app import main


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The message of a refusal, which must be one line, with status 2 and no result."""
        assert (self.status, self.out) == (2, "")
        [line] = self.err.splitlines()
        assert line.startswith("pcl: error: ")
        return line


@pytest.fixture
def pcl(capsys, monkeypatch):
    # Or a test that has to compile a kernel would find a line of progress on stderr.
    monkeypatch.setattr("pcl_sim.cli.reports.output._SECONDS_BETWEEN_LINES", float("inf"))

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run
