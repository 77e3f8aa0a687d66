"""A cell's trials as work that can be sent to a thread, a process or a cluster."""

import time
from dataclasses import dataclass

import numpy as np

from lagado import __version__
from lagado.errors import InputError, RunError
from lagado.experiment.loop import Outcomes, run_trials
from lagado.planning import BUILT_IN_SIDES, blueprint_of
from lagado.rules.plan import Plan
from lagado.scenario import Scenario
from lagado.scenario.roster import Roster


def own_classes(*scenarios: Scenario) -> dict[str, type]:
    """The user's own agent classes, by name. A scenario with any of them runs on the Mesa driver."""
    values = []
    for scenario in scenarios:
        values += scenario.values_of("agent_class")
        if isinstance(network := scenario.network, Roster) and "agent_class" in network.agent_columns:
            values += network.agent_columns["agent_class"].values
    if all(value in BUILT_IN_SIDES for value in values):
        return {}
    from lagado.society.inquirer import Inquirer, agent_class_of

    classes = map(agent_class_of, values)
    own = {found for found in classes if found.__module__ != Inquirer.__module__}
    by_name = {found.__name__: found for found in own}
    if len(by_name.keys() - BUILT_IN_SIDES.keys()) < len(own):
        raise InputError("agent_class: two classes have one name. Give each its own __name__.")
    return by_name


@dataclass(frozen=True)
class Job:
    plan: Plan
    seed: int
    record: tuple[str, ...]
    memory: int
    scenario: Scenario | None  # for the Mesa driver
    classes: dict[str, type]
    version: str

    @classmethod
    def of(cls, scenario: Scenario, record: tuple[str, ...]) -> "Job":
        assert scenario.seed is not None
        blueprint, classes = blueprint_of(scenario), own_classes(scenario)
        for_mesa = scenario if classes else None
        return cls(blueprint.plan, scenario.seed, record, blueprint.memory, for_mesa, classes, __version__)

    def blank(self, trials: int) -> Outcomes:
        return Outcomes.blank(self.plan, trials, "steps" in self.record, "credences" in self.record)


def play(job: Job, trials: range) -> tuple[Outcomes, float]:
    """Run some trials of one cell. Return what they gave, and the seconds that they took."""
    if job.version != __version__:
        raise RunError(f"a worker has Lagado {__version__}, not {job.version}. Install the same on all.")
    began, outcomes = time.perf_counter(), job.blank(len(trials))
    if job.scenario is None:
        run_trials(job.plan, job.seed, trials.start, outcomes, np.empty(job.memory // 8))
    else:
        for row, trial in enumerate(trials):
            _play_on_mesa(job, trial, Outcomes(*(array[row] for array in outcomes)))
    return outcomes, time.perf_counter() - began


def _play_on_mesa(job: Job, trial: int, out: Outcomes) -> None:
    from lagado.society import Society

    # A name alone will not do on a worker: unpickling a class defines empty ones of the same name.
    society = Society(job.scenario, trial=trial, agent_classes=job.classes.values())
    society.run_model()
    for column, values in enumerate(society.datacollector.model_vars.values()):
        out.measures.reshape(len(out.measures), -1)[:, column] = values[-len(out.measures) :]
    if len(out.credences):
        out.credences[: len(society.names)] = society.credences
        out.groups[: len(society.names)] = society.state.agents["group"]
