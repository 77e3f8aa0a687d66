"""Match the parameters that a scenario gives, or names in notation, with the classes that declare them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lagado.arrays import Array
from lagado.errors import InputError, located
from lagado.scenario.checking.membership import Agents, Membership
from lagado.scenario.classes import (
    AGENT_CLASSES,
    READY_MADE,
    Declaration,
    agent_parameters_of,
    is_unknown,
    parameters_of,
    refuse_two_meanings,
    resolved,
    unknown_class,
)
from lagado.scenario.events import AGENT_VALUES, Selection
from lagado.scenario.keys import AGENT_KEYS, AGENT_NUMBERS, Key
from lagado.scenario.networks.recipes import DrawnNetwork
from lagado.scenario.networks.roster import AGENT_COLUMNS, Column
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.schema import Scenario
from lagado.scenario.values import as_typed

# For each place where a class's parameter is given, such as "group 1: tolerance": why its agents cannot take
# it, or None if they can.
ParameterFaults = dict[str, str | None]
_BUILT_IN = {*AGENT_COLUMNS, *AGENT_VALUES}  # the keys that are no class's parameter


def with_classes(scenario: Scenario) -> Scenario:
    """Put the user's classes in place of their names, so that the scenario can be sent to a worker."""
    if all(resolved(value) is value for value in scenario.agent_classes):
        return scenario
    groups = tuple(
        group.model_copy(update={"agent_class": resolved(group.agent_class)})
        if "agent_class" in group.model_fields_set
        else group
        for group in scenario.group
    )
    scenario = scenario.model_copy(update={"agent_class": resolved(scenario.agent_class), "group": groups})
    if scenario.roster and (column := scenario.roster.agent_columns.get("agent_class")):
        column = Column(tuple(map(resolved, column.values)), column.codes)
        return _with_columns(scenario, agent_columns=scenario.roster.agent_columns | {"agent_class": column})
    return scenario


def _with_columns(scenario: Scenario, **columns: Any) -> Scenario:
    assert scenario.roster
    network, roster = scenario.network, replace(scenario.roster, **columns)
    network = replace(network, sample=roster) if isinstance(network, DrawnNetwork) else roster
    return scenario.model_copy(update={"network": network})


def with_parameters(scenario: Scenario, faults: ParameterFaults) -> Scenario:
    """Check each parameter's range. Leave out any that none of its agents has, and say so in `faults`."""
    refuse_two_meanings(scenario.agent_classes)
    members = Membership(scenario)

    def parsed(place: str, values: Mapping[str, Any], classes: list[str | type]) -> dict[str, Any]:
        kept = dict(values)
        for name in [name for name in values if name not in _BUILT_IN]:
            with located(place + name):
                kept[name] = _checked(name, values[name], classes)
                faults[place + name] = None if kept[name] else _not_declared(name, classes)
        return {name: value for name, value in kept.items() if value is not None}

    def classes_of(selection: Selection) -> list[str | type]:
        picked = members.picked(selection)
        return [*members.by_class(picked)] or [of_groups[index] for index in picked]

    if scenario.parameters:
        scenario = scenario.with_own_parameters(parsed("", scenario.parameters, scenario.agent_classes))
    groups, of_groups = list(scenario.group), scenario.values_of("agent_class")
    for index, group in enumerate(groups):
        if group.parameters:
            classes = [of_groups[index], *members.by_class({index: members.everyone[index]})]
            groups[index] = group.with_own_parameters(
                parsed(f"group {index + 1}: ", group.parameters, classes)
            )
    events = []
    for number, event in enumerate(scenario.event, 1):
        place = f"event {number}: "
        if join := event.join:
            values = parsed(f"{place}join: ", join.values, [scenario.value_for(join, "agent_class")])
            event = replace(event, join=replace(join, values=values))
        if not _BUILT_IN.issuperset(event.agent_values | event.link_values):
            agent_values = parsed(place, event.agent_values, classes_of(event.who))
            link_values = parsed(place, event.link_values, classes_of(event.target))
            event = replace(event, agent_values=agent_values, link_values=link_values)
            event = event if event.changes_agents else replace(event, who=None)
            event = event if event.changes_links else replace(event, source=None, target=None)
        if event.does_something:
            events.append(event)
    if groups or scenario.event:
        scenario = scenario.model_copy(update={"group": tuple(groups), "event": tuple(events)})
    if not (roster := scenario.roster) or _BUILT_IN.issuperset(roster.agent_columns | roster.link_columns):
        return scenario
    return _with_columns(
        scenario,
        agent_columns=_checked_columns(
            "agent", roster.agent_columns, np.arange(len(roster.names)), members, faults
        ),
        link_columns=_checked_columns("link", roster.link_columns, roster.listeners, members, faults),
    )


