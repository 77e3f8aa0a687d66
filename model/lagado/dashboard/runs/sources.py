"""What the page keeps of every inquiry and link, at each step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lagado.arrays import Array


@dataclass(frozen=True, eq=False)
class SourceIndex:
    """A row for each agent's inquiry, then one for each link. Steps share one until the links change."""

    speakers: Array
    listeners: Array
    inquiries: int  # how many agents are there

    def row(self, speaker: int, listener: int) -> int | None:
        rows = self.rows_of(listener)
        found = rows[self.speakers[rows] == speaker]
        return int(found[0]) if len(found) else None

    def rows_of(self, listener: int) -> Array:
        """Her inquiry, and then her links in the order of their speakers."""
        order, listeners = self._by_listener
        return order[slice(*listeners.searchsorted(np.array([listener, listener + 1], np.int32)))]

    @cached_property
    def _by_listener(self) -> tuple[Array, Array]:
        order = np.lexsort((self.speakers, self.speakers != self.listeners, self.listeners))
        return order.astype(np.int32), self.listeners[order]


@dataclass(frozen=True)
class Sources:
    """Every source at one moment, in the rows of its `index`."""

    index: SourceIndex
    trust: Array


@dataclass(frozen=True)
class Hearing(Sources):
    """One step's reports, with trust and log-odds as they met them: after any events."""

    log_odds: Array
    reports: Array
    pushes: Array  # what each report added to its listener's log-odds on p; NaN unless she heeded one
