"""Find settings that can have no effect, so that they are refused and never ignored."""

from collections.abc import Sequence

import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario.events import SELECTORS, Event
from lagado.scenario.membership import Membership, merged
from lagado.scenario.networks import GeneratedNetwork
from lagado.scenario.roster import Roster
from lagado.scenario.schema import Scenario


def refuse_idle_events(scenarios: Sequence[Scenario]) -> None:
    """Refuse an event that reaches nobody in any of these scenarios, which are the cells of one run."""
    idle: dict[int, str] = {}
    working: set[int] = set()
    for scenario in scenarios:
        members = Membership(scenario)
        for number, event in enumerate(scenario.event, 1):
            if number not in working and (reason := _why_idle(event, members)):
                idle.setdefault(number, reason)
            else:
                working.add(number)
    for number in sorted(idle.keys() - working):
        raise InputError(f"event {number}: {idle[number]}")


def _why_idle(event: Event, members: Membership) -> str | None:
    scenario = members.scenario
    for key in SELECTORS:
        if not members.most_picked(selection := getattr(event, key)):
            return f"{key}: {quoted(selection)} has no agents. Give the group some, or remove the event."
    if not event.changes_links:
        return None
    speakers, listeners = merged(members.picked(event.source)), merged(members.picked(event.target))
    one_group = event.source == event.target and members.most_picked(event.source) == 1
    if one_group or (speakers | listeners).sum() == 1:
        return "source and target are one agent, who has no link to herself. Pick another."
    if any(other.connect for other in scenario.event) or _rewires(members):
        return None
    network = scenario.network
    if isinstance(network, Roster):
        has_links = bool(np.any(speakers[network.speakers] & listeners[network.listeners]))
    else:
        has_links = not isinstance(network, GeneratedNetwork) or scenario.starting_links > 0
    return None if has_links else "no link runs from its source to its target. Pick others, or connect them."


def _rewires(members: Membership) -> bool:
    column = members.columns.get("rewire")
    return any(
        value != "none"
        for value in (*members.scenario.values_of("rewire"), *(column.values if column else ()))
    )
