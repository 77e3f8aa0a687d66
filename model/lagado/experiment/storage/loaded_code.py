"""Digests of a user's class or function as it is loaded, with every value and helper that it uses."""

import dis
import hashlib
import inspect
import numbers
import operator
import re
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from pathlib import PurePath
from types import CodeType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lagado import __version__
from lagado.engine.compiler.bytecode import instructions_in, outer_values, package_of, paths_in
from lagado.engine.standard import functions_of_the_model, is_of_the_model, is_standard
from lagado.scenario.classes import Declaration, parameters_of
from lagado.society import model, trust_rules
from lagado.society.plumbing.methods import BUILT_IN

Digests = dict[str, str]  # Each is named for where it holds. Only those of one name can be compared.
_LIBRARIES = {"lagado", "mesa", "networkx", "numba", "numpy", "pandas", "scipy", *sys.stdlib_module_names}
# What a library's object may hold of hers, as a partial, a method or a property does.
_CONTENTS = (
    *("func", "args", "keywords", "__func__", "__self__", "fget", "fset", "__wrapped__", "pyfunc"),
    *("dist", "kwds", "x", "y", "c", "coef"),  # those of a distribution, an interpolant and a polynomial
)
_TOLD_BY_TEXT = (complex, slice, PurePath, re.Pattern, operator.itemgetter, operator.attrgetter)
_DATA = (numbers.Number, str, tuple, list, dict, set, np.ndarray, pd.DataFrame, pd.Series, nx.Graph)
_CHANGING = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "clear"}
_LAYOUT = {"NOP", "NOT_TAKEN", "EXTENDED_ARG", "PUSH_NULL"}


def digests_of(code: Any) -> Digests:
    """Of a class or a function, or a list of those that share a name."""
    first = _Walk(package_of(code[0] if isinstance(code, list) else code), frozenset())
    first.described(code)
    walk = _Walk(first.package, frozenset(name for each in first.codes for name in _changed_by(each)))
    values, python = walk.described(code), "python {}.{}".format(*sys.version_info)
    return {"values": _digest(values), python: _digest([*map(_instructions, walk.codes)])}


def differ(first: Digests, second: Digests) -> bool:
    return any(first[part] != second[part] for part in first.keys() & second.keys())


def edits_to_the_model() -> dict[str, Digests]:
    """Of each function in `society/` that has been edited or replaced."""
    return {name: digests_of(each) for name, each in functions_of_the_model() if _is_hers(each, "")}


def tables_of_the_model() -> Digests:
    """What `society/` says outside its functions."""
    tables = (
        [getattr(phase, "__name__", "") for phase in model.PHASES],
        trust_rules.TRUST_RULES,
        [*map(parameters_of, BUILT_IN)],
    )
    return {f"lagado {__version__}": digests_of(tables)["values"]}


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _is_hers(code: Any, her_package: str) -> bool:
    if is_of_the_model(code):
        return not is_standard(code)
    if (package := package_of(code)) in _LIBRARIES:
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in (her_package, "__main__") or {"site-packages", "dist-packages"}.isdisjoint(
        PurePath(file).parts
    )


