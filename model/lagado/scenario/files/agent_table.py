"""A table with a row for each agent, whose columns set her own values."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from lagado.errors import InputError, quoted
from lagado.scenario.cells import as_key, key_columns, loosely
from lagado.scenario.files.disk import text_of
from lagado.scenario.files.grid import read_grid
from lagado.scenario.files.network import check_kind
from lagado.scenario.listing import check_size
from lagado.scenario.notes import counted, listed
from lagado.scenario.roster import AGENT_COLUMNS, Column, Roster

_NAMES = ("name", "id", "agent", "node", "label", "vertex")


@lru_cache(maxsize=8)  # the cells of a sweep share one reading
def with_agent_table(roster: Roster, name: str, data: bytes) -> Roster:
    """The table's agents come first, in its order, and its values go over those of the network."""
    check_kind(name)
    grid = read_grid(text_of(data))
    row = grid.find_row(_has_key)
    row = grid.find_row(_has_name) if row is None else row
    if row is None:
        raise InputError("found no header. Start with one such as name,starting_belief.")
    grid = grid.from_row(row)
    header, body = grid.headed()
    skipped = body.check_comments()
    cells = dict(zip(header, body.cells.T.tolist(), strict=True))
    known = [str(agent) for agent in roster.names]
    heading = _name_column(cells, set(known))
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

    columns = {key: column.take(came_from) for key, column in roster.agent_columns.items()}
    given = key_columns(cells, AGENT_COLUMNS, body.place)
    for key, column in given.items():
        under = columns.get(key, Column((), np.full(len(everyone), -1, np.int32)))
        columns[key] = _over(column, under)
    ignored = [heading for heading in cells if heading and as_key(heading) not in AGENT_COLUMNS]
    remark = f"{name} sets {', '.join(given) or 'no key'}"
    remark += f", adds {counted(len(added), 'agent')} with no links ({listed(added)})" if added else ""
    remark += f", lacks {counted(len(absent), 'agent')} ({listed(absent)})" if absent else ""
    remark += f", and has {listed(ignored)}, ignored" if ignored else ""
    return replace(
        roster,
        names=tuple(
            roster.names[old] if old >= 0 else new for old, new in zip(came_from, everyone, strict=True)
        ),
        speakers=moved_to[roster.speakers],
        listeners=moved_to[roster.listeners],
        agent_columns=columns,
    ).remarking("; ".join([remark, *skipped]))


def _has_key(cells: Sequence[str]) -> bool:
    return any(as_key(cell) in AGENT_COLUMNS for cell in cells)


def _has_name(cells: Sequence[str]) -> bool:
    return any(as_key(cell) in _NAMES for cell in cells)


def _name_column(cells: dict[str, list[str]], known: set[str]) -> str:
    """Of the columns that could hold the names, the one that has most of the network's."""
    others = [heading for heading in cells if as_key(heading) not in AGENT_COLUMNS]
    named = [heading for key in _NAMES for heading in others if as_key(heading) == key]
    for candidates in (named, sorted(others[:2], key=lambda heading: heading == "")):
        best = max(candidates, key=lambda heading: len(known.intersection(cells[heading])), default=None)
        if best is not None and (not known or not known.isdisjoint(cells[best])):
            return best
    raise InputError("no column has the names of the network's agents. Add one, headed name.")


def _over(top: Column, under: Column) -> Column:
    codes = under.codes.copy()
    rows = np.flatnonzero(top.codes >= 0)
    codes[rows] = top.codes[rows] + len(under.values)
    return Column(under.values + top.values, codes).take(np.arange(len(codes)))
