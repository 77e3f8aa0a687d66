"""Agents' names in files. A number or a tuple comes back as one, so that it still finds its node."""

import ast
import warnings
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

COLUMNS = ("agent", "name", "source", "target")
# Marks a column of text that holds other kinds of name too, written as Python writes them.
LITERALS = {b"names": b"Python literals"}


def name_column(names: Sequence[Hashable]) -> tuple[pa.Array, dict[bytes, bytes] | None]:
    """The names as Arrow holds them, and the metadata of their column."""
    kinds = set(map(type, names))
    if all(issubclass(kind, str) for kind in kinds):
        return pa.array(names, pa.string()), None
    if all(kind is int or issubclass(kind, np.signedinteger) for kind in kinds):
        with suppress(OverflowError):
            return pa.array(names, pa.int64()), None
    return pa.array(map(literal, names), pa.string()), LITERALS


def literal(name: Hashable) -> str:
    """Text stays as it is, unless it would be read back as something else."""
    return name if isinstance(name, str) and from_literal(name) == name else repr(_plain(name))


def from_literal(text: str) -> Hashable:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):  # Text that is not Python can draw a SyntaxWarning.
            name = ast.literal_eval(text)
        hash(name)
        return name
    return text


def _plain(name: Any) -> Any:
    if isinstance(name, np.generic):
        name = name.item()
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    return name if type(name) in (int, float, bool, bytes) else str(name)
