"""Find the rows of the engine's arrays that hold the agents' inquiries and links."""

from functools import cached_property

import numpy as np

from lagado.arrays import Array
from lagado.engine.state import ABSENT, State

_SCANS_BEFORE_SORTING = 16


class Wiring:
    """It holds until the network changes. A new one costs nothing until it is read."""

    def __init__(self, state: State) -> None:
        self._state, self.outgoing = state, _Outgoing(state)

    @cached_property
    def numbers(self) -> Array:
        """Of the agents who are there."""
        return np.flatnonzero(self._state.groups[: self._state.agent_count] != ABSENT)

    @cached_property
    def inquiries(self) -> Array:
        return self._state.first_rows[self.numbers]

    @cached_property
    def links(self) -> Array:
        """Their rows, in the order in which they were made."""
        return _link_rows(self._state)

    @cached_property
    def sources(self) -> Array:
        return np.concatenate([self.inquiries, self.links])

    def row_of(self, speaker: int, listener: int) -> int | None:
        first, count = self._state.first_rows.item(listener), self._state.source_counts.item(listener)
        places = (self._state.speakers[first : first + count] == speaker).nonzero()[0]
        return first + places.item() if len(places) else None

    def places(self, numbers: Array) -> Array:
        """Where these agents come among those who are there."""
        return numbers if len(self.numbers) == self._state.agent_count else self.numbers.searchsorted(numbers)


class _Outgoing(dict[int, Array]):
    """The rows of the links that each agent speaks on, by her number.

    Between two edits only a few are asked for, and it is quicker to scan for those than to sort all.
    """

    def __init__(self, state: State) -> None:
        self._state = state

    def __missing__(self, speaker: int) -> Array:
        state = self._state
        if len(self) < _SCANS_BEFORE_SORTING:
            rows = np.flatnonzero(state.speakers[: state.row_count] == speaker)
            listeners = state.listeners[rows]
            places = rows - state.first_rows[listeners]
            in_use = (places > 0) & (places < state.source_counts[listeners])
            self[speaker] = _in_order_made(state, rows[in_use])
        else:
            rows = _link_rows(state)
            speakers = state.speakers[rows]
            ends = np.bincount(speakers, minlength=state.agent_count).cumsum()
            self.update(enumerate(np.split(rows[speakers.argsort(kind="stable")], ends[:-1])))
        return self[speaker]


def _link_rows(state: State) -> Array:
    counts = np.maximum(state.source_counts[: state.agent_count] - 1, 0)
    ends = counts.cumsum()
    shifts = np.repeat(state.first_rows[: state.agent_count] + 1 + counts - ends, counts)
    return _in_order_made(state, np.arange(ends[-1]) + shifts)


def _in_order_made(state: State, rows: Array) -> Array:
    return rows[state.serials[rows].argsort(kind="stable")]
