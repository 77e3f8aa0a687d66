"""Draws the tables of `lagado.studies.martins`."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from lagado.figures import style

_Q_LABEL = "q, the share of articles that support A"


@style()
def limit_by_testability(table: pd.DataFrame) -> Figure:
    title = f"Figure 1. Credence after endless reading, with the prior {table.deception[0]} on deception"
    return _limits(table, title, "a", "a = b", lambda rows: f"{rows.a.iloc[0]:g}")


@style()
def limit_by_suspicion(table: pd.DataFrame) -> Figure:
    def label(rows: pd.DataFrame) -> str:
        return (
            "uniform" if "uniform" in rows.deception.iloc[0] else f"mean = sd = {rows.prior_mean.iloc[0]:g}"
        )

    title = f"Figure 2. Credence after endless reading, for a = b = {table.a[0]:g}"
    return _limits(table, title, "prior_mean", "Prior on deception", label)


@style()
def readers_after_200(table: pd.DataFrame) -> Figure:
    figure, panels = _figure(f"Figure 3. Credence after {table.read[0]} articles, for a = b = {table.a[0]:g}")
    for axes, (prior, rows) in zip(panels, table.groupby("deception"), strict=True):
        low, high = rows["mean"] - rows.sd, rows["mean"] + rows.sd
        axes.fill_between(rows.q, low, high, color="C0", alpha=0.18, lw=0, label="± 1 sd over readers")
        axes.plot(rows.q, rows["mean"], color="C0", label="mean over readers")
        dots, label = rows.iloc[::4], f"mean of {table.trials[0]:,} simulated"
        axes.plot(dots.q, dots.simulated_mean, "o", color="C0", markersize=3.5, label=label)
        axes.plot(rows.q, rows.limit, "--", color="C1", label="exact limit")
        axes.plot(rows.q, rows.as_printed, ":", color="black", label="limit as printed")
        axes.set(
            title=f"Prior on deception: {prior}",
            xlabel=_Q_LABEL,
            ylabel="P(A)",
            xlim=(0.5, 1),
            ylim=(0.25, 1.02),
        )
    return _with_legend(figure)


@style()
def articles_to_certainty(table: pd.DataFrame) -> Figure:
    cap, certainty = table.cap[0], table.certainty[0]
    title = f"Figure 4. Reading until {certainty:.0%} sure of either theory, for a = b = {table.a[0]:g}"
    figure, (articles, undecided, limits) = _figure(title, panels=3)
    for number, (share, rows) in enumerate(table.groupby("true_deception")):
        line: dict[str, Any] = {"color": f"C{number}", "marker": "o", "markersize": 3.5}
        articles.plot(rows.prior_mean, rows.mean_read, label=f"{share:g}", **line)
        undecided.plot(rows.prior_mean, rows.undecided, **line)
        limits.plot(rows.prior_mean, rows.limit, **line)
        limits.plot(rows.prior_mean, rows.as_printed, ":", color=line["color"])
    articles.set(
        title=f"With the undecided stopped at {cap:,}",
        ylabel="Mean articles read",
        yscale="log",
        ylim=(10, None),
    )
    articles.yaxis.set_major_formatter(ScalarFormatter())
    undecided.set(title=f"Undecided after {cap:,} articles", ylabel="Share of readers", ylim=(-0.02, 1.02))
    undecided.yaxis.set_major_formatter(PercentFormatter(1))
    limits.set(title="Limit: exact, and as printed (dotted)", ylabel="P(A) after endless reading")
    for axes, level in ((articles, cap), (limits, certainty)):
        axes.axhline(level, color="grey", linewidth=0.8, linestyle="--")
    figure.supxlabel("Suspected deception: the mean of the prior, and its sd", fontsize="medium")
    return _with_legend(figure, "True deception")


def _limits(
    table: pd.DataFrame, title: str, by: str, legend: str, label: Callable[[pd.DataFrame], str]
) -> Figure:
    figure, panels = _figure(title)
    columns = {"limit": "Exact", "as_printed": "As printed (without the factor 1/e)"}
    for axes, (column, heading) in zip(panels, columns.items(), strict=True):
        for _, rows in table.groupby(by):
            axes.plot(rows.q, rows[column], label=label(rows))
        axes.set(title=heading, xlabel=_Q_LABEL, ylabel="P(A)", xlim=(0.5, 1), ylim=(0.48, 1.02))
    return _with_legend(figure, legend)


def _figure(title: str, panels: int = 2) -> tuple[Figure, Any]:
    figure = Figure(figsize=(12, 4.6))
    figure.suptitle(title)
    for axes in figure.subplots(1, panels):
        axes.grid(alpha=0.25)
    return figure, figure.axes


def _with_legend(figure: Figure, title: str | None = None) -> Figure:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", title=title)
    return figure
