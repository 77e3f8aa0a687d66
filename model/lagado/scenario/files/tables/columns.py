"""The `columns` key: which columns of a table hold the links."""

from collections.abc import Mapping

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.classes import link_parsers

Columns = tuple[tuple[str, str | int], ...]  # each role, with a heading or a position from 1


def parse_columns(value: object) -> Columns:
    if not isinstance(value, Mapping):
        raise InputError(f'expected a table such as {{source = "caller", target = 2}}, not {quoted(value)}.')
    columns, roles = [], ("source", "target", "weight", *link_parsers())
    value = {str(role).lower(): given for role, given in value.items()}
    for role, given in value.items():
        if role not in roles:
            raise InputError(f"there is no key {quoted(role)}. {suggestion(role, roles)}")
        for column in given if role == "target" and isinstance(given, list | tuple) and given else [given]:
            if not (type(column) is int and column > 0) and not (isinstance(column, str) and column):
                raise InputError(f"{role}: expected a heading or a position from 1, not {quoted(column)}.")
            columns.append((role, column))
    if ("source" in value) != ("target" in value):
        raise InputError("give both source and target, or neither.")
    return tuple(columns)
