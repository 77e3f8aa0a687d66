"""A fixed society, held as columns: from [[agent]] and [[link]] tables, a graph or a network file."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.classes import link_parsers, parameter_parsers
from lagado.scenario.keys import AGENT_KEYS, parsers_of
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notes import Reading
from lagado.scenario.values import as_typed, parse_name

AGENT_COLUMNS = parsers_of(AGENT_KEYS) | {"group": parse_name}
KeyValues = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Column:
    """One key's values: row i has `values[codes[i]]`, or none of its own where the code is -1."""

    values: tuple[Any, ...]
    codes: NDArray[np.int32]

    @classmethod
    def empty(cls, rows: int) -> Column:
        return cls((), np.full(rows, -1, np.int32))

    @classmethod
    def parse(
        cls, key: str, cells: Sequence[object], parse: Callable[[object], Any], place: Callable[[int], str]
    ) -> Column:
        """Parse each distinct cell once. None, given or parsed, is an empty cell. `place` names a row."""
        identities = cells if set(map(type, cells)) <= {str, NoneType} else [*map(_identity, cells)]
        values: list[Any] = []
        code_of = {}
        for identity, cell in dict(zip(identities, cells, strict=True)).items():
            try:
                value = None if cell is None else parse(cell)
            except InputError as error:
                raise InputError(f"{place(identities.index(identity))}: {key}: {error}") from None
            code_of[identity] = -1 if value is None else len(values)
            if value is not None:
                values.append(value)
        return cls(tuple(values), np.fromiter(map(code_of.get, identities), np.int32, len(cells)))

    @cached_property
    def notated(self) -> list[int]:
        """The codes of the values that are notation. A large file's values are mostly plain numbers."""
        values = enumerate(self.values)
        return [code for code, v in values if isinstance(v, Distribution) and isinstance(v.as_typed, str)]

    def followed_by(self, values: Sequence[Any]) -> Column:
        """With a row for each of these, which are parsed already, or None."""
        own = [value for value in values if value is not None]
        codes = np.full(len(values), -1, np.int32)
        codes[[value is not None for value in values]] = len(self.values) + np.arange(len(own))
        return Column((*self.values, *own), np.append(self.codes, codes))

    def take(self, rows: NDArray[np.integer]) -> Column:
        """These rows, where row -1 is empty, with only the values that they use."""
        used, codes = np.unique(np.append(self.codes, -1)[np.append(rows, -1)], return_inverse=True)
        return Column(tuple(self.values[code] for code in used[1:].tolist()), codes[:-1].astype(np.int32) - 1)


def _identity(cell: object) -> Hashable:
    """What tells cells apart, given that 1 equals True and that a list has no hash."""
    return type(cell), cell if isinstance(cell, str | float | int | type) else id(cell)


@dataclass(frozen=True, eq=False)
class Roster:
    """Named agents and their links, each with any values of its own. Links are distinct; none is a loop."""

    names: tuple[Hashable, ...]
    speakers: NDArray[np.int32]
    listeners: NDArray[np.int32]
    agent_columns: dict[str, Column] = field(default_factory=dict)
    link_columns: dict[str, Column] = field(default_factory=dict)
    reading: Reading | None = None

    def remarking(self, remark: str) -> Roster:
        """This society, with one more thing to say about how it was read."""
        reading = self.reading or Reading("the [[agent]] and [[link]] tables", "directed")
        return replace(self, reading=replace(reading, remarks=(*reading.remarks, remark)))

    @classmethod
    def from_tables(cls, agents: Sequence[KeyValues], links: Sequence[KeyValues]) -> Roster:
        if not agents:
            raise InputError("there are no agents. Add an [[agent]] table, with a name, for each one.")
        agent_columns = _columns("agent", agents, AGENT_COLUMNS | parameter_parsers(), ("name",))
        link_columns = _columns("link", links, link_parsers(), ("source", "target"))
        index = _number_agents(agents)
        ends = np.array(_link_ends(links, index), np.int32).reshape(-1, 2)
        return cls(tuple(index), ends[:, 0].copy(), ends[:, 1].copy(), agent_columns, link_columns)

    def to_tables(self) -> dict[str, list[dict[str, Any]]]:
        """The [[agent]] and [[link]] tables that spell this society out."""
        names = [str(name) for name in self.names]
        agents: list[dict[str, Any]] = [{"name": name} for name in names]
        links: list[dict[str, Any]] = [
            {"source": names[speaker], "target": names[listener]}
            for speaker, listener in zip(self.speakers.tolist(), self.listeners.tolist(), strict=True)
        ]
        for tables, columns in ((agents, self.agent_columns), (links, self.link_columns)):
            for key, column in columns.items():
                values = [as_typed(value) for value in column.values]
                for table, code in zip(tables, column.codes.tolist(), strict=True):
                    if code >= 0:
                        table[key] = values[code]
        return {"agent": agents, "link": links} if links else {"agent": agents}


def _columns(
    heading: str,
    tables: Sequence[KeyValues],
    parsers: Mapping[str, Callable[[object], Any]],
    other_keys: tuple[str, ...],
) -> dict[str, Column]:
    """Gather the tables' values by key. Any key beyond those and `other_keys` is refused."""
    columns = {}
    for key in dict.fromkeys(key for table in tables for key in table):
        if key in parsers:
            cells = [table.get(key) for table in tables]
            columns[key] = Column.parse(key, cells, parsers[key], lambda row: f"{heading} {row + 1}")
        elif key not in other_keys:
            row = next(row for row, table in enumerate(tables) if key in table)
            hint = suggestion(key, [*other_keys, *parsers])
            raise InputError(
                f"{heading} {row + 1}: there is no key {quoted(key)} for [[{heading}]]. {hint} "
                "Keys for the whole scenario go above the first table."
            )
    return columns


def _number_agents(agents: Sequence[KeyValues]) -> dict[str, int]:
    index: dict[str, int] = {}
    for row, table in enumerate(agents):
        with located(f"agent {row + 1}: name"):
            name = parse_name(table.get("name", row))
            if index.setdefault(name, row) != row:
                raise InputError(f"{quoted(name)} is taken by agent {index[name] + 1}. Give each her own.")
    return index


def _link_ends(links: Sequence[KeyValues], index: dict[str, int]) -> list[tuple[int, int]]:
    rows: dict[tuple[int, int], int] = {}
    for row, table in enumerate(links):
        speaker, listener = index.get(str(table.get("source")), -1), index.get(str(table.get("target")), -1)
        for end, agent in (("source", speaker), ("target", listener)):
            if end not in table:
                raise InputError(f"link {row + 1}: {end} is missing. Give the name of an agent.")
            if agent < 0:
                hint = suggestion(table[end], list(index)[:1000])
                raise InputError(f"link {row + 1}: {end}: no agent is named {quoted(table[end])}. {hint}")
        if speaker == listener:
            raise InputError(f"link {row + 1}: source and target are the same agent. Remove the link.")
        if (first := rows.setdefault((speaker, listener), row)) != row:
            raise InputError(f"link {row + 1}: it repeats link {first + 1}. Remove one of them.")
    return list(rows)
