"""What the charts of one run at one step have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from lagado.arrays import Array
from lagado.dashboard.charts.palette import CREDENCE, EVENT, EVENT_TEXT
from lagado.dashboard.charts.svg import (
    NEWCOMER,
    Axis,
    Plot,
    Swatch,
    group_colour,
    shortened,
)
from lagado.dashboard.permalinks import Places
from lagado.dashboard.runs.run import Run

MANY = 150  # With more agents than this, marks are merged and lose their tooltips.
_EVENT_FONT, _EVENT_LETTER = 11, 5.5  # pixels high, and wide


@dataclass(frozen=True)
class Scale:
    """How credences are laid along an axis, and the words for the two claims and those who weigh them."""

    runs: Sequence[Any]  # that share it
    axis: Axis
    log: bool
    claims: tuple[str, str]
    noun: str

    @classmethod
    def fitting(
        cls, runs: Sequence[Run], step: int, log: bool, claims: tuple[str, str], noun: str
    ) -> "Scale":
        histories = [run.log_odds[: run.play_to(step) + 1] for run in runs]
        if not log:
            return cls(runs, Axis.spanning(f"Credence in {claims[1]}", 0, 1, 4), log, claims, noun)
        most = max(np.abs(past).max(initial=1, where=np.isfinite(past)) for past in histories)
        end = Axis.covering("", 0, float(np.ceil(most)), 3, whole=True).high
        ticks = [(at, f"{at + 0.0:,g}".replace("-", "−")) for at in np.linspace(-end, end, 5).tolist()]
        return cls(runs, Axis(f"Log-odds on {claims[1]}", -end, end, ticks), log, claims, noun)

    @property
    def shared(self) -> bool:
        return len(self.runs) > 1

    def values(self, log_odds: Any) -> Any:
        return log_odds if self.log else expit(log_odds)

    @property
    def swatch(self) -> Swatch:
        return Swatch(self.claims[0], CREDENCE, self.claims[1])


@dataclass(frozen=True)
class Scene:
    run: Any
    step: int
    scale: Scale
    selected: int | None = None
    side: str = ""  # "A" or "B", where there are two
    limit: float = np.nan  # where the credences are heading, if that is known
    places: Places = field(default_factory=dict)  # where agents were put by hand
    event_labels: Mapping[int, str] = field(default_factory=dict)  # by step

    def titled(self, title: str) -> str:
        return f"{self.side}: {title}" if self.side else title

    @property
    def log_odds(self) -> Array:
        return self.run.log_odds[self.step]

    @cached_property
    def present(self) -> Array:
        return self.run.present(self.step)

    @property
    def ringed(self) -> int | None:
        """The agent who is selected, if she is there."""
        return self.selected if self.selected in self.present else None

    @cached_property
    def colours(self) -> list[str]:
        return CREDENCE(np.nan_to_num(expit(self.log_odds), nan=0.5))

    @property
    def group_legend(self) -> list[Swatch]:
        names = self.run.named_groups
        legend = [
            Swatch(shortened(name), group_colour(group), group=group) for group, name in enumerate(names)
        ]
        if newcomers := self.run.newcomers:
            label = shortened(self.run.names[-1]) if len(newcomers) == 1 else "newcomers"
            legend.append(Swatch(label, EVENT, group=NEWCOMER))
        return legend

    def time_axes(self, plot: Plot, vertical: Axis, margin: float = 6) -> None:
        """Steps across, with a line at each event after the set-up."""
        steps = [step for step in self.run.events_by_step if step]
        plot.top += _EVENT_FONT if steps else 0  # for their labels
        plot.axes(Axis.spanning("Step", 0, self.run.length, 6, whole=True), vertical, margin)
        xs = plot.x(np.array(steps)).tolist()
        for x in xs:
            plot.line(x, plot.top, x, plot.bottom, EVENT, 2 if len(xs) < 12 else 0.5, dashed=True)
        free = 0.0  # where the last label ended
        for step, x, next_x in zip(steps, xs, [*xs[1:], np.inf], strict=False):
            letters = min(next_x - x, plot.size[0] - free - 10) / _EVENT_LETTER
            label = shortened(self.event_labels.get(step, ""), int(np.clip(letters, 10, 40)))
            start = min(x, plot.size[0] - 4 - len(label) * _EVENT_LETTER)
            if start >= free:
                plot.text(start, plot.top - 9, label, size=_EVENT_FONT, fill=EVENT_TEXT)
                free = start + len(label) * _EVENT_LETTER

    def add_agents(self, plot: Plot, xs: Array, ys: Array, radius: float, outline: str = "") -> None:
        """A mark for each agent, to click on. Members of groups, and newcomers, have shapes of their own."""
        names, groups, in_none = self.run.names, self.run.groups, len(self.run.named_groups)
        for agent in self.present[np.argsort(-groups[self.present], kind="stable")].tolist():
            mark, hint = f'data-agent="{agent}"', names[agent] if len(names) <= MANY else ""
            if agent in self.run.newcomers:
                plot.marker(xs[agent], ys[agent], max(radius, 5), self.colours[agent], NEWCOMER, mark, hint)
            elif groups[agent] == in_none:
                plot.dot(xs[agent], ys[agent], radius, self.colours[agent], f"{mark} {outline}", hint)
            else:
                plot.marker(xs[agent], ys[agent], radius, self.colours[agent], groups[agent], mark, hint)
