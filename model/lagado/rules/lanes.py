"""Eight floats that add and multiply as one, in the processor's vector registers.

A trust is only 16 numbers long in a typical run, too short for the loops that numba vectorises itself.
LLVM splits these operations to fit any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic  # Its own annotation counts the typing context as an argument.

LANES = 8
CACHED_NUMBERS = 2**17  # Past about this many, an array is worth a `prefetch`.
Lanes = Any  # exists only in compiled code
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)
_MASK = ir.VectorType(ir.IntType(1), LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _shuffled(code: ir.IRBuilder, first: ir.Value, second: ir.Value, order: list[int]) -> ir.Value:
    return code.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _spread(code: ir.IRBuilder, value: ir.Value) -> ir.Value:
    first = code.insert_element(ir.Constant(ir.VectorType(value.type, LANES), None), value, ir.IntType(32)(0))
    return _shuffled(code, first, first, [0] * LANES)


def _address(context: Any, code: ir.IRBuilder, signature: Any, values: Any, kind: Any = _VECTOR) -> ir.Value:
    array = context.make_array(signature.args[0])(context, code, values[0])
    return code.bitcast(code.gep(array.data, [values[1]]), kind.as_pointer())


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
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """Start to bring what `load` would read into the cache, without waiting for it."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> None:
        address, word = _address(context, code, signature, values), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        fetch = cgutils.get_or_insert_function(code.module, kind, "llvm.prefetch.p0")
        code.call(fetch, [address, word(0), word(3), word(1)])  # to read, keep close, as data

    return types.void(array, types.intp), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""
    return _lanes(types.float64), lambda _, code, __, values: _spread(code, values[0])


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, third: Any) -> Any:
    """`first * second + third`, in one instruction."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return code.call(cgutils.get_or_insert_function(code.module, kind, "llvm.fmuladd.v8f64"), values)

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic(prefer_literal=True)
def fold(_: Any, first: Any, second: Any, size: Any) -> Any:
    """Add neighbouring blocks of `size` lanes in each, and take the sums of the two by turns."""
    block = size.literal_value
    lefts = [lane - lane % (2 * block) + lane % block + lane // block % 2 * LANES for lane in range(LANES)]

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return code.fadd(
            *(_shuffled(code, values[0], values[1], [i + shift for i in lefts]) for shift in (0, block))
        )

    return _lanes(_lanes, _lanes, size), emit


@intrinsic(prefer_literal=True)
def alternate(_: Any, first: Any, second: Any, start: Any) -> Any:
    """Every other lane of the two, end to end."""
    order = list(range(start.literal_value, 2 * LANES, 2))
    return _lanes(_lanes, _lanes, start), lambda _, code, __, values: _shuffled(
        code, values[0], values[1], order
    )


@intrinsic
def where(_: Any, bits: Any, first: Any, second: Any) -> Any:
    """`first` in each lane whose bit is set, and `second` in the rest. There is no branch."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return code.select(_as_mask(code, values[0]), *values[1:])

    return _lanes(types.int64, _lanes, _lanes), emit


def _comparison(sign: str) -> Any:
    @intrinsic
    def compare(_: Any, first: Any, second: Any) -> Any:
        return types.int64(_lanes, _lanes), lambda _, code, __, values: _as_bits(
            code, code.fcmp_ordered(sign, *values)
        )

    return compare


# Each gives a bit for every lane in which it holds.
at_least, equal = _comparison(">="), _comparison("==")


def _as_mask(code: ir.IRBuilder, bits: ir.Value) -> ir.Value:
    return code.bitcast(code.trunc(bits, ir.IntType(LANES)), _MASK)


def _as_bits(code: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    return code.zext(code.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))


@intrinsic
def bits_at(_: Any, array: Any, start: Any, bit: Any) -> Any:
    """One bit from each of `array[start : start + LANES]`, which are uint32."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        words = code.load(_address(context, code, signature, values, _WORDS), align=4)
        return _as_bits(code, code.trunc(code.lshr(words, _spread(code, values[2])), _MASK))

    return types.int64(array, types.intp, types.uint32), emit


@intrinsic
def gather(_: Any, array: Any, indices: Any, start: Any) -> Any:
    """`array[indices[start : start + LANES]]`, where the indices are uint32."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        numbers, places = (
            context.make_array(signature.args[i])(context, code, values[i]).data for i in (0, 1)
        )
        lanes = ir.Constant(_VECTOR, None)
        for lane in map(values[2].type, range(LANES)):
            place = code.zext(code.load(code.gep(places, [code.add(values[2], lane)])), lane.type)
            lanes = code.insert_element(lanes, code.load(code.gep(numbers, [place])), lane)
        return lanes

    return _lanes(array, indices, types.intp), emit


@intrinsic
def append(_: Any, array: Any, count: Any, chosen: Any, first: Any, flags: Any) -> Any:
    """From `array[count]` on, list 2 × (first + lane) + its flag for each chosen lane. It writes LANES."""

    def emit(context: Any, code: ir.IRBuilder, signature: Any, values: Any) -> None:
        numbers = code.add(_spread(code, values[3]), ir.Constant(_WORDS, list(range(LANES))))
        entries = code.add(code.add(numbers, numbers), code.zext(_as_mask(code, values[4]), _WORDS))
        kind = ir.FunctionType(_WORDS, [_WORDS, _MASK, _WORDS])
        compress = cgutils.get_or_insert_function(
            code.module, kind, "llvm.experimental.vector.compress.v8i32"
        )
        packed = code.call(compress, [entries, _as_mask(code, values[2]), ir.Constant(_WORDS, ir.Undefined)])
        code.store(packed, _address(context, code, signature, values, _WORDS), align=4)

    return types.void(array, types.intp, types.int64, types.uint32, types.int64), emit


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, code, __, values: code.ctpop(values[0])


def _teach(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, first: Any, second: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, code, __, values: getattr(code, instruction)(*values)

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_teach(operator.add, "fadd")
_teach(operator.sub, "fsub")
_teach(operator.mul, "fmul")
_teach(operator.truediv, "fdiv")
