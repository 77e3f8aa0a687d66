"""A network as a file or graph lists it, with its repeats, loops and zero weights, and how it is tidied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lagado.arrays import Array
from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.classes import link_parsers
from lagado.scenario.networks.cells import (
    Cells,
    agent_keys,
    as_key,
    ignored,
    key_columns,
    parse_weight,
    weight_among,
)
from lagado.scenario.networks.roster import Column, KeyValues, Roster
from lagado.scenario.notes import Reading, counted

if TYPE_CHECKING:
    import networkx as nx

Edge = tuple[Hashable, Hashable, bool, KeyValues]  # source, target, whether it is two-way, attributes
_SURVEY_CODES = (-9, -99, -999, -9999)


def _link_number(row: int) -> str:
    return f"link {row + 1}"


@dataclass
class RawNetwork:
    form: str
    names: Sequence[Hashable]
    ends: NDArray[np.integer]  # a row for each listed link: the numbers of its speaker and its listener
    two_way: ArrayLike = False  # for all rows, or for each
    agent_cells: Cells = field(default_factory=dict)
    link_cells: Cells = field(default_factory=dict)
    place: Callable[[int], str] = _link_number
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def from_records(
        cls,
        form: str,
        nodes: Iterable[tuple[Hashable, KeyValues]],
        edges: Sequence[Edge],
        place: Callable[[int], str] = _link_number,
    ) -> RawNetwork:
        agents: dict[Hashable, KeyValues] = {}
        for node, attributes in nodes:
            if node is None or node == "" or node in agents:
                raise InputError(f"node {len(agents) + 1} has the id {quoted(node)}. Give each its own.")
            agents[node] = attributes
        index = {node: number for number, node in enumerate(agents)}
        ends = np.array([index.get(end, -1) for edge in edges for end in edge[:2]], np.int32).reshape(-1, 2)
        for row, end in np.argwhere(ends < 0)[:1]:
            raise InputError(
                f"{place(row)}: there is no node {quoted(edges[row][end])}. Add it; or, if it is a box "
                "round a group, link its members."
            )
        two_way = np.array([edge[2] for edge in edges], bool)
        agent_cells, link_cells = _by_heading(list(agents.values())), _by_heading([edge[3] for edge in edges])
        return cls(form, list(agents), ends, two_way, agent_cells, link_cells, place)

    @classmethod
    def from_graph(cls, graph: nx.Graph, form: str = "a networkx graph") -> RawNetwork:
        two_way = not graph.is_directed()
        edges = [(source, target, two_way, data) for source, target, data in graph.edges(data=True)]
        return cls.from_records(form, graph.nodes.items(), edges)

    def to_roster(self, source: str) -> Roster:
        """Drop zero weights and loops, turn each two-way edge into two links, and merge repeats."""
        check_size(len(self.names), len(self.ends))
        texts = Counter(map(str, self.names))
        if len(texts) < len(self.names):
            raise InputError(f"two agents are named {quoted(texts.most_common(1)[0][0])}. Rename one.")
        ends = self.ends.astype(np.int64)
        two_way = np.broadcast_to(np.asarray(self.two_way, bool), len(ends))
        weight = weight_among(self.link_cells)
        weights = self._weights(weight)
        tied, loop = weights != 0, ends[:, 0] == ends[:, 1]
        rows, backward = np.nonzero(np.column_stack([tied & ~loop, tied & ~loop & two_way]))
        speakers, listeners = ends[rows, backward], ends[rows, 1 - backward]
        _, first, link_of = np.unique(speakers << 32 | listeners, return_index=True, return_inverse=True)
        order = np.argsort(first)
        kept = first[order]
        link_columns = {
            key: self._merged(key, column, rows, first, link_of).take(order)
            for key, column in key_columns(self.link_cells, link_parsers(), self.place).items()
        }
        repeats = np.count_nonzero(tied & ~loop) - np.count_nonzero(np.bincount(rows[kept]))
        tallies = [
            (np.count_nonzero(~tied), f"dropped {{}} with {as_key(weight)} 0", "pair"),
            (np.count_nonzero(tied & loop), "dropped {}", "self-link"),
            (repeats, "merged {}", "repeat"),
            (np.count_nonzero(weights[~loop] < 0), "kept {} of negative weight", "tie"),
        ]
        remarks = [words.format(counted(int(count), noun)) for count, words, noun in tallies if count]
        remarks += ignored(self.agent_cells, agent_keys(), "agents' ")
        remarks += ignored(self.link_cells, [*link_parsers(), weight])
        direction = "directed" if not two_way.any() else "undirected" if two_way.all() else "partly directed"
        return Roster(
            tuple(self.names),
            speakers[kept].astype(np.int32),
            listeners[kept].astype(np.int32),
            key_columns(self.agent_cells, agent_keys(), lambda row: f"agent {quoted(self.names[row])}"),
            link_columns,
            Reading(
                f"{source} as {self.form}" if source else self.form, direction, (*remarks, *self.remarks)
            ),
        )

    def _weights(self, heading: str | None) -> NDArray[np.float64]:
        if heading is None:
            return np.ones(len(self.ends))
        column = Column.parse(heading, self.link_cells[heading], parse_weight, self.place)
        weights = np.array([*column.values, 1.0])[column.codes]
        if len(negative := np.flatnonzero(weights < 0)) and np.isin(weights[negative], _SURVEY_CODES).all():
            raise InputError(
                f"{weights[negative[0]]:g} could be a tie's weight, or a survey's code for no answer. "
                "Put 0 in its place for no tie, or -1 for a tie."
            )
        return weights

    def _merged(self, key: str, column: Column, rows: Array, first: Array, link_of: Array) -> Column:
        """Each link's value, from whichever of its repeats gives one."""
        codes = column.codes[rows]
        merged = codes[first]
        for repeat in np.flatnonzero((codes >= 0) & (codes != merged[link_of])):
            link = link_of[repeat]
            if merged[link] >= 0 and column.values[merged[link]] != column.values[codes[repeat]]:
                raise InputError(
                    f"{self.place(rows[repeat])}: it repeats {self.place(rows[first[link]])} "
                    f"with another {key}. Remove one of them."
                )
            merged[link] = codes[repeat]
        return Column(column.values, merged)


def check_size(agents: int, links: int = 0) -> None:
    for count, limit, noun in ((agents, limits.AGENTS, "agents"), (links, limits.LINKS, "links")):
        if count > limit:
            raise InputError(f"it has {count:,} {noun}, and the limit is {limit:,}.")


def _by_heading(tables: Sequence[Mapping[Any, Any]]) -> Cells:
    headings = dict.fromkeys(heading for table in tables for heading in table)
    if len(headings) * len(tables) > limits.TABLE_CELLS:
        raise InputError(f"its attributes fill more than the limit of {limits.TABLE_CELLS:,} cells.")
    return {heading: [table.get(heading) for table in tables] for heading in headings}
