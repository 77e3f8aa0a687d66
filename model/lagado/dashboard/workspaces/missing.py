"""Settings that were made for agent classes which this server lacks, or cannot run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any, NamedTuple

from lagado.dashboard import caps
from lagado.dashboard.forms.editing import without_idle_parameters
from lagado.dashboard.keys import Keys
from lagado.dashboard.runs.society import SocietyRun
from lagado.errors import InputError
from lagado.scenario.classes import READY_MADE, parameters_of
from lagado.scenario.events import Event
from lagado.scenario.schema import ALL_KEYS

KEPT = "The tab keeps your settings whole until you change one."
_EVENT_FRAME = {"step", "every", "who", "source", "target"}  # With only these, an event does nothing.


class Held(NamedTuple):
    """Keys that cannot be run here, which the tab saves in place of those that it runs."""

    keys: Keys
    reason: str


def nearest_run(keys: Keys, classes: Sequence[type]) -> tuple[SocietyRun, Held | None]:
    """If the keys cannot be run, a run without the classes and parameters that are at fault."""
    try:
        return SocietyRun(keys, classes), None
    except InputError as error:
        for usable, cause in (
            (classes, "This server was started without {}. Restart it with --agents and the right file."),
            ((), "Your agents cannot be run, so {} cannot be used: {}"),
        ):
            with suppress(InputError):
                fewer, left_out = _with_only(keys, usable)
                if left_out:
                    reason = cause.format(" and ".join(left_out), str(error).rstrip(".") + ".")
                    return SocietyRun(fewer, classes), Held(keys, f"{reason} This run has the rest. {KEPT}")
        raise


def _with_only(keys: Keys, classes: Sequence[type]) -> tuple[Keys, list[str]]:
    """The keys with no classes but these and the built-in ones, and the names that were left out."""
    offered = caps.class_names(classes)
    declaring: list[str | type] = [*READY_MADE, *classes]
    known = {
        *ALL_KEYS,
        *(each.name for each in fields(Event)),
        *(name for cls in declaring for name in parameters_of(cls)),
    }
    left_out: dict[str, None] = {}

    def kept(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(kept, value)]
        if not isinstance(value, dict):
            return value
        table = {}
        for key, each in value.items():
            if key not in known:
                left_out[f"the parameter {key}"] = None
            elif key == "agent_class" and str(each) not in offered:
                left_out[f"the kind of agent {each}"] = None
            else:
                table[key] = kept(each)
        return table

    keys = kept(keys)
    if events := keys.get("event"):
        keys["event"] = [event for event in events if event.keys() - _EVENT_FRAME]
    return without_idle_parameters(keys), [*left_out]
