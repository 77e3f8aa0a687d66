"""The cells of a table, and how its title and header are told from its rows."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.networks.cells import as_key, is_missing, number_in, visibly
from lagado.scenario.notes import listed
from lagado.spreadsheet import unguarded

Texts = NDArray[np.object_]

NAME_HEADINGS = ("name", "id", "agent", "node", "label", "vertex")
TITLE_ROWS = 10
_TWO_HEADINGS = {("StartDate", "Start Date"), ("Respondent ID", "")}  # Qualtrics' and SurveyMonkey's


class BareFormula(NamedTuple):
    """A workbook's formula that has no stored value."""

    line: int
    position: int
    fault: str


@dataclass(frozen=True)
class Grid:
    cells: Texts  # stripped, and "" where empty; no row or column is wholly empty
    lines: NDArray[np.intp]  # each row's line in the file
    positions: NDArray[np.intp]  # each column's place in the file, from 1
    comments: list[str]
    separator: str
    has_quotes: bool
    start: str  # a sentence that shows the file's first rows
    row_word: str = "line"
    title_end: int = 0  # the first line below a title that was skipped
    bare_formulas: Sequence[BareFormula] = ()

    def place(self, row: int) -> str:
        return f"{self.row_word} {self.lines[row]}"

    def rows(self, which: slice | NDArray[np.bool_]) -> Grid:
        return replace(self, cells=self.cells[which], lines=self.lines[which])

    def from_row(self, row: int) -> Grid:
        """Skip the rows of a title, and any columns that only it used."""
        if row == 0:
            return self
        used = (self.cells[row:] != "").any(axis=0)
        cells, lines = self.cells[row:, used], self.lines[row:]
        return replace(self, cells=cells, lines=lines, positions=self.positions[used], title_end=lines[0])

    def from_header(self, test: Callable[[Sequence[str]], object]) -> Grid | None:
        """The grid with the row that passes the test on top. SNAP and graph-tool put that in a comment."""
        for row, cells in enumerate(self.cells[: TITLE_ROWS + 1]):
            if test(cells):
                return self.from_row(row)
        body = self.below_title()
        for comment in self.comments[:100]:
            header = split(comment.lstrip("#% \t") or "#", self.separator)
            if len(header) == body.cells.shape[1] and test(header):
                cells, lines = np.vstack([np.array(header, object), body.cells]), np.append(1, body.lines)
                return replace(
                    body, cells=cells, lines=lines, comments=[c for c in self.comments if c != comment]
                )
        return None

    def below_title(self) -> Grid:
        """A title has one cell. Split at spaces, it has words that fit neither the columns nor the names."""
        grid = self.from_row(int(((self.cells[: TITLE_ROWS + 1] != "").sum(axis=1) > 1).argmax()))
        if grid.separator != " " or len(grid.cells) < 3:
            return grid
        words, width = [word for word in grid.cells[0] if word], int((grid.cells[-1] != "").sum())
        if grid.lines[1] > grid.lines[0] + 1:  # an empty line follows
            is_title = len(words) != width and number_in(words[0]) is None
        else:
            is_title = len(words) not in (width, width - 1) and all(number_in(word) is None for word in words)
        is_title = is_title and not any(word in grid.cells[1:] for word in words[:3])
        return grid.from_row(1) if is_title else grid

    def heading(self, header: list[str], column: int) -> str:
        return header[column] or f"column {self.positions[column]}"

    def find_column(self, header: list[str], column: str | int) -> int:
        """The column with this heading, or at this position in the file."""
        if isinstance(column, str):
            return (
                header.index(column) if column in header else list(map(as_key, header)).index(as_key(column))
            )
        if column not in self.positions:
            raise InputError(f"it has nothing in column {quoted(column)}. {self.start}")
        return list(self.positions).index(column)

    def refuse_bare_formulas(self, columns: list[int] | None = None) -> None:
        """In these columns, or in any."""
        positions = None if columns is None else self.positions[columns].tolist()
        for formula in self.bare_formulas:
            if positions is None or formula.position in positions:
                raise InputError(formula.fault)

    def check_skipped(self) -> list[str]:
        """Say what was skipped. A row that starts with a name such as #ai must not pass for a comment."""
        like_rows = [
            comment
            for comment in self.comments
            if re.match(r" *[#%]\w", comment) and len(split(comment, self.separator)) == self.cells.shape[1]
        ]
        if like_rows and self.separator != " ":
            raise InputError(
                f"{quoted(like_rows[0])} could be a comment or a row. "
                "Put a space after the first mark of a comment, or quotes round the name."
            )
        remarks = [f"skipped the title above {self.row_word} {self.title_end}"] if self.title_end else []
        return [*remarks, f"skipped {listed(like_rows)} as comments"] if like_rows else remarks

    @property
    def header_rows(self) -> int:
        """Survey tools put the wording of their questions, and their own ids, below the headings."""
        for row, cells in enumerate(self.cells[:3]):
            if any(cell.startswith('{"ImportId"') for cell in cells):
                return row + 1
        return 1 if _TWO_HEADINGS.isdisjoint(map(tuple, self.cells[:2].T)) else 2

    def split_header(self) -> tuple[list[str], Grid]:
        """The first row as headings, and the rows below the header."""
        for formula in self.bare_formulas:
            if formula.line == self.lines[0]:
                raise InputError(formula.fault)
        header, body = list(self.cells[0]), self.rows(slice(self.header_rows, None))
        if header[0] in body.cells[:, 0]:  # Files joined end to end repeat the header.
            body = body.rows((body.cells != self.cells[0]).any(axis=1))
        first = body.cells[:, 0]
        lacks_one = header[-1] == "" and self.header_rows == 1
        if lacks_one and len(first) and (body.cells[:, -1] != "").all() and is_row_numbers(first):
            # R's write.table gives the row names no cell in the header.
            if not self.has_quotes and are_numbers(body.cells[:, 1]):
                raise InputError(
                    f"{self.place(0)}: the header has one cell fewer than the rows, so either the first "
                    "column or the last has no heading. Add it."
                )
            header = ["", *header[:-1]]
        elif lacks_one:
            row = int((body.cells[:, -1] != "").argmax())
            raise InputError(
                f"{body.place(row)} has more cells than the header. Give each column a heading, "
                "and put quotes round a cell that holds the separator."
            )
        if twice := [name for name, uses in pd.Series(header).value_counts().items() if name and uses > 1]:
            raise InputError(f"{self.place(0)}: two columns are headed {quoted(twice[0])}. Rename one.")
        return header, body


