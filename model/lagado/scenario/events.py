"""Events: changes to some agents or links, made as a step begins."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.classes import parameter_parsers
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS, parsers_of
from lagado.scenario.notation.distributions import Distribution, in_draw_order
from lagado.scenario.notes import label_text
from lagado.scenario.values import parse_name

# Everyone, a group's or an agent's name, or several agents' names.
Selection = str | tuple[str, ...] | None

# What an event can set for an agent, beside her class's parameters.
AGENT_VALUES = {"credence": AGENT_KEYS["starting_belief"]} | {
    name: key
    for name, key in AGENT_KEYS.items()
    if key.owner == "agent" and key.form in ("number", "trust") and name != "starting_belief"
}
SELECTORS = ("who", "source", "target")
EVENT_KEYS = ("step", *SELECTORS, "cut", "connect", *AGENT_VALUES, *LINK_KEYS)


@dataclass(frozen=True)
class Event:
    """`agent_values` is in the order in which to draw them: each comes after any other that it names."""

    step: int
    who: Selection = None
    source: Selection = None
    target: Selection = None
    cut: bool = False
    connect: bool = False
    agent_values: dict[str, Distribution] = field(default_factory=dict)
    link_values: dict[str, Distribution] = field(default_factory=dict)

    @property
    def changes_links(self) -> bool:
        return self.cut or self.connect or bool(self.link_values)

    def to_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"step": self.step}
        for key in (*SELECTORS, "cut", "connect"):
            if value := getattr(self, key):
                keys[key] = list(value) if isinstance(value, tuple) else value
        return keys | {key: value.as_typed for key, value in (self.agent_values | self.link_values).items()}

    def describe(self) -> str:
        """A few words for a figure or a timeline, without the step."""
        parts = [f"{_named(self.who)}: {_settings(self.agent_values)}"] if self.agent_values else []
        links = f"{_named(self.source)} → {_named(self.target)}"
        if self.cut or self.connect:
            parts.append(f"{'cut' if self.cut else 'connect'} {links}")
        elif self.link_values:
            parts.append(f"{links}: {_settings(self.link_values)}")
        return "; ".join(parts)


def _named(selection: Selection) -> str:
    if isinstance(selection, tuple):
        return ", ".join(selection) if len(selection) <= 3 else f"{len(selection):,} agents"
    return selection or "everyone"


def _settings(values: Mapping[str, Distribution]) -> str:
    return ", ".join(f"{key} = {label_text(value.as_typed)}" for key, value in values.items())


def parse_event(table: object) -> Event:
    """Check an [[event]] table by itself. The scenario checks its step and its names."""
    if isinstance(table, Event):
        return table
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table headed [[event]], or in Python a dict, but got {quoted(table)}.")
    agent_parsers = parsers_of(AGENT_VALUES) | parameter_parsers()
    parsers: dict[str, Callable[[Any], Any]] = {
        "step": _parse_step,
        **dict.fromkeys(SELECTORS, _parse_selection),
        **dict.fromkeys(("cut", "connect"), _parse_switch),
        **agent_parsers,
        **parsers_of(LINK_KEYS),
    }
    keys = {}
    for key, value in table.items():
        if key not in parsers:
            hint = "Set credence instead." if key == "starting_belief" else suggestion(key, parsers)
            raise InputError(
                f"an event cannot set {quoted(key)}. {hint} "
                "Keys for the whole scenario go above the first table."
            )
        with located(key):
            keys[key] = parsers[key](value)
    if "step" not in keys:
        raise InputError("step: it is missing. Give the first step that should show the change.")
    # A value that names its own key means the value that she had before, so it is no circle.
    names = {key: keys[key].own_keys - {key} for key in agent_parsers if key in keys}
    agent_values = {key: keys.pop(key) for key in in_draw_order(names)}
    link_values = {key: keys.pop(key) for key in LINK_KEYS if key in keys}
    event = Event(**keys, agent_values=agent_values, link_values=link_values)
    _check_meaning(event)
    return event


def _check_meaning(event: Event) -> None:
    picks_links = event.source is not None or event.target is not None
    if not (event.agent_values or event.changes_links):
        raise InputError("it does nothing. Give it a value to set, or cut = true, or connect = true.")
    if event.cut and (event.connect or event.link_values):
        raise InputError("cut = true leaves no links to connect or set. Make two events of it.")
    if event.who is not None and event.changes_links and not (picks_links and event.agent_values):
        raise InputError("who picks agents, but this changes links. Pick those by source and target.")
    if picks_links and event.agent_values and not (event.who is not None and event.changes_links):
        raise InputError(
            f"source and target pick links, but {next(iter(event.agent_values))} belongs to agents. "
            "Pick those by who."
        )


def _parse_step(value: Any) -> int:
    if not isinstance(value, bool) and isinstance(value, numbers.Real) and value in range(limits.STEPS + 1):
        return int(float(value))
    raise InputError(f"expected a whole number from 0 to {limits.STEPS:,}, but got {quoted(value)}.")


def _parse_switch(value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise InputError(f"expected true or false, but got {quoted(value)}.")


def _parse_selection(value: object) -> Selection:
    if value is None:
        return None
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return parse_name(value)
    if names := tuple(dict.fromkeys(map(parse_name, value))):
        return names
    raise InputError("the list names nobody. Add a name, or leave the key out to pick everyone.")
