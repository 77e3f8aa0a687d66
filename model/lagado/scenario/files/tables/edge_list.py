"""Edge lists: a row for each link, or for each agent and those whom she names."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lagado.errors import InputError, quoted
from lagado.scenario.classes import LINK_PARAMETERS, link_parsers
from lagado.scenario.files.tables.columns import UNSAID, ColumnChoice, UnclearColumns
from lagado.scenario.files.tables.grid import Grid, Texts, numbers_in
from lagado.scenario.files.tables.mentions import Mentions
from lagado.scenario.keys import AGENT_KEYS
from lagado.scenario.networks.cells import (
    as_key,
    is_export,
    is_missing,
    is_weight,
    loosely,
    number_in,
    weight_among,
)
from lagado.scenario.networks.raw_network import RawNetwork, check_size
from lagado.scenario.notes import counted, listed

_SAYS_UNDIRECTED = re.compile(r" *[#%]+\s*(sym\b|undirected|matrixmarket.*symmetric)", re.IGNORECASE)
_NO_WEIGHT = re.compile(r"(.*_)?(id|key|index|label|type|time|timestamp|t|date|year|step|wave|layer|group)")
_TWO_WAY = {
    **dict.fromkeys(("directed", "one-way", "one way", "unidirectional", "forward", "->", "→"), False),
    **dict.fromkeys(
        ("undirected", "mutual", "two-way", "two way", "bidirectional", "both", "<->", "↔"), True
    ),
    "reciprocal": True,
}
_DIRECTION_HEADING = re.compile(r"((edge|link|tie)_)?direct(ion(ality)?|edness)")
_YES_OR_NO_HEADING = re.compile(r"(is_)?(directed|undirected|mutual|bidirectional|reciprocal|two_way)")
_MAY_BE_DIRECTION = ("type", "dir")
_YES_OR_NO = {"y": 1.0, "x": 1.0, "t": 1.0, "n": 0.0, "f": 0.0}
# Gephi writes the Type column in its user's language.
_A_DIRECTION = re.compile(
    r"(un|non?[ -]|não |nie|не)?(directed|mutual|orienté|orientato|dirigid[oa]|direcionad[oa]|diretto"
    r"|gerichtet|skierowan[ay]|ориентированн..|[有无無]向)"
)


def edge_list(
    header: list[str], body: Grid, ends: list[int], roles: dict[int, str], given: ColumnChoice = UNSAID
) -> RawNetwork:
    """Links from the first of `ends` to each of the others. `roles` are those of the `given` columns."""
    body.refuse_bare_formulas([*ends, *roles, *(n for n, heading in enumerate(header) if _is_read(heading))])
    cells = body.cells[:, ends]
    skips = (body.cells[:, [heading == "Visibility" for heading in header]] == "Skip").any(axis=1)
    filled = cells.astype(bool)
    if not (kept := filled.any(axis=1) & ~skips).all():  # A form may be sent in empty.
        body, cells, filled = body.rows(kept), cells[kept], filled[kept]
    mentions = Mentions.in_cells(cells, filled, body.place, given)
    needed = filled[:, : 1 if mentions.are_nominations else 2]  # A pupil need not name anyone.
    for row, end in np.argwhere(~needed)[:1]:
        raise UnclearColumns(
            f"{body.place(row)}: the {('source', 'target')[end]} is empty, and the other end is "
            f"{quoted(cells[row, 1 - end])}. Fill it in, check the separator, or remove the row.",
            f"If it names nobody, set columns = {{source = {body.positions[ends[0]]}, "
            f"target = [{body.positions[ends[1]]}]}}."
            if end
            else "",
        )
    rows, pairs = mentions.links()
    columns = {
        roles.get(column, body.heading(header, column)): body.cells[rows, column]
        for column, heading in enumerate(header)
        if column not in ends and (column in roles or as_key(heading) not in roles.values())
    }
    if any(header) and not header[0]:
        columns.pop(body.heading(header, 0), None)  # R's and pandas' row numbers
    network = RawNetwork("an edge list", mentions.names, pairs, place=lambda link: body.place(rows[link]))
    network.two_way = _pop_direction(columns, network, any(map(_SAYS_UNDIRECTED.match, body.comments)))
    network.link_cells = {heading: column.tolist() for heading, column in columns.items()}
    network.remarks = body.check_skipped() + mentions.remarks + _check_names(mentions.names)
    if skips.any():
        network.remarks.append(f"dropped {counted(int(skips.sum()), 'row')} that NodeXL is told to skip")
    if "source" not in roles.values() and weight_among(columns) is None and not is_export(columns):
        _check_zeros(columns, [body.positions[end] for end in ends])
    return network


def _is_read(heading: str) -> bool:
    key = as_key(heading)
    may_be_direction = (
        key in _MAY_BE_DIRECTION or _DIRECTION_HEADING.fullmatch(key) or _YES_OR_NO_HEADING.fullmatch(key)
    )
    return bool(may_be_direction) or is_weight(key) or key in (*map(as_key, link_parsers()), "visibility")


def _check_zeros(columns: dict[str, Texts], ends: list[int]) -> None:
    """In a column that is not named as a weight, 0 may or may not mean that there is no tie."""
    for heading, cells in columns.items():
        if as_key(heading) in (*AGENT_KEYS, *LINK_PARAMETERS) or _NO_WEIGHT.fullmatch(as_key(heading)):
            continue
        if (numbers := numbers_in(cells)) is not None and (numbers == 0).any():
            raise UnclearColumns(
                f"{quoted(heading)} is 0 in some rows, which may or may not mean no tie.",
                "To keep those rows, "
                f"set columns = {{source = {ends[0]}, target = {ends[1]}}}. To drop them, head that column "
                "weight, or give it as weight in columns.",
            )


def networkx_edge_list(text: str) -> RawNetwork:
    """What networkx.write_edgelist writes: two names and a dict."""
    import networkx as nx

    try:
        graph = nx.parse_edgelist(text.split("\n"), create_using=nx.MultiDiGraph)
    except (TypeError, RecursionError, MemoryError):
        raise InputError(
            "expected two names with no spaces, then {…}, on each line. Save it as GraphML."
        ) from None
    return RawNetwork.from_graph(graph, "an edge list")


def matrix_market(header: list[str], grid: Grid) -> RawNetwork:
    """The first row gives the size, and the agents are numbered from 1."""
    size = grid.cells[0]
    if (
        "coordinate" not in grid.comments[0]
        or size[0] != size[1]
        or not re.fullmatch(r"[0-9]{1,30}", size[0])
    ):
        raise InputError("a Matrix Market file must hold a square matrix in coordinate form.")
    check_size(int(size[0]))
    network = edge_list(header, grid.rows(slice(1, None)), [0, 1], {})
    names = pd.Index([str(number + 1) for number in range(int(size[0]))])
    numbers = names.get_indexer(network.names)
    if (numbers < 0).any():
        raise InputError(f"{quoted(network.names[numbers.argmin()])} is no row of a matrix of {size[0]}.")
    return replace(network, names=names.tolist(), ends=numbers[network.ends])


def _pop_direction(columns: dict[str, Texts], network: RawNetwork, two_way: bool) -> bool | list[bool]:
    """Which links are two-way, going by a column such as Direction, Directed or Gephi's Type."""
    for heading in sorted(columns, key=lambda heading: as_key(heading) == "type"):
        if meanings := _meanings(as_key(heading), columns[heading]):
            cells = columns.pop(heading)
            kinds = [meanings.get(cell.lower(), two_way if is_missing(cell) else None) for cell in cells]
            if None in kinds:
                row = kinds.index(None)
                raise InputError(
                    f"{network.place(row)}: {heading} must be Directed or Undirected, in English, "
                    f"but is {quoted(cells[row])}. If that column means something else, rename it."
                )
            return list(map(bool, kinds))
    return two_way


