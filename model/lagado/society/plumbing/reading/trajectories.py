"""A trial's beliefs step by step, from either driver."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lagado.arrays import Array


class Trajectories(NamedTuple):
    """The arrays have an entry for each step and each agent who was there."""

    names: Sequence[Hashable]
    steps: Array
    agents: Array  # as indices of `names`
    credences: Array
    log_odds: Array

    @classmethod
    def as_noted(cls, noted: Array, names: Sequence[Hashable]) -> "Trajectories":
        """From `state.trajectories`."""
        is_there = ~np.isnan(credences := noted[:, 0::2])
        steps, agents = is_there.nonzero()
        return cls(names[:], steps, agents, credences[is_there], noted[:, 1::2][is_there])

    @classmethod
    def by_playing(cls, society: Any) -> "Trajectories":
        """Step a Society to its end."""
        rows = []
        while True:
            agents = society.wiring.numbers
            rows.append((np.full(len(agents), society.steps), agents, society.credences, society.log_odds))
            if not society.running:
                return cls(society.all_names[:], *map(np.concatenate, zip(*rows, strict=True)))
            society.step()
