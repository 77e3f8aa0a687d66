"""What any run keeps: each credence at each step."""

from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit

from lagado.arrays import Array
from lagado.dashboard.formats import fault_text
from lagado.dashboard.keys import Keys
from lagado.deception import Readership
from lagado.scenario.events import Event
from lagado.society.model import Society

Model = TypeVar("Model", Society, Readership)


class Run(Generic[Model]):
    """Steps are played when they are first asked for. `log_odds` has a row for each step.

    `names` has everyone who is ever there, with any `newcomers` last. Those who are absent have NaN.
    """

    keys: Keys  # that make it again

    def __init__(self, model: Model, names: list[str]) -> None:
        self.model: Model = model
        self.names, self.length = names, model.length
        self.group_names: list[str] = []  # If there are any, the last is for those who are in no group.
        self.groups = np.zeros(len(names), int)  # for each agent, an index into `group_names`
        self.newcomers = range(0)
        self.events_by_step: dict[int, list[Event]] = {}  # in the order of the steps
        self.fault = ""  # why the run ended early, if it did
        self._played = 0
        self.log_odds = np.zeros((model.length + 1, len(names)))
        self._keep(0)

    def _keep(self, step: int) -> None:
        self.log_odds[step] = self.model.log_odds

    @property
    def named_groups(self) -> list[str]:
        return self.group_names[:-1]

    def present(self, step: int) -> Array:
        return np.flatnonzero(~np.isnan(self.log_odds[step]))

    def play_to(self, step: int) -> int:
        """Play on to a step, or to the end if that comes first, and return the step reached."""
        while self._played < min(step, self.length):
            try:
                self.model.step()
            except Exception as error:  # A user's own class can raise anything.
                self.length, self.fault = self._played, f"Step {self._played + 1} failed: {fault_text(error)}"
            else:
                self._played += 1
                self._keep(self._played)
        return min(step, self.length)

    def series(self, measure: str, step: int) -> Array:
        return np.array(self.model.datacollector.model_vars[measure][: step + 1], float)

    def measure_table(self) -> pd.DataFrame:
        self.play_to(self.length)
        return self.model.datacollector.get_model_vars_dataframe().rename_axis("step").reset_index()

    def credence_table(self) -> pd.DataFrame:
        played = self.log_odds[: self.play_to(self.length) + 1]
        return pd.DataFrame(
            {
                "step": np.repeat(np.arange(self.length + 1), len(self.names)),
                "name": self.names * (self.length + 1),
                "credence": expit(played).ravel(),
                "log_odds": played.ravel(),
            }
        ).dropna()