def _meanings(key: str, cells: Texts) -> dict[str, bool]:
    """Whether each word in a column means two-way. Empty if the column is not about that."""
    if found := _YES_OR_NO_HEADING.fullmatch(key):
        words = {cell.lower() for cell in set(cells) if not is_missing(cell)}
        answers = {word: _YES_OR_NO.get(word, number_in(word)) for word in words}
        if set(answers.values()) <= {0, 1}:
            return {word: bool(yes) != (found[2] == "directed") for word, yes in answers.items()}
        return _TWO_WAY if found[2].endswith("directed") else {}
    words = {cell.lower() for cell in set(cells)} if key in _MAY_BE_DIRECTION else set()
    says_so = any(_A_DIRECTION.fullmatch(word) or word in ("one-way", "two-way") for word in words)
    return _TWO_WAY if says_so or _DIRECTION_HEADING.fullmatch(key) else {}


def _check_names(names: list[str]) -> list[str]:
    """Names are kept as typed, so say when two look like one."""
    known = set(names)
    for name in names:
        if name.endswith((".0", ",0")) and name[:-2] in known:
            raise InputError(f"{quoted(name[:-2])} is also written {quoted(name)}. Write each name one way.")
    first: dict[str, str] = {}
    for name in names:
        if (twin := first.setdefault(loosely(name), name)) != name:
            return [f"kept apart names that look alike, such as {listed([twin, name])}"]
    return []