def check_shape(height: int, width: int) -> None:
    if width > limits.TABLE_COLUMNS or width * height > limits.TABLE_CELLS:
        raise InputError(
            f"it is past the limit of {limits.TABLE_COLUMNS:,} columns or {limits.TABLE_CELLS:,} cells "
            "for a table. Give the network as a list of links."
        )


def tidied(cells: Texts, check: Callable[[Texts], None] = lambda texts: None) -> Texts:
    """Stripped, and with the first spelling for all cells that look the same."""
    codes, texts = pd.factorize(cells.ravel())
    check(texts)
    spellings: dict[str, str] = {}
    tidy = [spellings.setdefault(visibly(cell), cell) for cell in (unguarded(cell.strip()) for cell in texts)]
    return np.array(tidy, object)[codes].reshape(cells.shape)


def grid_of(
    cells: Texts, comments: list[str], separator: str, has_quotes: bool, start: str, row_word: str = "line"
) -> Grid:
    filled = cells.astype(bool)
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise InputError("all its cells are empty.")
    cells = cells if filled.all() else cells[np.ix_(rows, columns)]
    return Grid(cells, rows + 1, columns + 1, comments, separator, has_quotes, start, row_word)


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if separator == " ":
        line = " ".join(line.split())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        raise InputError(f"the line that starts {quoted(line)} has too long a cell.") from None


def numbers_in(cells: Texts) -> NDArray[np.float64] | None:
    """The cells as numbers, with NaN for a missing one, or None if any is other text."""
    codes, texts = pd.factorize(cells.ravel())
    numbers = []
    for text in texts:
        if (number := np.nan if is_missing(text) else number_in(text)) is None:
            return None
        numbers.append(number)
    return np.array(numbers, float)[codes].reshape(cells.shape)


def are_numbers(cells: Texts) -> bool:
    """Whether there is a number among the cells, and no other text."""
    numbers = numbers_in(cells)
    return numbers is not None and not np.isnan(numbers).all()


def is_row_numbers(cells: Texts) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
