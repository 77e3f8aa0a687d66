"""experiment.json: all that is needed to run an experiment again, and to know it from any other."""

import hashlib
import inspect
import json
import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from types import CodeType
from typing import Any

from lagado import __version__
from lagado.errors import InputError, located
from lagado.experiment.jobs import own_classes
from lagado.scenario import make_scenario
from lagado.scenario.roster import Roster
from lagado.scenario.sweep import Cell, Experiment, parse_record

NAME = "experiment.json"
FORMAT = 1
Record = dict[str, Any]


def record_of(experiment: Experiment) -> Record:
    """`scenario` is the first cell's. Each cell then has the keys in which it differs; null removes one."""
    first = experiment.cells[0].scenario
    shared = first.to_keys()
    classes: dict[str, type] = {}
    cells = []
    for cell in experiment.cells:
        scenario = cell.scenario
        classes |= own_classes(scenario)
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
        "agent_code": {name: _digest(found) for name, found in classes.items()},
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


def experiment_from(folder: Path, overrides: Mapping[str, Any]) -> Experiment:
    """The experiment that a folder of results records."""
    record, changes = read_record(folder), dict(overrides)
    asked = parse_record(changes.pop("record", record["record"]))
    with located(folder):
        if swept := [key for key in changes for cell in record["cells"] if key in cell["labels"]]:
            raise InputError(f"{swept[0]} is swept. To change it, run the scenario file instead.")
        cells = (
            Cell(cell["labels"], make_scenario(keys | changes))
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


def _digest(agent_class: type) -> str:
    """Changes when the user edits her class, or a constant or function that it uses from its own file."""
    own = [kind for kind in agent_class.__mro__ if kind.__module__.split(".")[0] not in ("lagado", "mesa")]
    members = [(name, member) for kind in own for name, member in vars(kind).items()]
    parts = [
        (name, _essence(member, set())) for name, member in members if callable(member) or name[:2] != "__"
    ]
    return hashlib.sha256(repr([part for part in parts if part[1] is not None]).encode()).hexdigest()[:16]


def _essence(value: Any, seen: set[int]) -> Any:
    value = getattr(value, "fget", None) or getattr(value, "__func__", value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_essence(item, seen) for item in value.co_consts]
    if inspect.isfunction(value) and id(value) not in seen:
        seen.add(id(value))
        found = inspect.getclosurevars(value)
        used = [*found.globals.values(), *found.nonlocals.values(), *(value.__defaults__ or ())]
        near = [item for item in used if not inspect.isfunction(item) or item.__module__ == value.__module__]
        return _essence(value.__code__, seen), sorted(repr(_essence(item, seen)) for item in near)
    if isinstance(value, tuple):
        return [_essence(item, seen) for item in value]
    return value if isinstance(value, float | int | str) else None
