"""Objects of NumPy arrays and numbers, which compiled code reads through one pointer.

There an array is a bare buffer. It can be indexed and sliced, though never from its end, and has a length.
That compiles several times as fast as numba's own arrays, and a call from Python has nothing to unpack.
"""

import math
import operator
from functools import cache
from typing import Any, ClassVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from lagado.arrays import Array
from lagado.engine.compiler.kernels import intrinsic

_WORD = ir.IntType(64)
_BUFFER = ir.LiteralStructType([cgutils.voidptr_t, _WORD, _WORD])  # its data, length and columns
_CACHE_LINE = 64


def aligned(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Zeros that start on a cache line, so that no vector of them straddles two."""
    block = np.zeros(math.prod(shape) * dtype.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, block, offset=-block.ctypes.data % _CACHE_LINE)


class BufferType(types.Type):
    """`columns` is None for one dimension, and 0 where it is known only at run time."""

    def __init__(self, dtype: types.Type, columns: int | None = None) -> None:
        self.dtype, self.columns = dtype, columns
        super().__init__(f"buffer({dtype}, {columns})")


class StructType(types.Type):
    def __init__(self, owner: type["Struct"]) -> None:
        self.owner = owner
        super().__init__(owner.__name__)


class Field:
    """Holds its value on the instance, and keeps the words that compiled code reads up to date."""

    words = 1
    type: types.Type = types.int64

    def __set_name__(self, owner: Any, name: str) -> None:
        self.name, self.slot = name, sum(field.words for field in vars(owner).get("fields", {}).values())
        owner.fields = {**vars(owner).get("fields", {}), name: self}

    def __set__(self, struct: "Struct", value: Any) -> None:
        """For a kernel or another struct."""
        vars(struct)[self.name] = value
        struct.table[self.slot] = value.address if value else 0


class _Number(Field):
    def __init__(self, dtype: type) -> None:
        self.dtype, self.type = dtype, numba.from_dtype(np.dtype(dtype))

    def __get__(self, struct: Any, _: Any = None) -> Any:
        table = struct.table if self.dtype is np.int64 else struct.table.view(self.dtype)
        return table.item(self.slot)

    def __set__(self, struct: "Struct", value: Any) -> None:
        struct.table.view(self.dtype)[self.slot] = value


class ArrayField(Field):
    words = 3

    def __init__(self, dtype: Any, columns: int | None, per: str, only_if: str) -> None:
        self.dtype, self.columns, self.per, self.only_if = np.dtype(dtype), columns, per, only_if
        self.type = BufferType(numba.from_dtype(self.dtype), columns)

    def __set__(self, struct: "Struct", value: Any) -> None:
        vars(struct)[self.name] = values = np.ascontiguousarray(value, self.dtype)
        struct.table[self.slot : self.slot + 3] = values.ctypes.data, len(values), values.shape[-1]


def array(dtype: Any, columns: int | None = None, per: str = "", only_if: str = "") -> Any:
    """`per` says what it has a row for. It is empty if the struct's attribute `only_if` is false."""
    return ArrayField(dtype, columns, per, only_if)


def number(dtype: type = np.int64) -> Any:
    """The only kind of field that compiled code can assign to."""
    return _Number(dtype)


def address() -> Any:
    """Python assigns a kernel, and compiled code reads its address."""
    return Field()


def nested(owner: type["Struct"]) -> Any:
    field = Field()
    field.type = owner.numba_type()
    return field


class Struct:
    fields: ClassVar[dict[str, Field]]

    def __init__(self, **values: Any) -> None:
        self.table = np.zeros(sum(field.words for field in self.fields.values()), np.int64)
        self.address = self.table.ctypes.data
        for name, value in values.items():
            setattr(self, name, value)

    @classmethod
    @cache
    def numba_type(cls) -> StructType:
        return StructType(cls)

    def grow(self, name: str, *shape: int) -> None:
        """Make an array at least this large, keeping what it holds."""
        field, old = self.fields[name], vars(self).get(name)
        assert isinstance(field, ArrayField)
        if old is None:
            setattr(self, name, aligned(shape, field.dtype))
        elif (larger := tuple(map(max, shape, old.shape))) != old.shape:
            setattr(self, name, aligned(larger, field.dtype))
            getattr(self, name)[tuple(map(slice, old.shape))] = old

    def __getstate__(self) -> dict[str, Any]:
        numbers = {
            name: getattr(self, name) for name, field in self.fields.items() if isinstance(field, _Number)
        }
        return {
            name: value for name, value in vars(self).items() if name not in ("table", "address")
        } | numbers

    def __setstate__(self, values: dict[str, Any]) -> None:
        Struct.__init__(self, **values)


extending.register_model(BufferType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _BUFFER)
)
extending.register_model(StructType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _WORD.as_pointer())
)


