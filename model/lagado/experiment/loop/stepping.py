"""One step of a trial, for every agent and source that still needs it."""

from typing import NamedTuple

import numpy as np

from lagado.rules.compiling import builder, helper, inlined
from lagado.rules.credence import settle, weigh
from lagado.rules.lanes import (
    CACHED_NUMBERS,
    LANES,
    append,
    at_least,
    bit_count,
    bits_at,
    gather,
    load,
    prefetch,
    spread,
)
from lagado.rules.luck import SPAN, draw_luck
from lagado.rules.speech import note_evidence, require_evidence, statements
from lagado.rules.state import Array, Claim, State
from lagado.rules.trust import BATCH, finish_learning, learn


class Cast(NamedTuple):
    """Who is to be played. Sources go in blocks of LANES."""

    agents: Array
    blocks: Array
    lanes: Array  # of each of those blocks, as bits


@builder
def everyone(state: State) -> Cast:
    blocks = len(state.reaches) // LANES
    cast = Cast(
        np.empty(len(state.agents), np.uint32), np.empty(blocks, np.uint32), np.empty(blocks, np.uint8)
    )
    for number in range(len(cast.agents)):
        cast.agents[number] = number
    for block in range(blocks):
        cast.blocks[block], cast.lanes[block] = block, 2**LANES - 1
    return cast


@helper
def narrow(cast: Cast, chosen: Array, listeners: Array) -> tuple[int, int]:
    """Move the agents whose entry is 1, and their sources' blocks, to the front. Return how many of each."""
    agents = blocks = np.uint64(0)
    for number in cast.agents:
        cast.agents[agents] = number
        agents += np.uint64(chosen[number])
    for block in cast.blocks:
        lanes = at_least(gather(chosen, listeners, np.int64(block) * LANES), spread(1.0))
        cast.blocks[blocks], cast.lanes[blocks] = block, lanes
        blocks += np.uint64(lanes != 0)
    return int(agents), int(blocks)


@helper
def play_step(state: State, cast: Cast, stances: Array, step: int, needs_evidence: bool) -> None:
    draw_luck(state, step)
    if needs_evidence:
        require_evidence(state.agents, state.sources, step, state.uses)
    played, bit, reports = 0, (step - 1) % SPAN, state.reports
    while played < len(cast.blocks):
        count = 0
        while played < len(cast.blocks) and count <= BATCH - LANES:
            first = np.int64(cast.blocks[np.uint64(played)]) * LANES
            speakers = gather(stances, state.speakers, first)
            says_p, says_not = statements(
                speakers, load(state.reaches, first), bits_at(state.heads, first, bit)
            )
            spoke = (says_p | says_not) & bits_at(state.uses, first, bit) & cast.lanes[np.uint64(played)]
            append(reports, count, spoke, first, says_p)
            count += bit_count(spoke)
            played += 1
        _hear(state, reports[:count])
        if needs_evidence:
            note_evidence(state.agents, state.sources, reports[:count], step)
    settle(state.agents, state.stances, cast.agents)


@inlined
def _hear(state: State, reports: Array) -> None:
    """Each entry comes in as 2 × a source's number + its claim, and is left as the number."""
    if len(state.densities) > CACHED_NUMBERS:
        for entry in reports:
            prefetch(state.densities, state.sources[Claim(entry >> 1)].weights)
            prefetch(state.densities, state.sources[Claim(entry >> 1)].weights + LANES)
    for place in range(len(reports)):
        number, claim = Claim(reports[place] >> 1), Claim(reports[place] & 1)
        source = state.sources[number]
        listener = state.agents[source.listener]
        source.reports[claim] += 1
        weigh(listener, source, claim)
        learn(listener, source, claim, state.densities, place)
        reports[place] = number
    finish_learning(state.sources, state.densities, reports)
