"""The page of Martins' readers."""

import inspect
from functools import partial
from typing import Any

from lagado.dashboard.charts import credences, reading
from lagado.dashboard.desk import Charts, Desk
from lagado.dashboard.fields import READER_FIELDS
from lagado.dashboard.lessons import READER_LESSONS
from lagado.dashboard.runs import Keys, ReaderRun
from lagado.dashboard.story import reader_story
from lagado.deception import Readership
from lagado.errors import InputError, quoted

_PARAMETERS = inspect.signature(Readership).parameters
_DEFAULTS = {field.key: _PARAMETERS[field.key].default for field in READER_FIELDS if field.key != "seed"} | {
    "seed": 0
}


class ReaderDesk(Desk):
    introduction = "Each reader weighs two theories, A and B, by articles of which some are deceptions."
    fields, lessons = READER_FIELDS, READER_LESSONS
    run: ReaderRun

    def __init__(self) -> None:
        super().__init__()
        self.teach(self.lessons[0])

    def load(self, keys: Keys) -> None:
        for key, value in keys.items():
            if key not in _DEFAULTS or not isinstance(value, str | int | float):
                raise InputError(f"the readers have no setting {quoted(key)} of {quoted(value)}.")
        self.restart(ReaderRun(self.completed(keys)))

    def completed(self, keys: Keys) -> Keys:
        return _DEFAULTS | keys

    def charts(self, view: str, log: bool) -> Charts:
        run, step = self.run, self.run.reach(self.step)
        scale = credences.Scale.fitting([run.log_odds[: step + 1]], log, ("B", "A"), "reader")
        marks: dict[str, Any] = {"scale": scale, "selected": self.selected, "limit": run.model.limit}
        return {
            "lines": partial(credences.lines, run=run, step=step, **marks),
            "histogram": partial(credences.histogram, log_odds=run.log_odds[step], **marks),
            "measures": partial(credences.measures, run=run, step=step),
            "posterior": partial(reading.posterior, run=run, reader=self.selected or 0, step=step),
        }

    def story(self, agent: int, page: int) -> dict[str, Any]:
        return reader_story(self.run, agent, self.run.reach(self.step))
