"""experiment.json: all that is needed to run an experiment again, and to know it from any other."""

import json
import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lagado import __version__
from lagado.errors import InputError, located
from lagado.experiment.fingerprint import fingerprint
from lagado.experiment.jobs import own_classes
from lagado.scenario import Scenario, make_scenario
from lagado.scenario.roster import Roster
from lagado.scenario.sweep import Cell, Experiment, parse_record

NAME = "experiment.json"
FORMAT = 1
Record = dict[str, Any]


def record_of(experiment: Experiment) -> Record:
    """`scenario` is the first cell's. Each cell then has the keys in which it differs; null removes one."""
    first = experiment.cells[0].scenario
    shared = first.to_keys()
    classes = own_classes(*(cell.scenario for cell in experiment.cells))
    cells = []
    for cell in experiment.cells:
        scenario = cell.scenario
        if isinstance(first.network, Roster) and scenario.network is first.network:
            # Spelling a large network out again for each cell would be slow.
            keys = shared | scenario.model_copy(update={"network": None}).to_keys()
        else:
            keys = scenario.to_keys()
        differences = {
            key: keys.get(key) for key in shared | keys if _differs(keys.get(key), shared.get(key))
        }
        cells.append({"labels": cell.labels, "keys": differences})
    libraries = {name: version(name) for name in ("mesa", "numba", "numpy")}
    return {
        "format": FORMAT,
        "versions": {"lagado": __version__, "python": platform.python_version(), **libraries},
        "seed": first.seed,
        "record": list(experiment.record),
        "agent_code": {name: fingerprint(found) for name, found in classes.items()},
        "axes": list(experiment.axes),
        "scenario": shared,
        "cells": cells,
    }


def _differs(first: Any, second: Any) -> bool:
    return first is not second and first != second


def read_record(folder: Path) -> Record:
    try:
        record = json.loads((folder / NAME).read_bytes())
        found = record["format"]
        complete = found != FORMAT or {"versions", "seed", "record", "axes", "scenario", "cells"} <= set(
            record
        )
    except FileNotFoundError:
        raise InputError(
            f"{folder}: it has no {NAME}. Give a folder that `lagado run --out` wrote."
        ) from None
    except (OSError, ValueError, LookupError, TypeError):
        complete = False
    if not complete:
        raise InputError(f"{folder}: its {NAME} is damaged, or is not Lagado's. Choose another folder.")
    if found != FORMAT:
        raise InputError(
            f"{folder}: it is in format {found!r}, and this Lagado reads {FORMAT}. Upgrade Lagado."
        )
    return record


def cell_keys(record: Record) -> Iterator[dict[str, Any]]:
    for cell in record["cells"]:
        yield {key: value for key, value in (record["scenario"] | cell["keys"]).items() if value is not None}


def recorded_scenario(record: Record, keys: dict[str, Any]) -> Scenario:
    """A record holds only the name of a user's class, so the class of that name must still be the same."""
    scenario = make_scenario(keys)
    for name, found in own_classes(scenario).items():
        if record["agent_code"].get(name) not in (None, fingerprint(found)):
            raise InputError(f"{name} has changed since these results were made. Run the scenario anew.")
    return scenario


def experiment_from(folder: Path, overrides: Mapping[str, Any]) -> Experiment:
    """The experiment that a folder of results records."""
    record, changes = read_record(folder), dict(overrides)
    asked = parse_record(changes.pop("record", record["record"]))
    with located(folder):
        settled = {"sweep", "direction", *(key for cell in record["cells"] for key in cell["labels"])}
        for key in settled.intersection(changes):
            raise InputError(
                f"{key} cannot be changed in a folder's experiment. Run the scenario file instead."
            )
        cells = (
            Cell(cell["labels"], recorded_scenario(record, keys | changes))
            for cell, keys in zip(record["cells"], cell_keys(record), strict=True)
        )
        return Experiment(tuple(cells), tuple(record["axes"]), asked)


def first_difference(old: Record, new: Record) -> str | None:
    """What makes two records different experiments. The number of trials does not."""
    if [cell["labels"] for cell in old["cells"]] != [cell["labels"] for cell in new["cells"]]:
        return "the sweep"
    for before, now in zip(cell_keys(old), cell_keys(new), strict=True):
        for key in before | now:
            if key != "trials" and before.get(key) != now.get(key):
                return key
    if old["record"] != new["record"]:
        return "record"
    return "the code of an agent class" if old.get("agent_code") != new["agent_code"] else None
