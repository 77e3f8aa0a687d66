"""Write comprehensions, generators, inner functions and the library's into the function that uses them.

A generator is joined to the one loop that reads it. Its `yield` leads to the loop's body, which leads back.
"""

import inspect
import operator
from collections.abc import Iterator
from types import CellType, FunctionType
from typing import Any

import numpy as np
from numba.core import analysis, compiler, ir, ir_utils

from lagado.engine.compiler.like_python import sequences
from lagado.engine.compiler.like_python.constants import Constant, is_of_the_library
from lagado.engine.compiler.like_python.library import LIBRARY, METHODS
from lagado.engine.compiler.views import unsupported

_MOST_BLOCKS = 3000  # An inner function that calls itself would never end.


def is_expression(value: Any, *kinds: str) -> bool:
    return isinstance(value, ir.Expr) and value.op in kinds


class Body:
    """A function's blocks of statements, as numba reads them from its bytecode."""

    def __init__(self, blocks: dict[int, Any]) -> None:
        self.blocks, self.scope = blocks, blocks[min(blocks)].scope
        self.index()

    def index(self) -> None:
        self._definitions = ir_utils.build_definitions(self.blocks)

    def assignments(self) -> Iterator[tuple[int, Any]]:
        for label, block in [*self.blocks.items()]:
            yield from ((label, each) for each in [*block.body] if isinstance(each, ir.Assign))

    def origin(self, variable: Any) -> Any:
        """The first in a chain of copies."""
        while len(found := self._definitions[variable.name]) == 1 and isinstance(found[0], ir.Var):
            variable = found[0]
        return variable

    def definition(self, variable: Any) -> Any:
        found = self._definitions[self.origin(variable).name]
        return found[0] if len(found) == 1 else None

    def constant_in(self, variable: Any) -> Any:
        """None if it has none."""
        found = self.definition(variable)
        if is_expression(found, "getattr"):
            holder = self.constant_in(found.value)
            if isinstance(holder, sequences.ConstantArray) and found.attr in ("shape", "size"):
                return getattr(holder.values, found.attr) if holder.is_array else None
            value = getattr(holder, found.attr, None) if inspect.ismodule(holder) else None
        else:
            value = found.value if isinstance(found, ir.Const | ir.Global | ir.FreeVar) else None
        return value.value if isinstance(value, Constant) else value

    def is_method(self, value: Any) -> bool:
        """Whether it takes one of the library's methods, and not one of hers or a module's function."""
        if not (is_expression(value, "getattr") and value.attr in METHODS):
            return False
        holder = self.definition(value.value)
        is_herself = isinstance(holder, ir.Arg) and holder.name == "self"
        return not (is_herself or inspect.ismodule(self.constant_in(value.value)))

    def add(self, statements: list[Any], value: Any, place: Any) -> Any:
        """Put a value in a new variable."""
        value = value if isinstance(value, ir.Expr) else ir.Global("it", value, place)
        statements.append(ir.Assign(value, variable := self.scope.make_temp(place), place))
        return variable

    def call(self, statements: list[Any], function: Any, arguments: Any, place: Any) -> Any:
        return ir.Expr.call(self.add(statements, function, place), [*arguments], (), place)


