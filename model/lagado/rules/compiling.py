"""How the rules are compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.types import unliteral
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_MARK = "_compiled_"


@cache
def _digest(folder: Path) -> str:
    sources = sorted({*Path(__file__).parent.glob("*.py"), *folder.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class _Announcer(event.Listener):
    """Explains the one long wait."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        name = started.data["dispatcher"].py_func.__qualname__
        if not self.announced and _MARK in name:
            self.announced = True
            print("Compiling the model. This happens once, and takes under a minute.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


def _cached(function: Function, **options: Any) -> Function:
    # numba's cache notices a change only in a function's own file, not in the functions that it calls. It
    # names its entries after the function, so the name gets a digest of the rules and of its own folder.
    function.__qualname__ += _MARK + _digest(Path(function.__code__.co_filename).parent)
    options |= {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", **options)(function)


def _internal(function: Function, **options: Any) -> Function:
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(error_model="numpy", **options)(function)
    # Otherwise numba compiles it again for each constant that it is passed.
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, keywords: template_for(
        tuple(map(unliteral, types)), keywords
    )
    return dispatcher


def compiled(function: Function) -> Function:
    """For a function that Python calls and that makes arrays."""
    return _cached(function)


def rule(function: Function) -> Function:
    """For one that Python calls and that makes none, so that it need not count references."""
    return _cached(function, _nrt=False)


def helper(function: Function) -> Function:
    """For one that only compiled code calls, and that makes no arrays."""
    return _internal(function, _nrt=False)


def inlined(function: Function) -> Function:
    """For a helper in an inner loop."""
    return register_jitable(error_model="numpy", _nrt=False, forceinline=True)(function)


def builder(function: Function) -> Function:
    """For one that only compiled code calls, and that makes arrays."""
    return _internal(function)


def written_out(function: Function) -> Function:
    """For a builder that is called once and calls much. Each level of calls compiles all below it again."""
    return _internal(function, inline="always")
