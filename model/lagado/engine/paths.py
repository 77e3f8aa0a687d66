"""Shortest paths, by a breadth-first search from 64 agents at once, with a bit for each."""

import numpy as np

from lagado.engine.compiler.kernels import inlined, long_kernel
from lagado.engine.compiler.structs import Struct, array, number

STARTS_AT_ONCE = 64


class Search(Struct):
    first_links = array(np.int64)  # where each speaker's listeners begin
    listeners = array(np.int64)
    starts = array(np.int64)
    reached = array(np.int64, 2)  # for each agent, from which starts: so far, and before this length
    fronts = array(np.int64, 2)  # the agents reached at an even length, and at an odd one
    pairs = number()
    total_length = number()


@inlined
def _bits_in(word: int) -> int:
    count = 0
    while word != 0:
        word &= word - 1
        count += 1
    return count


@long_kernel
def count_paths(search: Search) -> None:
    """Add the shortest paths from `starts` to `pairs` and `total_length`."""
    reached, fronts, length, size = search.reached, search.fronts, 0, len(search.starts)
    for bit in range(size):
        agent = fronts[bit, 0] = search.starts[bit]
        reached[agent, 0] = reached[agent, 1] = 1 << bit
    while size:
        length, speakers, size = length + 1, size, 0
        for i in range(speakers):
            speaker = fronts[i, 1 - length % 2]
            for link in range(search.first_links[speaker], search.first_links[speaker + 1]):
                listener = search.listeners[link]
                new = reached[speaker, 1] & ~reached[listener, 0]
                if new != 0:
                    if reached[listener, 0] == reached[listener, 1]:
                        fronts[size, length % 2] = listener
                        size += 1
                    reached[listener, 0] |= new
        for i in range(size):
            agent = fronts[i, length % 2]
            count = _bits_in(reached[agent, 0] ^ reached[agent, 1])
            reached[agent, 1] = reached[agent, 0]
            search.pairs += count
            search.total_length += count * length
