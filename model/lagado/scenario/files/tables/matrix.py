"""Adjacency matrices, with or without labels. A row speaks to its columns."""

import re

import numpy as np
from numpy.typing import NDArray

from lagado.errors import InputError, quoted
from lagado.scenario.files.tables.grid import TITLE_ROWS, Grid, Texts, are_numbers, is_row_numbers, numbers_in
from lagado.scenario.networks.cells import number_in
from lagado.scenario.networks.raw_network import RawNetwork
from lagado.scenario.notes import counted

_WIDEST_EDGE_LIST = 4  # source, target, weight and time, as KONECT has them


def read_matrix(grid: Grid) -> RawNetwork | None:
    """The matrix, or None if the grid is not shaped like one."""
    height, width = grid.cells.shape
    if 0 <= height - width <= TITLE_ROWS and (network := _with_both_labels(grid, height - width)):
        return network
    cells = grid.cells
    if height == width and numbers_in(cells[:1]) is not None and numbers_in(cells[:, :1]) is not None:
        names, body = [str(number + 1) for number in range(width)], cells
    elif height == width + 1 and _are_labels(cells[0], cells[1:]):
        names, body = list(cells[0]), cells[1:]
    elif height == width - 1 and _are_labels(cells[:, 0], cells[:, 1:]):
        names, body = list(cells[:, 0]), cells[:, 1:]
    else:
        return None
    if width > _WIDEST_EDGE_LIST or _looks_like_ties(body):
        return _network(grid, names, body)
    if width > 2 and are_numbers(body):
        raise InputError(
            f"its {height} rows of {width} could be a matrix or an edge list. "
            "Head an edge list with source and target; give a matrix the same labels on its rows and columns."
        )
    return None


def _looks_like_ties(body: Texts) -> bool:
    """Numbers with an empty diagonal, or none above 1, are hardly an edge list's ids."""
    numbers = numbers_in(body)
    return numbers is not None and not ((numbers.diagonal() > 0).any() and (numbers > 1).any())


def _are_labels(cells: Texts, body: Texts) -> bool:
    """Distinct; and, if they are numbers, either counting up or unlike anything in the matrix."""
    if len(set(cells) - {""}) < len(cells):
        return False
    if not are_numbers(cells):
        return True
    are_ids = len(cells) > 2 and is_row_numbers(cells)
    return are_ids and (
        _numbered(list(cells)) or (_looks_like_ties(body) and set(cells).isdisjoint(body.flat))
    )


def _with_both_labels(grid: Grid, title_rows: int) -> RawNetwork | None:
    cells = grid.cells[title_rows:]
    header, names, body = list(cells[0]), list(cells[1:, 0]), cells[1:, 1:]
    if "" in names and names == header[1:]:
        raise InputError(f"{grid.place(title_rows + 1 + names.index(''))}: a row has no label. Give it one.")
    if (grid.cells[:title_rows, -1] != "").any() or len(set(names) - {""}) < len(names) or len(names) < 2:
        return None
    # R's write.table leaves out the corner cell.
    corner, labels = ("", header[:-1]) if header[-1] == "" else (header[0], header[1:])
    if number_in(corner) is not None and len(names) <= 2:
        return None
    order = _column_order(names, labels, by_position=number_in(corner) is None and any(body[:, -1]))
    # A short edge list from R has row numbers and V1, V2 too.
    is_plain = len(header) > _WIDEST_EDGE_LIST or (set(labels) == set(names) and number_in(corner) is None)
    if order is not None and (is_plain or _looks_like_ties(body[:, order])):
        if _numbered(names) and not _numbered(labels) and not set(labels) & set(names):
            names = [labels[column] for column in order]
        return _network(grid.from_row(title_rows), names, body[:, order])
    if len(header) > 3 and are_numbers(body) and not are_numbers(cells[1:, 0]):
        stray = next((label for label in labels if label not in names), labels[-1])
        raise InputError(
            f"{grid.place(title_rows)}: the column {quoted(stray)} has no row of its own. "
            "A matrix needs the same labels on its rows and columns."
        )
    return None


def _column_order(names: list[str], labels: list[str], by_position: bool) -> list[int] | None:
    """Each row's column."""
    for spelling in (str, _as_r_spells):
        column_of = {spelling(label): column for column, label in enumerate(labels)}
        order = [column_of.get(spelling(name), -1) for name in names]
        if sorted(order) == list(range(len(labels))):
            return order
    wide = len(labels) >= _WIDEST_EDGE_LIST
    one_side_counts = (_numbered(labels) and (wide or not _numbered(names))) or (
        wide and _numbered(names) and len(set(labels) - {""}) == len(labels)
    )
    return list(range(len(labels))) if by_position and one_side_counts else None


def _as_r_spells(label: str) -> str:
    """R turns "Ada King" into Ada.King and 7 into X7, and calls unnamed columns V1, V2…"""
    return re.sub(r"^[xv](?=\d)|\W", "", label.lower())


def _numbered(labels: list[str]) -> bool:
    spelt = list(map(_as_r_spells, labels))
    return any(spelt == list(map(str, range(start, start + len(labels)))) for start in (0, 1))


def _network(grid: Grid, names: list[str], body: Texts) -> RawNetwork:
    if names[-1].lower() in ("total", "totals", "grand total", "sum", "all"):
        raise InputError(
            f"{grid.place(-1)}: {quoted(names[-1])} seems to hold sums. Remove its row and column."
        )
    body = body.copy()
    np.fill_diagonal(body, [cell if number_in(cell) is not None else "" for cell in body.diagonal()])
    numbers = numbers_in(body)
    if numbers is None:
        row = next(row for row in range(len(body)) if numbers_in(body[row]) is None)
        cell = next(cell for cell in body[row] if numbers_in(np.array([cell], object)) is None)
        raise InputError(
            f"{grid.place(row - len(body))}: expected a number in the matrix, not {quoted(cell)}."
        )
    tied = np.nan_to_num(numbers) != 0
    gaps = int(np.isnan(numbers).sum() - np.isnan(numbers.diagonal()).sum())
    two_way = _is_half(numbers) or bool((tied == tied.T).all())
    if two_way:
        numbers = np.where(tied, numbers, numbers.T)
        tied = np.triu(tied | tied.T)
    return RawNetwork(
        "a matrix",
        names,
        np.argwhere(tied),
        two_way,
        link_cells={"weight": np.where(numbers[tied] > 0, 1, numbers[tied]).tolist()},
        remarks=grid.check_skipped() + ([f"found no number in {counted(gaps, 'cell')}"] if gaps else []),
    )


def _is_half(numbers: NDArray[np.float64]) -> bool:
    """Whether one triangle is filled in, zeros and all, and the other is left empty."""
    above = np.triu(np.ones(numbers.shape, bool), 1)
    return any(
        np.isnan(half[above]).all() and not np.isnan(half.T[above]).any() and (half.T[above] == 0).any()
        for half in (numbers, numbers.T)
    )
