"""One browser's state: the actions that it can ask for, and what it is then shown."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError, validate_call

from lagado.dashboard import caps, links
from lagado.dashboard.charts.outcomes import MEASURES
from lagado.dashboard.charts.svg import LARGEST, Size
from lagado.dashboard.desk import OPENING_SEED, Desk
from lagado.dashboard.experiments import SWEEPS
from lagado.dashboard.lessons import View
from lagado.dashboard.reader_desk import ReaderDesk
from lagado.dashboard.runs import Keys
from lagado.dashboard.society_desk import SocietyDesk
from lagado.errors import InputError, located
from lagado.seeds import fresh_seed

Count = Annotated[int, Field(ge=0)]
Pixels = Annotated[int, Field(ge=80, le=LARGEST)]
Method = TypeVar("Method", bound=Callable[..., Any])
Choice = TypeVar("Choice")

_UNKNOWN = "That is no longer on offer, or is too long. Reload the page if this goes on."
_ACTIONS: dict[str, Callable[..., Any]] = {}
# These change nothing in the side panels, which are then not sent again.
_STAGE_ONLY = ("advance", "seek", "resize")


def action(method: Method) -> Method:
    """Let a browser call this method, with arguments that fit its annotations."""
    _ACTIONS[method.__name__] = validate_call(method)
    return method


def _known(choices: Mapping[str, Choice], name: str) -> Choice:
    if name not in choices:
        raise InputError(_UNKNOWN)
    return choices[name]


class _Link(BaseModel):
    view: View
    keys: Keys
    changes: Keys = {}
    lesson: str | None = None
    log: bool = False


class Session:
    def __init__(self, keys: Keys | None = None) -> None:
        self.society = SocietyDesk({"seed": OPENING_SEED} if keys is None else keys)
        self.view: View = "society"
        self.log = False
        self._sizes: dict[str, Size] = {}
        self._page = 0
        self._notice: dict[str, Any] | None = None
        self._file: dict[str, str] | None = None

    @cached_property
    def readers(self) -> ReaderDesk:
        return ReaderDesk()

    @property
    def desk(self) -> Desk:
        return self.readers if self.view == "reader" else self.society

    def handle(self, name: str, *arguments: Any) -> dict[str, Any]:
        """Do what the browser asked, and return what it should show."""
        self._notice = self._file = None
        try:
            _known(_ACTIONS, name)(self, *arguments)
        except InputError as error:
            self._notice = {"bad": True, "text": str(error)}
        except ValidationError:
            self._notice = {"bad": True, "text": _UNKNOWN}
        reply = {"stage": self._stage()}
        if name in _STAGE_ONLY:
            return reply
        return reply | {"panel": self._panel(), "notice": self._notice, "file": self._file}

    def close(self) -> None:
        self.society.experiments.cancel()

    @action
    def open(self, link: str) -> None:
        if not link or link == self._link():
            return
        with located("This link cannot be opened"):
            try:
                state = _Link.model_validate(links.unpacked(link))
            except ValidationError:
                raise InputError(links.DAMAGED) from None
            desk: Desk = self.readers if state.view == "reader" else self.society
            desk.resume(state.keys, state.lesson)
        if desk is self.society:
            self.society.set_changes(state.changes)
        self.log = state.log
        self.show(state.view)

    @action
    def show(self, view: View) -> None:
        self.view, self.society.on_b = view, False
        self.seek(self.desk.step)

    @action
    def resize(self, sizes: Annotated[dict[str, tuple[Pixels, Pixels]], Field(max_length=20)]) -> None:
        self._sizes = sizes

    @action
    def refresh(self) -> None:
        """The page asks this while a batch is running."""

    @action
    def seek(self, step: int) -> None:
        self.desk.step = max(0, min(step, self.desk.length(self.view)))

    @action
    def advance(self, steps: int) -> None:
        self.seek(self.desk.step + steps)

    @action
    def rescale(self, log: bool) -> None:
        self.log = log

    @action
    def select(self, agent: Count | None, page: Count = 0) -> None:
        self.desk.selected, self._page = agent, page

    @action
    def turn_to(self, side: Literal["a", "b"]) -> None:
        self.society.on_b = side == "b" and self.view == "compare"
        self.society.remarks = {}

    @action
    def change(self, key: str, text: Annotated[str, Field(max_length=100_000)]) -> None:
        if any(field.key == key for field in self.desk.fields):
            self.desk.change(key, text)

    @action
    def reseed(self) -> None:
        self.desk.load(self.desk.keys | {"seed": fresh_seed(), "trial": 0})

    @action
    def teach(self, name: str) -> None:
        lesson = _known({lesson.name: lesson for lesson in self.desk.lessons}, name)
        self.desk.teach(lesson)
        self.log = False
        self.show(lesson.view)

    @action
    def restore_defaults(self) -> None:
        self.desk.resume({"seed": OPENING_SEED}, None)

    @action
    def upload(self, name: str, is_agent_table: bool, data: bytes) -> None:
        with located(name[:80]):
            if len(data) > caps.UPLOAD_BYTES:
                cap = caps.UPLOAD_BYTES // 10**6
                raise InputError(f"it is past the cap of {cap} MB. Open it with `lagado dashboard FILE`.")
            notes = (self.society.add_agent_table if is_agent_table else self.society.upload)(name, data)
        self._notice = {"bad": False, "text": " ".join(notes) or f"Opened {name[:80]}."}
        self.show("society")

    @action
    def download(self, name: str) -> None:
        _, write = _known(self.desk.files(), name)
        self._file = {"name": name, "text": write()}

    @action
    def run_trials(self) -> None:
        self.society.experiments.start_trials(self.society.run.scenario)

    @action
    def choose_sweep(self, key: str) -> None:
        if key in SWEEPS:
            self.society.experiments.choose_sweep(key)

    @action
    def run_sweep(self, values: Annotated[str, Field(max_length=100_000)]) -> None:
        self.society.experiments.start_sweep(self.society.keys, values)

    @action
    def cancel(self) -> None:
        self.society.experiments.cancel()

    @action
    def choose_measure(self, measure: str) -> None:
        if measure in MEASURES:
            self.society.experiments.measure = measure

    @action
    def replay(self, trial: Count) -> None:
        self.society.load(self.society.keys | {"trial": trial})
        self.show("society")

    @action
    def use_cell(self, cell: Count) -> None:
        experiments = self.society.experiments
        for value in experiments.values[cell : cell + 1]:
            self.show("society")
            self.society.change(experiments.key, str(experiments.sweep.filled(value)))
            self._notice = {"bad": False, "text": f"{experiments.label} is now {value}."}

    def _stage(self) -> dict[str, Any]:
        desk, view = self.desk, self.view
        # The status is read first: a batch that ends in between is then asked about once more.
        batch = (
            self.society.experiments.status(view, self.society.run) if view in ("typical", "sweep") else None
        )
        charts = []
        for name, draw in desk.charts(view, self.log).items():
            size = self._sizes.get(slot := f"{view}-{name}")
            charts.append({"slot": slot, "drawing": size and draw(size)})
        agent = desk.selected
        known = agent is not None and agent < len(desk.current.names)
        return {
            "view": view,
            "step": desk.step,
            "length": desk.length(view),
            "log": self.log,
            "charts": charts,
            "batch": batch,
            "story": desk.story(agent, self._page) | {"agent": agent}
            if agent is not None and known
            else None,
        }

    def _panel(self) -> dict[str, Any]:
        desk = self.desk
        return {
            "headings": self.society.headings() if self.view == "compare" else None,
            "side": "b" if self.society.on_b else "a",
            "introduction": desk.introduction,
            "has_names": "agent" in desk.keys,
            "form": desk.form(),
            "lessons": [
                {
                    name: getattr(lesson, name)
                    for name in ("name", "title", "question", "watch", "why", "then")
                }
                for lesson in desk.lessons
            ],
            "lesson": desk.lesson and desk.lesson.name,
            "altered": desk.lesson_altered,
            "names": desk.current.names,
            "luck": f"seed {desk.keys['seed']}" + f", trial {desk.keys['trial']}" * bool(desk.keys["trial"]),
            "link": self._link(),
            "files": [(name, label) for name, (label, _) in desk.files().items()],
            "experiments": self.society.experiments.controls(),
            "upload_bytes": caps.UPLOAD_BYTES,
        }

    def _link(self) -> str:
        desk = self.desk
        state = {
            "view": self.view,
            "keys": desk.keys,
            "lesson": desk.lesson and desk.lesson.name,
            "log": self.log,
        }
        return links.packed(state | {"changes": self.society.changes} if desk is self.society else state)
