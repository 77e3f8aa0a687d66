"""`lagado.run`: from a scenario or a sweep to its results."""

import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

from lagado.errors import InputError, located, quoted
from lagado.experiment import record
from lagado.experiment.folder import Folder, opened
from lagado.experiment.jobs import samples
from lagado.experiment.pools import Pool, cluster_pool, local_pool, worker_count
from lagado.experiment.progress import Report, reporting
from lagado.experiment.results import Results
from lagado.experiment.scheduling import play_all
from lagado.memory import available_memory
from lagado.scenario import read_keys
from lagado.scenario.loading import FilePath
from lagado.scenario.sweep import Experiment, make_experiment
from lagado.society.measures import MEASURES
from lagado.society.trials import Trials

Source = FilePath | Mapping[str, Any] | Experiment | None
_COLUMNS = {"cell", "trial", "step", *MEASURES, *(f"{name}_se" for name in MEASURES)}
_READ_AT_ONCE_BYTES = 16 * 2**20


def run(
    source: Source = None,
    /,
    *,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: bool | Callable[[int, int], None] = True,
    **keys: Any,
) -> Results:
    """Run every trial of a scenario, or of each cell of its sweep.

    Args:
        source: A scenario file, a dict of keys, or a folder of results to run again. None is the defaults.
        out: A folder in which work is saved as it goes. The same call then carries on from where it stopped.
        workers: How many cores to use; by default all. The results are the same for any number.
        scheduler: The address of a Dask scheduler on which to run instead.
        client: A Dask client on which to run instead.
        progress: Whether to show a bar on a terminal; or a function to call with (done, total).
        keys: Scenario keys, `sweep` and `record`, which override the source's.
    """
    experiment = experiment_of(source, keys)
    _refuse_taken_labels(experiment)
    memory = _largest_trial(experiment)
    kinds = samples(*(cell.scenario for cell in experiment.cells))
    for line in dict.fromkeys(line for trials in kinds for line in trials.prepare()):
        print(line, file=sys.stderr)
    if client is None and scheduler is None:
        fitting = max(1, available_memory() // memory)
        in_python = any(trials.in_python for trials in kinds)
        pool = local_pool(min(worker_count(workers), fitting), in_python)
    else:
        pool = cluster_pool(client, scheduler)
    with ExitStack() as on_failure:
        path = Path(tempfile.mkdtemp(prefix="lagado-") if out is None else out)
        if out is None:
            on_failure.callback(shutil.rmtree, path, ignore_errors=True)
        results = _run_into(path, experiment, pool, reporting(progress), durable=out is not None)
        weakref.finalize(results, on_failure.pop_all().close)
    return results


def experiment_of(source: Source, overrides: Mapping[str, Any]) -> Experiment:
    if isinstance(source, Experiment):
        if overrides:
            raise InputError(
                f"{min(overrides)}: an Experiment is already checked. Give the key when you make it."
            )
        return source
    if source is None or isinstance(source, Mapping):
        return make_experiment(source or {}, Path(), overrides)
    path = Path(source)
    if path.is_dir() or path.name == record.NAME:
        return record.experiment_from(path if path.is_dir() else path.parent, overrides)
    with located(path):
        return make_experiment(read_keys(path), path.parent, overrides)


def _refuse_taken_labels(experiment: Experiment) -> None:
    for cell in experiment.cells:
        for name in _COLUMNS.intersection(cell.labels):
            raise InputError(f"sweep: {quoted(name)} is a column of the results. Choose another name.")


def _largest_trial(experiment: Experiment) -> int:
    """Planning it now refuses a run that cannot fit in memory before any work is done."""
    scenarios = (cell.scenario for cell in experiment.cells)
    largest = max(scenarios, key=lambda each: (each.most_links + each.size.most) * (each.steps + 30) ** 0.5)
    return Trials(largest.model_copy(update={"seed": 0})).memory


def _run_into(
    path: Path,
    experiment: Experiment,
    pool: AbstractContextManager[Pool],
    bar: AbstractContextManager[Report],
    durable: bool,
) -> Results:
    with pool as workers, opened(path, experiment, durable) as folder:
        if any(folder.wanted):
            with bar as report:
                _fill(folder, workers, report)
        summary = folder.finish()
        results = Results(path)
        results.summary = summary
        # Small tables are read now, so that they outlast any later change to the folder.
        for table in ("trials", *experiment.record):
            if (file := path / f"{table}.parquet").exists() and file.stat().st_size < _READ_AT_ONCE_BYTES:
                getattr(results, table)
    return results


def _fill(folder: Folder, pool: Pool, report: Report) -> None:
    done, total = sum(trials.start for trials in folder.wanted), sum(trials.stop for trials in folder.wanted)
    report(done, total)
    for cell, trials, outcomes in play_all(folder.experiment, folder.wanted, pool):
        folder.save(cell, trials, outcomes)
        done += len(trials)
        report(done, total)
