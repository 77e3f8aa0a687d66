"""`lagado.run`: from a scenario or a sweep to its results."""

import shutil
import sys
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

# Mesa inspects the whole stack as it loads, which takes a tenth of a second longer from deep among imports.
import mesa  # noqa: F401

from lagado.engine.blueprint import require_memory
from lagado.errors import InputError, located, quoted
from lagado.experiment.playing.cross_checking import cross_check
from lagado.experiment.playing.jobs import cells_by_code, own_classes, recorded_bytes
from lagado.experiment.playing.network_measures import NETWORK_MEASURES
from lagado.experiment.playing.own_measures import OwnMeasures, checked_measures
from lagado.experiment.playing.pools import Pool, cluster_pool, local_pool, worker_count
from lagado.experiment.playing.progress import Progress, reporting
from lagado.experiment.playing.scheduling import TASKS_A_WORKER, play_all
from lagado.experiment.results import Results
from lagado.experiment.statistics import SUFFIXES
from lagado.experiment.storage import format_2, record
from lagado.experiment.storage.folder import Folder, claimed, opened
from lagado.experiment.storage.recording import record_of
from lagado.experiment.storage.replaying import refuse_if_trials_differ
from lagado.experiment.storage.rerunning import experiment_from
from lagado.memory import available_memory
from lagado.scenario import Scenario, read_keys
from lagado.scenario.loading import FilePath
from lagado.scenario.sweep import Experiment, make_experiment
from lagado.seeds import fresh_seed
from lagado.society.measures import MEASURES
from lagado.society.plumbing.trials import Trials

Source = FilePath | Mapping[str, Any] | Experiment | None


def run(
    source: Source = None,
    /,
    *,
    out: FilePath | None = None,
    measures: OwnMeasures | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Progress = True,
    **keys: Any,
) -> Results:
    """Run every trial of a scenario, or of each cell of its sweep.

    Args:
        source: A scenario file, a dict of keys, or a folder of results to run again. None is the defaults.
        out: A folder in which work is saved as it goes. The same call then carries on from where it stopped.
        measures: Your own measures by name, each a function from a trial's final state to a number.
        workers: How many cores to use; by default all. The results are the same for any number.
        scheduler: The address of a Dask scheduler on which to run instead.
        client: A Dask client on which to run instead.
        progress: Whether to show a bar on a terminal; or a function to call with (done, total).
        keys: Scenario keys, `sweep` and `record`, which override the source's.
    """
    experiment = experiment_of(source, keys, measures_given=measures is not None)
    measures = checked_measures({} if measures is None else measures)
    standard = _standard_measures(experiment, measures)
    _refuse_taken_names(experiment, measures, standard)
    if sum(where is not None for where in (workers, scheduler, client)) > 1:
        raise InputError("workers, scheduler and client each say where trials run. Give only one.")
    scenarios = [cell.scenario for cell in experiment.cells]
    # Planning the largest now refuses a run that cannot fit in memory before any work is done.
    largest = max(scenarios, key=lambda each: each.most_sources * (each.steps + 30) ** 0.5)
    memory = _trials_of(largest).memory + TASKS_A_WORKER * recorded_bytes(largest, experiment.record)
    if "trajectories" in experiment.record:
        with located("record"):
            require_memory(
                TASKS_A_WORKER * max(recorded_bytes(each, experiment.record) for each in scenarios)
            )
    cross_check(scenarios)
    samples = [_trials_of(scenarios[cells[0]]) for cells in cells_by_code(scenarios)]
    classes = own_classes(samples)
    # Compiled here, where Ctrl-C is heard.
    for line in dict.fromkeys(line for trials in samples for line in trials.prepare()):
        print(line, file=sys.stderr)
    patches = samples[0].patches
    if client is None and scheduler is None:
        fitting = max(1, available_memory() // memory)
        needs_processes = any(trials.in_python for trials in samples) and not patches
        pool = local_pool(min(worker_count(workers), fitting), needs_processes)
    elif patches:
        raise InputError(f"{patches[0]} has been replaced here, but not on the cluster. Write a subclass.")
    else:
        pool = cluster_pool(client, scheduler)

    with ExitStack() as on_failure:
        path = Path(tempfile.mkdtemp(prefix="lagado-") if out is None else out)
        if out is None:
            on_failure.callback(shutil.rmtree, path, ignore_errors=True)
        with pool as cores, claimed(path) as old:
            experiment = experiment.seeded(_seed_for(experiment, old))
            with opened(
                path, old, record_of(experiment, classes, measures, standard), out is not None
            ) as folder:
                _fill(folder, experiment, measures, cores, progress)
                summary = folder.finish()
            results = Results(path, experiment)
            results.summary = summary
            if out is not None:
                results.read_small_tables()
        weakref.finalize(results, on_failure.pop_all().close)
    return results


def experiment_of(source: Source, overrides: Mapping[str, Any], measures_given: bool = False) -> Experiment:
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
        return experiment_from(path if path.is_dir() else path.parent, overrides, measures_given)
    with located(path):
        return make_experiment(read_keys(path), path.parent, overrides)


def _standard_measures(experiment: Experiment, measures: OwnMeasures) -> list[str]:
    """A measure that Lagado 0.2 lacked gives way to a user's measure or swept key of its name."""
    hers = {name + suffix for name in measures for suffix in SUFFIXES}
    hers.update(name for cell in experiment.cells for name in cell.labels)
    return [
        name
        for name in MEASURES
        if name in format_2.MEASURES or hers.isdisjoint(name + suffix for suffix in SUFFIXES)
    ]


def _refuse_taken_names(experiment: Experiment, measures: OwnMeasures, standard: list[str]) -> None:
    """Each column of the summary needs a name of its own."""
    built_in = [*standard, *(NETWORK_MEASURES if "network" in experiment.record else ())]
    taken = {"cell", "trial", "step", *(name + suffix for name in built_in for suffix in SUFFIXES)}
    labels = {name for cell in experiment.cells for name in cell.labels}
    for name in taken & labels:
        raise InputError(f"sweep: {quoted(name)} is a column of the results. Choose another name.")
    taken |= {"trials", *labels}
    for column in (name + suffix for name in measures for suffix in SUFFIXES):
        if column in taken:
            raise InputError(f"measures: {quoted(column)} is a column of the results. Choose another name.")
        taken.add(column)


def _trials_of(scenario: Scenario) -> Trials:
    """To ask about, before the seed is known."""
    return Trials(scenario.model_copy(update={"seed": 0}))


def _seed_for(experiment: Experiment, old: record.Record | None) -> int:
    """For the cells that have none: the one that was drawn for them before, or else a new one."""
    for number, cell in enumerate(experiment.cells):
        if cell.scenario.seed is None and old and number < len(old["cells"]):
            return record.cell_keys(old, number)["seed"]
    return fresh_seed()


def _fill(
    folder: Folder, experiment: Experiment, measures: OwnMeasures, pool: Pool, progress: Progress
) -> None:
    refuse_if_trials_differ(folder, experiment, measures, pool)
    folder.begin()
    done, total = sum(trials.start for trials in folder.wanted), sum(trials.stop for trials in folder.wanted)
    if done == total:
        return
    with reporting(progress) as report:
        report(done, total)
        for cell, trials, piece in play_all(
            experiment, measures, folder.record["standard_measures"], folder.wanted, pool
        ):
            folder.save(cell, trials, piece)
            done += len(trials)
            report(done, total)
