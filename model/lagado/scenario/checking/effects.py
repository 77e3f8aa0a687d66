"""Find settings that can have no effect, so that they are refused and never ignored."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario.checking.membership import Agents, Mask, Membership, merged
from lagado.scenario.checking.parameters import ParameterFaults
from lagado.scenario.classes import parameter_parsers, parameters_of
from lagado.scenario.events import SELECTORS, Event
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS
from lagado.scenario.networks.recipes import GeneratedNetwork, names_a_file
from lagado.scenario.networks.roster import Roster
from lagado.scenario.schema import Scenario

NOBODY_UNFOLLOWS = "it has no effect, since nobody ever drops a link. Set unfollow_below above 0 as well."


class Verdict(NamedTuple):
    """What one setting does in one cell."""

    setting: str
    fault: str | None  # why it has no effect, or None if it has one
    test: str = "effect"  # A setting must pass each test in some cell.


def refuse_inert(scenarios: Iterable[Scenario], keys: Mapping[str, Any]) -> None:
    """Refuse a key that the user gave, or an event, that has no effect in any of these cells of one run."""
    refuse_unless_effective(verdict for scenario in scenarios for verdict in verdicts(scenario, keys, {}))


def refuse_one_trial(keys: Container[str]) -> None:
    if "trial" in keys:
        raise InputError(
            "trial: it has no effect, since a run plays every trial. For their number, set trials."
        )


def refuse_unless_effective(found: Iterable[Verdict]) -> None:
    faults: dict[tuple[str, str], str | None] = {}
    for setting, fault, test in found:
        faults[setting, test] = fault and faults.get((setting, test), fault)
    for (setting, _), fault in faults.items():
        if fault:
            raise InputError(f"{setting}: {fault}")


def verdicts(scenario: Scenario, keys: Mapping[str, Any], faults: ParameterFaults) -> Iterator[Verdict]:
    """For these keys, each event, and each class parameter, with those that `make_scenario` left out."""
    yield from (Verdict(place, fault, "declared") for place, fault in faults.items())
    for key, value in keys.items():
        if key == "network":
            unused = isinstance(value, str) and not names_a_file(value) and scenario.roster
            fault = "it has no effect, since [[agent]] tables give the network. Remove it or them."
            yield Verdict(key, fault if unused else None)
        elif not faults.get(key) and not _holds_anyway(scenario, key):
            yield Verdict(key, why_inert(scenario, key))
    members = Membership(scenario)
    for number, event in enumerate(scenario.event, 1):
        yield Verdict(f"event {number}", _why_idle(event, members))


def _holds_anyway(scenario: Scenario, key: str) -> bool:
    """Whether a key only says what would be so without it. That is no fault, but it is no effect either."""
    if key == "agents":
        return scenario.roster is not None and scenario.agents == scenario.size
    return key == "rewire" and scenario.rewire == "none" and not _may_unfollow(Membership(scenario))


def why_inert(scenario: Scenario, key: str, group: int | None = None) -> str | None:
    """Why the scenario's value of a key, or that group's, has no effect. None if it can have one."""
    if key == "agents" and scenario.roster:
        return (
            f"it has no effect, since the network sets the number of agents, at {scenario.size.most:,}. "
            'Remove it, or choose a network such as "ring".'
        )
    if key in parameter_parsers() and key not in scenario.parameter_names:
        return "it has no effect, since no agent's class declares it. Set agent_class, or remove it."
    if key not in AGENT_KEYS and key not in scenario.parameter_names:
        return None
    members = Membership(scenario)
    takers = _takers(members, key, group)
    if not merged(takers).any():
        if group is not None and not members.everyone[group].any():
            return (
                f"it has no effect, since {quoted(scenario.group_names[group])} has no agents. Give it some."
            )
        owner = "her own" if members.has_own(key).all() else "her own or her group's"
        return f"it has no effect, since every agent has {owner} {key}. Change it there, or remove it there."
    if key in LINK_KEYS and not _reaches_a_link(members, key, takers):
        return (
            f"it has no effect, since every link has a {key} of its own, or from its agent. "
            "Change it there, or remove it there."
        )
    if key == "rewire" and not _may_unfollow(members, takers):
        return NOBODY_UNFOLLOWS
    return None


def _takers(members: Membership, key: str, group: int | None) -> Agents:
    """The agents who may take the scenario's value of a key, or that group's."""
    scenario, without = members.scenario, ~members.has_own(key)
    overriding = {index for index, each in enumerate(scenario.group) if key in each.model_fields_set}
    takers = {
        index: mask & without & (index not in overriding if group is None else index == group)
        for index, mask in members.everyone.items()
    }
    if key in AGENT_KEYS:
        return takers
    having = [mask for cls, mask in members.by_class(takers).items() if key in parameters_of(cls)]
    return {index: mask & np.any(having, axis=0) for index, mask in takers.items()}


def _reaches_a_link(members: Membership, key: str, takers: Agents) -> bool:
    roster = members.scenario.roster
    if roster is None or not len(roster.speakers) or _makes_links(members):
        return True
    owners = roster.listeners if LINK_KEYS[key].owner == "listener" else roster.speakers
    if column := roster.link_columns.get(key):
        owners = owners[column.codes < 0]
    return bool(merged(takers)[owners].any())


def _may_unfollow(members: Membership, agents: Agents | None = None) -> bool:
    """Whether any of these agents may ever drop a link. A user's own class may set any key as she goes."""
    agents, scenario, key = agents or members.everyone, members.scenario, "unfollow_below"
    if any(isinstance(cls, type) for cls in members.by_class(agents)):
        return True
    values = [value for group, value in enumerate(scenario.values_of(key)) if agents[group].any()]
    changes = [event.agent_values[key] for event in scenario.event if key in event.agent_values]
    return any(value.bounds[1] > 0 for value in (*values, *members.own_values(key), *changes))


