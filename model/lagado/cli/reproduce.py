"""`lagado reproduce`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lagado.cli.run import Scheduler, Workers, resumable
from lagado.errors import InputError


class Paper(StrEnum):
    pallavicini = "pallavicini"
    martins = "martins"


class Thresholds(StrEnum):
    literal = "literal"
    truthful = "truthful"
    laputa = "laputa"


def reproduce(
    paper: Paper,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the tables and figures go.")],
    trials: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="For each cell. By default 20,000 for pallavicini.")
    ] = None,
    reading: Annotated[
        Thresholds | None, typer.Option(help="How to read pallavicini's thresholds. By default, literal.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run a paper's study and draw its figures."""
    if paper is Paper.martins:
        if reading or scheduler:
            raise InputError("--reading and --scheduler are for pallavicini. Leave them out.")
        from lagado.studies import martins

        written = martins.reproduce(out, trials)
    else:
        from lagado.studies import pallavicini

        with resumable(out):
            written = pallavicini.reproduce(out, reading or Thresholds.literal, trials, workers, scheduler)
    print(*written, sep="\n")
