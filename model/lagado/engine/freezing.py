"""Copy a user's method with the values that it uses now, in a form that numba compiles.

numba freezes globals and constants, and never looks at them again. So each copy comes with a key, which
differs whenever one of them does.
"""

import ast
import dis
import inspect
import numbers
import random
from collections.abc import Hashable, Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lagado.engine.compiling import inlined
from lagado.engine.views import Column
from lagado.scenario.classes import Declaration

_LIBRARIES = ("lagado", "mesa", "numpy", "numba", "scipy", "builtins", "typing", "statistics", "random")
_DATA = (numbers.Number, np.generic, np.ndarray, str, tuple)


def is_users(value: Any) -> bool:
    """Whether a function or class was defined outside Lagado and the libraries."""
    return str(getattr(value, "__module__", None)).split(".")[0] not in _LIBRARIES


class Frozen:
    """One method of a class. `members` has it, and whatever else of the user's it uses from the class."""

    def __init__(self, cls: type, name: str) -> None:
        self.cls = cls
        self.members: dict[str, Any] = {}
        self.key: list[Hashable] = []
        self.is_unseeded = False  # whether it draws from `random` or `np.random`
        self._copies: dict[FunctionType, FunctionType] = {}
        self._add_member(name)

    def _add_member(self, name: str) -> None:
        owner = next((base for base in self.cls.__mro__ if name in vars(base)), object)
        member = vars(owner).get(name)
        if (
            name in self.members
            or isinstance(member, Column | Declaration)
            or not (is_users(owner) or _is_own_function(member))
        ):
            return
        self.members[name] = None
        self.key.append(name)
        if isinstance(member, property | staticmethod):
            function = member.fget if isinstance(member, property) else member.__func__
            self.members[name] = type(member)(self._value(function))
        else:
            self.members[name] = self._value(member)

    def _value(self, value: Any) -> Any:
        if _is_own_function(value):
            return self._copies.get(value) or self._copy(value)
        generator = getattr(value, "__self__", None)
        self.is_unseeded |= generator is random.random.__self__ or generator is np.random.random.__self__  # type: ignore[attr-defined]
        self.key.append(_identity(value))
        if inspect.isfunction(value) and value.__module__.startswith("lagado"):
            return value if hasattr(value, "_numba_type_") else inlined(value)
        return value.copy() if isinstance(value, np.ndarray) else value

    def _copy(self, function: FunctionType) -> FunctionType:
        code, cells = _without_super(function), {name: CellType() for name in function.__code__.co_freevars}
        copy = FunctionType(
            code, {"__name__": function.__module__}, None, function.__defaults__, tuple(cells.values())
        )
        self._copies[function] = inlined(copy)
        self.key += [code, _identity(function.__defaults__)]
        outer, frozen = function.__globals__ | _enclosed(function), ModuleType("frozen")
        if code is not function.__code__:
            outer["__class__"] = super(outer["__class__"], self.cls)
        for path in _paths(code):
            if path[0] in outer:
                self._follow(outer[path[0]], path, frozen)
        for name, value in vars(frozen).items():
            if name in cells:
                cells[name].cell_contents = value
            elif not name.startswith("__"):
                copy.__globals__[name] = value
        for name in dict.fromkeys(name for inner in _codes(code) for name in inner.co_names):
            self._add_member(name)
        return copy

    def _follow(self, value: Any, path: list[str], holder: ModuleType) -> None:
        """numba reads attributes only of modules, so one stands in for each object along `a.b.c`."""
        name, *rest = path
        if rest and not isinstance(value, _DATA) and hasattr(value, rest[0]):
            self._follow(getattr(value, rest[0]), rest, vars(holder).setdefault(name, ModuleType(name)))
        else:
            setattr(holder, name, self._value(value))


def _is_own_function(value: Any) -> bool:
    return inspect.isfunction(value) and is_users(value)


def _identity(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    return (type(value), value) if isinstance(value, Hashable) else type(value)


def _enclosed(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            values[name] = cell.cell_contents
    return values


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _paths(code: CodeType) -> list[list[str]]:
    """Each global or enclosed name that the code reads, with the attributes that it then takes."""
    paths: list[list[str]] = []
    path: list[str] = []
    for instruction in (each for inner in _codes(code) for each in dis.get_instructions(inner)):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            paths.append(path := [instruction.argval])
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            path = []
    return paths


def _without_super(function: FunctionType) -> CodeType:
    """With `__class__.method(self, …)` for `super().method(…)`, if its source is at hand and up to date."""
    code = function.__code__
    if "super" not in code.co_names or "__class__" not in code.co_freevars:
        return code
    try:
        tree = ast.parse("".join(inspect.findsource(function)[0]))
        place = [*_codes(compile(tree, code.co_filename, "exec", dont_inherit=True))].index(code)
    except (OSError, SyntaxError, ValueError):
        return code
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super"), [])) as method, arguments):
                method.value = ast.Name("__class__", ast.Load())
                arguments.insert(0, ast.Name(code.co_varnames[0], ast.Load()))
    return [*_codes(compile(ast.fix_missing_locations(tree), code.co_filename, "exec", dont_inherit=True))][
        place
    ]
