"""The top of a table, from which to choose its sheet and columns."""

from dataclasses import dataclass

from lagado.scenario.files.decoding import is_workbook, unpacked
from lagado.scenario.files.network import graph_or_text
from lagado.scenario.files.tables.delimited import read_grid
from lagado.scenario.files.tables.grid import Grid
from lagado.scenario.files.tables.links import likely_header

_ROWS_READ = 200
_ROWS_SHOWN = 6


@dataclass(frozen=True)
class Preview:
    sheet: str | None
    columns: list[str | int]  # as the `columns` key takes them: a heading, or else a position from 1
    rows: list[list[str]]


def preview(name: str, data: bytes) -> list[Preview]:
    """One for each sheet that holds anything, and none if the file is no table."""
    data = unpacked(name, data)
    if is_workbook(name):
        from lagado.scenario.files.tables.workbook import Workbook

        book = Workbook(data)
        return [_top(title, grid) for title in book.titles if (grid := book.grid(title, _ROWS_READ))]
    if name.lower().endswith((".toml", ".soc", ".batch")) or not isinstance(text := graph_or_text(data), str):
        return []
    return [_top(None, read_grid(text))]


def _top(sheet: str | None, grid: Grid) -> Preview:
    header, body = likely_header(grid)
    columns = [
        heading if heading and header.count(heading) == 1 else position
        for heading, position in zip(header, body.positions.tolist(), strict=True)
    ]
    return Preview(sheet, columns, body.cells[:_ROWS_SHOWN].tolist())
