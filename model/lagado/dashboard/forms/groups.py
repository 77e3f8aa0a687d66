"""The form for groups. Each of its controls has a key such as "group.0.threshold"."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lagado.dashboard import caps
from lagado.dashboard.forms.controls import Control, SweepPreset, whole_number
from lagado.dashboard.forms.tables import require_in_no_event, with_new_name
from lagado.dashboard.keys import Keys, without
from lagado.errors import InputError, quoted

PRESETS: dict[str, Keys] = {
    "A group of your own": {"name": "group", "share": 0.2},
    "Liars": {"name": "liars", "share": 0.2, "agent_class": "MisleadingSpeaker"},
    "Propagandists": {"name": "propagandists", "share": 0.2, "agent_class": "SelectiveSharer"},
    "Experts": {"name": "experts", "share": 0.1, "inquiry_accuracy": 0.9, "inquiry_trust": 0.9},
}
_PLACEMENTS = {"Anyone": "random", "The first": "first", "Those with most listeners": "hubs"}
SIZES = ("count", "share")


def controls(keys: Keys, agent_controls: Mapping[str, Control]) -> Iterable[Control]:
    """For each group: its name, size and placement, then all `agent_controls`, whether it differs or not."""
    for at, group in enumerate(keys.get("group", ())):
        sizes = "1, 2, 4, 6, 8, 10" if _is_counted(keys, at) else "0, 0.1, 0.2, 0.3, 0.4, 0.5"
        label = f"{'Number' if _is_counted(keys, at) else 'Share'} of {group['name']}"
        yield Control(f"group.{at}.name", "Name", "", "notation")
        yield Control(
            f"group.{at}.size",
            "How many",
            "A number, or a share such as 20%.",
            "whole" if _is_counted(keys, at) else "number",
            sweep=SweepPreset(sizes, label=label),
        )
        yield Control(f"group.{at}.placement", "Who they are", "", "choice", _PLACEMENTS)
        for key, control in agent_controls.items():
            yield replace(control, key=f"group.{at}.{key}", help="", basic=False, sweep=SweepPreset())


def _is_counted(keys: Keys, at: int) -> bool:
    return "share" not in keys["group"][at]


def _members(keys: Keys, name: str | None) -> list[int]:
    """The agents whose own tables name this group, or with None, no group."""
    return [at for at, her in enumerate(keys.get("agent") or ()) if her.get("group") == name]


def without_members(keys: Keys, name: str | None) -> Keys:
    """No agent's own table names this group any longer."""
    return _with_members(keys, name, [])


def _with_members(keys: Keys, name: str | None, members: Sequence[int]) -> Keys:
    if not keys.get("agent"):
        return keys
    old, new = set(_members(keys, name)), set(members)
    agents = [without(her, "group") if at in old else her for at, her in enumerate(keys["agent"])]
    return keys | {"agent": [her | {"group": name} if at in new else her for at, her in enumerate(agents)]}


def text_of(keys: Keys, key: str) -> str:
    """Empty for a key in which the group does not differ."""
    _, number, name = key.split(".")
    group = keys["group"][int(number)]
    named = len(_members(keys, group["name"])) if name in ("size", "placement") else 0
    if name == "size" and "share" in group:
        return f"{100 * group['share']:.10g}%" + (f" and {named} by name" if named else "")
    if name == "size":
        return str(group.get("count", 0) + named)
    return str(group.get(name, "random" if name == "placement" and not named else ""))


def edited(keys: Keys, control: Control, text: str) -> Keys:
    _, number, name = control.key.split(".")
    at, text = int(number), text.strip()
    group = keys["group"][at]
    named = _members(keys, group["name"])
    if name == "name":
        return with_new_name(keys, "group", group["name"], text)
    if name == "size":
        return _resized(keys, at, _size(control, text), named)
    if name == "placement" and named:
        keys = sized_by(keys, at, group.get("share", group.get("count", 0) + len(named)))
        group = keys["group"][at]
    return _replaced(keys, at, group | {name: control.read(text)} if text else without(group, name))


def _size(control: Control, text: str) -> Keys:
    if text.endswith("%") or text.startswith(("0.", ".")):
        return {"share": replace(control, takes="number").read(text)}
    try:
        return {"count": whole_number(text)}
    except InputError:
        raise InputError(
            f"expected a number such as 5, or a share such as 20%, but got {quoted(text)}."
        ) from None


def _resized(keys: Keys, at: int, size: Keys, named: list[int]) -> Keys:
    """Members who are named stay, as far as there is room, and any more are named too."""
    group = without(keys["group"][at], *SIZES)
    if not named:
        caps.require_at_most(size.get("count", 0), caps.AGENTS, "agents")
        return _replaced(keys, at, group | size)
    count = size["count"] if "count" in size else int(size["share"] * len(keys["agent"]) + 0.5)
    available = [*named, *_members(keys, None)]
    if count > len(available):
        raise InputError(f"only {len(available):,} agents are in this group or in none.")
    keys = _with_members(keys, group["name"], available[:count])
    return _replaced(keys, at, group if count else group | {"count": 0})


def sized_by(keys: Keys, at: int, value: float | str) -> Keys:
    """With `value` as the group's share if it has one, and otherwise as its count. Nobody is named."""
    group = keys["group"][at]
    size = {"count" if _is_counted(keys, at) else "share": value}
    return _replaced(without_members(keys, group["name"]), at, group | size)


def _replaced(keys: Keys, at: int, *groups: Keys) -> Keys:
    return keys | {"group": [*keys["group"][:at], *groups, *keys["group"][at + 1 :]]}


def added(keys: Keys, preset: Keys) -> Keys:
    groups = keys.get("group", [])
    return keys | {
        "group": [*groups, preset | {"name": unused(preset["name"], (each["name"] for each in groups))}]
    }


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, with a number after it if need be."""
    names = set(taken)
    numbered = (f"{name} {number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in names)


def removed(keys: Keys, at: int) -> Keys:
    require_in_no_event(keys, name := keys["group"][at]["name"])
    return without_members(_replaced(keys, at), name)


def filled_by_name(keys: Keys, names: Iterable[str]) -> Keys:
    """The groups of these names, new or old, get just the members that a table of agents gives them."""
    groups = {group["name"]: group for group in keys.get("group", ())}
    named = {name: without(groups.get(name, {"name": name}), *SIZES, "placement") for name in names}
    return keys | {"group": list((groups | named).values())}


def counted_instead_of_named(keys: Keys) -> Keys:
    """Each group keeps its size when the agents that were named as its members go."""
    members = [her.get("group") for her in keys.get("agent", ())]
    return keys | {
        "group": [
            group if group.keys() & SIZES else group | {"count": members.count(group["name"])}
            for group in keys.get("group", ())
        ]
    }


def with_empty_ones_counted(keys: Keys) -> Keys:
    """A group with no size and no named members must say that it has none."""
    return keys | {
        "group": [
            group if group.keys() & SIZES or _members(keys, group["name"]) else group | {"count": 0}
            for group in keys.get("group", ())
        ]
    }
