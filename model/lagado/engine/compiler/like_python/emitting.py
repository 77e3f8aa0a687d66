"""The means of writing an operation: its place in numba, and machine code that reads like arithmetic."""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, errors
from numba.core.registry import cpu_target
from numba.core.typing import templates

WORD, DOUBLE = ir.IntType(64), ir.DoubleType()
Definition = tuple[Any, Callable[..., Any]]  # the type of a result, and a function of Operands that emits it


def refuse_unless(condition: object) -> None:
    """For types that an operation does not take."""
    if not condition:
        raise errors.TypingError("not among the operations that are known to agree with Python")


def _arithmetic(on_floats: str, on_integers: str) -> Callable[["Operand", Any], "Operand"]:
    def operate(self: "Operand", other: Any) -> "Operand":
        if isinstance(self.held.type, ir.IntType):
            return self.like(getattr(self.code, on_integers)(self.held, self.beside(other)))
        flags = ["contract"] if isinstance(self.held.type, ir.VectorType) else []  # as in lanes.py
        return self.like(getattr(self.code, on_floats)(self.held, self.beside(other), flags=flags))

    return operate


def _comparison(sign: str) -> Any:
    def compare(self: "Operand", other: Any) -> "Operand":
        on_floats = self.code.fcmp_unordered if sign == "!=" else self.code.fcmp_ordered
        emit = self.code.icmp_signed if isinstance(self.held.type, ir.IntType) else on_floats
        return self.like(emit(sign, self.held, self.beside(other)))

    return compare


class Operand:
    """A value in machine code. Arithmetic on it emits instructions. An operand also has its numba `type`."""

    def __init__(self, context: Any, code: Any, held: Any, type: Any = None) -> None:
        self.context, self.code, self.held, self.type = context, code, held, type

    __add__, __sub__ = _arithmetic("fadd", "add"), _arithmetic("fsub", "sub")
    __mul__, __truediv__ = _arithmetic("fmul", "mul"), _arithmetic("fdiv", "sdiv")
    __and__, __or__, __xor__ = _arithmetic("", "and_"), _arithmetic("", "or_"), _arithmetic("", "xor")
    __lt__, __le__, __eq__, __ne__, __ge__, __gt__ = map(_comparison, ("<", "<=", "==", "!=", ">=", ">"))

    def __neg__(self) -> "Operand":
        return self * -1

    def __invert__(self) -> "Operand":
        return self.like(self.code.not_(self.held))

    def __abs__(self) -> "Operand":
        return self.intrinsic("fabs")

    def like(self, held: Any, type: Any = None) -> "Operand":
        return Operand(self.context, self.code, held, type)

    def beside(self, other: Any) -> Any:
        return other.held if isinstance(other, Operand) else ir.Constant(self.held.type, other)

    def constant(self, number: float) -> "Operand":
        return self.like(DOUBLE(number) if isinstance(number, float) else WORD(number))

    def part(self, place: int, type: Any = None) -> "Operand":
        return self.like(self.code.extract_value(self.held, place), type)

    def cast(self, type: Any) -> "Operand":
        return self.like(self.context.cast(self.code, self.held, self.type, type), type)

    def as_integer(self) -> "Operand":
        return self.like(self.code.fptosi(self.held, WORD))

    def as_float(self) -> "Operand":
        convert = self.code.uitofp if self.held.type == cgutils.bool_t else self.code.sitofp
        return self.like(convert(self.held, DOUBLE)) if isinstance(self.held.type, ir.IntType) else self

    def is_finite(self) -> "Operand":
        return abs(self) < math.inf

    def intrinsic(self, name: str, *others: "Operand") -> "Operand":
        kind = ir.FunctionType(DOUBLE, [DOUBLE] * (1 + len(others)))
        function = self.code.module.declare_intrinsic(f"llvm.{name}", [DOUBLE], kind)
        return self.like(self.code.call(function, [self.held, *(other.held for other in others)]))

    def through(self, function: Any, *others: "Operand") -> "Operand":
        """numba's own version of a function of floats, which never raises."""
        typer, floats = self.context.typing_context, (types.float64,) * (1 + len(others))
        known = typer.resolve_value_type(function)
        emit = self.context.get_function(known, typer.resolve_function_type(known, floats, {}))
        return self.like(emit(self.code, [self.held, *(other.held for other in others)]))


def where(condition: Operand, first: Operand, second: Any) -> Operand:
    return first.like(first.code.select(condition.held, first.held, first.beside(second)))


def give_up_if(condition: Operand) -> None:
    code, held = condition.code, condition.held
    if isinstance(held.type, ir.VectorType):
        held = cgutils.is_not_null(code, code.bitcast(held, ir.IntType(held.type.count)))
    with cgutils.if_unlikely(code, held):
        condition.context.call_conv.return_user_exc(code, ValueError)


class Operation:
    """A function that compiled code can call. `define` takes the types of its arguments.

    Unless it `takes_none`, it gives up on an argument that turns out to be None.
    """

    def __init__(self, define: Callable[..., Definition], takes_none: bool = False) -> None:
        self.define = define

        def generic(_: Any, kinds: Any, keywords: Any) -> Any:
            refuse_unless(not keywords)
            kinds = [
                each.type if isinstance(each, types.Optional) and not takes_none else each for each in kinds
            ]
            return templates.signature(define(*kinds)[0], *kinds)

        def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
            operands = (Operand(context, code, *pair) for pair in zip(values, signature.args, strict=True))
            result = define(*signature.args)[1](*operands)
            return (result.as_float() if isinstance(signature.return_type, types.Float) else result).held

        template = type("Operation", (templates.AbstractTemplate,), {"key": self, "generic": generic})
        self._numba_type_ = types.Function(template)
        extending.lower_builtin(self, types.VarArg(types.Any))(emit)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError("only compiled code can call an operation")


def operation_on_anything(define: Callable[..., Definition]) -> Operation:
    return Operation(define, takes_none=True)


def unified(*kinds: Any) -> Any:
    found = cpu_target.typing_context.unify_types(*kinds)
    refuse_unless(found is not None)
    return found
