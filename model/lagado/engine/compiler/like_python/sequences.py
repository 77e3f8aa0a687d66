"""Whatever can be indexed or looped over. Its items lie in some store, from `start` on, `step` apart."""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from lagado.engine.compiler.like_python.emitting import (
    WORD,
    Definition,
    Operand,
    Operation,
    give_up_if,
    refuse_unless,
    unified,
    where,
)
from lagado.engine.compiler.like_python.numbers import INT, NumberType, as_index, is_index, may_be
from lagado.engine.compiler.views import ViewType, agent_at, make_view, read_item, unsupported

# Where the items are. A list is on the stack, and a copy is a list that cannot grow.
RANGE, SOURCES, SPEAKERS = "range", "sources", "speakers"
TABLE, ARRAY, LIST, COPY = "table", "array", "list", "copy"
_LIST_BYTES = 2**16
_SEQUENCE = ir.LiteralStructType([cgutils.voidptr_t, WORD, WORD, WORD, WORD.as_pointer(), WORD])
_CURSOR = ir.LiteralStructType([_SEQUENCE, WORD.as_pointer()])


class SequenceType(types.Type):
    """`item` is None for a list that has had none. An array's has the `shape` of each item."""

    def __init__(self, store: str, item: Any, shape: tuple[int, ...] = ()) -> None:
        self.store, self.item, self.shape = store, item, shape
        super().__init__(f"{store}({item}, {shape})")

    def unify(self, typer: Any, other: Any) -> Any:
        if isinstance(other, SequenceType) and (self.store, self.shape) == (other.store, other.shape):
            items = [each.item for each in (self, other) if each.item is not None]
            item = typer.unify_types(*items)
            return None if item is None else SequenceType(self.store, item, self.shape)
        return None

    @property
    def gives(self) -> Any:
        refuse_unless(self.item is not None)
        if self.shape:
            return SequenceType(self.store, self.item, self.shape[1:])
        return self.item.agents if self.store == SPEAKERS else self.item


class _CursorType(types.Type):
    def __init__(self, sequence: SequenceType) -> None:
        self.sequence = sequence
        super().__init__(f"cursor({sequence})")

    def unify(self, typer: Any, other: Any) -> Any:
        sequence = isinstance(other, _CursorType) and typer.unify_pairs(self.sequence, other.sequence)
        return _CursorType(sequence) if sequence else None


for _kind, _layout in ((SequenceType, _SEQUENCE), (_CursorType, _CURSOR)):
    extending.register_model(_kind)(
        lambda manager, kind, layout=_layout: extending.models.PrimitiveModel(manager, kind, layout)
    )
    extending.lower_cast(_kind, _kind)(lambda context, code, before, after, value: value)


def items_of(kind: Any) -> tuple[Any, ...]:
    """The types in that of a tuple."""
    return tuple(kind)


def is_on_the_stack(kind: Any) -> bool:
    """Whether it ends with the function that made it."""
    if isinstance(kind, types.Optional | types.BaseTuple):
        return any(map(is_on_the_stack, [kind.type] if isinstance(kind, types.Optional) else items_of(kind)))
    return isinstance(kind, SequenceType) and kind.store in (LIST, COPY)


class _Parts(NamedTuple):
    """`counter` counts a list's appends. Reading it through an alias with older `changes` gives up."""

    data: Operand
    start: Operand
    step: Operand
    length: Operand
    counter: Operand
    changes: Operand

    def packed(self, kind: Any = None) -> Operand:
        return self.data.like(
            cgutils.make_anonymous_struct(self.data.code, [part.held for part in self]), kind
        )


def _new(data: Operand, start: Operand, step: Operand, length: Operand) -> _Parts:
    pointer = data.like(data.code.bitcast(data.held, cgutils.voidptr_t))
    return _Parts(pointer, start, step, length, data.like(WORD.as_pointer()(None)), data.constant(0))


