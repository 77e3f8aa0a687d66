"""Make room for a society, laid out so that the rules run fast."""

import numpy as np

from lagado.rules.compiling import builder, helper
from lagado.rules.draws import batch_end
from lagado.rules.lanes import LANES
from lagado.rules.plan import Library
from lagado.rules.state import FIXED, JOINT, NEVER, SOURCE, Array, State
from lagado.rules.trust import BATCH, WORK_ROOM

_FLOATS_A_SOURCE = SOURCE.itemsize // 8


@builder
def source_ends(agents: int, links: Array) -> tuple[Array, Array]:
    """Each source's speaker and listener, padded to whole lanes."""
    ends = np.zeros((2, -(-(agents + len(links)) // LANES) * LANES), np.uint32)
    for number in range(agents):
        ends[0, number] = ends[1, number] = number
    speakers, listeners = ends[0, agents:], ends[1, agents:]
    for link in range(len(links)):
        speakers[link], listeners[link] = links[link, 0], links[link, 1]
    return ends[0], ends[1]


@builder
def empty_state(
    library: Library,
    priors: Array,
    agents: Array,
    speakers: Array,
    listeners: Array,
    long_run: bool,
    room: Array,
) -> State:
    count, padded = len(priors), len(speakers)
    taken = count * _FLOATS_A_SOURCE
    sources = _on_cache_lines(taken, room).view(SOURCE)
    length = _place_sources(library, priors, agents, speakers, listeners, sources)
    return State(
        agents=agents,
        stances=np.empty(len(agents)),
        sources=sources,
        keys=np.empty(count, np.uint64),
        chances=np.empty(count),
        thresholds=np.empty(count),
        densities=_on_cache_lines(length, room[taken + LANES :]),
        debts=np.zeros(length * long_run, np.int32),
        speakers=speakers,
        listeners=listeners,
        reaches=np.zeros(padded),
        uses=np.zeros(padded, np.uint32),
        heads=np.zeros(padded, np.uint32),
        span=np.zeros(1, np.int32),
        reports=np.empty(BATCH, np.uint32),
    )


@builder
def _on_cache_lines(length: int, room: Array) -> Array:
    """So that no load of LANES numbers straddles two."""
    if len(room) < length + LANES:
        room = np.empty(length + LANES)
    skip = -np.int64(room.ctypes.data >> 3) & (LANES - 1)
    return room[skip : skip + length]


@helper
def _place_sources(
    library: Library, priors: Array, agents: Array, speakers: Array, listeners: Array, sources: Array
) -> int:
    """The densities are the work room, the shared nodes, and then each source's own. Return their length."""
    first, length = 0, WORK_ROOM + len(library.shared_nodes)
    while first < len(sources):
        last, prior = batch_end(priors, first), library.programs[priors[first]]
        width, shared, is_point = prior.width, prior.shared_nodes, prior.is_point
        own_nodes = width * (shared < 0)
        for number in range(np.uint64(first), np.uint64(last)):
            source, listener = sources[number], listeners[number]
            source.speaker, source.listener = speakers[number], listener
            source.trust_update = update = FIXED if is_point else agents[listener].trust_update
            source.reports[0] = source.reports[1] = 0
            source.last_spoke = NEVER
            source.width, source.weights = width, length + own_nodes
            source.nodes = length if own_nodes else WORK_ROOM + shared
            length += own_nodes + width * (1 + (update == JOINT))
        first = last
    return length
