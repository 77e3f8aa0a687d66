"""The society's DataCollector."""

from bisect import bisect_left
from functools import partial
from operator import attrgetter
from typing import Any

import mesa
import pandas as pd

from lagado.society.measures import measure_columns


class Collector(mesa.DataCollector):
    """Has a column for each measure, and a row for each step. Collecting a step again replaces its rows."""

    model_reporters: dict[str, Any]

    def __init__(self, groups: list[str], credences: bool, trust: bool) -> None:
        self._latest: list[float] = []
        self._step = -1  # the latest that was collected
        self.edited: Any = None  # the society, if it has changed since step 0 was collected
        self._measures = {name: partial(self._read, i) for i, name in enumerate(measure_columns(groups))}
        super().__init__(
            model_reporters=self._measures,
            agent_reporters={name: attrgetter(name) for name in ("name", "credence")} if credences else None,
            tables={"trust": ["Step", "source", "target", "trust"]} if trust else None,
        )

    def _read(self, column: int, _model: Any = None) -> float:
        return self._latest[column]

    def collect(self, model: Any) -> None:
        if (step := model.state.step) == self._step:
            self._drop_rows_of(step)
        self._step, self._latest, self.edited = step, model.measure_row(), None
        reporters, clock = self.model_reporters, vars(model)
        if reporters == self._measures:  # Mesa would take longer to copy them than the step took.
            self.model_reporters = {}
            for name, value in zip(reporters, self._latest, strict=True):
                self.model_vars[name].append(value)
        # Mesa labels the rows by its clock, which moves on before a subclass edits the start.
        now = {name: clock[name] for name in ("_steps", "_time") if name in clock}
        clock.update({name: type(time)(step) for name, time in now.items()})
        try:
            super().collect(model)
        finally:
            self.model_reporters = reporters
            clock.update(now)
        if table := self.tables.get("trust"):
            speakers, listeners = model.named_ends()
            table["Step"] += [step] * len(speakers)
            table["source"] += speakers
            table["target"] += listeners
            table["trust"] += model.trust.tolist()

    def _drop_rows_of(self, step: int) -> None:
        for column in (*self.model_vars.values(), getattr(self, "_collection_steps", [])):
            del column[step:]
        if table := self.tables.get("trust"):
            first = bisect_left(table["Step"], step)
            for column in table.values():
                del column[first:]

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
        if self.edited is not None and self._step == 0:
            self.collect(self.edited)