@extending.unbox(StructType)
def _unbox(_: Any, address: Any, c: Any) -> Any:
    return extending.NativeValue(c.builder.inttoptr(c.pyapi.long_as_longlong(address), _WORD.as_pointer()))


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:  # type: ignore[override]
        return kind.owner.fields[name].type


def apart(code: Any, access: Any, kind: object) -> Any:
    """Tell LLVM that a load or store cannot overlap one of another kind, which spares it reloading."""
    add, zero = code.module.add_metadata, _WORD(0)
    node = add([str(kind), add(["lagado"]), zero])
    access.set_metadata("tbaa", add([node, node, zero]))
    return access


def _slot(code: Any, table: Any, slot: int, kind: Any) -> Any:
    return code.bitcast(code.gep(table, [_WORD(slot)]), kind.as_pointer())


def _buffer(code: Any, *parts: Any) -> Any:
    return cgutils.make_anonymous_struct(code, parts, _BUFFER)


@extending.lower_getattr_generic(StructType)
def read_field(context: Any, code: Any, kind: StructType, table: Any, name: str) -> Any:
    field = kind.owner.fields[name]
    parts = _BUFFER.elements if isinstance(field, ArrayField) else [context.get_value_type(field.type)]
    words = [code.load(_slot(code, table, field.slot + i, part)) for i, part in enumerate(parts)]
    for word in words:
        if isinstance(field, _Number):
            apart(code, word, name)
        else:
            word.set_metadata("invariant.load", code.module.add_metadata([]))
    return _buffer(code, *words) if isinstance(field, ArrayField) else words[0]


@extending.lower_setattr_generic(StructType)
def _write_field(context: Any, code: Any, signature: Any, values: Any, name: str) -> None:
    field = signature.args[0].owner.fields[name]
    assert isinstance(field, _Number)
    value = context.cast(code, values[1], signature.args[1], field.type)
    apart(code, code.store(value, _slot(code, values[0], field.slot, value.type)), name)


def _index_and_item(kind: BufferType, index: Any) -> tuple[Any, Any]:
    if isinstance(index, types.SliceType):
        return types.slice2_type, kind
    if isinstance(index, types.BaseTuple):
        return types.UniTuple(types.int64, 2), kind.dtype
    return types.int64, kind.dtype if kind.columns is None else BufferType(kind.dtype)


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        if isinstance(arguments[0], BufferType):
            index, item = _index_and_item(*arguments)
            return templates.signature(item, arguments[0], index)
        return None


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        if isinstance(arguments[0], BufferType):
            return types.none(arguments[0], *_index_and_item(*arguments[:2]))
        return None


@templates.infer_global(len)
class _Length(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], BufferType) else None


@extending.lower_builtin(len, BufferType)
def _length(context: Any, code: Any, signature: Any, values: Any) -> Any:
    return code.extract_value(values[0], 1)


@intrinsic
def flat(_: Any, table: Any) -> Any:
    """The rows of a buffer, end to end."""

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        length = code.mul(code.extract_value(values[0], 1), _columns(code, table, values[0]))
        return _buffer(code, code.extract_value(values[0], 0), length, length)

    return BufferType(table.dtype)(table), emit


