"""What the society's page and the readers' page have in common: settings, a run, and a place in it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from lagado.dashboard.charts.svg import Drawing, Size
from lagado.dashboard.fields import Field, typed
from lagado.dashboard.lessons import Lesson
from lagado.dashboard.runs import Keys, Run
from lagado.errors import InputError
from lagado.spreadsheet import csv_text

Charts = dict[str, Callable[[Size], Drawing]]
Files = dict[str, tuple[str, Callable[[], str]]]  # each file's name, with its label and what makes its text

# A class sees the runs that its teacher rehearsed. With this seed, each lesson opens on its usual outcome.
OPENING_SEED = 17


class Desk(ABC):
    """A change that is refused leaves everything as it was."""

    introduction: ClassVar[str]
    fields: ClassVar[tuple[Field, ...]]
    lessons: ClassVar[tuple[Lesson, ...]]

    run: Any

    def __init__(self) -> None:
        self.step = 0
        self.selected: int | None = None
        self.lesson: Lesson | None = None
        self.remarks: dict[str, dict[str, Any]] = {}  # beside the fields, by key

    @abstractmethod
    def load(self, keys: Keys) -> None:
        """Check these keys, with defaults for the rest, and start a run of them."""

    @abstractmethod
    def completed(self, keys: Keys) -> Keys:
        """These keys, with defaults for the rest."""

    @abstractmethod
    def charts(self, view: str, log: bool) -> Charts:
        """How to draw each chart of a view, in order."""

    @abstractmethod
    def story(self, agent: int, page: int) -> dict[str, Any]: ...

    @property
    def keys(self) -> Keys:
        return self.run.keys

    def restart(self, run: Run) -> None:
        self.run, self.step, self.remarks = run, 0, {}
        if self.selected is not None and self.selected >= len(run.names):
            self.selected = None

    def teach(self, lesson: Lesson) -> None:
        self.load(lesson.keys | {"seed": OPENING_SEED})
        self.lesson, self.selected = lesson, None

    def resume(self, keys: Keys, lesson_name: str | None) -> None:
        """Take up the settings of a link, with the lesson that was open."""
        self.load(keys)
        self.lesson = next((lesson for lesson in self.lessons if lesson.name == lesson_name), None)

    @property
    def lesson_altered(self) -> bool:
        """Whether the settings differ from the lesson's in more than their luck."""
        luck = {"seed": 0, "trial": 0}
        return self.lesson is not None and self.keys | luck != self.completed(self.lesson.keys) | luck

    def change(self, key: str, text: str) -> None:
        """Take what was typed in a field, and say beside it what came of that."""
        try:
            self.apply(key, text)
        except InputError as error:
            fault = str(error).removeprefix(f"{key}: ")
            self.remarks[key] = {"bad": True, "typed": text, "text": f"Not applied: {fault}"}
        else:
            self.remarks = {key: {"bad": False, "text": "Applied. The run is back at step 0."}}

    def apply(self, key: str, text: str) -> None:
        self.load(self.keys | {key: typed(text)})

    def form(self) -> list[dict[str, Any]]:
        return [self.control(field) | {"remark": self.remarks.get(field.key)} for field in self.fields]

    def control(self, field: Field) -> dict[str, Any]:
        return field.shown(str(self.keys[field.key]))

    @property
    def current(self) -> Any:
        """The run that the side panels speak of."""
        return self.run

    def length(self, view: str) -> int:
        return self.run.length

    def files(self) -> Files:
        return {
            "measures.csv": ("Measures at every step", lambda: csv_text(self.current.measure_table())),
            "credences.csv": ("Credences at every step", lambda: csv_text(self.current.credence_table())),
        }
