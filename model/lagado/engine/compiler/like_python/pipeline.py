"""numba's compiler, with each of its operations replaced by one from the lists."""

import inspect
import linecache
import operator
from functools import reduce
from typing import Any

from numba.core import compiler, compiler_machinery, ir, ir_utils, typed_passes, untyped_passes

from lagado.engine.compiler.like_python import sequences
from lagado.engine.compiler.like_python.constants import UNKNOWN, constant
from lagado.engine.compiler.like_python.inlining import Body, Inliner, is_expression
from lagado.engine.compiler.like_python.objects import OPERATIONS, from_engine, item, item_at, plus, present
from lagado.engine.compiler.views import reason_in, unsupported

_CONSTANTS = (ir.Const, ir.Global, ir.FreeVar)
_HARMLESS = ("build_tuple", "phi", "undef", "null")  # They can neither raise nor change anything.
_being_compiled: set[Any] = set()


class _Translation(Body):
    """Put listed operations in place of numba's, in a body in which each variable is assigned once."""

    def run(self) -> None:
        self._unset = self._fill_what_may_be_unset()
        self._drop_what_is_unused()
        for block in self.blocks.values():
            statements, self._done = block.body, []
            for statement in statements:
                self._place = statement.loc
                self._guard(statement)
                if isinstance(statement, ir.Assign):
                    statement = ir.Assign(self._translated(statement), statement.target, self._place)
                elif not isinstance(statement, ir.SetAttr | ir.Jump | ir.Branch | ir.Return | ir.StaticRaise):
                    raise _refusal(self._place)
                self._done.append(statement)
            block.body = self._done

    def _drop_what_is_unused(self) -> None:
        """Inlining leaves functions and generators behind, and a slice is taken apart where it is used."""
        statements = [each for block in self.blocks.values() for each in block.body]
        unread = {each.target.name: each for each in statements if self._is_harmless(each)}
        waiting = [each for each in statements if not self._is_harmless(each)]
        while waiting:
            waiting += [unread.pop(each.name) for each in self._read_by(waiting.pop()) if each.name in unread]
        unused = {*map(id, unread.values())}
        for block in self.blocks.values():
            block.body = [each for each in block.body if id(each) not in unused]

    def _fill_what_may_be_unset(self) -> set[str]:
        """Give None to each variable that may be read before it is set, and return their names."""
        first = self.blocks[min(self.blocks)]
        opening: list[Any] = []
        nothing = self.add(opening, constant(None), first.loc)
        first.body[:0], unset = opening, {nothing.name}
        merges = [each for _, each in self.assignments() if is_expression(each.value, "phi")]
        for _, each in self.assignments():
            if is_expression(each.value, "undef", "null"):
                each.value = ir.Const(None, each.loc)
                unset.add(each.target.name)
        for each in merges:
            each.value.incoming_values = [
                nothing if way is ir.UNDEFINED else way for way in each.value.incoming_values
            ]
        while (
            more := {each.target.name for each in merges if unset & _names(each.value.incoming_values)}
            - unset
        ):
            unset |= more
        return unset

    def _guard(self, statement: Any) -> None:
        """Reading a variable that is unset gives up."""
        if not is_expression(getattr(statement, "value", None), "phi"):
            for variable in self._read_by(statement):
                if variable.name in self._unset:
                    ir_utils.replace_vars_stmt(
                        statement, {variable.name: self._held(self._call(present, variable))}
                    )

    def _read_by(self, statement: Any) -> list[Any]:
        if not isinstance(statement, ir.Assign):
            return statement.list_vars()
        if isinstance(statement.value, ir.Var):
            return [statement.value]
        is_worked_out = isinstance(statement.value, ir.Expr) and self.constant_in(statement.target) is None
        return statement.value.list_vars() if is_worked_out else []

    def _is_harmless(self, statement: Any) -> bool:
        value: Any = statement.value if isinstance(statement, ir.Assign) else None
        if is_expression(value, "getattr"):
            return (
                value.attr in ("append", "flat")
                or self.is_method(value)
                or self.constant_in(statement.target) is not None
            )
        if is_expression(value, "getiter"):
            inner = self.definition(value.value)
            return isinstance(inner, ir.Global) or is_expression(inner, "getiter")
        if isinstance(value, _CONSTANTS):
            return value.value is not ir.UNDEFINED
        if isinstance(value, ir.Var):
            return value.is_temp or statement.target.is_temp or value.name not in self._unset
        return is_expression(value, *_HARMLESS)

    def _call(self, function: Any, *arguments: Any) -> Any:
        return self.call(self._done, function, arguments, self._place)

    def _held(self, value: Any) -> Any:
        return self.add(self._done, value, self._place)

    def _translated(self, statement: Any) -> Any:
        match value := statement.value:
            case ir.Var() | ir.Expr(op="phi" | "cast" | "build_tuple" | "exhaust_iter" | "static_getitem"):
                return value
            case ir.Const() | ir.Global() | ir.FreeVar():
                return self._constant(value.value, getattr(value, "name", value.value))
            case ir.Arg():
                self._done.append(ir.Assign(value, given := self.scope.make_temp(self._place), self._place))
                return self._call(from_engine, given)
            case ir.Expr(op="getattr"):
                if (known := self.constant_in(statement.target)) is not None:
                    return self._constant(known, value.attr)
                return self._call(from_engine, self._held(value))
            case ir.Expr(op="binop" | "inplace_binop" | "unary"):
                function = value.immutable_fn if value.op == "inplace_binop" else value.fn
                operands = [value.value] if value.op == "unary" else [value.lhs, value.rhs]
                if value.fn is operator.add:
                    return self._call(plus, *operands)
                if function in OPERATIONS:
                    return self._call(OPERATIONS[function], *operands)
            case ir.Expr(op="getitem"):
                return self._item(value.value, value.index)
            case ir.Expr(op="build_map"):
                return self._constant(dict([*map(self.constant_in, pair)] for pair in value.items), "a dict")
            case ir.Expr(op="build_list"):
                return self._call(
                    sequences.make_list, self._held(ir.Expr.build_tuple(value.items, self._place))
                )
            case ir.Expr(op="call") if not (value.vararg or value.varkwarg):
                return self._called(value)
            case ir.Expr(op="getiter" | "iternext"):
                return self._call(
                    sequences.cursor if value.op == "getiter" else sequences.advance, value.value
                )
            case ir.Expr(op="pair_first" | "pair_second"):
                return ir.Expr.static_getitem(value.value, int(value.op == "pair_second"), None, self._place)
        raise _refusal(self._place)

    def _constant(self, value: Any, name: Any) -> Any:
        if (known := constant(None if value is slice else value)) is UNKNOWN:
            raise unsupported(f"it uses {name}, which only Python has")
        return self._held(known)

    def _item(self, items: Any, index: Any) -> Any:
        made, known = self.definition(index), self.constant_in(index)
        if is_expression(made, "call") and self.constant_in(made.func) is slice and len(made.args) > 1:
            return self._call(sequences.sliced, items, *made.args)
        if type(known) is int:
            return self._call(item_at(known), items, index)
        return self._call(item, items, index)

    def _called(self, call: Any) -> Any:
        function = self.constant_in(call.func)
        if function is slice:
            return self._held(constant("a slice"))
        if not (callable(function) and function in OPERATIONS):
            return self._call(from_engine, self._held(call))
        arguments = call.args
        if function is float and [*map(self.constant_in, arguments)] in (["inf"], ["-inf"], ["nan"]):
            return self._held(constant(float(self.constant_in(arguments[0]))))
        if call.kws:
            given = inspect.signature(function).bind(*call.args, **dict(call.kws))
            if given.kwargs:
                raise _refusal(self._place)
            arguments = given.args
        if function in (min, max):
            return reduce(lambda *pair: self._held(self._call(OPERATIONS[function], *pair)), arguments)
        return self._call(OPERATIONS[function], *arguments)


