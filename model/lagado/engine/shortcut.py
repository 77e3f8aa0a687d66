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

from lagado.engine.beliefs import set_log_odds, settle
from lagado.engine.compiling import call, inlined, kernel
from lagado.engine.lanes import Lanes, spread, where
from lagado.engine.luck import SPAN, draw_uses
from lagado.engine.plan import EXPECTATION, JOINT, TRUST_UPDATE, Plan
from lagado.engine.programs import SAFE_LOG_SWING
from lagado.engine.proof import AWAKE, bound_log_odds, most_doubt
from lagado.engine.state import IN_NOT_P, IN_P, LEANING, SILENT, State, sources_of
from lagado.engine.trust import DISTRUST, TRUST, multiply, rescale

_MOST_BYTES = 2**31
_TRUST_ERROR = 5e-10  # the most by which a resting agent's ⟨τ⟩ can differ, were she barely sure throughout
_MARGIN = 2.0  # how many times as sure as that she must be to rest


def shortcut_bytes(plan: Plan) -> int:
    """What it takes to remember everyone's past, or 0 if the shortcut cannot serve."""
    needed = 16 * plan.most_agents * _whole_spans(plan)
    return needed if needed <= _MOST_BYTES and plan.furthest_log_odds < 300 and not plan.random_order else 0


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
    state.shortcut = play_with_rest


@kernel
def play_with_rest(state: State) -> None:
    """Play the whole trial. If it fails, it leaves the state spoilt and `step` at 0."""
    steps, speaking = (
        state.plan.steps,
        0.125,
    )  # With less doubt, she speaks on every link that she ever could.
    for row in range(state.row_count):
        most = most_doubt(state.thresholds[row]) / 2
        speaking = most if 0 < most < speaking else speaking
    # A doubt of ε mixes in the trust that the opposite report would give, with weight ε × its odds.
    sure = min(_TRUST_ERROR / steps / math.exp(state.plan.furthest_log_odds), speaking / 2)
    _play_the_awake(state, sure / _MARGIN)
    bound_log_odds(state, -math.log(sure))
    succeeded = _play_the_doubtful(state, speaking)
    for number in range(state.agent_count if succeeded else 0):
        if state.bounds[number] > 0:
            _catch_up(state, number)
    state.step = steps
    for number in range(state.agent_count):
        settle(state, number)
    state.step = steps * succeeded


@inlined
def _doubt_of(state: State, number: int) -> float:
    in_p, in_not_p = state.beliefs[number, IN_P], state.beliefs[number, IN_NOT_P]
    return in_p if in_p < in_not_p else in_not_p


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
                _doubt_of(state, number),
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
                # She only speaks, and for that her doubt can stand for both of her credences.
                belief[IN_P] = belief[IN_NOT_P] = state.past_doubts[number, past]
                belief[LEANING] = leaning
                continue
            settle(state, number)
            if belief[LEANING] != leaning or _doubt_of(state, number) > speaking:
                return False
            state.playing[count] = number
            count += 1
        _play(state, past + 1, count)
    return True


@inlined
def _catch_up(state: State, number: int) -> None:
    """Bring an agent who stayed sure to the end of the trial."""
    leaning, learns = state.new_beliefs[number, LEANING], state.traits[number, TRUST_UPDATE] == EXPECTATION
    set_log_odds(state, number, leaning * state.bounds[number])
    top_bit = math.frexp(state.plan.steps)[1] - 1
    for row in sources_of(state, number):
        missed, prior = state.missed[row], state.plan.programs[state.priors[row]]
        state.counts[row, 0] += missed[0]
        state.counts[row, 1] += missed[1]
        state.sent[state.speakers[row]] += missed[0] + missed[1]
        agreed, disagreed = int(missed[int(leaning < 0)]), int(missed[int(leaning > 0)])
        pieces = _pieces(state, row, agreed, disagreed, prior.rescale_every) if prior.rescale_every else 1
        while learns and not prior.is_point:
            times = (agreed, disagreed) if pieces == 1 else (agreed // pieces, disagreed // pieces)
            if prior.rescale_every:
                rescale(state, row, 0.0 + SILENT)
            multiply(state, row, 0.0 + SILENT, _powers, (times[0], times[1], top_bit))
            agreed, disagreed, pieces = agreed - times[0], disagreed - times[1], pieces - 1
            if not pieces:
                break


@inlined
def _pieces(state: State, row: int, agreed: int, disagreed: int, rescale_every: int) -> int:
    """So many that the total weight stays in range in each. By Jensen's inequality, E[ρ^n] ≥ ⟨τ⟩^n."""
    mean = state.means[row, TRUST if agreed > disagreed else DISTRUST]
    return 1 + int(
        abs(agreed - disagreed) * math.log(mean) / SAFE_LOG_SWING + 2 * min(agreed, disagreed) / rescale_every
    )


@inlined
def _powers(reliability: Lanes, context: tuple[int, int, int]) -> Lanes:
    """ρ^agreed · (1 − ρ)^disagreed, by squaring."""
    agreed, disagreed, bit = context
    power = spread(1.0)
    while bit >= 0:
        times = where(-(agreed >> bit & 1), reliability, spread(1.0))
        power, bit = power * power * where(-(disagreed >> bit & 1), times * (1 - reliability), times), bit - 1
    return power
