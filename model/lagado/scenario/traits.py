"""The keys that can differ from one agent or link to the next, and how each is read."""

import numbers
from collections.abc import Callable
from typing import Any

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import parse_probability, parse_trust

TRUST_UPDATES = ("expectation", "fixed", "joint")
NEW_EVIDENCE = ("none", "inquiry", "communication", "either")
REWIRINGS = ("none", "random", "like_minded")
SCHEDULES = ("simultaneous", "random_order")


def one_of(choices: tuple[str, ...]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if isinstance(value, str) and (word := value.strip().lower()) in choices:
            return word
        raise InputError(f"there is no setting {quoted(value)}. {suggestion(value, choices)}")

    return parse


def _parse_agent_class(value: object) -> str | type:
    """A class or its name. A name never imports anything, so a scenario file cannot run code."""
    if isinstance(value, type) or (isinstance(value, str) and value.isidentifier()):
        return value
    raise InputError(
        f'expected a subclass of Inquirer or its name, such as "RandomSpeaker", not {quoted(value)}.'
    )


LINK_TRAITS: dict[str, Callable[[object], Any]] = {
    "communication_chance": parse_probability,
    "threshold": parse_probability,
    "communication_trust": parse_trust,
}
# An agent's link traits cover the links that she speaks on, and the trust that she places in others.
AGENT_TRAITS: dict[str, Callable[[object], Any]] = {
    "starting_belief": parse_probability,
    "inquiry_chance": parse_probability,
    "inquiry_accuracy": parse_probability,
    "inquiry_trust": parse_trust,
    **LINK_TRAITS,
    "trust_update": one_of(TRUST_UPDATES),
    "new_evidence": one_of(NEW_EVIDENCE),
    "agent_class": _parse_agent_class,
    "unfollow_below": parse_probability,
    "rewire": one_of(REWIRINGS),
}


def parse_name(value: object) -> str:
    if isinstance(value, str | numbers.Integral) and not isinstance(value, bool) and str(value).strip():
        return str(value)
    raise InputError(f'expected a name such as "Ada", but got {quoted(value)}.')


def as_typed(value: Any) -> Any:
    """A parsed value as a scenario file would give it."""
    if isinstance(value, Distribution):
        return value.as_typed
    return value.__name__ if isinstance(value, type) else value
