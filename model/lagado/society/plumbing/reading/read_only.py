"""Arrays that refuse a change with advice, and are otherwise NumPy's."""

from typing import Any

import numpy as np

from lagado.arrays import Array
from lagado.errors import InputError


class _ReadOnly(np.ndarray[Any, Any]):
    """A copy, to which a change would be lost without a word. What is worked out from it is a plain array."""

    advice = ""

    def _require_writeable(self) -> None:
        if not self.flags.writeable:
            raise InputError(f"this array only shows the society, so a change would be lost. {self.advice}")

    def __array_finalize__(self, source: Any) -> None:
        self.advice = getattr(source, "advice", "")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        for target in inputs[:1] if method == "at" else options.get("out", ()):
            if isinstance(target, _ReadOnly):
                target._require_writeable()
        options = {
            name: tuple(map(_plain, value)) if name == "out" else _plain(value)
            for name, value in options.items()
        }
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, _ReadOnly) else value


def _guarded(method: Any) -> Any:
    def change(array: _ReadOnly, *arguments: Any, **options: Any) -> Any:
        array._require_writeable()
        return method(array, *arguments, **options)

    return change


for _name in ("__setitem__", "fill", "put", "sort", "partition"):
    setattr(_ReadOnly, _name, _guarded(getattr(np.ndarray, _name)))


def read_only(values: Array, advice: str) -> Array:
    guarded = values.view(_ReadOnly)
    guarded.flags.writeable, guarded.advice = False, f"{advice} Or work on its .copy()."
    return guarded
