"""The operations that take any value: truth, identity, equality and looking up."""

import operator
from functools import cache
from typing import Any

from numba import extending, types
from numba.core import cgutils, imputils

from lagado.engine.compiler.like_python import sequences
from lagado.engine.compiler.like_python.emitting import (
    Definition,
    Operand,
    Operation,
    give_up_if,
    operation_on_anything,
    refuse_unless,
    unified,
    where,
)
from lagado.engine.compiler.like_python.numbers import BOOL, EXACT, FLOAT, FUNCTIONS, INT, NumberType
from lagado.engine.compiler.views import ViewType


class TokenType(types.Dummy):
    """A constant that only the compiler needs to know: text, or a dict of numbers."""

    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(f"token({value!r})")


extending.register_model(TokenType)(extending.models.OpaqueModel)
imputils.lower_constant(TokenType)(lambda context, *_: context.get_dummy_value())


def _always(answer: bool) -> Definition:
    return BOOL, lambda value, *_: value.like(cgutils.bool_t(answer))


def _opened(value: Operand) -> tuple[Operand, Operand]:
    """Of one that may be None: whether it is not, and what it is then."""
    both = value.context.make_helper(value.code, value.type, value.held)
    return value.like(cgutils.as_bool_bit(value.code, both.valid)), value.like(both.data, value.type.type)


@operation_on_anything
def from_engine(kind: Any) -> Definition:
    """The engine's numbers are Python's own on the Mesa driver."""
    for native, number in ((types.Boolean, BOOL), (types.Integer, INT), (types.Float, FLOAT)):
        if isinstance(kind, native) and not isinstance(kind, NumberType):
            return number, lambda value: value.cast(types.float64)
    return kind, lambda value: value


@operation_on_anything
def truth(kind: Any) -> Definition:
    if isinstance(kind, types.Optional) and isinstance(kind.type, NumberType | ViewType):
        return BOOL, lambda value: _opened(value)[0] & truth.define(kind.type)[1](_opened(value)[1])
    if isinstance(kind, NumberType):
        return BOOL, lambda number: number != 0
    if isinstance(kind, ViewType | types.NoneType):
        return _always(isinstance(kind, ViewType))
    refuse_unless(getattr(kind, "store", None) != sequences.ARRAY)
    count = sequences.length.define(kind)[1]
    return BOOL, lambda items: count(items) != 0


@operation_on_anything
def _identical(first: Any, second: Any) -> Definition:
    if second == types.none:
        if isinstance(first, types.Optional):
            return BOOL, lambda value, _: ~_opened(value)[0]
        return _always(first == types.none)
    if isinstance(first, ViewType) and isinstance(second, ViewType):
        if first.owner is second.owner:
            return BOOL, lambda one, other: one.part(1) == other.part(1)
        return _always(False)
    refuse_unless(
        all(isinstance(kind, TokenType) and isinstance(kind.value, str) for kind in (first, second))
    )
    return _always(first == second)


def _negated(operation: Operation) -> Operation:
    def define(*kinds: Any) -> Definition:
        emit = operation.define(*kinds)[1]
        return BOOL, lambda *values: ~emit(*values)

    return operation_on_anything(define)


def _of_anything(on_numbers: Operation, on_others: Operation) -> Operation:
    return Operation(
        lambda *kinds: (on_numbers if isinstance(kinds[1], NumberType) else on_others).define(*kinds)
    )


@Operation
def plus(first: Any, second: Any) -> Definition:
    """Not for `+=`, which changes a list in place."""
    is_list = isinstance(first, sequences.SequenceType)
    return (sequences.joined if is_list else FUNCTIONS[operator.add]).define(first, second)


@operation_on_anything
def otherwise(found: Any, default: Any) -> Definition:
    """`found`, or `default` if that is None. With a token for a default, it gives up."""
    refuse_unless(isinstance(found, types.Optional))
    result = found.type if isinstance(default, TokenType) else unified(found.type, default)

    def emit(maybe: Operand, fallback: Operand) -> Operand:
        is_there, value = _opened(maybe)
        if isinstance(default, TokenType):
            give_up_if(~is_there)
            return value
        return where(is_there, value.cast(result), fallback.cast(result))

    return result, emit


@Operation
def python_number(kind: Any) -> Definition:
    """Or a float of NumPy's, which is one of Python's too."""
    refuse_unless(
        isinstance(kind, NumberType) and all(issubclass(each, int | float) for each in kind.classes)
    )
    return kind, lambda value: value


@Operation
def present(kind: Any) -> Definition:
    refuse_unless(kind != types.none)
    return kind, lambda value: value


@Operation
def item(kind: Any, index: Any) -> Definition:
    if not isinstance(kind, TokenType):
        return sequences.define_item(kind, index)
    refuse_unless(isinstance(kind.value, dict))
    if isinstance(index, TokenType):
        refuse_unless(isinstance(index.value, str) and index.value in kind.value)
        number = kind.value[index.value]
        return NumberType([type(number)]), lambda table, _: table.constant(float(number))
    refuse_unless(isinstance(index, NumberType) and not any(isinstance(key, str) for key in kind.value))

    def emit(_: Operand, wanted: Operand) -> Operand:
        found, is_missing = wanted, wanted.like(cgutils.true_bit)
        for key, number in kind.value.items():
            found = where(wanted != float(key), found, float(number))
            is_missing &= wanted != float(key)
        give_up_if(is_missing | (abs(wanted) >= EXACT))
        return found

    return NumberType(map(type, kind.value.values())), emit


@cache
def item_at(place: int) -> Operation:
    """With a constant index, the items of a tuple may differ in type."""

    def define(kind: Any, index: Any) -> Definition:
        if isinstance(kind, types.BaseTuple) and -len(kind) <= place < len(kind):
            return sequences.items_of(kind)[place], lambda items, _: items.part(place % len(kind))
        return item.define(kind, index)

    return Operation(define)


OPERATIONS = FUNCTIONS | {
    bool: truth,
    len: sequences.length,
    range: sequences.make_range,
    operator.not_: _negated(truth),
    operator.is_: _identical,
    operator.is_not: _negated(_identical),
    operator.eq: _of_anything(FUNCTIONS[operator.eq], _identical),
    operator.ne: _of_anything(FUNCTIONS[operator.ne], _negated(_identical)),
}
