"""What a reveal and a new question do to the arrays."""

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES, load, store
from lagado.engine.compiler.methods import Methods, score
from lagado.engine.drawing.sources import assign
from lagado.engine.plan import CREDENCE, EVERYONE, JOINT, STARTING_BELIEF, TRUST_UPDATE
from lagado.engine.playing.beliefs import set_credence, settle
from lagado.engine.playing.memory import open_record
from lagado.engine.playing.powers import learn_record, stays_in_range
from lagado.engine.playing.trust import SHIFT, TOTAL, read_means, rescale_next, update_means
from lagado.engine.priors.filling import split_trust
from lagado.engine.state import (
    BATCH,
    IN_NOT_P,
    IN_P,
    NEVER,
    NO_SIDE,
    SAID_NOT_P,
    SAID_P,
    SILENT,
    P,
    State,
    is_in,
    sources_of,
)

# Credences are drawn by the question's number, so that cells that change question at different steps share
# them. Those numbers count on from here, past any step.
_QUESTIONS = 2**15


@kernel
def reveal_to(methods: Methods, state: State, number: int) -> None:
    """The engine's copy of `society.questions.reveal`."""
    set_credence(state, number, 1.0 if state.truth == P else 0.0)
    settle(state, number)
    right, wrong = (SAID_P, SAID_NOT_P) if state.truth == P else (SAID_NOT_P, SAID_P)
    for row in sources_of(state, number):
        _restore(state, row)
        reports = int(state.memories[row, right] + state.memories[row, wrong])
        if state.has_own_likelihood or not stays_in_range(state, row, reports):
            rescale_next(state, row)
            read_means(state, row, float(SILENT))
        if not state.has_own_likelihood:
            learn_record(state, row, int(state.memories[row, right]), int(state.memories[row, wrong]))
            rescale_next(state, row)
        if state.sum_count >= BATCH:
            update_means(state)
    update_means(state)
    if state.has_own_likelihood:
        _score_each_report(methods, state, number, right, wrong)
    if state.traits[number, TRUST_UPDATE] == JOINT:
        for row in sources_of(state, number):
            if not state.plan.programs[state.priors[row]].is_point:
                split_trust(state, row)


@inlined
def _score_each_report(methods: Methods, state: State, number: int, right: int, wrong: int) -> None:
    """Nothing is known of her likelihood's powers. So it is one report at a time, of all her sources."""
    done, any_left = 0, True
    while any_left:
        any_left = False
        for row in sources_of(state, number):
            memory = state.memories[row]
            if done < memory[right] + memory[wrong]:
                score(methods, state.kinds[number], state, number, row, int(done < memory[right]))
                any_left = True
            if state.sum_count >= BATCH:
                update_means(state)
        update_means(state)
        done += 1


@inlined
def _restore(state: State, row: int) -> None:
    opening, density = state.opening_densities[row], state.densities[row]
    for at in range(0, state.plan.programs[state.priors[row]].size, LANES):
        store(density, at, load(opening, at))
    state.unscaled[row, 0] = state.opening_unscaled[row]


@kernel
def reopen_trust(state: State, row: int) -> None:
    """Put τ back to what it was as the question opened."""
    _restore(state, row)
    _read_alike(state, row)


@inlined
def _read_alike(state: State, row: int) -> None:
    """After its first density has been set. A `joint` listener's second becomes the same."""
    read_means(state, row, float(SILENT))
    if state.traits[state.listeners[row], TRUST_UPDATE] == JOINT:
        split_trust(state, row)


@inlined
def mix_densities(state: State, number: int) -> None:
    """Both of a `joint` agent's become their mix, by her credence."""
    in_p, in_not_p = state.beliefs[number, IN_P], state.beliefs[number, IN_NOT_P]
    for row in sources_of(state, number):
        prior = state.plan.programs[state.priors[row]]
        first, second, exponents = (
            state.densities[row],
            state.densities[row][prior.size :],
            prior.size - prior.width,
        )
        first_total = second_total = 0.0
        for at in range(prior.width):
            first_total, second_total = first_total + first[at], second_total + second[at]
        first_share, second_share = in_p * (TOTAL / first_total), in_not_p * (TOTAL / second_total)
        for at in range(prior.width):
            one, other = first[at] * first_share, second[at] * second_share
            if prior.rescale_every:
                lead = second[exponents + at] - first[exponents + at]
                if one == 0 or (lead < 0 and other > 0):
                    one, other, lead, first[exponents + at] = other, one, -lead, second[exponents + at]
                other *= SHIFT ** -max(lead, 0.0)
            first[at] = one + other
        rescale_next(state, row)
        _read_alike(state, row)


@inlined
def close_question(state: State, number: int) -> None:
    """She forgets what was said and found. Only the side that she ended on is kept, for `alignment`."""
    was_there = state.joined_at[number] < max(state.change_step, 1)
    state.former_sides[number] = state.sides[number] if was_there else NO_SIDE
    state.findings[number] = state.new_findings[number] = SILENT
    for row in sources_of(state, number):
        open_record(state, row)
        state.last_spoke[row] = NEVER


@inlined
def draw_starting_beliefs(state: State) -> None:
    count = 0
    for number in range(state.agent_count):
        if is_in(state, number, EVERYONE):
            state.rows[count], state.row_keys[count] = (
                state.first_rows[number],
                state.keys[state.first_rows[number]],
            )
            state.row_programs[count] = state.traits[number, STARTING_BELIEF]
            count += 1
    assign(state, count, CREDENCE, _QUESTIONS + state.question % _QUESTIONS)
    for i in range(count):
        state.values[state.listeners[state.rows[i]], STARTING_BELIEF] = state.row_values[i]
