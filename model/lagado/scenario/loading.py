"""From keys, or a file of them, to a checked Scenario."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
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
from lagado.scenario.files.tables.columns import UNSAID, ColumnChoice, parse_columns, parse_text
from lagado.scenario.files.toml import parse_keys
from lagado.scenario.networks.direction import DIRECTIONS, turned
from lagado.scenario.networks.group_labels import in_groups
from lagado.scenario.networks.raw_network import RawNetwork
from lagado.scenario.networks.recipes import DrawnNetwork, draw_graph, names_a_file
from lagado.scenario.networks.roster import KeyValues, Roster
from lagado.scenario.notes import Notes
from lagado.scenario.schema import Scenario
from lagado.scenario.values import one_of

FilePath = str | os.PathLike[str]

_FIXED_ONLY = "it needs a fixed network: a file, a graph or [[agent]] tables. Give one, or remove this key."


@dataclass(frozen=True)
class _NetworkFile:
    """A network file that is not yet read, since `columns` may still be given."""

    name: str
    data: bytes = field(repr=False)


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
    if (roster := _pop_fixed_network(keys, folder)) is not None:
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
        sample = _pop_fixed_network({"network": graph, "group": keys.get("group")}, None)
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
    if isinstance(file := keys.get("network"), _NetworkFile):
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
    return {"network": _NetworkFile(name, data)}


def _pop_fixed_network(keys: dict[str, Any], folder: Path | None) -> Roster | None:
    """Take out the keys that give or shape a fixed network, and make it."""
    table = keys.pop("agent_table", None)
    with located("direction"):
        direction = one_of(DIRECTIONS)(keys.pop("direction", DIRECTIONS[0]))
    spelled_out = "agent" in keys or "link" in keys
    with located("columns"):
        given = keys.pop("columns", None)
        columns = UNSAID if given is None else parse_columns(given)
    with located("network"):
        roster = _network(keys.get("network"), folder, columns)
    if spelled_out:
        if roster is not None or callable(keys.get("network")):
            raise InputError(
                "network: [[agent]] and [[link]] tables would take its place. Remove them, "
                "and give single agents their own values in an agent_table."
            )
        roster = Roster.from_tables(
            *(_tables(heading, keys.pop(heading, [])) for heading in ("agent", "link"))
        )
    if roster is None:
        if table is not None or direction != DIRECTIONS[0]:
            raise InputError(f"{'direction' if table is None else 'agent_table'}: {_FIXED_ONLY}")
        return None
    if table is not None:
        from lagado.scenario.files.tables.agent_table import with_agent_table  # only tables need pandas

        with located("agent_table"):
            file, sheet = _file_and_sheet(table)
            path = _path(file, folder)
            with located(path):
                roster = with_agent_table(roster, path.name, contents(path), sheet)
    if not roster.names:
        raise InputError("network: it has no agents. Add nodes or links to it.")
    roster = turned(roster, direction)
    return roster if spelled_out else in_groups(roster, _group_names(keys.get("group")))


def _network(value: Any, folder: Path | None, columns: ColumnChoice) -> Roster | None:
    if isinstance(value, _NetworkFile):
        return read_network(value.name, value.data, columns)
    if isinstance(value, os.PathLike) or (isinstance(value, str) and names_a_file(value)):
        path = _path(value, folder)
        with located(path):
            return read_network(path.name, contents(path), columns)
    if columns != UNSAID:
        raise InputError("it is not a file, so columns has no effect. Name a table here, or remove that key.")
    if hasattr(value, "to_directed"):
        return RawNetwork.from_graph(value).to_roster("")
    return value if isinstance(value, Roster) else None


def _file_and_sheet(value: object) -> tuple[object, str | None]:
    if not isinstance(value, Mapping):
        return value, None
    if value.keys() != {"file", "sheet"}:
        raise InputError(f'expected {{file = "class.xlsx", sheet = "Pupils"}}, but got {quoted(value)}.')
    return value["file"], parse_text("sheet", value["sheet"])


def _path(value: object, folder: Path | None) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f'expected the name of a file, such as "agents.csv", but got {quoted(value)}.')
    if folder is None:
        raise InputError(
            f"{quoted(os.fspath(value))} names a file, and none can be opened from here. "
            "Upload that file itself, or make one file of both with `lagado convert`."
        )
    return folder / os.path.expanduser(value)


def _tables(heading: str, value: object) -> list[KeyValues]:
    if isinstance(value, list | tuple) and all(isinstance(table, Mapping) for table in value):
        return list(value)
    hint = " For the number of agents, use 'agents'." if heading == "agent" else ""
    raise InputError(f"{heading}: expected tables, each headed [[{heading}]], but got {quoted(value)}.{hint}")


def _group_names(groups: object) -> list[str]:
    """The names in [[group]] tables that are not yet checked."""
    tables = groups if isinstance(groups, list | tuple) else ()
    return [
        str(table.get("name") if isinstance(table, Mapping) else getattr(table, "name", ""))
        for table in tables
    ]
