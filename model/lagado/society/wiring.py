"""Who listens to whom, in the forms that agents, networkx and Mesa each want."""

import inspect
from collections.abc import Hashable, Sequence
from random import Random

import networkx as nx
import numpy as np
from mesa.discrete_space import Network

from lagado.rules.state import Array, State

# Unless told not to, Mesa 3.5 works out a slow, unseeded layout. Mesa 3.3 has no such keyword.
_NO_LAYOUT = {"layout": None} if "layout" in inspect.signature(Network.__init__).parameters else {}


class Wiring:
    def __init__(self, state: State, names: Sequence[Hashable]) -> None:
        count = len(names)
        speakers, listeners = state.sources["speaker"], state.sources["listener"]
        self.incoming = _numbers_by_owner(listeners, 0, count)
        self.outgoing = _numbers_by_owner(speakers[count:], count, count)
        self.speaker_names = [names[i] for i in speakers[count:].tolist()]
        self.listener_names = [names[i] for i in listeners[count:].tolist()]
        self.graph = nx.DiGraph()
        self.graph.add_nodes_from(names)
        self.graph.add_edges_from(zip(self.speaker_names, self.listener_names, strict=True))

    def space(self, random: Random) -> Network:
        return Network(self.graph, random=random, **_NO_LAYOUT)


def _numbers_by_owner(owners: Array, first: int, count: int) -> list[Array]:
    """In rising order, as the trial loop takes them, so that both drivers round alike."""
    numbers = (np.argsort(owners, kind="stable") + first).astype(np.uint32)
    return np.split(numbers, np.bincount(owners, minlength=count).cumsum()[:-1])
