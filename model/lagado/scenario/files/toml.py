"""Scenario files."""

import re
import tomllib
from typing import Any

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.files.decoding import text_of
from lagado.scenario.files.markup import TOO_DEEP
from lagado.scenario.schema import ALL_KEYS

# tomllib's time and memory grow as the square of the number of dots in a key.
_WORD = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_DOTTED_KEY = re.compile(rf"(?m)(?:^|[{{,\[])(?:[ \t]*+{_WORD}[ \t]*+\.){{{limits.FILE_DEPTH}}}")


def parse_keys(data: bytes) -> dict[str, Any]:
    """The keys in TOML, unchecked, in whatever letter case they were typed."""
    text = text_of(data)
    if _LONG_DOTTED_KEY.search(text):
        raise InputError(TOO_DEEP)
    try:
        keys = tomllib.loads(text)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError as error:
        raise InputError(f"it is not valid TOML: {error}. {_hint(text, str(error))}") from None
    return _lowered(keys, depth=0)


def _hint(text: str, fault: str) -> str:
    where = re.search(r"at line (\d+)", fault)
    line = text.split("\n")[int(where[1]) - 1] if where else text.rstrip().rpartition("\n")[2]
    for sign, hint in (
        (r"[“”‘’]", 'Use straight quotes (").'),
        (r"\\", "Write a path with / in place of \\."),
        (r"=\s*\d+,\d", "Write a number with a decimal point, and no commas."),
        (r"=\s*[A-Za-z]|=\s*[\d.]+\s*\*", 'Words and notation need quotes: "uniform(0, 1)".'),
    ):
        if re.search(sign, line):
            return hint
    return "Give each key once, as key = value."


def _lowered(value: Any, depth: int) -> Any:
    if depth > limits.FILE_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, list):
        return [_lowered(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        name = key.lower() if key.lower() in ALL_KEYS else key  # a sweep's own variables keep their case
        if name in table:
            raise InputError(f"{quoted(name)} is given twice, in different letter case. Remove one.")
        table[name] = _lowered(item, depth + 1)
    return table
