"""Results in a few columns of text, for a terminal or a notebook."""

import math
from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

import pandas as pd

from lagado.experiment.statistics import measures_in
from lagado.experiment.storage.record import Record
from lagado.scenario.notes import counted, label_text


class Overview(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int  # how many columns at the left are not numbers
    remarks: list[str]

    def text(self) -> str:
        table = pd.DataFrame(self.rows, columns=self.header).to_string(index=False)
        return "\n".join([self.title, table, *self.remarks])

    def html(self) -> str:
        table = pd.DataFrame(self.rows, columns=self.header).to_html(index=False, border=0)
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self.remarks)
        # These classes stop a notebook from taking a user's $ for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.title)}</p>{table}{remarks}</div>'


def title_of(summary: pd.DataFrame, record: Record) -> str:
    cells = f" in {len(summary):,} cells" if len(summary) > 1 else ""
    return (
        f"{counted(summary['trials'].sum(), 'trial')}{cells}, seed {record['seed']}. Means ± standard errors:"
    )


def headline_measures(record: Record) -> dict[str, str]:
    """By their headings. Format 1 lacks veritistic value, which equals mean credence while p is true."""
    gain = "veritistic_value" if "veritistic_value" in record["standard_measures"] else "mean_credence"
    named = {name: name for name in ("polarization", "mean_credence", "brier")}
    return named | {"veritistic gain": f"{gain}_change"}


def by_measure(
    summary: pd.DataFrame, record: Record, trial: tuple[int, Mapping[str, float]] | None = None
) -> Overview:
    """Of one cell, with a column for each group. One trial's number and measures may stand beside them."""
    (row,) = summary.to_dict("records")
    columns = measures_in(summary)
    groups = [name.removeprefix("split") for name in columns if name.startswith("split[")]
    names = [name for name in columns if "[" not in name]
    table = [["measure", *names]]
    for group in ("", *groups):
        means = (_mean_of(row, name + group) if name + group in row else "" for name in names)
        table.append([group[1:-1] or "everyone", *means])
        if trial:
            values = (trial[1].get(name + group) for name in names)
            texts = ("" if value is None else with_error(value, math.nan) for value in values)
            table.append([f"in trial {trial[0]}", *texts])
    header, *rows = map(list, zip(*table, strict=True))
    return Overview(title_of(summary, record), header, rows, 1, [])


def by_cell(summary: pd.DataFrame, record: Record, most_rows: int, measures: Mapping[str, str]) -> Overview:
    labels = ["cell", *record["axes"]]
    rows = [
        [*(label_text(row[key]) for key in labels), *(_mean_of(row, name) for name in measures.values())]
        for row in summary.head(most_rows).to_dict("records")
    ]
    remarks = [f"These are the first {most_rows} cells."] if len(summary) > most_rows else []
    return Overview(title_of(summary, record), [*labels, *measures], rows, len(labels), remarks)


def with_error(mean: float, error: float) -> str:
    """To two significant figures of the error, but no more than five decimal places."""
    if math.isnan(mean):
        return "undefined"
    places = min(5, max(0, 1 - math.floor(math.log10(error)))) if error > 0 else 4 * (abs(mean) < 10)
    return f"{mean:z.{places}f}" + ("" if math.isnan(error) else f" ± {error:.{places}f}")


def _mean_of(row: dict[str, Any], measure: str) -> str:
    text, count = with_error(row[measure], row[f"{measure}_se"]), row[f"{measure}_n"]
    return f"{text} (in {counted(count, 'trial')})" if 0 < count < row["trials"] else text
