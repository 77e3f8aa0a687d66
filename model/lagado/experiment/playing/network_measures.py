"""The shape of the network that a trial ended with."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lagado.arrays import Array

NETWORK_MEASURES = ("mean_degree", "clustering", "path_length", "components")
_EXACT_PATHS_AGENTS, _SAMPLED_STARTS = 2000, 128
_SHORT_PATHS = 64


def network_measures(agents: int, speakers: Array, listeners: Array) -> tuple[float, ...]:
    links = sparse.csr_array((np.ones(len(speakers)), (speakers, listeners)), shape=(agents, agents))
    components = csgraph.connected_components(links, connection="weak", return_labels=False)
    return len(speakers) / agents, _clustering(links), _path_length(links), components


def _clustering(links: Any) -> float:
    """As networkx.average_clustering has it for a directed graph."""
    agents = links.shape[0]
    dense = agents**2 < max(20 * links.nnz, 4000)
    ties = links.toarray() if dense else links
    ties = ties + ties.T  # 2 where they hear each other
    degrees = ties.sum(axis=1)
    possible = degrees**2 - (ties * ties).sum(axis=1)
    if dense:
        triangles = (ties @ ties * ties).sum(axis=1) / 2
    else:
        # Each tie is followed only towards its busier end, or one hub would fill the product.
        order = np.argsort(degrees)
        upward = sparse.triu(ties[order][:, order], format="csr")
        first_and_last, middle = upward @ upward * upward, upward.T @ upward * upward
        triangles = first_and_last.sum(axis=1) + first_and_last.sum(axis=0) + middle.sum(axis=1)
        possible = possible[order]
    return float(np.mean(triangles / np.maximum(possible, 1)))


def _path_length(links: Any) -> float:
    """The mean over the ordered pairs that a path joins. In a large society, from a sample of starts."""
    agents = links.shape[0]
    starts = np.arange(agents)
    if agents > _EXACT_PATHS_AGENTS:
        starts = np.random.default_rng(0).choice(agents, _SAMPLED_STARTS, replace=False)
    search = _counts_of_short_paths(links, starts)
    counts = _counts_of_paths(links, starts) if search is None else search
    return counts @ np.arange(1, len(counts) + 1) / counts.sum() if counts.any() else np.nan


def _counts_of_paths(links: Any, starts: Array) -> Array:
    """How many shortest paths from these agents have length 1, 2, and so on."""
    counts = np.zeros(links.shape[0], np.int64)
    for some in np.array_split(starts, 1 + len(starts) * len(counts) // 2**22):
        lengths = csgraph.dijkstra(links, indices=some, unweighted=True)
        counts += np.bincount(lengths[np.isfinite(lengths)].astype(np.int64), minlength=len(counts))
    return counts[1:]


def _counts_of_short_paths(links: Any, starts: Array) -> Array | None:
    """The same, far quicker, with a bit for each start. It gives up if paths are long, as in a large ring."""
    heard = links.tocsc()
    listeners = np.flatnonzero(np.diff(heard.indptr))
    counts = np.zeros(_SHORT_PATHS, np.int64)
    for some in np.split(starts, range(64, len(starts), 64)):
        reached = np.zeros(links.shape[0], np.uint64)
        reached[some] = 1 << np.arange(len(some), dtype=np.uint64)
        for length in range(_SHORT_PATHS):
            new = (
                np.bitwise_or.reduceat(reached[heard.indices], heard.indptr[listeners]) & ~reached[listeners]
            )
            if not (found := int(np.bitwise_count(new).sum())):
                break
            counts[length] += found
            reached[listeners] |= new
        else:
            return None
    return counts
