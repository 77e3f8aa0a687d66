"""Compile a user's function so that its arithmetic is Python's, where numba's would silently differ."""

import linecache
import operator
from typing import Any

from numba.core import analysis, compiler, compiler_machinery, ir, untyped_passes

from lagado.engine.compiler.views import reason_in, unsupported

_POWERS = (operator.pow, operator.ipow)


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _Corrections(compiler_machinery.FunctionPass):
    _name = "lagado_corrections"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        _require_assigned(state.func_ir.blocks)
        for block in state.func_ir.blocks.values():
            block.body = [
                each for statement in block.body for each in _with_float_base(statement, block.scope)
            ]
        return True


def _require_assigned(blocks: dict[int, Any]) -> None:
    """numba reads a variable that was never assigned as 0."""
    names = analysis.compute_use_defs(blocks)
    unset: dict[int, set[str]] = {label: set() for label in blocks}  # on some way into each block
    waiting = [(min(blocks), {name for its in names.defmap.values() for name in its if name[0] != "$"})]
    while waiting:
        label, arriving = waiting.pop()
        if new := arriving - unset[label]:
            for name in sorted(new & names.usemap[label]):
                raise unsupported(f"it may read {name.split('.')[0]} before it sets it")
            unset[label] |= new
            waiting += [
                (after, new - names.defmap[label]) for after in blocks[label].terminator.get_targets()
            ]


def _with_float_base(statement: Any, scope: Any) -> list[Any]:
    """To numba, 2 ** -n is 0 and 10 ** n overflows. So the base of a power is first multiplied by 1.0."""
    match statement:
        case ir.Assign(value=ir.Expr(op="binop" | "inplace_binop") as power) if power.fn in _POWERS:
            one, base, place = scope.make_temp(power.loc), scope.make_temp(power.loc), power.loc
            product, power.lhs = ir.Expr.binop(operator.mul, power.lhs, one, place), base
            return [ir.Assign(ir.Const(1.0, place), one, place), ir.Assign(product, base, place), statement]
    return [statement]


class LikePython(compiler.CompilerBase):
    """It also raises on a division by zero, and on an index that is out of range."""

    def __init__(
        self, typer: Any, target: Any, code: Any, arguments: Any, result: Any, flags: Any, _: Any
    ) -> None:
        flags.error_model, flags.boundscheck = "python", True
        super().__init__(typer, target, code, arguments, result, flags, {})

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Corrections, untyped_passes.InlineClosureLikes)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        """numba's own messages run to pages. This one says where to look."""
        try:
            return super().compile_extra(function)
        except Exception as error:  # numba has many kinds.
            if reason_in(error):
                raise
            code, place = function.__code__, getattr(error, "loc", None)
            if place is None or place.filename != code.co_filename:
                raise unsupported(f"numba cannot compile {code.co_name}") from error
            text = linecache.getline(code.co_filename, place.line).strip()
            raise unsupported(
                f"numba cannot compile line {place.line}" + f" ({text})" * bool(text)
            ) from error
