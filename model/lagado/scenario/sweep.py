"""Experiments: a scenario with a [sweep] table is the product of its axes, a cell for each combination."""

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.axes import Label, Point, axes_of, label_of
from lagado.scenario.checking.effects import (
    Verdict,
    refuse_one_trial,
    refuse_unless_effective,
    verdicts,
    why_inert,
)
from lagado.scenario.checking.parameters import ParameterFaults
from lagado.scenario.classes import parameter_parsers
from lagado.scenario.events import refuse_two_meanings_of_every
from lagado.scenario.loading import make_scenario
from lagado.scenario.schema import Scenario

RECORDS = ("steps", "credences", "agents", "links", "network", "trajectories")
_PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*\}")
_NAMES = ("name", "source", "target")  # These stay as typed, braces and all, except in an event.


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
        axes = axes_of(keys.get("sweep", {}), overrides.get("sweep", {}), pinned=given)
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
    points: tuple[Point, ...],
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
            key: label_of(keys.get(key, value)) for key, value in point.values.items() if key != point.key
        }
        labels |= {point.key: point.label, **filled}
    faults: ParameterFaults = {}
    place = "in the sweep, with " + ", ".join(f"{key} = {quoted(value)}" for key, value in labels.items())
    with located(place) if points else nullcontext():
        scenario = make_scenario(keys, folder, faults)
    settings = {key: keys[key] for key in given | swept if key in keys}
    found = [
        verdict
        for verdict in verdicts(scenario, settings, faults)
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
