"""Python's numbers, and NumPy's. Each is held as a float, and its type lists the classes that it may have.

A float holds a whole number exactly up to 2⁵³. Past that it is right to rounding, which is enough for a
product, a ratio or a logarithm. Any operation that needs the lost digits gives up.
"""

import inspect
import itertools
import math
import operator
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, reduce
from typing import Any

import numpy as np
from numba import extending, types
from numba.core.typeconv import Conversion

from lagado.engine.compiler.lanes import as_lanes, lanes_type
from lagado.engine.compiler.like_python.emitting import (
    DOUBLE,
    Definition,
    Operand,
    Operation,
    give_up_if,
    refuse_unless,
    where,
)

CLASSES = (bool, int, float, np.bool_, np.int64, np.float64)
EXACT = 2.0**53
_ON_LANES = (operator.add, operator.sub, operator.mul, operator.truediv, operator.neg)
Emitter = Callable[..., Operand]


class NumberType(types.Float):
    """To the engine's own code it is a float."""

    native = types.float64

    def __init__(self, classes: Iterable[type]) -> None:
        super().__init__("float64")
        self.classes = frozenset(classes)
        names = sorted(f"{each.__module__}.{each.__name__}" for each in self.classes)
        self.name = "|".join(names)

    def unify(self, _: Any, other: Any) -> Any:
        return NumberType(self.classes | other.classes) if isinstance(other, NumberType) else None

    def can_convert_to(self, _: Any, other: Any) -> Any:
        return Conversion.promote if other == types.float64 else None


extending.register_model(NumberType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, DOUBLE)
)
BOOL, INT, FLOAT = (NumberType([each]) for each in (bool, int, float))


def may_be(kind: Any, *classes: type) -> bool:
    return isinstance(kind, NumberType) and not kind.classes.isdisjoint(classes)


def _may_be_whole(*values: Operand) -> bool:
    return all(may_be(value.type, bool, int, np.bool_, np.int64) for value in values)


def as_index(value: Operand) -> Operand:
    give_up_if(abs(value) >= EXACT)
    return value.as_integer()


def is_index(kind: Any) -> bool:
    return isinstance(kind, NumberType) and kind.classes <= {bool, int, np.int64}


@cache
def _type_of_result(function: Any, kinds: tuple[NumberType, ...]) -> NumberType:
    """Found by trying it in Python."""
    found: set[type] = set()
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for classes in itertools.product(*(kind.classes for kind in kinds)):
            these = set()
            for numbers in itertools.product((-1, 0, 2), repeat=len(kinds)):
                with suppress(ArithmeticError, TypeError, ValueError):
                    these.add(type(function(*map(operator.call, classes, numbers))))
            refuse_unless(these and these.issubset(CLASSES))
            found |= these
    # To NumPy's booleans, + means "or" and ~ means "not".
    refuse_unless(np.bool_ not in found or function not in (operator.add, np.add, operator.invert))
    return NumberType(found)


def _operation(function: Any, emitter: Emitter, takes_huge: bool) -> Operation:
    def define(*kinds: Any) -> Definition:
        if types.none in kinds:  # as under `if cap is not None`, where it is never reached
            return NumberType([]), _give_up
        refuse_unless(all(isinstance(kind, NumberType) or kind == lanes_type for kind in kinds))
        try:
            inspect.signature(emitter).bind(*kinds)
        except TypeError:
            refuse_unless(False)
        if lanes_type in kinds:
            refuse_unless(function in _ON_LANES)
            return lanes_type, lambda *values: emitter(
                *(each.like(as_lanes(each.context, each.code, each.held, each.type)) for each in values)
            )
        result = _type_of_result(function, kinds)
        is_exact = not takes_huge or any(may_be(kind, np.int64) for kind in (result, *kinds))

        def emit(*values: Operand) -> Operand:
            answer = emitter(*values).as_float()
            for value, kind in zip((answer, *values), (result, *kinds), strict=True):
                if is_exact and may_be(kind, int, np.int64):
                    give_up_if(abs(value) >= EXACT)
            return answer + 0.0 if is_index(result) else answer  # A whole number is never −0.

        return result, emit

    return Operation(define)


def _give_up(value: Operand, *_: Operand) -> Operand:
    give_up_if((zero := value.constant(0.0)) == 0)
    return zero


