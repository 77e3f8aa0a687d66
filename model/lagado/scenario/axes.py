"""Read a [sweep] table into axes: lists, ranges, keys that move together, cases and DataFrames."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from lagado.errors import InputError, located, quoted
from lagado.scenario import limits

Label = str | float | None


@dataclass(frozen=True)
class Point:
    """One place on an axis."""

    values: dict[str, Any]
    key: str  # the column that stands for the axis
    label: Label  # in that column
    more_keys: tuple[str, ...] = ()  # where it takes several of a DataFrame's columns to tell its rows apart


def axes_of(table: object, override: object, pinned: Mapping[str, Any]) -> list[list[Point]]:
    """From a [sweep] table and what is added to it. A `pinned` key takes the place of the table's axis."""
    sweep, added = _table(table), _table(override)
    axes: list[list[Point]] = []
    taken: set[str] = set()
    for name, value in {**sweep, **added}.items():
        with located(name):
            axis = _pin(name, _axis(name, value), {} if name in added else pinned)
            keys = {key for point in axis for key in (*point.values, point.key)}
            if twice := keys & taken:
                raise InputError(f"{min(twice)} is swept twice. Keep one of the two.")
        taken |= keys
        axes.append(axis)
        if math.prod(map(len, axes)) > limits.CELLS:
            raise InputError(f"it has more cells than the limit of {limits.CELLS:,}. Sweep fewer values.")
    return axes


def _table(value: object) -> Mapping[str, Any]:
    if _is_a_frame(value):
        return {"row": value}
    if not isinstance(value, Mapping):
        raise InputError(f"expected a table headed [sweep], but got {quoted(value)}.")
    return value


def _is_a_frame(value: object) -> bool:
    return hasattr(value, "iterrows")  # Importing pandas to ask would slow every start.


def _cases_in(frame: Any) -> list[dict[str, Any]]:
    """A case for each row of a DataFrame. A missing value leaves the scenario's."""
    frame = frame.reset_index() if all(frame.index.names) else frame
    if frame.empty or not frame.columns.is_unique or not all(isinstance(key, str) for key in frame.columns):
        raise InputError("a DataFrame needs a row for each cell, and one column named after each key.")
    rows, given = frame.head(limits.CELLS + 1).to_dict("records"), frame.notna().to_numpy()
    return [dict(itertools.compress(row.items(), mask)) for row, mask in zip(rows, given, strict=False)]


def _axis(name: str, value: Any) -> list[Point]:
    if _is_a_frame(value):
        return _by_columns(_axis(name, _cases_in(value)), "name" in [*value, *value.index.names])
    if isinstance(value, Mapping) and not _is_range(value):
        columns = {key: _values(column) for key, column in value.items()}
        if len({len(column) for column in columns.values()}) != 1:
            lengths = ", ".join(f"{key} has {len(column)}" for key, column in columns.items())
            raise InputError(f"keys that move together need the same number of values: {lengths or 'none'}.")
        value = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    values = _values(value)
    if not all(isinstance(case, Mapping) for case in values):
        labels = _told_apart([label_of(item) for item in values])
        return [Point({name: item}, name, label) for item, label in zip(values, labels, strict=True)]
    cases = [{key: item for key, item in case.items() if key != "name"} for case in values]
    key, labels = name, _told_apart([case.get("name", "case") for case in values])
    if not any("name" in case or set(case) != set(values[0]) for case in values):
        # With no names, the first key that differs throughout stands for the axis.
        columns = {key: [label_of(case[key]) for case in cases] for key in cases[0]}
        key, labels = next(
            (item for item in columns.items() if len(set(item[1])) == len(cases)), (key, labels)
        )
    return [Point(case, key, label) for case, label in zip(cases, labels, strict=True)]


def _by_columns(axis: list[Point], is_named: bool) -> list[Point]:
    """A DataFrame's rows are labelled by the first columns that together tell them apart, if any do."""
    if is_named or axis[0].key in axis[0].values:
        return axis
    keys: list[str] = []
    distinct = 1
    for key in (key for key in axis[0].values if all(key in point.values for point in axis)):
        count = len({tuple(label_of(point.values[each]) for each in (*keys, key)) for point in axis})
        if count > distinct:
            keys, distinct = [*keys, key], count
    if distinct < len(axis) or not keys:
        return axis
    return [Point(point.values, keys[0], label_of(point.values[keys[0]]), tuple(keys[1:])) for point in axis]


def _told_apart(labels: list[Any]) -> list[Label]:
    """Numbered if any repeat, so that no figure merges two cells."""
    labels = [label_of(label) for label in labels]
    if len(set(labels)) == len(labels):
        return labels
    return [f"{label} #{number}" for number, label in enumerate(labels, 1)]


def _pin(name: str, axis: list[Point], pinned: Mapping[str, Any]) -> list[Point]:
    clashes = [key for key in pinned if any(key in point.values for point in axis)]
    if not clashes:
        return axis
    if clashes == [name] and all(list(point.values) == [name] for point in axis):
        return [Point({name: pinned[name]}, name, label_of(pinned[name]))]
    raise InputError(f"it sets {clashes[0]} together with other keys. Change it there instead.")


def _is_range(value: Mapping[str, Any]) -> bool:
    return "from" in value or "to" in value


def _values(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return _evenly_spaced(value)
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise InputError(f"expected a list such as [0.4, 0.55, 0.7], but got {quoted(value)}.")
    values = list(itertools.islice(value, limits.CELLS + 1))
    if not values:
        raise InputError("the list is empty. Give at least one value.")
    return [item.item() if hasattr(item, "dtype") else item for item in values]


def _evenly_spaced(bounds: Mapping[str, Any]) -> list[float]:
    if set(bounds) != {"from", "to", "count"} or not all(
        isinstance(number, int | float) and abs(number) < 1e18 for number in bounds.values()
    ):
        raise InputError("write a range with three numbers: { from = 0.1, to = 0.9, count = 5 }.")
    first, last, count = bounds["from"], bounds["to"], bounds["count"]
    if not (isinstance(count, int) and 2 <= count <= limits.CELLS):
        raise InputError(f"count must be a whole number from 2 to {limits.CELLS:,}, but is {count}.")
    if isinstance(first, int) and isinstance(last, int) and (last - first) % (count - 1) == 0:
        return [first + (last - first) // (count - 1) * k for k in range(count)]
    # Rounded so that the middle of 0.1 to 0.5 is 0.3, as the user would type it.
    return [float(f"{(first * (count - 1 - k) + last * k) / (count - 1):.14g}") for k in range(count)]


def label_of(value: Any) -> Label:
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, PathLike):
        return str(value)
    return getattr(value, "__name__", None) or getattr(value, "name", None) or str(value)
