"""An option for each rule, derived from the fields of `Rules`."""

import dataclasses
from typing import Annotated, Any

import typer

from pcl_theory.problem.rules import CHOICES, Rules


def rule_options(*, show_defaults: bool) -> Any:
    """Return a base class for a group of options, with a field for each rule that is None unless given."""
    fields = []
    for rule in dataclasses.fields(Rules):
        default = str(rule.default) if show_defaults else False
        option = typer.Option(
            f"--{rule.name.replace('_', '-')}",
            rich_help_panel="Rules",
            show_default=default,
            help=rule.metadata["help"],
        )
        choices: Any = rule.type
        fields.append((rule.name, Annotated[choices | None, option], None))
    return dataclasses.make_dataclass("RuleOptions", fields, frozen=True, kw_only=True)


def given_rules(options: object) -> dict[str, Any]:
    """Return the rules that were given to a group that has `rule_options`."""
    return {name: getattr(options, name) for name in CHOICES if getattr(options, name) is not None}
