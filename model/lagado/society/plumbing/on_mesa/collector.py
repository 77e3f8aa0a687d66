"""The society's DataCollector."""

from bisect import bisect_left
from functools import partial
from operator import attrgetter
from typing import Any

import mesa
import pandas as pd

from lagado.society.measures import measure_columns


class Collector(mesa.DataCollector):
    """Has a column for each measure, and a row for each step."""

    model_reporters: dict[str, Any]

    def __init__(self, groups: list[str], credences: bool, trust: bool) -> None:
        self._latest: list[float] = []
        self._measures = {name: partial(self._read, i) for i, name in enumerate(measure_columns(groups))}
        super().__init__(
            model_reporters=self._measures,
            agent_reporters={name: attrgetter(name) for name in ("name", "credence")} if credences else None,
            tables={"trust": ["Step", "source", "target", "trust"]} if trust else None,
        )

    def _read(self, column: int, _model: Any = None) -> float:
        return self._latest[column]

    def collect(self, model: Any) -> None:
        self._latest, reporters = model.measure_row(), self.model_reporters
        if reporters == self._measures:  # Mesa would take longer to copy them than the step took.
            self.model_reporters = {}
            for name, value in zip(reporters, self._latest, strict=True):
                self.model_vars[name].append(value)
        try:
            super().collect(model)
        finally:
            self.model_reporters = reporters
        if table := self.tables.get("trust"):
            first = bisect_left(table["Step"], step := model.state.step)
            for column in table.values():
                del column[first:]  # if this step has been collected before
            speakers, listeners = model.named_ends()
            table["Step"] += [step] * len(speakers)
            table["source"] += speakers
            table["target"] += listeners
            table["trust"] += model.trust.tolist()

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        self._catch_up()
        return super().get_model_vars_dataframe()

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        self._catch_up()
        return super().get_agent_vars_dataframe()

    def get_table_dataframe(self, table_name: str) -> pd.DataFrame:
        self._catch_up()
        return super().get_table_dataframe(table_name)

    def _catch_up(self) -> None:
        """For a user who took hold of it before she edited the start."""
        vars(self)["collect"].catch_up()
