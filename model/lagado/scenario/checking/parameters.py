"""Match the parameters that a scenario gives, or names in notation, with the classes that declare them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lagado.errors import InputError, located
from lagado.scenario.checking.membership import Agents, Membership
from lagado.scenario.classes import AGENT_CLASSES, parameter_parsers, parameters_of, resolved
from lagado.scenario.events import AGENT_VALUES
from lagado.scenario.keys import AGENT_KEYS, AGENT_NUMBERS, LINK_KEYS
from lagado.scenario.networks.recipes import DrawnNetwork
from lagado.scenario.networks.roster import AGENT_COLUMNS, Column
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.schema import Scenario
from lagado.scenario.values import as_typed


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
        return _with_columns(scenario, scenario.roster.agent_columns | {"agent_class": column})
    return scenario


def _with_columns(scenario: Scenario, columns: dict[str, Column]) -> Scenario:
    assert scenario.roster
    network, roster = scenario.network, replace(scenario.roster, agent_columns=columns)
    network = replace(network, sample=roster) if isinstance(network, DrawnNetwork) else roster
    return scenario.model_copy(update={"network": network})


def with_parameters(scenario: Scenario, undeclared: dict[str, str]) -> Scenario:
    """Check each parameter's range. Leave out any that none of its agents has, and say so in `undeclared`."""
    if not parameter_parsers():
        return scenario
    members = Membership(scenario)

    def parsed(place: str, values: Mapping[str, Any], classes: list[str | type]) -> dict[str, Any]:
        kept = {}
        for name, value in values.items():
            with located(place + name):
                if (checked := _checked(name, value, classes)) is not None:
                    kept[name] = checked
                else:
                    undeclared[place + name] = _not_declared(name, classes)
        return kept

    scenario = scenario.with_own_parameters(parsed("", scenario.parameters, scenario.agent_classes))
    groups, of_groups = [], scenario.values_of("agent_class")
    for index, group in enumerate(scenario.group):
        classes = [of_groups[index], *members.classes_of({index: members.everyone[index]})]
        groups.append(group.with_own_parameters(parsed(f"group {index + 1}: ", group.parameters, classes)))
    events = []
    for number, event in enumerate(scenario.event, 1):
        picked = members.picked(event.who)
        classes = members.classes_of(picked) or [of_groups[index] for index in picked]
        given = {key: value for key, value in event.agent_values.items() if key not in AGENT_VALUES}
        kept = parsed(f"event {number}: ", given, classes)
        values = {
            key: value for key, value in (event.agent_values | kept).items() if key in AGENT_VALUES | kept
        }
        if values or event.changes_links:
            events.append(replace(event, agent_values=values, who=event.who if values else None))
    scenario = scenario.model_copy(update={"group": tuple(groups), "event": tuple(events)})
    names = [name for name in members.columns if name not in AGENT_COLUMNS]
    if not names:
        return scenario
    columns = members.columns | {name: _checked_column(name, members, undeclared) for name in names}
    return _with_columns(scenario, {name: column for name, column in columns.items() if column.values})


def _checked(name: str, value: object, classes: Iterable[str | type]) -> Distribution | None:
    """The value, which must suit every one of the classes that declares it. None if none does."""
    checked = None
    for declared in map(parameters_of, classes):
        if name in declared:
            checked = declared[name].parse(value if checked is None else checked)
    return checked


def _checked_column(name: str, members: Membership, undeclared: dict[str, str]) -> Column:
    column = members.columns[name]
    values, rows = list(column.values), np.full(members.count, -1)
    for cls, agents in members.by_class().items():
        if declaration := parameters_of(cls).get(name):
            rows[agents] = np.flatnonzero(agents)
            codes, firsts = np.unique(np.where(agents, column.codes, -1), return_index=True)
            for code, row in zip(codes[codes >= 0], firsts[codes >= 0], strict=True):
                with located(f"agent {row + 1}: {name}"):
                    values[code] = declaration.parse(values[code])
    for row in np.flatnonzero((column.codes >= 0) & (rows < 0))[:1]:
        classes = members.classes_of(members.among(np.arange(members.count) == row))
        undeclared[f"agent {row + 1}: {name}"] = _not_declared(name, classes)
    return Column(tuple(values), column.codes).take(rows)


def _not_declared(name: str, classes: Iterable[str | type]) -> str:
    owners = [key for key, cls in AGENT_CLASSES.items() if name in parameters_of(cls)]
    hint = f"Set agent_class to {owners[-1]}, or remove this key." if owners else "Remove this key."
    return f"it is not a parameter of {' or '.join(dict.fromkeys(map(as_typed, classes)))}. {hint}"


def check_own_values(scenario: Scenario) -> None:
    """Whoever takes a value that names a class's parameter must have that parameter."""
    if not parameter_parsers():
        return
    members = Membership(scenario)
    for place, key, value, agents in _values_naming_parameters(members):
        for cls in members.classes_of(agents):
            declared = parameters_of(cls)
            if key in AGENT_KEYS or key in AGENT_VALUES or key in declared:
                for name in sorted(value.own_keys.difference(AGENT_NUMBERS, declared)):
                    raise InputError(
                        f"{place}{key}: it names {name}, which is not a parameter of {as_typed(cls)}. "
                        "Give this value only to agents whose class declares it."
                    )
    for cls in scenario.agent_classes:
        for key, declaration in (declared := parameters_of(cls)).items():
            for name in sorted(declaration.default.own_keys.difference(AGENT_NUMBERS, declared)):
                raise InputError(
                    f"{as_typed(cls)}: {key}: its default names {name}, which she does not have."
                )


def _values_naming_parameters(members: Membership) -> Iterator[tuple[str, str, Distribution, Agents]]:
    """Each with its place, its key, and the agents whose parameter it would read."""
    scenario, roster = members.scenario, members.scenario.roster

    def names_one(value: object) -> bool:
        return isinstance(value, Distribution) and not value.own_keys.issubset(AGENT_NUMBERS)

    for key in (*AGENT_KEYS, *scenario.parameter_names):
        for group, value in enumerate(scenario.values_of(key)):
            if names_one(value):
                yield "", key, value, {group: members.everyone[group] & ~members.has_own(key)}
    for key, column in members.columns.items():
        for code in (code for code in column.notated if names_one(column.values[code])):
            yield "agent: ", key, column.values[code], members.among(column.codes == code)
    for key, column in roster.link_columns.items() if roster else ():
        assert roster
        owners = roster.listeners if LINK_KEYS[key].owner == "listener" else roster.speakers
        for code in (code for code in column.notated if names_one(column.values[code])):
            mask = np.isin(np.arange(members.count), owners[column.codes == code])
            yield "link: ", key, column.values[code], members.among(mask)
    for number, event in enumerate(scenario.event, 1):
        for key, value in (event.agent_values | event.link_values).items():
            if names_one(value):
                owner = LINK_KEYS[key].owner if key in LINK_KEYS else "agent"
                picked = {"agent": event.who, "speaker": event.source, "listener": event.target}[owner]
                yield f"event {number}: ", key, value, members.picked(picked)
