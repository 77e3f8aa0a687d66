"""The errors that users see, and help with their wording."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names it and says how to mend it."""


class RunError(RuntimeError):
    """A run had to stop through no fault of its input: the disk filled, or a worker died."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file, table or key in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggestion(word: object, choices: Iterable[str]) -> str:
    """Offer the nearest choice, or list them when none is near."""
    known = list(choices)
    if nearest := get_close_matches(str(word)[:100].lower(), known, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(known[:30])}{', …' if len(known) > 30 else ''}."


def quoted(value: object) -> str:
    """Show a user's value in a message, cut to a readable length."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}…"
