"""The keys that give or shape a fixed network: `network`, `columns`, `direction` and the tables."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lagado.errors import InputError, located, quoted
from lagado.scenario.files.disk import contents
from lagado.scenario.files.network import read_network
from lagado.scenario.files.tables.columns import UNSAID, ColumnChoice, parse_columns, parse_text
from lagado.scenario.networks.direction import DIRECTIONS, turned
from lagado.scenario.networks.group_labels import in_groups
from lagado.scenario.networks.raw_network import RawNetwork
from lagado.scenario.networks.recipes import names_a_file
from lagado.scenario.networks.roster import KeyValues, Roster
from lagado.scenario.values import one_of

_FIXED_ONLY = "it needs a fixed network: a file, a graph or [[agent]] tables. Give one, or remove this key."


@dataclass(frozen=True)
class NetworkFile:
    """A network file that is not yet read, since `columns` may still be given."""

    name: str
    data: bytes = field(repr=False)


def pop_fixed_network(keys: dict[str, Any], folder: Path | None) -> Roster | None:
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
    if isinstance(value, NetworkFile):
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
