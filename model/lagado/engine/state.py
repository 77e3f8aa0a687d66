"""A society in memory, as both drivers see it.

Each source has a row. An agent's sources lie together, her inquiry first, and unused rows may follow them.
"""

import numpy as np

from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.lanes import LANES, WORD_BITS
from lagado.engine.compiler.structs import ArrayField, Struct, address, array, nested, number
from lagado.engine.plan import CHANGE, Plan

P, NOT_P, SILENT = 1, -1, 0
NEVER = -1  # as a step
ABSENT = -2  # the group of an agent who was removed
BATCH = 128  # how many values are drawn at a time
_ROWS_PAST_THE_END = 2 * WORD_BITS  # A vector that starts at the last row must fit.

# The columns of a belief. Its log-odds are NaN where its odds say all: see beliefs.py.
LOG_ODDS, ODDS, IN_P, IN_NOT_P, DOUBT, LEANING, BELIEVES, DENIES = range(LANES)
FINDINGS, FOR_P, AGAINST_P = range(3)  # of a tally
SAID_P, SAID_NOT_P, LAST_REPORT, REPORT = range(4)  # of a memory
NO_SIDE = 2  # the former side of one who was not there
HEEDED, UNHEEDED = 2, 4  # Python's verdict on a report, which it adds to its entry in `denials`


