"""A society in memory, as both drivers see it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Int = int | np.integer[Any]
Record = Any  # one row of a record array

# What a source can report.
P, NOT_P, SILENT = 1, -1, 0
# The side of 0.5 that a threshold is on. OWN_SIDE leaves it to each of a speaker's links.
TRUTHFUL, MISLEADING, RANDOM, OWN_SIDE = 1, -1, 0, 2
# The settings of `trust_update`, and those of `new_evidence`, which are flags.
EXPECTATION, FIXED, JOINT = 0, 1, 2
FROM_INQUIRY, FROM_COMMUNICATION = 1, 2

NEVER = -1


def _cache_line(fields: list[Any]) -> np.dtype[np.void]:
    """A record of 64 bytes, so that reading one touches one line."""
    packed = np.dtype(fields, align=True)
    return np.dtype([*fields, ("padding", "u1", 64 - packed.itemsize)], align=True)


# A pair of numbers is indexed by a claim: 0 for not-p, 1 for p.
Claim = np.uint64

AGENT = _cache_line(
    [
        ("support", "f8", 2),  # these two hold her credence: see credence.py
        ("banked", "f8"),
        ("belief", "f8", 2),  # in each claim, as the step began
        ("leaning", "i1"),
        ("trust_update", "i1"),
        ("new_evidence", "i1"),
        ("group", "i1"),
        ("last_evidence", "i2"),
        ("agent_class", "i2"),
        ("starting_belief", "f8"),
    ]
)

SOURCE = _cache_line(
    [
        ("speaker", "u4"),
        ("listener", "u4"),
        ("nodes", "i8"),  # where its trust is in `State.densities`. Sources may share nodes.
        ("weights", "i8"),
        ("strength", "f8", 2),  # the factor by which a report would favour its claim
        ("width", "i4"),  # how many nodes
        ("reports", "i2", 2),
        ("last_spoke", "i2"),
        ("trust_update", "i1"),
    ]
)


class State(NamedTuple):
    """Source i is agent i's inquiry, and the links come after those."""

    agents: Array
    stances: Array  # of the agents: see speech.py
    sources: Array
    keys: Array  # each source's own stream of random numbers
    chances: Array  # that a source is used in a step
    thresholds: Array  # or for an inquiry, its accuracy
    densities: Array  # every trust, as nodes and weights
    debts: Array  # beside `densities` in long runs: see rescaling.py
    # These have an entry for each source too, and are padded to whole lanes.
    speakers: Array
    listeners: Array
    reaches: Array  # see speech.py
    uses: Array  # see luck.py
    heads: Array
    span: Array  # one element: the first step of the span that `uses` and `heads` are for
    reports: Array  # room for a batch of them
