"""The tables of results: a row for each trial and, on request, for each step and each agent."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from lagado.experiment.jobs import Array, Outcomes
from lagado.scenario import Scenario
from lagado.scenario.roster import Roster
from lagado.scenario.sweep import Experiment
from lagado.society.measures import measure_columns


def schemas_of(experiment: Experiment) -> dict[str, pa.Schema]:
    """`trials` comes last, since a folder's work counts as done when that table has it."""
    groups = list(dict.fromkeys(name for cell in experiment.cells for name in cell.scenario.group_names))
    which = [("cell", pa.int64()), ("trial", pa.int64())]
    measures = [(name, pa.float64()) for name in measure_columns(groups)]
    agent = [("agent", pa.string()), *([("group", pa.string())] if groups else [])]
    columns = {
        "steps": [*which, ("step", pa.int64()), *measures],
        "credences": [*which, *agent, ("credence", pa.float64())],
        "trials": [*which, *measures],
    }
    return {name: pa.schema(columns[name]) for name in (*experiment.record, "trials")}


def table_of(
    name: str, schema: pa.Schema, scenario: Scenario, cell: int, first: int, out: Outcomes
) -> pa.Table:
    columns = dict(
        _credences(scenario, out) if name == "credences" else _measures(scenario, out, name == "steps")
    )
    rows = len(columns["trial"])
    columns |= {"cell": np.full(rows, cell), "trial": columns["trial"] + first}
    arrays = [
        pa.array(columns[field.name], field.type, from_pandas=True)
        if field.name in columns
        else pa.nulls(rows, field.type)
        for field in schema
    ]
    return pa.table(arrays, schema=schema)


def _measures(scenario: Scenario, out: Outcomes, every_step: bool) -> Iterator[tuple[str, Array]]:
    measures = out.measures if every_step else out.measures[:, -1:]
    trials, steps = measures.shape[:2]
    yield "trial", np.repeat(np.arange(trials), steps)
    yield "step", np.tile(np.arange(steps), trials)
    yield from zip(measure_columns(scenario.group_names), measures.reshape(trials * steps, -1).T, strict=True)


def _credences(scenario: Scenario, out: Outcomes) -> Iterator[tuple[str, Array]]:
    trial, agent = np.nonzero(~np.isnan(out.credences))
    names = scenario.network.names if isinstance(scenario.network, Roster) else range(scenario.size.most)
    yield "trial", trial
    yield "agent", np.array([str(name) for name in names], object)[agent]
    if scenario.group_names:
        yield "group", np.array(scenario.group_names, object)[out.groups[trial, agent]]
    yield "credence", out.credences[trial, agent]