class State(Struct):
    plan = nested(Plan)
    trial = number()
    key = number(np.uint64)  # of the trial's random numbers
    base_rate = number(np.float64)  # of the present question
    truth = number()  # P or NOT_P
    step = number()
    question = number()  # from 1
    span = number()  # that `uses` is for: see luck.py
    agent_count = number()
    row_count = number()
    links_made = number()
    sent = array(np.int64)  # messages so far, by the speaker's group
    found = array(np.float64)  # the log-odds on p that the findings on this question give, by group

    beliefs = array(np.float64, LANES, per="agent")  # as the step began
    new_beliefs = array(np.float64, LANES, per="agent")
    sides = array(np.int8, per="agent")  # her leaning as the last step ended
    former_sides = array(np.int8, per="agent")  # and as the last question did
    joined_at = array(np.int16, per="agent")
    aptitudes = array(np.float64, 2, per="agent")  # her accuracy when it was last read, and the logit of that
    changed_side_at = array(np.int16, per="agent")
    evidence = array(np.float64, 4, per="agent")  # that she has yet to take in
    tallies = array(np.int32, 4, per="agent")  # of the latest step, if `keeps_tallies`
    found_at = array(np.int16, per="agent")  # the step of her latest finding
    told_at = array(np.int16, per="agent")  # and of her latest message
    evidence_at = array(np.int16, per="agent")  # and of the later that counts for her
    groups = array(np.int8, per="agent")
    kinds = array(np.int32, per="agent")
    traits = array(np.int32, 0, per="agent")  # these three by key
    values = array(np.float64, 0, per="agent")
    first_values = array(np.float64, 0, per="agent")
    old_values = array(np.float64, 0, per="agent", only_if="remembers")  # as others see them in `reflect`
    first_rows = array(np.int32, per="agent")
    source_counts = array(np.int32, per="agent")

    # An array per source moves with the source. One per row does not.
    speakers = array(np.int32, per="source")
    listeners = array(np.int32, per="source")
    keys = array(np.uint64, per="source")
    serials = array(np.int64, per="source")  # the order in which the links were made
    chances = array(np.float64, per="source")
    thresholds = array(np.float64, per="source")
    link_values = array(np.float64, 0, per="source")  # by key, from FIRST_LINK_VALUE on
    uses = array(np.uint32, per="source")
    last_spoke = array(np.int16, per="source")
    counts = array(np.int16, 2, per="source")  # of its true and its false reports
    unscaled = array(np.int32, 2, per="source")  # how often each density has been multiplied since rescaling
    priors = array(np.int32, per="source")
    usual_nodes = array(np.int32, per="source")  # its shared nodes, or -1 if its prior is not a usual one
    prior_steps = array(np.int16, per="source")  # the step that its prior was drawn for
    means = array(np.float64, 0, per="source")  # these two: see trust.py
    densities = array(np.float64, 0, per="source")

    # Memory: see memory.py.
    remembers = number()
    has_questions = number()
    has_own_likelihood = number()
    weighs_first = number()  # every report, before any trust moves, as her own `weigh` may read other sources
    memories = array(np.int16, 4, per="source", only_if="remembers")
    opening_densities = array(np.float64, 0, per="source", only_if="has_questions")
    opening_unscaled = array(np.int32, per="source", only_if="has_questions")
    findings = array(np.int8, per="agent")  # as the step began
    new_findings = array(np.int8, per="agent")

    powers = array(np.float64, 0)  # see powers.py

    # Events.
    next_change = number()  # of the plan's; 0 unless this step's are being made
    hands_back = number()  # whether `apply_events` stops at a change that Mesa's driver has to make
    founder_count = number()  # how many agents the trial began with
    name_numbers = array(np.int32, per="agent")  # of those who came later
    change_step = number()  # the first step that shows what is being changed now
    history = array(CHANGE)  # the changes to links' values so far, and then a place for the next change
    history_length = number()

    # What the trial loop is handed, and what it gives.
    draw_network = address()
    form_groups = address()
    discretise = address()
    play = address()
    measure = address()
    note_beliefs = address()
    shortcut = address()
    set_up = address()
    ask_every_link = address()
    open_records = address()
    reveal = address()
    new_question = address()
    phases = array(np.int64)  # addresses too, with 0 for the one that `play` stands in for
    keeps_tallies = number()
    keeps_last_spoke = number()
    keeps_counts = number()
    mix_from = number()  # the first step after which anyone reads the trust of a `joint` agent
    # These three have a row for everyone, and then one for each group.
    surveys = array(np.float64, 14)  # see survey.py
    measured = array(np.float64, 0)
    start = array(np.float64, 0)  # the measures at step 0
    outcomes = array(np.float64, 0)
    trajectories = array(np.float64, 0)  # a row for each step: each agent's credence and log-odds

    # Only the Mesa driver keeps these, of the latest step.
    on_mesa = number()
    statements = array(np.float64, per="source", only_if="on_mesa")  # what each source would say
    reports = array(np.int8, per="source", only_if="on_mesa")  # what got through, heeded or not
    factors = array(np.float64, per="source", only_if="on_mesa")

    # Only the shortcut keeps these.
    rests_after = array(np.int32)
    bounds = array(np.float64)
    past_doubts = array(np.float64, 0)
    past_leanings = array(np.float64, 0)
    past_sides = array(np.int64, 2)
    missed = array(np.int16, 2)

    # Working space.
    new_links = number()  # how many of `rows` rewiring has made so far
    links = array(np.int32, 2, per="row")  # as the network was drawn
    rows = array(np.int32, per="row")  # the sources that are being worked on, and for each of them:
    row_keys = array(np.uint64, per="row")
    row_programs = array(np.int32, per="row")
    row_values = array(np.float64, per="row")
    heard = array(np.int32, per="row")  # these eight: see steps.py
    denials = array(np.uint8, per="row")
    heard_count = number()
    finding_count = number()
    used_count = number()
    inquirers = array(np.int32, per="agent")
    inquirer_count = number()
    cases = array(np.int32, per="agent")
    sums = array(np.float64)  # these three: see trust.py
    sum_places = array(np.int64)
    sum_count = number()
    likelihoods = array(np.float64, 0)  # these three: see `reweigh_finely`
    likelihood_cases = array(np.float64, 3)  # the shared nodes and two credences that each is for
    likelihoods_of = number()  # her number + 1; 0 once the means, which she may read, have been updated
    row_uses = array(np.uint32, per="row")
    members = array(np.int32, per="agent")  # of the group that is being measured
    member_count = number()
    playing = array(np.int32, per="agent")
    scratch = array(np.int32, 0)  # a few numbers for each agent
    registers = array(np.float64, 0)

    @property
    def row_capacity(self) -> int:
        return len(self.speakers) - _ROWS_PAST_THE_END

    def reserve(self, agents: int, links: int, columns: dict[str, int]) -> None:
        """Make the arrays at least this large, keeping what they hold."""
        rows = agents + links + _ROWS_PAST_THE_END
        lengths = {"agent": agents, "source": rows, "row": rows}
        for name, field in self.fields.items():
            if isinstance(field, ArrayField) and field.per:
                across = () if field.columns is None else (field.columns or columns[name],)
                is_used = not field.only_if or getattr(self, field.only_if)
                self.grow(name, lengths[field.per] if is_used else 0, *across)
        self.grow("sums", 2 * BATCH * (LANES + 2))
        self.grow("sum_places", 2 * BATCH)
        self.grow("scratch", 6, agents + WORD_BITS)


@inlined
def sources_of(state: State, listener: int) -> range:
    """The rows of her inquiry and of the links that point at her."""
    first = state.first_rows[listener]
    return range(first, first + state.source_counts[listener])


@inlined
def links_to(state: State, listener: int) -> range:
    first = state.first_rows[listener]
    return range(first + 1, first + state.source_counts[listener])


@inlined
def has_inquired(state: State, number: int) -> bool:
    """Whether she heeded a finding in this step."""
    return state.tallies[number, FINDINGS] > 0


@inlined
def has_been_told(state: State, number: int) -> bool:
    return state.tallies[number, FOR_P] + state.tallies[number, AGAINST_P] > 0


@inlined
def is_in(state: State, number: int, group: int) -> bool:
    """A negative group is everyone."""
    return state.groups[number] == group if group >= 0 else state.groups[number] != ABSENT
