"""The examples in docs/command-line.md are what the commands print; a line "…" stands for any lines."""

import re
import shlex
from pathlib import Path

import pytest

from tests.sim.cli.test_app import COMMANDS

PAGE = (Path(__file__).parents[3] / "docs" / "command-line.md").read_text("utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed(name):
    assert f"| `pcl {name}` |" in PAGE


def test_examples(pcl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", PAGE, re.MULTILINE)
    assert steps
    for line, shown in steps:
        program, *arguments = shlex.split(line)
        if program == "cat" and not Path(*arguments).exists():
            Path(*arguments).write_text(shown, "utf-8")
            continue
        printed = Path(*arguments).read_text("utf-8") if program == "cat" else pcl(*arguments).out
        assert re.fullmatch(re.escape(shown).replace(re.escape("…\n"), ".*"), printed, re.DOTALL), printed
