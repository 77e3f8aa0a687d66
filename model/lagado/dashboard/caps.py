"""What one browser may ask for, so that a class can share a laptop. docs/dashboard.md lists these."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lagado.engine.blueprint import Blueprint
from lagado.errors import InputError, quoted
from lagado.scenario import Scenario
from lagado.scenario.classes import BUILT_IN_CLASSES, READY_MADE
from lagado.scenario.networks.roster import Roster

AGENTS = 1_000
LINKS = 250_000
STEPS = 1_000
SOURCE_STEPS = 10_000_000  # Every step of every source is kept, for the time slider.
TRUST_PRIORS = 5_000
SOCIETY_MEGABYTES = 300

TRIALS = 5_000
SWEEP_VALUES = 20
BATCH_SOURCE_STEPS = 10**10

UPLOAD_BYTES = 5_000_000
LINK_CHARACTERS = 30_000
SAVED_BYTES = 30_000_000  # of the settings that a tab keeps for a reload, once unpacked
UNDO_STEPS = 50
TABS = 40

_COUNTS = {"agents": (1, AGENTS), "readers": (1, AGENTS), "steps": (0, STEPS)}


def require_at_most(count: int, cap: int, what: str, mend: str = "Ask for fewer") -> None:
    if count > cap:
        raise InputError(f"that is {count:,} {what}, and the dashboard's cap is {cap:,}. {mend}.")


def source_steps(scenario: Scenario) -> int:
    """The most work that one trial can be."""
    return scenario.most_sources * max(scenario.steps, 1)


def check_counts(keys: Mapping[str, Any]) -> None:
    """Made before the library's checks, whose messages give its own far higher limits."""
    for key, (least, most) in _COUNTS.items():
        value = keys.get(key, least)
        ends = re.fullmatch(r"\s*integers\(\s*(\d{1,20})\s*,\s*(\d{1,20})\s*\)\s*", str(value), re.IGNORECASE)
        for count in map(int, ends.groups()) if ends else [value]:
            if not (isinstance(count, int | float) and least <= count <= most and count % 1 == 0):
                raise InputError(
                    f"{key}: the dashboard takes a whole number from {least} to {most:,}, "
                    f"not {quoted(count)}."
                )


def class_names(own: Sequence[type]) -> list[str]:
    """Of the agent classes that a browser may ask for."""
    return [*BUILT_IN_CLASSES, *READY_MADE, *(cls.__name__ for cls in own)]


def check(scenario: Scenario, classes: Sequence[type] = ()) -> None:
    """Refuse a scenario that is too large, or that names a class which is not on offer."""
    mend = "Make it smaller, or use `lagado run`"
    require_at_most(scenario.most_agents, AGENTS, "agents", mend)
    require_at_most(scenario.most_links, LINKS, "possible links", "Choose a sparser network or fewer agents")
    require_at_most(source_steps(scenario), SOURCE_STEPS, "for (links + agents) × steps", mend)
    if isinstance(roster := scenario.network, Roster):
        columns = [*roster.agent_columns.items(), *roster.link_columns.items()]
        priors = sum(len(column.values) for key, column in columns if key.endswith("_trust"))
        require_at_most(priors, TRUST_PRIORS, "different trusts", mend)
    offered = class_names(classes)
    if any(getattr(cls, "__name__", cls) not in offered for cls in scenario.agent_classes):
        raise InputError(f"agent_class: the dashboard runs only {', '.join(offered)}.")
    require_at_most(Blueprint(scenario).memory // 10**6, SOCIETY_MEGABYTES, "MB of memory", mend)