def _nowhere(beside: Operand) -> Operand:
    return beside.like(cgutils.voidptr_t(None))


def _parts_of(sequence: Operand) -> _Parts:
    if isinstance(sequence.type, types.BaseTuple):
        item = _as_sequence(sequence.type).item
        items = [sequence.part(place, kind).cast(item) for place, kind in enumerate(items_of(sequence.type))]
        return _listed(sequence, items, len(items) * sequence.context.get_abi_sizeof(items[0].held.type))
    parts = _Parts(*map(sequence.part, range(len(_Parts._fields))))
    if is_on_the_stack(sequence.type):
        give_up_if(parts.changes != sequence.like(sequence.code.load(parts.counter.held)))
    return parts


def _as_sequence(kind: Any) -> SequenceType:
    if isinstance(kind, types.BaseTuple) and len(kind):
        return SequenceType(COPY, _storable(unified(*items_of(kind))))
    refuse_unless(isinstance(kind, SequenceType))
    return kind


def _storable(kind: Any) -> Any:
    """Refuse an item whose layout in memory would change as the type of its list widens."""
    if isinstance(kind, types.BaseTuple):
        for item in items_of(kind):
            _storable(item)
    else:
        refuse_unless(isinstance(kind, NumberType | ViewType))
    return kind


def _changed(parts: _Parts) -> _Parts:
    code = parts.data.code
    changes = parts.data.like(code.load(parts.counter.held)) + 1
    code.store(changes.held, parts.counter.held)
    return parts._replace(changes=changes)


