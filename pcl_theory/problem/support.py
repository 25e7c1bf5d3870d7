"""What an engine or a proof covers, so that a new rule is refused until someone has dealt with it."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Literal

from pcl_theory.problem.errors import InputValueError
from pcl_theory.problem.model import Model


class Support:
    """The models that `name` serves: the listed values of each rule, and only the default of other rules.

    Users' own dynamics and particles without homes are served only if that is said. `variants` is True for
    all, or else the methods that one may replace.
    """

    def __init__(
        self,
        name: str,
        *,
        variants: Literal[True] | Sequence[str] = (),
        without_homes: bool = False,
        **rules: Collection[str],
    ) -> None:
        self._name, self._variants, self._without_homes, self._rules = name, variants, without_homes, rules

    def covers(self, model: Model) -> bool:
        """Return whether the model is served."""
        return self._gap(model) is None

    def require(self, model: Model) -> None:
        """Refuse a model that is not served, naming the cause."""
        if gap := self._gap(model):
            raise InputValueError(f"{self._name} does not support {gap}")

    def _gap(self, model: Model) -> str | None:
        if model.dynamics is not None and self._variants is not True:
            name, rules = f"the dynamics {model.dynamics!r}", model.local_rules
            if not self._variants:
                return f"{name}; it is for the paper's own equations"
            if others := sorted(rules.replaced.difference(self._variants)):
                return f"{name}, which replaces {others[0]}; it serves {', '.join(self._variants)}"
            if not rules.are_all:
                return f"{name} without its code; give it again with model.replace(dynamics=...)"
        if not model.homes and not self._without_homes:
            return "particles without homes; label a vertex for each"
        for rule in fields(model.rules):
            value = getattr(model.rules, rule.name)
            if value not in self._rules.get(rule.name, [rule.default]):
                return f"the rule {rule.name}={value!r}"
        return None
