"""Charts of any run's credences: now, over time, and summed up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, logit

from lagado.dashboard.charts.palette import AGAINST, CREDENCE, FOR, INK, NEUTRAL
from lagado.dashboard.charts.svg import LARGEST, Axis, Drawing, Key, Plot, Size, shortened, text_width, tip
from lagado.dashboard.runs import Run
from lagado.rules.state import Array

FEW = 6  # So many lines can each carry a name.
MANY = 150  # With more agents than this, marks are merged and lose their tooltips.
_BINS = 20
_MOST_POINTS = 16_000
_HALVES = np.array([f"{half / 2:g}" for half in range(2 * LARGEST)], object)


@dataclass(frozen=True)
class Scale:
    """How credences are laid along an axis, and the words for the two claims and those who weigh them."""

    axis: Axis
    log: bool
    claims: tuple[str, str]
    noun: str
    shared: bool = False  # by two runs side by side

    @classmethod
    def fitting(cls, histories: Sequence[Array], log: bool, claims: tuple[str, str], noun: str) -> "Scale":
        shared = len(histories) > 1
        if not log:
            return cls(Axis.spanning(f"Credence in {claims[1]}", 0, 1, 4), log, claims, noun, shared)
        most = max(np.abs(past).max(initial=1, where=np.isfinite(past)) for past in histories)
        reach = Axis.covering("", 0, float(np.ceil(most)), 3, whole=True).high
        return cls(Axis.spanning(f"Log-odds on {claims[1]}", -reach, reach, 4), log, claims, noun, shared)

    def values(self, log_odds: Any) -> Any:
        return log_odds if self.log else expit(log_odds)

    @property
    def key(self) -> Key:
        return Key(f"sure of {self.claims[0]}", CREDENCE, f"sure of {self.claims[1]}")


def step_axis(length: int, size: Size) -> Axis:
    return Axis.spanning("Step", 0, length, min(6, size[0] // 70), whole=True)


def _limit_key(limit: float) -> list[Key]:
    return [] if np.isnan(limit) else [Key(f"limit {limit:.2f}", INK, dashed=True)]


def histogram(
    size: Size, log_odds: Array, scale: Scale, selected: int | None, limit: float = np.nan
) -> Drawing:
    against, favour = scale.claims
    legend = [
        Key(f"{np.sum(log_odds < 0)} for {against}", AGAINST),
        Key(f"{np.sum(log_odds > 0)} for {favour}", FOR),
    ]
    plot = Plot(size, "Credences now", legend + _limit_key(limit))
    counts = np.bincount(
        np.minimum(scale.axis.share(scale.values(log_odds)) * _BINS, _BINS - 1).astype(int), None, _BINS
    )
    # The axis changes seldom, so that the bars are seen to grow.
    top = len(log_odds) / (2 if 2 * counts.max() <= len(log_odds) and not scale.shared else 1)
    plot.axes(
        scale.axis,
        Axis.spanning(scale.noun.capitalize() + "s", 0, np.ceil(top), 5 if size[1] > 180 else 2, whole=True),
    )
    edges = np.linspace(scale.axis.low, scale.axis.high, _BINS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    colours, width = CREDENCE(expit(middles) if scale.log else middles), (plot.right - plot.left) / _BINS
    for at in np.flatnonzero(counts):
        y = plot.y(counts[at])
        hint = f"{counts[at]} from {edges[at]:.4g} to {edges[at + 1]:.4g}"
        plot.box(plot.x(edges[at]) + 0.5, y, width - 1, plot.bottom - y, colours[at], hint=hint)
    if not np.isnan(limit):
        x = plot.x(scale.values(logit(limit)))
        plot.line(x, plot.top, x, plot.bottom, INK, 1.5, dashed=True)
    if selected is not None:
        plot.ring(plot.x(scale.values(log_odds[selected])), plot.bottom, 4)
    return plot.drawing()


def lines(
    size: Size, run: Run, step: int, scale: Scale, selected: int | None, limit: float = np.nan
) -> Drawing:
    count = len(run.names)
    plot = Plot(size, f"Each {scale.noun}'s credence", [scale.key, *_limit_key(limit)])
    names = [shortened(name) for name in run.names] if 1 < count <= FEW else []
    plot.axes(step_axis(run.length, size), scale.axis, room=8 + text_width(*names))
    xs, ys = plot.x(np.arange(step + 1)), plot.y(scale.values(run.log_odds[: step + 1].T))
    colours = CREDENCE(expit(run.log_odds[step]))
    if step:
        _add_lines(plot, xs, ys, colours, run.names)
    if not np.isnan(limit):
        y = plot.y(scale.values(logit(limit)))
        plot.line(plot.left, y, plot.right, y, INK, 1.5, dashed=True)
    if count <= MANY or step == 0:
        for agent, colour in enumerate(colours):
            plot.dot(
                xs[-1],
                ys[agent, -1],
                5 if count <= FEW else 3,
                colour,
                f'data-agent="{agent}"',
                run.names[agent],
            )
    if selected is not None:
        if count > FEW:
            plot.curve(xs, ys[selected], INK, 2)
        plot.ring(xs[-1], ys[selected, -1], 6)
    for name, y in zip(names, spread_out(ys[:, -1], plot.bottom), strict=False):
        plot.text(xs[-1] + 10, y + 4, name, fill=INK)
    return plot.drawing()


def _corners(halves: Array) -> Array:
    """Which points to draw: none along a level stretch, and if that leaves too many, only every so many."""
    kept = np.ones(halves.shape, bool)
    kept[:, 1:-1] = (halves[:, 1:-1] != halves[:, :-2]) | (halves[:, 1:-1] != halves[:, 2:])
    if (stride := 1 + kept.sum() // _MOST_POINTS) > 1:
        kept[:, 1:-1] = np.arange(1, halves.shape[1] - 1) % stride == 0
    return kept


def _add_lines(plot: Plot, xs: Array, ys: Array, colours: list[str], names: list[str]) -> None:
    """The busiest loop on the page, so the numbers are looked up as text and not formatted."""
    halves = np.rint(2 * ys).astype(int)
    agents, steps = np.nonzero(_corners(halves))
    across = np.array([f"{'L' if step else 'M'}{x:.1f} " for step, x in enumerate(xs.tolist())], object)
    words = (across[steps] + _HALVES[halves[agents, steps]]).tolist()
    paths = [
        "".join(words[a:b]) for a, b in pairwise(np.searchsorted(agents, range(len(names) + 1)).tolist())
    ]
    width, opacity = (2.5, 1) if len(names) <= FEW else (1, 0.75 if len(names) <= MANY else 0.4)
    plot.add(f'<g fill="none" stroke-linejoin="bevel" stroke-width="{width}" stroke-opacity="{opacity}">')
    if len(names) <= MANY:
        for agent, (path, colour) in enumerate(zip(paths, colours, strict=True)):
            plot.add(f'<path d="{path}" stroke="{colour}" data-agent="{agent}">{tip(names[agent])}</path>')
    else:
        for shade in dict.fromkeys(colours):
            merged = "".join(path for path, colour in zip(paths, colours, strict=True) if colour == shade)
            plot.add(f'<path d="{merged}" stroke="{shade}"/>')
    plot.add("</g>")


def spread_out(ys: Array, floor: float) -> Array:
    """Heights for labels, as near to these as they can be without overlapping."""
    order = np.argsort(ys, kind="stable")
    gaps = 13 * np.arange(len(ys))
    placed = np.empty(len(ys))
    placed[order] = np.minimum(np.maximum.accumulate(ys[order] - gaps), floor - 8 - gaps[-1]) + gaps
    return placed


def measures(size: Size, run: Run, step: int) -> Drawing:
    curves = [
        (label, colour, run.series(name, step))
        for name, label, colour in (
            ("polarization", "polarization", INK),
            ("mean_credence", "mean credence", "#56B4E9"),
        )
    ]
    legend = [Key(f"{label} {values[-1]:.2f}", colour) for label, colour, values in curves]
    plot = Plot(size, "Polarization and mean credence", legend)
    plot.axes(step_axis(run.length, size), Axis.spanning("Value", 0, 1, 4))
    plot.line(plot.left, plot.y(0.5), plot.right, plot.y(0.5), NEUTRAL, dashed=True)
    for _, colour, values in reversed(curves):
        plot.curve(plot.x(np.arange(step + 1)), plot.y(values), colour)
        plot.dot(plot.x(step), plot.y(values[-1]), 4, colour)
    return plot.drawing()
