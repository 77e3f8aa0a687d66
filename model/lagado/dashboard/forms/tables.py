"""The names by which [[group]], [[agent]], [[link]] and [[event]] tables refer to each other."""

from typing import Any

from lagado.dashboard.keys import Keys
from lagado.errors import InputError, quoted
from lagado.scenario.events import SELECTORS

TABLE_KEYS = ("group", "agent", "link", "event")


def with_new_name(keys: Keys, named: str, old: str, new: str) -> Keys:
    """`named` is "group" or "agent". Everything that refers to it follows."""
    return keys | {
        key: [renamed(key, table, named, old, new) for table in keys[key]]
        for key in TABLE_KEYS
        if key in keys
    }


def renamed(key: str, table: Keys, named: str, old: str, new: str) -> Keys:
    """One of the tables under `key`."""

    def follow(value: Any) -> Any:
        return [*map(follow, value)] if isinstance(value, list) else new if value == old else value

    references = {"group": ("group",), "agent": ("source", "target")}[named]
    places = SELECTORS if key == "event" else ("name",) if key == named else references
    table = table | {place: follow(table[place]) for place in places if place in table}
    if named == "group" and isinstance(newcomer := table.get("join"), dict):
        table["join"] = renamed("agent", newcomer, named, old, new)
    return table


def require_in_no_event(keys: Keys, name: str) -> None:
    for event in keys.get("event", ()):
        if event != renamed("event", event, "group", name, ""):
            raise InputError(
                f"An event at step {event['step']} names {quoted(name)}. Remove it first, with its ×."
            )