def _makes_links(members: Membership) -> bool:
    return members.may_rewire or any(event.connect for event in members.scenario.event)


def _stay_linked(members: Membership, speakers: Mask, listeners: Mask) -> bool:
    """Whether each of the first speaks to each of the second from start to end."""
    network = members.scenario.network
    if any(event.cut or event.join for event in members.scenario.event) or _may_unfollow(members):
        return False
    if not isinstance(network, Roster):
        return isinstance(network, GeneratedNetwork) and network.kind == "complete"
    pairs = speakers.sum() * listeners.sum() - (speakers & listeners).sum()
    return bool((speakers[network.speakers] & listeners[network.listeners]).sum() == pairs)


def _why_idle(event: Event, members: Membership) -> str | None:
    for key in SELECTORS:
        if not members.most_picked(selection := getattr(event, key)):
            return f"{key}: {quoted(selection)} has no agents. Give the group some, or remove the event."
    reaches_inquiries = event.source in (None, event.target) and event.link_values.keys() - LINK_KEYS.keys()
    if not event.changes_links or reaches_inquiries:
        return None
    speakers, listeners = merged(members.picked(event.source)), merged(members.picked(event.target))
    one_agent = event.source == event.target and members.most_picked(event.source) == 1
    if one_agent or (speakers | listeners).sum() == 1:
        return "source and target are one agent, who has no link to herself. Pick another."
    if isinstance(network := members.scenario.network, Roster):
        has_links = bool(np.any(speakers[network.speakers] & listeners[network.listeners]))
    else:
        has_links = members.scenario.starting_links > 0
    if event.connect and not event.link_values and _stay_linked(members, speakers, listeners):
        return "it does nothing, since those links are all there. Give it a value to set, or remove it."
    if has_links or _makes_links(members):
        return None
    return "no link runs from its source to its target. Pick others, or connect them."
