"""The values from outside a method that compiled code can use."""

import enum
import inspect
from types import ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import imputils

from lagado.engine.compiler.like_python import library
from lagado.engine.compiler.like_python.emitting import DOUBLE
from lagado.engine.compiler.like_python.numbers import CLASSES, NumberType
from lagado.engine.compiler.like_python.objects import OPERATIONS, TokenType
from lagado.engine.compiler.like_python.sequences import ConstantArray

UNKNOWN = object()
_LARGEST_DICT = 64
_LONGEST_TUPLE = 12  # A longer one is a table.


class StandIn(ModuleType):
    """numba reads attributes only of modules, so one stands in for each object along `a.b.c`."""


class Constant:
    def __init__(self, value: Any, kind: Any) -> None:
        self.value, self._numba_type_ = value, kind


imputils.lower_constant(NumberType)(lambda _, __, ___, number: DOUBLE(float(number.value)))


def is_of_the_library(value: Any) -> bool:
    return inspect.isfunction(value) and value.__globals__ is vars(library)


def constant(value: Any) -> Any:
    """As compiled code has it, or UNKNOWN."""
    if isinstance(value, Constant | ConstantArray | StandIn) or is_compiled(value):
        return value
    if value is None:
        return Constant(None, types.none)
    if isinstance(value, enum.IntEnum):
        return constant(int(value))
    if _is_number(value):
        return Constant(value, NumberType([type(value)]))
    if type(value) is dict and 0 < len(value) <= _LARGEST_DICT:
        is_known = all(
            (type(key) is str or _is_number(key)) and _is_number(each) for key, each in value.items()
        )
        return Constant(copy := dict(value), TokenType(copy)) if is_known else UNKNOWN
    if type(value) is str or is_of_the_library(value):
        return Constant(value, TokenType(value))
    if callable(value) and any(value is each for each in (*OPERATIONS, *library.LIBRARY)):
        return Constant(value, OPERATIONS[value]._numba_type_ if value in OPERATIONS else TokenType(value))
    if isinstance(value, np.ufunc) and value.__name__ in library.SCIPY_SPECIAL:
        return constant(library.SCIPY_SPECIAL[value.__name__])
    if type(value) is np.ndarray and value.ndim and value.dtype.type in CLASSES:
        return ConstantArray(value, {value.dtype.type})
    return _from_items(value) if type(value) in (tuple, list) else UNKNOWN


def is_compiled(value: Any) -> bool:
    """Whether it is an operation, or a function that is compiled by itself."""
    is_ours = inspect.isfunction(value) or type(value).__module__.startswith("lagado.")
    return is_ours and hasattr(value, "_numba_type_")


def _is_number(value: Any) -> bool:
    return type(value) in CLASSES and (type(value) is not int or value.bit_length() < 1000)


def _from_items(items: Any) -> Any:
    if len(items) > _LONGEST_TUPLE:
        rows = items if all(type(each) in (tuple, list) for each in items) else [items]
        numbers = [number for row in rows for number in row]
        is_table = len({*map(len, rows)}) == 1 and numbers and all(map(_is_number, numbers))
        return ConstantArray(items, {*map(type, numbers)}) if is_table else UNKNOWN
    made = tuple(map(constant, items))
    return UNKNOWN if any(each is UNKNOWN for each in made) else made
