"""The page of Martins' readers."""

import inspect
from functools import partial
from typing import Any

from lagado.dashboard.charts import credences, reading
from lagado.dashboard.charts.scene import Scale, Scene
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.reader_controls import READER_CONTROLS
from lagado.dashboard.lessons import READER_LESSONS
from lagado.dashboard.runs import Keys, ReaderRun
from lagado.dashboard.story import reader_story
from lagado.dashboard.workspaces.workspace import Charts, Files, Workspace
from lagado.deception import Readership
from lagado.errors import InputError, quoted
from lagado.scenario import to_toml
from lagado.scenario.files.toml import parse_keys

_PARAMETERS = inspect.signature(Readership).parameters
_DEFAULTS = {key: 0 if key in ("seed", "trial") else _PARAMETERS[key].default for key in READER_CONTROLS}
_NOTE = "Settings of the readers. Upload them in the Readers view, or give them to Readership as keywords."


class ReaderWorkspace(Workspace):
    model_in_words = (
        "One of two theories, A and B, is true, and each reader has a credence in A.",
        "In each step she reads an article: an honest one more often supports the true theory.",
        "Some articles are deceptions, and she knows neither how many nor which theory they favour.",
        "She weighs the theories and the deceptions together, by Bayes' rule.",
    )
    lessons = READER_LESSONS
    run: ReaderRun

    def __init__(self) -> None:
        super().__init__()
        self.teach(self.lessons[0])

    def load(self, keys: Keys) -> None:
        for key, value in keys.items():
            if key not in _DEFAULTS or not isinstance(value, str | int | float):
                raise InputError(f"the readers have no setting {quoted(key)} of {quoted(value)}.")
        self.run, self.step, self.remarks = ReaderRun(self.completed(keys)), 0, self.refusals

    def completed(self, keys: Keys) -> Keys:
        return _DEFAULTS | keys

    def controls(self) -> dict[str, Control]:
        return READER_CONTROLS

    def upload(self, name: str, data: bytes) -> list[str]:
        self.load(parse_keys(data))
        self.lesson, self.remarks = None, {}
        return []

    def charts(self, view: str, step: int) -> Charts:
        run, step = self.run, self.run.play_to(step)
        selected = self.selected if (self.selected or 0) < len(run.names) else None
        scale = Scale.fitting([run], step, self.log, ("B", "A"), "reader")
        scene = Scene(run, step, scale, selected, limit=run.model.reading_limit)
        return {
            "histogram": partial(credences.histogram, scene=scene),
            "posterior": partial(reading.posterior, run=run, reader=selected or 0, step=step),
            "measures": partial(credences.measures, scene=scene, measure="polarization", menu=False),
            "lines": partial(credences.lines, scene=scene),
            "sure": partial(reading.sure, scene=scene),
        }

    def story(self, agent: int, page: int) -> dict[str, Any]:
        return reader_story(self.run, agent, self.run.play_to(self.step))

    def files(self, view: str) -> Files:
        settings = partial(to_toml, {"notes": [_NOTE]} | self.keys)
        return {"readers.toml": ("The settings", settings), **super().files(view)}
