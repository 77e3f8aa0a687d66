"""The library's refusals, which speak of a file's keys, in the words of the page."""

import re
from collections.abc import Mapping, Sequence

from lagado.dashboard.forms.controls import Control
from lagado.errors import InputError

# Where the fault is: a cell of a sweep, a table, and a key.
_PLACE = re.compile(
    r"(?:in the sweep, with \w+ = (?P<cell>.+?): )?"
    r"(?:(?P<table>group|agent|link|event)(?: (?P<number>\d+))?: )?"
    r"(?:(?P<key>\w+): )?"
)
# What can be done only to a file.
_FOR_FILES = {
    r",? or remove (it|this key)( there)?(?=\.)": "",
    r"Remove it, or choose": "Choose",
    r", or make one file of both with `lagado convert`| A file with no ending .*": "",
    r"a file, a graph or \[\[agent\]\] tables\. Give one": "upload or draw one",
    r"Lower a count or share": "Lower How many",
    r"no link runs from its source to its target\. .*": "there is no such link.",
    r"it does nothing, since those links are all there\. .*": "that link is there already.",
}
# A key, or a choice in double quotes. Users' words are in single quotes, and a list gives what to type.
_KEY = re.compile(r"(?<!\w)'[^']*'|Choose from: .*|\"\w+\"|\b[a-z]+_[a-z_]+\b|(?<=own )threshold")


def first_sentence(message: str) -> str:
    """What is wrong, without the advice."""
    return message.split(". ")[0].rstrip(".") + "."


def in_page_words(
    error: InputError, controls: Mapping[str, Control], typed_in: str = "", events: Sequence[str] = ()
) -> str:
    """Under the control that was `typed_in`, the message does not begin with that control's name.

    `events` has the words of those that are listed on the page, each with its ×.
    """
    labels = {key: control.label for key, control in controls.items() if control.takes != "tables"}
    menus = (control.choices for control in controls.values() if control.takes == "choice")
    labels |= {f'"{value}"': label for menu in menus for label, value in menu.items() if value != "none"}
    place = _PLACE.match(str(error))
    assert place  # Each part is optional.
    message, key = str(error)[place.end() :], place["key"]
    for advice, instead in _FOR_FILES.items():
        message = re.sub(advice, instead, message)
    message = _KEY.sub(lambda word: f"“{labels[word[0]]}”" if word[0] in labels else word[0], message)
    if place["table"] == "event" and 0 < (number := int(place["number"] or 0)) <= len(events):
        message = f"the event “{events[number - 1]}” does not fit: {first_sentence(message)}"
        message += "" if place["cell"] else " Remove it with its ×."
    elif place["table"] != "event" and key in labels and key != typed_in.split(".")[-1]:
        message = f"{labels[key]}: {message}"
    return f"with {place['cell']}, {message}" if place["cell"] else message
