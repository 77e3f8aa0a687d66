"""The society's DataCollector."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import mesa

from lagado.rules.measures import measure_columns

if TYPE_CHECKING:
    from lagado.society.model import Society


class Collector(mesa.DataCollector):
    """Has a column for each measure, and works all of them out in one pass."""

    def __init__(self, groups: list[str], credences: bool, trust: bool) -> None:
        self._latest: list[float] = []
        super().__init__(
            model_reporters={name: partial(self._read, i) for i, name in enumerate(measure_columns(groups))},
            agent_reporters={"name": "name", "credence": "credence"} if credences else None,
            tables={"trust": ["Step", "source", "target", "trust"]} if trust else None,
        )

    def _read(self, column: int, _model: Any) -> float:
        return self._latest[column]

    def collect(self, model: Society) -> None:
        self._latest = model.measure_table().ravel().tolist()
        super().collect(model)
        if table := self.tables.get("trust"):
            table["Step"] += [model.steps] * len(model.wiring.speaker_names)
            table["source"] += model.wiring.speaker_names
            table["target"] += model.wiring.listener_names
            table["trust"] += model.trust.tolist()
