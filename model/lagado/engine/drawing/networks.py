"""Draw a trial's links into `state.links`. Only the generator that a scenario names is ever compiled."""

import math

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES
from lagado.engine.drawing.chance import (
    NETWORK,
    WIRING,
    RandomKey,
    agent_key,
    below,
    position,
    subkey,
    uniform,
)
from lagado.engine.drawing.draws import AT_START, draw_values
from lagado.engine.drawing.population import round_half_up
from lagado.engine.state import State


@inlined
def _wiring_luck(state: State) -> RandomKey:
    return subkey(state.key, position(WIRING, 0))


@inlined
def _probabilities(state: State, which: int, count: int) -> Array:
    """One of the network's parameters, as the first `count` agents draw it."""
    for agent in range(count):
        state.row_keys[agent] = agent_key(state.key, agent)
        state.row_programs[agent] = state.plan.network_programs[which]
    draw_values(state, count, 0, position(NETWORK + which, 0), AT_START)
    return state.row_values


@inlined
def _join(state: State, edge: int, first: int, second: int) -> int:
    """An edge is two links, one each way. Return the number of the next."""
    links = state.links[2 * edge :]
    links[0, 0], links[0, 1], links[1, 0], links[1, 1] = first, second, second, first
    return edge + 1


@kernel
def fixed(state: State) -> None:
    links = state.plan.links
    for link in range(len(links)):
        state.links[link, 0], state.links[link, 1] = links[link, 0], links[link, 1]
    state.links_made = len(links)


@kernel
def random(state: State) -> None:
    n, counts = state.agent_count, state.scratch[0]
    densities = _probabilities(state, 0, n)
    for agent in range(n):
        counts[agent] = min(max(round_half_up(densities[agent] * (n - 1)), 1), n - 1)
    _choose_speakers(state, counts)


@kernel
def laputa(state: State) -> None:
    """Each link goes to a listener chosen evenly among those who do not yet hear everyone."""
    n, counts, not_full, luck, total = (
        state.agent_count,
        state.scratch[0],
        state.scratch[1],
        _wiring_luck(state),
        0,
    )
    densities, remaining = _probabilities(state, 0, n), n
    for agent in range(n):
        total += min(round_half_up(densities[agent] * (n - 1)), n - 1)
        counts[agent], not_full[agent] = 0, agent
    for link in range(total):
        pick = below(remaining, luck, link)
        counts[not_full[pick]] += 1
        if counts[not_full[pick]] == n - 1:
            remaining -= 1
            not_full[pick] = not_full[remaining]
    _choose_speakers(state, counts)