def _names(variables: list[Any]) -> set[str]:
    return {variable.name for variable in variables}


def _refusal(place: Any) -> Exception:
    text = linecache.getline(place.filename, place.line).strip()
    return unsupported(
        f"line {place.line}{f' ({text})' * bool(text)} is not known to compile to the same result"
    )


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Inlining(compiler_machinery.FunctionPass):
    _name = "lagado_inlining"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        Inliner(state.func_ir.blocks, state.func_id.func).run()
        return True


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _Translating(compiler_machinery.FunctionPass):
    _name = "lagado_translating"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        _Translation(state.func_ir.blocks).run()
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


class LikePython(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler_machinery.PassManager("like_python")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            _Inlining,
            untyped_passes.ReconstructSSA,
            _Translating,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
        ):
            passes.add_pass(each, each.name())
        passes.passes += compiler.DefaultPassBuilder.define_nopython_lowering_pipeline(self.state).passes
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        """numba's own messages run to pages. This one says where to look."""
        code = function.__code__
        if function in _being_compiled:
            raise unsupported(f"{code.co_name} calls itself")
        _being_compiled.add(function)
        try:
            result = super().compile_extra(function)
        except Exception as error:  # numba has many kinds.
            if reason_in(error):
                raise
            place = getattr(error, "loc", None)
            if place is None or place.filename != code.co_filename:
                raise unsupported(f"{code.co_name} is not known to compile to the same result") from error
            raise _refusal(place) from error
        finally:
            _being_compiled.remove(function)
        if sequences.is_on_the_stack(result.signature.return_type):
            raise unsupported(f"{code.co_name} returns a list")
        return result
