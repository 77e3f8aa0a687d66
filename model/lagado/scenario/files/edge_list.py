"""Edge lists: a row for each link."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lagado.errors import InputError, quoted
from lagado.scenario.cells import as_key, loosely
from lagado.scenario.files.grid import Grid, Texts, are_numbers, numbers_in
from lagado.scenario.files.matrix import EITHER_WAY, WIDEST_BARE_EDGE_LIST
from lagado.scenario.listing import Listing, check_size, weight_among
from lagado.scenario.notes import listed
from lagado.scenario.traits import AGENT_TRAITS

_SAYS_UNDIRECTED = re.compile(r" *[#%]+\s*(sym\b|undirected|matrixmarket.*symmetric)", re.IGNORECASE)
_NO_WEIGHT = re.compile(
    r"(.*_)?(id|key|index|label|type|time|timestamp|t|date|year|step|wave|layer|group|reports|reliability)"
)
_TWO_WAY = {"directed": False, "": False, "undirected": True, "mutual": True}


def edge_list(grid: Grid, header: list[str], ends: tuple[int, int]) -> Listing:
    """The rows of `grid` as links from one of the columns `ends` to the other."""
    pairs = grid.cells[:, ends]
    for row, end in np.argwhere(pairs == "")[:1]:
        raise InputError(
            f"{grid.place(row)}: the {('source', 'target')[end]} is empty. Fill it in or remove the row."
        )
    codes, names = pd.factorize(pairs.ravel())
    columns = {
        heading or f"column {column + 1}": grid.cells[:, column]
        for column, heading in enumerate(header)
        if column not in ends and (heading or column > max(ends))
    }
    listing = Listing("an edge list", names.tolist(), codes.reshape(-1, 2), place=grid.place)
    listing.two_way = _pop_type(columns, grid, any(map(_SAYS_UNDIRECTED.match, grid.comments)))
    others = [heading for heading in columns if as_key(heading) not in AGENT_TRAITS]
    listing.weight = weight_among(columns) or _unnamed_weight(columns, others, len(names))
    listing.link_cells = {heading: cells.tolist() for heading, cells in columns.items()}
    if ignored := [heading for heading in others if heading != listing.weight]:
        listing.remarks.append(f"ignored {listed(ignored)}")
    listing.remarks += grid.check_comments() + _check_names(names.tolist())
    return listing


def bare_edge_list(grid: Grid) -> Listing:
    """An edge list with no header: source, target, and perhaps a weight and a time."""
    banner = grid.comments[0].lower() if grid.comments else ""
    if re.match(r"%\s*bip\b", banner):
        raise InputError(
            "it links two kinds of node, numbered alike (KONECT's bip). Project it onto one kind."
        )
    if "matrixmarket" in banner:
        return _matrix_market(grid, banner)
    width = grid.cells.shape[1]
    if width > WIDEST_BARE_EDGE_LIST:
        raise InputError(f"it has {len(grid.cells):,} rows, {width:,} columns and no header. {EITHER_WAY}")
    if width > 2 and ((grid.cells[:, 2] == "").any() or numbers_in(grid.cells[:, 2]) is None):
        row = next(row for row, cell in enumerate(grid.cells[:, 2:3]) if not are_numbers(cell))
        raise InputError(
            f"{grid.place(row)}: with no header, a third column must give each link a weight, but here it "
            f"has {quoted(grid.cells[row, 2])}. Add a header with source and target, give each link a row, "
            "and put quotes round names with spaces."
        )
    listing = edge_list(grid, ["source", "target", "weight", ""][:width], (0, 1))
    listing.remarks += grid.remarks
    return listing


def networkx_edge_list(text: str) -> Listing:
    """What networkx.write_edgelist writes: two names and a dict."""
    import networkx as nx

    try:
        graph = nx.parse_edgelist(text.split("\n"), create_using=nx.MultiDiGraph)
    except (TypeError, RecursionError, MemoryError):
        raise InputError(
            "expected two names with no spaces, then {…}, on each line. Save it as GraphML."
        ) from None
    return Listing.from_graph(graph, "an edge list")


def _matrix_market(grid: Grid, banner: str) -> Listing:
    """The first row gives the size, and the agents are numbered from 1."""
    size = grid.cells[0]
    if "coordinate" not in banner or size[0] != size[1] or not re.fullmatch(r"[0-9]{1,30}", size[0]):
        raise InputError("a Matrix Market file must hold a square matrix in coordinate form.")
    check_size(int(size[0]))
    if len(grid.cells) < 2 or not grid.cells[1:, :2].all():
        raise InputError("below its size, a Matrix Market file needs a row and a column on each line.")
    listing = bare_edge_list(replace(grid.from_row(1), comments=[], title=False))
    names = pd.Index([str(number + 1) for number in range(int(size[0]))])
    numbers = names.get_indexer(listing.names)
    if (numbers < 0).any():
        raise InputError(f"{quoted(listing.names[numbers.argmin()])} is no row of a matrix of {size[0]}.")
    return replace(listing, names=names.tolist(), ends=numbers[listing.ends], two_way="symmetric" in banner)


def _pop_type(columns: dict[str, Texts], grid: Grid, two_way: bool) -> bool | list[bool]:
    """Which links are two-way, going by Gephi's Type column if there is one."""
    for heading, cells in columns.items():
        if as_key(heading) == "type" and (kinds := {cell.lower() for cell in set(cells)}) & set(_TWO_WAY) - {
            ""
        }:
            if unknown := kinds - set(_TWO_WAY):
                row = next(row for row, cell in enumerate(cells) if cell.lower() in unknown)
                raise InputError(f"{grid.place(row)}: {heading} must be Directed or Undirected.")
            return [_TWO_WAY[cell.lower()] if cell else two_way for cell in columns.pop(heading)]
    return two_way


def _unnamed_weight(columns: dict[str, Texts], others: list[str], agents: int) -> str | None:
    """A sole column of numbers is the weight. Of several, any might be what tells a tie from none."""
    found = {
        heading: numbers_in(columns[heading])
        for heading in others
        if not _NO_WEIGHT.fullmatch(as_key(heading))
    }
    numeric = {heading: numbers for heading, numbers in found.items() if numbers is not None}
    if len(numeric) == 1:
        return next(iter(numeric))
    for heading, numbers in numeric.items():
        if (numbers == 0).any() and 2 * len(numbers) >= agents * (agents - 1):
            raise InputError(
                f"it seems to list every pair, and {quoted(heading)} is 0 for some. "
                f"Of {listed(list(numeric))}, rename the one that marks a tie to weight."
            )
    return None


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
