"""A Numba compiler whose code raises where rounding or overflow could make it differ from exact Python."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numba.core import compiler, compiler_machinery, ir, types, untyped_passes
from numba.extending import overload, register_jitable

_EXACT = 2.0**53  # floats hold all whole numbers below this
_ROUNDING = 1e-12


def _check(in_doubt: Any, kinds: Any = (types.Integer, types.Float)) -> Callable[[Any, Any], None]:
    """A function for compiled code, which raises if two operands of these `kinds` are `in_doubt`."""
    in_doubt = register_jitable(in_doubt)

    def check(left: Any, right: Any) -> None:
        if in_doubt(1.0 * left, 1.0 * right):
            raise ArithmeticError

    def implementation(left: Any, right: Any) -> Any:
        applies = isinstance(left, kinds) and isinstance(right, kinds)
        return check if applies else lambda left, right: None

    overload(check, strict=False)(implementation)
    return check


@register_jitable
def _may_tip(left: float, right: float) -> bool:
    """Whether two numbers are so close that rounding may have ordered them. Small equal ones are equal."""
    gap, size = abs(left - right), max(1.0, min(abs(left), abs(right)))
    return not (gap > _ROUNDING * size) | ((gap == 0) & (size < _EXACT))


_ORDER = _check(lambda a, b: _may_tip(a, b))
_WHOLE_PART = _check(lambda a, b: abs(a) >= _EXACT or _may_tip(a / b, np.rint(a / b)))
_CHECKS = {
    **dict.fromkeys((operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne), _ORDER),
    **dict.fromkeys((operator.floordiv, operator.mod), _WHOLE_PART),
    operator.truediv: _check(lambda a, b: abs(b) == math.inf),
    operator.mul: _check(lambda a, b: abs(a * b) >= _EXACT, types.Integer),
    operator.pow: _check(lambda a, b: abs(a) ** b >= _EXACT, types.Integer),
    operator.lshift: _check(lambda a, b: abs(a) * 2**b >= _EXACT, types.Integer),
}
_ROUNDERS = ("int", "round", "floor", "ceil", "trunc")


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _AddChecks(compiler_machinery.FunctionPass):
    _name = "pcl_add_checks"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
                    _add_check(state.func_ir, block, statement.value)
                block.body.append(statement)
        return True


def _add_check(function: Any, block: Any, operation: Any) -> None:
    """Append the check of an operation to a block, if it has one."""
    place, check = operation.loc, None

    def computed(value: Any) -> Any:
        variable = block.scope.redefine("$check", place)
        block.body.append(ir.Assign(value, variable, place))
        return variable

    if operation.op in ("binop", "inplace_binop"):
        check = _CHECKS.get(operation.fn if operation.op == "binop" else operation.immutable_fn)
        operands = [operation.lhs, operation.rhs]
    elif operation.op == "call" and operation.args and _name_of(function, operation.func) in _ROUNDERS:
        check, operands = _WHOLE_PART, [operation.args[0], computed(ir.Const(0.5, place))]
    if check:
        computed(ir.Expr.call(computed(ir.Global("check", check, place)), operands, (), place))


def _name_of(function: Any, variable: Any) -> str | None:
    """That of the global or the attribute that a variable holds."""
    with suppress(KeyError, AttributeError):
        definition = function.get_definition(variable)
        return definition.attr if isinstance(definition, ir.Expr) else definition.name
    return None


class DoubtingCompiler(compiler.CompilerBase):
    """The `pipeline_class` for a user's method."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AddChecks, untyped_passes.InlineClosureLikes)
        passes.finalize()
        return [passes]
