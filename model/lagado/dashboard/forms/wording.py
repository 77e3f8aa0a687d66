"""The library's refusals, which speak of a file's keys, in the words of the page."""

import re
from collections.abc import Mapping

from lagado.dashboard.forms.controls import Control
from lagado.errors import InputError

_TABLE = re.compile(r"(group|agent|link|event) \d+: ")
# What to do to a file or in Python, which nobody can do on the page.
_NOT_FOR_THE_PAGE = re.compile(
    r",? or remove (it|this key|that key)( there)?(?=\.)| [^.]*\[\[\w+\]\][^.]*\.$"
)
_NAMES = {"count": "How many", "share": "How many", "credence": "Her new credence"}


def in_page_words(error: InputError, controls: Mapping[str, Control], typed_in: str = "") -> str:
    """Under the control that was `typed_in`, the message does not begin with that control's name."""
    labels = {key: control.label for key, control in controls.items()} | _NAMES
    message, lead = str(error), ""
    if table := _TABLE.match(message):
        message = message[table.end() :]
        lead = "an event no longer fits: " if table[1] == "event" and typed_in != "event" else ""
    key, _, rest = message.partition(": ")
    if key in labels or key in ("name", "who", "source", "target", "step"):
        own = key not in labels or labels[key] == labels.get(typed_in) or key == typed_in.split(".")[-1]
        message = rest if own else f"{labels[key]}: {rest}"
    # Words in quotes are the user's own. Keys with no underscore are plain English already.
    message = re.sub(
        r"'[^']*'(?!\w)(?<!\w's)|\b[a-z]+_[a-z_]+\b|\b(?<=own )threshold|\b(?<=group's )threshold",
        lambda word: f"“{labels[word[0]]}”" if word[0] in labels else word[0],
        _NOT_FOR_THE_PAGE.sub("", message),
    )
    return lead + message
