"""What a scenario's other keys do to a fixed network: turn its links, and put its agents in groups."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lagado.scenario.notes import listed
from lagado.scenario.roster import Column, Roster

DIRECTIONS = ("forward", "reversed", "both")


@lru_cache(maxsize=4)  # the cells of a sweep share one result
def turned(roster: Roster, direction: str) -> Roster:
    if direction == "forward":
        return roster
    speakers, listeners = roster.speakers, roster.listeners
    if direction == "reversed":
        return replace(roster, speakers=listeners, listeners=speakers).remarking("reversed every link")
    # A link that is added takes the values of the link that it mirrors.
    pairs, mirrored = speakers.astype(np.int64) << 32 | listeners, listeners.astype(np.int64) << 32 | speakers
    one_way = np.flatnonzero(~np.isin(mirrored, pairs, assume_unique=True))
    rows = np.concatenate([np.arange(len(speakers)), one_way])
    return replace(
        roster,
        speakers=np.concatenate([speakers, listeners[one_way]]),
        listeners=np.concatenate([listeners, speakers[one_way]]),
        link_columns={key: column.take(rows) for key, column in roster.link_columns.items()},
        reading=roster.reading and replace(roster.reading, direction="made two-way"),
    )


def in_groups(roster: Roster, groups: Collection[object]) -> Roster:
    """Keep only the `group` labels that name a group: many files use that word for their own clusters."""
    columns = dict(roster.agent_columns)
    column = columns.pop("group", None)
    if column is None or not (unknown := [label for label in column.values if label not in groups]):
        return roster
    known = [code for code, label in enumerate(column.values) if label in groups]
    if known:
        recoded = np.full(len(column.values) + 1, -1, np.int32)
        recoded[known] = range(len(known))
        columns["group"] = Column(tuple(column.values[code] for code in known), recoded[column.codes])
    remark = f"ignored the group of agents in {listed(unknown)}, which no [[group]] names"
    return replace(roster, agent_columns=columns).remarking(remark)
