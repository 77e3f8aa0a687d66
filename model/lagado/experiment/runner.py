"""`lagado.run`: from a scenario or a sweep to its results."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import psutil

from lagado.errors import InputError, located, quoted
from lagado.experiment import record
from lagado.experiment.folder import Folder, opened
from lagado.experiment.jobs import Job, own_classes, play
from lagado.experiment.pools import Pool, cluster_pool, local_pool, worker_count
from lagado.experiment.progress import Report, reporting
from lagado.experiment.results import Results
from lagado.experiment.scheduling import play_all
from lagado.rules.measures import MEASURES
from lagado.scenario import read_keys
from lagado.scenario.loading import FilePath
from lagado.scenario.sweep import Experiment, make_experiment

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
    largest = _largest_job(experiment)
    if client is None and scheduler is None:
        room = max(1, psutil.virtual_memory().available // largest.memory)
        in_python = any(own_classes(cell.scenario) for cell in experiment.cells)
        pool = local_pool(min(worker_count(workers), room), in_python)
    else:
        pool = cluster_pool(client, scheduler)
    with ExitStack() as on_failure:
        path = Path(tempfile.mkdtemp(prefix="lagado-") if out is None else out)
        if out is None:
            on_failure.callback(shutil.rmtree, path, ignore_errors=True)
        results = _run_into(path, experiment, pool, reporting(progress), largest, durable=out is not None)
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


def _largest_job(experiment: Experiment) -> Job:
    """Planning it now refuses a run that cannot fit in memory before any work is done."""
    scenarios = (cell.scenario for cell in experiment.cells)
    largest = max(scenarios, key=lambda each: (each.most_links + each.size.most) * (each.steps + 30) ** 0.5)
    return Job.of(largest.model_copy(update={"seed": 0}), experiment.record)


def _run_into(
    path: Path,
    experiment: Experiment,
    pool: AbstractContextManager[Pool],
    bar: AbstractContextManager[Report],
    sample: Job,
    durable: bool,
) -> Results:
    with pool as workers, opened(path, experiment, durable) as folder:
        if any(folder.wanted):
            play(sample, range(0))  # Compile here, where Ctrl-C is heard.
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
