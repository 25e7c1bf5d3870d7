"""Plain help, with each group's options under their own heading.

Typer's plain help has no headings and shows notation such as "x>=0"; its Rich boxes take twice the room.
"""

import re
from typing import Any

from typer.core import TyperCommand

_RANGE = re.compile(r"; [\d.<=]*x[<>=\d.]+(?=[];])|  \[[\d.<=]*x[<>=\d.]+\]")


class CommandWithSections(TyperCommand):
    """A command whose help has sections, and none of typer's notation for types and ranges."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [re.sub(r"[{}]|(?<=\[)\[|(?<=\])\]|(?<=\.\.\.\})\.\.\.", "", piece) for piece in pieces]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                name, text = record
                section = getattr(parameter, "rich_help_panel", None) or "Options"
                if parameter.param_type_name == "argument":
                    section, name = "Arguments", name.split()[0]
                text = re.sub(r"\[default: \((.*)\)\]", r"[default: \1]", _RANGE.sub("", text))
                sections.setdefault(section, []).append((name, text))
        # The options for reading files are many and seldom needed, so they come last.
        for title in sorted(sections, key=lambda title: title.startswith("Reading")):
            if sections[title]:
                with formatter.section(title):
                    formatter.write_dl(sections[title])
