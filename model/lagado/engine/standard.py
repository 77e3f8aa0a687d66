"""Which functions of `society/` are still the very text that the engine's faster copies were written against.

`standard.json` pins a digest of each, comments and docstrings aside. One that differs is treated as a user's.
Once the copies are in line with an edit, renew the pins: python -m lagado.engine.standard
"""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from lagado.engine.compiler.bytecode import codes_in, module_of

_PINS = Path(__file__).with_suffix(".json")
_MODEL = Path(__file__).parents[1] / "society"
STAND_INS: dict[Any, Callable[..., Any]] = {}  # the function of the model that each wrapper stands for


def is_standard(function: Any) -> bool:
    """Whether it is as pinned, with the constants and the other functions of the model that it names."""
    function = _unwrapped(function)
    if not is_of_the_model(function):
        return False
    is_pinned, named, helpers = _as_first_seen(function)
    now = function.__globals__
    return (
        is_pinned and all(now.get(name) is value for name, value in named) and all(map(is_standard, helpers))
    )


def is_of_the_model(function: Any) -> bool:
    return inspect.isfunction(function) and module_of(function).rpartition(".")[0] == "lagado.society"


def _unwrapped(value: Any) -> Any:
    return STAND_INS.get(value, value) if inspect.isfunction(value) else getattr(value, "function", value)


@cache
def _as_first_seen(function: FunctionType) -> tuple[bool, list[tuple[str, Any]], list[Any]]:
    named = _globals_of(function)
    helpers = [
        value
        for _, value in named
        if inspect.isfunction(inner := _unwrapped(value))
        and not module_of(inner).startswith(("lagado.engine", "lagado.society.plumbing"))
    ]
    return _pins().get(_name_of(function), "") == _digest_of(function), named, helpers


def _globals_of(function: FunctionType) -> list[tuple[str, Any]]:
    names = {name for code in codes_in(function.__code__) for name in code.co_names}
    return [(name, function.__globals__[name]) for name in sorted(names & function.__globals__.keys())]


def _name_of(function: FunctionType) -> str:
    return f"{Path(function.__code__.co_filename).stem}.{function.__code__.co_qualname}"


def _digest_of(function: FunctionType) -> str | None:
    """None if the code that is loaded is no longer in its file."""
    if (text := _texts_in(function.__code__.co_filename).get(function.__code__)) is None:
        return None
    constants = [pair for pair in _globals_of(function) if isinstance(pair[1], int | float | str)]
    return hashlib.sha256(f"{text}{constants}".encode()).hexdigest()[:12]


@cache
def _texts_in(filename: str) -> dict[CodeType, str]:
    try:
        tree = ast.parse(Path(filename).read_bytes())
    except (OSError, SyntaxError):  # It has changed since it was imported.
        return {}
    codes = [*codes_in(compile(tree, filename, "exec", dont_inherit=True))]
    texts = {}
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        for node in body:
            if isinstance(node, ast.FunctionDef):
                node.body = node.body[ast.get_docstring(node) is not None :]
                texts[(node.decorator_list[0] if node.decorator_list else node).lineno] = ast.unparse(node)
    return {code: texts[code.co_firstlineno] for code in codes if code.co_firstlineno in texts}


@cache
def _pins() -> dict[str, str]:
    return json.loads(_PINS.read_bytes())


def functions_of_the_model() -> Iterator[tuple[str, FunctionType]]:
    """Each that one of its modules or classes holds now, by the name that it has there."""
    for path in sorted(_MODEL.glob("[!_]*.py")):
        module = import_module(f"lagado.society.{path.stem}")
        classes = [each for each in vars(module).values() if isinstance(each, type)]
        scopes: list[Any] = [module, *(cls for cls in classes if cls.__module__ == module.__name__)]
        for scope in scopes:
            for name, member in vars(scope).items():
                if inspect.isfunction(each := _unwrapped(getattr(member, "__func__", member))):
                    yield f"{scope.__name__.split('.')[-1]}.{name}", each


def digests() -> dict[str, str | None]:
    """Of every function of the model as it is now."""
    return {_name_of(each): _digest_of(each) for _, each in functions_of_the_model() if is_of_the_model(each)}


if __name__ == "__main__":
    _PINS.write_text(json.dumps(import_module("lagado.engine.standard").digests(), indent=2) + "\n")
