"""From keys to the text of a scenario file."""

import os
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import tomli_w

from lagado.scenario.networks.roster import Roster
from lagado.scenario.values import as_typed


def to_toml(keys: Mapping[str, Any]) -> str:
    """Readable TOML: any notes as comments, then the plain keys, then each group, event, agent and link."""
    keys = dict(keys)
    comments = [f"# {line}\n" for note in keys.pop("notes", ()) for line in textwrap.wrap(note, 100)]
    if isinstance(keys.get("network"), Roster):
        keys = keys.pop("network").to_tables() | keys
    tables = [
        "\n" + tomli_w.dumps({heading: _plain(table)}).replace(f"[{heading}]", f"[[{heading}]]", 1)
        for heading in ("group", "event", "agent", "link")
        for table in keys.pop(heading, ())
    ]
    return "".join([*comments, tomli_w.dumps(_plain(keys)), *tables]).lstrip()


def _plain(value: Any) -> Any:
    match value:
        case str():
            return value
        case Mapping():
            return {key: _plain(item) for key, item in value.items() if item is not None}
        case list() | tuple() | range():
            return [_plain(item) for item in value]
        case np.generic() | np.ndarray():
            return value.tolist()
        case os.PathLike():
            return os.fspath(value)
    return as_typed(value)
