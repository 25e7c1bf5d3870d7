"""Plain help: the few options that matter first, each group under its heading, and those for files last.

Typer's plain help has no headings and shows notation such as "x>=0"; its Rich boxes take twice the room.
"""

import re
from typing import Any

from typer.core import TyperCommand

_RANGE = re.compile(r"; [\d.<=]*x[<>=\d.]+(?=[];])|  \[[\d.<=]*x[<>=\d.]+\]")

MAIN_OPTIONS = {
    "animate": "--label --steps --seed --output",
    "check": "--program --records --label --alpha",
    "classify": "--label-column --labels --output --probabilities --holdout",
    "compare": "--label --steps --runs --vertex --estimate --plot",
    "estimate": "--label --steps --vertex --keep --repeats",
    "exact": "--label --steps --vertex --keep --symbolic",
    "export": "--label --steps --output --format",
    "long-run": "--label --runs --steps --plot",
    "reproduce": "--output --full",
    "simulate": "--label --steps --runs --vertex --seed",
    "sweep": "--vary --label --method --steps --runs --vertex",
    "verify": "--label --steps --all-graphs --prove",
}
"""What each command's help leads with."""

READING = "Reading files (a message tells you when one is needed)"
_MAIN, _MORE, _OUTPUT = "Main options", "More options", "Output"
# Any other option stands under its own `rich_help_panel`, or else under _MORE.
_SECTIONS = {
    **dict.fromkeys(("--directed", "--unweighted"), READING),
    **dict.fromkeys(("--max-states", "--max-memory"), "Budget"),
    **dict.fromkeys(("--output", "--digits", "--save", "--json"), _OUTPUT),
    **dict.fromkeys(("--plot", "--cdf", "--residuals", "--map"), _OUTPUT),
}


class CommandWithSections(TyperCommand):
    """A command whose help has sections, and none of typer's notation for types and ranges."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [re.sub(r"[{}]|(?<=\[)\[|(?<=\])\]|(?<=\.\.\.\})\.\.\.", "", piece) for piece in pieces]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        main = MAIN_OPTIONS.get(str(self.name), "").split()
        titles = _SECTIONS | dict.fromkeys(main, _MAIN)

        def rank(parameter: Any) -> int:
            return next((place for place, flag in enumerate(main) if flag in parameter.opts), len(main))

        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], _MAIN: [], _MORE: []}
        for parameter in sorted(self.get_params(ctx), key=rank):
            if record := parameter.get_help_record(ctx):
                name, text = record
                own = getattr(parameter, "rich_help_panel", None) or _MORE
                section = next(filter(None, map(titles.get, parameter.opts)), own)
                if parameter.param_type_name == "argument":
                    section, name = "Arguments", name.split()[0]
                text = re.sub(r"\[default: \((.*)\)\]", r"[default: \1]", _RANGE.sub("", text))
                sections.setdefault(section, []).append((name, text))
        for title in sorted(sections, key=lambda title: (title.startswith("Reading"), title == _OUTPUT)):
            if sections[title]:
                with formatter.section(title):
                    formatter.write_dl(sections[title])