def _instructions(code: CodeType) -> list[Any]:
    """Without what follows from its comments, its layout or where it was defined."""
    kept = [each for each in dis.get_instructions(code) if each.opname not in _LAYOUT]
    described: list[Any] = [code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
    for each in kept:
        value = each.argval
        if each.opcode in dis.hasjrel:
            value = sum(other.offset < value for other in kept)
        elif isinstance(value, CodeType):
            value = _instructions(value)
        elif isinstance(value, frozenset):
            value = sorted(map(repr, value))
        described.append((each.opname.replace("LOAD_METHOD", "LOAD_ATTR"), value))
    return described


def _changed_by(code: CodeType) -> Iterator[str]:
    """The names of what it changes as it runs, such as a tally or a cache. Those are no part of the code.

    `self.calls += 1` gives ".calls". That changes an object, and neither its class nor a global of that name.
    `seen.append(x)` gives "seen()".
    """
    instructions = instructions_in(code)
    filled = {_start_of(each) for each in instructions if each.opname == "STORE_SUBSCR"}
    for holder, before, each in zip(
        instructions[-1:] + instructions, instructions, instructions[1:], strict=False
    ):
        if (
            each.opname == "STORE_GLOBAL"
            or (each.opname == "STORE_DEREF" and each.argval in code.co_freevars)
            or (each.opname == "STORE_ATTR" and before.opname != "SWAP" and not _is_local(before, code))
            or (each.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR") and _start_of(each) in filled)
        ):
            yield each.argval
        elif (before.opname, each.opname) == ("COPY", "LOAD_ATTR"):  # how `holder.name += …` begins
            yield "." * _is_local(holder, code) + each.argval
    for *_, name, method in (path for path in paths_in(code) if len(path) > 1):
        if method in _CHANGING:
            yield f"{name}()"


def _is_local(load: dis.Instruction, code: CodeType) -> bool:
    is_variable = "LOAD_FAST" in load.opname or load.opname == "LOAD_DEREF"
    return is_variable and load.argval not in ("cls", *code.co_freevars)


def _start_of(instruction: Any) -> tuple[int, int]:
    return instruction.positions.lineno, instruction.positions.col_offset


class _Walk:
    """Describes a value in terms that are the same in every process, and lists the code that it meets."""

    def __init__(self, package: str, left_out: frozenset[str]) -> None:
        self.package, self._left_out = package, left_out
        self.codes: list[CodeType] = []
        self._seen: dict[int, tuple[int, Any]] = {}

    def described(self, value: Any) -> Any:
        if value is None or isinstance(value, (bool, str, bytes, range, np.bool_, *_TOLD_BY_TEXT)):
            return str(value)
        if isinstance(value, numbers.Integral):
            return hex(value)
        if isinstance(value, numbers.Real):
            return f"{float(value):.12e}"  # Another processor may have rounded it otherwise.
        if id(value) in self._seen and not isinstance(value, tuple | frozenset):  # Python shares equal ones.
            return self._seen[id(value)][0]
        if not isinstance(value, tuple | frozenset):
            self._seen[id(value)] = len(self._seen), value
        return self._contents(value)

    def _contents(self, value: Any) -> Any:
        match value:
            case tuple() | list() | deque() | pd.Index():
                return [*map(self.described, value)]
            case dict() | MappingProxyType():
                return self.described([*value.items()])
            case set() | frozenset():
                return sorted(repr(self.described(each)) for each in value)
            case Declaration():
                return self.described([value.default.as_typed, value.least, value.most])
            case pd.DataFrame() | pd.Series():
                return _digest(value.to_csv(float_format="%.12e", lineterminator="\n"))
            case np.ndarray():
                return _digest(self.described(value.tolist()))
            case nx.Graph():
                return _digest(self.described([*value.nodes(data=True), *value.edges(data=True)]))
            case type():
                return [
                    self._members(base) for base in value.__mro__ if _is_hers(base, self.package)
                ] or value.__name__
        if inspect.isfunction(value) and _is_hers(value, self.package):
            return [*self._used_by(value)]
        if isinstance(value, SimpleNamespace | Namespace) or _is_hers(type(value), self.package):
            return self.described(type(value)), self._members(value)
        name = getattr(value, "__name__", None)
        parts = [] if inspect.ismodule(value) else [getattr(value, part, None) for part in _CONTENTS]
        return name if isinstance(name, str) else type(value).__name__, self.described(parts)

    def _members(self, owner: Any) -> list[Any]:
        """Those that Python adds to a class are left out, since each Python adds others."""
        slots = {name: getattr(owner, name, None) for name in getattr(type(owner), "__slots__", ())}
        return [
            (name, self.described(member))
            for name, member in sorted({**slots, **getattr(owner, "__dict__", {})}.items())
            if not self._changes(owner, name, member)
            and (_is_written_out(name, member) or not name.startswith(("__", "_abc")))
        ]

    def _used_by(self, function: Any) -> Iterator[Any]:
        outer = outer_values(function)
        self.codes.append(function.__code__)
        yield self.described([function.__defaults__, function.__kwdefaults__])
        for first, *attributes in sorted({*map(tuple, paths_in(function.__code__))}):
            if first in outer and first != "__class__" and not self._changes(None, first, outer[first]):
                yield self.described(self._followed(outer[first], attributes))

    def _followed(self, value: Any, attributes: list[str]) -> Any:
        """Of `settings.strength`, the other settings do not count."""
        for name in attributes:
            if isinstance(value, _DATA) or (inspect.ismodule(value) and not _is_hers(value, self.package)):
                break
            owner, value = value, getattr(value, name, None)
            if self._changes(owner, name, value):
                return None
        return value

    def _changes(self, owner: Any, name: str, value: Any) -> bool:
        """`rules.update(self)` changes `rules` if that is a dict, but not if it is code of hers."""
        is_code = isinstance(value, type | ModuleType) or _is_hers(type(value), self.package)
        names = {name}
        if owner is not None and not isinstance(owner, type | ModuleType):
            names.add(f".{name}")
        if isinstance(value, _DATA) or not is_code:
            names.add(f"{name}()")
        return not (isinstance(value, Declaration) or self._left_out.isdisjoint(names))


def _is_written_out(name: str, member: Any) -> bool:
    """Whether it is a method such as `__init__` that was typed in its class, and not made by `dataclass`."""
    is_hers = inspect.isfunction(member) and package_of(member) not in _LIBRARIES
    return is_hers and member.__code__.co_name == name and "__create_fn__" not in member.__code__.co_qualname