def _checked(name: str, value: object, classes: Iterable[str | type]) -> Distribution | None:
    """The value, which must suit every one of the classes that declares it. None if none does."""
    checked = None
    for declared in map(parameters_of, classes):
        if name in declared:
            checked = declared[name].parse(value if checked is None else checked)
    return checked


def _checked_columns(
    heading: str, columns: dict[str, Column], holders: Array, members: Membership, faults: ParameterFaults
) -> dict[str, Column]:
    """Of [[agent]] or [[link]] tables. `holders` has the agent whose class decides, for each row."""
    checked = dict(columns)
    for name in [name for name in columns if name not in _BUILT_IN]:
        column = columns[name]
        values, rows = list(column.values), np.full(len(holders), -1)
        for cls, agents in members.by_class().items():
            declaration, held = parameters_of(cls).get(name), agents[holders]
            if declaration and (heading == "agent" or declaration.owner != "agent"):
                rows[held] = np.flatnonzero(held)
                codes, firsts = np.unique(np.where(held, column.codes, -1), return_index=True)
                for code, row in zip(codes[codes >= 0], firsts[codes >= 0], strict=True):
                    with located(f"{heading} {row + 1}: {name}"):
                        values[code] = declaration.parse(values[code])
        for row in np.flatnonzero((column.codes >= 0) & (rows >= 0)).tolist():
            faults[f"{heading} {row + 1}: {name}"] = None
        for row in np.flatnonzero((column.codes >= 0) & (rows < 0))[:1]:
            classes = [*members.by_class(members.among(np.arange(members.count) == holders[row]))]
            faults[f"{heading} {row + 1}: {name}"] = _not_declared(name, classes)
        checked[name] = Column(tuple(values), column.codes).take(rows)
    return {name: column for name, column in checked.items() if column.values}


def _not_declared(name: str, classes: Sequence[str | type]) -> str:
    for cls in filter(is_unknown, classes):
        raise unknown_class(cls)  # The parameter may well be hers.
    owners = [key for key in (*READY_MADE, *AGENT_CLASSES) if name in parameters_of(resolved(key))]
    hint = f"Set agent_class to {owners[-1]}, or remove this key." if owners else "Remove this key."
    return f"it is not a parameter of {' or '.join(dict.fromkeys(map(as_typed, classes)))}. {hint}"


def check_own_values(scenario: Scenario) -> None:
    """Whoever takes a value that names a class's parameter must have that parameter."""
    members = Membership(scenario)
    for place, key, value, agents in _values_naming_parameters(members):
        for cls in members.by_class(agents):
            if (key in _BUILT_IN or key in parameters_of(cls)) and (name := _lacked_by(cls, value)):
                raise InputError(
                    f"{place}{key}: it names {name}, which is not a parameter of {as_typed(cls)}. "
                    "Give this value only to agents whose class declares it."
                )
    for cls in scenario.agent_classes:
        for key, declaration in parameters_of(cls).items():
            if name := _lacked_by(cls, declaration.default):
                raise InputError(
                    f"{as_typed(cls)}: {key}: its default names {name}, which she does not have."
                )


def _lacked_by(cls: str | type, value: Distribution) -> str | None:
    return min(value.own_keys.difference(AGENT_NUMBERS, agent_parameters_of(cls)), default=None)


def _values_naming_parameters(members: Membership) -> Iterator[tuple[str, str, Distribution, Agents]]:
    """Each with its place, its key, and the agents whose parameter it would read."""
    scenario, roster = members.scenario, members.scenario.roster
    entries: dict[str, Key | Declaration] = {**AGENT_KEYS, **AGENT_VALUES, **scenario.declarations}

    def names_one(value: object) -> bool:
        return isinstance(value, Distribution) and not value.own_keys.issubset(AGENT_NUMBERS)

    given = scenario.model_fields_set.union(*(group.model_fields_set for group in scenario.group))
    for key in (key for key in (*AGENT_KEYS, *scenario.parameter_names) if key in given):
        for group, value in enumerate(scenario.values_of(key)):
            if names_one(value):
                yield "", key, value, {group: members.everyone[group] & ~members.has_own(key)}
    for key, column in members.columns.items():
        for code in (code for code in column.notated if names_one(column.values[code])):
            yield "agent: ", key, column.values[code], members.among(column.codes == code)
    if roster:
        for key, column in roster.link_columns.items():
            owners = roster.speakers if entries[key].owner == "speaker" else roster.listeners
            for code in (code for code in column.notated if names_one(column.values[code])):
                mask = np.isin(np.arange(members.count), owners[column.codes == code])
                yield "link: ", key, column.values[code], members.among(mask)
    for number, event in enumerate(scenario.event, 1):
        for key, value in (event.agent_values | event.link_values).items():
            if names_one(value):
                picks = {"agent": event.who, "speaker": event.source, "listener": event.target}
                yield f"event {number}: ", key, value, members.picked(picks[entries[key].owner])
