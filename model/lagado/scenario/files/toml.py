"""Scenario files."""

import re
import tomllib
from typing import Any

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.files.decoding import text_of
from lagado.scenario.schema import ALL_KEYS

# tomllib's time and memory grow as the square of the number of dots in a key.
_WORD = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_DOTTED_KEY = re.compile(rf"(?m)(?:^|[{{,\[])(?:[ \t]*+{_WORD}[ \t]*+\.){{{limits.FILE_DEPTH}}}")


def parse_keys(data: bytes) -> dict[str, Any]:
    """The keys in TOML, unchecked, in whatever letter case they were typed."""
    text = text_of(data)
    if _LONG_DOTTED_KEY.search(text):
        raise InputError(limits.TOO_DEEP)
    try:
        keys = tomllib.loads(text)
    except RecursionError:
        raise InputError(limits.TOO_DEEP) from None
    except ValueError as error:
        raise InputError(_in_plain_words(text, str(error))) from None
    return _lowered(keys, depth=0)


def _in_plain_words(text: str, fault: str) -> str:
    lines = text.rstrip().split("\n")
    where = re.search(r"at line (\d+), column \d+\)$", fault)
    if not where and not fault.endswith("end of document)"):  # Python itself refused the digits.
        return "a number has too many digits. Shorten it."
    number = min(int(where[1]), len(lines)) if where else len(lines)
    line = lines[number - 1].strip()
    return f"line {number} cannot be read: {quoted(line)}. {_hint(line, fault)}"


def _hint(line: str, fault: str) -> str:
    if fault.startswith("Cannot"):
        return "Give each key once. To repeat a table, head each with double brackets."
    if fault.startswith("Unclosed"):
        return "Close the bracket that is open here or above, and put commas between its values."
    for sign, hint in (
        (r"[“”‘’]", 'Use straight quotes (").'),
        (r"\\", "Write a path with / in place of \\."),
        (r"^\[", "A heading is one word in matching brackets, alone on its line, such as [[group]]."),
        (r'^[^"]*+(?:"[^"]*+"[^"]*+)*+"', "Close the quotes."),
        (
            r"=\s*(\d+,\d|\.\d|[\d.]+\s*%)",
            "Write a number with a decimal point, and no commas, such as 0.25.",
        ),
        (r"=\s*(True|False)\b", "Write true and false in small letters."),
        (r"=\s*[A-Za-z]|=\s*[\d.]+\s*\*", 'Words and notation need quotes: "uniform(0, 1)".'),
    ):
        if re.search(sign, line):
            return hint
    return "Write one key = value on each line."


def _lowered(value: Any, depth: int) -> Any:
    if depth > limits.FILE_DEPTH:
        raise InputError(limits.TOO_DEEP)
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
