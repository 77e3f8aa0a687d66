"""A table with a row for each agent, whose columns set her own values."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from lagado.errors import InputError, quoted
from lagado.scenario.files.decoding import is_workbook, text_of, unpacked
from lagado.scenario.files.labels import by_label
from lagado.scenario.files.tables.delimited import read_grid
from lagado.scenario.files.tables.grid import NAME_HEADINGS, Grid
from lagado.scenario.files.tables.links import known_header
from lagado.scenario.networks.cells import (
    agent_keys,
    as_key,
    ignored,
    key_columns,
    loosely,
    number_in,
    visibly,
)
from lagado.scenario.networks.raw_network import check_size
from lagado.scenario.networks.roster import Column, Roster
from lagado.scenario.notes import counted, listed


def with_agent_table(roster: Roster, name: str, data: bytes, sheet: str | None = None) -> Roster:
    """The table's agents come first, in its order, and its values go over those of the network."""
    return _merged(roster, name, data, sheet, tuple(agent_keys()))


@lru_cache(maxsize=8)  # The cells of a sweep share one reading, until a class declares more keys.
def _merged(roster: Roster, name: str, data: bytes, sheet: str | None, keys: tuple[str, ...]) -> Roster:
    known = [str(agent) for agent in roster.names]
    name, table = _table(name, unpacked(name, data), sheet, set(known))
    if (grid := _from_header(table, set(known))) is None:
        table.refuse_bare_formulas()
        raise InputError(
            f"its first row could be an agent's. {table.start} Head the column of names with name."
        )
    header, body = grid.split_header()
    spelt = {visibly(agent): agent for agent in known}
    cells = {
        heading: [spelt.get(visibly(cell), cell) for cell in column]
        for heading, column in zip(header, body.cells.T.tolist(), strict=True)
    }
    if (heading := _name_column(cells, set(known))) is None:
        body.refuse_bare_formulas()
        raise InputError("no column has the names of the network's agents. Add one, headed name.")
    read = (*map(as_key, keys), *NAME_HEADINGS)
    body.refuse_bare_formulas([n for n, each in enumerate(header) if each == heading or as_key(each) in read])
    names = pd.Index(cells.pop(heading), dtype=object)
    for row in np.flatnonzero(names.duplicated() | (names == ""))[:1]:
        raise InputError(
            f"{body.place(row)}: the name {quoted(names[row])} is empty or taken. Mend that row."
        )

    everyone = names.append(pd.Index(known, dtype=object)).unique()
    check_size(len(everyone))
    moved_to = everyone.get_indexer(known).astype(np.int32)
    came_from = np.full(len(everyone), -1)
    came_from[moved_to] = range(len(known))
    added, absent = everyone[came_from < 0].tolist(), everyone[len(names) :].tolist()
    spellings = {loosely(agent).lstrip("0"): agent for agent in absent}
    for agent in added:
        if twin := spellings.get(loosely(agent).lstrip("0")):
            raise InputError(
                f"it has {quoted(agent)} where the network has {quoted(twin)}. Spell them alike."
            )
    listed_here = set(names)
    for agent in absent:
        if len(parts := re.split(r" *[,;|\n] *", agent)) > 1 and listed_here.issuperset(parts):
            raise InputError(
                f"it has {listed(parts)} where the network has one agent, {quoted(agent)}. Give each name "
                "its own cell; or in columns, set split to the mark between them."
            )

    columns = {key: column.take(came_from) for key, column in roster.agent_columns.items()}
    given = key_columns(cells, agent_keys(), body.place)
    for key, column in given.items():
        under = columns.get(key, Column.empty(len(everyone)))
        columns[key] = _over(column, under)
    old_names = [roster.names[old] if old >= 0 else new for old, new in zip(came_from, everyone, strict=True)]
    padded = {heading: column + [""] * len(absent) for heading, column in cells.items() if heading}
    new_names, others = by_label(old_names, padded)
    remark = f"{name} sets {', '.join(given) or 'no key'}"
    remark += f", adds {counted(len(added), 'agent')} with no links ({listed(added)})" if added else ""
    remark += f", lacks {counted(len(absent), 'agent')} ({listed(absent)})" if absent else ""
    return replace(
        roster,
        names=tuple(new_names),
        speakers=moved_to[roster.speakers],
        listeners=moved_to[roster.listeners],
        agent_columns=columns,
    ).remarking("; ".join([remark, *ignored(others, keys), *body.check_skipped()]))


def _table(name: str, data: bytes, sheet: str | None, known: set[str]) -> tuple[str, Grid]:
    if not is_workbook(name):
        if sheet is not None:
            raise InputError("it is not a workbook, so it has no sheets. Give only its name.")
        return name, read_grid(text_of(data))
    from lagado.scenario.files.tables.workbook import Workbook

    def holds_agents(grid: Grid) -> bool:
        return not known_header(grid) and not known.isdisjoint(grid.cells.flat)

    def advice(title: str) -> str:
        return f'Choose one, as in agent_table = {{file = "{name}", sheet = "{title}"}}.'

    book = Workbook(data)
    title, grid = book.chosen(sheet, holds_agents, advice)
    return book.called(name, title), grid


def _from_header(table: Grid, known: set[str]) -> Grid | None:
    """With no well-known heading, a header is a row of words that are no agents and do not come up again."""
    for headings in (agent_keys(), NAME_HEADINGS):
        if headed := table.from_header(partial(_has_any, headings)):
            return headed
    table = table.below_title()
    taken = known.union(table.cells[1:].flat) - {""}
    return table.from_header(
        lambda row: taken.isdisjoint(row) and all(number_in(cell) is None for cell in row)
    )


def _has_any(headings: Container[str], cells: Sequence[str]) -> bool:
    return any(as_key(cell) in headings for cell in cells)


def _name_column(cells: dict[str, list[str]], known: set[str]) -> str | None:
    """Of the columns that could hold the names, the one that has most of the network's."""
    others = [heading for heading in cells if as_key(heading) not in agent_keys()]
    named = [heading for key in NAME_HEADINGS for heading in others if as_key(heading) == key]
    distinct = [heading for heading in others if len(set(cells[heading])) == len(cells[heading])]
    for candidates in (named, distinct, others[:2]):
        candidates = sorted(candidates, key=lambda heading: heading == "")  # Row numbers come last.
        best = max(candidates, key=lambda heading: len(known.intersection(cells[heading])), default=None)
        if best is not None and (not known or not known.isdisjoint(cells[best])):
            return best
    return None


def _over(top: Column, under: Column) -> Column:
    codes = under.codes.copy()
    rows = np.flatnonzero(top.codes >= 0)
    codes[rows] = top.codes[rows] + len(under.values)
    return Column(under.values + top.values, codes).take(np.arange(len(codes)))
