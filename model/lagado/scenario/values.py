"""Read the values that are not notation, and write any value back."""

import numbers
from collections.abc import Callable
from typing import Any

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.notation.distributions import Distribution


def one_of(choices: tuple[str, ...]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if isinstance(value, str) and (word := value.strip().lower()) in choices:
            return word
        raise InputError(f"there is no setting {quoted(value)}. {suggestion(value, choices)}")

    return parse


def parse_class(value: object) -> str | type:
    """A class or its name. A name never imports anything, so a scenario file cannot run code."""
    if isinstance(value, type) or (isinstance(value, str) and value.isidentifier()):
        return value
    raise InputError(
        f'expected a subclass of Inquirer or its name, such as "RandomSpeaker", not {quoted(value)}.'
    )


def parse_name(value: object) -> str:
    if isinstance(value, str | numbers.Integral) and not isinstance(value, bool) and str(value).strip():
        return str(value)
    raise InputError(f'expected a name such as "Ada", but got {quoted(value)}.')


def as_typed(value: Any) -> Any:
    """A parsed value as a scenario file would give it."""
    if isinstance(value, Distribution):
        return value.as_typed
    return value.__name__ if isinstance(value, type) else value
