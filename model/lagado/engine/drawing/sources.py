"""Start, set, move and remove sources. A function that takes a count works on that many of `state.rows`."""

from lagado.engine.compiler.kernels import call, inlined, kernel
from lagado.engine.compiler.structs import row_copier
from lagado.engine.drawing.chance import pair_code, subkey
from lagado.engine.drawing.draws import AT_START, draw_values
from lagado.engine.drawing.luck import redraw_uses
from lagado.engine.plan import (
    AGENT,
    COMMUNICATION_CHANCE,
    COMMUNICATION_TRUST,
    CREDENCE,
    FIRST_LINK_VALUE,
    INHERITED,
    INQUIRY_CHANCE,
    INQUIRY_TRUST,
    LISTENER,
    SPEAKER,
    STARTING_BELIEF,
    THRESHOLD,
)
from lagado.engine.playing.beliefs import set_credence, settle
from lagado.engine.priors.filling import draw_priors
from lagado.engine.state import NEVER, State, sources_of

NOBODY = -1  # the speaker of a link that is to be removed
_copy_source = row_copier(per="source")


@kernel
def assign(state: State, count: int, key: int, step: int) -> None:
    """Draw a key's values by `row_keys` and `row_programs`. If those are negative, `row_values` has them."""
    if not count:
        return
    rows, values = state.rows, state.row_values
    if (key == COMMUNICATION_TRUST) | (key == INQUIRY_TRUST):
        draw_priors(state, count, key, step)
        if state.remembers:
            call(state.open_records, state, count)
        return
    drawn_as = STARTING_BELIEF if key == CREDENCE else key
    if state.row_programs[0] >= 0:
        draw_values(state, count, drawn_as, state.plan.streams[drawn_as], step)
    is_chance = (key == COMMUNICATION_CHANCE) | (key == INQUIRY_CHANCE)
    if is_chance or key == THRESHOLD:
        of_sources = state.chances if is_chance else state.thresholds
        for i in range(count):
            of_sources[rows[i]] = values[i]
    if is_chance and state.span >= 0:
        redraw_uses(state, count)
    if key != CREDENCE and state.plan.owners[key] == AGENT:
        for i in range(count):
            state.values[state.listeners[rows[i]], key] = values[i]
            if step == AT_START:
                state.first_values[state.listeners[rows[i]], key] = values[i]
    elif key >= FIRST_LINK_VALUE:
        for i in range(count):
            state.link_values[rows[i], key - FIRST_LINK_VALUE] = values[i]
    if drawn_as == STARTING_BELIEF:
        for i in range(count):
            set_credence(state, state.listeners[rows[i]], values[i])
            settle(state, state.listeners[rows[i]])


@inlined
def covers_inquiry(state: State, key: int) -> bool:
    """Whether it is a number that a listener has for each of her sources."""
    return key >= FIRST_LINK_VALUE and state.plan.owners[key] == LISTENER


@kernel
def start_records(state: State, count: int) -> None:
    """For sources that have only their ends. It leaves their keys in `row_keys`."""
    rows, keys = state.rows, state.row_keys
    for i in range(count):
        keys[i] = pair_code(state.speakers[rows[i]], state.listeners[rows[i]])
    for i in range(count):  # on its own, so that it runs in lanes
        keys[i] = subkey(state.key, keys[i])
    for i in range(count):
        state.keys[rows[i]] = keys[i]
    if state.keeps_counts or state.keeps_last_spoke:
        for i in range(count):
            state.last_spoke[rows[i]], state.counts[rows[i], 0], state.counts[rows[i], 1] = NEVER, 0, 0
            state.unscaled[rows[i], 0] = state.unscaled[rows[i], 1] = 0
    if len(state.reports):
        for i in range(count):
            state.reports[rows[i]], state.factors[rows[i]] = 0, 1


@kernel
def start_links(state: State, count: int) -> None:
    """Give links that have their ends and serials the values that those pairs have at the start."""
    plan, rows, programs = state.plan, state.rows, state.row_programs
    start_records(state, count)
    all_alike = len(plan.groups) + len(plan.agent_traits) + len(plan.newcomers) == 0
    for column in range(len(plan.link_keys)):
        key = plan.link_keys[column]
        owners = state.speakers if plan.owners[key] == SPEAKER else state.listeners
        usual = state.traits[0, key]
        for i in range(count):
            programs[i] = usual if all_alike else state.traits[owners[rows[i]], key]
        if len(plan.link_traits):
            for i in range(count):
                serial = state.serials[rows[i]]
                if serial < len(plan.link_traits) and plan.link_traits[serial, column] != INHERITED:
                    programs[i] = plan.link_traits[serial, column]
        assign(state, count, key, AT_START)


@inlined
def set_ends(state: State, row: int, speaker: int, listener: int) -> None:
    """For a link made during the run. A pair with values of its own gets its old serial back."""
    plan = state.plan
    state.speakers[row], state.listeners[row], state.serials[row] = speaker, listener, state.links_made
    state.links_made += 1
    low, high = 0, len(plan.link_order)
    while low < high:
        middle = (low + high) // 2
        ends = plan.links[plan.link_order[middle]]
        gap = (ends[0] - speaker) or (ends[1] - listener)
        if gap == 0:
            state.serials[row] = plan.link_order[middle]
            return
        low, high = (middle + 1, high) if gap < 0 else (low, middle)


@kernel
def _move(state: State, old: int, new: int) -> None:
    _copy_source(state, old, new)


@inlined
def remove_links(state: State, listener: int) -> None:
    """Those of hers whose speaker is NOBODY. The others keep their order."""
    kept = state.first_rows[listener]
    for row in sources_of(state, listener):
        if state.speakers[row] != NOBODY:
            if row != kept:
                _move(state, row, kept)
            kept += 1
    state.source_counts[listener] = kept - state.first_rows[listener]


@inlined
def open_gaps(state: State) -> None:
    """Move sources along, until `scratch[0]` free rows follow each agent's."""
    gaps, new_firsts, end = state.scratch[0], state.scratch[1], 0
    for number in range(state.agent_count):
        new_firsts[number] = max(state.first_rows[number], end)
        end = new_firsts[number] + state.source_counts[number] + gaps[number]
    state.row_count = max(state.row_count, end)
    for number in range(state.agent_count - 1, -1, -1):
        old, new = state.first_rows[number], new_firsts[number]
        if new != old:
            for i in range(state.source_counts[number] - 1, -1, -1):
                _move(state, old + i, new + i)
        state.first_rows[number] = new
