"""Skip the updates of agents who are all but certain, and then prove that nothing was lost by it.

Most reports reach a listener whose log-odds are past 28. While they stay there, what she says is fixed and
each report multiplies her trust by ρ or by 1 − ρ. So she *rests*, and when the trial is over:

1. `proof.py` bounds her log-odds at every step, from what she would have heard.
2. If she would have stayed sure, each of her trusts takes all of its reports at once.
3. If that is in doubt, her steps are played after all. Should she turn out to have wavered enough to change
   what she said, the shortcut has failed.

It leaves that bound in place of her log-odds. So it serves only the standard rules, and their final measures.
"""

import math

import numpy as np

from lagado.engine.compiler.kernels import call, inlined, kernel
from lagado.engine.drawing.luck import SPAN, draw_uses
from lagado.engine.plan import EXPECTATION, JOINT, TRUST_UPDATE, Plan
from lagado.engine.playing.beliefs import add_findings, set_log_odds, settle
from lagado.engine.playing.powers import learn_record, table_powers
from lagado.engine.playing.proof import AWAKE, bound_log_odds, most_doubt
from lagado.engine.playing.trust import update_means
from lagado.engine.state import BATCH, DOUBT, LEANING, State, links_to, sources_of
from lagado.memory import available_memory

_FEW_BYTES = 2**28
_TRUST_ERROR = 5e-10  # the most by which a resting agent's ⟨τ⟩ can differ, were she barely sure throughout
_MARGIN = 2.0  # how many times as sure as that she must be to rest


def shortcut_bytes(plan: Plan) -> int:
    """What it takes to remember everyone's past, or 0 if the shortcut cannot serve."""
    needed = 16 * plan.most_agents * _whole_spans(plan)
    fits = needed <= _FEW_BYTES or needed <= available_memory() / 4
    return needed if fits and plan.furthest_log_odds < 300 and not plan.random_order else 0


def _whole_spans(plan: Plan) -> int:
    return -(-plan.steps // SPAN) * SPAN


def allow_shortcut(state: State) -> None:
    agents = state.plan.most_agents
    for name in ("rests_after", "bounds"):
        state.grow(name, agents)
    for name in ("past_doubts", "past_leanings"):
        state.grow(name, agents, _whole_spans(state.plan))
    state.grow("past_sides", agents, 2)
    state.grow("missed", len(state.speakers), 2)
    table_powers(state)
    state.shortcut = play_with_rest


@kernel
def play_with_rest(state: State) -> None:
    """Play the whole trial. If it fails, it leaves the state spoilt and `step` at 0."""
    steps, speaking = state.plan.steps, _doubt_that_always_speaks(state)
    # A doubt of ε mixes in the trust that the opposite report would give, with weight ε × its odds.
    sure = min(_TRUST_ERROR / steps / math.exp(state.plan.furthest_log_odds), speaking / 2)
    _play_the_awake(state, sure / _MARGIN)
    bound_log_odds(state, -math.log(sure))
    succeeded = _play_the_doubtful(state, speaking)
    for number in range(state.agent_count):
        if succeeded and state.bounds[number] > 0:
            _catch_up(state, number)
    update_means(state)
    state.step = steps
    for number in range(state.agent_count):
        settle(state, number)
    state.step = steps * succeeded


@inlined
def _doubt_that_always_speaks(state: State) -> float:
    """On every link on which an agent who is not certain could."""
    least = np.float64(0.25).view(np.uint64)  # Positive floats sort as their bits do, which is quicker.
    for row in range(state.row_count):
        # A link with T = 0 or 1 must not count. Its bits are 0, and unsigned 0 − 1 is the largest number.
        least = min(least, np.float64(most_doubt(state.thresholds[row])).view(np.uint64) - np.uint64(1))
    return np.uint64(least).view(np.float64) / 2


@inlined
def _play_the_awake(state: State, resting_doubt: float) -> None:
    """An agent rests once she is sure, and has just grown surer."""
    awake = state.agent_count
    for number in range(awake):
        state.playing[number], state.rests_after[number] = number, AWAKE
    for past in range(state.plan.steps):
        count, awake = awake, 0
        for turn in range(count):
            number = state.playing[turn]
            doubts, leanings = state.past_doubts[number], state.past_leanings[number]
            doubts[past], leanings[past] = doubt, leaning = (
                state.beliefs[number, DOUBT],
                state.beliefs[number, LEANING],
            )
            surer = (
                doubt <= resting_doubt
                and past > 0
                and doubt <= doubts[past - 1]
                and leaning == leanings[past - 1]
            )
            if surer and state.traits[number, TRUST_UPDATE] != JOINT:
                state.rests_after[number] = past
                for later in range(past, len(doubts)):
                    doubts[later], leanings[later] = doubt, leaning
            else:
                state.playing[awake] = number
                awake += 1
        if not awake:
            return
        _play(state, past + 1, awake)


@inlined
def _play(state: State, step: int, count: int) -> None:
    state.step = step
    draw_uses(state)
    call(state.play, None, state, count)


@inlined
def _play_the_doubtful(state: State, speaking: float) -> bool:
    """Play the steps that the agents in doubt missed. Return whether they would have said the same."""
    first = state.plan.steps
    for number in range(state.agent_count):
        if not state.bounds[number] > 0:
            first = min(first, state.rests_after[number])
    for past in range(first, state.plan.steps):
        count = 0
        for number in range(state.agent_count):
            belief, leaning = state.beliefs[number], state.past_leanings[number, past]
            if state.bounds[number] > 0 or state.rests_after[number] > past:
                belief[DOUBT], belief[LEANING] = state.past_doubts[number, past], leaning  # She only speaks.
                continue
            settle(state, number)
            if belief[LEANING] != leaning or state.beliefs[number, DOUBT] > speaking:
                return False
            state.playing[count] = number
            count += 1
        _play(state, past + 1, count)
    return True


@kernel
def _catch_up(state: State, number: int) -> None:
    """Bring an agent who stayed sure to the end of the trial."""
    leaning, learns = state.new_beliefs[number, LEANING], state.traits[number, TRUST_UPDATE] == EXPECTATION
    set_log_odds(state, number, leaning * state.bounds[number])
    side, many_groups = int(leaning < 0), len(state.sent) > 1
    inquiry = state.missed[state.first_rows[number]]
    add_findings(state, number, inquiry[0] - inquiry[1])
    for row in links_to(state, number):
        state.sent[state.groups[state.speakers[row]] if many_groups else 0] += (
            state.missed[row, 0] + state.missed[row, 1]
        )
    if not learns:
        return
    for row in sources_of(state, number):
        learn_record(state, row, int(state.missed[row, side]), int(state.missed[row, 1 - side]))
        if state.sum_count >= BATCH:
            update_means(state)
