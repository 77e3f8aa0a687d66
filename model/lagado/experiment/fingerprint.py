"""Tell whether a user has edited her agent class, so that results of two versions never mix."""

import hashlib
import inspect
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any

import numpy as np

_LIBRARIES = ("lagado", "mesa", "builtins", "typing")


def fingerprint(agent_class: type) -> str:
    """Covers its methods and attributes, and the values, functions and classes that they use from its file.

    Source text would not do: a notebook has none, and a script's changes whenever `trials` is raised.
    """
    modules = {kind.__module__ for kind in agent_class.__mro__ if not _is_library(kind)}
    return hashlib.sha256(repr(_Reader(modules).essence(agent_class)).encode()).hexdigest()[:16]


def _is_library(kind: type) -> bool:
    return kind.__module__.split(".")[0] in _LIBRARIES


class _Reader:
    def __init__(self, modules: set[str]) -> None:
        self._modules = modules
        self._seen: dict[int, Any] = {}  # Holding each value keeps its id from being used again.

    def essence(self, value: Any) -> Any:
        """What matters of a value, as plain data that is the same in every process."""
        if isinstance(value, property | staticmethod | classmethod):
            value = value.fget if isinstance(value, property) else value.__func__
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, float | int | str | bytes):
            return value
        if isinstance(value, tuple):
            return [self.essence(item) for item in value]
        if id(value) in self._seen:
            return None
        self._seen[id(value)] = value
        if isinstance(value, list | Mapping):
            return self.essence(tuple(value.items() if isinstance(value, Mapping) else value))
        if isinstance(value, set | frozenset):
            return sorted(repr(self.essence(item)) for item in value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self.essence(value.co_consts)
        return self._own(value) if getattr(value, "__module__", None) in self._modules else None

    def _own(self, value: Any) -> Any:
        if inspect.isfunction(value):
            used = tuple((name, value.__globals__.get(name)) for name in _names(value.__code__))
            enclosed = tuple(cell.cell_contents for cell in value.__closure__ or ())
            return self.essence((value.__code__, value.__defaults__, value.__kwdefaults__, used, enclosed))
        members = getattr(value, "__dict__", {}).items()
        own = tuple((name, item) for name, item in members if inspect.isfunction(item) or name[:2] != "__")
        return self.essence((own, value.__bases__ if isinstance(value, type) else type(value)))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
