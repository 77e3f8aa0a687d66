"""A sweep of one control, as the keys that `lagado run` would take."""

import re
from collections.abc import Mapping
from typing import Any

from lagado.dashboard import caps
from lagado.dashboard.forms import groups
from lagado.dashboard.forms.controls import THOUSANDS, Control, SweepPreset, by_key
from lagado.dashboard.forms.editing import with_value
from lagado.dashboard.forms.interventions import in_words
from lagado.dashboard.keys import Keys, without
from lagado.dashboard.runs.society import SocietyRun
from lagado.errors import InputError, located, quoted

# Where a sweep can stand in a table: the kind of table, its key, and the name of the control.
_IN_TABLES = (("group", "count", "size"), ("group", "share", "size"), ("event", "step", "step"))


def sweepable(run: SocietyRun, controls: Mapping[str, Control]) -> dict[str, Control]:
    """Those of the controls that can be swept, and the step of each event."""
    steps = SweepPreset(", ".join(map(str, sorted({run.length * part // 6 for part in range(7)}))))
    events = [
        Control(f"event.{at}.step", f"Step of “{in_words(event)}”", "", "whole", sweep=steps)
        for at, event in enumerate(run.scenario.event)
    ]
    overridden = ("agents", "network") if "agent" in run.keys else ()
    offered = [control for key, control in controls.items() if control.sweep.values and key not in overridden]
    return by_key(*offered, *events)


def values_of(control: Control, text: str) -> list[float | str]:
    """Values are parted by commas or spaces. Where there are spaces, 1,000 is one number."""
    text = text.strip(" ,;")
    for label in sorted(control.choices, key=len, reverse=True):  # A label may hold commas and spaces.
        if control.sweep.pattern == "x" and " " not in (value := control.choices[label]):
            text = re.sub(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", value, text)
    words = re.split(r"[,;]*\s[\s,;]*|;" if re.search(r"[\s;]", text) else ",", text)
    caps.require_at_most(len(words), caps.SWEEP_VALUES, "values")
    for word in words:
        if re.match(r"0\d", word) or ("," in word and not THOUSANDS.fullmatch(word)):
            raise InputError(
                f"{quoted(word)} can be read in two ways. "
                "Put a space after each value, and write decimals with a point."
            )
    if len(words) < 2:
        raise InputError(f"give two values or more, such as {control.sweep.values}.")
    values = [control.read(word.replace(",", "")) for word in words]
    if len(set(values)) < len(values):
        raise InputError("a value is given twice. Remove one.")
    return values


def filled(control: Control, value: float | str) -> float | str:
    pattern = control.sweep.pattern
    return value if pattern == "x" else pattern.replace("x", str(value))


def with_swept_value(keys: Keys, control: Control, value: float | str) -> Keys:
    if control.key.startswith("group."):
        return groups.sized_by(keys, int(control.key.split(".")[1]), value)
    return with_value(keys, control.key, filled(control, value))


def sweep_keys(keys: Keys, control: Control, text: str) -> Keys:
    """They hold nothing of the swept key's present value, so a sweep outlives a change to it."""
    values, keys = values_of(control, text), without(keys, "trial")
    if "." in control.key:
        name = "size" if control.key.startswith("group.") else "when"
        return with_swept_value(keys, control, f"{{{name}}}") | {"sweep": {name: values}}
    for value in values:
        with located(f"with {quoted(value)}"):
            caps.check_counts({control.key: value})
    return without(keys, control.key) | {"sweep": {control.key: [filled(control, value) for value in values]}}


def taken_apart(keys: Keys) -> tuple[Keys, str, list[Any]]:
    """Undo `sweep_keys`: the keys at the sweep's first value, the swept control's key, and its values."""
    match list(keys["sweep"].items()) if isinstance(keys["sweep"], dict) else None:
        case [(name, [first, *_] as values)]:
            keys = without(keys, "sweep")
        case _:
            raise InputError("it is not one list of values.")
    for kind, inner, control in _IN_TABLES:
        for at, table in enumerate(keys[kind] if isinstance(keys.get(kind), list) else ()):
            if name in ("size", "when") and isinstance(table, dict) and table.get(inner) == f"{{{name}}}":
                return with_value(keys, f"{kind}.{at}.{inner}", first), f"{kind}.{at}.{control}", values
    if "." in name:
        raise InputError(f"{quoted(name)} is not a key.")
    return keys | {name: first}, name, values


def as_typed(control: Control, values: list[Any]) -> str:
    """What to type for a sweep of these values."""
    before, _, after = control.sweep.pattern.partition("x")
    text = ", ".join(str(value).removeprefix(before).removesuffix(after) for value in values)
    if [filled(control, value) for value in values_of(control, text)] != values:
        raise InputError("its values are not of the form that the page sweeps.")
    return text
