"""A cell's trials as work that can be sent to a thread, a process or a cluster."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lagado import __version__
from lagado.errors import InputError, RunError
from lagado.scenario import Scenario
from lagado.scenario.roster import Roster

if TYPE_CHECKING:
    from lagado.society.trials import Trials

Array = NDArray[Any]


class Outcomes(NamedTuple):
    """What some trials gave, a row for each."""

    measures: Array  # by trial, step (all of them, or just the last), group (everyone first) and measure
    credences: Array  # final, by trial and agent; NaN past a trial's size; no columns unless asked for
    groups: Array  # of the same agents


def samples(*scenarios: Scenario) -> list["Trials"]:
    """The trials of one scenario for each mix of agent classes and kind of network."""
    from lagado.society.trials import Trials

    kinds = {}
    for scenario in scenarios:
        classes = scenario.values_of("agent_class")
        if isinstance(network := scenario.network, Roster) and "agent_class" in network.agent_columns:
            classes += network.agent_columns["agent_class"].values
        kinds[frozenset(classes), type(network)] = scenario
    return [Trials(scenario.model_copy(update={"seed": 0})) for scenario in kinds.values()]


def own_classes(*scenarios: Scenario) -> dict[str, type]:
    """The user's own agent classes, by name."""
    own = {kind for trials in samples(*scenarios) for kind in trials.own_classes.values()}
    by_name = {kind.__name__: kind for kind in own}
    if len(by_name) < len(own):
        raise InputError("agent_class: two classes have one name. Give each its own __name__.")
    return by_name


@dataclass(frozen=True)
class Job:
    trials: "Trials"
    record: tuple[str, ...]
    steps: int
    agents: int
    groups: list[str]
    version: str = __version__

    @classmethod
    def of(cls, scenario: Scenario, record: tuple[str, ...]) -> "Job":
        from lagado.society.trials import Trials

        trials = Trials(scenario)
        trials.prepare()
        return cls(trials, record, scenario.steps, scenario.size.most, scenario.group_names, __version__)

    @property
    def bytes_a_trial(self) -> int:
        rows = (self.steps + 1 if "steps" in self.record else 1) * (1 + len(self.groups))
        return 200 * rows + 10 * self.agents * ("credences" in self.record)


def play(job: Job, trials: range) -> tuple[Outcomes, float]:
    """Run some trials of one cell. Return what they gave, and the seconds that they took."""
    if job.version != __version__:
        raise RunError(f"a worker has Lagado {__version__}, not {job.version}. Install the same on all.")
    began, every_step = time.perf_counter(), "steps" in job.record
    shape = (len(trials), job.agents * ("credences" in job.record))
    credences, groups = np.full(shape, np.nan), np.zeros(shape, np.int16)
    if "credences" in job.record:
        rows = []
        for row, (measured, final) in enumerate(job.trials.finals(trials, every_step)):
            rows.append(measured)
            credences[row, : len(final.names)] = final.credences
            if job.groups:
                groups[row, : len(final.names)] = list(map(job.groups.index, final.agent_columns()["group"]))
        measures = np.array(rows)
    else:
        measures = job.trials.measures(trials, every_step)
    return Outcomes(measures, credences, groups), time.perf_counter() - began
