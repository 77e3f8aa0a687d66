"""A control: a label, a line of help and some ready values for one key."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from lagado.dashboard.charts import sparks
from lagado.dashboard.charts.densities import preview
from lagado.errors import InputError, quoted

Takes = Literal["whole", "number", "shape", "notation", "choice", "tables"]

SHARE = (0, 1, 0.01)  # as a slider
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class SweepPreset:
    """Each of the `values` takes the place of the x in `pattern`."""

    values: str = ""  # With none, the control cannot be swept.
    pattern: str = "x"
    label: str = ""


@dataclass(frozen=True)
class Control:
    key: str  # For a key of a table, such as the first group's threshold, it is "group.0.threshold".
    label: str
    help: str
    takes: Takes
    choices: Mapping[str, str] = field(default_factory=dict)  # values, by their labels
    slider: tuple[float, float, float] | None = None  # least, most and step
    basic: bool = False
    sweep: SweepPreset = SweepPreset()

    @property
    def sweep_label(self) -> str:
        return self.sweep.label or self.label

    def shown(self, text: str) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("key", "label", "help", "takes", "slider", "basic")},
            "choices": list(self.choices.items()),
            "text": text,
            "preview": sparks.preview(masses)
            if self.takes == "shape" and text and (masses := preview(text)).any()
            else "",
        }

    def in_words(self, text: str) -> str:
        """A value's label, if it is among the choices."""
        return next((label for label, value in self.choices.items() if value == text), text)

    def read(self, text: str) -> float | str:
        """What was typed, as a scenario file would hold it. It takes labels and percentages as shown."""
        text = text.strip().replace("−", "-")
        text = next((value for label, value in self.choices.items() if label.lower() == text.lower()), text)
        if not text:
            raise InputError("it is empty. Type a value.")
        if self.takes == "choice" or self.key == "network":
            return text
        if self.takes != "whole" and (percent := re.fullmatch(r"(-?(?:\d{1,9}\.?\d*|\.\d+)) ?%", text)):
            if self.takes != "notation" and not 0 <= float(percent[1]) <= 100:
                raise InputError(f"must be from 0% to 100%, but is {text}.")
            return round(float(percent[1]) / 100, 12)
        if self.takes == "whole":
            return whole_number(text) if "(" not in text or self.key != "agents" else text
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
        if self.takes == "number" or re.fullmatch(r"\d*,\d+%?", text):
            raise InputError(f"expected a number such as 0.25, with a decimal point, but got {quoted(text)}.")
        return text


def whole_number(text: str) -> int:
    if not (re.fullmatch(r"\d{1,30}", text) or (len(text) < 40 and THOUSANDS.fullmatch(text))):
        raise InputError(f"expected a whole number such as 20 or 1,000, but got {quoted(text)}.")
    return int(text.replace(",", ""))


def by_key(*controls: Control) -> dict[str, Control]:
    return {control.key: control for control in controls}


LUCK_CONTROLS = (
    Control("seed", "Seed", "The same seed and trial give the same run, anywhere.", "whole"),
    Control("trial", "Trial", "Which of the seed's runs this is, counted from 0.", "whole"),
)
