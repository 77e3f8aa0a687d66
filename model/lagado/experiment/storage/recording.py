"""Make an experiment's record, and tell it from another's. Unlike reading one, this loads the model."""

import platform
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from lagado import __version__
from lagado.errors import quoted
from lagado.experiment.names import literal
from lagado.experiment.playing.own_measures import OwnMeasures
from lagado.experiment.storage.fingerprint import fingerprint
from lagado.experiment.storage.loaded_code import (
    Digests,
    differ,
    digests_of,
    edits_to_the_model,
    tables_of_the_model,
)
from lagado.experiment.storage.record import FORMAT, Record, cell_keys
from lagado.scenario import Scenario
from lagado.scenario.networks.recipes import DrawnNetwork
from lagado.scenario.networks.roster import Roster
from lagado.scenario.sweep import Experiment


def record_of(
    experiment: Experiment, classes: Mapping[str, type], measures: OwnMeasures, standard: Sequence[str]
) -> Record:
    """`scenario` is the first cell's. Each cell then has the keys in which it differs; null removes one."""
    scenarios = [cell.scenario for cell in experiment.cells]
    first, shared = scenarios[0], scenarios[0].to_keys()
    cells = []
    for cell, scenario in zip(experiment.cells, scenarios, strict=True):
        if isinstance(first.network, Roster) and scenario.network is first.network:
            # Spelling a large network out again for each cell would be slow.
            tables = {key: shared[key] for key in ("agent", "link") if key in shared}
            keys = scenario.model_copy(update={"network": None}).to_keys() | tables
        else:
            keys = scenario.to_keys()
        differences = {
            key: keys.get(key) for key in shared | keys if _differs(keys.get(key), shared.get(key))
        }
        cells.append({"labels": cell.labels, "keys": differences, **_beyond_keys(scenario)})
    functions: dict[str, list[Any]] = {}  # Every lambda has the same name.
    drawn = [each.network for each in scenarios if isinstance(each.network, DrawnNetwork)]
    for network in {id(each.function): each for each in drawn}.values():
        functions.setdefault(network.name, []).append(network.function)
    libraries = {name: import_module(name).__version__ for name in ("mesa", "numba", "numpy")}
    return {
        "format": FORMAT,
        "first_format": FORMAT,
        "versions": {"lagado": __version__, "python": platform.python_version(), **libraries},
        "seed": first.seed,
        "record": list(experiment.record),
        "standard_measures": list(standard),
        "notes": list(dict.fromkeys(note for scenario in scenarios for note in scenario.notes)),
        "agent_code": {name: fingerprint(found) for name, found in classes.items()},
        "network_code": {name: fingerprint(each[-1]) for name, each in functions.items()},
        "measures": {name: fingerprint(function) for name, function in measures.items()},
        "loaded_code": {
            "agent_code": {name: digests_of(found) for name, found in classes.items()},
            "network_code": {name: digests_of(each) for name, each in functions.items()},
            "measures": {name: digests_of(function) for name, function in measures.items()},
            "model": {"society/": tables_of_the_model()},
        },
        "edits": edits_to_the_model(),
        "axes": list(experiment.axes),
        "scenario": shared,
        "cells": cells,
    }


def _differs(first: Any, second: Any) -> bool:
    return first is not second and first != second


def _beyond_keys(scenario: Scenario) -> dict[str, Any]:
    """Keys give every name as text. `typed_names` says to read each as a literal, and lists exceptions."""
    more: dict[str, Any] = {}
    if scenario.event:
        more["events"] = [  # One that repeats also has the rest of its range of steps.
            [event.step, event.describe(), *([scenario.steps + 1, event.every] if event.every else [])]
            for event in scenario.event
        ]
    names = scenario.network.names if isinstance(scenario.network, Roster) else ()
    if not all(isinstance(name, str) for name in names):
        more["typed_names"] = {str(name): text for name in names if (text := literal(name)) != str(name)}
    return more


def continued(old: Record, new: Record) -> Record:
    """The record of a folder that is carried on. It keeps its measures, and the versions that made them."""
    earlier = [
        each for each in (*old.get("earlier_versions", ()), old["versions"]) if each != new["versions"]
    ]
    kept = {key: old[key] for key in ("first_format", "standard_measures")}
    return new | kept | ({"earlier_versions": earlier} if earlier else {})


def first_difference(old: Record, new: Record) -> str | None:
    """What makes two records different experiments. The number of trials does not."""
    if [cell["labels"] for cell in old["cells"]] != [cell["labels"] for cell in new["cells"]]:
        return "the sweep"
    for cell, (was, is_now) in enumerate(zip(old["cells"], new["cells"], strict=True)):
        before, now = cell_keys(old, cell), cell_keys(new, cell)
        for key in before | now:
            if key != "trials" and before.get(key) != now.get(key):
                return key
        if old["first_format"] > 1 and was.get("typed_names") != is_now.get("typed_names"):
            return "the type of the agents' names"
    if old["record"] != new["record"]:
        return "record"
    if old["measures"].keys() != new["measures"].keys():
        return f"measures (it has {', '.join(map(quoted, old['measures'])) or 'none of yours'})"
    for kind, digests in new["loaded_code"].items():
        if name := edited(old, kind, new.get(kind, {}), digests):
            return f"the code of {name}"
    before, now = old.get("edits", {}), new["edits"]
    for name in before | now:
        if name not in before or name not in now or differ(before[name], now[name]):
            return f"the code of {name}"
    return None


def edited(
    old: Record, kind: str, sources: Mapping[str, str | None], loaded: Mapping[str, Digests]
) -> str | None:
    """The first class or function of this kind that is known to differ from the record's."""
    for name, digests in loaded.items():
        was, is_now = old.get(kind, {}).get(name), sources.get(name)
        stored = old.get("loaded_code", {}).get(kind, {}).get(name, {})
        if (was and is_now and was != is_now) or differ(stored, digests):
            return name
    return None
