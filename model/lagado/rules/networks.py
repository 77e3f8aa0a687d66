"""Draw a trial's links. Each generator returns rows of (speaker, listener)."""

import math

import numpy as np

from lagado.rules import chance
from lagado.rules.chance import Key
from lagado.rules.compiling import builder, helper, inlined, written_out
from lagado.rules.draws import draw_values
from lagado.rules.lanes import LANES
from lagado.rules.plan import Library, Network
from lagado.rules.state import Array

KINDS = (
    "fixed",
    "random",
    "laputa",
    "none",
    "complete",
    "ring",
    "star",
    "wheel",
    "lattice",
    "erdos_renyi",
    "small_world",
    "scale_free",
    "communities",
)
(
    FIXED,
    RANDOM,
    LAPUTA,
    NONE,
    COMPLETE,
    RING,
    STAR,
    WHEEL,
    LATTICE,
    ERDOS_RENYI,
    SMALL_WORLD,
    SCALE_FREE,
    COMMUNITIES,
) = range(len(KINDS))


@written_out
def draw_links(network: Network, library: Library, trial: Key, agent_keys: Array, registers: Array) -> Array:
    n, kind = len(agent_keys), network.kind
    key = chance.subkey(trial, chance.position(chance.WIRING, 0))
    if kind == FIXED:
        return network.links
    # A density is drawn for each agent, and any other probability once for the trial.
    per_agent = kind in (RANDOM, LAPUTA)
    draws = n if per_agent else 1
    drawn, programs = np.empty((2, draws)), np.empty(draws, np.int32)
    for i in range(len(network.probabilities)):
        programs.fill(network.probabilities[i])
        draw_values(library, programs, chance.NETWORK + i, agent_keys[:draws], registers, drawn[i])
    if per_agent:
        return _choose_speakers(_source_counts(drawn[0], kind, key), agent_keys)
    if kind == SMALL_WORLD:
        edges = _small_world(n, network.count // 2, drawn[0, 0], key)
    elif kind == SCALE_FREE:
        edges = _scale_free(n, network.count, key)
    elif kind in (COMPLETE, ERDOS_RENYI, COMMUNITIES):
        inside = 1.0 if kind == COMPLETE else drawn[0, 0]
        edges = _communities(
            n, max(network.count, 1), inside, drawn[1, 0] if kind == COMMUNITIES else 0.0, key
        )
    else:
        edges = _regular(n, kind)
    links = _rows(2 * len(edges))
    for i in range(len(edges)):
        _join(links, _join(links, 2 * i, edges[i, 0], edges[i, 1]), edges[i, 1], edges[i, 0])
    return links


@builder
def _rows(count: int) -> Array:
    return np.empty((count, 2), np.int32)


@inlined
def _join(rows: Array, count: int, first: int, second: int) -> int:
    rows[count, 0], rows[count, 1] = first, second
    return count + 1


@inlined
def round_half_up(value: float) -> int:
    """A half as typed counts as a half: 0.58 × 25 is 14.499999999999998 in floating point."""
    return int(value * (1 + 1e-14) + 0.5)


@builder
def _source_counts(densities: Array, kind: int, key: Key) -> Array:
    """How many others each agent listens to."""
    n = len(densities)
    counts, total = np.empty(n, np.int64), 0
    for agent in range(n):
        counts[agent] = min(max(round_half_up(densities[agent] * (n - 1)), int(kind == RANDOM)), n - 1)
        total += counts[agent]
    if kind == LAPUTA:
        _spread_evenly(total, counts, key)
    return counts


@helper
def _spread_evenly(total: int, counts: Array, key: Key) -> None:
    """Count each listener's share of `total` distinct ordered pairs, or of the pairs left out if fewer."""
    n = len(counts)
    leave_out = 2 * total > n * (n - 1)
    remaining, turn = (n * (n - 1) - total if leave_out else total), 0
    for agent in range(n):
        counts[agent] = 0
    while remaining:
        place = chance.uniform(key, turn) * n
        listener = int(place)
        free = (place - listener) * (n - 1) >= counts[listener]
        counts[listener] += free
        remaining -= free
        turn += 1
    for agent in range(n if leave_out else 0):
        counts[agent] = n - 1 - counts[agent]


@builder
def _choose_speakers(counts: Array, agent_keys: Array) -> Array:
    """Each listener takes the first of a shuffle of the others."""
    pool, total = np.empty(len(counts), np.int32), 0
    for agent in range(len(counts)):
        pool[agent] = agent
        total += counts[agent]
    links, made, picks = _rows(total), 0, np.empty(len(counts) + LANES, np.uint32)
    for listener in range(len(counts)):
        count, key, others = counts[listener], agent_keys[listener], len(counts) - 1
        for turn in range(-(-count // LANES) * LANES):  # Whole lanes are quicker than a ragged end.
            picks[turn] = turn + chance.below(others - turn, key, chance.position(chance.WIRING, turn))
        hers = links[made : made + count]
        for turn in range(count):
            other, pool[picks[turn]] = pool[picks[turn]], pool[turn]
            hers[turn, 0], hers[turn, 1] = other + (other >= listener), listener
        for turn in range(count):
            pool[picks[turn]] = picks[turn]  # Undo the shuffle.
        made += count
    return links


@builder
def _regular(n: int, kind: int) -> Array:
    edges, made = _rows(2 * n), 0
    rim_start = int(kind == WHEEL)
    columns = math.ceil(math.sqrt(n))
    for agent in range(1, n):
        if kind in (STAR, WHEEL):
            made = _join(edges, made, 0, agent)
        if (kind in (RING, WHEEL) and agent > rim_start) or (kind == LATTICE and agent % columns):
            made = _join(edges, made, agent - 1, agent)
        if kind == LATTICE and agent >= columns:
            made = _join(edges, made, agent - columns, agent)
    if kind in (RING, WHEEL) and n - rim_start > 2:
        made = _join(edges, made, n - 1, rim_start)
    return edges[:made]


@builder
def _communities(n: int, count: int, inside: float, across: float, key: Key) -> Array:
    """Blocks of neighbouring numbers, as equal in size as can be. The first blocks take any remainder."""
    expected = n * (inside * (n / count + 1) + across * n) / 2
    edges = _rows(int(expected + 10 * math.sqrt(expected)) + 100)
    made = turn = start = 0
    for block in range(count):
        end = start + n // count + (block < n % count)
        for agent in range(start, end):
            for other, last, probability in ((agent, end, inside), (end - 1, n, across)):
                if probability == 0:
                    continue
                # Jump straight to the next edge: the gaps between them are geometric.
                gap_scale = 1 / math.log1p(-probability)
                while made < len(edges):
                    turn += 1
                    gap = math.log(chance.uniform(key, turn)) * gap_scale if probability < 1 else 0.0
                    other += 1 + int(min(gap, n))
                    if other >= last:
                        break
                    made = _join(edges, made, agent, other)
        start = end
    return edges[:made]


@builder
def _small_world(n: int, reach: int, rewiring: float, key: Key) -> Array:
    """Watts and Strogatz: a ring, joined `reach` places each way, whose far ends then move at random."""
    if 2 * reach >= n - 1:
        return _communities(n, 1, 1.0, 0.0, key)
    edges, degrees = _rows(n * reach), np.empty(n, np.int64)
    degrees.fill(2 * reach)
    for edge in range(n * reach):
        _join(edges, edge, edge % n, (edge % n + 1 + edge // n) % n)
    # Moved edges are listed by their near end, so that a search for one is short.
    moved, moved_count = np.empty((n, reach), np.int32), np.zeros(n, np.int64)
    for edge in range(n * reach):
        near, far, luck = edges[edge, 0], edges[edge, 1], chance.subkey(key, edge)
        if chance.uniform(luck, 0) >= rewiring or degrees[near] >= n - 1:
            continue
        new, turn = near, 0
        while new == near or _joined(edges, moved, moved_count, near, new):
            turn += 1
            new = chance.below(n, luck, turn)
        edges[edge, 1] = moved[near, moved_count[near]] = new
        moved_count[near] += 1
        degrees[far] -= 1
        degrees[new] += 1
    return edges


@inlined
def _joined(edges: Array, moved: Array, moved_count: Array, first: int, second: int) -> bool:
    n, reach = moved.shape
    found = False
    for near, far in ((np.int64(first), np.int64(second)), (np.int64(second), np.int64(first))):
        distance = far - near + n * (far < near)
        found |= distance <= reach and edges[(distance - 1) * n + near, 1] == far
        for i in range(moved_count[near]):
            found |= moved[near, i] == far
    return found


@builder
def _scale_free(n: int, m: int, key: Key) -> Array:
    """Barabási and Albert: from a star, each newcomer joins m others, chosen in proportion to degree."""
    edges, made, turn = _rows(m * (n - m)), 0, 0
    last_joined = np.zeros(n, np.int64)
    for leaf in range(1, m + 1):
        made = _join(edges, made, 0, leaf)
    for newcomer in range(m + 1, n):
        ends, goal = 2 * made, made + m
        while made < goal:
            turn += 1
            end = chance.below(ends, key, turn)
            other = edges[end >> 1, end & 1]
            _join(edges, made, newcomer, other)
            made += last_joined[other] != newcomer
            last_joined[other] = newcomer
    return edges
