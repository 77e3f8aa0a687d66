"""The society as networkx and Mesa see it: a graph and cells. Both refuse edits."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

import networkx as nx
import numpy as np
from mesa.discrete_space import Cell, DiscreteSpace, Network

from lagado.arrays import Array
from lagado.errors import InputError
from lagado.scenario.schema import ALL_KEYS

Pair = tuple[Hashable, Hashable]
THE_WAY = "Use society.connect, society.disconnect, society.add_agent or agent.remove."


def refuse_edit(*_: Any, **__: Any) -> Any:
    raise InputError(f"this only shows the society, so a change to it would have no effect. {THE_WAY}")


class _Attributes(dict[Any, Any]):
    """Of a node or an edge. They are free for drawing and analysis, but none of them sets anything."""

    def __setitem__(self, key: Any, value: Any) -> None:
        if key in ALL_KEYS or key in ("trust", "log_odds"):
            raise InputError(
                f"{key} on the graph would have no effect. Set it on society.agent(name) or "
                "society.link(speaker, listener), or work on society.graph.copy()."
            )
        super().__setitem__(key, value)

    def update(self, *others: Any, **more: Any) -> None:
        for key, value in dict(*others, **more).items():
            self[key] = value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        self[key] = self.get(key, default)
        return self[key]

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc, override]
        self.update(other)
        return self


class _Graph(nx.DiGraph):
    add_node = add_nodes_from = remove_node = remove_nodes_from = clear = update = refuse_edit
    add_edge = add_edges_from = remove_edge = remove_edges_from = clear_edges = refuse_edit

    def __new__(cls, *arguments: Any, **attributes: Any) -> Any:
        """networkx makes copies and subgraphs by calling the class, and those are the user's to change."""
        return nx.DiGraph(*arguments, **attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        return nx.DiGraph, (), self.__dict__

    def __copy__(self) -> nx.DiGraph:
        return self.copy()


_GRAPH_EDITS = [name for name, method in vars(_Graph).items() if method is refuse_edit]


class _Connections(dict[Hashable, Cell]):
    __setitem__ = __delitem__ = clear = pop = popitem = update = setdefault = refuse_edit


class _Cell(Cell):
    connect = disconnect = remove_agent = refuse_edit
    neighborhood = property(Cell.get_neighborhood)  # Mesa's own would have to be cleared cell by cell.

    def add_agent(self, agent: Any) -> None:
        if self._agents:
            refuse_edit()
        super().add_agent(agent)


class Space(Network):
    """A cell for each agent, found by her name. Its neighbours are her listeners."""

    add_cell = remove_cell = add_connection = remove_connection = refuse_edit

    def __init__(self, random: Random) -> None:
        DiscreteSpace.__init__(self, cell_klass=_Cell, random=random)
        self.graph = nx.DiGraph()
        self.graph.__class__ = _Graph
        self._pairs = np.empty(0, np.int64)  # the links at the last `show_links`, as speaker << 32 | listener
        self._toggled: set[int] = set()  # those that it has gained or lost since

    @property
    def G(self) -> nx.Graph:
        """For Mesa's drawing, which needs undirected edges between nodes that are numbered from 0."""
        numbered = nx.convert_node_labels_to_integers(self.graph.to_undirected())
        vars(numbered).update(dict.fromkeys(_GRAPH_EDITS, refuse_edit))
        return numbered

    def add_agents(self, agents: Iterable[Any]) -> None:
        for agent in agents:
            nx.DiGraph.add_node(self.graph, name := agent.name)
            self.graph._node[name] = _Attributes()
            self._cells[name] = cell = _Cell(len(self._cells), random=self.random)
            cell.connections = _Connections()
            cell.add_agent(agent)
        self.__dict__.pop("all_cells", None)

    def remove_agent(self, name: Hashable) -> None:
        nx.DiGraph.remove_node(self.graph, name)
        self._cells.pop(name)._agents.clear()
        for place, cell in enumerate(self._cells.values()):
            cell.coordinate = place
        self.__dict__.pop("all_cells", None)

    def show_link(self, names: Sequence[Hashable], speaker: int, listener: int, made: bool) -> None:
        pair = [(names[speaker], names[listener])]
        self._relink(cut=[] if made else pair, made=pair if made else [])
        self._toggled ^= {speaker << 32 | listener}

    def show_links(self, names: Sequence[Hashable], speakers: Array, listeners: Array) -> None:
        """These and no others."""
        before = (
            np.setxor1d(self._pairs, [*self._toggled], assume_unique=True) if self._toggled else self._pairs
        )
        self._pairs, self._toggled = speakers.astype(np.int64) << 32 | listeners, set()

        def only_in(these: Array, those: Array) -> Iterator[Pair]:
            ends = np.divmod(np.setdiff1d(these, those, assume_unique=True), 2**32)
            return zip(*(map(names.__getitem__, end.tolist()) for end in ends), strict=True)

        self._relink(cut=only_in(before, self._pairs), made=only_in(self._pairs, before))

    def _relink(self, cut: Iterable[Pair], made: Iterable[Pair]) -> None:
        """It writes networkx's own dictionaries, which is several times as fast as its methods."""
        forward, backward, cells = self.graph._succ, self.graph._pred, self._cells
        for speaker, listener in cut:
            del forward[speaker][listener], backward[listener][speaker]
            dict.pop(cells[speaker].connections, listener)
        for speaker, listener in made:
            forward[speaker][listener] = backward[listener][speaker] = _Attributes()
            dict.__setitem__(cells[speaker].connections, listener, cells[listener])
        nx._clear_cache(self.graph)
        for method in (Cell.get_neighborhood, Cell._neighborhood):
            if hasattr(method, "cache_clear"):  # Mesa 3.5.4 caches only the first.
                method.cache_clear()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Mesa's cells drop their connections when they are copied."""
        self.__dict__.update(state)
        self.graph.__class__ = _Graph
        for name, cell in self._cells.items():
            cell.connections = _Connections(
                {listener: self._cells[listener] for listener in self.graph[name]}
            )
