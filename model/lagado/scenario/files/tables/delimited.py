"""From text to a grid of cells: find the separator, and set comments and empty rows aside."""

import io
import itertools
import re
from functools import partial

import pandas as pd

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.files.tables.grid import Grid, Texts, check_shape, grid_of, split, tidied

_SAMPLE_ROWS = 60
_COMMENT = re.compile(r"^ *[#%].*", re.MULTILINE)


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
    check_shape(count, width)
    start = f"It starts {' / '.join(map(quoted, sample[:3]))}."
    return grid_of(_cells(body, separator, width), comments, separator, '"' in sample[-1], start)


def _separator(sample: list[str]) -> str:
    """The mark that splits most lines, or else white space. Commas come last, since they may be decimal."""
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    lines = {mark: sum(mark in line.rstrip(" ") for line in unquoted) for mark in "\t;|,"}
    best = max(lines, key=lines.__getitem__)
    widths = {len(line.split()) for line in unquoted[1:]}
    if best == "\t" and len(widths) == 1 and any("\t" not in line and " " in line for line in unquoted[1:]):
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
    return tidied(frame.to_numpy(), partial(_refuse_swallowed_rows, separator, width))


def _refuse_swallowed_rows(separator: str, width: int, texts: Texts) -> None:
    for cell in texts:
        if "\n" in cell and separator in cell and cell.count(separator) >= (width - 1) * cell.count("\n") > 0:
            raise InputError(f'the cell {quoted(cell)} seems to hold whole rows. Check its quotes (").')
