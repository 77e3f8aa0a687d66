"""Read the columns of a table, or the attributes of a graph, as scenario keys and weights."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from lagado.errors import InputError, quoted
from lagado.scenario.roster import AGENT_COLUMNS, Column
from lagado.scenario.traits import AGENT_TRAITS

Cells = Mapping[Any, Sequence[object]]  # each column under its heading, as typed

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-"}
_WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'’\s]\d{3})+([.,]\d{1,2})?")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def as_key(heading: object) -> str:
    """A heading as a key is spelt: "Starting Belief" and R's "starting.belief" are starting_belief."""
    return re.sub(r"[\W_]+", "_", str(heading).lower()).strip("_")


def loosely(name: str) -> str:
    """What is left of a name without the slips that make one person two."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def is_missing(cell: object) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in _MISSING
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def number_in(cell: Any) -> float | None:
    """The number that a cell spells, if any.

    1.200 and 1,200 are ambiguous, but harmlessly: both are too large for a chance, and both are a tie.
    """
    try:
        return float(cell)
    except (ValueError, TypeError, OverflowError):
        text = str(cell).strip().lower() if isinstance(cell, str) else ""
    if _WITH_THOUSANDS.fullmatch(text):
        text = re.sub(r"\D(?=\d{3})", "", text)
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return _TRUTH.get(text)


def parse_weight(cell: object) -> float | None:
    if is_missing(cell):
        return None
    if (number := number_in(cell)) is None:
        raise InputError(f"expected a number, with 0 for no tie, but got {quoted(cell)}.")
    return number


def key_columns(cells: Cells, keys: Iterable[str], place: Callable[[int], str]) -> dict[str, Column]:
    """Parse the columns that are headed like one of `keys`. A near miss is refused, lest it be ignored."""
    columns: dict[str, Column] = {}
    for heading, column in cells.items():
        key = as_key(heading)
        if key in columns:
            raise InputError(f"two columns give {key}. Remove one of them.")
        if key in keys:
            parse = _parse_label if key == "group" else partial(_parse_trait, key)
            columns[key] = Column.parse(column, parse, partial(_cell_place, place, key))
        elif key in AGENT_TRAITS:
            raise InputError(f"{key} belongs to an agent, not to a link. Put it in an agent_table.")
        elif near := get_close_matches(key[:100], AGENT_TRAITS, n=1, cutoff=0.9):
            raise InputError(f"there is no key {quoted(heading)}. Rename it, to {near[0]} if you mean that.")
    return {key: column for key, column in columns.items() if column.values}


def _cell_place(place: Callable[[int], str], key: str, row: int) -> str:
    return f"{place(row)}: {key}"


def _parse_label(cell: object) -> str | None:
    return None if is_missing(cell) else str(cell)


def _parse_trait(key: str, cell: object) -> Any:
    if is_missing(cell):
        return None
    number = number_in(cell) if isinstance(cell, str) else None
    return AGENT_COLUMNS[key](cell if number is None else number)
