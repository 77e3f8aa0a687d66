"""The society's DataCollector."""

from functools import partial
from typing import Any

import mesa
import pandas as pd

from lagado.society.measures import measure_columns
from lagado.society.plumbing.tables import Snapshot


class Collector(mesa.DataCollector):
    """Has a column for each measure, and works all of them out in one pass."""

    def __init__(self, groups: list[str], credences: bool, trust: bool) -> None:
        self._latest: list[float] = []
        self.edited: Any = None  # the society, if it has changed since step 0 was collected
        super().__init__(
            model_reporters={name: partial(self._read, i) for i, name in enumerate(measure_columns(groups))},
            agent_reporters={"name": "name", "credence": "credence"} if credences else None,
            tables={"trust": ["Step", "source", "target", "trust"]} if trust else None,
        )

    def _read(self, column: int, _model: Any = None) -> float:
        return self._latest[column]

    def collect(self, model: Snapshot) -> None:
        self._latest = model.measure_row()
        super().collect(model)
        if table := self.tables.get("trust"):
            speakers, listeners = model.named_ends()
            table["Step"] += [model.state.step] * len(speakers)
            table["source"] += speakers
            table["target"] += listeners
            table["trust"] += model.trust.tolist()

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        self.take_in_edits()
        return super().get_model_vars_dataframe()

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        self.take_in_edits()
        return super().get_agent_vars_dataframe()

    def get_table_dataframe(self, table_name: str) -> pd.DataFrame:
        self.take_in_edits()
        return super().get_table_dataframe(table_name)

    def take_in_edits(self) -> None:
        """Those before step 1 are part of the start, so its rows are collected again."""
        model, self.edited = self.edited, None
        if model is None or not self._latest:
            return
        for column in (*self.model_vars.values(), *self.tables.get("trust", {}).values()):
            column.clear()
        getattr(self, "_collection_steps", []).clear()
        now, model.time = getattr(model, "time", 0.0), 0.0  # Mesa 3.5 goes by this, and may have moved it.
        self.collect(model)
        model.time = now
