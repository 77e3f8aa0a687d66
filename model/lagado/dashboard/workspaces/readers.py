"""The settings of Martins' readers, and their run."""

import inspect
from typing import Any

from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.reader_controls import READER_CONTROLS
from lagado.dashboard.forms.uploads import Upload
from lagado.dashboard.keys import Keys
from lagado.dashboard.lessons import READER_LESSONS
from lagado.dashboard.runs.readers import ReaderRun
from lagado.dashboard.workspaces.story import reader_story
from lagado.dashboard.workspaces.workspace import Workspace
from lagado.deception import Readership
from lagado.errors import InputError, quoted
from lagado.scenario.files.toml import parse_keys

_PARAMETERS = inspect.signature(Readership).parameters
_DEFAULTS = {key: 0 if key in ("seed", "trial") else _PARAMETERS[key].default for key in READER_CONTROLS}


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

    def upload(self, upload: Upload) -> list[str]:
        self.load(parse_keys(upload.data))
        self.lesson, self.remarks = None, {}
        return []

    def story(self, agent: int, step: int) -> dict[str, Any]:
        return reader_story(self.run, agent, step)
