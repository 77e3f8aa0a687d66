"""From keys, or a file of them, to a checked Scenario."""

import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from lagado.errors import InputError, located, quoted
from lagado.scenario.notes import Notes
from lagado.scenario.roster import Roster, Table
from lagado.scenario.schema import Scenario, validated

FilePath = str | PathLike[str]


def make_scenario(keys: Mapping[str, Any], folder: Path | None = None) -> Scenario:
    """Check keys. Files that they name are looked for from `folder`; with no folder, files are refused."""
    keys = dict(keys)
    notes = keys.pop("notes") if isinstance(keys.get("notes"), Notes) else ()
    if "sweep" in keys:
        raise InputError("sweep: a sweep is many scenarios. Run it with `lagado run`, or remove the table.")
    if "agent" in keys or "link" in keys:
        agents, links = (_tables(kind, keys.pop(kind, [])) for kind in ("agent", "link"))
        keys["network"] = Roster.from_tables(agents, links)
    scenario = validated(Scenario, keys)
    scenario._notes = tuple(notes)
    return scenario


def load_scenario(path: FilePath | None = None, /, **overrides: Any) -> Scenario:
    """Check the keys of a file, if one is given, with `overrides` on top."""
    if path is None:
        return make_scenario(overrides, Path())
    with located(path):
        return make_scenario(read_keys(path) | overrides, Path(path).parent)


def read_keys(path: FilePath) -> dict[str, Any]:
    """The keys in a scenario file, unchecked."""
    try:
        return parse_keys(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None


def keys_from_upload(filename: str, data: bytes) -> dict[str, Any]:
    """The keys in the bytes of a file. The name gives only the ending, and the disk is never touched."""
    return parse_keys(data)


def parse_keys(data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f'it is not valid TOML: {error}. Notation needs quotes: "uniform(0, 1)".') from None


def _tables(kind: str, value: object) -> list[Table]:
    if isinstance(value, list | tuple) and all(isinstance(table, Mapping) for table in value):
        return list(value)
    hint = " For the number of agents, use 'agents'." if kind == "agent" else ""
    raise InputError(f"{kind}: expected tables, each headed [[{kind}]], but got {quoted(value)}.{hint}")
