"""`lagado run`."""

import os
import runpy
import shlex
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from lagado.errors import InputError, RunError, quoted

Workers = Annotated[int | None, typer.Option(metavar="N", help="How many cores to use. By default, all.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler instead.")]


def run(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A scenario or sweep (TOML), a Laputa file, or a folder of results to run again."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Override a key. Repeat it for more."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save here as it goes. A stopped run then carries on.")
    ] = None,
    record: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TABLE", help="Also keep steps, credences, agents, links or network. Repeat it for more."
        ),
    ] = None,
    agents: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE.py", help="Run this Python file first, for the agent classes in it."),
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the trials of a scenario, or of each cell of a sweep."""
    if record and not out:
        raise InputError("--record needs --out DIR, where the tables will go.")
    overrides = _overrides(settings or []) | ({"record": record} if record else {})
    for path in agents or []:
        if not path.is_file():
            raise InputError(
                f"--agents: there is no file {path}. For the number of agents, use --set agents=N."
            )
        sys.path.insert(0, str(path.absolute().parent))  # as for a script
        runpy.run_path(str(path))

    from lagado.cli.display import print_summary
    from lagado.experiment import runner

    experiment = runner.experiment_of(file, overrides)
    for note in dict.fromkeys(note for cell in experiment.cells for note in cell.scenario.notes):
        print(note)
    with resumable(out):
        results = runner.run(experiment, out=out, workers=workers, scheduler=scheduler)
    print_summary(results)
    if out:
        print(f"Saved in {out}. For figures: lagado plot {shlex.quote(str(out))}")


@contextmanager
def resumable(out: Path | None) -> Iterator[None]:
    """Say what became of the work, if it is cut short."""
    advice = "Use --out to keep the work of a stopped run."
    if out:
        advice = "The work so far is saved, and the same command carries on from it."
    try:
        yield
    except KeyboardInterrupt:
        print(f"Stopped. {advice}", file=sys.stderr)
        raise typer.Exit(130) from None
    except RunError as error:
        print(f"Error: {error} {advice}", file=sys.stderr)
        raise typer.Exit(1) from None


def _overrides(settings: list[str]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f"--set {quoted(setting)}: write it as KEY=VALUE, such as --set agents=20.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            value = text  # Notation needs no second pair of quotes.
        if key == "network" and isinstance(value, str) and os.path.isfile(value):
            value = Path(value).absolute()  # as the shell sees it, not as the scenario file would
        if key.startswith("sweep.") and isinstance(keys.setdefault("sweep", {}), dict):
            keys["sweep"][key.removeprefix("sweep.")] = value
        else:
            keys[key] = value
    return keys
