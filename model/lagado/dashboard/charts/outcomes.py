"""Charts of many trials."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lagado.dashboard.charts.palette import AGAINST, FOR, GRID, INK
from lagado.dashboard.charts.svg import Axis, Drawing, Key, Plot, Size, shortened
from lagado.rules.state import Array

MEASURES = {
    "polarization": "Polarization",
    "mean_credence": "Mean credence",
    "brier": "Brier score (error)",
    "believers": "Share who lean to p",
    "extremity": "Extremity",
    "trust_in_allies": "Trust in allies",
    "trust_in_opponents": "Trust in opponents",
    "messages": "Messages",
}
ENDINGS = {
    "true_consensus": ("Agree on the truth", FOR),
    "split": ("Split", "#8a939d"),
    "false_consensus": ("Agree on the falsehood", AGAINST),
}
_BINS = 20


def empty(size: Size, title: str, note: str) -> Drawing:
    plot = Plot(size, title)
    plot.note(note)
    return plot.drawing()


def _measure_axis(measure: str, values: Array, count: int) -> Axis:
    label = f"{MEASURES[measure]} at the end"
    if measure == "messages":
        return Axis.covering(label, 0, float(np.nanmax(values, initial=1)), count)
    return Axis.spanning(label, 0, 0.5 if measure == "polarization" else 1, 5)


def spread(size: Size, trials: pd.DataFrame, measure: str, own: float) -> Drawing:
    """A histogram built of one dot for each trial, so that any of them can be clicked."""
    title = "Each dot is a trial: click one to replay it"
    trials = trials.dropna(subset=measure).sort_values([measure, "trial"])
    if trials.empty:
        return empty(size, title, "This measure is undefined in every trial.")
    values = trials[measure].to_numpy()
    marked = (
        []
        if math.isnan(own)
        else [Key(f"this run: {own:,.{2 * (measure != 'messages')}f}", INK, dashed=True)]
    )
    plot = Plot(size, title, [*(Key(label.lower(), colour) for label, colour in ENDINGS.values()), *marked])
    axis = _measure_axis(measure, np.append(values, own), min(5, size[0] // 80))
    bins = np.minimum(axis.share(values) * _BINS, _BINS - 1).astype(int)
    tallest = np.bincount(bins).max()
    # Bars are as few dots wide as lets the tallest fit.
    width, height = max(2, (plot.right - plot.left - 60) / _BINS - 2), max(10, plot.bottom - plot.top - 32)
    abreast = next(n for n in itertools.count(1) if math.ceil(tallest / n) * width / n <= height)
    pitch = width / abreast
    plot.axes(axis, Axis.spanning("Trials", 0, height / pitch * abreast, whole=True))
    rows, columns = np.divmod(np.arange(len(bins)) - np.searchsorted(bins, bins), abreast)
    xs = plot.left + (bins + 0.5) * (plot.right - plot.left) / _BINS + (columns + 0.5 - abreast / 2) * pitch
    ys = plot.bottom - (rows + 0.5) * pitch
    colours = np.array([colour for _, colour in ENDINGS.values()])[
        trials[[*ENDINGS]].to_numpy().argmax(axis=1)
    ]
    if marked:
        plot.line(plot.x(own), plot.top, plot.x(own), plot.bottom, INK, 1.5, dashed=True)
    for trial, value, x, y, colour in zip(trials["trial"], values, xs, ys, colours, strict=True):
        plot.dot(x, y, pitch * 0.47, colour, f'data-trial="{trial}"', f"Trial {trial}: {value:,.6g}")
    return plot.drawing()


def endings(size: Size, trials: pd.DataFrame, own: dict[str, float]) -> Drawing:
    plot = Plot(size, "How the trials end", [Key("To agree is to have 90% on one side.", "")])
    abreast = size[0] > 600
    width = (plot.right - plot.left - 48) / 3 if abreast else plot.right - plot.left
    for at, (ending, (label, colour)) in enumerate(ENDINGS.items()):
        x, y = (
            (plot.left + at * (width + 24), plot.top + 10)
            if abreast
            else (plot.left, plot.top + 10 + at * 48)
        )
        share, ours = trials[ending].mean(), bool(own[ending])
        plot.text(x, y, label + " (this run)" * ours, size=13, fill=INK, weight=700 if ours else 400)
        plot.text(x + width, y, f"{share:.0%}", "end", 13, INK, 500)
        plot.box(x, y + 7, width, 14, GRID)
        plot.box(x, y + 7, width * share, 14, colour)
    return plot.drawing()


def sweep(
    size: Size, summary: pd.DataFrame, label: str, values: Sequence[float | str], measure: str | None
) -> Drawing:
    """One measure, or with None the three endings, against the swept values, with 95% intervals."""
    if measure is None:
        curves = {ending: colour for ending, (_, colour) in ENDINGS.items()}
        plot = Plot(
            size, "How the trials end", [Key(text.lower(), colour) for text, colour in ENDINGS.values()]
        )
        vertical = Axis.spanning("Share of trials", 0, 1, 4)
    else:
        curves = {measure: INK}
        plot = Plot(
            size, MEASURES[measure], [Key("Means with 95% intervals. Click one to use its value.", "")]
        )
        vertical = _measure_axis(measure, summary[measure].to_numpy(), 5)
    numeric = not any(isinstance(value, str) for value in values)
    places = np.array(values if numeric else range(len(values)), float)
    if numeric:
        horizontal = Axis.covering(label, places.min(), places.max(), min(8, size[0] // 70))
    else:
        letters = max(2, (size[0] - 80) // len(values) // 6)
        horizontal = Axis(
            label,
            -0.5,
            len(values) - 0.5,
            [(at, shortened(str(value), letters)) for at, value in enumerate(values)],
        )
    plot.axes(horizontal, vertical, room=10)
    for name, colour in curves.items():
        means = summary[name].to_numpy()
        errors = np.nan_to_num(summary[f"{name}_se"] * stdtrit(summary["trials"] - 1, 0.975))
        cells = np.array([cell for cell in np.argsort(places) if not np.isnan(means[cell])], int)
        if numeric:
            plot.curve(plot.x(places[cells]), plot.y(means[cells]), colour)
        for cell in cells:
            x, mean, error = plot.x(places[cell]), means[cell], errors[cell]
            plot.line(x, plot.y(mean - error), x, plot.y(mean + error), colour, 1.5)
            plot.dot(
                x,
                plot.y(mean),
                4.5,
                colour,
                f'data-cell="{cell}"',
                f"{values[cell]}: {mean:,.4g} ± {error:.2g}",
            )
    return plot.drawing()
