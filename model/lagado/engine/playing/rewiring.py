"""Choose new speakers for a listener, in time that does not grow with the size of the society."""

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.lanes import (
    LANES,
    WORD_BITS,
    alternate,
    at_most,
    bit_count,
    list_bits,
    load,
    spread,
)
from lagado.engine.compiler.structs import flat
from lagado.engine.drawing.chance import REWIRING, below, in_step, position
from lagado.engine.drawing.sources import NOBODY, remove_links, set_ends
from lagado.engine.plan import EVERYONE
from lagado.engine.playing.trust import TRUST
from lagado.engine.state import LEANING, NOT_P, P, State, is_in, sources_of

ANYONE = 2  # in place of a side
# Rows of `state.scratch`. A pool holds its size, and then its agents.
_BELIEVERS, _ALL, _DENIERS, _HEARD_BY, _CHOSEN, _PICKS = range(6)
_PICKS_AT_ONCE = 32  # A shorter loop is unrolled, and does not run in lanes.


@inlined
def begin_rewiring(state: State) -> None:
    """List who is on each side. From now on `state.rows` gathers the new links."""
    scratch, state.change_step, state.new_links = state.scratch, state.step + 1, 0
    scratch[_BELIEVERS, 0] = scratch[_ALL, 0] = scratch[_DENIERS, 0] = 0
    for number in range(state.agent_count):
        scratch[_HEARD_BY, number], leaning = NOBODY, state.beliefs[number, LEANING]
        for pool, belongs in ((_BELIEVERS, leaning == P), (_ALL, bool(1)), (_DENIERS, leaning == NOT_P)):
            scratch[pool, 1 + scratch[pool, 0]] = number
            scratch[pool, 0] += belongs & is_in(state, number, EVERYONE)


@inlined
def links_trusted_less(state: State, listener: int, bar: float) -> Array:
    """The rows of her links whose ⟨τ⟩ is below the bar, listed in the free part of `state.rows`."""
    rows, bar = state.rows[state.new_links :], bar * (1 - 1e-12)  # A trust equal to it, as typed, stays.
    row, left, count = state.first_rows[listener] + 1, state.source_counts[listener] - 1, 0
    while left > 0:
        below_bar, means = 0, flat(state.means[row:])
        if len(state.means[0]) == 2:  # Nobody is `joint`, so every other number is a trust.
            for lane in range(0, WORD_BITS, LANES):
                trusts = alternate(load(means, 2 * lane), load(means, 2 * lane + LANES), TRUST)
                below_bar |= (at_most(spread(bar), trusts) ^ 2**LANES - 1) << lane
        else:
            for lane in range(min(left, WORD_BITS)):
                below_bar |= int(state.means[row + lane, TRUST] < bar) << lane
        below_bar &= ~(-1 << min(left, WORD_BITS))
        list_bits(rows, count, below_bar, row)
        count, row, left = count + bit_count(below_bar), row + WORD_BITS, left - WORD_BITS
    return rows[:count]


@inlined
def choose_strangers(state: State, listener: int, side: float, wanted: int) -> int:
    """Choose evenly among those on a side whom she does not hear, herself aside. Return how many."""
    heard_by, chosen, key = (
        state.scratch[_HEARD_BY],
        state.scratch[_CHOSEN],
        state.keys[state.first_rows[listener]],
    )
    for row in sources_of(state, listener):
        heard_by[state.speakers[row]] = listener
    pool = state.scratch[_ALL if side == ANYONE else _ALL - int(side)]
    size, agents, at = pool[0] if side else 0, pool[1:], position(REWIRING, in_step(state.step))
    picks, found, turn = state.scratch[_PICKS], 0, 0
    while found < wanted and turn < size:  # A shuffle, as far as it is needed.
        if turn % _PICKS_AT_ONCE == 0:
            for ahead in range(_PICKS_AT_ONCE):
                picks[ahead] = turn + ahead + below(size - turn - ahead, key, at + turn + ahead)
        pick = picks[turn % _PICKS_AT_ONCE]
        candidate, agents[pick] = agents[pick], agents[turn]
        agents[turn] = chosen[found] = candidate
        found, turn = found + (heard_by[candidate] != listener), turn + 1
    return found


@inlined
def replace_links(state: State, listener: int, rows: Array, found: int) -> None:
    """The first of these rows go to the strangers who were chosen, and the rest are removed."""
    for i in range(found):
        set_ends(state, rows[i], state.scratch[_CHOSEN, i], listener)
    state.new_links += found
    if found < len(rows):
        for i in range(found, len(rows)):
            state.speakers[rows[i]] = NOBODY
        remove_links(state, listener)
