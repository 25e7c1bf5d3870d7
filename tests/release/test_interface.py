"""Every name, parameter and flag of every release still exists, and is called in the same way."""

import json
from pathlib import Path

import pytest

from tests.release.interface import command_line_interface, python_interface

RELEASES = sorted(Path(__file__).parent.glob("*.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)


def breaks(released, present):
    """Why a call that the `released` parameters allowed could now fail, or mean something else."""
    positional = [each for each in released if " positional" in each]
    if [each.split()[:2] for each in present[: len(positional)]] != [each.split()[:2] for each in positional]:
        yield "the positional parameters changed"
    now = {each.split()[0]: each.partition(" =")[2] for each in present}
    for name, default in (
        (each.split()[0], each.partition(" =")[2]) for each in released if " var_" not in each
    ):
        if name not in now:
            yield f"{name} is gone"
        elif default and now[name] != default and not _is_a_larger_budget(name, default, now[name]):
            yield f"the default of {name} changed"
    known = {each.split()[0] for each in released}
    for each in present:
        if each.split()[0] not in known and " =" not in each and " var_" not in each:
            yield f"{each.split()[0]} is new and has no default"


def _is_a_larger_budget(name, old, new):
    return name == "max_states" and (new == "None" or int(new) > int(old))


def test_a_break_is_noticed():
    released = ["a positional_or_keyword", "b keyword_only =1"]
    assert not list(breaks(released, [*released, "c keyword_only =2"]))
    assert list(breaks(released, ["b positional_or_keyword =1", "a positional_or_keyword"]))
    assert list(breaks(released, [released[0]])) == ["b is gone"]
    assert list(breaks(released, [released[0], "b keyword_only =2"])) == ["the default of b changed"]
    assert list(breaks(released, [*released, "c keyword_only"])) == ["c is new and has no default"]


@each_release
def test_every_name_and_parameter_is_kept(release):
    released, present = json.loads(release.read_text("utf-8"))["python"], python_interface()
    assert not released.keys() - present.keys()
    faults = {name: list(breaks(old, present[name] or [])) for name, old in released.items() if old}
    assert not {name: causes for name, causes in faults.items() if causes}


@each_release
def test_every_command_flag_and_choice_is_kept(release):
    present = command_line_interface()
    for command, flags in json.loads(release.read_text("utf-8"))["commands"].items():
        assert not flags.keys() - present[command].keys(), command
        for flag, choices in flags.items():
            assert not present[command][flag] or set(choices) <= set(present[command][flag]), (command, flag)
