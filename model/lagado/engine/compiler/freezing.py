"""Copy a user's method with the values that it uses now, in a form that numba compiles.

numba freezes globals and constants, and never looks at them again. So each copy comes with a key, which
differs whenever one of them does.
"""

import ast
import builtins
import dis
import inspect
import linecache
import math
import numbers
import random
from collections.abc import Hashable, Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lagado.engine.compiler.arithmetic import LikePython
from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.views import Column
from lagado.engine.standard import is_of_the_model, is_standard
from lagado.scenario.classes import Declaration

_LIBRARIES = ("lagado", "mesa", "numpy", "numba", "scipy", "typing", "abc", "statistics", "random")
_DATA = (numbers.Number, np.generic, np.ndarray, str, tuple)
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


def _package_of(code: Any) -> str:
    """A function's `__module__` would mislead, since `functools.wraps` copies it."""
    module = code.__globals__.get("__name__") if inspect.isfunction(code) else code.__module__
    return str(module).split(".")[0]


def is_users(code: Any) -> bool:
    """Whether a function or class was defined outside Lagado and the libraries, or has been edited."""
    if is_of_the_model(code):
        return not is_standard(code) or code.__module__.endswith("ready_made")  # A subclass may inherit it.
    return _package_of(code) not in _LIBRARIES and getattr(builtins, code.__name__, None) is not code


class Frozen:
    """One method of a class. `members` has it, and whatever else it uses from the class."""

    def __init__(self, cls: type, name: str) -> None:
        self.cls = cls
        self.members: dict[str, Any] = {}
        self.key: list[Hashable] = []
        self.names: set[str] = set()  # every global and attribute that its code mentions
        self.is_unseeded = False  # whether it draws from `random` or `np.random`
        self.obstacle: str | None = None  # what numba would compile, but wrongly
        self._copies: dict[FunctionType, FunctionType] = {}
        self._add_member(name)

    def _add_member(self, name: str) -> None:
        owner = next((base for base in self.cls.__mro__ if name in vars(base)), None)
        if name in self.members or not owner or isinstance(member := vars(owner)[name], Column | Declaration):
            return
        self.members[name] = None
        self.key += [name, type(member)]
        if isinstance(member, property):
            self.members[name] = property(self._value(member.fget))
        elif isinstance(member, staticmethod):
            self.members[name] = staticmethod(self._value(member.__func__))
        else:
            self.members[name] = self._value(member.__func__ if isinstance(member, classmethod) else member)

    def _value(self, value: Any) -> Any:
        if inspect.isfunction(value) and is_users(value):
            copy = self._copies.get(value) or self._copy(value)
            self.key.append([*self._copies].index(value))
            return copy
        self.is_unseeded |= _is_unseeded(value)
        self.key.append(_identity(value))
        if inspect.isfunction(value) and _package_of(value) == "lagado":
            return value if hasattr(value, "_numba_type_") else inlined(value)
        if isinstance(value, ModuleType):  # What is read from it under another name would go stale.
            return object()
        if isinstance(value, np.ndarray):
            value = value.copy()
            value.flags.writeable = False
        return value

    def _copy(self, function: FunctionType) -> FunctionType:
        code = _without_super(function)
        cells = {name: CellType() for name in code.co_freevars}
        names = {"__name__": "frozen", "pow": math.pow}  # numba's `pow` of whole numbers is not Python's.
        copy: Any = FunctionType(code, names, None, function.__defaults__, tuple(cells.values()))
        copy.pipeline = LikePython
        self._copies[function] = inlined(copy)
        self.key += [code, _identity(function.__defaults__)]
        self._look_for_obstacles(code)
        outer, frozen = function.__globals__ | _enclosed(function), _StandIn("frozen")
        if (
            code is not function.__code__
            and "__class__" in outer
            and issubclass(self.cls, outer["__class__"])
        ):
            outer["__class__"] = super(outer["__class__"], self.cls)
        for path in _paths(code):
            if path[0] in outer:
                self._follow(outer[path[0]], path, frozen)
        for name, value in vars(frozen).items():
            if name in cells:
                cells[name].cell_contents = value
            elif not name.startswith("__"):
                names[name] = value
        for name in dict.fromkeys(name for inner in _codes(code) for name in inner.co_names):
            self.names.add(name)
            self._add_member(name)
        return copy

    def _look_for_obstacles(self, code: CodeType) -> None:
        for instruction in _instructions(code):
            action, name = instruction.opname, instruction.argval
            if action == "STORE_GLOBAL" or (action == "STORE_DEREF" and name in code.co_freevars):
                self.obstacle = f"it sets {name}, which is outside it"
            elif action == "LOAD_GLOBAL" and name == "super":
                self.obstacle = "its source, which super() needs, cannot be read or has been edited"
            elif action in ("IMPORT_NAME", "IMPORT_FROM"):
                self.obstacle = "it has an import inside it"
                self.is_unseeded |= name in ("random", "numpy.random")

    def _follow(self, value: Any, path: list[str], holder: ModuleType) -> None:
        name, *rest = path
        if rest and not isinstance(value, _DATA) and hasattr(value, rest[0]):
            if isinstance(inner := vars(holder).setdefault(name, _StandIn(name)), _StandIn):
                self._follow(getattr(value, rest[0]), rest, inner)
        else:
            vars(holder)[name] = self._value(value)


class _StandIn(ModuleType):
    """numba reads attributes only of modules, so one stands in for each object along `a.b.c`."""


def _is_unseeded(value: Any) -> bool:
    if any(value is each for each in (random, np.random, np.random.default_rng, *_GENERATORS)):
        return True
    return isinstance(value, _GENERATORS) or isinstance(getattr(value, "__self__", None), _GENERATORS)


def _identity(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    try:
        hash(value)
    except TypeError:  # numba compiles none of these.
        return type(value)
    return type(value), value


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


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    return (instruction for inner in _codes(code) for instruction in dis.get_instructions(inner))


def _paths(code: CodeType) -> list[list[str]]:
    """Each global or enclosed name that the code reads, with the attributes that it then takes."""
    paths: list[list[str]] = []
    path: list[str] = []
    for instruction in _instructions(code):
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
    # It is kept on the function, so that it goes with it to workers, which have no source.
    known = vars(function).setdefault("_lagado_without_super", {})
    if code in known:
        return known[code]
    linecache.checkcache(code.co_filename)
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
        place = [*_codes(compile(tree, code.co_filename, "exec", dont_inherit=True))].index(code)
    except (SyntaxError, ValueError):
        return code
    explicit = [*code.co_qualname.split(".")[-2:-1], code.co_varnames[0]]  # as in super(Mine, self)
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super"), given)) as method, arguments) if [
                *map(ast.unparse, given)
            ] in ([], explicit):
                method.value = ast.Name("__class__", ast.Load())
                arguments.insert(0, ast.Name(code.co_varnames[0], ast.Load()))
    rewritten = compile(ast.fix_missing_locations(tree), code.co_filename, "exec", dont_inherit=True)
    return known.setdefault(code, [*_codes(rewritten)][place])
