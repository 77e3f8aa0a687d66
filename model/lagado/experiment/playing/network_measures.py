"""The shape of the network that a trial ended with."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lagado.arrays import Array
from lagado.engine.paths import STARTS_AT_ONCE, Search, count_paths

NETWORK_MEASURES = ("mean_degree", "clustering", "path_length", "components")
_EXACT_PATHS_AGENTS, _SAMPLED_STARTS = 2000, 128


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
    search = Search(first_links=links.indptr, listeners=links.indices, fronts=np.empty((agents, 2), np.int64))
    for first in range(0, len(starts), STARTS_AT_ONCE):
        search.starts = starts[first : first + STARTS_AT_ONCE]
        search.reached = np.zeros((agents, 2), np.int64)
        count_paths(search)
    return search.total_length / search.pairs if search.pairs else np.nan
