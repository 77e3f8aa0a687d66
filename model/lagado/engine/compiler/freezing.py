"""Copy a user's method with the values that it uses now, in a form that numba compiles.

numba freezes globals and constants, and never looks at them again. So each copy comes with a key, which
differs whenever one of them does.
"""

import ast
import builtins
import dis
import inspect
import linecache
import random
from collections.abc import Hashable
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from lagado.engine.compiler.bytecode import codes_in, outer_values, package_of, paths_in
from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.like_python.constants import UNKNOWN, StandIn, constant, is_compiled
from lagado.engine.compiler.like_python.library import METHODS, PROPERTIES
from lagado.engine.compiler.like_python.pipeline import LikePython
from lagado.engine.compiler.views import Stored
from lagado.engine.standard import is_of_the_model, is_standard
from lagado.scenario.classes import Declaration

_LIBRARIES = ("lagado", "mesa", "numpy", "numba", "scipy", "typing", "abc", "statistics", "random")
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


def is_users(code: Any) -> bool:
    """Whether a function or class was defined outside Lagado and the libraries, or has been edited."""
    if is_of_the_model(code):
        return not is_standard(code) or code.__module__.endswith("ready_made")  # A subclass may inherit it.
    return package_of(code) not in _LIBRARIES and getattr(builtins, code.__name__, None) is not code


class Frozen:
    """One method of a class. `members` has it, and whatever else it uses from the class."""

    def __init__(self, cls: type, name: str) -> None:
        self.cls = cls
        self.members: dict[str, Any] = {}
        self.key: list[Hashable] = []
        self.names: set[str] = set()  # every global and attribute that its code mentions
        self.is_unseeded = False  # whether it draws from `random` or `np.random`
        self.obstacle: str | None = None  # why it must run in Python, if that is plain from its code
        self._copies: dict[FunctionType, FunctionType] = {}
        self._add_member(name)

    def _add_member(self, name: str, *attributes: str) -> None:
        self.names.add(name)
        owner = next((base for base in self.cls.__mro__ if name in vars(base)), None)
        if not owner or isinstance(member := vars(owner)[name], Stored | Declaration):
            return
        if not (callable(member) or hasattr(member, "__get__")):
            self.key.append(name)
            self._follow(member, [name, *attributes], self.members)
        elif name not in self.members:
            self.members[name] = None
            self.key += [name, type(member)]
            if isinstance(member, property):
                getter = member.fget if is_users(owner) else PROPERTIES.get(name, member.fget)
                self.members[name] = property(self._value(getter))
            elif isinstance(member, staticmethod):
                self.members[name] = staticmethod(self._value(member.__func__))
            else:
                self.members[name] = self._value(
                    member.__func__ if isinstance(member, classmethod) else member
                )

    def _value(self, value: Any) -> Any:
        if inspect.isfunction(value) and (is_users(value) or is_of_the_model(value)):
            copy = self._copies.get(value) or self._copy(value)
            self.key.append([*self._copies].index(value))
            return copy
        self.is_unseeded |= _is_unseeded(value)
        self.key.append(_identity(value))
        if inspect.isfunction(value) and package_of(value) == "lagado":
            return value if is_compiled(value) else inlined(value)
        return constant(value)

    def _copy(self, function: FunctionType) -> FunctionType:
        """Every parameter of the copy can be given by position, as numba needs."""
        code, declared = _without_super(function), inspect.signature(function, follow_wrapped=False)
        cells = {name: CellType() for name in code.co_freevars}
        plain = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        copy: Any = FunctionType(plain, {"__name__": "frozen"}, None, None, tuple(cells.values()))
        copy.pipeline, copy.declared = LikePython, declared
        copy.__module__ = __name__  # numba imports it, when it reads a ready-made agent from the cache.
        self._copies[function] = copy
        self.key.append(code)
        defaults = [each.default for each in declared.parameters.values()]
        copy.__defaults__ = tuple(
            UNKNOWN if each is declared.empty else self._value(each) for each in defaults
        )
        inlined(copy)
        self._look_for_obstacles(code)
        outer = outer_values(function)
        if (
            code is not function.__code__
            and "__class__" in outer
            and issubclass(self.cls, outer["__class__"])
        ):
            outer["__class__"] = super(outer["__class__"], self.cls)
        frozen: dict[str, Any] = {}
        for first, *attributes in paths_in(code):
            self.names.update(attributes)
            if first in outer:
                self._follow(outer[first], [first, *attributes], frozen)
            for place, name in enumerate(attributes):
                self._add_member(name, *attributes[place + 1 :])
        for name, value in frozen.items():
            if name in cells:
                cells[name].cell_contents = value
            elif name != "__name__":
                copy.__globals__[name] = value
        return copy

    def _look_for_obstacles(self, code: CodeType) -> None:
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR):
            self.obstacle = f"{code.co_name} has a * among its parameters, or is a generator"
        for inner in codes_in(code):
            for instruction in dis.get_instructions(inner):
                action, name = instruction.opname, instruction.argval
                if action == "STORE_GLOBAL" or (action == "STORE_DEREF" and name in inner.co_freevars):
                    self.obstacle = f"it sets {name}, which is outside it"
                elif action == "LOAD_GLOBAL" and name == "super":
                    self.obstacle = "its source, which super() needs, cannot be read or has been edited"
                elif action == "PUSH_EXC_INFO":
                    self.obstacle = "it uses try or with"
                elif action in ("IMPORT_NAME", "IMPORT_FROM"):
                    self.obstacle = "it has an import inside it"
                    self.is_unseeded |= name in ("random", "numpy.random")

    def _follow(self, value: Any, path: list[str], holder: dict[str, Any]) -> None:
        """Freeze the value at the end of a path such as `a.b.c`. Code that uses `a` too runs in Python."""
        name, *rest = path
        is_sequence = type(value) in (tuple, list, np.ndarray)
        if rest and hasattr(value, rest[0]) and not (is_sequence and rest[0] in (*METHODS, "flat")):
            if isinstance(inner := holder.setdefault(name, StandIn(name)), StandIn):
                self._follow(getattr(value, rest[0]), rest, vars(inner))
            else:
                self._value(getattr(value, rest[0]))
        else:
            holder[name] = self._value(value)


def _is_unseeded(value: Any) -> bool:
    if any(value is each for each in (random, np.random, np.random.default_rng, *_GENERATORS)):
        return True
    return isinstance(value, _GENERATORS) or isinstance(getattr(value, "__self__", None), _GENERATORS)


def _identity(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple | list):
        return type(value), *map(_identity, value)
    if isinstance(value, dict):
        return _identity([*value.items()])
    try:
        hash(value)
    except TypeError:  # None of these compiles.
        return type(value)
    return type(value), value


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
        place = [*codes_in(compile(tree, code.co_filename, "exec", dont_inherit=True))].index(code)
    except (SyntaxError, ValueError):
        return code
    explicit = [*code.co_qualname.split(".")[-2:-1], code.co_varnames[0]]  # as in super(Mine, self)
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super"), given)) as method, arguments):
                if [*map(ast.unparse, given)] in ([], explicit):
                    method.value = ast.Name("__class__", ast.Load())
                    arguments.insert(0, ast.Name(code.co_varnames[0], ast.Load()))
    rewritten = compile(ast.fix_missing_locations(tree), code.co_filename, "exec", dont_inherit=True)
    return known.setdefault(code, [*codes_in(rewritten)][place])
