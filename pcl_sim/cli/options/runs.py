"""Questions about whole runs, with the built-in conditions, for `exact`, `simulate` and `compare`."""

import ast
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcl_sim.cli.options.model import named_vertices
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_theory import Distribution, Model
    from pcl_theory.answers.result import Result

_FORMS = "capture(VERTEX), capture(VERTEX, PARTICLE), exhaustion(PARTICLE) or stop_rule(EPSILON)"


def _option(help: str, metavar: str = "CONDITION") -> Any:
    return typer.Option(metavar=metavar, rich_help_panel="Whole runs", help=help)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """What to ask in place of the levels, and what is given."""

    count: Annotated[
        str | None, _option(f"Report how many steps meet it: {_FORMS}, combined with &, | and ~.")
    ] = None
    first_passage: Annotated[str | None, _option("Report the first step that meets it.")] = None
    given: Annotated[str | None, _option("Report only on the runs that meet it at --at.")] = None
    at: Annotated[list[int] | None, _option("A step for --given, by default T; repeat for several.", "T")] = (
        None
    )

    @property
    def asks_for_a_law(self) -> bool:
        """Whether one law is wanted, and not the levels."""
        return self.count is not None or self.first_passage is not None

    @property
    def is_used(self) -> bool:
        """Whether anything is asked or given."""
        return self.asks_for_a_law or self.given is not None

    def check(self, model: "Model", steps: int, **about_levels: object) -> None:
        """Refuse, before the work, a bad condition, or options that are only for the levels."""
        if self.count is not None and self.first_passage is not None:
            raise InputValueError("give --count or --first-passage, not both")
        if self.asks_for_a_law and (extra := [name for name, value in about_levels.items() if value]):
            raise InputValueError(f"--{extra[0]} is about the levels; leave it out, or ask for them instead")
        if self.at and self.given is None:
            raise InputValueError("--at belongs to --given")
        if self.given is not None and not all(1 <= step <= steps for step in self.at or [steps]):
            raise InputValueError(f"--given needs steps from 1 to T = {steps}; choose them with --at")
        for text in (self.count, self.first_passage, self.given):
            if text is not None:
                parse_condition(text, model).needs(model)

    def conditioned(self, result: "Result") -> Any:
        """Return the result for the runs that meet ``--given``."""
        if self.given is None:
            return result
        return result.given(parse_condition(self.given, result.model), self.at or None)

    def law(self, result: "Result") -> "Distribution":
        """Return the law of ``--count`` or ``--first-passage``."""
        if self.count is not None:
            law = result.count(parse_condition(self.count, result.model))
            return law.described(quantity=f"number of steps that meet {self.count}")
        law = result.first_passage(parse_condition(str(self.first_passage), result.model))
        return law.described(quantity=f"first step that meets {self.first_passage}")


def parse_condition(text: str, model: "Model") -> Any:
    """Return the condition that a text such as ``capture(2) | ~exhaustion(0)`` names. Nothing is executed."""
    from pcl_theory.paths import capture, exhaustion, stop_rule

    source = text.strip()

    def typed(node: ast.expr) -> str:
        is_quoted = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return ast.literal_eval(node) if is_quoted else str(ast.get_source_segment(source, node))

    def build(node: ast.expr) -> Any:
        match node:
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as operator, right):
                first, second = build(left), build(right)
                return first & second if isinstance(operator, ast.BitAnd) else first | second
            case ast.UnaryOp(ast.Invert(), operand):
                return ~build(operand)
            case ast.Call(ast.Name("capture"), [vertex], []):
                return capture(named_vertices(model.vertices, [typed(vertex)])[0])
            case ast.Call(ast.Name("capture"), [vertex, ast.Constant(int() as particle)], []):
                return capture(named_vertices(model.vertices, [typed(vertex)])[0], particle)
            case ast.Call(ast.Name("exhaustion"), [ast.Constant(int() as particle)], []):
                return exhaustion(particle)
            case ast.Call(ast.Name("stop_rule"), [epsilon], []):
                return stop_rule(typed(epsilon))
        raise SyntaxError

    try:
        return build(ast.parse(source, mode="eval").body)
    except (SyntaxError, RecursionError):
        raise InputValueError(
            f"{text!r} is no condition; write {_FORMS}, combine them with &, | and ~, and put an unusual "
            "vertex name in quotes"
        ) from None
