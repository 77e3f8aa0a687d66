"""Charts of any run's credences: now, over time, and summed up."""

from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from lagado.arrays import Array
from lagado.dashboard.charts.palette import AGAINST, CREDENCE, EVENT, FOR, INK, NEUTRAL
from lagado.dashboard.charts.scene import MANY, Scene
from lagado.dashboard.charts.svg import (
    FONT,
    LARGEST,
    Axis,
    Drawing,
    Plot,
    Size,
    Swatch,
    group_colours,
    shortened,
    text_width,
    tip,
)
from lagado.dashboard.formats import decimal_text
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.runs.run import Run
from lagado.dashboard.runs.society import SocietyRun

FEW = 6  # So many lines can each carry a name.
_BINS = 20
_MOST_POINTS = 16_000
_HALVES = np.array([f"{half / 2:g}" for half in range(2 * LARGEST)], object)
_MEAN = "#3d9bd1"


def _limit_legend(limit: float) -> list[Swatch]:
    return [] if np.isnan(limit) else [Swatch(f"limit of reading {decimal_text(limit)}", INK, dashed=True)]


def histogram(size: Size, scene: Scene) -> Drawing:
    scale, log_odds = scene.scale, scene.log_odds[scene.present]
    against, favour = scale.claims
    legend = [
        Swatch(f"{np.sum(log_odds < 0)} for {against}", AGAINST),
        Swatch(f"{np.sum(log_odds > 0)} for {favour}", FOR),
    ]
    plot = Plot(size, scene.titled("Credences now"), legend, scale.shared)
    counts = np.bincount(
        np.minimum(scale.axis.share(scale.values(log_odds)) * _BINS, _BINS - 1).astype(int), None, _BINS
    )
    # The axis changes seldom, so that the bars are seen to grow.
    top = len(log_odds) / (2 if 2 * counts.max() <= len(log_odds) and not scale.shared else 1)
    plot.axes(
        scale.axis,
        Axis.spanning(scale.noun.capitalize() + "s", 0, np.ceil(top), 5 if size[1] > 240 else 2, whole=True),
    )
    edges = np.linspace(scale.axis.low, scale.axis.high, _BINS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    colours, width = CREDENCE(expit(middles) if scale.log else middles), (plot.right - plot.left) / _BINS
    for at in np.flatnonzero(counts):
        y = plot.y(counts[at])
        hint = f"{counts[at]} from {edges[at]:.4g} to {edges[at + 1]:.4g}"
        plot.box(plot.x(edges[at]) + 0.5, y, width - 1, plot.bottom - y, colours[at], hint=hint)
    if not np.isnan(scene.limit):
        x = plot.x(scale.values(logit(scene.limit)))
        plot.line(x, plot.top, x, plot.bottom, INK, 1.5, dashed=True)
    if scene.ringed is not None:
        plot.ring(plot.x(scale.values(scene.log_odds[scene.ringed])), plot.bottom, 4)
    return plot.drawing()


def lines(size: Size, scene: Scene) -> Drawing:
    run, step, scale, selected = scene.run, scene.step, scene.scale, scene.ringed
    count = len(run.names)
    legend = [*_limit_legend(scene.limit), *scene.group_legend] or [scale.swatch]
    plot = Plot(size, scene.titled(f"Each {scale.noun}'s credence"), legend, scale.shared)
    names = [shortened(name) for name in run.names] if 1 < count <= FEW else []
    scene.time_axes(plot, scale.axis, 8 + text_width(*names))
    xs, ys = plot.x(np.arange(step + 1)), plot.y(scale.values(run.log_odds[: step + 1].T))
    if step:
        _add_lines(plot, xs, ys, scene.colours, run.names)
    if not np.isnan(scene.limit):
        y = plot.y(scale.values(logit(scene.limit)))
        plot.line(plot.left, y, plot.right, y, INK, 1.5, dashed=True)
    for agent in run.newcomers if count > FEW else ():
        plot.curve(xs, ys[agent], EVENT)
    if count <= MANY or step == 0:
        scene.add_agents(plot, np.full(count, xs[-1]), ys[:, -1], 5 if count <= FEW else 3.5)
    if selected is not None:
        if count > FEW:
            plot.curve(xs, ys[selected], INK, 2)
        plot.ring(xs[-1], ys[selected, -1], 6)
    named = scene.present if names else ()
    for agent, y in zip(named, spread_out(ys[scene.present, -1], plot.bottom), strict=False):
        plot.text(xs[-1] + 10, y + 5, names[agent], fill=INK, more=f'data-agent="{agent}"')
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
    there = ~np.isnan(ys)
    halves = np.where(there, np.rint(2 * ys), -1).astype(int)
    agents, steps = np.nonzero(_corners(halves) & there)
    across = np.array([f"L{x:.1f} " for x in xs.tolist()], object)
    words = (across[steps] + _HALVES[halves[agents, steps]]).tolist()
    starts = np.searchsorted(agents, range(len(names) + 1)).tolist()
    paths = ["".join(words[a:b]).replace("L", "M", 1) for a, b in pairwise(starts)]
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
    gaps = (FONT + 1) * np.arange(len(ys))
    placed = np.empty(len(ys))
    placed[order] = np.minimum(np.maximum.accumulate(ys[order] - gaps), floor - 6 - gaps[-1]) + gaps
    return placed


def _ideal_observer(run: Run, step: int, measure: str) -> Array | None:
    """What she would score, alone, on a measure that is about one credence."""
    if not isinstance(run, SocietyRun):
        return None
    in_the_truth = run.series("ideal_value", step)
    scores = {
        "veritistic_value": in_the_truth,
        "mean_credence": np.where(run.series("truth", step), in_the_truth, 1 - in_the_truth),
        "brier": (1 - in_the_truth) ** 2,
    }
    return scores.get(measure)


def measures(size: Size, scene: Scene, measure: str, menu: bool = True) -> Drawing:
    """One measure over time, and for each group. The ideal observer has the colour of her counterpart."""
    run, step, about = scene.run, scene.step, MEASURES[measure]
    curves = [(about.label[0].lower() + about.label[1:], INK, measure)]
    if run.group_names:
        curves = [("all", INK, measure)] + [
            (shortened(name), colour, f"{measure}[{name}]")
            for name, colour in group_colours(run.group_names).items()
        ]
    elif measure == "polarization":
        curves.append(("mean credence", _MEAN, "mean_credence"))
    series = [run.series(column, step) for _, _, column in curves]
    _, ideal_colour, matched = curves[0 if run.group_names else -1]
    ideal = _ideal_observer(run, step, matched)
    legend = [
        Swatch(f"{label} {decimal_text(values[-1])}", colour)
        for (label, colour, _), values in zip(curves, series, strict=True)
    ]
    if ideal is not None:
        legend.append(Swatch(f"ideal observer {decimal_text(ideal[-1])}", ideal_colour, dashed=True))
    plot = Plot(size, scene.titled(about.label), legend, menu)
    if about.most:
        scene.time_axes(plot, Axis.spanning("Value", 0, 1, 4))
        plot.line(plot.left, plot.y(0.5), plot.right, plot.y(0.5), NEUTRAL, dashed=True)
    else:
        most = max(np.nanmax(each.series(measure, step), initial=1) for each in scene.scale.runs)
        scene.time_axes(plot, Axis.covering("Count", 0, float(most), 4, whole=True))
    if ideal is not None:
        plot.curve(plot.x(np.arange(step + 1)), plot.y(ideal), ideal_colour, 1.5, dashed=True)
    for (_, colour, _), values in reversed(list(zip(curves, series, strict=True))):
        plot.curve(plot.x(np.arange(step + 1)), plot.y(values), colour)
        if not np.isnan(values[-1]):
            plot.dot(plot.x(step), plot.y(values[-1]), 4, colour)
    return plot.drawing()
