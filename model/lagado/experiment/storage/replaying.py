"""Play stored trials again, to tell whether today's code still gives them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lagado.errors import InputError
from lagado.experiment.playing.jobs import Job, cells_by_code, play
from lagado.experiment.playing.own_measures import OwnMeasures
from lagado.experiment.playing.pools import Pool
from lagado.experiment.storage import format_1
from lagado.experiment.storage.folder import Folder
from lagado.experiment.storage.record import Record, cell_keys
from lagado.experiment.tables import Piece, measure_tables
from lagado.scenario import Scenario
from lagado.scenario.sweep import Experiment
from lagado.society.measures import measure_columns
from lagado.society.plumbing.trials import Trials

_TOLERANCE = 1e-6
_CELLS, _TRIALS = 6, 24  # at most, for each mix of a user's classes
_LINK_STEPS = 10**7  # Large societies get fewer trials.
_OLD_NETWORKS = "Lagado 0.1 placed the links of laputa(d) by another rule"


class _Disagreement(NamedTuple):
    cell: int
    trial: int
    measure: str
    before: float
    now: float


def refuse_if_trial_differs(record: Record, cell: int, scenario: Scenario, stored: pd.DataFrame) -> None:
    """As a Society plays it. `stored` is the trial's row, or has no rows."""
    mend = "To step through it all the same, give check=False."
    if _has_old_networks(record, cell):
        raise InputError(f"the trial differs from the stored one: {_OLD_NETWORKS}. {mend}")
    if len(stored):
        measures, _ = Trials(scenario).on_mesa(int(stored.index[0]), every_step=False)
        columns = measure_columns(scenario.group_names)
        again = measure_tables(cell, _numbers(stored), measures[np.newaxis], columns, False)
        for disagreement in _disagreements(cell, stored.drop(columns=[*record["measures"]]), again):
            raise InputError(f"{_described(record, disagreement)} {mend}")


def refuse_if_trials_differ(
    folder: Folder, experiment: Experiment, measures: OwnMeasures, pool: Pool
) -> None:
    """So that the trials of two versions, of Lagado or of a user's code, never mix."""
    mend = "Choose another folder. lagado.load still opens this one."
    scenarios = [cell.scenario for cell in experiment.cells]
    if any(_has_old_networks(folder.record, cell) for cell in range(len(scenarios))):
        raise InputError(f"{folder.path}: its trials differ from today's: {_OLD_NETWORKS}. {mend}")
    recorded = tuple(name for name in experiment.record if name == "network")
    for alike in cells_by_code(scenarios):
        held = {cell: scenarios[cell] for cell in alike if folder.store.holds(cell)}
        found, replayed, own_code = [], 0, False
        for cell, count in _sample(held):
            stored = folder.store.first_trials(cell, count).to_pandas().set_index("trial")
            job = Job(cell, scenarios[cell], recorded, measures, folder.record["standard_measures"])
            again, _ = pool.submit(play, job, _numbers(stored)).result()
            found += _disagreements(cell, stored, again)
            replayed += len(stored)
            own_code |= bool(job.trials.own_classes) or job.trials.in_python
        own_code |= any(each.measure in measures for each in found)
        # A rare trial is chaotic, and magnifies another processor's rounding. An edit gets no such allowance.
        if len(found) > (0 if own_code else replayed // 8):
            raise InputError(f"{folder.path}: {_described(folder.record, found[0])} {mend}")


def _sample(scenarios: dict[int, Scenario]) -> list[tuple[int, int]]:
    """Cells from end to end of the sweep, and how many trials of each to play."""
    work = max((each.most_sources * each.steps for each in scenarios.values()), default=0)
    trials, cells = min(_TRIALS, max(2, _LINK_STEPS // (work + 1))), list(scenarios)
    places = np.linspace(0, len(cells) - 1, min(_CELLS, trials, len(cells))).round()
    return [(cells[int(place)], trials // len(places)) for place in places]


def _numbers(stored: pd.DataFrame) -> range:
    return range(stored.index[0], stored.index[-1] + 1)


def _disagreements(cell: int, stored: pd.DataFrame, again: Piece) -> list[_Disagreement]:
    """The first measure that differs, in each trial where any does."""
    names = [name for name in again["trials"].column_names if name in stored]
    before = stored[names].to_numpy(float)
    now = np.column_stack([again["trials"][name].to_numpy() for name in names])
    differs = ~np.isclose(before, now, _TOLERANCE, _TOLERANCE, equal_nan=True)
    return [
        _Disagreement(cell, stored.index[row], names[column], before[row, column], now[row, column])
        for row, column in enumerate(differs.argmax(axis=1))
        if differs[row, column]
    ]


def _described(record: Record, found: _Disagreement) -> str:
    suspects = [*record["agent_code"], *record["network_code"]]
    if found.measure in record["measures"]:
        suspects = [f"the function for {found.measure}"]
    cause = (
        f"Perhaps {' or '.join(suspects)} has changed, or a value that it reads, or it draws unseeded numbers"
        if suspects
        else f"Lagado {record['versions']['lagado']} wrote it, and may have drawn or rounded otherwise"
    )
    return (
        f"trial {found.trial} of cell {found.cell} differs when it is played again: {found.measure} was "
        f"{found.before:.7g}, and is now {found.now:.7g}. {cause}."
    )


def _has_old_networks(record: Record, cell: int) -> bool:
    return record["first_format"] == 1 and format_1.drew_other_networks(cell_keys(record, cell))
