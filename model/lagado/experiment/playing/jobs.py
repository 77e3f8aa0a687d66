"""A cell's trials as work that can be sent to a thread, a process or a cluster."""

import time
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from lagado import __version__
from lagado.arrays import Array
from lagado.errors import InputError, RunError
from lagado.experiment.playing.network_measures import NETWORK_MEASURES, network_measures
from lagado.experiment.playing.own_measures import OwnMeasures, measured
from lagado.experiment.tables import AGENT_AND_LINK_TABLES, FinalRows, Piece, measure_tables
from lagado.scenario import Scenario
from lagado.society.measures import MEASURES, measure_columns
from lagado.society.plumbing.trials import Trials


def cells_by_code(scenarios: Iterable[Scenario]) -> list[list[int]]:
    """The cells' numbers, put together where they have the same agent classes and network function."""
    cells: dict[object, list[int]] = {}
    for cell, scenario in enumerate(scenarios):
        function = getattr(scenario.network, "function", None)
        cells.setdefault((frozenset(scenario.agent_classes), id(function)), []).append(cell)
    return list(cells.values())


def own_classes(all_trials: Iterable[Trials]) -> dict[str, type]:
    """The user's own agent classes, by name."""
    by_name: dict[str, type] = {}
    for trials in all_trials:
        for name, cls in trials.own_classes.items():
            if by_name.setdefault(name, cls) is not cls:
                raise InputError("agent_class: two classes have one name. Give each its own __name__.")
    return by_name


def recorded_bytes(scenario: Scenario, record: tuple[str, ...]) -> int:
    """About the most that one trial adds to the tables."""
    steps = scenario.steps + 2 if "steps" in record else 1
    agent = 40 * ("credences" in record) + 140 * ("agents" in record)
    agent += 64 * ("trajectories" in record) * (scenario.steps + 1)
    measures = 8 * (3 + len(MEASURES) * (1 + len(scenario.group_names)))
    return steps * measures + agent * scenario.most_agents + 80 * ("links" in record) * scenario.most_links


class Job:
    def __init__(
        self,
        cell: int,
        scenario: Scenario,
        record: tuple[str, ...],
        measures: OwnMeasures,
        standard: list[str],
    ) -> None:
        """`standard` names the built-in measures that are kept."""
        self.cell, self.record, self.measures, self.standard = cell, record, measures, standard
        self.trials, self.groups, self.version = Trials(scenario), scenario.group_names, __version__

    def measure_tables(self, trials: range, measures: Array) -> Piece:
        """`measures` is by trial, step, group and measure."""
        if self.standard != list(MEASURES):
            measures = measures[
                ..., [column for column, name in enumerate(MEASURES) if name in self.standard]
            ]
        names = [name for name in measure_columns(self.groups) if name.partition("[")[0] in self.standard]
        return measure_tables(self.cell, trials, measures, names, "steps" in self.record)


def play(job: Job, trials: range) -> tuple[Piece, float]:
    """Run some trials of one cell. Return what they gave, and the seconds that they took."""
    if job.version != __version__:
        raise RunError(f"a worker has Lagado {__version__}, not {job.version}. Install the same on all.")
    began, every_step = time.perf_counter(), "steps" in job.record
    if job.measures or set(job.record) - {"steps"}:
        piece = _with_final_states(job, trials, every_step)
    else:
        measures = job.trials.measures(trials, every_step)
        piece = job.measure_tables(trials, measures)
    return piece, time.perf_counter() - began


def _with_final_states(job: Job, trials: range, every_step: bool) -> Piece:
    gathered = {
        name: FinalRows(name, bool(job.groups)) for name in AGENT_AND_LINK_TABLES if name in job.record
    }
    measures, extras = [], []
    network: tuple[object, ...] = ()
    shape: tuple[float, ...] = ()
    finals = job.trials.finals(trials, every_step, traced="trajectories" in job.record)
    for trial, (standard, final) in zip(trials, finals, strict=True):
        measures.append(standard.copy())
        for rows in gathered.values():
            rows.add(final)
        if "network" in job.record:
            before, network = network, (len(final.names), *(end.tobytes() for end in final.ends))
            if network != before:
                shape = network_measures(len(final.names), *final.ends)
        extras.append([*shape, *measured(job.measures, final, trial)])
    piece = job.measure_tables(trials, np.array(measures))
    names = [*(NETWORK_MEASURES if "network" in job.record else ()), *job.measures]
    for name, values in zip(names, np.array(extras, float).T, strict=True):
        piece["trials"] = piece["trials"].append_column(name, pa.array(values, from_pandas=True))
    return piece | {name: rows.table(job.cell, trials) for name, rows in gathered.items()}
