"""Results as tables in a terminal."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lagado.experiment.overview import by_cell, by_measure, headline_measures, with_error
from lagado.experiment.results import Results

_MOST_ROWS = 60


def print_summary(results: Results, trial: tuple[int, dict[str, float]] | None = None) -> None:
    summary, record = results.summary, results.record
    if len(summary) == 1:
        overview = by_measure(summary, record, trial)
    else:
        overview = by_cell(summary, record, _MOST_ROWS, headline_measures(record))
        overview.remarks.append(
            "The gain is veritistic_value_change. With --out, summary.csv has every cell and measure."
        )
    print(overview.title)
    _print(overview.header, overview.rows, overview.labels)
    if overview.remarks:
        print(*overview.remarks)


def print_difference(table: pd.DataFrame) -> None:
    rows = [
        [str(row.Index), with_error(row.difference, row.se), f"{row.trials:,}"] for row in table.itertuples()
    ]
    _print(["measure", "difference", "trials"], rows, labels=1)


def _print(header: list[str], rows: list[list[str]], labels: int) -> None:
    """Everything goes in as Text, so that a name is never read as markup."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, title in enumerate(header):
        table.add_column(Text(title), justify="left" if column < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
