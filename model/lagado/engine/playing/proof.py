"""A lower bound on the log-odds that a resting agent would have had at every step.

While she is all but certain, a source that only ever agrees with her gains trust, and one that only ever
disagrees loses it. Either way its later reports push her on at least as hard as they would have when she
began to rest. A source that does both is taken to push her back as hard as any trust can.

This is the one place in the engine that knows what the standard agents say, and what they make of it.
"""

import math

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES, at_most, bit_count, load, prefetch, spread, store, where
from lagado.engine.drawing.chance import COIN
from lagado.engine.drawing.luck import SPAN, WHOLE_SPAN, draw_uses, successes
from lagado.engine.plan import INQUIRY_ACCURACY
from lagado.engine.playing.beliefs import log_odds_of
from lagado.engine.playing.trust import DISTRUST, TRUST
from lagado.engine.state import LEANING, P, State, sources_of

AWAKE = 2**30  # in place of the step after which she rests
_INQUIRER, _TRUTHFUL, _MISLEADING, _RANDOM = range(4)  # the standard kinds
_CACHED_AGENTS = 2**11  # Past about this many, memory is worth fetching ahead.


@inlined
def most_doubt(threshold: float) -> float:
    """With which a speaker speaks."""
    return min(threshold, 1 - threshold)


@kernel
def bound_log_odds(state: State, least: float) -> None:
    """Fill `bounds` for each resting agent's final |log-odds|, with NaN if they may fall below `least`."""
    for number in range(state.agent_count):
        state.bounds[number] = (
            math.nan if state.rests_after[number] == AWAKE else abs(log_odds_of(state.beliefs[number]))
        )
    for row in range(state.row_count):
        state.missed[row, 0] = state.missed[row, 1] = 0
    for first in range(0, state.plan.steps, SPAN):
        state.step, length = first + 1, min(state.plan.steps - first, SPAN)
        draw_uses(state)
        for number in range(state.agent_count):
            believing = denying = 0
            for lane in range(0, SPAN, LANES):
                leanings = load(state.past_leanings[number], first + lane)
                believing |= at_most(spread(1.0), leanings) << lane
                denying |= at_most(leanings, spread(-1.0)) << lane
            state.past_sides[number, 0], state.past_sides[number, 1] = believing, denying
        for number in range(state.agent_count):
            played = max(state.rests_after[number] - first, 0)
            if state.bounds[number] > 0 and played < length:
                _add_up_pushes(state, number, first, (1 << length) - (1 << played))
                bound, lowest = state.bounds[number], math.inf
                for step in range(played, length):
                    bound += state.row_values[step]
                    lowest = bound if bound < lowest else lowest
                state.bounds[number] = bound if lowest >= least else math.nan


@inlined
def _add_up_pushes(state: State, number: int, first: int, resting: int) -> None:
    """Leave in `row_values` the least that she gains in each step of a span, and count what she misses."""
    worst, leaning, zero = -state.plan.furthest_log_odds, state.beliefs[number, LEANING], spread(0.0)
    a = b = c = d = zero
    for row in sources_of(state, number):
        said_p, said_not_p = _statements(state, number, row, first)
        used = state.uses[row] & resting
        state.missed[row, 0] = for_p = state.missed[row, 0] + bit_count(said_p & used)
        state.missed[row, 1] = against_p = state.missed[row, 1] + bit_count(said_not_p & used)
        # 1 if it has only agreed with her so far, -1 if it has only disagreed, and otherwise 0.
        direction = leaning * (int(for_p > 0) - int(against_p > 0))
        # The log of the trust's odds lies between these two, which are far cheaper.
        trust, distrust = state.means[row, TRUST], state.means[row, DISTRUST]
        near = direction * 2 * (trust - distrust)
        far = near / (4 * trust * distrust)
        least = near if near < far else far
        push = spread((least if least > worst else worst) + (1 - direction * direction) * worst)
        spoke = (said_p | said_not_p) & used
        a, b = where(spoke, a + push, a), where(spoke >> LANES, b + push, b)
        c, d = where(spoke >> 2 * LANES, c + push, c), where(spoke >> 3 * LANES, d + push, d)
    store(state.row_values, 0, a)
    store(state.row_values, LANES, b)
    store(state.row_values, 2 * LANES, c)
    store(state.row_values, 3 * LANES, d)


@inlined
def _statements(state: State, listener: int, row: int, first: int) -> tuple[int, int]:
    """The steps of a span, as bits, in which a source would say p, and those in which it would say not-p."""
    speaker, threshold = state.speakers[row], state.thresholds[row]
    kind = state.kinds[speaker]
    if (speaker == listener) | (kind == _RANDOM) | (kind == _INQUIRER) & (threshold == 0.5):
        chance = state.values[listener, INQUIRY_ACCURACY] if speaker == listener else 0.5
        heads = successes(chance, state.keys[row], COIN, first // SPAN, WHOLE_SPAN)
        heads ^= WHOLE_SPAN * ((speaker == listener) & (state.truth != P))
        return heads, heads ^ WHOLE_SPAN
    if state.agent_count > _CACHED_AGENTS:
        for lane in range(0, SPAN, LANES):
            prefetch(state.past_doubts[state.speakers[row + LANES]], first + lane)
    sure, most = 0, spread(most_doubt(threshold))
    for lane in range(0, SPAN, LANES):
        sure |= at_most(load(state.past_doubts[speaker], first + lane), most) << lane
    misleads = int((kind == _MISLEADING) | (kind == _INQUIRER) & (threshold < 0.5))
    return sure & state.past_sides[speaker, misleads], sure & state.past_sides[speaker, 1 - misleads]
