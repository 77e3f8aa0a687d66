"""Charts of many trials."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lagado.arrays import Array
from lagado.dashboard.charts.palette import AGAINST, FOR, GRID, INK, NEUTRAL
from lagado.dashboard.charts.svg import Axis, Drawing, Plot, Size, Swatch, group_colours, shortened
from lagado.dashboard.formats import decimal_text, percent_text
from lagado.dashboard.measures import MEASURES

ENDINGS = {
    "true_consensus": ("Agree on the truth", FOR),
    "split": ("Split", "#8a939d"),
    "false_consensus": ("Agree on the falsehood", AGAINST),
}
_ENDINGS_LEGEND = [Swatch(label.lower(), colour) for label, colour in ENDINGS.values()]
_BINS = 20
TIE = 1e-9  # Values nearer than this count as equal.


def ranked(values: Array) -> Array:
    """The trials that have a value, from the lowest to the highest."""
    return np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]


def margin_of_error(standard_error: Array | float, count: Array | int) -> Array:
    """Half the width of a 95% interval."""
    return np.nan_to_num(standard_error * stdtrit(count - 1, 0.975))


def empty(size: Size, title: str, note: str) -> Drawing:
    plot = Plot(size, title)
    plot.note(note)
    return plot.drawing()


def _measure_axis(measure: str, values: Array) -> Axis:
    label, most, *_ = MEASURES[measure]
    if most is None:
        return Axis.covering(f"{label} at the end", 0, float(np.nanmax(values, initial=1)))
    return Axis.spanning(f"{label} at the end", 0, most)


def spread(size: Size, trials: pd.DataFrame, measure: str, own: float, side: str) -> Drawing:
    values = trials[measure].to_numpy(float)
    colours = np.array([colour for _, colour in ENDINGS.values()])[
        trials[[*ENDINGS]].to_numpy().argmax(axis=1)
    ]
    axis = _measure_axis(measure, np.append(values, own))
    return _dots(size, f"{side}Each dot is a trial", _ENDINGS_LEGEND, axis, values, colours, own)


def differences(size: Size, gaps: Array, measure: str, own: float, sides: Sequence[str]) -> Drawing:
    """The second side minus the first, for each pair of trials with the same luck."""
    widest = float(np.nanmax(np.abs(np.append(gaps, own)), initial=0.01))
    end = Axis.covering("", 0, widest, 2).high
    axis = Axis.spanning(f"{MEASURES[measure].label} at the end: {sides[1]} minus {sides[0]}", -end, end, 4)
    legend = [
        Swatch(f"higher: {sides[0]}", "#5c4bd1"),
        Swatch("the same", NEUTRAL),
        Swatch(f"higher: {sides[1]}", "#00897b"),
    ]
    colours = np.array([swatch.look for swatch in legend])[np.digitize(gaps, [-TIE, TIE])]
    return _dots(size, "Each dot is a pair of trials", legend, axis, gaps, colours, own, _BINS + 1)


def _dots(
    size: Size,
    title: str,
    legend: list[Swatch],
    axis: Axis,
    values: Array,
    colours: Array,
    own: float,
    count: int = _BINS,
) -> Drawing:
    """A histogram of `count` bars, built of one dot for each trial so that any of them can be clicked."""
    trials = ranked(values)
    if not len(trials):
        return empty(size, title, "This measure is undefined in every trial.")
    marked = [] if math.isnan(own) else [Swatch(f"this run: {decimal_text(own)}", INK, dashed=True)]
    plot = Plot(size, title, legend + marked)
    bins = np.minimum(axis.share(values[trials]) * count, count - 1).astype(int)
    tallest = np.bincount(bins).max()
    # Bars are as few dots wide as lets the tallest fit.
    width, height = max(2, (plot.right - plot.left - 70) / count - 2), max(10, plot.bottom - plot.top - 32)
    abreast = next(n for n in itertools.count(1) if math.ceil(tallest / n) * width / n <= height)
    pitch = width / abreast
    plot.axes(axis, Axis.spanning("Trials", 0, height / pitch * abreast, whole=True))
    rows, columns = np.divmod(np.arange(len(bins)) - np.searchsorted(bins, bins), abreast)
    xs = plot.left + (bins + 0.5) * (plot.right - plot.left) / count + (columns + 0.5 - abreast / 2) * pitch
    ys = plot.bottom - (rows + 0.5) * pitch
    if marked:
        plot.line(plot.x(own), plot.top, plot.x(own), plot.bottom, INK, 1.5, dashed=True)
    for trial, x, y in zip(trials.tolist(), xs, ys, strict=True):
        hint = f"Trial {trial}: {values[trial]:,.6g}"
        plot.dot(x, y, pitch * 0.49, colours[trial], f'data-trial="{trial}"', hint)
    return plot.drawing()


def endings(size: Size, trials: pd.DataFrame, own: dict[str, float], side: str) -> Drawing:
    title = f"{side}How the trials end"
    if trials["split"].isna().all():
        return empty(size, title, "No agent is left to count.")
    has_space = size[0] > 420 or size[1] > 160
    plot = Plot(size, title, [Swatch("to agree: 90% on one side", "")] if has_space else [])
    abreast = size[0] > 860 or size[1] < 120
    width = (plot.right - plot.left - 48) / 3 if abreast else plot.right - plot.left
    pitch = min(48, (size[1] - plot.top - 2) / 3)
    for at, (ending, (label, colour)) in enumerate(ENDINGS.items()):
        across, down = (at * (width + 24), 0) if abreast else (0, at * pitch)
        x, y = plot.left + across, plot.top + 10 + down
        share, ours = trials[ending].mean(), bool(own[ending])
        text = f"{label} (this run)" if ours and width > 260 else label
        plot.text(x, y, text, fill=INK, weight=700 if ours else 400)
        plot.text(x + width, y, percent_text(share), "end", fill=INK, weight=500)
        plot.box(x, y + 5, width, 9, GRID)
        plot.box(x, y + 5, width * share, 9, colour)
    return plot.drawing()


def sweep(
    size: Size,
    summary: pd.DataFrame,
    label: str,
    values: Sequence[float | str],
    groups: Sequence[str],
    side: str,
    breaks_at_half: bool,
    measure: str | None,
) -> Drawing:
    """One measure, or with None the three endings, against the swept values, with 95% intervals."""
    if measure is None:
        curves = {ending: colour for ending, (_, colour) in ENDINGS.items()}
        plot = Plot(size, f"{side}How the trials end", _ENDINGS_LEGEND)
        vertical = Axis.spanning("Share of trials", 0, 1, 4)
    else:
        colours = group_colours(groups)
        curves = {f"{measure}[{name}]": colour for name, colour in colours.items()} | {measure: INK}
        legend = [Swatch(shortened(name), colour) for name, colour in colours.items()]
        plot = Plot(size, side + MEASURES[measure].label, [Swatch("means with 95% intervals", INK), *legend])
        vertical = _measure_axis(measure, summary[measure].to_numpy())
    numeric = not any(isinstance(value, str) for value in values)
    places = np.array(values if numeric else range(len(values)), float)
    if numeric:
        horizontal = Axis.covering(label, places.min(), places.max(), min(8, size[0] // 70))
    else:
        letters = max(2, (size[0] - 90) // len(values) // 8)
        ticks = [(at, shortened(str(value), letters)) for at, value in enumerate(values)]
        horizontal = Axis(label, -0.5, len(values) - 0.5, ticks)
    plot.axes(horizontal, vertical, margin=10)
    for name, colour in curves.items():
        means = summary[name].to_numpy()
        errors = margin_of_error(summary[f"{name}_se"].to_numpy(), summary[f"{name}_n"].to_numpy())
        cells = np.array([cell for cell in np.argsort(places) if not np.isnan(means[cell])], int)
        stretches = np.sign(places[cells] - 0.5) * breaks_at_half
        for stretch in (cells[stretches == each] for each in np.unique(stretches) if numeric):
            plot.curve(plot.x(places[stretch]), plot.y(means[stretch]), colour)
        for cell in cells:
            x, mean, error = plot.x(places[cell]), means[cell], errors[cell]
            plot.line(x, plot.y(mean - error), x, plot.y(mean + error), colour, 1.5)
            hint = f"{values[cell]}: {mean:,.4g} ± {error:.2g}"
            plot.dot(x, plot.y(mean), 5, colour, f'data-cell="{cell}"', hint)
    return plot.drawing()
