"""A Mesa model with its past kept, so that the page can go back as well as forward."""

from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit

from lagado.dashboard import caps
from lagado.deception import JointPosterior, Readership, joint_posterior
from lagado.errors import InputError
from lagado.rules.state import Array
from lagado.scenario import make_scenario
from lagado.society import Society

Keys = dict[str, Any]
Model = TypeVar("Model", Society, Readership)

FIXED_NETWORK = ("agent", "link", "direction")


def without(keys: Keys, *names: str) -> Keys:
    return {key: value for key, value in keys.items() if key not in names}


class Run(Generic[Model]):
    """Steps are played when they are first asked for. Each array has a row for each step."""

    keys: Keys  # that make it again

    def __init__(self, model: Model, names: list[str]) -> None:
        self.model: Model = model
        self.names, self.length = names, model.length
        self.log_odds = self._rows(len(names), np.float64)
        self._keep(0)

    def _rows(self, width: int, dtype: type) -> Array:
        return np.zeros((self.model.length + 1, width), dtype)

    def _keep(self, step: int) -> None:
        self.log_odds[step] = self.model.log_odds

    def reach(self, step: int) -> int:
        """Play on to a step, or to the end if that comes first, and return the step reached."""
        step = min(step, self.length)
        while self.model.steps < step:
            self.model.step()
            self._keep(self.model.steps)
        return step

    def series(self, measure: str, step: int) -> Array:
        return np.array(self.model.datacollector.model_vars[measure][: step + 1])

    def measure_table(self) -> pd.DataFrame:
        self.reach(self.length)
        return self.model.datacollector.get_model_vars_dataframe().rename_axis("step").reset_index()

    def credence_table(self) -> pd.DataFrame:
        self.reach(self.length)
        return pd.DataFrame(
            {
                "step": np.repeat(np.arange(self.length + 1), len(self.names)),
                "name": self.names * (self.length + 1),
                "credence": expit(self.log_odds).ravel(),
                "log_odds": self.log_odds.ravel(),
            }
        )


class SocietyRun(Run[Society]):
    """`trust`, `heard` and `pushes` have a column for each source: the inquiries, then the links."""

    def __init__(self, keys: Keys) -> None:
        # With no folder, a key that names a file is refused.
        self.scenario = make_scenario(without(keys, "trial"))
        caps.check(self.scenario)
        society = Society(self.scenario, trial=keys.get("trial", 0))
        self.keys = self.scenario.to_keys() | {"trial": society.trial}
        if "direction" in keys and "agent" in keys:  # Keep the links as given, so that it can be undone.
            self.keys |= {key: keys[key] for key in FIXED_NETWORK if key in keys}
        self.speakers, self.listeners = (
            society.state.sources[end].astype(np.intp) for end in ("speaker", "listener")
        )
        self.model, count = society, len(self.speakers)
        self.trust, self.pushes = self._rows(count, np.float32), self._rows(count, np.float32)
        self.heard = self._rows(count, np.int8)
        super().__init__(society, [str(name) for name in society.names])

    def _keep(self, step: int) -> None:
        """A push is what a report added to its listener's log-odds."""
        super()._keep(step)
        society = self.model
        self.trust[step] = society.trust_in(np.arange(len(self.speakers)))
        self.heard[step] = heard = society.heard
        if step:
            against, favour = self._strength.T
            self.pushes[step] = heard * np.log(np.where(heard > 0, favour, against))
        self._strength: Array = society.state.sources["strength"].copy()

    @property
    def link_count(self) -> int:
        return len(self.speakers) - len(self.names)

    def society_at(self, step: int) -> Society:
        society = Society(self.scenario, trial=self.model.trial)
        for _ in range(min(step, self.length)):
            society.step()
        return society

    @cached_property
    def outcome(self) -> dict[str, float]:
        """The measures at the end."""
        self.reach(self.length)
        return self.model.measures


class ReaderRun(Run[Readership]):
    """`counts` holds each reader's articles for A, her own tests for A, and her tests against it."""

    def __init__(self, keys: Keys) -> None:
        for key, cap in (("readers", caps.AGENTS), ("steps", caps.STEPS)):
            if isinstance(keys[key], int | float) and keys[key] > cap:
                raise InputError(f"{key}: the dashboard's cap is {cap:,}. Ask for fewer.")
        self.keys, readership = keys, Readership(**keys)
        self.counts = np.zeros((readership.length + 1, len(readership.readers), 3), np.int16)
        super().__init__(readership, [str(number) for number in range(len(readership.readers))])

    def _keep(self, step: int) -> None:
        super()._keep(step)
        self.counts[step] = [(her.supporting, her.tests_for, her.tests_against) for her in self.model.readers]

    def posterior(self, reader: int, step: int) -> JointPosterior:
        world = self.model
        supporting, tests_for, tests_against = self.counts[step, reader].tolist()
        return joint_posterior(
            *(supporting, step, world.a, world.b, world.deception, world.slant, world.prior),
            tests_for=tests_for,
            tests_against=tests_against,
        )
