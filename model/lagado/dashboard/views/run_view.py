"""A view of a workspace: it has the side panels, and a place in a run."""

from collections.abc import Sequence
from typing import Any, ClassVar

from lagado.dashboard import caps
from lagado.dashboard.actions import Count, Text, action, edit, frame, offered
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.formats import agent_label
from lagado.dashboard.forms.uploads import Upload
from lagado.dashboard.slides import slides_html
from lagado.dashboard.views.view import Files, View
from lagado.errors import InputError, located
from lagado.seeds import fresh_seed
from lagado.spreadsheet import csv_text


class RunView(View):
    speed: ClassVar[int] = 4  # steps a second. With 0, it has no Play.
    opens: ClassVar[str]  # what can be uploaded

    def charts_at(self, step: int) -> Charts:
        return {}

    def slide_columns(self, charts: Charts) -> list[list[str]]:
        raise NotImplementedError

    def headings(self) -> Sequence[str]:
        """What sets its runs apart, if it has two."""
        return ()

    def captions(self) -> list[str]:
        """What a slide should say besides its charts."""
        return self.faults()

    def faults(self) -> list[str]:
        """What is amiss for as long as these settings stand."""
        return []

    @property
    def length(self) -> int:
        return self.workspace.current.length

    @property
    def step(self) -> int:
        return max(0, min(self.workspace.step, self.length))

    def charts(self) -> Charts:
        return self.charts_at(self.step)

    def stage(self) -> dict[str, Any]:
        workspace = self.workspace
        reached = workspace.current.play_to(self.step)  # It may fail on the way, and so be shorter.
        agent = workspace.selected_in(workspace.current)
        return {
            "step": self.step,
            "length": self.length,
            "speed": self.speed,
            "faults": self.faults(),
            "log": workspace.log,
            "luck": workspace.luck,
            "story": None if agent is None else workspace.story(agent, reached) | {"agent": agent},
        }

    def panel(self) -> dict[str, Any]:
        workspace = self.workspace
        return super().panel() | {
            "model": workspace.model_in_words,
            "form": workspace.form(),
            "lessons": [lesson.shown() for lesson in workspace.lessons],
            "lesson": workspace.lesson and workspace.lesson.name,
            "altered": workspace.lesson_altered,
            "names": [*map(agent_label, workspace.current.names)],
            "opens": self.opens,
            "upload_bytes": caps.UPLOAD_BYTES,
        }

    def files(self) -> Files:
        run = self.workspace.current
        return {
            "slides.html": ("Save for slides", self.slides),
            "measures.csv": ("Measures at every step", lambda: csv_text(run.measure_table())),
            "credences.csv": ("Credences at every step", lambda: csv_text(run.credence_table())),
        }

    def slides(self) -> str:
        lesson = self.workspace.lesson
        title = lesson.title if lesson and not self.workspace.lesson_altered else "Lagado"
        columns = self.slide_columns(self.charts_at(self.length))  # A run that fails is shorter after this.
        return slides_html(title, self.headings(), self.captions(), self.length, columns, self.charts_at)

    @frame
    def seek(self, step: int) -> None:
        self.workspace.step = max(0, min(step, self.length))

    @frame
    def advance(self, steps: int) -> None:
        self.seek(self.step + steps)

    @action
    def rescale(self, log: bool) -> None:
        self.workspace.log = log

    @action
    def select(self, agent: Count | None, page: Count = 0) -> None:
        self.workspace.selected, self.workspace.page = agent, page

    @edit
    def change(self, key: str, text: Text) -> str:
        control = offered(self.workspace.controls(), key)
        with self.workspace.remarking(key, text):
            self.workspace.apply(control, text)
        return f"the change to {control.label}"

    @edit
    def reseed(self) -> str:
        self.workspace.load(self.workspace.keys | {"seed": fresh_seed(), "trial": 0})
        return "the new seed"

    @edit
    def teach(self, name: str) -> str:
        lesson = offered({lesson.name: lesson for lesson in self.workspace.lessons}, name)
        self.workspace.teach(lesson)
        self.tab.show(lesson.view)
        return f"opening the lesson “{lesson.title}”"

    @edit
    def restore_defaults(self) -> str:
        self.workspace.restore_defaults()
        return "restoring the defaults"

    @edit
    def upload(self, name: str, is_agent_table: bool, data: bytes) -> str:
        if len(data) > caps.UPLOAD_BYTES:
            cap = caps.UPLOAD_BYTES // 10**6
            raise InputError(
                f"{name[:80]}: it is past the cap of {cap} MB. Open it with `lagado dashboard FILE`."
            )
        return self._take_up(Upload(name, data, is_agent_table))

    def _take_up(self, upload: Upload) -> str:
        with located(name := upload.name[:80]):
            notes = self.workspace.upload(upload)
        self.tab.tell(" ".join(notes) or f"Opened {name}.")
        return f"the upload of {name}"
