"""Events on a time course: a dotted line with a letter at each, and a key under the figure."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_GREY = "0.35"
_LETTERS = ascii_uppercase[:12]  # Later kinds of event get a line alone.


class EventMarks:
    def __init__(self, events: pd.DataFrame | None) -> None:
        self._events = events
        self._letters: dict[str, str] = {}

    def draw(self, axes: Axes, series: Sequence[tuple[pd.DataFrame, Any]]) -> None:
        """Each series is its rows and its colour. A step at which only one has events takes its colour."""
        if self._events is None:
            return
        colours: dict[int, list[Any]] = defaultdict(list)
        letters: dict[int, set[str]] = defaultdict(set)
        for rows, colour in series:
            for step, events in self._events[self._events["cell"].isin(rows["cell"])].groupby("step"):
                colours[step].append(colour)
                letters[step].update(map(self._letter, events["event"]))
        for step, (colour, *others) in colours.items():
            ink = _GREY if others or len(series) == 1 else colour
            axes.axvline(step, color=ink, linestyle=":", linewidth=1.2, zorder=1)
            axes.annotate(
                "\n".join(sorted(letters[step] - {""})),
                (step, 1),
                (2, 0),
                axes.get_xaxis_transform(),
                "offset points",
                va="top",
                color=ink,
                size="small",
            )

    def _letter(self, event: str) -> str:
        if event not in self._letters and len(self._letters) < len(_LETTERS):
            self._letters[event] = _LETTERS[len(self._letters)]
        return self._letters.get(event, "")

    def explain(self, figure: Figure) -> None:
        width = int(12 * figure.get_figwidth())
        lines = [
            line
            for event, letter in self._letters.items()
            for line in textwrap.wrap(f"{letter}: {event}", width, max_lines=2, subsequent_indent="    ")
        ]
        if lines:
            figure.set_figheight(figure.get_figheight() + 0.15 * len(lines))
            figure.supxlabel("\n".join(lines), x=0.02, ha="left", size="small", color=_GREY)
