"""From keys to a Scenario, by the checks that involve several keys."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from lagado.errors import InputError, located, quoted
from lagado.scenario import limits
from lagado.scenario.checking.membership import Membership
from lagado.scenario.checking.parameters import (
    ParameterFaults,
    check_own_values,
    with_classes,
    with_parameters,
)
from lagado.scenario.events import SELECTORS, names_in, parse_event
from lagado.scenario.keys import AGENT_KEYS
from lagado.scenario.networks.raw_network import check_size
from lagado.scenario.networks.recipes import GeneratedNetwork
from lagado.scenario.notation.certainty import check_run_length
from lagado.scenario.schema import Scenario


def validated(keys: Mapping[str, Any], faults: ParameterFaults | None = None) -> Scenario:
    """Check keys, and word the first fault for the person who typed them."""
    try:
        scenario = Scenario.model_validate(dict(keys))
    except ValidationError as error:
        raise InputError(_describe(error.errors()[0])) from None
    scenario = _with_events(with_classes(scenario.model_copy(update={"event": ()})), scenario.event)
    _check_together(scenario)
    found: ParameterFaults = {} if faults is None else faults
    scenario = with_parameters(scenario, found)
    for place, fault in found.items():
        if fault and faults is None:
            raise InputError(f"{place}: {fault}")
    check_own_values(scenario)
    scenario.draw_order  # noqa: B018  It refuses a circle.
    for number, event in enumerate(scenario.event, 1):
        if event.join:
            with located(f"event {number}: join"):
                scenario.draw_order_of(event.join)
    return scenario


def _with_events(scenario: Scenario, tables: Sequence[object]) -> Scenario:
    """They are read again if a newcomer's class has parameters that the others lack."""
    declared = None
    while tables and declared != scenario.declarations:
        events, declared = [], scenario.declarations
        for number, table in enumerate(tables, 1):
            with located(f"event {number}"):
                events.append(parse_event(table, declared))
        scenario = scenario.model_copy(update={"event": tuple(events)})
    return scenario


def _describe(fault: Any) -> str:
    place = "".join(f" {part + 1}" if isinstance(part, int) else f": {part}" for part in fault["loc"])[2:]
    match fault["type"]:
        case "value_error":
            message = str(fault["ctx"]["error"])
        case "missing":
            message = "it is missing. Add it."
        case "tuple_type" | "model_type":
            message = (
                f"expected tables, each headed [[{fault['loc'][0]}]]; in Python, a list of dicts "
                "(for batch_run, inside another list)."
            )
        case _:
            message = f"{fault['msg'].replace('Input should', 'must')}, but is {quoted(fault['input'])}."
    return f"{place}: {message}" if place else message


def _check_together(scenario: Scenario) -> None:
    _check_newcomers(scenario)
    with located("group"):
        _check_groups(scenario)
    _check_events(scenario)
    scenario._most_links = _most_links(scenario)
    with located("network"):
        _check_size(scenario)
    for key in (name for name, key in AGENT_KEYS.items() if key.form == "trust"):
        with located(key):
            for trust in (*scenario.starting_values(key), *scenario.later_values(key)):
                check_run_length(trust, scenario.steps)


def _check_newcomers(scenario: Scenario) -> None:
    """A name must be free when she joins, and no event may name her only before that."""
    if not scenario.newcomers:
        return
    founders = set(map(str, scenario.roster.names if scenario.roster else range(scenario.size.most)))
    present = set(founders)
    # The order in which things happen is by step, and then as written.
    events = sorted(enumerate(scenario.event, 1), key=lambda item: item[1].step)
    joins: dict[str, tuple[int, int]] = {}
    for number, event in events:
        if event.join:
            name = str(event.join.name)
            with located(f"event {number}: join"):
                scenario.group_of(event.join)
                if name in present:
                    raise InputError(f"the name {quoted(name)} is taken. Give her one of her own.")
            present.add(name)
            joins.setdefault(name, (event.step, number))
        if event.leave:
            present.difference_update(names_in(event.who))
    for number, event in events:
        last = event.occurrences(max(scenario.steps, event.step))[-1], number
        for name in (name for key in SELECTORS for name in names_in(getattr(event, key))):
            if name not in founders and name in joins and last < joins[name]:
                raise InputError(
                    f"event {number}: {quoted(name)} joins only later, by event {joins[name][1]}. "
                    "Put this event after that one."
                )


def _check_events(scenario: Scenario) -> None:
    members = Membership(scenario)
    for number, event in enumerate(scenario.event, 1):
        if event.step > scenario.steps:
            raise InputError(
                f"event {number}: step {event.step:,} is past the last step, {scenario.steps:,}. "
                "Lower it, or raise steps."
            )
        for key in SELECTORS:
            with located(f"event {number}: {key}"):
                members.picked(getattr(event, key))


def _most_links(scenario: Scenario) -> int:
    members, agents, added = Membership(scenario), scenario.most_agents, 0
    for event in scenario.event:
        if event.connect:
            # A repeat makes only what has been lost since, but a link that was rewired is not lost.
            times = len(event.occurrences(scenario.steps)) if members.may_rewire else 1
            speakers = min(times * members.most_picked(event.source), agents)
            added += speakers * members.most_picked(event.target)
    return min(scenario.starting_links + added, agents * (agents - 1))


def _check_size(scenario: Scenario) -> None:
    if isinstance(scenario.network, GeneratedNetwork):
        scenario.network.check_fits(scenario.size.least)
    agents, links = scenario.most_agents, scenario.most_links
    check_size(agents)
    if links > limits.LINKS:
        raise InputError(
            f"{agents:,} agents can have {links:,} links, and the limit is {limits.LINKS:,}. "
            "Use fewer agents or a sparser network, or connect fewer in events."
        )
    if scenario.most_sources * scenario.steps > limits.LINK_STEPS:
        raise InputError(
            f"{links:,} links for {scenario.steps:,} steps is past the limit of {limits.LINK_STEPS:,} "
            "for links × steps. Use fewer steps or a sparser network."
        )


def _check_groups(scenario: Scenario) -> None:
    names = scenario.group_names
    if len(set(names)) < len(names):
        raise InputError(f"each group needs a name of its own, and {names[-1]!r} is kept for the rest.")
    column = scenario.roster.agent_columns.get("group") if scenario.roster else None
    named = column.values if column else ()
    for name in named:
        if name not in names:
            raise InputError(f"an agent is in {quoted(name)}. Add a [[group]] table with that name.")
    for group in scenario.group:
        if (
            group.count is None
            and group.share is None
            and group.name not in (*named, *scenario.later_values("group"))
        ):
            raise InputError(f"{quoted(group.name)} needs a count or a share of the agents.")
    agents = scenario.size.least
    free = agents - (int((column.codes >= 0).sum()) if column else 0)
    wanted = sum(group.count or (group.share or 0) * agents for group in scenario.group)
    if wanted > free and not math.isclose(wanted, free):
        raise InputError(
            f"the groups take {wanted:g} agents, but there are only {free:,}. Lower a count or share."
        )
