"""A lower bound on the log-odds that a resting agent would have had at every step.

While she is all but certain, a source that only ever agrees with her gains trust, and one that only ever
disagrees loses it. Either way its later reports push her on at least as hard as they would have when she
began to rest. A source that does both is taken to push her back as hard as any trust can.
"""

import math
from typing import NamedTuple

import numpy as np

from lagado.rules.compiling import builder, helper
from lagado.rules.lanes import CACHED_NUMBERS, LANES, bit_count, load, prefetch, spread, store, where
from lagado.rules.luck import SPAN, draw_luck
from lagado.rules.speech import statements
from lagado.rules.state import Array, State

AWAKE = 2**30


class Rest(NamedTuple):
    since: Array  # the last step that each agent played, or AWAKE
    stances: Array  # of each agent, as each step began
    missed: Array  # how many reports each source made to a resting listener, by claim
    speaking: float  # the stance at which an agent speaks on every link that she ever could
    sure: float  # the stance at which her trust learns as if she were certain


@builder
def final_bounds(state: State, rest: Rest, steps: int, furthest: float) -> Array:
    """Each resting agent's bound on |log-odds| at the end, or NaN if it ever falls below `sure`."""
    count, sources, sure = len(state.agents), len(state.sources), math.log(rest.sure)
    bounds, gains = np.empty(count), np.empty((count, SPAN))
    spoke, pushes, directions = np.empty(sources, np.uint32), np.empty(sources), np.empty(sources)
    for number in range(count):
        bounds[number] = math.nan if rest.since[number] == AWAKE else math.log(abs(state.stances[number]) - 1)
    for first in range(0, steps, SPAN):
        draw_luck(state, first + 1)
        _overhear(state, rest, first, min(steps - first, SPAN), spoke, pushes, directions)
        _least_pushes(pushes, directions, worst=-furthest)
        _add_up(state.listeners, spoke, pushes, gains)
        for number in range(count):
            bound, lowest = bounds[number], math.inf
            for bit in range(SPAN):
                bound += gains[number, bit]
                lowest = min(lowest, bound)
            bounds[number] = bound if lowest >= sure else math.nan
    return bounds


@helper
def _overhear(
    state: State, rest: Rest, first: int, length: int, spoke: Array, odds: Array, directions: Array
) -> None:
    """Find the steps of a span, as bits, in which each source spoke to a resting listener.

    Its direction is 1 if it has only agreed with her so far, -1 if it has only disagreed, and otherwise 0.
    """
    for number in range(len(state.sources)):
        source, reach, heads = (
            state.sources[number],
            spread(state.reaches[number]),
            np.int64(state.heads[number]),
        )
        row = np.int64(source.speaker) * rest.stances.shape[1] + first
        if rest.stances.size > CACHED_NUMBERS:
            ahead = state.speakers[min(number + LANES, len(state.sources) - 1)]
            for lane in range(0, SPAN, LANES):
                prefetch(rest.stances, np.int64(ahead) * rest.stances.shape[1] + first + lane)
        said_p = said_not = 0
        for lane in range(0, SPAN, LANES):
            says_p, says_not = statements(load(rest.stances, row + lane), reach, heads >> lane)
            said_p |= says_p << lane
            said_not |= says_not << lane
        played = min(max(rest.since[source.listener] - first, 0), length)
        missed = state.uses[number] & (1 << length) - (1 << played)
        rest.missed[number, 0] = against = rest.missed[number, 0] + bit_count(said_not & missed)
        rest.missed[number, 1] = pro = rest.missed[number, 1] + bit_count(said_p & missed)
        spoke[number], odds[number] = (said_p | said_not) & missed, source.strength[1]
        directions[number] = state.agents[source.listener].leaning * (int(pro > 0) - int(against > 0))


@helper
def _least_pushes(odds: Array, directions: Array, worst: float) -> None:
    """Turn the odds of each trust into the least that one report adds to its listener's |log-odds|."""
    for i in range(len(odds)):
        z, direction = odds[i], directions[i]
        # log(z) lies between these two, which are far cheaper.
        least = min(direction * 2 * (z - 1) / (z + 1), direction * (z - 1 / z) / 2)
        odds[i] = max(worst, least) if direction else worst


@helper
def _add_up(listeners: Array, spoke: Array, pushes: Array, gains: Array) -> None:
    gains.fill(0.0)
    for number in range(len(spoke)):
        row, push, steps = np.int64(listeners[number]) * SPAN, spread(pushes[number]), np.int64(spoke[number])
        for lane in range(0, SPAN, LANES):
            store(gains, row + lane, load(gains, row + lane) + where(steps >> lane, push, spread(0.0)))
