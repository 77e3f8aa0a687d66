"""Events: changes to the agents, the links or the question, made as a step begins."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import numpy as np

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.classes import LINK_PARAMETERS, Declaration, parameter_parsers, resolved
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS
from lagado.scenario.networks.roster import AGENT_COLUMNS
from lagado.scenario.notation.distributions import Distribution, in_draw_order
from lagado.scenario.notes import label_text
from lagado.scenario.values import as_typed, parse_name

# Everyone, a group's or an agent's name, or several agents' names.
Selection = str | tuple[str, ...] | None

# What an event can set for an agent, beside her class's parameters.
AGENT_VALUES = {"credence": AGENT_KEYS["starting_belief"]} | {
    name: key
    for name, key in AGENT_KEYS.items()
    if key.owner == "agent" and key.form in ("number", "trust") and name != "starting_belief"
}
SELECTORS = ("who", "source", "target")
_SWITCHES = ("reveal", "new_question", "cut", "connect", "leave")
# No parameter may have these names. It may have those of an event's other keys.
EVENT_KEYS = ("step", *SELECTORS, "cut", "connect", *AGENT_VALUES, *LINK_KEYS)


@dataclass(frozen=True)
class Newcomer:
    """An agent who joins, with the keys of her own that an [[agent]] table could give."""

    name: str | int
    values: dict[str, Any]

    def to_keys(self) -> dict[str, Any]:
        return {"name": self.name} | {key: as_typed(value) for key, value in self.values.items()}


@dataclass(frozen=True)
class Event:
    """`agent_values` is in the order in which to draw them: each comes after any other that it names."""

    step: int
    every: int = 0  # if it happens only once
    who: Selection = None
    source: Selection = None
    target: Selection = None
    join: Newcomer | None = None
    reveal: bool = False
    new_question: bool = False
    base_rate: float | None = None  # of that question alone
    cut: bool = False
    connect: bool = False
    leave: bool = False
    agent_values: dict[str, Distribution] = field(default_factory=dict)
    link_values: dict[str, Distribution] = field(default_factory=dict)

    @property
    def changes_agents(self) -> bool:
        """Whether it does anything to those whom `who` picks."""
        return self.reveal or self.leave or bool(self.agent_values)

    @property
    def changes_links(self) -> bool:
        return self.cut or self.connect or bool(self.link_values)

    @property
    def does_something(self) -> bool:
        return self.changes_agents or self.changes_links or self.new_question or self.join is not None

    def occurrences(self, steps: int) -> range:
        """The steps at which it happens, in a run of so many."""
        return range(self.step, steps + 1, self.every) if self.every else range(self.step, self.step + 1)

    def to_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"step": self.step}
        for key in ("every", *SELECTORS, *_SWITCHES):
            if value := getattr(self, key):
                keys[key] = list(value) if isinstance(value, tuple) else value
        if self.base_rate is not None:
            keys["base_rate"] = self.base_rate
        if self.join:
            keys["join"] = self.join.to_keys()
        return keys | {key: value.as_typed for key, value in (self.agent_values | self.link_values).items()}

    def describe(self) -> str:
        """A few words for a figure or a timeline, without the step."""
        who, links = _named(self.who), f"{_named(self.source)} → {_named(self.target)}"
        parts = [
            self.join and f"{self.join.name} joins",
            self.reveal and ("answer revealed" if self.who is None else f"answer revealed to {who}"),
            self.new_question
            and "new question" + ("" if self.base_rate is None else f", base_rate = {self.base_rate:g}"),
            self.agent_values and f"{who}: {_settings(self.agent_values)}",
            self.cut and f"cut {links}",
            self.connect and f"connect {links}",
            self.link_values and not self.connect and f"{links}: {_settings(self.link_values)}",
            self.leave and f"remove {who}",
        ]
        words = "; ".join(str(part) for part in parts if part)
        if self.every:
            return f"{words} (every {'step' if self.every == 1 else f'{self.every:,} steps'})"
        return words


def names_in(selection: Selection) -> tuple[str, ...]:
    return (selection,) if isinstance(selection, str) else selection or ()


def _named(selection: Selection) -> str:
    if isinstance(selection, tuple):
        return ", ".join(selection) if len(selection) <= 3 else f"{len(selection):,} agents"
    return selection or "everyone"


def _settings(values: Mapping[str, Distribution]) -> str:
    return ", ".join(f"{key} = {label_text(value.as_typed)}" for key, value in values.items())


def parse_event(table: object, declared: Mapping[str, Declaration]) -> Event:
    """Check an [[event]] table, given the parameters of the scenario's classes."""
    if isinstance(table, Event):
        return table
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table headed [[event]], or in Python a dict, but got {quoted(table)}.")
    agent_values, link_values, others = {}, {}, {}
    parameters = parameter_parsers()
    for key, value in table.items():
        if key not in (*_OWN_PARSERS, *AGENT_VALUES, *LINK_KEYS, *parameters):
            known = [*_OWN_PARSERS, *AGENT_VALUES, *parameters, *LINK_KEYS]
            hint = "Set credence instead." if key == "starting_belief" else suggestion(key, known)
            raise InputError(
                f"an event cannot set {quoted(key)}. {hint} "
                "Keys for the whole scenario go above the first table."
            )
        with located(key):
            if key in AGENT_VALUES:
                agent_values[key] = AGENT_VALUES[key].parse(value)
            elif key in LINK_KEYS:
                link_values[key] = LINK_KEYS[key].parse(value)
            elif key in parameters and _means_parameter(key, value, declared):
                of_links = declared[key].owner != "agent" if key in declared else key in LINK_PARAMETERS
                (link_values if of_links else agent_values)[key] = parameters[key](value)
            else:
                others[key] = _OWN_PARSERS[key](value)
    if "step" not in others:
        raise InputError("step: it is missing. Give the first step that should show the change.")
    # A value that names its own key means the value that she had before, so it is no circle.
    order = (*AGENT_VALUES, *LINK_KEYS, *parameters)
    names = {key: agent_values[key].own_keys - {key} for key in order if key in agent_values}
    event = Event(
        **others,
        agent_values={key: agent_values[key] for key in in_draw_order(names)},
        link_values={key: link_values[key] for key in order if key in link_values},
    )
    _check_meaning(event)
    return event


