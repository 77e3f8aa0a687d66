"""The `direction` key, which turns the links of a fixed network."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from lagado.scenario.networks.roster import Roster

DIRECTIONS = ("forward", "reversed", "both")


@lru_cache(maxsize=4)  # the cells of a sweep share one result
def turned(roster: Roster, direction: str) -> Roster:
    if direction == "forward":
        return roster
    speakers, listeners = roster.speakers, roster.listeners
    if direction == "reversed":
        return replace(roster, speakers=listeners, listeners=speakers).remarking("reversed every link")
    # A link that is added takes the values of the link that it mirrors.
    first, second = speakers.astype(np.int64), listeners.astype(np.int64)
    one_way = np.flatnonzero(~np.isin(second << 32 | first, first << 32 | second, assume_unique=True))
    rows = np.concatenate([np.arange(len(speakers)), one_way])
    return replace(
        roster,
        speakers=np.concatenate([speakers, listeners[one_way]]),
        listeners=np.concatenate([listeners, speakers[one_way]]),
        link_columns={key: column.take(rows) for key, column in roster.link_columns.items()},
        reading=roster.reading and replace(roster.reading, direction="made two-way"),
    )