def row_copier(per: str) -> Any:
    """A compiled function (struct, old, new), which copies a row of each array that has one `per` this."""

    @intrinsic
    def copy_row(_: Any, struct: StructType, old: Any, new: Any) -> Any:
        def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
            for name, field in struct.owner.fields.items():
                if isinstance(field, ArrayField) and field.per == per:
                    buffer = read_field(context, code, struct, values[0], name)
                    kind = cast(BufferType, field.type)
                    old, new = (pointer_to(context, code, kind, buffer, row) for row in values[1:])
                    count = _WORD(1) if kind.columns is None else _columns(code, kind, buffer)
                    if field.only_if:
                        is_empty = cgutils.is_null(code, code.extract_value(buffer, 1))
                        count = code.select(is_empty, _WORD(0), count)
                    with cgutils.for_range(code, count) as loop:
                        item = apart(code, code.load(code.gep(old, [loop.index])), kind.dtype)
                        apart(code, code.store(item, code.gep(new, [loop.index])), kind.dtype)

        return types.none(struct, types.int64, types.int64), emit

    return copy_row


def pointer_to(context: Any, code: Any, kind: BufferType, buffer: Any, row: Any, column: Any = None) -> Any:
    if kind.columns is not None:
        row = code.mul(row, _columns(code, kind, buffer))
    data = code.bitcast(code.extract_value(buffer, 0), context.get_data_type(kind.dtype).as_pointer())
    return code.gep(data, [row if column is None else code.add(row, column)], inbounds=True)


def _columns(code: Any, kind: BufferType, buffer: Any) -> Any:
    return _WORD(kind.columns) if kind.columns else code.extract_value(buffer, 2)


def read_row(context: Any, code: Any, kind: BufferType, buffer: Any, row: Any) -> Any:
    data, columns = pointer_to(context, code, kind, buffer, row), _columns(code, kind, buffer)
    return _buffer(code, code.bitcast(data, cgutils.voidptr_t), columns, columns)


def _item_pointer(context: Any, code: Any, signature: Any, values: Any) -> Any:
    is_pair = isinstance(signature.args[1], types.BaseTuple)
    indices = cgutils.unpack_tuple(code, values[1]) if is_pair else [values[1]]
    for axis, index in enumerate(indices if numba.config.BOUNDSCHECK else ()):  # type: ignore[attr-defined]
        with cgutils.if_unlikely(
            code, code.icmp_unsigned(">=", index, code.extract_value(values[0], 1 + axis))
        ):
            context.call_conv.return_user_exc(code, IndexError, (f"out of bounds in {code.function.name}",))
    return pointer_to(context, code, signature.args[0], values[0], *indices)


@extending.lower_builtin(operator.getitem, BufferType, types.Any)
def _get_item(context: Any, code: Any, signature: Any, values: Any) -> Any:
    kind, buffer = signature.args[0], values[0]
    columns = _columns(code, kind, buffer)
    if isinstance(signature.args[1], types.SliceType):
        start, stop, length = (
            code.extract_value(*place) for place in ((values[1], 0), (values[1], 1), (buffer, 1))
        )
        data = pointer_to(context, code, kind, buffer, start)
        length = code.sub(code.select(code.icmp_signed("<", stop, length), stop, length), start)
        return _buffer(code, code.bitcast(data, cgutils.voidptr_t), length, columns)
    pointer = _item_pointer(context, code, signature, values)
    if isinstance(signature.return_type, BufferType):
        return read_row(context, code, kind, buffer, values[1])
    if isinstance(kind.dtype, types.Record):
        return pointer
    return apart(code, code.load(pointer), kind.dtype)


@extending.lower_builtin(operator.setitem, BufferType, types.Any, types.Any)
def _set_item(context: Any, code: Any, signature: Any, values: Any) -> None:
    dtype, pointer = signature.args[0].dtype, _item_pointer(context, code, signature, values)
    if isinstance(dtype, types.Record):
        context.pack_value(code, dtype, values[2], pointer)
    else:
        apart(code, code.store(values[2], pointer), dtype)
