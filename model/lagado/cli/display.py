"""Results as tables in a terminal."""

import math
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lagado.experiment.results import Results
from lagado.experiment.statistics import measures_in
from lagado.scenario.notes import counted, label_text

_MOST_ROWS = 60


def print_summary(results: Results) -> None:
    summary, cells = results.summary, len(results.summary)
    trials = counted(summary["trials"].sum(), "trial")
    print(f"{trials}{f' in {cells:,} cells' * (cells > 1)}, seed {results.seed}. Means ± standard errors:")
    if cells == 1:
        (row,) = summary.to_dict("records")
        columns = measures_in(summary)
        groups = [name.removeprefix("split") for name in columns if name.startswith("split[")]
        rows = [
            [name, *(_mean_of(row, name + group) if name + group in row else "" for group in ("", *groups))]
            for name in columns
            if "[" not in name
        ]
        _print(["measure", "everyone", *(group[1:-1] for group in groups)], rows, labels=1)
        return
    labels = ["cell", *results.record["axes"]]
    # A folder begun by Lagado 0.1 has no veritistic value, but p is true there, so the two are the same.
    gain = "veritistic_value_change" if "veritistic_value" in summary else "mean_credence_change"
    headline = {
        "polarization": "polarization",
        "mean_credence": "mean_credence",
        "brier": "brier",
        "veritistic gain": gain,
    }
    rows = [
        [*(label_text(row[key]) for key in labels), *(_mean_of(row, name) for name in headline.values())]
        for row in summary.head(_MOST_ROWS).to_dict("records")
    ]
    _print([*labels, *headline], rows, labels=len(labels))
    shown = f"These are the first {_MOST_ROWS} cells. " if cells > _MOST_ROWS else ""
    print(f"{shown}The gain is veritistic_value_change. With --out, summary.csv has every cell and measure.")


def print_difference(table: pd.DataFrame) -> None:
    rows = [
        [str(row.Index), with_error(row.difference, row.se), f"{row.trials:,}"] for row in table.itertuples()
    ]
    _print(["measure", "difference", "trials"], rows, labels=1)


def with_error(mean: float, error: float) -> str:
    """To two significant figures of the error, but no more than five decimal places."""
    if math.isnan(mean):
        return "undefined"
    places = min(5, max(0, 1 - math.floor(math.log10(error)))) if error > 0 else 4 * (abs(mean) < 10)
    return f"{mean:z.{places}f}" + ("" if math.isnan(error) else f" ± {error:.{places}f}")


def _mean_of(row: dict[str, Any], measure: str) -> str:
    text, count = with_error(row[measure], row[f"{measure}_se"]), row[f"{measure}_n"]
    return f"{text} (in {counted(count, 'trial')})" if 0 < count < row["trials"] else text


def _print(header: list[str], rows: list[list[str]], labels: int) -> None:
    """Everything goes in as Text, so that a name is never read as markup."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, title in enumerate(header):
        table.add_column(Text(title), justify="left" if column < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
