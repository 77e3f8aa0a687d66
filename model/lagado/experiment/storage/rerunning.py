"""From a folder's record back to its scenarios."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lagado.errors import InputError, located, quoted
from lagado.experiment.names import from_literal
from lagado.experiment.storage.fingerprint import fingerprint
from lagado.experiment.storage.loaded_code import digests_of
from lagado.experiment.storage.record import Record, cell_keys, read_record
from lagado.experiment.storage.recording import edited
from lagado.scenario import Scenario, make_scenario
from lagado.scenario.checking.effects import refuse_inert, refuse_one_trial
from lagado.scenario.classes import READY_MADE
from lagado.scenario.networks.recipes import stands_for_a_function
from lagado.scenario.networks.roster import Roster
from lagado.scenario.notes import Notes
from lagado.scenario.sweep import Cell, Experiment, parse_record


def recorded_scenario(record: Record, cell: int, changes: Mapping[str, Any]) -> Scenario:
    scenario = make_scenario({**cell_keys(record, cell), "notes": Notes(record["notes"]), **changes})
    # A record holds only the name of a user's class, so the class of that name must still be the same.
    classes = {cls.__name__: cls for cls in scenario.agent_classes if isinstance(cls, type)}
    for name in record["agent_code"].keys() & set(scenario.agent_classes).intersection(READY_MADE):
        raise InputError(
            f"these results were made with a class of your own called {name}, not with Lagado's. "
            "Define or import it first; for the command, give its file with --agents."
        )
    sources = {name: fingerprint(cls) for name, cls in classes.items()}
    loaded = {name: digests_of(cls) for name, cls in classes.items()}
    if name := edited(record, "agent_code", sources, loaded):
        raise InputError(f"{name} has changed since these results were made. Run the scenario anew.")
    exceptions = record["cells"][cell].get("typed_names")
    if exceptions is not None and isinstance(network := scenario.network, Roster):
        names = tuple(from_literal(exceptions.get(text, text)) for text in map(str, network.names))
        return scenario.model_copy(update={"network": replace(network, names=names)})
    return scenario


def experiment_from(folder: Path, overrides: Mapping[str, Any], measures_given: bool) -> Experiment:
    """The experiment that a folder of results records."""
    record, changes = read_record(folder), dict(overrides)
    asked = parse_record(changes.pop("record", record["record"]))
    with located(folder):
        if record["measures"] and not measures_given:
            raise InputError(
                f"it has your own measure {quoted(min(record['measures']))}, and a folder holds no code. "
                "Give the functions again in Python, as lagado.run(folder, measures={...}), or measures={} "
                "for none."
            )
        refuse_one_trial(changes)
        networks = _network_functions(record, changes)
        for key in changes:
            if key in ("sweep", "direction") or _is_swept(record, key):
                raise InputError(
                    f"{key} cannot be changed in a folder's experiment, as the cells' labels would no longer "
                    "apply. Run the scenario file instead."
                )
        cells = tuple(
            Cell(cell["labels"], recorded_scenario(record, number, changes | networks.get(number, {})))
            for number, cell in enumerate(record["cells"])
        )
        refuse_inert([cell.scenario for cell in cells], changes)
        return Experiment(cells, tuple(record["axes"]), asked)


def _network_functions(record: Record, changes: dict[str, Any]) -> dict[int, dict[str, Any]]:
    """Take out `network` if it gives back the record's functions: one, or a list in the sweep's order."""
    given = changes.get("network")
    functions = list(given) if isinstance(given, list | tuple) else [given]
    labels = {
        number: (stored, cell["labels"].get("network"))
        for number, cell in enumerate(record["cells"])
        if stands_for_a_function(stored := cell_keys(record, number).get("network"))
    }
    distinct = list(dict.fromkeys(labels.values()))
    if not (distinct and all(map(callable, functions))):
        return {}
    if len(functions) != len(distinct):
        names = ", ".join(str(name) for name, _ in distinct)
        raise InputError(f"network: give a list with one function for each of these: {names}.")
    del changes["network"]
    return {number: {"network": functions[distinct.index(label)]} for number, label in labels.items()}


def _is_swept(record: Record, key: str) -> bool:
    """Whether the sweep sets this key, directly or through a {name} in its value."""
    parts = ("network", "agent", "link") if key == "network" else (key,)
    cells = record["cells"]
    if any(key in cell["labels"] or cell["keys"].keys() & parts for cell in cells):
        return True
    # A name with one value leaves no difference between cells, only that value in the key's text.
    return any(
        str(label) in str(record["scenario"].get(key, ""))
        for name, label in cells[0]["labels"].items()
        if name not in record["scenario"] and all(cell["labels"].get(name) == label for cell in cells)
    ) and key not in ("trials", "seed")
