"""Draw the society of one trial. An agent's own traits go before her group's and the scenario's."""

from typing import Any

from lagado.arrays import Array
from lagado.engine.compiler.kernels import call, inlined, kernel
from lagado.engine.drawing.chance import GROUPS, SIZE, TRUTH, below, position, trial_key, uniform
from lagado.engine.drawing.draws import AT_START
from lagado.engine.drawing.sources import assign, covers_inquiry, start_links, start_records
from lagado.engine.plan import AGENT_CLASS, AT_RANDOM, HUBS, INHERITED, INQUIRY_TRUST
from lagado.engine.playing.beliefs import clear_evidence, note_aptitude
from lagado.engine.state import LEANING, NEVER, NO_SIDE, NOT_P, P, State


@inlined
def round_half_up(value: float) -> int:
    """A half as typed counts as a half: 0.58 × 25 is 14.499999999999998 in floating point."""
    return int(value * (1 + 1e-14) + 0.5)


@kernel
def draw_society(state: State, seed: int, trial: int) -> None:
    plan = state.plan
    state.key, state.span = trial_key(seed, trial), -1
    state.step = state.change_step = state.next_change = state.history_length = state.sum_count = 0
    state.question, state.base_rate = 1, plan.base_rate
    draw_truth(state)
    sizes = plan.most_agents - plan.least_agents + 1 - plan.rounded_size
    state.agent_count = plan.least_agents + int(
        uniform(state.key, position(SIZE, 0)) * sizes + plan.rounded_size / 2
    )
    for group in range(len(state.sent)):
        state.sent[group] = 0
    call(state.draw_network, state)
    if state.form_groups:
        call(state.form_groups, state)
    else:
        for number in range(state.agent_count):
            state.groups[number] = 0
    for number in range(state.agent_count):
        hers = (
            plan.agent_traits[number] if len(plan.agent_traits) else plan.group_traits[state.groups[number]]
        )
        for key in range(len(hers)):
            state.traits[number, key] = hers[key]
    _lay_out_inquiries(state)
    state.founder_count = state.agent_count
    start_agents(state, 0, 0)
    _lay_out_links(state)
    start_links(state, state.links_made)


@inlined
def draw_truth(state: State) -> None:
    """Of a question that is opening, on which nothing has yet been found."""
    is_true = uniform(state.key, position(TRUTH, state.question - 1)) < state.base_rate
    state.truth = P if is_true else NOT_P
    for group in range(len(state.found)):
        state.found[group] = 0


@inlined
def admit(state: State, change: Any) -> None:
    """She takes the next number, and has no links yet."""
    plan, number = state.plan, state.agent_count
    newcomer, traits = plan.newcomers[change.program], plan.newcomer_traits[change.program]
    state.groups[number], state.name_numbers[number] = newcomer.group, newcomer.name_number
    for key in range(len(traits)):
        state.traits[number, key] = traits[key]
    state.first_rows[number] = state.row_count
    state.agent_count, state.row_count = number + 1, state.row_count + 1
    start_agents(state, number, 1 + change.program)
    state.sides[number] = state.beliefs[number, LEANING]


@kernel
def start_agents(state: State, first: int, draw_order: int) -> None:
    """For the agents from this one on, who have their groups, their own traits and their first rows."""
    plan, count = state.plan, state.agent_count - first
    for number in range(first, state.agent_count):
        traits, row = state.traits[number], state.first_rows[number]
        for key in range(len(traits)):
            if traits[key] == INHERITED:
                traits[key] = plan.group_traits[state.groups[number], key]
            if traits[key] == INHERITED:
                traits[key] = plan.class_traits[traits[AGENT_CLASS], key]
        state.kinds[number], state.source_counts[number] = plan.kinds[traits[AGENT_CLASS]], 1
        state.changed_side_at[number] = state.findings[number] = state.new_findings[number] = 0
        state.joined_at[number], state.former_sides[number] = state.change_step, NO_SIDE
        clear_evidence(state, number)
        state.found_at[number] = state.told_at[number] = NEVER
        state.rows[number - first], state.speakers[row], state.listeners[row] = row, number, number
        state.thresholds[row] = 0
    start_records(state, count)
    keys = plan.draw_orders[draw_order]
    for turn in range(len(keys)):
        _draw_for_inquiries(state, first, keys[turn])
    for key in range(len(plan.owners)):  # These may name any of those.
        if key == INQUIRY_TRUST or covers_inquiry(state, key):
            _draw_for_inquiries(state, first, key)
    for number in range(first, state.agent_count):
        note_aptitude(state, number)


@inlined
def _draw_for_inquiries(state: State, first: int, key: int) -> None:
    for number in range(first, state.agent_count):
        state.row_programs[number - first] = state.traits[number, key]
    assign(state, state.agent_count - first, key, AT_START)


@inlined
def _count_ends(state: State, end: int, counts: Array) -> None:
    for number in range(state.agent_count):
        counts[number] = 0
    for link in range(state.links_made):
        counts[state.links[link, end]] += 1


@inlined
def _lay_out_inquiries(state: State) -> None:
    """Each leaves rows free for her links."""
    counts, row = state.scratch[0], 0
    _count_ends(state, 1, counts)
    for number in range(state.agent_count):
        state.first_rows[number] = row
        row += 1 + counts[number]
    state.row_count = row


@inlined
def _lay_out_links(state: State) -> None:
    for link in range(state.links_made):
        listener = state.links[link, 1]
        place = state.source_counts[listener]
        state.source_counts[listener] = place + 1
        row = state.first_rows[listener] + place
        state.speakers[row], state.listeners[row], state.serials[row] = state.links[link, 0], listener, link
        state.rows[row - listener - 1] = row


@kernel
def assign_groups(state: State) -> None:
    """Shares are rounded on their running total."""
    groups, own_groups, free, free_count = state.plan.groups, state.plan.own_groups, state.scratch[1], 0
    for number in range(state.agent_count):
        own = own_groups[number] if len(own_groups) else INHERITED
        state.groups[number] = len(groups) if own == INHERITED else own
        free[free_count] = number
        free_count += own == INHERITED
    taken, wanted = 0, 0.0
    for placement in range(3):
        for index in range(len(groups)):
            if groups[index].placement != placement:
                continue
            wanted += groups[index].count + groups[index].share * state.agent_count
            goal = min(round_half_up(wanted), free_count)
            if placement == HUBS:
                _bring_hubs_forward(state, free[taken:free_count], goal - taken)
            while taken < goal:
                pick = taken + (placement == AT_RANDOM) * below(
                    free_count - taken, state.key, position(GROUPS, taken)
                )
                state.groups[free[pick]] = index
                free[pick] = free[taken]
                taken += 1


@inlined
def _bring_hubs_forward(state: State, agents: Array, count: int) -> None:
    """Those with the most listeners, and among equals the first, found by bisecting on a score."""
    listeners, n, least, found = state.scratch[0], state.agent_count, 0, 0
    _count_ends(state, 0, listeners)
    for bit in range(41, -1, -1):
        if 1 << bit > n * n:
            continue
        above = 0
        for i in range(len(agents)):
            above += (listeners[agents[i]] + 1) * n - agents[i] >= least + (1 << bit)
        least += (above >= max(count, 1)) << bit
    for i in range(len(agents)):
        if (listeners[agents[i]] + 1) * n - agents[i] >= least:
            agents[found], agents[i] = agents[i], agents[found]
            found += 1
