"""Eight floats that add and multiply as one, in the processor's vector registers.

A trust is only 16 numbers long in a typical run, too short for the loops that numba vectorises itself.
LLVM splits these operations to fit any processor.
"""

import operator
from collections.abc import Callable
from itertools import chain
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from lagado.engine.compiler.kernels import intrinsic
from lagado.engine.compiler.structs import apart, pointer_to

LANES = 8
WORD_BITS = 32  # how many sources' bits are read at once
Lanes = Any  # exists only in compiled code
_INDEX = ir.IntType(32)
_BYTES = ir.VectorType(ir.IntType(8), LANES)
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    pass


lanes_type = _LanesType("Lanes")
extending.register_model(_LanesType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _VECTOR)
)


def _shuffled(code: Any, first: Any, second: Any, order: list[int]) -> Any:
    return code.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _spread(code: Any, value: Any, count: int = LANES) -> Any:
    first = code.insert_element(ir.Constant(ir.VectorType(value.type, count), None), value, _INDEX(0))
    return _shuffled(code, first, first, [0] * count)


def as_lanes(context: Any, code: Any, value: Any, kind: types.Type) -> Any:
    return value if kind == lanes_type else _spread(code, context.cast(code, value, kind, types.float64))


def _address(context: Any, code: Any, signature: Any, values: Any, kind: Any = _VECTOR) -> Any:
    return code.bitcast(pointer_to(context, code, signature.args[0], *values[:2]), kind.as_pointer())


@intrinsic
def load(_: Any, buffer: Any, start: Any) -> Any:
    """`buffer[start : start + LANES]`."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return apart(code, code.load(_address(context, code, signature, values), align=8), buffer.dtype)

    return lanes_type(buffer, types.int64), emit


@intrinsic
def store(_: Any, buffer: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
        apart(code, code.store(values[2], _address(context, code, signature, values), align=8), buffer.dtype)

    return types.void(buffer, types.int64, lanes_type), emit


@intrinsic
def prefetch(_: Any, buffer: Any, start: Any) -> Any:
    """Start to bring `buffer[start]` into the cache, without waiting for it."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
        address = _address(context, code, signature, values)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        fetch = cgutils.get_or_insert_function(code.module, kind, "llvm.prefetch.p0")
        code.call(fetch, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, keep close, as data

    return types.void(buffer, types.int64), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""
    return lanes_type(types.float64), lambda _, code, __, values: _spread(code, values[0])


@intrinsic(prefer_literal=True)
def fold(_: Any, first: Any, second: Any, size: Any) -> Any:
    """Add neighbouring blocks of `size` lanes in each, and take the sums of the two by turns."""
    block = size.literal_value
    lefts = [lane - lane % (2 * block) + lane % block + lane // block % 2 * LANES for lane in range(LANES)]

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return code.fadd(
            *(_shuffled(code, values[0], values[1], [i + shift for i in lefts]) for shift in (0, block))
        )

    return lanes_type(lanes_type, lanes_type, size), emit


@intrinsic(prefer_literal=True)
def alternate(_: Any, first: Any, second: Any, start: Any) -> Any:
    """Every other lane of the two, end to end."""
    order = list(range(start.literal_value, 2 * LANES, 2))

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return _shuffled(code, values[0], values[1], order)

    return lanes_type(lanes_type, lanes_type, start), emit


@intrinsic
def lane_of(_: Any, lanes: Any, place: Any) -> Any:
    return types.float64(lanes_type, types.int64), lambda _, code, __, values: code.extract_element(*values)


@intrinsic
def where(_: Any, bits: Any, first: Any, second: Any) -> Any:
    """`first` in each lane whose bit is set, and `second` in the rest. There is no branch."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        mask = code.bitcast(code.trunc(values[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        return code.select(mask, *values[1:])

    return lanes_type(types.int64, lanes_type, lanes_type), emit


@intrinsic
def at_most(_: Any, first: Any, second: Any) -> Any:
    """A bit for each lane in which `first <= second`."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return code.zext(code.bitcast(code.fcmp_ordered("<=", *values), ir.IntType(LANES)), ir.IntType(64))

    return types.int64(lanes_type, lanes_type), emit


@intrinsic
def bits_at(_: Any, buffer: Any, start: Any, bit: Any) -> Any:
    """One bit from each of `buffer[start : start + WORD_BITS]`, which are uint32."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(_INDEX, WORD_BITS)
        words = code.load(_address(context, code, signature, values, kind), align=4)
        on_top = code.shl(words, _spread(code, code.sub(_INDEX(31), values[2]), WORD_BITS))
        signs = code.icmp_signed("<", on_top, ir.Constant(kind, None))
        return code.zext(code.bitcast(signs, ir.IntType(WORD_BITS)), ir.IntType(64))

    return types.int64(buffer, types.int64, types.uint32), emit


@intrinsic
def list_bits(_: Any, buffer: Any, start: Any, bits: Any, first: Any) -> Any:
    """From `buffer[start]` on, list `first` plus the place of each set bit. It may write WORD_BITS int32s."""
    places = [
        [bit for bit in range(LANES) if byte >> bit & 1] + [0] * (LANES - byte.bit_count())
        for byte in range(256)
    ]

    def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
        table = code.bitcast(
            context.insert_const_bytes(code.module, bytes(chain(*places))), _BYTES.as_pointer()
        )
        at, word = values[1], values[2].type
        for offset in range(0, WORD_BITS, LANES):
            byte = code.and_(code.lshr(values[2], word(offset)), word(255))
            found = code.zext(code.load(code.gep(table, [byte]), align=1), ir.VectorType(_INDEX, LANES))
            rows = code.add(found, _spread(code, code.add(values[3], _INDEX(offset))))
            place = _address(context, code, signature, [values[0], at], rows.type)
            apart(code, code.store(rows, place, align=4), buffer.dtype)
            at = code.add(at, code.ctpop(byte))

    return types.void(buffer, types.int64, types.int64, types.int32), emit


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, code, __, values: code.ctpop(values[0])


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, code, __, values: code.cttz(values[0], cgutils.true_bit)


def _teach(operation: Callable[..., Any], instruction: str) -> None:
    """Lanes mix with plain numbers, so that an equation written for one number takes eight."""

    @templates.infer_global(operation)
    class Template(templates.AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            numeric = all(isinstance(kind, _LanesType | types.Integer | types.Float) for kind in kinds)
            return lanes_type(*kinds) if numeric and lanes_type in kinds else None

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        operands = (as_lanes(context, code, *pair) for pair in zip(values, signature.args, strict=True))
        return getattr(code, instruction)(*operands, flags=["contract"])  # a * b + c may be one instruction

    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        extending.lower_builtin(operation, *kinds)(emit)


_teach(operator.add, "fadd")
_teach(operator.sub, "fsub")
_teach(operator.mul, "fmul")
_teach(operator.truediv, "fdiv")
