"""From keys, or a file of them, to a checked Scenario."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import Any

from lagado.errors import InputError, located, quoted
from lagado.scenario.checking.batch_run import refuse_unless_effective_in_batch
from lagado.scenario.checking.effects import Verdict, verdicts
from lagado.scenario.checking.parameters import ParameterFaults
from lagado.scenario.checking.validation import validated
from lagado.scenario.classes import (
    AGENT_CLASSES,
    READY_MADE_PARAMETERS,
    UNUSED_COLUMNS,
    parameters_of,
    resolved,
)
from lagado.scenario.files.disk import check_bytes, contents
from lagado.scenario.files.laputa import read_laputa
from lagado.scenario.files.network import read_network
from lagado.scenario.files.tables.columns import parse_columns
from lagado.scenario.files.toml import parse_keys
from lagado.scenario.fixed_network import NetworkFile, pop_fixed_network
from lagado.scenario.networks.recipes import DrawnNetwork, draw_graph
from lagado.scenario.notes import Notes
from lagado.scenario.schema import Scenario

FilePath = str | os.PathLike[str]


def make_scenario(
    keys: Mapping[str, Any], folder: Path | None = None, faults: ParameterFaults | None = None
) -> Scenario:
    """Check keys. Files that they name are looked for from `folder`; with no folder, files are refused.

    A parameter that its agents' class does not declare is refused, or left out and noted in `faults`.
    """
    scenario = _made(keys, folder, faults)
    if scenario.roster and READY_MADE_PARAMETERS.intersection(scenario.parameter_names):
        with _reading_columns_of(scenario.agent_classes):  # Only now is it known which they are.
            scenario = _made(keys, folder, faults)
    for note in scenario.notes:
        logging.getLogger("lagado").info(note)
    return scenario


@contextmanager
def _reading_columns_of(classes: Iterable[str | type]) -> Iterator[None]:
    before = UNUSED_COLUMNS.set(READY_MADE_PARAMETERS.difference(*map(parameters_of, classes)))
    try:
        yield
    finally:
        UNUSED_COLUMNS.reset(before)


def _made(keys: Mapping[str, Any], folder: Path | None, faults: ParameterFaults | None) -> Scenario:
    keys = dict(keys)
    notes = list(keys.pop("notes")) if isinstance(keys.get("notes"), Notes) else []
    if "sweep" in keys:
        raise InputError("sweep: a sweep is many scenarios. Run it with `lagado run`, or remove the table.")
    if isinstance(keys.get("network"), str) and "agent" in keys:
        notes.append(
            f"The [[agent]] tables give the network, so network = {quoted(keys['network'])} is unused."
        )
    if (roster := pop_fixed_network(keys, folder)) is not None:
        if roster.reading:
            notes.append(roster.reading.line(len(roster.names), len(roster.speakers)))
        if "agents" in keys and quoted(keys["agents"]) != str(len(roster.names)):
            notes.append(
                f"The network sets the number of agents, so agents = {quoted(keys['agents'])} is unused."
            )
        keys["network"] = roster
    elif callable(function := keys.get("network")):
        with located("network"):
            graph = draw_graph(function, seed=0, trial=0)
        sample = pop_fixed_network({"network": graph, "group": keys.get("group")}, None)
        assert sample is not None
        keys["network"] = DrawnNetwork(function, sample)
    scenario = validated(keys, faults)
    scenario._notes = tuple(notes)
    return scenario


def for_trial(scenario: Scenario, seed: int, trial: int) -> Scenario:
    """If a function draws the network, the scenario with this trial's draw as its fixed network."""
    if not isinstance(scenario.network, DrawnNetwork):
        return scenario
    with located(f"trial {trial}"):
        with located("network"):
            graph = draw_graph(scenario.network.function, seed, trial)
        return make_scenario(scenario.checked_keys() | {"network": graph})


def load_scenario(source: FilePath | Scenario | None = None, /, **overrides: Any) -> Scenario:
    """Check the keys of a file or a scenario with `overrides` on top, each of which must have an effect."""
    if isinstance(source, Scenario) and not overrides:
        return source

    def judge(cell: dict[str, Any]) -> list[Verdict]:
        keywords = {key: cell.get(key, value) for key, value in overrides.items()}
        return _judged(cell.get("file", source), keywords)[1]

    with nullcontext() if source is None or isinstance(source, Scenario) else located(source):
        scenario, found = _judged(source, overrides)
        refuse_unless_effective_in_batch(found, overrides, judge)
    return scenario


def _judged(source: FilePath | Scenario | None, overrides: dict[str, Any]) -> tuple[Scenario, list[Verdict]]:
    keys, folder = {}, Path()
    if isinstance(source, Scenario):
        keys = source.checked_keys()
        if "agent" in overrides:
            del keys["network"]
    elif source is not None:
        keys, folder = read_keys(source), Path(source).parent
    faults: ParameterFaults = {}
    scenario = make_scenario(keys | overrides, folder, faults)
    return scenario, list(verdicts(scenario, overrides, faults))


def read_keys(path: FilePath) -> dict[str, Any]:
    """The keys in a scenario file, a file of Laputa's or a network file, unchecked."""
    return _keys_in(Path(path).name, contents(Path(path)))


def keys_from_upload(filename: str, data: bytes, columns: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The keys in the bytes of a file. The name gives only the ending, and the disk is never touched."""
    check_bytes(len(data))
    keys = _keys_in(re.split(r"[/\\]", filename)[-1], bytes(data))
    if isinstance(file := keys.get("network"), NetworkFile):
        given = parse_columns(columns or {})
        column = read_network(file.name, file.data, given).agent_columns.get("agent_class")
        own = [cls for cls in map(resolved, AGENT_CLASSES) if isinstance(cls, type)]  # She may choose one.
        with _reading_columns_of([*own, *(column.values if column else ())]):
            return {"network": read_network(file.name, file.data, given)}
    return keys


def _keys_in(name: str, data: bytes) -> dict[str, Any]:
    ending = PurePath(name).suffix.lower()
    if ending == ".mbatch":
        raise InputError(
            "Laputa's multi-batch is not read here. Convert one .batch, and add a [sweep] table."
        )
    if ending in (".soc", ".batch") or re.search(rb"<(SOCIETY|BATCH_SIMULATION)_FILE", data[:200]):
        return read_laputa(name, data)
    has_a_key = re.match(rb"(\xef\xbb\xbf)?(\s|#.*)*+(\[\[?)?\w+ *[=\]]", data[:100_000])
    if ending == ".toml" or (has_a_key and ending not in (".csv", ".tsv")):
        return parse_keys(data)
    return {"network": NetworkFile(name, data)}
