"""Read the columns of a table, or the attributes of a graph, as scenario keys and weights."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from lagado.errors import InputError, quoted
from lagado.scenario.classes import UNUSED_COLUMNS, parameter_parsers
from lagado.scenario.keys import AGENT_KEYS
from lagado.scenario.networks.roster import AGENT_COLUMNS, Column
from lagado.scenario.notes import listed

Cells = Mapping[Any, Sequence[object]]  # each column under its heading, as typed
Parsers = Mapping[str, Callable[[object], Any]]  # by key

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-"}
_WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'’\s]\d{3})+([.,]\d{1,2})?")
_WEIGHTS = ("weight", "weights", "value", "tie", "strength")
_NEAR_MISSES = {
    "trust": "communication_trust or inquiry_trust",
    "credence": "starting_belief",
    "belief": "starting_belief",
    "accuracy": "inquiry_accuracy",
}
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def as_key(heading: object) -> str:
    """A heading as a key is spelt: "Starting Belief" and R's "starting.belief" are starting_belief."""
    return re.sub(r"[\W_]+", "_", str(heading).lower()).strip("_")


def visibly(name: str) -> str:
    """A name without what cannot be seen: which kind of space it has, and how its accents are encoded."""
    return unicodedata.normalize("NFC", name.replace("\xa0", " "))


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


def is_weight(heading: object) -> bool:
    return as_key(heading) in _WEIGHTS or as_key(heading).endswith(("_weight", "_tie"))


def weight_among(headings: Iterable[str]) -> str | None:
    """The heading of the weights. Of several such as advice_tie and friend_tie, none is."""
    found = {as_key(heading): heading for heading in headings if is_weight(heading)}
    plain = [found[key] for key in _WEIGHTS if key in found]
    return plain[0] if plain else found.popitem()[1] if len(found) == 1 else None


def is_export(headings: Iterable[object]) -> bool:
    """Whether these are the columns of a society's own table of agents or links, which holds results too."""
    return {"trust", "reports"} <= set(headings)


def parse_weight(cell: object) -> float | None:
    """A weight that changes over time, as a tuple or in Gephi's <[start, end, weight]; …>, is its largest."""
    if (
        isinstance(cell, str)
        and cell.startswith("<")
        and (spells := re.findall(r", *+([^,\])]++)[\])]", cell))
    ):
        cell = tuple(spells)
    if isinstance(cell, tuple) and cell:
        return max((parse_weight(part) or 0 for part in cell), key=abs)
    if is_missing(cell):
        return None
    if (number := number_in(cell)) is None:
        raise InputError(f"expected a number, with 0 for no tie, but got {quoted(cell)}.")
    return number


def agent_keys() -> Parsers:
    """What a column can set for an agent. It grows as classes declare parameters."""
    unused = UNUSED_COLUMNS.get()
    return AGENT_COLUMNS | {name: parse for name, parse in parameter_parsers().items() if name not in unused}


def key_columns(cells: Cells, parsers: Parsers, place: Callable[[int], str]) -> dict[str, Column]:
    """Parse the columns that are headed like a key. A near miss is refused, lest it be ignored."""
    keys = {as_key(key): key for key in parsers}
    columns: dict[str, Column] = {}
    for heading, column in cells.items():
        key = keys.get(as_key(heading), as_key(heading))
        if key in columns:
            raise InputError(f"two columns give {key}. Remove one of them.")
        if key in parsers:
            parse = _parse_label if key == "group" else partial(_parse_value, parsers[key])
            columns[key] = Column.parse(key, column, parse, place)
        elif key in AGENT_KEYS:
            raise InputError(f"{key} belongs to an agent, not to a link. Put it in an agent_table.")
        elif not is_export(cells) and (near := _near_miss(key)):
            raise InputError(f"there is no key {quoted(heading)}. Rename it, to {near} if you mean that.")
    return {key: column for key, column in columns.items() if column.values}


def _near_miss(key: str) -> str | None:
    return _NEAR_MISSES.get(key) or next(iter(get_close_matches(key[:100], AGENT_KEYS, cutoff=0.9)), None)


def ignored(cells: Cells, used: Iterable[object], whose: str = "") -> list[str]:
    known = set(map(as_key, used))
    others = [str(heading) for heading in cells if as_key(heading) not in known]
    return [f"ignored {whose}{listed(others, most=12)}"] if others else []


def _parse_label(cell: object) -> str | None:
    return None if is_missing(cell) else str(cell)


def _parse_value(parse: Callable[[object], Any], cell: object) -> Any:
    if is_missing(cell):
        return None
    number = number_in(cell) if isinstance(cell, str) else None
    return parse(cell if number is None else number)
