"""A network in a table: tell a matrix from an edge list, and find the edge list's header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario.cells import as_key, number_in
from lagado.scenario.files.edge_list import bare_edge_list, edge_list, networkx_edge_list
from lagado.scenario.files.grid import Grid, are_numbers, is_row_numbers, numbers_in, read_grid, split
from lagado.scenario.files.matrix import EITHER_WAY, WIDEST_BARE_EDGE_LIST, read_matrix
from lagado.scenario.listing import WEIGHTS, Listing
from lagado.scenario.traits import LINK_TRAITS

_ENDS = {
    **{"source": "target", "from": "to", "src": "dst", "sender": "receiver"},
    **{"speaker": "listener", "ego": "alter", "origin": "destination"},
}
_END = r"(node_?)?({})_?(node|vertex|user)?_?(id|name|label)?"
_SOURCE = re.compile(_END.format("|".join(_ENDS)))
_TARGET = re.compile(_END.format("|".join([*_ENDS.values(), "tgt", "trg", "dest", "recipient"])))
_ROW_NUMBERS = re.compile(r"|x|id|index|no|nr|row|unnamed_0|(edge|link|tie)_?(id)?")


def read_table(text: str) -> Listing:
    if re.match(r"(#.*\n|\n)*+\S+ \S+ \{.*\}$", text, re.MULTILINE):
        return networkx_edge_list(text)
    grid = read_grid(text)
    if (row := grid.find_row(_named_ends)) is not None:
        return _below_header(grid.from_row(row))
    grid = _below_title(grid)
    width = grid.cells.shape[1]
    for comment in grid.comments[:100]:  # SNAP, NumPy and graph-tool put the header in a comment
        header = split(comment.lstrip("#% \t") or "#", grid.separator)
        if len(header) == width and (ends := _named_ends(header)):
            return edge_list(replace(grid, comments=[c for c in grid.comments if c != comment]), header, ends)
    if width < 2:
        raise InputError(
            f"{grid.place(0)}: expected two names, with a comma, semicolon, tab or space between."
        )
    if grid.comments and "matrixmarket" in grid.comments[0].lower():
        return bare_edge_list(grid)
    if listing := read_matrix(grid):
        return listing
    _refuse_ragged_matrix(grid)
    return _below_header(grid) if _has_header(grid) else bare_edge_list(grid)


def _below_title(grid: Grid) -> Grid:
    """A title has one cell. Split at spaces, it has words that fit neither the columns nor the names."""
    grid = grid.from_row(grid.find_row(lambda cells: sum(map(bool, cells)) > 1) or 0)
    if grid.separator != " " or len(grid.cells) < 3:
        return grid
    words, width = [word for word in grid.cells[0] if word], int((grid.cells[-1] != "").sum())
    stands_apart = grid.lines[1] > grid.lines[0] + 1
    if stands_apart:
        is_title = len(words) != width and number_in(words[0]) is None
    else:
        is_title = len(words) not in (width, width - 1) and all(number_in(word) is None for word in words)
    return grid.from_row(1) if is_title and not any(word in grid.cells[1:] for word in words[:3]) else grid


def _named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    keys = [as_key(heading) for heading in header]
    sources, targets = ([n for n, key in enumerate(keys) if end.fullmatch(key)] for end in (_SOURCE, _TARGET))
    for source in sources:  # in source,from,to the first is no end
        partner = re.sub("|".join(_ENDS), lambda word: _ENDS[word[0]], keys[source], count=1)
        if partner in keys:
            return source, keys.index(partner)
    return (sources[0], targets[0]) if sources and targets else None


def _paired_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """Neighbours such as V1 and V2, name_a and name_b, or i and j."""
    keys = [as_key(heading) for heading in header]
    for column, (first, second) in enumerate(pairwise(keys)):
        twin = re.sub(r"(?<=\D)1(?=$|_)", "2", re.sub(r"_a$", "_b", re.sub(r"(^|_)i$", r"\1j", first)))
        if (second == twin != first) or (first, second) == ("u", "v"):
            return column, column + 1
    return None


def _has_header(grid: Grid) -> bool:
    """Whether a first row with no telling words is a header all the same."""
    first, rest = grid.cells[0], grid.cells[1:]
    if not len(rest):
        return False
    if first[0] == "" and is_row_numbers(rest[:, 0]):
        return True
    for column, cell in enumerate(first):
        if cell and number_in(cell) is None and are_numbers(rest[:, column]) and cell not in rest[:, :2]:
            return True
    if any(cell in rest[:, :2] or number_in(cell) is not None for cell in first[:2] if cell):
        return False
    if any(number_in(cell) is not None for cell in first[2:]):
        return False
    stem = first[0][:-1].lower()
    if _paired_ends(first) and not (stem and rest[0, 0].lower().startswith(stem)):
        return True
    raise InputError(
        f"{grid.place(0)}: {quoted(first[0])} and {quoted(first[1])} could be headings or two agents. "
        "Start the file with a header that calls these columns source and target."
    )


def _below_header(grid: Grid) -> Listing:
    header, body = grid.headed()
    remarks = grid.remarks
    if (ends := _named_ends(header)) is None:
        ends = _paired_ends(header) or _first_columns(header, body)
        if ends is None:
            raise InputError(f"{grid.place(0)}: it is unclear which columns hold the ends. {EITHER_WAY}")
        remarks.append(f"took links to run from {quoted(header[ends[0]])} to {quoted(header[ends[1]])}")
    listing = edge_list(body, header, ends)
    listing.remarks += remarks
    return listing


def _first_columns(header: list[str], body: Grid) -> tuple[int, int] | None:
    """The first two columns after any row numbers, unless what they hold speaks against it."""
    numbered = (
        len(header) > 2 and _ROW_NUMBERS.fullmatch(as_key(header[0])) and is_row_numbers(body.cells[:, 0])
    )
    source, target = (1, 2) if numbered else (0, 1)
    if {as_key(header[source]), as_key(header[target])} & {*WEIGHTS, *LINK_TRAITS, "type", ""}:
        return None
    speakers, listeners = body.cells[:, source], body.cells[:, target]
    if set(speakers).isdisjoint(listeners) and (
        are_numbers(speakers) != are_numbers(listeners)
        or not set(listeners).isdisjoint(body.cells[:, target + 1 : target + 2].ravel())
    ):
        return None
    return source, target


def _refuse_ragged_matrix(grid: Grid) -> None:
    """A matrix that lacks a row, or sets people against events, must not pass for an edge list."""
    height, width = grid.cells.shape
    if width < 3 or height < 3:
        return
    top, side, body = grid.cells[0], grid.cells[1:, 0], grid.cells[1:, 1:]
    if not are_numbers(body):
        return
    only_ties = bool(np.isin(body[:1000], ["0", "1", ""]).all())
    if numbers_in(top) is not None and top[0]:  # no labels
        is_matrix = only_ties and len(set(side) - {"0", "1"}) <= 1
    else:
        wide = width > WIDEST_BARE_EDGE_LIST and (_paired_ends(top) != (0, 1) or top[2].endswith("3"))
        is_matrix = only_ties or wide or (len(set(side)) == len(side) and not are_numbers(side))
    if is_matrix:
        raise InputError(
            f"it looks like a matrix, but has {height:,} rows and {width:,} columns. {EITHER_WAY}"
        )
