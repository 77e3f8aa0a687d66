"""From text to a grid of cells: find the separator, and set comments, titles and empty rows aside."""

from __future__ import annotations

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.cells import is_missing, number_in
from lagado.scenario.notes import listed
from lagado.spreadsheet import unguarded

Texts = NDArray[np.object_]

TITLE_ROWS = 10
_SAMPLE_ROWS = 60
_COMMENT = re.compile(r"^ *[#%].*", re.MULTILINE)


@dataclass(frozen=True)
class Grid:
    cells: Texts  # stripped, and "" where empty; no row or column is wholly empty
    lines: NDArray[np.intp]  # each row's line in the file
    comments: list[str]
    separator: str
    has_quotes: bool
    title: bool = False  # whether rows were skipped at the top

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def rows(self, which: slice | NDArray[np.bool_]) -> Grid:
        return replace(self, cells=self.cells[which], lines=self.lines[which])

    def from_row(self, row: int) -> Grid:
        """Skip the rows of a title, and any columns that only it used."""
        if row == 0:
            return self
        cells = self.cells[row:]
        return replace(self, cells=cells[:, (cells != "").any(axis=0)], lines=self.lines[row:], title=True)

    def find_row(self, test: Callable[[Sequence[str]], object]) -> int | None:
        return next((row for row, cells in enumerate(self.cells[: TITLE_ROWS + 1]) if test(cells)), None)

    @property
    def remarks(self) -> list[str]:
        return [f"skipped the title above line {self.lines[0]}"] if self.title else []

    def check_comments(self) -> list[str]:
        """A row that starts with a name such as #ai must not vanish as a comment."""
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
        return [f"skipped {listed(like_rows)} as comments"] if like_rows else []

    def headed(self) -> tuple[list[str], Grid]:
        """The first row as headings, and the rows below it, without R's or pandas' row numbers."""
        header, body = list(self.cells[0]), self.rows(slice(1, None))
        body = body.rows((body.cells != self.cells[0]).any(axis=1))  # files joined end to end repeat it
        first = body.cells[:, 0]
        if header[-1] == "" and len(first) and (body.cells[:, -1] != "").all() and is_row_numbers(first):
            # R's write.table gives the row names no cell in the header.
            if not self.has_quotes and are_numbers(body.cells[:, 1]):
                raise InputError(
                    f"{self.place(0)}: the header has one cell fewer than the rows, so either the first "
                    "column or the last has no heading. Add it."
                )
            header = ["", *header[:-1]]
        elif header[-1] == "":
            row = int((body.cells[:, -1] != "").argmax())
            raise InputError(
                f"{body.place(row)} has more cells than the header. Give each column a heading, "
                "and put quotes round a cell that holds the separator."
            )
        if twice := [name for name, uses in pd.Series(header).value_counts().items() if name and uses > 1]:
            raise InputError(f"{self.place(0)}: two columns are headed {quoted(twice[0])}. Rename one.")
        return header, body


def read_grid(text: str) -> Grid:
    if (count := text.count("\n")) > limits.LINKS + _SAMPLE_ROWS:
        raise InputError(f"it has {count:,} lines, and the limit is {limits.LINKS:,} links.")
    comments = _COMMENT.findall(text) if "#" in text or "%" in text else []
    body = _COMMENT.sub("", text) if comments else text
    sample = [line[0] for line in itertools.islice(re.finditer(r"^.*\S.*", body, re.MULTILINE), _SAMPLE_ROWS)]
    if not sample:
        raise InputError("it is empty, but for any comments.")
    separator = _separator(sample)
    if "#" in body:
        ending = r"[ \t]#++[^#\"\n]*+$" if separator == " " else rf" # [^#\"\n{separator}]*+$"
        body = re.sub(ending, "", body, flags=re.MULTILINE)
    width = max(len(split(line, separator)) for line in sample)
    if width > limits.TABLE_COLUMNS or width * count > limits.TABLE_CELLS:
        raise InputError(
            f"it is past the limit of {limits.TABLE_COLUMNS:,} columns or {limits.TABLE_CELLS:,} cells "
            "for a table. Give the network as a list of links."
        )
    cells = _cells(body, separator, width)
    filled = cells != ""
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise InputError("all its cells are empty.")
    return Grid(cells[np.ix_(rows, filled.any(axis=0))], rows + 1, comments, separator, '"' in sample[-1])


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if separator == " ":
        line = " ".join(line.split())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        raise InputError(f"the line that starts {quoted(line)} has too long a cell.") from None


def _separator(sample: list[str]) -> str:
    """The mark that splits most lines, or else white space. Commas come last, since they may be decimal."""
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    lines = {mark: sum(mark in line.rstrip(" ") for line in unquoted) for mark in "\t;|,"}
    best = max(lines, key=lines.__getitem__)
    if best == "\t" and any("\t" not in line.strip() and " " in line.strip() for line in unquoted[-3:]):
        return " "  # tabs and spaces are mixed
    ends_split = all(best in line for line in unquoted[-2:])
    return best if 2 * lines[best] > len(sample) or ends_split else " "


def _cells(text: str, separator: str, width: int) -> Texts:
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise InputError(
                f"line {found[2]} has {found[3]} cells, but those above have {found[1]}. "
                "Put quotes round a name that holds the separator."
            ) from None
        raise InputError('a quote (") is opened and never closed. Close or remove it.') from None
    codes, texts = pd.factorize(frame.to_numpy().ravel())
    for cell in texts:
        if "\n" in cell and separator in cell and cell.count(separator) >= (width - 1) * cell.count("\n") > 0:
            raise InputError(f'the cell {quoted(cell)} seems to hold whole rows. Check its quotes (").')
    # Cells that differ invisibly, by a no-break space or how an accent is encoded, take the first spelling.
    spellings: dict[str, str] = {}
    tidy = [
        spellings.setdefault(unicodedata.normalize("NFC", cell.replace("\xa0", " ")), cell)
        for cell in (unguarded(cell.strip()) for cell in texts)
    ]
    return np.array(tidy, object)[codes].reshape(frame.shape)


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
