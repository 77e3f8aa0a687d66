"""What makes side B of side A.

Each key that differs has B's value, or None if B lacks it. For a list of tables that value is
{"edits": [[which, values], …]}. `which` picks one of A's tables, and is None for a table that B adds.
`values` are the differences within it, and None if B removes it. So A's later changes reach the rest.
"""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from lagado.dashboard.forms import groups
from lagado.dashboard.forms.editing import without_fixed_network
from lagado.dashboard.forms.tables import renamed
from lagado.dashboard.keys import Keys, without
from lagado.errors import quoted

LUCK = ("seed", "trial")  # The sides share these.
# The keys that say which table is which. An event is known by all of its keys.
_IDENTITIES = {"group": ("name",), "agent": ("name",), "link": ("source", "target"), "event": ()}


class _Edits(BaseModel):
    edits: list[tuple[Keys | None, Keys | None]]


def between(a: Keys, b: Keys) -> Keys:
    changes = _changed_values(without(a, *LUCK), without(b, *LUCK))
    ours, theirs = ({her["name"] for her in keys.get("agent", ())} for keys in (a, b))
    same_people = ours and 2 * len(ours & theirs) >= max(len(ours), len(theirs))
    for key in changes.keys() & (_IDENTITIES if same_people else ("group", "event")):
        edits = {"edits": [*_edits(key, a.get(key, []), b.get(key, []))]}
        # Edits cannot reorder tables, and order matters for all but links.
        if key == "link" or _edited(key, a.get(key, []), edits, {}) == b.get(key, []):
            changes[key] = edits
    if theirs and not same_people:
        changes |= {key: b.get(key) for key in ("agent", "link", "direction")}
    elif ours and not theirs:
        changes["network"] = b["network"]
    return changes


def applied(a: Keys, changes: Keys) -> tuple[Keys, dict[str, str]]:
    """B's keys, and for each key with an edit that finds no table in A, the reason."""
    if "agent" in a and changes.get("agent", ()) is None:
        a = without_fixed_network(a)
    if isinstance(changes.get("agent"), list):
        a = without(a, "agents", "network")
    missing: dict[str, str] = {}
    keys = a | {
        key: _edited(key, a.get(key, []), value, missing) or None if _is_edits(key, value) else value
        for key, value in changes.items()
    }
    if _is_edits("group", changes.get("group")) and "agent" not in changes:
        for which, values in changes["group"]["edits"]:
            if which and (values is None or _sets_a_size(values)):  # That overrides the members that A names.
                keys = groups.without_members(keys, which.get("name"))
    return {key: value for key, value in keys.items() if value is not None}, missing


def following(changes: Keys, old: Keys, new: Keys) -> Keys:
    """The same differences after A has gone from `old` to `new`, in which a table may have a new identity."""
    if "agent" in new and "agent" not in old and (changes.get("agents") or changes.get("network")):
        changes = {"network": old["network"], "agent": None} | changes  # B's own network is not A's drawing.
    for key in ("group", "agent", "event"):
        before, after = ([_identity(key, table) for table in keys.get(key, ())] for keys in (old, new))
        moved = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
        if len(before) == len(after) and len(moved) == 1:
            return {name: _moved(name, value, key, *moved[0]) for name, value in changes.items()}
    return changes


def _moved(key: str, value: Any, moved_key: str, old: Keys, new: Keys) -> Any:
    def follow(table: Keys | None) -> Keys | None:
        if moved_key == "event" or table is None:
            return new if table == old else table
        return renamed(key, table, moved_key, old["name"], new["name"])

    return {"edits": [[*map(follow, edit)] for edit in value["edits"]]} if _is_edits(key, value) else value


def _is_edits(key: str, value: Any) -> bool:
    """Links that are damaged, or were made by hand, may hold anything."""
    if key not in _IDENTITIES or not isinstance(value, dict):
        return False
    try:
        return bool(_Edits.model_validate(value))
    except ValidationError:
        return False


def _changed_values(a: Keys, b: Keys) -> Keys:
    return {key: b.get(key) for key in a | b if b.get(key) != a.get(key)}


def _identity(key: str, table: Keys) -> Keys:
    return {name: table.get(name) for name in _IDENTITIES[key] or table}


def _by_identity(key: str, tables: list[Keys]) -> dict[str, Keys]:
    return {json.dumps(_identity(key, table), sort_keys=True): table for table in tables}


def _edits(key: str, a: list[Keys], b: list[Keys]) -> Iterator[list[Keys | None]]:
    ours, theirs = _by_identity(key, a), _by_identity(key, b)
    # A table that has kept its place and all but one value is the same table, such as an agent renamed.
    for one, other in list(zip(ours, theirs, strict=False)):
        if one not in theirs and other not in ours and len(_changed_values(ours[one], theirs[other])) == 1:
            theirs[one] = theirs.pop(other)
    for name, table in ours.items():
        if name not in theirs or theirs[name] != table:
            yield [_identity(key, table), _changed_values(table, theirs[name]) if name in theirs else None]
    yield from ([None, table] for name, table in theirs.items() if name not in ours)


def _edited(key: str, tables: list[Keys], value: Keys, missing: dict[str, str]) -> list[Keys]:
    found = _by_identity(key, tables)
    for which, values in value["edits"]:
        (name,) = _by_identity(key, [which or values or {}])
        if values is None:
            found.pop(name, None)
        elif which and name not in found:
            label = " → ".join(quoted(which.get(part)) for part in _IDENTITIES[key])
            missing[key] = f"A has no {key} {label or 'like the one that B changes'}."
        else:
            own = without(found.get(name, {}), *groups.SIZES) if _sets_a_size(values) else found.get(name, {})
            found[name] = {part: each for part, each in (own | values).items() if each is not None}
    return [*found.values()]


def _sets_a_size(values: Keys) -> bool:
    return any(values.get(size) is not None for size in groups.SIZES)
