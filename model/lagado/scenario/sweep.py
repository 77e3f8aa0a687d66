"""Experiments: a scenario with a [sweep] table is the product of its axes, a cell for each combination."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.checking.effects import (
    Verdict,
    refuse_one_trial,
    refuse_unless_effective,
    verdicts,
    why_inert,
)
from lagado.scenario.classes import parameter_parsers
from lagado.scenario.events import refuse_two_meanings_of_every
from lagado.scenario.loading import make_scenario
from lagado.scenario.schema import Scenario

RECORDS = ("steps", "credences", "agents", "links", "network", "trajectories")
_PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*\}")
_NAMES = ("name", "source", "target")  # These stay as typed, braces and all, except in an event.

Label = str | float | None


@dataclass(frozen=True)
class Cell:
    labels: dict[str, Label]  # its value of each swept key
    scenario: Scenario


@dataclass(frozen=True)
class Experiment:
    cells: tuple[Cell, ...]
    axes: tuple[str, ...] = ()  # the label that stands for each axis of the sweep
    record: tuple[str, ...] = ()

    def seeded(self, seed: int) -> "Experiment":
        """Give one seed to all the cells that have none, so that they share their random numbers."""
        cells = (
            replace(cell, scenario=cell.scenario.model_copy(update={"seed": seed}))
            if cell.scenario.seed is None
            else cell
            for cell in self.cells
        )
        return replace(self, cells=tuple(cells))


@dataclass(frozen=True)
class _Point:
    """One place on an axis."""

    values: dict[str, Any]
    key: str  # the column that stands for the axis
    label: Label  # in that column
    more_keys: tuple[str, ...] = ()  # where it takes several of a DataFrame's columns to tell its rows apart


def make_experiment(
    keys: Mapping[str, Any], folder: Path | None = None, overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """Check keys that may include `sweep` and `record`. An override pins an axis of `keys`, but not its own.

    Each override and each swept key must have an effect in some cell.
    """
    overrides = overrides or {}
    base = {**keys, **overrides}
    record = parse_record(base.pop("record", ()))
    base.pop("sweep", None)
    given = {key: value for key, value in overrides.items() if key in base}
    refuse_one_trial(given)
    with located("sweep"):
        axes = _axes(_table(keys.get("sweep", {})), _table(overrides.get("sweep", {})), pinned=given)
    swept = [point.values for axis in axes for point in axis]
    variables = (
        _placeholders([{key: keys[key] for key in base if key in keys}, given, swept]) if axes else set()
    )
    made = [_cell(base, given, points, variables, folder) for points in itertools.product(*axes)]
    refuse_unless_effective(verdict for _, found in made for verdict in found)
    refuse_two_meanings_of_every(event for cell, _ in made for event in cell.scenario.event)
    shown = tuple(key for axis in axes for key in (axis[0].key, *axis[0].more_keys))
    return Experiment(tuple(cell for cell, _ in made), shown, record)


def parse_record(value: Any) -> tuple[str, ...]:
    asked = value if isinstance(value, list | tuple) else [value]
    for item in asked:
        if item not in RECORDS:
            raise InputError(f"record: cannot record {quoted(item)}. {suggestion(item, RECORDS)}")
    return tuple(item for item in RECORDS if item in asked)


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


def _axes(
    sweep: Mapping[str, Any], added: Mapping[str, Any], pinned: Mapping[str, Any]
) -> list[list[_Point]]:
    axes: list[list[_Point]] = []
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


def _axis(name: str, value: Any) -> list[_Point]:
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
        labels = _told_apart([_label(item) for item in values])
        return [_Point({name: item}, name, label) for item, label in zip(values, labels, strict=True)]
    cases = [{key: item for key, item in case.items() if key != "name"} for case in values]
    key, labels = name, _told_apart([case.get("name", "case") for case in values])
    if not any("name" in case or set(case) != set(values[0]) for case in values):
        # With no names, the first key that differs throughout stands for the axis.
        columns = {key: [_label(case[key]) for case in cases] for key in cases[0]}
        key, labels = next(
            (item for item in columns.items() if len(set(item[1])) == len(cases)), (key, labels)
        )
    return [_Point(case, key, label) for case, label in zip(cases, labels, strict=True)]


def _by_columns(axis: list[_Point], is_named: bool) -> list[_Point]:
    """A DataFrame's rows are labelled by the first columns that together tell them apart, if any do."""
    if is_named or axis[0].key in axis[0].values:
        return axis
    keys: list[str] = []
    distinct = 1
    for key in (key for key in axis[0].values if all(key in point.values for point in axis)):
        count = len({tuple(_label(point.values[each]) for each in (*keys, key)) for point in axis})
        if count > distinct:
            keys, distinct = [*keys, key], count
    if distinct < len(axis) or not keys:
        return axis
    return [_Point(point.values, keys[0], _label(point.values[keys[0]]), tuple(keys[1:])) for point in axis]


