"""What an uploaded file does to a society's keys. Each function also returns notes for the user."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from lagado.dashboard import caps
from lagado.dashboard.forms import groups, sweeps
from lagado.dashboard.forms.editing import without_fixed_network
from lagado.dashboard.forms.society_controls import SOCIETY_CONTROLS, controls_of
from lagado.dashboard.keys import FIXED_NETWORK, Keys, without
from lagado.dashboard.runs.society import SocietyRun
from lagado.errors import InputError
from lagado.scenario import keys_from_upload
from lagado.scenario.files.tables import agent_table
from lagado.scenario.files.tables.preview import preview
from lagado.scenario.networks.group_labels import in_groups
from lagado.scenario.networks.roster import Roster
from lagado.scenario.schema import OTHERS


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    is_agent_table: bool = False
    columns: Keys = field(default_factory=dict)  # as they were picked
    direction: str | None = None  # if that was picked too

    @cached_property
    def sheets(self) -> list[Keys]:
        """The top of each, and none unless the file is a table."""
        with suppress(InputError):
            return [*map(vars, preview(self.name, self.data))]
        return []


def with_file(
    keys: Keys, upload: Upload, classes: Sequence[type]
) -> tuple[Keys, tuple[str, str] | None, list[str]]:
    """A scenario replaces the keys, and may bring a sweep. A bare network or a table of agents joins them."""
    if upload.is_agent_table:
        keys, notes = _with_agent_table(keys, upload)
        return keys, None, notes
    given = without(keys_from_upload(upload.name, upload.data, upload.columns), "record")
    if list(given) == ["network"] and isinstance(given["network"], Roster):
        keys, notes = _with_network(keys, given["network"], upload.direction)
        return keys, None, notes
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


def _with_network(keys: Keys, roster: Roster, direction: str | None) -> tuple[Keys, list[str]]:
    """Agents who were there before keep their own values, unless the file gives others."""
    caps.require_at_most(len(roster.speakers), caps.LINKS, "links", "Use `lagado run` for it")
    known = {her["name"]: her for her in keys.get("agent", ())}
    roster = in_groups(roster, [group["name"] for group in keys.get("group", ())])
    tables: Keys = roster.to_tables()
    returning = [known[her["name"]] for her in tables["agent"] if her["name"] in known]
    notes = _how_it_was_read(roster)
    is_kept = direction is None
    direction = direction or keys.get("direction", "forward")
    if direction != "forward":
        words = SOCIETY_CONTROLS["direction"].in_words(direction)
        notes.append(f"Direction is {'still' if is_kept else 'now'} “{words}”.")
        tables["direction"] = direction
    if any(len(her) > 1 for her in returning):
        notes.append("Agents keep their groups and other values, by name.")
    elif any("group" in her for her in known.values()):
        notes.append("The groups' members are not in it, so each group is drawn afresh, at its old size.")
        keys = without_fixed_network(keys)
    if any(len(link) > 2 for link in keys.get("link", ())):
        notes.append("The old links' own values went with them.")
    tables["agent"] = [known.get(her["name"], {}) | her for her in tables["agent"]]
    keys = without(keys, "agents", "network", *FIXED_NETWORK) | tables
    return groups.with_empty_ones_counted(keys), [*notes, "The other settings are as they were."]


def _how_it_was_read(roster: Roster) -> list[str]:
    return [roster.reading.line(len(roster.names), len(roster.speakers))] if roster.reading else []


def _with_agent_table(keys: Keys, upload: Upload) -> tuple[Keys, list[str]]:
    if "agent" not in keys:
        raise InputError("a table of agents needs a network with names. Upload the network first.")
    roster = agent_table.with_agent_table(
        Roster.from_tables(keys["agent"], keys.get("link", [])),
        upload.name,
        upload.data,
        upload.columns.get("sheet"),
    )
    if column := roster.agent_columns.get("group"):
        keys = groups.filled_by_name(keys, (label for label in column.values if label != OTHERS))
    return keys | roster.to_tables(), _how_it_was_read(roster)
