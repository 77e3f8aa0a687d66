"""Checks on the numbers that users pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagado.deception.quadrature import Floats
from lagado.errors import InputError, quoted

Counts = NDArray[np.int64]

MOST_ARTICLES = 10**8


def probabilities(name: str, value: Any) -> Floats:
    return _numbers(name, value, 0, 1, "a number")


def counts(name: str, value: Any, least: int = 0, most: int = MOST_ARTICLES) -> Counts:
    numbers = _numbers(name, value, least, most, "a whole number")
    if (broken := numbers != np.floor(numbers)).any():
        raise InputError(f"{name} must be a whole number, but is {numbers[broken][0].item()!r}.")
    return numbers.astype(np.int64)


def probability(name: str, value: Any) -> float:
    return _single(name, probabilities(name, value))


def count(name: str, value: Any, least: int = 0, most: int = MOST_ARTICLES) -> int:
    return _single(name, counts(name, value, least, most))


def aligned(**arrays: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """Broadcast the arguments against each other."""
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} has {array.shape}" for name, array in arrays.items() if array.ndim)
        raise InputError(f"the arrays must have shapes that broadcast together, but {shapes}.") from None


def require_read(supporting: Counts | int, read: Counts | int) -> None:
    if (excess := np.greater(supporting, read)).any():
        found, most = np.extract(excess, supporting)[0], np.extract(excess, read)[0]
        raise InputError(f"supporting must be from 0 to the {most:,} articles read, but is {found:,}.")


def _numbers(name: str, value: Any, least: int, most: int, kind: str) -> Floats:
    wanted = f"{name} must be {kind} from {least:,} to {most:,}"
    try:
        given = np.asarray(value)
    except ValueError:
        raise InputError(f"{wanted}, or an array of them with rows of one length.") from None
    if given.dtype.kind not in "iuf":
        raise InputError(f"{wanted}, but is {quoted(value)}.")
    if (outside := ~((given >= least) & (given <= most))).any():
        raise InputError(f"{wanted}, but is {given[outside][0].item()!r}.")
    return given.astype(float)


def _single(name: str, array: NDArray[Any]) -> Any:
    if array.ndim:
        raise InputError(f"{name} must be one number here, not an array.")
    return array.item()
