"""Figures of any experiment: curves with 95% intervals, heat maps, time courses and histograms."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Protocol, cast

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import stdtrit

from lagado.errors import InputError, quoted, suggestion
from lagado.experiment.event_marks import EventMarks
from lagado.experiment.statistics import SUFFIXES, measures_in
from lagado.experiment.storage.record import Record, cell_keys
from lagado.figures import COLOURS, NotebookFigure, style
from lagado.scenario.notes import label_text

_MOST_PANELS, _MOST_IN_LEGEND, _MOST_TICKS = 36, 20, 12
_MARKERS = "os^Dv<>P"


class _Results(Protocol):
    """What is read of `Results`, whose `plot` comes here."""

    record: Record

    @property
    def summary(self) -> pd.DataFrame: ...
    @property
    def trials(self) -> pd.DataFrame: ...
    @property
    def time_courses(self) -> pd.DataFrame: ...
    @property
    def events(self) -> pd.DataFrame: ...


def figures_of(
    results: _Results, measures: Sequence[str], x: str | None = None
) -> Iterator[tuple[str, Figure]]:
    """Every figure that suits the experiment, with a name for its file."""
    for measure in measures:
        _require("measure", measure, measures_in(results.summary))
    axes, by = _axes_in_order(results, x), f"-by-{x}" if x else ""
    for measure in measures:
        yield f"{measure}{by}", plot_of(results, measure, x)
        if len(axes) > 1:
            yield f"{measure}-map{by}", heat_map(results.summary, measure, axes[0], axes[1], panels=axes[2:])
        if "steps" in results.record["record"] and measure in (courses := results.time_courses):
            yield (
                f"{measure}-steps{by}",
                curves(courses, measure, "step", *axes[:1], panels=axes[1:], events=results.events),
            )


def plot_of(
    results: _Results, measure: str, x: str | None, lines: str | None = None, ax: Axes | None = None
) -> Figure:
    over_time = x == "step"
    table = results.time_courses if over_time else results.summary
    _require("measure", measure, measures_in(table))
    axes = ["step", *_axes_in_order(results, lines)] if over_time else _axes_in_order(results, x, lines)
    if not axes:
        return histogram(results.trials, measure, ax=ax)
    events = results.events if over_time else None
    threshold = not over_time and _is_a_threshold(results.record, axes[0])
    lines = axes[1] if len(axes) > 1 else None
    return curves(table, measure, axes[0], lines, axes[2:], events=events, threshold=threshold, ax=ax)


def _require(kind: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise InputError(
            f"there is no {kind} {quoted(name)}. {suggestion(name, known) if known else ''}".strip()
        )


def _is_a_threshold(record: Record, axis: str) -> bool:
    """Whether its label is a threshold in every cell: the scenario's, a group's or an event's."""

    def thresholds(keys: dict[str, Any]) -> list[object]:
        return [table.get("threshold") for table in (keys, *keys.get("group", ()), *keys.get("event", ()))]

    cells = enumerate(record["cells"])
    return all(cell["labels"].get(axis) in thresholds(cell_keys(record, number)) for number, cell in cells)


def _axes_in_order(results: _Results, x: str | None, lines: str | None = None) -> list[str]:
    """The keys that vary, the horizontal one first: by default the numeric one with the most values."""
    summary = results.summary
    varying = [key for key in _labels_in(summary) if summary[key].nunique(dropna=False) > 1]
    for key in filter(None, (x, lines)):
        if key not in varying:
            raise InputError(
                f"the sweep has no axis {quoted(key)}. {suggestion(key, varying) if varying else ''}"
            )
    axes = [key for key in results.record["axes"] if key in varying and key != lines]
    axes.sort(key=lambda key: (not _is_numeric(summary[key]), -summary[key].nunique()))
    first = [key for key in (x or next(iter(axes), None), lines) if key]
    # A key that is only part of an axis, as a DataFrame's column is, may stand in for that axis.
    is_whole = set(first) <= set(results.record["axes"])
    return [
        *first,
        *([key for key in axes if key not in first] if is_whole else _telling_apart(summary, first)),
    ]


def _labels_in(table: pd.DataFrame) -> list[str]:
    outcomes = {name + suffix for name in measures_in(table) for suffix in SUFFIXES}
    return [key for key in table if key not in outcomes and key not in ("cell", "trials")]


