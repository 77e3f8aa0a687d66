"""What an uploaded file does to a society's keys. Each function also returns notes for the user."""

from collections.abc import Sequence
from contextlib import suppress

from lagado.dashboard.forms import groups, sweeps
from lagado.dashboard.forms.editing import without_fixed_network
from lagado.dashboard.forms.society_controls import controls_of
from lagado.dashboard.runs import Keys, SocietyRun, without
from lagado.errors import InputError
from lagado.scenario import keys_from_upload
from lagado.scenario.files.tables import agent_table
from lagado.scenario.networks.roster import Roster
from lagado.scenario.schema import OTHERS


def with_file(
    keys: Keys, name: str, data: bytes, classes: Sequence[type]
) -> tuple[Keys, tuple[str, str] | None, list[str]]:
    """A scenario replaces the keys, and may bring a sweep. A bare network joins them."""
    given = without(keys_from_upload(name, data), "record")
    if list(given) == ["network"] and isinstance(given["network"], Roster):
        keys = without(without_fixed_network(keys), "agents") | given
        return keys, None, ["The other settings are as they were."]
    if "sweep" not in given:
        return given, None, []
    with suppress(InputError):
        keys, key, values = sweeps.taken_apart(given)
        run = SocietyRun(keys, classes)
        if control := sweeps.sweepable(run, controls_of(run)).get(key):
            note = "Its sweep is ready to run in Sweep. The other views show its first value."
            return keys, (key, sweeps.as_typed(control, values)), [note]
    raise InputError(
        "the page opens only sweeps like those that it saves. Run this file with `lagado run`, "
        "or remove its [sweep] table."
    )


def with_agent_table(keys: Keys, name: str, data: bytes) -> tuple[Keys, list[str]]:
    if "agent" not in keys:
        raise InputError("a table of agents needs a network with names. Upload the network first.")
    roster = agent_table.with_agent_table(Roster.from_tables(keys["agent"], keys.get("link", [])), name, data)
    if column := roster.agent_columns.get("group"):
        keys = groups.with_members(keys, (label for label in column.values if label != OTHERS))
    notes = [roster.reading.line(len(roster.names), len(roster.speakers))] if roster.reading else []
    return keys | roster.to_tables(), notes
