"""What a function's code mentions. It is read from bytecode, since there may be no source."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

ATTRIBUTE_READS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")


def module_of(code: Any) -> str:
    """Of a module, class or function. A function's `__module__` misleads, as `functools.wraps` copies it."""
    name = code.__globals__.get("__name__") if inspect.isfunction(code) else getattr(code, "__module__", "")
    return str(code.__name__ if inspect.ismodule(code) else name)


def package_of(code: Any) -> str:
    return module_of(code).split(".")[0]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """It, and that of each function and comprehension inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from codes_in(inner)


@lru_cache(1024)
def instructions_in(code: CodeType) -> tuple[dis.Instruction, ...]:
    return tuple(each for inner in codes_in(code) for each in dis.get_instructions(inner))


def outer_values(function: FunctionType) -> dict[str, Any]:
    """Its globals, and the variables of the functions round it."""
    values = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            values[name] = cell.cell_contents
    return values


def paths_in(code: CodeType) -> list[list[str]]:
    """Each global or enclosed name that it reads, or else "", with the attributes that it then takes."""
    paths = [[""]]
    for instruction in instructions_in(code):
        action, name = instruction.opname, instruction.argval
        if action in (*ATTRIBUTE_READS, "STORE_ATTR"):
            paths[-1].append(name)
        elif action != "EXTENDED_ARG":
            is_outer = action == "LOAD_GLOBAL" or (action == "LOAD_DEREF" and name in code.co_freevars)
            paths.append([name if is_outer else ""])
    return [path for path in paths if path != [""]]