def _listed(beside: Operand, items: list[Operand], size: int) -> _Parts:
    code = beside.code
    with code.goto_entry_block():
        data, counter = code.alloca(ir.ArrayType(WORD, size // 8)), code.alloca(WORD)
        code.store(WORD(0), counter)
    parts = _new(beside.like(data), *map(beside.constant, (0, 1, len(items))))
    for place, item in enumerate(items):
        code.store(item.held, _pointer(parts, item.held.type, beside.constant(place)))
    return _changed(parts._replace(counter=beside.like(counter)))


def _pointer(parts: _Parts, layout: Any, place: Operand) -> Any:
    code = place.code
    return code.gep(code.bitcast(parts.data.held, layout.as_pointer()), [place.held])


def _item(kind: SequenceType, parts: _Parts, index: Operand) -> Operand:
    place, code = parts.start + index * parts.step, index.code
    if kind.store == RANGE:
        return place.as_float()
    if kind.store in (SOURCES, SPEAKERS):
        link = make_view(code, code.bitcast(parts.data.held, WORD.as_pointer()), place.held)
        is_link = kind.store == SOURCES
        return index.like(link if is_link else agent_at(index.context, code, kind.item, link, "speakers"))
    if kind.shape:
        step, length = map(index.constant, (math.prod(kind.shape[1:]), kind.shape[0]))
        return parts._replace(start=place, step=step, length=length).packed(kind.gives)
    return index.like(code.load(_pointer(parts, index.context.get_value_type(kind.item), place)))


class ConstantArray:
    """A constant array, or a long tuple or list, of numbers. Compiled code holds its address."""

    def __init__(self, values: Any, classes: set[type]) -> None:
        self.values = np.array(values, float, order="C")
        self.is_array = isinstance(values, np.ndarray)
        store = ARRAY if self.is_array else TABLE
        self._numba_type_ = SequenceType(store, NumberType(classes), self.values.shape[1:])


@imputils.lower_constant(SequenceType)
def _table(context: Any, code: Any, kind: SequenceType, table: ConstantArray) -> Any:
    data = Operand(context, code, context.add_dynamic_addr(code, table.values.ctypes.data, "a table"))
    return _new(data, *map(data.constant, (0, math.prod(kind.shape), len(table.values)))).packed().held


def _rows_of(store: str) -> Operation:
    def define(agent: ViewType) -> Definition:
        if agent.sources is None:
            raise unsupported('only Python has her sources in likelihood, and in say under "random_order"')

        def emit(view: Operand) -> Operand:
            first, count = (
                view.like(view.code.sext(read_item(view.context, view.code, view.held, array), WORD))
                for array in ("first_rows", "source_counts")
            )
            return _new(view.part(0), first, view.constant(1), count).packed()

        return SequenceType(store, agent.sources), emit

    return Operation(define)


sources_of, speakers_of = _rows_of(SOURCES), _rows_of(SPEAKERS)


@Operation
def inquiry_of(agent: ViewType) -> Definition:
    kind, emit = sources_of.define(agent)
    return kind.item, lambda view: _item(kind, _parts_of(emit(view)), view.constant(0))


def _count(start: Operand, stop: Operand, step: Operand) -> Operand:
    count = (stop - start + step - where(step > 0, step.constant(1), -1)) / step
    return where(count > 0, count, 0)


@Operation
def make_range(*kinds: Any) -> Definition:
    refuse_unless(1 <= len(kinds) <= 3 and all(map(is_index, kinds)))

    def emit(*numbers: Operand) -> Operand:
        given, constant = [*map(as_index, numbers)], numbers[0].constant
        if len(given) == 1:
            given.insert(0, constant(0))
        start, stop, step = [*given, constant(1)][:3]
        give_up_if(step == 0)
        return _new(_nowhere(start), start, step, _count(start, stop, step)).packed()

    return SequenceType(RANGE, INT), emit


@Operation
def make_list(items: Any) -> Definition:
    """From a tuple."""
    item = _as_sequence(items).item if len(items) else None

    def emit(given: Operand) -> Operand:
        values = [given.part(place, kind).cast(item) for place, kind in enumerate(items)]
        return _listed(given, values, _LIST_BYTES).packed()

    return SequenceType(LIST, item), emit


@Operation
def appended(kind: Any, added: Any) -> Definition:
    refuse_unless(isinstance(kind, SequenceType) and kind.store == LIST)
    result = unified(kind, SequenceType(LIST, _storable(added)))

    def emit(sequence: Operand, value: Operand) -> Operand:
        parts, item = _parts_of(sequence), value.cast(result.item).held
        give_up_if(parts.length >= _LIST_BYTES // value.context.get_abi_sizeof(item.type))
        value.code.store(item, _pointer(parts, item.type, parts.length))
        return _changed(parts._replace(length=parts.length + 1)).packed()

    return result, emit


@Operation
def joined(first: Any, second: Any) -> Definition:
    """Only two lists. Any other sequence may stand for a tuple, to which a list cannot be added."""
    refuse_unless(all(isinstance(kind, SequenceType) and kind.store == LIST for kind in (first, second)))
    result = unified(first, second)

    def emit(left: Operand, right: Operand) -> Operand:
        front, back, layout = _parts_of(left), _parts_of(right), left.context.get_value_type(result.gives)
        size, total = left.context.get_abi_sizeof(layout), front.length + back.length
        give_up_if(total > _LIST_BYTES // size)
        new = _listed(left, [], _LIST_BYTES)
        # The back goes first, since in a loop either may already lie in the new list's place.
        for old, place in ((back, front.length), (front, left.constant(0))):
            cgutils.raw_memmove(left.code, _pointer(new, layout, place), old.data.held, old.length.held, size)
        return new._replace(length=total).packed()

    return result, emit


@Operation
def as_array(kind: Any) -> Definition:
    """For the methods that only an array has."""
    refuse_unless(isinstance(kind, SequenceType) and kind.store == ARRAY)
    return kind, lambda same: same


@Operation
def not_an_array(kind: Any) -> Definition:
    refuse_unless(_as_sequence(kind).store != ARRAY)
    return kind, lambda same: same


@Operation
def flattened(kind: Any) -> Definition:
    """All the numbers of a table, as NumPy's functions take them."""
    sequence = _as_sequence(kind)

    def emit(items: Operand) -> Operand:
        parts, row = _parts_of(items), math.prod(sequence.shape)
        if sequence.shape:
            give_up_if(parts.step != row)
            parts = parts._replace(step=items.constant(1), length=parts.length * row)
        return parts.packed()

    return SequenceType(sequence.store, sequence.item), emit


@Operation
def length(kind: Any) -> Definition:
    if isinstance(kind, types.BaseTuple):
        return INT, lambda items: items.constant(len(kind))
    _as_sequence(kind)
    return INT, lambda sequence: _parts_of(sequence).length


def define_item(kind: Any, index: Any) -> Definition:
    sequence = _as_sequence(kind)
    if sequence.store == ARRAY and isinstance(index, types.BaseTuple):
        emits = []
        for each in items_of(index):
            kind, emit_one = define_item(kind, each)
            emits.append((kind, emit_one))

        def along_each_axis(found: Operand, indices: Operand) -> Operand:
            for axis, (kind, emit_one) in enumerate(emits):
                found = found.like(emit_one(found, indices.part(axis)).held, kind)
            return found

        return kind, along_each_axis
    refuse_unless(is_index(index) and not (sequence.store == ARRAY and may_be(index, bool)))

    def emit(items: Operand, number: Operand) -> Operand:
        parts, place = _parts_of(items), as_index(number)
        place = where(place < 0, place + parts.length, place)
        give_up_if((place < 0) | (place >= parts.length))
        return _item(sequence, parts, place)

    return sequence.gives, emit


@Operation
def sliced(kind: Any, *bounds: Any) -> Definition:
    sequence = _as_sequence(kind)
    refuse_unless(all(is_index(bound) or bound == types.none for bound in bounds))

    def emit(items: Operand, start: Operand, stop: Operand, by: Operand | None = None) -> Operand:
        parts = _parts_of(items)
        step = items.constant(1) if by is None or by.type == types.none else as_index(by)
        give_up_if(step == 0)
        lowest = where(step < 0, step.constant(-1), 0)
        highest = lowest + parts.length

        def within(bound: Operand, default: Operand) -> Operand:
            if bound.type == types.none:
                return default
            place = where(bound < 0, as_index(bound) + parts.length, bound.as_integer())
            return where(place < lowest, lowest, where(place > highest, highest, place))

        first = within(start, where(step < 0, highest, lowest))
        count = _count(first, within(stop, where(step < 0, lowest, highest)), step)
        return parts._replace(
            start=parts.start + first * parts.step, step=parts.step * step, length=count
        ).packed()

    store = COPY if sequence.store == LIST else sequence.store
    return SequenceType(store, sequence.item, sequence.shape), emit


@Operation
def cursor(kind: Any) -> Definition:
    """Where a loop has got to."""
    if isinstance(kind, _CursorType):
        return kind, lambda same: same

    def emit(items: Operand) -> Operand:
        done = cgutils.alloca_once_value(items.code, WORD(0))
        return items.like(cgutils.make_anonymous_struct(items.code, [_parts_of(items).packed().held, done]))

    return _CursorType(_as_sequence(kind)), emit


@Operation
def advance(kind: Any) -> Definition:
    """The next item, and whether there is one."""
    refuse_unless(isinstance(kind, _CursorType))
    result = types.Tuple([kind.sequence.gives, types.boolean])

    def emit(at: Operand) -> Operand:
        code, parts, counter = at.code, _parts_of(at.part(0, kind.sequence)), at.part(1).held
        done = at.like(code.load(counter))
        found = cgutils.alloca_once(code, at.context.get_value_type(result[0]))
        with code.if_then((more := done < parts.length).held):
            code.store(_item(kind.sequence, parts, done).held, found)
            code.store((done + 1).held, counter)
        return at.like(at.context.make_tuple(code, result, [code.load(found), more.held]))

    return result, emit