class Inliner(Body):
    def __init__(self, blocks: dict[int, Any], function: Any) -> None:
        super().__init__(blocks)
        self._generators: dict[str, tuple[int, dict[int, Any]]] = {}  # where each starts, and its blocks
        self._last_label = max(blocks)
        shared = {name: self.scope.get_or_define(name, None) for name in function.__code__.co_cellvars}
        self._prepare(blocks, function, shared)

    def run(self) -> None:
        while self._inline_a_call() or self._join_a_generator():
            if len(self.blocks) > _MOST_BLOCKS:
                raise unsupported("a function in it calls itself")
        self._reassign_lists()

    def _prepare(self, blocks: dict[int, Any], function: Any, variables: dict[str, Any]) -> None:
        """An inner function's cells get the variables that it shares with this one."""
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        cells |= {name: CellType(variables[name]) for name in function.__code__.co_cellvars}
        flats = {}  # the array behind each `array.flat`
        for block in blocks.values():
            statements, block.body = block.body, []
            if isinstance(last := statements[-1], ir.Raise | ir.StaticRaise):  # Python will say what and why.
                statements = [ir.StaticRaise(ValueError, (), last.loc)]
            elif isinstance(last, ir.Branch) and (
                check := next(filter(_is_check_on_a_builtin, statements), None)
            ):
                check.value = ir.Const(False, last.loc)
                statements[-1] = ir.Jump(last.falsebr, last.loc)
            for statement in statements:
                match value := getattr(statement, "value", None):
                    case ir.FreeVar(value=ir.Var()):
                        statement.value = value.value
                    case ir.Expr(op="make_function"):
                        closure = tuple(cells[name] for name in value.code.co_freevars)
                        inner = FunctionType(value.code, function.__globals__, None, None, closure)
                        statement.value = ir.Global(inner.__name__, _Inner(inner), value.loc)
                    case ir.Expr(op="binop") if value.fn in LIBRARY:
                        statement.value = self.call(block.body, value.fn, [value.lhs, value.rhs], value.loc)
                    case ir.Expr(op="getattr") if value.attr == "flat" and statement.target.is_temp:
                        flats[statement.target.name] = value.value
                    case ir.Expr(op="getitem") if value.value.name in flats:
                        arguments = flats[value.value.name], value.index
                        statement.value = self.call(block.body, np.take, arguments, value.loc)
                block.body.append(statement)

    def _inline_a_call(self) -> bool:
        for label in analysis.compute_cfg_from_blocks(self.blocks).dead_nodes():
            del self.blocks[label]
        self.index()
        for label, statement in self.assignments():
            if is_expression(call := statement.value, "call") and (function := self._function_in(call)):
                self._inline(label, statement, function)
                return True
        return False

    def _function_in(self, call: Any) -> Any:
        called = self.constant_in(call.func)
        if self.is_method(method := self.definition(call.func)):
            called, call.args = METHODS[method.attr], [method.value, *call.args]
        if call.vararg or call.varkwarg or not callable(called):
            return None
        if called in (min, max) and len(call.args) != 1:
            return None
        if called is operator.contains and is_expression(items := self.definition(call.args[0]), "build_set"):
            items.op = "build_tuple"
        if isinstance(called, _Inner):
            return called.function
        return called if is_of_the_library(called) else LIBRARY.get(called)

    def _inline(self, label: int, statement: Any, function: Any) -> None:
        call, place, block = statement.value, statement.loc, self.blocks[label]
        at = next(at for at, each in enumerate(block.body) if each is statement)
        block.body, after = block.body[:at], block.body[at + 1 :]
        signature = inspect.signature(function)
        given = signature.bind(*call.args, **dict(call.kws)).arguments
        blocks = self._blocks_of(function, place)
        for first in blocks[min(blocks)].find_insts(ir.Assign):
            if isinstance(first.value, ir.Arg):
                parameter = [*signature.parameters.values()][first.value.index]
                value = given.get(parameter.name) or self.add(block.body, parameter.default, place)
                first.value = self.scope.make_temp(place)
                block.body.append(ir.Assign(value, first.value, place))
        if inspect.isgeneratorfunction(function):
            if not statement.target.is_temp:
                raise unsupported(f"it keeps a generator in {statement.target.unversioned_name}")
            self._generators[statement.target.name] = min(blocks), blocks
            block.body += [
                ir.Assign(ir.Global("a generator", _Inner(function), place), statement.target, place),
                *after,
            ]
            return
        block.append(ir.Jump(min(blocks), place))
        end = self._new_block(after, place)
        for inner in blocks.values():
            if isinstance(inner.terminator, ir.Return):
                inner.body[-1:] = (
                    ir.Assign(inner.terminator.value, statement.target, place),
                    ir.Jump(end, place),
                )
        self.blocks |= blocks

    def _blocks_of(self, function: Any, place: Any) -> dict[int, Any]:
        """With labels and variables of their own."""
        blocks = ir_utils.add_offset_to_labels(compiler.run_frontend(function).blocks, self._last_label + 1)
        self._last_label = max(blocks)
        names = {
            variable.name for block in blocks.values() for each in block.body for variable in each.list_vars()
        }
        variables = {name: self.scope.redefine(f"{name}.in{min(blocks)}", place) for name in sorted(names)}
        ir_utils.replace_vars(blocks, variables)
        for block in blocks.values():
            block.scope = self.scope
            for statement in block.body:
                if is_of_the_library(function):  # A message then points at the user's line.
                    statement.loc = place
                if isinstance(statement, ir.Assign) and is_expression(statement.value, "cast"):
                    statement.value = statement.value.value
        self._prepare(blocks, function, variables)
        return blocks

    def _new_block(self, statements: list[Any], place: Any) -> int:
        self._last_label += 1
        self.blocks[self._last_label] = block = ir.Block(self.scope, place)
        block.body = statements
        return self._last_label

    def _join_a_generator(self) -> bool:
        for label, statement in self.assignments():
            if is_expression(statement.value, "iternext"):
                source = statement.value.value
                while is_expression(found := self.definition(source), "getiter"):
                    source = found.value
                if generator := self._generators.pop(self.origin(source).name, None):
                    self._join(label, *generator)
                    return True
        return False

    def _join(self, head: int, start: int, blocks: dict[int, Any]) -> None:
        loop, branch = self.blocks[head], self.blocks[head].terminator
        graph, place = analysis.compute_cfg_from_blocks(self.blocks), branch.loc
        ((block, at),) = (
            (block, at)
            for block in blocks.values()
            for at, each in enumerate(block.body)
            if isinstance(getattr(each, "value", None), ir.Yield)
        )
        resume = self._new_block(block.body[at + 1 :], place)
        for label, _ in graph.predecessors(head):
            _redirect(self.blocks[label], head, resume if head in graph.dominators()[label] else start)
        kept = []
        for statement in loop.body[:-1]:
            if is_expression(statement.value, "pair_first"):
                statement.value = block.body[at].value.value
            if not is_expression(statement.value, "iternext", "pair_second"):
                kept.append(statement)
        block.body[at:] = *kept, ir.Jump(branch.truebr, place)
        for inner in (*blocks.values(), self.blocks[resume]):
            if isinstance(inner.terminator, ir.Return):
                inner.body[-1] = ir.Jump(branch.falsebr, place)
        del self.blocks[head]
        self.blocks |= blocks

    def _reassign_lists(self) -> None:
        """`items.append(x)` becomes `items = appended(items, x)`, so that its type can follow its items."""
        made = {each.target.name for _, each in self.assignments() if is_expression(each.value, "build_list")}
        for _, statement in self.assignments():  # A comprehension's list is known by several temporary names.
            if statement.target.is_temp and isinstance(statement.value, ir.Var):
                origin = self.origin(statement.target)
                if origin.is_temp and origin.name in made and statement.target.name.startswith("$phi"):
                    ir_utils.replace_vars(self.blocks, {statement.target.name: origin})
        self.index()
        for block in self.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                call: Any = getattr(statement, "value", None)
                place = statement.loc
                method: Any = self.definition(call.func) if is_expression(call, "call") else None
                if is_expression(method, "getattr") and method.attr == "append" and len(call.args) == 1:
                    longer = self.call(block.body, sequences.appended, [method.value, *call.args], place)
                    block.append(ir.Assign(longer, method.value, place))
                    statement.value = ir.Const(None, place)
                if not (
                    isinstance(call, ir.Var) and isinstance(statement, ir.Assign) and call == statement.target
                ):
                    block.append(statement)


class _Inner:
    """A function that was defined inside another. It can only be called there."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function

    def __call__(self) -> None: ...


def _is_check_on_a_builtin(statement: Any) -> bool:
    """From 3.14, Python has a second way to run `any(…)` and the like, for when `any` is the built-in one."""
    value: Any = getattr(statement, "value", None)
    is_identity = is_expression(value, "binop") and value.fn is operator.is_
    return is_identity and value.rhs.name.startswith("$common_constant") and "load_global" in value.lhs.name


def _redirect(block: Any, old: int, new: int) -> None:
    for way in ("target", "truebr", "falsebr"):
        if getattr(block.terminator, way, None) == old:
            setattr(block.terminator, way, new)
