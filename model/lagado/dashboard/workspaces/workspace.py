"""What the society and the readers have in common on the page: settings, a run, and a place in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from lagado.dashboard.forms.controls import Control
from lagado.dashboard.forms.uploads import Upload
from lagado.dashboard.forms.wording import in_page_words
from lagado.dashboard.keys import Keys
from lagado.dashboard.lessons import Lesson
from lagado.dashboard.permalinks import Setup
from lagado.dashboard.runs.run import Run
from lagado.errors import InputError

Remarks = dict[str, dict[str, Any]]  # beside the controls, by key

# A class sees the runs that its teacher rehearsed. With this seed, each lesson opens on its usual outcome.
OPENING_SEED = 17


class Workspace(ABC):
    """A change that is refused leaves everything as it was."""

    model_in_words: ClassVar[tuple[str, ...]]
    lessons: ClassVar[tuple[Lesson, ...]]

    run: Any

    def __init__(self) -> None:
        self.step = 0
        self.log = False
        self.selected: int | None = None
        self.page = 0  # of her sources
        self.lesson: Lesson | None = None
        self.remarks: Remarks = {}

    @abstractmethod
    def load(self, keys: Keys) -> None:
        """Check these keys, with defaults for the rest, and start a run of them."""

    @abstractmethod
    def completed(self, keys: Keys) -> Keys:
        """These keys, with defaults for the rest."""

    @abstractmethod
    def controls(self) -> dict[str, Control]:
        """The controls that there are now, by key."""

    @abstractmethod
    def upload(self, upload: Upload) -> list[str]:
        """Take up a file, and return what the user should be told of how it was read."""

    @abstractmethod
    def story(self, agent: int, step: int) -> dict[str, Any]: ...

    @property
    def keys(self) -> Keys:
        return self.run.keys

    @property
    def current(self) -> Any:
        """The run that the side panels speak of."""
        return self.run

    def selected_in(self, run: Run) -> int | None:
        return self.selected if self.selected in range(len(run.names)) else None

    def setup(self) -> Setup:
        return Setup.model_construct(keys=self.keys, lesson=self.lesson and self.lesson.name, log=self.log)

    def resume(self, setup: Setup) -> None:
        self.load(setup.keys)
        self.lesson = next((lesson for lesson in self.lessons if lesson.name == setup.lesson), None)
        self.log, self.remarks = setup.log, {}

    def recover(self, setup: Setup) -> None:
        """Resume what this tab itself had."""
        self.resume(setup)

    def teach(self, lesson: Lesson) -> None:
        self.resume(lesson.setup(OPENING_SEED))
        self.selected = None

    def restore_defaults(self) -> None:
        self.resume(Setup(keys={"seed": OPENING_SEED}))

    @property
    def lesson_altered(self) -> bool:
        """Whether the settings differ from the lesson's in more than their luck."""
        luck = {"seed": 0, "trial": 0}
        return self.lesson is not None and self.keys | luck != self.completed(self.lesson.keys) | luck

    @contextmanager
    def remarking(self, key: str, text: str) -> Iterator[None]:
        """Say beside a control what came of the text in it. Refused text stays until it is mended."""
        try:
            yield
        except InputError as error:
            control = self.controls().get(key)
            if control and control.takes == "tables":  # What was typed is in the file's own words.
                fault = str(error).removeprefix(f"{key}: ")
            else:
                fault = self.reworded(error, key)
            remark = {"bad": True, "typed": text, "text": f"Not applied: {fault}"}
        else:
            remark = {"bad": False, "text": "Applied. The run is back at step 0."}
        self.remarks = self.refusals | {key: remark}

    def reworded(self, error: InputError, typed_in: str = "") -> str:
        return in_page_words(error, self.controls(), typed_in)

    def drop_remarks(self, prefix: str) -> None:
        self.remarks = {key: remark for key, remark in self.remarks.items() if not key.startswith(prefix)}

    @property
    def refusals(self) -> Remarks:
        return {key: remark for key, remark in self.remarks.items() if remark["bad"]}

    def apply(self, control: Control, text: str) -> None:
        self.load(self.keys | {control.key: control.read(text)})

    def form(self) -> list[dict[str, Any]]:
        return [
            self.shown(control) | {"remark": self.remarks.get(key)}
            for key, control in self.controls().items()
        ]

    def shown(self, control: Control) -> dict[str, Any]:
        return control.shown(str(self.keys[control.key]))

    @property
    def luck(self) -> str:
        seed, trial = self.keys["seed"], self.keys["trial"]
        return f"seed {seed}, trial {trial}" if trial else f"seed {seed}"