def _told_apart(labels: list[Any]) -> list[Label]:
    """Numbered if any repeat, so that no figure merges two cells."""
    labels = [_label(label) for label in labels]
    if len(set(labels)) == len(labels):
        return labels
    return [f"{label} #{number}" for number, label in enumerate(labels, 1)]


def _pin(name: str, axis: list[_Point], pinned: Mapping[str, Any]) -> list[_Point]:
    clashes = [key for key in pinned if any(key in point.values for point in axis)]
    if not clashes:
        return axis
    if clashes == [name] and all(list(point.values) == [name] for point in axis):
        return [_Point({name: pinned[name]}, name, _label(pinned[name]))]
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


def _is_name(key: str, table: Mapping[str, Any]) -> bool:
    return key in _NAMES and "step" not in table


def _placeholders(value: Any) -> set[str]:
    if isinstance(value, Mapping):
        value = [item for key, item in value.items() if not _is_name(key, value)]
    if isinstance(value, list | tuple):
        return set().union(*map(_placeholders, value))
    return set(_PLACEHOLDER.findall(value)) if isinstance(value, str) else set()


def _filled(value: Any, swept: Mapping[str, Any]) -> Any:
    """Put each swept value in place of its {name}."""
    if type(value) is dict:
        return {key: item if _is_name(key, value) else _filled(item, swept) for key, item in value.items()}
    if type(value) in (list, tuple):
        return [_filled(item, swept) for item in value]
    if not isinstance(value, str):
        return value
    for name in _PLACEHOLDER.findall(value):
        if name not in swept:
            raise InputError(f"{{{name}}} in {quoted(value)} is not swept. {suggestion(name, swept)}")
    if whole := _PLACEHOLDER.fullmatch(value):
        return swept[whole[1]]
    return _PLACEHOLDER.sub(lambda found: str(swept[found[1]]), value)


def _cell(
    base: dict[str, Any],
    given: dict[str, Any],
    points: tuple[_Point, ...],
    variables: set[str],
    folder: Path | None,
) -> tuple[Cell, list[Verdict]]:
    """The cell, and what each setting does in it."""
    swept = {key: value for point in points for key, value in point.values.items()}
    own = variables.difference(Scenario.model_fields, parameter_parsers())
    unfilled = {key: value for key, value in (base | swept).items() if key not in own}
    keys = _filled(unfilled, swept) if variables else unfilled
    labels: dict[str, Label] = {}
    for point in points:
        filled = {
            key: _label(keys.get(key, value)) for key, value in point.values.items() if key != point.key
        }
        labels |= {point.key: point.label, **filled}
    undeclared: dict[str, str] = {}
    place = "in the sweep, with " + ", ".join(f"{key} = {quoted(value)}" for key, value in labels.items())
    with located(place) if points else nullcontext():
        scenario = make_scenario(keys, folder, undeclared)
    settings = {key: keys[key] for key in given | swept if key in keys}
    found = [
        verdict
        for verdict in verdicts(scenario, settings, undeclared)
        if verdict.setting not in variables or verdict.test == "effect"
    ]
    for name in variables.intersection(swept):
        found += _verdicts_on_placeholder(name, unfilled, keys, scenario)
    return Cell(labels, scenario), found


def _verdicts_on_placeholder(
    name: str, unfilled: dict[str, Any], keys: dict[str, Any], scenario: Scenario
) -> Iterator[Verdict]:
    """A placeholder has an effect if a key that it stands in has one."""
    for key, value in unfilled.items():
        if name not in _placeholders(value):
            continue
        if key == "group":
            reasons = {
                f"group {index + 1}: {inner}": why_inert(scenario, inner, index)
                for index, table in enumerate(value)
                for inner in table
                if name in _placeholders({inner: table[inner]})
            }
        else:
            found = verdicts(scenario, {key: keys[key]}, {})
            reasons = {
                each.setting: each.fault for each in found if (each.setting, each.test) == (key, "effect")
            }
        for place, reason in reasons.items():
            yield Verdict(name, reason and f"it is swept in {place}, but {reason}")
    yield Verdict(
        name, f"it has no effect, since no value uses {{{name}}} any more. Remove it from the sweep."
    )


def _label(value: Any) -> Label:
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, PathLike):
        return str(value)
    return getattr(value, "__name__", None) or getattr(value, "name", None) or str(value)
