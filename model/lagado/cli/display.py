"""Results as tables in a terminal."""

import math

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lagado.experiment.results import Results

_HEADLINE = ("polarization", "mean_credence", "brier")
_MOST_ROWS = 60


def print_summary(results: Results) -> None:
    summary, cells = results.summary, len(results.summary)
    trials = f"{summary['trials'].sum():,} trial{'s' * int(summary['trials'].sum() > 1)}"
    print(f"{trials}{f' in {cells:,} cells' * (cells > 1)}, seed {results.seed}. Means ± standard errors:")
    if cells == 1:
        row = summary.iloc[0]
        groups = [
            name[len("split") :] for name in summary if name.startswith("split[") and name.endswith("]")
        ]
        measures = [name for name in summary if f"{name}_se" in summary and "[" not in name]
        rows = [[name, *(_cell_of(row, name + group) for group in ("", *groups))] for name in measures]
        _print(["measure", "everyone", *(group[1:-1] for group in groups)], rows, labels=1)
        return
    labels = ["cell", *results.record["axes"]]
    rows = [
        [*(_label(row[key]) for key in labels), *(_cell_of(row, name) for name in _HEADLINE)]
        for row in summary.head(_MOST_ROWS).to_dict("records")
    ]
    _print([*labels, *_HEADLINE], rows, labels=len(labels))
    shown = f"These are the first {_MOST_ROWS} cells. " if cells > _MOST_ROWS else ""
    print(f"{shown}With --out, summary.csv has every cell and measure.")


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


def _cell_of(row: pd.Series, measure: str) -> str:
    return with_error(row[measure], row[f"{measure}_se"])


def _label(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _print(header: list[str], rows: list[list[str]], labels: int) -> None:
    """Everything goes in as Text, so that a name is never read as markup."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, title in enumerate(header):
        table.add_column(Text(title), justify="left" if column < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