def _means_parameter(key: str, value: object, declared: Mapping[str, Declaration]) -> bool:
    """A class's parameter may have the name of one of the newer keys of events, and then keeps it."""
    if key == "every":
        return key in declared
    return key not in _OWN_PARSERS or not isinstance(value, bool | np.bool_ | Mapping)


def refuse_two_meanings_of_every(events: Iterable[Event]) -> None:
    """For the events of all the cells of a sweep."""
    meanings = {(event.every > 0, "every" in event.agent_values | event.link_values) for event in events}
    if {(True, False), (False, True)} <= meanings:
        raise InputError(
            "event: every would set a parameter in some cells, and repeat the event in others. "
            "Rename the parameter."
        )


def _check_meaning(event: Event) -> None:
    picks_links = event.source is not None or event.target is not None
    if not event.does_something:
        raise InputError(
            "it does nothing. Give it a value to set, a newcomer as join, or one of "
            f"{', '.join(_SWITCHES)} as true."
        )
    if event.base_rate is not None and not event.new_question:
        raise InputError("base_rate is for a new question. Add new_question = true, or remove it.")
    if event.every and event.join:
        raise InputError("every: a newcomer can join only once. Give each an event of her own.")
    if event.cut and (event.connect or event.link_values):
        raise InputError("cut = true leaves no links to connect or set. Make two events of it.")
    if event.who is not None and event.changes_links and not (picks_links and event.changes_agents):
        raise InputError("who picks agents, but this changes links. Pick those by source and target.")
    if event.who is not None and not event.changes_agents:
        reason = "a new question is for everyone" if event.new_question else "join names the newcomer"
        raise InputError(f"who has no effect, since {reason}. Remove it.")
    if picks_links and event.agent_values and not (event.who is not None and event.changes_links):
        raise InputError(
            f"source and target pick links, but {next(iter(event.agent_values))} belongs to agents. "
            "Pick those by who."
        )
    if picks_links and not event.changes_links:
        raise InputError(
            "source and target pick links, but this changes none. Add connect = true, or pick agents by who."
        )
    if event.leave and event.who is None:
        raise InputError("leave = true would remove everyone. Say who leaves, as who = …")


def _parse_steps(value: Any, least: int) -> int:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if is_number and value in range(least, limits.STEPS + 1):
        return int(float(value))
    raise InputError(f"expected a whole number from {least} to {limits.STEPS:,}, but got {quoted(value)}.")


def parse_base_rate(value: Any) -> float:
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 <= cast(float, value) <= 1:
        return float(value)
    raise InputError(f"expected a number from 0 to 1, but got {quoted(value)}.")


def _parse_newcomer(table: Any) -> Newcomer:
    if not isinstance(table, Mapping) or "name" not in table:
        raise InputError(f'expected her name and keys, as in {{name = "Ada"}}, but got {quoted(table)}.')
    parsers = {"name": parse_name} | AGENT_COLUMNS | parameter_parsers()
    values: dict[str, Any] = {}
    for key, value in starting_keys(table).items():
        if key not in parsers:
            raise InputError(f"an agent has no key {quoted(key)}. {suggestion(key, parsers)}")
        with located(key):
            values[key] = parsers[key](value)
    name = values.pop("name")
    if "agent_class" in values:
        values["agent_class"] = resolved(values["agent_class"])
    return Newcomer(name if isinstance(table["name"], str) else int(name), values)


def starting_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    """A newcomer's `starting_belief` may also be given as her `credence`."""
    if "credence" in given and "starting_belief" in given:
        raise InputError("her credence is her starting_belief. Give only one of them.")
    return {"starting_belief" if key == "credence" else key: value for key, value in given.items()}


def _parse_switch(value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise InputError(f"expected true or false, but got {quoted(value)}.")


def _parse_selection(value: object) -> Selection:
    if value is None:
        return None
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return parse_name(value)
    if names := tuple(dict.fromkeys(map(parse_name, value))):
        return names
    raise InputError("the list names nobody. Add a name, or leave the key out to pick everyone.")


_OWN_PARSERS: dict[str, Callable[[Any], Any]] = {
    "step": partial(_parse_steps, least=0),
    "every": partial(_parse_steps, least=1),
    **dict.fromkeys(SELECTORS, _parse_selection),
    **dict.fromkeys(_SWITCHES, _parse_switch),
    "join": _parse_newcomer,
    "base_rate": parse_base_rate,
}
