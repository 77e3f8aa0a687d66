"""`lagado run`."""

import gc
import os
import re
import shlex
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lagado.cli.agents import AgentFiles, run_agent_files
from lagado.errors import InputError, RunError, quoted

if TYPE_CHECKING:
    from lagado.experiment.results import Results
    from lagado.scenario import Scenario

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
            metavar="TABLE",
            help="Also keep steps, credences, trajectories, agents, links or network. Repeatable.",
        ),
    ] = None,
    agents: AgentFiles = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the trials of a scenario, or of each cell of a sweep."""
    overrides = _overrides(settings or []) | ({"record": record} if record else {})
    if overrides.get("record") and not out:
        raise InputError("--record needs --out DIR, where the tables will go.")
    run_agent_files(agents or [])

    from lagado.memory import garbage_collector_paused

    with garbage_collector_paused():
        from lagado.experiment import runner

        gc.freeze()  # What was imported stays, so it need never be looked through.
    experiment = runner.experiment_of(file, overrides)
    for note in dict.fromkeys(note for cell in experiment.cells for note in cell.scenario.notes):
        print(note)
    with resumable(out):
        results = runner.run(experiment, out=out, workers=workers, scheduler=scheduler)

    from lagado.cli.display import print_summary

    scenario = experiment.seeded(results.seed).cells[0].scenario
    names_a_trial = "trial" in scenario.model_fields_set
    print_summary(
        results, _its_trial(scenario, results) if names_a_trial and len(experiment.cells) == 1 else None
    )
    if names_a_trial and len(experiment.cells) > 1:
        print(f"To step through trial {scenario.trial} of one of these cells, use Results.replay.")
    for note in results.notes[len(results.record["notes"]) :]:
        print(note)
    if out:
        print(f"Saved in {out}. For figures: lagado plot {_for_any_shell(out)}")


def _its_trial(scenario: "Scenario", results: "Results") -> tuple[int, dict[str, float]]:
    """The trial that the file names, as the dashboard played it. It may lie past those that were run."""
    from lagado.experiment.playing.jobs import Job, play

    job = Job(0, scenario, (), {}, results.record["standard_measures"])
    piece, _ = play(job, range(scenario.trial, scenario.trial + 1))
    return scenario.trial, piece["trials"].to_pandas().iloc[0].to_dict()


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


def _for_any_shell(path: Path) -> str:
    """cmd.exe knows only double quotes, and Unix shells take them too, but for a few characters."""
    text = str(path)
    if re.fullmatch(r"[\w./:-]+", path.as_posix()):
        return text
    return shlex.quote(text) if os.name != "nt" and re.search(r'[$`"\\!]', text) else f'"{text}"'


@dataclass(frozen=True)
class _ShellPath:
    """A file that is found from the shell's folder, and not the scenario's, but is shown as it was typed."""

    typed: str

    def __fspath__(self) -> str:
        return str(Path(self.typed).expanduser().absolute())

    def __str__(self) -> str:
        return self.typed


def _from_shell_folder(value: Any, is_file: bool) -> Any:
    from lagado.scenario.networks.recipes import names_a_file

    if is_file and isinstance(value, dict) and "file" in value:
        return value | {"file": _from_shell_folder(value["file"], is_file)}
    if isinstance(value, list):
        return [_from_shell_folder(item, is_file) for item in value]
    if not (isinstance(value, str) and (is_file or names_a_file(value) or os.path.isfile(value))):
        return value
    path = _ShellPath(value)
    return os.fspath(path) if "{" in value else path  # A sweep fills placeholders only in text.


def _overrides(settings: list[str]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f"--set {quoted(setting)}: write it as KEY=VALUE, such as --set agents=20.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            if text.startswith("["):
                raise InputError(
                    f"--set {key}: cannot read {quoted(text)}. Write it as in TOML, with words in quotes, "
                    "and quote the whole: --set \"event=[{step=10, source='liars', cut=true}]\"."
                ) from None
            value = text  # Notation needs no second pair of quotes.
        if key.removeprefix("sweep.") in ("network", "agent_table"):
            value = _from_shell_folder(value, is_file=key.endswith("agent_table"))
        if key.startswith("sweep.") and isinstance(keys.setdefault("sweep", {}), dict):
            keys["sweep"][key.removeprefix("sweep.")] = value
        else:
            keys[key] = value
    return keys
