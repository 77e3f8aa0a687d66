"""`lagado plot` and `lagado compare`, which read a folder of results."""

import sys
import warnings
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from lagado.experiment.results import Results

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `lagado run --out` wrote.")]


class Format(StrEnum):
    png = "png"
    svg = "svg"
    pdf = "pdf"


def plot(
    folder: Folder,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="What to plot. By default, polarization and mean_credence."),
    ] = None,
    formats: Annotated[list[Format] | None, typer.Option("--format", help="By default, all three.")] = None,
    x: Annotated[
        str | None, typer.Option(metavar="KEY", help="The swept key for the horizontal axis.")
    ] = None,
) -> None:
    """Draw curves, heat maps and time courses into DIR/figures."""
    from lagado.experiment.plots import figures_of
    from lagado.figures import save

    for name, figure in figures_of(_loaded(folder), measure or ["polarization", "mean_credence"], x):
        for path in save(figure, folder / "figures", name, formats or list(Format)):
            print(path)


def compare(
    folder: Folder,
    first: Annotated[int, typer.Argument(help="A cell's number.")],
    second: Annotated[int, typer.Argument(help="The cell to subtract from it.")],
) -> None:
    """Show the paired differences between two cells, which share their random numbers."""
    from lagado.cli.display import print_difference

    difference = _loaded(folder).difference(first, second)
    print(f"Cell {first} minus cell {second}, trial by trial. Means ± standard errors:")
    print_difference(difference)


def _loaded(folder: Path) -> "Results":
    from lagado.experiment.results import load

    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        results = load(folder)
    for warning in caught:
        print(warning.message, file=sys.stderr)
    return results
