"""The form for groups. Each of its controls has a key such as "group.0.threshold"."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace

from lagado.dashboard import caps
from lagado.dashboard.forms.controls import Control, SweepPreset, whole_number
from lagado.dashboard.runs import Keys, without
from lagado.errors import InputError, quoted
from lagado.scenario.events import SELECTORS

PRESETS: dict[str, Keys] = {
    "A group of your own": {"name": "group", "share": 0.2},
    "Liars": {"name": "liars", "share": 0.2, "agent_class": "MisleadingSpeaker"},
    "Experts": {"name": "experts", "share": 0.1, "inquiry_accuracy": 0.9, "inquiry_trust": 0.9},
}
_PLACEMENTS = {"Anyone": "random", "The first": "first", "Those with most listeners": "hubs"}
_SIZES = ("count", "share")


def controls(keys: Keys, agent_controls: Mapping[str, Control]) -> Iterable[Control]:
    """For each group: its name, size and placement, then all `agent_controls`, whether it differs or not."""
    for at, group in enumerate(keys.get("group", ())):
        sizes = "1, 2, 4, 6, 8, 10" if "count" in group else "0, 0.1, 0.2, 0.3, 0.4, 0.5"
        label = f"{'Number' if 'count' in group else 'Share'} of {group['name']}"
        yield Control(f"group.{at}.name", "Name", "", "notation")
        yield Control(
            f"group.{at}.size",
            "How many",
            "A number, or a share such as 20%.",
            "whole" if "count" in group else "number",
            sweep=SweepPreset(sizes, label=label),
        )
        yield Control(f"group.{at}.placement", "Who they are", "", "choice", _PLACEMENTS)
        for key, control in agent_controls.items():
            yield replace(control, key=f"group.{at}.{key}", help="", basic=False, sweep=SweepPreset())


def text_of(keys: Keys, key: str) -> str:
    """Empty for a key in which the group does not differ."""
    _, number, name = key.split(".")
    group = keys["group"][int(number)]
    if name == "size":
        return f"{100 * group['share']:.10g}%" if "share" in group else str(group.get("count", ""))
    return str(group.get(name, "random" if name == "placement" else ""))


def edited(keys: Keys, control: Control, text: str) -> Keys:
    _, number, name = control.key.split(".")
    at, text = int(number), text.strip()
    group = keys["group"][at]
    if name == "name":
        return _renamed(_replaced(keys, at, group | {"name": text}), group["name"], text)
    if name == "size":
        size = _size(text) if text else {}
        caps.require_at_most(size.get("count", 0), caps.AGENTS, "agents")
        return _replaced(keys, at, without(group, *_SIZES) | size)
    return _replaced(keys, at, group | {name: control.read(text)} if text else without(group, name))


def _size(text: str) -> Keys:
    try:
        if text.endswith("%"):
            return {"share": round(float(text[:-1]) / 100, 12)}
        return {"share": float(text)} if text.startswith(("0.", ".")) else {"count": whole_number(text)}
    except ValueError:
        raise InputError(
            f"expected a number such as 5, or a share such as 20%, but got {quoted(text)}."
        ) from None


def sized_by(keys: Keys, at: int, value: float | str) -> Keys:
    """With `value` as the group's count if it has one, and otherwise as its share."""
    group = keys["group"][at]
    return _replaced(keys, at, group | {"count" if "count" in group else "share": value})


def _replaced(keys: Keys, at: int, *groups: Keys) -> Keys:
    return keys | {"group": [*keys["group"][:at], *groups, *keys["group"][at + 1 :]]}


def _renamed(keys: Keys, old: str, new: str) -> Keys:
    """Named agents and events follow their group."""
    return keys | {
        kind: [table | {name: new for name in names if table.get(name) == old} for table in keys[kind]]
        for kind, names in (("agent", ["group"]), ("event", SELECTORS))
        if kind in keys
    }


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
    name, keys = keys["group"][at]["name"], _replaced(keys, at)
    if "agent" not in keys:
        return keys
    return keys | {
        "agent": [without(her, "group") if her.get("group") == name else her for her in keys["agent"]]
    }


def with_members(keys: Keys, names: Iterable[str]) -> Keys:
    """The groups of these names, new or old, get just the members that a table of agents gives them."""
    groups = {group["name"]: group for group in keys.get("group", ())}
    named = {name: without(groups.get(name, {"name": name}), *_SIZES, "placement") for name in names}
    return keys | {"group": list((groups | named).values())}


def counted_instead_of_named(keys: Keys) -> Keys:
    """Each group keeps its size when the agents that were named as its members go."""
    members = [her.get("group") for her in keys.get("agent", ())]
    return keys | {
        "group": [
            group if group.keys() & _SIZES else group | {"count": members.count(group["name"])}
            for group in keys.get("group", ())
        ]
    }
