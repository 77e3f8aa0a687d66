"""The `columns` key: where in a table the links are, and how its cells name agents."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.keys import LINK_KEYS

_ROLES = ("source", "target", "weight", *LINK_KEYS)
_KEYS = (*_ROLES, "sheet", "split", "nobody")


@dataclass(frozen=True)
class ColumnChoice:
    """What is None is told from the table."""

    roles: tuple[tuple[str, str | int], ...] = ()  # each with a heading, or a position from 1
    are_nominations: bool = False
    sheet: str | None = None
    split: str | None = None  # the mark between several names in a cell, or "" if there is none
    nobody: tuple[str, ...] | None = None


UNSAID = ColumnChoice()


class UnclearColumns(InputError):
    """A refusal that choosing the sheet or the columns can mend. The dashboard shows only its cause."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause, self.advice = cause, advice


def parse_columns(value: object) -> ColumnChoice:
    if not isinstance(value, Mapping):
        raise InputError(f'expected a table such as {{source = "caller", target = 2}}, not {quoted(value)}.')
    given = {str(key).lower(): entry for key, entry in value.items()}
    for key in given.keys() - _KEYS:
        raise InputError(f"there is no key {quoted(key)}. {suggestion(key, _KEYS)}")
    if ("source" in given) != ("target" in given):
        raise InputError("give both source and target, or neither.")
    are_nominations = isinstance(given.get("target"), list | tuple) and len(given["target"]) > 0
    roles = tuple(
        (role, _column(role, column))
        for role, entry in given.items()
        if role in _ROLES
        for column in (entry if role == "target" and are_nominations else [entry])
    )
    sheet, split = (parse_text(key, given.get(key)) for key in ("sheet", "split"))
    return ColumnChoice(roles, are_nominations, sheet, split, _codes(given.get("nobody")))


def parse_text(key: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise InputError(f"{key}: expected text in quotes, not {quoted(value)}.")
    return value


def _column(role: str, column: Any) -> str | int:
    if not (type(column) is int and column > 0) and not (isinstance(column, str) and column):
        raise InputError(f"{role}: expected a heading or a position from 1, not {quoted(column)}.")
    return column


def _codes(value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    codes = value if isinstance(value, list | tuple) else [value]
    if not all(type(code) in (int, str) for code in codes):
        raise InputError(f'nobody: expected a list such as [99, "absent"], not {quoted(value)}.')
    return tuple(map(str, codes))