def _summed(total: Operand, first: Operand, second: Operand) -> Operand:
    if _may_be_whole(first, second):
        give_up_if(~total.is_finite() | (abs(first) >= EXACT) & (abs(total) * 1024 < abs(first)))
    return total


def _multiply(first: Operand, second: Operand) -> Operand:
    return _finite(first * second) if _may_be_whole(first, second) else first * second


def _finite(value: Operand) -> Operand:
    give_up_if(~value.is_finite())
    return value


def _divisor(value: Operand) -> Operand:
    give_up_if(value == 0)
    return value


def _divide(top: Operand, bottom: Operand) -> Operand:
    ratio = top / _divisor(bottom)
    if not _may_be_whole(top, bottom):
        return ratio
    whole = ratio.intrinsic("rint")  # 25! / 24! must not fall just short of 25.
    return where((abs(top) >= EXACT) & (abs(ratio - whole) < abs(ratio) * 1e-13), whole, ratio)


def _checked(result: Operand, *operands: Operand) -> Operand:
    """`math` raises where C gives NaN, or an infinity from finite numbers."""
    all_finite = reduce(operator.and_, (operand.is_finite() for operand in operands))
    give_up_if((result != result) | all_finite & ~result.is_finite())
    return result


def _power(base: Operand, exponent: Operand) -> Operand:
    if may_be(exponent.type, int):
        give_up_if(abs(exponent) >= EXACT)
    return _checked(base.intrinsic("pow", exponent), base, exponent)


def _numpy_power(base: Operand, exponent: Operand) -> Operand:
    if _may_be_whole(base, exponent):
        give_up_if(exponent < 0)
    return _power(base, exponent)


def _either_power(base: Operand, exponent: Operand) -> Operand:
    is_numpys = may_be(base.type, np.int64, np.bool_) or may_be(exponent.type, np.int64, np.bool_)
    return (_numpy_power if is_numpys else _power)(base, exponent)


def _compare(comparison: Emitter) -> Emitter:
    def emitter(first: Operand, second: Operand) -> Operand:
        if may_be(first.type, int) or may_be(second.type, int):
            give_up_if((abs(second) >= EXACT) & (abs(first - second) < abs(second) * 1e-12))
        return comparison(first, second)

    return emitter


def _shifted(number: Operand, places: Operand, direction: int) -> Operand:
    give_up_if((places < 0) | (places > 62))
    return (number * (places * direction).intrinsic("exp2")).intrinsic("floor")


def _log(number: Operand, base: Operand | None = None) -> Operand:
    logarithm = _checked(number.through(math.log), number)
    return logarithm if base is None else logarithm / _divisor(_log(base))


def _scale_for(number: Operand, digits: Operand) -> Operand:
    scale = digits.constant(10.0).intrinsic("pow", digits)
    give_up_if((digits < 0) | (digits > 22) | number.is_finite() & (abs(number * scale) >= EXACT / 2))
    return scale


def _numpy_round(number: Operand, digits: Operand | None = None) -> Operand:
    scale = _scale_for(number, number.constant(0.0) if digits is None else digits)
    return (number * scale).intrinsic("rint") / scale


def _round(number: Operand, digits: Operand | None = None) -> Operand:
    """Python rounds the number as it is held: 0.35 is a little less than that, and goes to 0.3."""
    if digits is None:
        return _finite(number).intrinsic("rint")
    if not may_be(number.type, float):
        return _numpy_round(number, digits)
    scale = _scale_for(number, digits)
    scaled = number * scale
    whole, lost = scaled.intrinsic("rint"), number.intrinsic("fma", scale, -scaled)
    is_false_tie = (abs(scaled - whole) == 0.5) & (lost != 0)
    rounded = where(is_false_tie, scaled + number.constant(0.5).intrinsic("copysign", lost), whole)
    if may_be(number.type, np.float64):
        give_up_if(abs(rounded - whole) > 0)
    return rounded / scale


def _maximum(first: Operand, second: Operand) -> Operand:
    return where((first >= second) | (first != first), first, second)


def _minimum(first: Operand, second: Operand) -> Operand:
    return where((first <= second) | (first != first), first, second)


def _on_bits(operate: Emitter) -> Emitter:
    return lambda first, second: operate(first.as_integer(), second.as_integer())


def _to_whole(how: str) -> Emitter:
    return lambda number: _finite(number).intrinsic(how)


