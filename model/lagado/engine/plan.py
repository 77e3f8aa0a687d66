"""A scenario as arrays, from which compiled code draws any trial. `blueprint.py` makes one."""

import numpy as np

from lagado.engine.compiler.structs import Struct, array, number
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS

# A key's number is its place here. The parameters of a scenario's classes follow.
_WITH_ARRAYS = ("communication_chance", "threshold", "communication_trust")
KEYS = tuple(sorted(AGENT_KEYS, key=lambda name: name in LINK_KEYS and name not in _WITH_ARRAYS))
# A link's values for the keys from here on are in `link_values`.
FIRST_LINK_VALUE = len(KEYS) - len(LINK_KEYS) + len(_WITH_ARRAYS)
# Only the keys that compiled code mentions need a name.
STARTING_BELIEF = KEYS.index("starting_belief")
INQUIRY_CHANCE = KEYS.index("inquiry_chance")
INQUIRY_ACCURACY = KEYS.index("inquiry_accuracy")
INQUIRY_TRUST = KEYS.index("inquiry_trust")
COMMUNICATION_CHANCE = KEYS.index("communication_chance")
THRESHOLD = KEYS.index("threshold")
COMMUNICATION_TRUST = KEYS.index("communication_trust")
TRUST_UPDATE = KEYS.index("trust_update")
NEW_EVIDENCE = KEYS.index("new_evidence")
AGENT_CLASS = KEYS.index("agent_class")
UNFOLLOW_BELOW = KEYS.index("unfollow_below")
REWIRE = KEYS.index("rewire")
# In place of a key: what else a change can do. Mesa's driver makes those from JOIN on as edits by hand.
CREDENCE, CUT, CONNECT, JOIN, REVEAL, NEW_QUESTION, LEAVE = range(-1, -8, -1)
AGENT, SPEAKER, LISTENER = range(3)  # whose value a key is, in the order of `keys.Owner`

# A trait is how a key was given, before anything is drawn: the number of a program, a choice or a class.
INHERITED = -1  # in place of a trait
EXPECTATION, FIXED, JOINT = range(3)
NO_REWIRING, TO_ANYONE, LIKE_MINDED = range(3)
FIRST, HUBS, AT_RANDOM = range(3)  # in the order in which groups choose
POINT, UNIFORM, NORMAL, BETA, FREEFORM, BLEND, MIXTURE, OWN, SERIES, LINEAR = range(10)
SHAPES = {"point": POINT, "uniform": UNIFORM, "normal": NORMAL, "beta": BETA, "freeform": FREEFORM}

# A distribution is a program. Instruction i fills register i, from the registers that its arguments name.
# In these records, a field with the name of one of the plan's arrays is a place in that array.
INSTRUCTION = np.dtype(
    [("operation", "i8"), ("stream", "i8"), ("arguments", "i8"), ("argument_count", "i8"), ("value", "f8")]
)
PROGRAM = np.dtype(
    [
        ("instructions", "i4"),
        ("instruction_count", "i4"),
        ("result", "i4"),
        # The rest is for a trust prior.
        ("parts", "i4"),
        ("part_count", "i4"),
        ("width", "i4"),  # how many nodes
        ("size", "i4"),  # how many numbers one density takes: see trust.py
        ("shared_nodes", "i4"),  # -1 if each source has its own
        ("rescale_every", "i4"),  # so many reports; 0 if its weights need no exponents
        ("is_point", "i4"),  # and so can learn nothing
        ("is_usual", "i4"),  # see trust.py
    ]
)
# Each part of a prior gives `width` of its nodes and weights.
PART = np.dtype(
    [
        (name, "i8")
        for name in ("kind", "width", "share", "arguments", "argument_count", "numbers", "term_count")
    ]
)
GROUP = np.dtype([("count", "i8"), ("share", "f8"), ("placement", "i8")])

NEWCOMER = np.dtype([("group", "i8"), ("name_number", "i8")])

# One thing that an event does.
CHANGE = np.dtype(
    [
        ("key", "i4"),
        ("speakers", "i4"),
        ("listeners", "i4"),
        ("program", "i4"),  # -1 if it sets a plain value; for JOIN, her row among the newcomers
        ("value", "f8"),
        ("step", "i4"),
        ("every", "i4"),
        ("agent_count", "i8"),  # as it was made: a name on a list does not cover a later namesake
    ]
)
# Its ends are each one agent, EVERYONE, NO_ONE, A_GROUP - a group's number, or A_LIST - a row of `lists`.
# The plan has one agent by the number of her name, which becomes her own number as the change is made.
EVERYONE, A_GROUP, NO_ONE, A_LIST = -1, -2, -999, -1000


class Plan(Struct):
    least_agents = number()
    most_agents = number()
    rounded_size = number()  # whether the two ends are half as likely
    most_links = number()
    steps = number()
    base_rate = number(np.float64)
    random_order = number()
    has_questions = number()  # whether any event reveals an answer, or asks a new question

    network_count = number()  # its k or m
    network_programs = array(np.int32)
    links = array(np.int32, 2)  # of a fixed network: speaker and listener
    link_order = array(np.int32)  # that sorts them by speaker and then listener

    groups = array(GROUP)
    own_groups = array(np.int32)  # of each agent, if any names hers
    # These have a column for each key.
    class_traits = array(np.int32, 0)  # the defaults of each class's parameters
    group_traits = array(np.int32, 0)  # a row for each group, and last for the agents in none
    agent_traits = array(np.int32, 0)  # a row for each agent, if any has her own
    link_traits = array(np.int32, 0)  # likewise, with a column for each of `link_keys`
    streams = array(np.int64)  # where each key's random numbers start
    owners = array(np.int8)  # of each key
    link_keys = array(np.int32)
    newcomer_traits = array(np.int32, 0)
    draw_orders = array(np.int32, 0)  # of the agents' keys: for those at the start, then for each newcomer
    kinds = array(np.int32)  # for each class, which of the `Methods`' classes plays it

    changes = array(CHANGE)  # in the order written
    eventful_steps = array(np.uint8)  # whether each step has any
    lists = array(np.uint8, 0)  # whether each name is on each list
    newcomers = array(NEWCOMER)  # in the order in which they join

    programs = array(PROGRAM)
    needs_fine_nodes = array(np.uint8)  # whether each class's likelihood may be other than linear
    fine_programs = array(np.int32)  # for such a listener, in place of each trust's; empty if there is none
    instructions = array(INSTRUCTION)
    parts = array(PART)
    arguments = array(np.int64)
    numbers = array(np.float64)
    shared_nodes = array(np.float64)
    register_count = number()  # the most that any program needs
    furthest_log_odds = number(np.float64)  # that any ⟨τ⟩ can reach in the run
    rescales = number()  # whether any prior has to be, at intervals
    densities_each = number()  # 2 if any agent is `joint`
