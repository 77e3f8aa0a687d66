"""One scenario's trials: all that an experiment asks of the model."""

from collections.abc import Iterator

import numpy as np

from lagado.errors import InputError
from lagado.experiment.loop import Outcomes, run_trials
from lagado.planning import BUILT_IN_SIDES, blueprint_of
from lagado.rules.state import Array
from lagado.scenario import Scenario
from lagado.society.inquirer import Inquirer, agent_class_of
from lagado.society.measures import MEASURES
from lagado.society.model import Society


class Snapshot(Society):
    """The state in which a trial ended."""

    @property
    def ends(self) -> tuple[Array, Array]:
        """The numbers of each link's speaker and listener."""
        links = self.state.sources[len(self.names) :]
        return links["speaker"].astype(np.int64), links["listener"].astype(np.int64)

    def agent_columns(self) -> dict[str, Array]:
        out_degree, in_degree = (np.bincount(end, minlength=len(self.names)) for end in self.ends)
        columns = {name: column.to_numpy() for name, column in self.agent_table().items()}
        return columns | {"in_degree": in_degree, "out_degree": out_degree}

    def link_columns(self) -> dict[str, Array]:
        return {name: column.to_numpy() for name, column in self.link_table().items()}


class Trials:
    """Can be pickled. Making one refuses a scenario that cannot fit in memory."""

    def __init__(self, scenario: Scenario) -> None:
        assert scenario.seed is not None
        blueprint = blueprint_of(scenario)
        self._scenario, self._seed, self._plan = scenario, scenario.seed, blueprint.plan
        self.memory: int = blueprint.memory  # bytes for one trial
        own = {
            kind for kind in map(agent_class_of, blueprint.classes) if kind.__module__ != Inquirer.__module__
        }
        self.own_classes: dict[str, type] = {kind.__name__: kind for kind in own}
        if len(self.own_classes.keys() - BUILT_IN_SIDES.keys()) < len(own):
            raise InputError("agent_class: two classes have one name. Give each its own __name__.")
        self.in_python = bool(own)

    def prepare(self) -> list[str]:
        """Compile. Return a line for each method that forces Python, saying why."""
        self.measures(range(0), every_step=False)
        return []

    def measures(self, trials: range, every_step: bool) -> Array:
        """By trial, step (all, or the last), group (everyone first) and measure."""
        out = Outcomes.blank(self._plan, len(trials), every_step)
        if self.in_python and trials:
            return np.array([measures for measures, _ in self.finals(trials, every_step)])
        run_trials(self._plan, self._seed, trials.start, out, np.empty(self.memory // 8))
        return _widened(out.measures)

    def finals(self, trials: range, every_step: bool) -> Iterator[tuple[Array, Snapshot]]:
        """Each trial's measures, and its exact final state."""
        for trial in trials:
            society = Snapshot(self._scenario, trial=trial, agent_classes=self.own_classes.values())
            society.run_model()
            rows = np.array(list(society.datacollector.model_vars.values())).T
            rows = rows.reshape(len(rows), 1 + len(self._scenario.group_names), -1)
            yield _widened(rows if every_step else rows[-1:]), society


def _widened(measures: Array) -> Array:
    """The measures that the loop does not work out are undefined. p is true, which gives three of them."""
    wide = np.full((*measures.shape[:-1], len(MEASURES)), np.nan)
    wide[..., : measures.shape[-1]] = measures
    for suffix in ("", "_change"):
        wide[..., MEASURES.index(f"veritistic_value{suffix}")] = wide[
            ..., MEASURES.index(f"mean_credence{suffix}")
        ]
    wide[..., MEASURES.index("truth")] = 1
    return wide