def _of_math(name: str) -> Emitter:
    return lambda number: _checked(number.through(getattr(math, name)), number)


def _of_numpy(name: str) -> Emitter:
    return lambda number: number.through(getattr(math, name))


def _of_two(function: Any) -> Emitter:
    """Where the floats' answer is not finite, that for whole numbers may differ."""
    return lambda first, second: _checked(first.through(function, second), first, second)


_COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
_GROWING = ("sqrt", "exp", "exp2", "expm1", "log2", "log10", "log1p", "tanh", "sinh", "cosh")
_ANGLES = ("sin", "cos", "tan", "degrees", "radians")
_OF_TWO = (
    *(math.atan2, math.hypot, np.arctan2, np.hypot, np.copysign, np.fmax, np.fmin),
    *(np.add, np.subtract, np.multiply, np.divide, np.floor_divide, np.mod, np.fmod, np.float_power),
    *(np.logaddexp, np.logaddexp2),
)
_INVERSES = ("asin", "acos", "atan", "asinh", "acosh", "atanh")
_FOR_HUGE_NUMBERS_TOO: dict[Any, Emitter] = {
    operator.add: lambda first, second: _summed(first + second, first, second),
    operator.sub: lambda first, second: _summed(first - second, first, second),
    operator.mul: _multiply,
    operator.truediv: _divide,
    operator.pow: _either_power,
    operator.neg: operator.neg,
    operator.pos: lambda number: number,
    **{each: _compare(each) for each in _COMPARISONS},
    abs: abs,
    float: lambda number: number,
    int: _to_whole("trunc"),
    min: lambda first, second: where(second < first, second, first),
    max: lambda first, second: where(second > first, second, first),
    pow: _either_power,
    round: _round,
    math.copysign: lambda number, sign: number.intrinsic("copysign", sign),
    math.fabs: abs,
    math.isfinite: Operand.is_finite,
    math.isinf: lambda number: abs(number) == math.inf,
    math.isnan: lambda number: number != number,
    math.log: _log,
    math.pow: _power,
    **{getattr(math, name): _to_whole(name) for name in ("floor", "ceil", "trunc")},
    **{getattr(math, name): _of_math(name) for name in (*_GROWING, "erf", "erfc", "gamma", "lgamma")},
    np.float64: lambda number: number,
}
_FOR_THE_REST: dict[Any, Emitter] = {
    operator.floordiv: lambda top, bottom: top.through(operator.floordiv, _divisor(bottom)),
    operator.mod: lambda top, bottom: top.through(operator.mod, _divisor(bottom)),
    operator.invert: lambda number: -number - 1,
    operator.lshift: lambda number, places: _shifted(number, places, 1),
    operator.rshift: lambda number, places: _shifted(number, places, -1),
    **{each: _on_bits(each) for each in (operator.and_, operator.or_, operator.xor)},
    **{each: _of_two(each) for each in _OF_TWO},
    **{getattr(math, name): _of_math(name) for name in (*_ANGLES, *_INVERSES)},
    np.abs: abs,
    np.around: _numpy_round,
    np.cbrt: lambda number: number.through(np.cbrt),
    np.fabs: abs,
    np.int64: _to_whole("trunc"),
    np.negative: operator.neg,
    **{
        getattr(np, name): lambda number, *, how=name: number.intrinsic(how)
        for name in ("ceil", "floor", "rint", "trunc")
    },
    np.maximum: _maximum,
    np.minimum: _minimum,
    np.power: _numpy_power,
    np.round: _numpy_round,
    np.sign: lambda number: where(
        number != number, number, (number > 0).as_float() - (number < 0).as_float()
    ),
    np.square: lambda number: number * number,
    **{
        getattr(np, name): _FOR_HUGE_NUMBERS_TOO[getattr(math, name)]
        for name in ("isfinite", "isinf", "isnan")
    },
    **{getattr(np, name): _of_numpy(name) for name in (*_GROWING, *_ANGLES, "log")},
    **{getattr(np, f"arc{name[1:]}"): _of_numpy(name) for name in _INVERSES},
}
FUNCTIONS = {
    function: _operation(function, emitter, emitters is _FOR_HUGE_NUMBERS_TOO)
    for emitters in (_FOR_HUGE_NUMBERS_TOO, _FOR_THE_REST)
    for function, emitter in emitters.items()
}
