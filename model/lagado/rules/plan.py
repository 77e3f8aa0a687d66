"""A scenario as arrays, from which compiled code draws any trial. `lagado.planning` makes one."""

from typing import NamedTuple

import numpy as np

from lagado.rules.state import Array

# The columns of the trait tables. The first seven hold programs, the last three settings.
TRAITS = (
    "starting_belief",
    "inquiry_chance",
    "inquiry_accuracy",
    "inquiry_trust",
    "communication_chance",
    "threshold",
    "communication_trust",
    "trust_update",
    "new_evidence",
    "agent_class",
)
(
    STARTING_BELIEF,
    INQUIRY_CHANCE,
    INQUIRY_ACCURACY,
    INQUIRY_TRUST,
    COMMUNICATION_CHANCE,
    THRESHOLD,
    COMMUNICATION_TRUST,
    TRUST_UPDATE,
    NEW_EVIDENCE,
    AGENT_CLASS,
) = range(len(TRAITS))
INHERITED = -1
# The rows of a table of sources' programs, in the order of the traits of an inquiry and of a link.
CHANCES, THRESHOLDS, TRUSTS = range(3)

POINT, UNIFORM, NORMAL, BETA, FREEFORM, BLEND, MIXTURE, SERIES = range(8)
SHAPES = {"point": POINT, "uniform": UNIFORM, "normal": NORMAL, "beta": BETA, "freeform": FREEFORM}

# A distribution is a program. Instruction i fills register i, from the registers that its arguments name.
INSTRUCTION = np.dtype(
    [("operation", "i8"), ("stream", "i8"), ("arguments", "i8"), ("argument_count", "i8"), ("value", "f8")]
)
PROGRAM = np.dtype(
    [
        ("instructions", "i8"),
        ("instruction_count", "i8"),
        ("result", "i8"),
        ("parts", "i8"),
        ("part_count", "i8"),
        ("width", "i8"),
        ("shared_nodes", "i8"),  # -1 if each source has her own
        ("is_point", "i8"),  # and so can learn nothing
    ]
)
# A trust prior is a program and some parts, each of which gives `width` of its nodes and weights.
PART = np.dtype(
    [
        ("kind", "i8"),
        ("width", "i8"),
        ("share", "i8"),
        ("arguments", "i8"),
        ("argument_count", "i8"),
        ("numbers", "i8"),
        ("term_count", "i8"),
    ]
)
GROUP = np.dtype([("count", "i8"), ("share", "f8"), ("at_random", "i8")])


class Library(NamedTuple):
    """Every distribution of a scenario. A field with the name of one of these arrays is a place in it."""

    programs: Array
    instructions: Array
    parts: Array
    arguments: Array
    numbers: Array
    shared_nodes: Array
    registers: int  # the most that any program needs
    spare_registers: int
    register_length: int


class Network(NamedTuple):
    kind: int
    count: int  # type: ignore[assignment]
    probabilities: Array  # programs
    links: Array  # of a fixed network: rows of (speaker, listener)


class Plan(NamedTuple):
    least_agents: int
    most_agents: int
    rounded_size: bool
    steps: int
    network: Network
    library: Library
    groups: Array
    own_groups: Array  # a row for each agent who may name her group; else empty
    group_traits: Array  # a row for each group, and last for the agents in none
    agent_traits: Array  # a row for each agent who may have her own; else empty
    link_traits: Array  # likewise, from COMMUNICATION_CHANCE on
    class_sides: Array
    needs_evidence: bool
    furthest_log_odds: float  # that any ⟨τ⟩ can reach in the run
    rescale_every: int  # 0 for never