def _telling_apart(table: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """The other columns that give each row a place of its own, lest a curve zigzag between rows."""
    for key in keys:
        _require("column", key, list(table))
    others: list[str] = []
    repeats = table.duplicated(list(keys)).sum()
    for key in sorted(_labels_in(table), key=lambda key: table[key].nunique()) if repeats else ():
        if (left := table.duplicated([*keys, *others, key]).sum()) < repeats:
            others, repeats = [*others, key], left
    if repeats:
        raise InputError(
            f"several rows have the same {' and '.join(keys)}, and no other column tells them apart. "
            "Add one that does, or pick out some rows."
        )
    return others


@style()
def curves(
    table: pd.DataFrame,
    measure: str,
    x: str,
    lines: str | None = None,
    panels: Sequence[str] = (),
    *,
    events: pd.DataFrame | None = None,
    threshold: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """A line for each value of `lines`; without that, one for everyone and one for each group.

    Any other key that varies gets the lines, if they are free, or else panels.

    `events`, from `Results.events`, are marked on a time course. Lines break at 0.5 if `x` is "threshold",
    or if `threshold` says that it stands for one: speakers mislead below that, and at it they toss coins.
    """
    _require("measure", measure, measures_in(table))
    others = _telling_apart(table, [x, *([lines] if lines else []), *panels])
    if others and not lines:
        lines = others.pop(0)
    categories = None if _is_numeric(table[x]) else pd.Index(table[x].unique())
    room = 0 if categories is None else 0.45 * min(len(categories), _MOST_IN_LEGEND)
    figure, grid = _panels(table, [*panels, *others], ax, least_width=room)
    values = list(table[lines].unique()) if lines else []
    groups = [name for name in table if name.startswith(f"{measure}[") and name.endswith("]")]
    handles, marks = {}, EventMarks(events)
    for axes, part in grid:
        series = [
            (text, part[part[lines].isin([value])], measure)
            for value, text in zip(values, _texts(values), strict=True)
        ] or [(name[len(measure) + 1 : -1] or "everyone", part, name) for name in (measure, *groups)]
        looks = [_look(number, len(series)) for number in range(len(series))]
        for number, ((label, rows, column), look) in enumerate(zip(series, looks, strict=True)):
            if categories is None:
                handles[label] = _line(
                    axes, rows.sort_values(x), x, column, look, threshold or x == "threshold"
                )
            else:
                beside = 0.5 * (number - (len(series) - 1) / 2) / len(series)
                places, margin = categories.get_indexer(rows[x]) + beside, _margin(rows, column)
                handles[label] = axes.errorbar(
                    places, rows[column], margin, linestyle="none", capsize=3, **look
                )
        if categories is not None:
            axes.set_xticks(
                range(len(categories)), _texts(categories), rotation=30, ha="right", rotation_mode="anchor"
            )
        marks.draw(axes, [(rows, look["color"]) for (_, rows, _), look in zip(series, looks, strict=True)])
        _label(axes, x, measure, outer_only=ax is None)
    if ax is None:
        marks.explain(figure)
    else:
        marks.explain_under(ax)
    if len(handles) > 1:
        labels = list(handles)[:: math.ceil(len(handles) / _MOST_IN_LEGEND)]
        legend: Any = partial(figure.legend, loc="outside right upper") if ax is None else ax.legend
        legend([handles[label] for label in labels], labels, title=lines)
    return figure


def _label(axes: Axes, x: str, y: str, outer_only: bool) -> None:
    axes.set(xlabel=x, ylabel=y)
    if outer_only:
        axes.label_outer()


def _line(axes: Axes, rows: pd.DataFrame, x: str, measure: str, look: dict[str, Any], broken: bool) -> Any:
    axes.locator_params("x", integer=rows[x].dtype.kind != "f")
    swept = rows.iloc[:, : rows.columns.get_loc("trials") if "trials" in rows else 0]
    if any(_goes_to_and_fro(swept[key]) for key in swept if key != "cell"):
        return axes.errorbar(rows[x], rows[measure], _margin(rows, measure), linestyle="none", **look)
    stretches = [part for _, part in rows.groupby(np.sign(rows[x] - 0.5))] if broken else []
    for part in stretches or [rows]:
        mean, margin = part[measure], _margin(part, measure)
        if len(part) == 1:
            axes.errorbar(part[x], mean, margin, linestyle="none", capsize=3, color=look["color"])
        axes.fill_between(part[x], mean - margin, mean + margin, color=look["color"], alpha=0.2, linewidth=0)
        (line,) = axes.plot(part[x], mean, markersize=3.5, markevery=math.ceil(len(part) / 20) or 1, **look)
    return line


def _goes_to_and_fro(column: pd.Series) -> bool:
    """As a second key does in a random design. A line would then credit the first with its effect."""
    order = column.dropna() if _is_numeric(column) else pd.Series(pd.factorize(column)[0])
    return not (order.is_monotonic_increasing or order.is_monotonic_decreasing)


def _margin(rows: pd.DataFrame, measure: str) -> pd.Series:
    """Half the width of the 95% interval."""
    counts = rows[f"{measure}_n" if f"{measure}_n" in rows else "trials"]
    return stdtrit(counts - 1, 0.975) * rows[f"{measure}_se"]


def _look(number: int, count: int) -> dict[str, Any]:
    colour = COLOURS[number] if count <= len(COLOURS) else mpl.colormaps["viridis"](number / (count - 1))
    return {"color": colour, "marker": _MARKERS[number % len(_MARKERS)]}


@style()
def heat_map(
    table: pd.DataFrame, measure: str, x: str, y: str, panels: Sequence[str] = (), *, ax: Axes | None = None
) -> Figure:
    _require("column", measure, list(table))
    figure, grid = _panels(table, [*panels, *_telling_apart(table, [x, y, *panels])], ax)
    columns, rows = (
        np.sort(table[key].unique()) if _is_numeric(table[key]) else table[key].unique() for key in (x, y)
    )
    scale = mpl.colors.Normalize(table[measure].min(), table[measure].max())
    for axes, part in grid:
        values = part.pivot_table(measure, y, x, sort=False, dropna=False).reindex(
            index=rows, columns=columns
        )
        image = axes.imshow(values, norm=scale, cmap="viridis", origin="lower", aspect="auto")
        axes.set_xticks(*_ticks(columns), rotation=45, ha="right")
        axes.set_yticks(*_ticks(rows))
        _label(axes, x, y, outer_only=ax is None)
    figure.colorbar(image, ax=[axes for axes, _ in grid], label=measure)
    return figure


def _ticks(values: Any) -> tuple[range, list[str]]:
    places = range(0, len(values), math.ceil(len(values) / _MOST_TICKS))
    return places, _texts(values)[:: places.step]


@style()
def histogram(trials: pd.DataFrame, measure: str, *, ax: Axes | None = None) -> Figure:
    """The trials of several cells get an outline each."""
    _require("measure", measure, list(trials))
    axes = NotebookFigure(figsize=(6, 4)).subplots() if ax is None else ax
    values = trials[measure].dropna().round(9)
    if "cell" in trials and trials["cell"].nunique() > 1:
        bins = np.histogram_bin_edges(values, 40).tolist()
        cells = values.groupby(trials["cell"].to_numpy()[trials[measure].notna()])
        for number, (cell, part) in enumerate(cells):
            axes.hist(part, bins, histtype="step", color=_look(number, len(cells))["color"], label=str(cell))
        if len(cells) <= _MOST_IN_LEGEND:
            axes.legend(title="cell")
    else:
        axes.hist(values, bins=40)
    axes.set(xlabel=f"{measure} at the last step", ylabel="trials")
    return _figure_of(axes)


def _figure_of(axes: Axes) -> Figure:
    return cast(Figure, axes.figure.figure)  # The axes may be in a subfigure.


def _panels(
    table: pd.DataFrame, keys: Sequence[str], ax: Axes | None, least_width: float = 0
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A panel for each combination of the keys. The last key runs along the rows."""
    parts = list(table.groupby(list(keys), sort=False, dropna=False)) if keys else [((), table)]
    if ax is not None:
        if len(parts) > 1:
            raise InputError(
                f"ax holds one panel, but {' and '.join(keys)} would need {len(parts):,}. Leave out ax, or "
                "give lagado.experiment.plots.curves some of the summary's rows."
            )
        return _figure_of(ax), [(ax, table)]
    if len(parts) > _MOST_PANELS:
        raise InputError(
            f"the sweep needs {len(parts):,} panels, and the limit is {_MOST_PANELS}. Draw part of it with "
            "lagado.load and lagado.experiment.plots."
        )
    across = table[keys[-1]].nunique(dropna=False) if keys else 1
    columns = across if across <= 6 else max(d for d in range(1, 7) if len(parts) % d == 0)
    rows = math.ceil(len(parts) / columns)
    width, height = (3.3, 2.9) if keys else (5.4, 4)
    figure = NotebookFigure(figsize=(max(width, least_width) * columns + 1.8, height * rows + 0.3))
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (values, _) in zip(grid, parts, strict=False):
        axes.set_title("\n".join(_title(key, value) for key, value in zip(keys, values, strict=True)))
    return figure, [(axes, part) for axes, (_, part) in zip(grid, parts, strict=False)]


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _texts(values: Any) -> list[str]:
    """With as few digits as tell the values apart."""
    for digits in range(4, 18):
        texts = [label_text(value, digits) for value in values]
        if len(set(texts)) == len(texts):
            break
    return [textwrap.fill(text, 32) for text in texts]


def _title(key: str, value: object) -> str:
    return textwrap.fill(value, 32, max_lines=3) if isinstance(value, str) else f"{key} = {label_text(value)}"