@inlined
def _choose_speakers(state: State, counts: Array) -> None:
    """Each listener takes the first of a shuffle of the others."""
    n, pool, picks, made = state.agent_count, state.scratch[1], state.scratch[2], 0
    for agent in range(n):
        pool[agent] = agent
    for listener in range(n):
        count, luck, hers = counts[listener], agent_key(state.key, listener), state.links[made:]
        for turn in range((count + LANES - 1) // LANES * LANES):  # Whole lanes are quicker than a ragged end.
            picks[turn] = turn + below(n - 1 - turn, luck, position(WIRING, turn))
        for turn in range(count):
            other, pool[picks[turn]] = pool[picks[turn]], pool[turn]
            hers[turn, 0], hers[turn, 1] = other + (other >= listener), listener
        for turn in range(count):
            pool[picks[turn]] = picks[turn]  # Undo the shuffle.
        made += count
    state.links_made = made


@inlined
def _regular(state: State, spokes: bool, rim: bool, columns: int) -> None:
    """Spokes from the first agent, a rim through the others, or a lattice with this many columns."""
    n, made = state.agent_count, 0
    for agent in range(1, n):
        if spokes:
            made = _join(state, made, 0, agent)
        if (rim and agent > spokes) or (columns and agent % columns):
            made = _join(state, made, agent - 1, agent)
        if columns and agent >= columns:
            made = _join(state, made, agent - columns, agent)
    if rim and n - spokes > 2:
        made = _join(state, made, n - 1, int(spokes))
    state.links_made = 2 * made


@kernel
def ring(state: State) -> None:
    _regular(state, False, True, 0)


@kernel
def star(state: State) -> None:
    _regular(state, True, False, 0)


@kernel
def wheel(state: State) -> None:
    _regular(state, True, True, 0)


@kernel
def lattice(state: State) -> None:
    _regular(state, False, False, math.ceil(math.sqrt(state.agent_count)))


@kernel
def communities(state: State) -> None:
    """Also `erdos_renyi`, which has one block and one probability, and `complete`, which has none."""
    given = len(state.plan.network_programs)
    inside = _probabilities(state, 0, 1)[0] if given > 0 else 1.0
    across = _probabilities(state, 1, 1)[0] if given > 1 else 0.0
    _blocks(state, max(state.plan.network_count, 1), inside, across)


@kernel
def _blocks(state: State, count: int, inside: float, across: float) -> None:
    """Blocks of neighbouring numbers, as equal in size as can be. The first blocks take any remainder."""
    n, luck, most_edges = state.agent_count, _wiring_luck(state), state.plan.most_links // 2
    made = turn = start = 0
    for block in range(count):
        end = start + n // count + (block < n % count)
        for agent in range(start, end):
            for other, last, probability in ((agent, end, inside), (end - 1, n, across)):
                if probability == 0:
                    continue
                # Jump straight to the next edge: the gaps between them are geometric.
                gap_scale = 1 / math.log1p(-probability)
                while made < most_edges:
                    turn += 1
                    gap = math.log(uniform(luck, turn)) * gap_scale if probability < 1 else 0.0
                    other += 1 + int(min(gap, float(n)))
                    if other >= last:
                        break
                    made = _join(state, made, agent, other)
        start = end
    state.links_made = 2 * made


@kernel
def small_world(state: State) -> None:
    """Watts and Strogatz: a ring, joined k / 2 places each way, whose far ends then move at random."""
    n, each_way, rewiring = state.agent_count, state.plan.network_count // 2, _probabilities(state, 0, 1)[0]
    if 2 * each_way >= n - 1:
        _blocks(state, 1, 1.0, 0.0)
        return
    degrees = state.scratch[0]
    for agent in range(n):
        degrees[agent] = 2 * each_way
    for edge in range(n * each_way):
        _join(state, edge, edge % n, (edge % n + 1 + edge // n) % n)
    # Moved edges are listed by their near end, so that a search for one is short.
    moved, moved_counts = state.rows, state.scratch[1]
    for agent in range(n):
        moved_counts[agent] = 0
    for edge in range(n * each_way):
        near, far, luck = (
            state.links[2 * edge, 0],
            state.links[2 * edge, 1],
            subkey(_wiring_luck(state), edge),
        )
        if uniform(luck, 0) >= rewiring or degrees[near] >= n - 1:
            continue
        new, turn = near, 0
        while new == near or _runs(state, each_way, near, new) or _runs(state, each_way, new, near):
            turn += 1
            new = below(n, luck, turn)
        _join(state, edge, near, new)
        moved[near * each_way + moved_counts[near]] = new
        moved_counts[near] += 1
        degrees[far] -= 1
        degrees[new] += 1
    state.links_made = 2 * n * each_way


@inlined
def _runs(state: State, each_way: int, near: int, far: int) -> bool:
    """Whether a small world has an edge with these ends, in its first place or moved."""
    n = state.agent_count
    distance = far - near + n * (far < near)
    found = distance <= each_way and state.links[2 * ((distance - 1) * n + near), 1] == far
    for i in range(state.scratch[1, near]):
        found |= state.rows[near * each_way + i] == far
    return found


@kernel
def scale_free(state: State) -> None:
    """Barabási and Albert: from a star, each newcomer joins m others, chosen in proportion to degree."""
    n, m, luck, last_joined = (
        state.agent_count,
        state.plan.network_count,
        _wiring_luck(state),
        state.scratch[0],
    )
    made = turn = 0
    for agent in range(n):
        last_joined[agent] = 0
    for leaf in range(1, m + 1):
        made = _join(state, made, 0, leaf)
    for newcomer in range(m + 1, n):
        ends, goal = 2 * made, made + m
        while made < goal:
            turn += 1
            other = state.links[below(ends, luck, turn), 0]
            _join(state, made, newcomer, other)
            made += last_joined[other] != newcomer
            last_joined[other] = newcomer
    state.links_made = 2 * made


GENERATORS = {
    "none": fixed,
    "complete": communities,
    "erdos_renyi": communities,
    **{
        each.function.__name__: each
        for each in (random, laputa, ring, star, wheel, lattice, communities, small_world, scale_free)
    },
}
