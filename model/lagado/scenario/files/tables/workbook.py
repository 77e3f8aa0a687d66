"""A workbook's sheets as grids, and which of them to read."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import openpyxl
from openpyxl.utils.escape import unescape

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.files.disk import check_bytes
from lagado.scenario.files.tables.columns import UnclearColumns
from lagado.scenario.files.tables.grid import BareFormula, Grid, check_shape, grid_of, tidied
from lagado.scenario.notes import listed

_NO_VALUE = (
    "the formula in {} of the sheet {} has no stored value. "
    "Open the workbook in a spreadsheet, recalculate it, and save it."
)


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._data = data
        with _opening():
            check_bytes(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
            self._values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            self.titles = [sheet.title for sheet in self._values if sheet.sheet_state == "visible"]

    def chosen(
        self, title: str | None, fits: Callable[[Grid], bool], advice: Callable[[str], str]
    ) -> tuple[str, Grid]:
        """The sheet with that title; else the first, if it fits or none does; else the only one that fits."""
        if title is not None and title not in self.titles:
            raise UnclearColumns(f"it has no sheet {quoted(title)}. {suggestion(title, self.titles)}")
        fitting: dict[str, Grid] = {}
        first: dict[str, Grid] = {}
        titles = self.titles if title is None else [title]
        for each in titles:
            if (grid := self.grid(each)) is None:
                for formula in self._bare_formulas(each):  # It only seems empty.
                    raise InputError(formula.fault)
                continue
            first = first or {each: grid}
            if len(titles) == 1 or fits(grid):
                fitting[each] = grid
                if each in first:
                    break
        if len(fitting) > 1:
            raise UnclearColumns(
                f"any of the sheets {listed(list(fitting))} could be meant.", advice(next(iter(fitting)))
            )
        if not first:
            raise InputError("all its cells are empty.")
        title, grid = (fitting or first).popitem()
        return title, replace(grid, bare_formulas=self._bare_formulas(title))

    def called(self, name: str, title: str) -> str:
        if len(self.titles) == 1:
            return name
        which = "the first" if title == self.titles[0] else "one"
        return f"{name} (only {quoted(title)}, {which} of {len(self.titles)} sheets)"

    def grid(self, title: str, most_rows: int | None = None) -> Grid | None:
        """None if the sheet is empty. A cell is never split, whatever it holds."""
        rows, comments, width = [], [], 0
        with _opening():
            for cells in islice(_rows(self._values[title]), most_rows):
                row = ["" if cell.value is None else unescape(str(cell.value)) for cell in cells]
                while row and not row[-1]:
                    row.pop()
                if len(row) == 1 and re.match(r" *[#%]", row[0]):
                    comments.append(row.pop())
                rows.append(row)
                check_shape(len(rows), width := max(width, len(row)))
        texts = np.array([row + [""] * (width - len(row)) for row in rows], object)
        if not any(text.strip() for text in texts.flat):
            return None
        shown = [quoted(", ".join(row)) for row in islice(filter(None, rows), 3)]
        start = f"The sheet {quoted(title)} starts {' / '.join(shown)}."
        return grid_of(tidied(texts), comments, "\t", True, start, row_word="row")

    def _bare_formulas(self, title: str) -> list[BareFormula]:
        """A program that writes formulas does not work them out. It stores no value, or else 0."""
        with _opening():
            archive = zipfile.ZipFile(io.BytesIO(self._data))
            parts = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
            if not any(re.search(rb"<(\w+:)?f[ >/]", part) for part in parts):
                return []
            unworked = (None, 0) if any(b'fullCalcOnLoad="1"' in part for part in parts) else (None,)
            formulas = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True)[title]
            return [
                BareFormula(cell.row, cell.column, _NO_VALUE.format(cell.coordinate, quoted(title)))
                for written, stored in zip(_rows(formulas), _rows(self._values[title]), strict=True)
                for cell, result in zip(written, stored, strict=True)
                if cell.data_type == "f" and result.data_type == "n" and result.value in unworked
            ]


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the rows short.
    return sheet.iter_rows()


@contextmanager
def _opening() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of styles that it drops
            yield
    except InputError:
        raise
    except Exception:  # openpyxl has no one error for a damaged file.
        raise InputError("it cannot be opened as a workbook. Save it again, with no password.") from None
