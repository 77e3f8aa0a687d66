"""Slips in a user's class, after which the standard agent would run without a word."""

import dataclasses
import difflib
import inspect
import itertools
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from lagado.engine.compiler.bytecode import ATTRIBUTE_READS, instructions_in, outer_values
from lagado.engine.compiler.freezing import is_users
from lagado.errors import InputError
from lagado.scenario.classes import Declaration, parameters_of
from lagado.scenario.keys import AGENT_KEYS

SETTABLE = ("credence", "log_odds", *AGENT_KEYS)


@lru_cache(1024)
def nearest(name: str, names: tuple[str, ...], likeness: float = 0.85) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), names, 1, likeness)), None)


def is_read(name: str, classes: Iterable[type]) -> bool:
    """Whether the code of any of these classes, or a function that it names, calls or reads it."""
    waiting, seen = [member for cls in classes for _, _, member in own_members(cls)], set()
    while waiting:
        member = waiting.pop()
        if not inspect.isfunction(member):
            waiting += [getattr(member, inner) for inner in _WRAPPED if hasattr(type(member), inner)]
        elif member not in seen and is_users(member):
            seen.add(member)
            outer, instructions = outer_values(member), instructions_in(member.__code__)
            if any(each.argval == name for each in instructions if each.opname in _MENTIONS):
                return True
            names = [each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_DEREF")]
            waiting += [outer[each] for each in names if each in outer]
    return False


def is_set(name: str, cls: type) -> bool:
    """Whether a method of hers assigns to `self.name`."""
    codes = [member.__code__ for _, _, member in own_members(cls) if inspect.isfunction(member)]
    return any(
        (each.opname, each.argval) == ("STORE_ATTR", name) and "self" in str(before.argval)
        for code in codes
        for before, each in itertools.pairwise(instructions_in(code))
    )


_WRAPPED = ("__func__", "fget", "fset")
_MENTIONS = (*ATTRIBUTE_READS, "LOAD_CONST")  # as in getattr(self, "weight")


def own_members(cls: type) -> Iterator[tuple[type, str, Any]]:
    return ((base, *pair) for base in cls.__mro__ if is_users(base) for pair in vars(base).items())


def refuse_slips(cls: type, methods: dict[str, Any], society: Iterable[type]) -> None:
    """`methods` are those that she may override, and `society` has the classes that may use hers."""
    _refuse_if_init_takes_values(cls)
    parameters = tuple(parameters_of(cls))
    for owner, name, member in own_members(cls):
        if name.startswith("__") or name in methods or isinstance(member, Declaration):
            continue
        if inspect.isfunction(function := getattr(member, "__func__", member)):
            meant = nearest(name, tuple(methods), 0.8)
            # One that takes nothing, such as `weights(self)`, may be for her own analysis.
            is_slip = meant and (_arity(function) > 1 or _arity(methods[meant]) == 1)
            is_slip = is_slip and meant not in vars(owner)
            is_slip = is_slip and not any(member is getattr(cls, each) for each in methods)
            advice = f"{name} is never called. Did you mean {meant}?"
        else:
            meant = nearest(name, SETTABLE + parameters)
            is_slip = meant and meant != name and isinstance(member, float | int | str)
            advice = f"{name} is never read. For {meant}, use the scenario, or set self.{meant} in __init__."
        if is_slip and not is_read(name, [cls, *society]):
            raise InputError(f"{cls.__name__}.{advice} If not, give it a name that is less alike.")


def _arity(function: Any) -> int:
    return len(inspect.signature(function).parameters)


def _takes(function: Any, arguments: list[str]) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


def _refuse_if_init_takes_values(cls: Any) -> None:
    """As a dataclass's does. They would be given the society and her number."""
    if not (inspect.isfunction(cls.__init__) and is_users(cls.__init__)):
        return
    fields = {each.name for each in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
    first = [*inspect.signature(cls.__init__).parameters.values()][1:2]
    if not _takes(cls.__init__, ["self", "model", "number"]) or any(
        each.name in fields - {"model"} or each.default not in (each.empty, None) for each in first
    ):
        raise InputError(
            f"{cls.__name__}.__init__ is given (model, number), and none of her own values"
            f"{', so she cannot be a dataclass' * bool(fields)}. "
            "Declare each in the class, as in stubbornness = lagado.Parameter(0.5)."
        )
