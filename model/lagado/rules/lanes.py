"""Eight floats that add and multiply as one, in the processor's vector registers.

A trust is only 16 numbers long in a typical run, too short for the loops that numba vectorises itself.
LLVM splits these operations to fit any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _shuffled(code: ir.IRBuilder, first: ir.Value, second: ir.Value, order: list[int]) -> ir.Value:
    return code.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _address(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
    array = context.make_array(signature.args[0])(context, code, values[0])
    return code.bitcast(code.gep(array.data, [values[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array[start : start + LANES]`, of a contiguous array."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return code.load(_address(context, code, signature, values), align=8)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> None:
        code.store(values[2], _address(context, code, signature, values), align=8)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        first = code.insert_element(ir.Constant(_VECTOR, None), values[0], ir.IntType(32)(0))
        return _shuffled(code, first, first, [0] * LANES)

    return _lanes(types.float64), emit


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, third: Any) -> Any:
    """`first * second + third`, in one instruction."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return code.call(cgutils.get_or_insert_function(code.module, kind, "llvm.fmuladd.v8f64"), values)

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic
def totals(_: Any, first: Any, second: Any) -> Any:
    """The sum of each one's lanes, in a fixed order."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        both = code.fadd(
            _shuffled(code, *values, [0, 8, 2, 10, 4, 12, 6, 14]),  # type: ignore[call-arg]
            _shuffled(code, *values, [1, 9, 3, 11, 5, 13, 7, 15]),  # type: ignore[call-arg]
        )
        for half in (4, 2):
            low, high = (_shuffled(code, both, both, [*range(at, at + half)]) for at in (0, half))
            both = code.fadd(low, high)
        sums = [code.extract_element(both, ir.IntType(32)(lane)) for lane in (0, 1)]
        return context.make_tuple(code, signature.return_type, sums)

    return types.UniTuple(types.float64, 2)(_lanes, _lanes), emit


def _teach(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, first: Any, second: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, code, __, values: getattr(code, instruction)(*values)

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_teach(operator.sub, "fsub")
_teach(operator.mul, "fmul")
