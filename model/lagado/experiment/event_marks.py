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
_MOST_LINES = 20  # An event that happens more often gets a line the first time, and then a tick on the axis.


class EventMarks:
    def __init__(self, events: pd.DataFrame | None) -> None:
        self._events = events
        self._letters: dict[str, str] = {}

    def draw(self, axes: Axes, series: Sequence[tuple[pd.DataFrame, Any]]) -> None:
        """Each series is its rows and its colour. A step at which only one has events takes its colour."""
        if self._events is None:
            return
        colours: dict[int, list[Any]] = defaultdict(list)
        steps_of: dict[str, set[int]] = defaultdict(set)
        for rows, colour in series:
            events = self._events[self._events["cell"].isin(rows["cell"])].sort_values("step", kind="stable")
            for step in events["step"].unique().tolist():
                colours[step].append(colour)
            for event, steps in events.groupby("event", sort=False)["step"]:
                steps_of[str(event)].update(steps.tolist())
        inks = {
            step: _GREY if others or len(series) == 1 else ink for step, (ink, *others) in colours.items()
        }
        letters: dict[int, set[str]] = defaultdict(set)
        for event, its_steps in steps_of.items():
            for step in its_steps if len(its_steps) <= _MOST_LINES else [min(its_steps)]:
                letters[step].add(self._letter(event))
        if ticks := [step for step in inks if step not in letters]:
            across = axes.get_xaxis_transform()
            axes.vlines(ticks, 0, 0.02, [inks[step] for step in ticks], linewidth=0.8, transform=across)
        for step in letters:
            ink = inks[step]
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

    def key(self, width: int) -> list[str]:
        return [
            line
            for event, letter in self._letters.items()
            for line in textwrap.wrap(f"{letter}: {event}", width, max_lines=2, subsequent_indent="    ")
        ]

    def explain(self, figure: Figure) -> None:
        if lines := self.key(int(12 * figure.get_figwidth())):
            figure.set_figheight(figure.get_figheight() + 0.15 * len(lines))
            figure.supxlabel("\n".join(lines), x=0.02, ha="left", size="small", color=_GREY)

    def explain_under(self, axes: Axes) -> None:
        """The rest of the figure is the user's."""
        if lines := self.key(int(14 * axes.bbox.width / axes.figure.dpi)):
            corner = (axes, axes.xaxis.label)
            axes.annotate(
                "\n".join(lines),
                (0, 0),
                (0, -4),
                corner,
                "offset points",
                va="top",
                size="small",
                color=_GREY,
            )
