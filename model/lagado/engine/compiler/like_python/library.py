"""Functions of sequences, in the Python that compiles. Each is written into the method that calls it."""

import math
import operator
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lagado.engine.compiler.like_python.numbers import EXACT
from lagado.engine.compiler.like_python.objects import otherwise, python_number
from lagado.engine.compiler.like_python.sequences import (
    as_array,
    flattened,
    inquiry_of,
    not_an_array,
    sources_of,
    speakers_of,
)

_NO_DEFAULT = "no default"
_NUMPY_ZERO = np.int64(0)


def _sum(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def _any(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def _all(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _is_same(item: Any, wanted: Any) -> bool:
    if wanted != wanted:  # NaN may still be found, as the same object.
        raise ValueError
    return bool(item == wanted)


def _itself(item: Any) -> Any:
    return item


def _best_by(beats: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def best_of(items: Any, /, *, key: Any = _itself, default: Any = _NO_DEFAULT) -> Any:
        best = best_score = None
        for item in items:
            score = key(item)
            if best is None or beats(score, best_score):
                best, best_score = item, score
        return otherwise(best, default)

    return best_of


def _list(items: Any, /) -> list[Any]:
    return [item for item in items]  # noqa: C416


def _sorted(items: Any, /, *, key: Any = _itself, reverse: bool = False) -> list[Any]:
    """A selection sort into a new list, since a list here can only grow."""
    given, ordered, last = _list(items), [], -1
    scores = [-float(key(each)) if reverse else float(key(each)) for each in given]
    for _ in given:
        best = -1
        for place, score in enumerate(scores):
            is_left = last < 0 or score > scores[last] or (score == scores[last] and place > last)
            if is_left and (best < 0 or score < scores[best]):
                best = place
            if not abs(score) < EXACT and not math.isinf(score):
                raise ValueError  # It is NaN, or a whole number that has lost digits.
        ordered.append(given[best])
        last = best
    return ordered


def _median(data: Any) -> Any:
    ordered = _sorted(data)
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def _enumerate(items: Any, start: int = 0) -> Iterator[Any]:
    place = range(start, start + 1)[0]
    for item in items:
        yield place, item
        place += 1


def _zip(first: Any, second: Any, /, *, strict: bool = False) -> Iterator[Any]:
    if strict and len(first) != len(second):
        raise ValueError
    for place in range(min(len(first), len(second))):
        yield first[place], second[place]


def _mean(data: Any) -> float:
    total = count = 0
    for item in data:
        total, count = total + python_number(item), count + 1  # It would truncate NumPy's whole numbers.
    return total / count


def _variance(items: Any, /) -> Any:
    mean = np.mean(items)
    return _sum((item - mean) ** 2 for item in flattened(items)) / len(flattened(items))


def _dot(first: Any, second: Any, /) -> Any:
    # Negating refuses two lists of booleans, whose sum NumPy takes as "or".
    return _sum((np.negative(one) * -other for one, other in _zip(first, second, strict=True)), _NUMPY_ZERO)


def _average(items: Any, /, *, weights: Any) -> Any:
    return np.float64(_dot(items, weights) / np.sum(weights))


def _reduced_by(pick: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def reduced(items: Any, /) -> Any:
        best = pick(flattened(items)[0], flattened(items)[0])
        for item in flattened(items):
            best = pick(best, item)
        return best

    return reduced


def _index(items: Any, wanted: Any, /) -> int:
    for place, item in enumerate(items):
        if _is_same(item, wanted):
            return place
    raise ValueError


def _places_up_to(items: Any, number: Any, counts_equals: bool) -> Any:
    for place in range(1, len(items)):
        if not items[place - 1] <= items[place]:
            raise ValueError
    return _sum(((_is_same(item, number) and counts_equals) or item < number for item in items), _NUMPY_ZERO)


def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


def _factorial(number: int, /) -> int:
    if number < 0:
        raise ValueError
    return _product(range(2, number + 1))


def _choose(number: int, chosen: int, /) -> int:
    if number < 0 or chosen < 0:
        raise ValueError
    ways = int(chosen <= number)
    for done in range(min(chosen, number - chosen)):
        ways = round(ways * (number - done) / (done + 1))
    return ways


def _is_close(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    return bool(
        a == b or (math.isfinite(a - b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))
    )


LIBRARY: dict[Any, Callable[..., Any]] = {
    all: _all,
    any: _any,
    divmod: lambda top, bottom, /: (top // bottom, top % bottom),
    enumerate: _enumerate,
    list: _list,
    max: _best_by(operator.gt),
    min: _best_by(operator.lt),
    reversed: lambda items, /: (item for item in items[::-1]),
    sorted: _sorted,
    sum: _sum,
    tuple: lambda items, /: _list(items)[:],
    zip: _zip,
    operator.contains: lambda items, wanted, /: _any(_is_same(item, wanted) for item in items),
    operator.matmul: lambda first, second, /: _dot(as_array(first), second),
    math.comb: _choose,
    math.factorial: _factorial,
    math.isclose: _is_close,
    math.prod: _product,
    statistics.fmean: lambda data: _mean(float(item) for item in data),
    statistics.mean: _mean,
    statistics.median: _median,
    np.argmax: lambda items, /: np.int64(_index(flattened(items), np.max(items))),
    np.argmin: lambda items, /: np.int64(_index(flattened(items), np.min(items))),
    np.average: _average,
    np.clip: _clip,
    np.digitize: lambda number, bins, /: _places_up_to(bins, number, True),
    np.dot: _dot,
    np.max: _reduced_by(np.maximum),
    np.mean: lambda items, /: np.float64(np.sum(items) / len(flattened(items))),
    np.min: _reduced_by(np.minimum),
    np.prod: lambda items, /: _product(flattened(items), start=_NUMPY_ZERO + 1),
    np.searchsorted: lambda items, number, /: _places_up_to(items, number, False),
    np.median: lambda items, /: np.float64(_median(items[:])),
    np.std: lambda items, /: np.sqrt(_variance(items)),
    np.var: _variance,
    np.sum: lambda items, /: _sum(flattened(items), _NUMPY_ZERO),
    np.take: lambda items, place, /: flattened(as_array(items))[place],
}


def _of_arrays(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda items, /: function(as_array(items))


METHODS: dict[str, Callable[..., Any]] = {
    "count": lambda items, wanted, /: _sum(_is_same(item, wanted) for item in not_an_array(items)),
    "index": lambda items, wanted, /: _index(not_an_array(items), wanted),
    **{
        name: _of_arrays(getattr(np, name))
        for name in ("argmax", "argmin", "max", "mean", "min", "prod", "std", "sum", "var")
    },
}
# These go by name, since SciPy is slow to import.
SCIPY_SPECIAL: dict[str, Callable[[Any], Any]] = {
    "expit": lambda log_odds, /: 1 / (1 + np.exp(-float(log_odds))),
    "logit": lambda chance, /: np.log(chance / (1 - chance)),
}
# These take the place of an agent's properties.
PROPERTIES: dict[str, Callable[[Any], Any]] = {
    "sources": lambda agent: sources_of(agent),
    "speakers": lambda agent: speakers_of(agent),
    "inquiry": lambda agent: inquiry_of(agent),
}
