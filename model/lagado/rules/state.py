"""A society in memory, as both drivers see it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any  # one row of a record array

# What a source can report.
P, NOT_P, SILENT = 1, -1, 0
# The side of 0.5 that a threshold is on. OWN_SIDE leaves it to each of a speaker's links.
TRUTHFUL, MISLEADING, RANDOM, OWN_SIDE = 1, -1, 0, 2
# The settings of `trust_update`, and those of `new_evidence`, which are flags.
EXPECTATION, FIXED, JOINT = 0, 1, 2
FROM_INQUIRY, FROM_COMMUNICATION = 1, 2

NEVER = -1

# A pair of numbers is indexed by a claim: 0 for not-p, 1 for p.
AGENT = np.dtype(
    [
        ("log_odds", "f8"),
        ("settled_log_odds", "f8"),  # as the step began; the next three fields follow from it
        ("belief", "f8", 2),
        ("doubt", "f8"),  # the lesser belief
        ("leaning", "i1"),
        ("trust_update", "i1"),
        ("new_evidence", "i1"),
        ("last_evidence", "i2"),
        ("group", "i2"),
        ("support", "f8", 2),  # the factor by which this step's reports favour each claim
        ("inquiry_accuracy", "f8"),
        ("starting_belief", "f8"),
        ("agent_class", "i4"),
    ],
    align=True,
)

SOURCE = np.dtype(
    [
        ("speaker", "u4"),
        ("listener", "u4"),
        ("start", "i8"),  # of its nodes in `State.densities`; its weights follow them
        ("strength", "f8", 2),  # the factor by which a report would favour its claim
        ("threshold", "f8"),
        ("doubt_limit", "f8"),  # the most doubt with which the speaker still speaks
        ("width", "i4"),  # how many nodes
        ("reports", "i2", 2),
        ("last_spoke", "i2"),
        ("side", "i1"),
        ("trust_update", "i1"),
    ],
    align=True,
)


class State(NamedTuple):
    """Source i is agent i's inquiry, and the links come after those."""

    agents: Array
    sources: Array
    keys: Array  # each source's own stream of random numbers
    chances: Array  # that a source is used in a step
    said: Array  # by each source in the latest step
    densities: Array  # every trust, as nodes and weights
    debts: Array  # beside `densities` in long runs; see trust.rescale
