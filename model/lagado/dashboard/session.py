"""One browser's state: the actions that it can ask for, and what it is then shown."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, ValidationError, validate_call

from lagado.dashboard import caps, permalinks
from lagado.dashboard.charts.svg import LARGEST, Size
from lagado.dashboard.forms import groups, interventions, sweeps
from lagado.dashboard.forms.editing import without_idle_parameters
from lagado.dashboard.permalinks import Setup, View
from lagado.dashboard.runs import Keys
from lagado.dashboard.workspaces.readers import ReaderWorkspace
from lagado.dashboard.workspaces.society import BATCH_VIEWS, MENUS, SocietyWorkspace
from lagado.dashboard.workspaces.workspace import OPENING_SEED, Workspace
from lagado.errors import InputError, located
from lagado.seeds import fresh_seed

Count = Annotated[int, Field(ge=0)]
Pixels = Annotated[int, Field(ge=80, le=LARGEST)]
Text = Annotated[str, Field(max_length=100_000)]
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


def edit(method: Method) -> Method:
    """An action that Undo takes back."""
    checked = validate_call(method)

    def undoable(session: "Session", *arguments: Any) -> None:
        with session.undoable(session.workspace):
            checked(session, *arguments)

    _ACTIONS[method.__name__] = undoable
    return method


def _known(choices: Mapping[Any, Choice], name: object) -> Choice:
    if name not in choices:
        raise InputError(_UNKNOWN)
    return choices[name]


class Session:
    """`classes` are the user's own agent classes, which the page offers beside the built-in ones."""

    def __init__(self, keys: Keys | None = None, classes: Sequence[type] = ()) -> None:
        self.society = SocietyWorkspace({"seed": OPENING_SEED} if keys is None else keys, classes)
        self.view: View = "society"
        self._readers: ReaderWorkspace | None = None
        self._history: deque[tuple[Workspace, Setup, View, int]] = deque(maxlen=caps.UNDO_STEPS)
        self._sizes: dict[str, Size] = {}
        self._page = 0
        self._notice: dict[str, Any] | None = None
        self._file: dict[str, str] | None = None
        self._packed: tuple[Any, str] = (None, "")  # the state that the tab last saved, and its link

    @property
    def readers(self) -> ReaderWorkspace:
        self._readers = self._readers or ReaderWorkspace()
        return self._readers

    @property
    def workspace(self) -> Workspace:
        return self._workspace_of(self.view)

    def _workspace_of(self, view: View) -> Workspace:
        return self.readers if view == "reader" else self.society

    def handle(self, name: str, *arguments: Any) -> dict[str, Any]:
        """Do what the browser asked, and return what it should show."""
        self._notice = self._file = None
        try:
            _known(_ACTIONS, name)(self, *arguments)
        except InputError as error:
            self._tell(str(error), bad=True)
        except ValidationError:
            self._tell(_UNKNOWN, bad=True)
        reply = {"stage": self._stage()}
        if name in _STAGE_ONLY and not self._notice:
            return reply
        return reply | {
            "saved": self._save(),
            "panel": self._panel(),
            "notice": self._notice,
            "file": self._file,
        }

    def close(self) -> None:
        self.society.experiments.cancel()

    def _tell(self, text: str, bad: bool = False) -> None:
        self._notice = {"bad": bad, "text": text}

    @contextmanager
    def undoable(self, workspace: Workspace) -> Iterator[None]:
        before = (workspace, workspace.setup(), self.view, workspace.step)
        yield
        if workspace.setup() != before[1]:
            self._history.append(before)

    @action
    def undo(self) -> None:
        if self._history:
            workspace, setup, view, step = self._history.pop()
            workspace.resume(setup)
            self.show(view)
            self.seek(step)

    @action
    def open(self, link: Text, saved: str = "", step: int = 0) -> None:
        """Go back to what the tab saved before a reload, and then follow the link if it says otherwise."""
        self._packed = (None, "")
        if saved:
            with suppress(InputError):  # It may name a class that this server does not offer.
                state = permalinks.unpacked(permalinks.Saved, saved, caps.SAVED_BYTES)
                self.society.resume(state.society)
                if state.readers:
                    self.readers.resume(state.readers)
                self.show(state.view)
                self.seek(step)
        if link and link != self._link():
            with located("This link cannot be opened"):
                linked = permalinks.unpacked(permalinks.Permalink, link, caps.UPLOAD_BYTES)
                with self.undoable(workspace := self._workspace_of(linked.view)):
                    workspace.resume(linked)
            self.show(linked.view)

    @action
    def show(self, view: View) -> None:
        self.view = view
        self.seek(self.workspace.step)

    @action
    def resize(self, sizes: Annotated[dict[str, tuple[Pixels, Pixels]], Field(max_length=20)]) -> None:
        self._sizes = sizes

    @action
    def refresh(self) -> None:
        """The page asks this while a batch is running."""

    @action
    def seek(self, step: int) -> None:
        self.workspace.step = max(0, min(step, self.workspace.length(self.view)))

    @action
    def advance(self, steps: int) -> None:
        self.seek(self.workspace.step + steps)

    @action
    def rescale(self, log: bool) -> None:
        self.workspace.log = log

    @action
    def choose(self, menu: str, choice: str) -> None:
        _known(_known(MENUS, menu), choice)
        self.society.choices = self.society.choices | {menu: choice}

    @action
    def select(self, agent: Count | None, page: Count = 0) -> None:
        self.workspace.selected, self._page = agent, page

    @action
    def turn_to(self, side: Literal["a", "b"]) -> None:
        self.society.turn_to(side == "b")
        self.seek(self.workspace.step)

    @edit
    def change(self, key: str, text: Text) -> None:
        self.workspace.change(_known(self.workspace.controls(), key), text)

    @edit
    def reseed(self) -> None:
        self.workspace.load(self.workspace.keys | {"seed": fresh_seed(), "trial": 0})

    @edit
    def teach(self, name: str) -> None:
        lesson = _known({lesson.name: lesson for lesson in self.workspace.lessons}, name)
        self.workspace.teach(lesson)
        self.show(lesson.view)

    @edit
    def restore_defaults(self) -> None:
        self.workspace.restore_defaults()

    @edit
    def add_group(self, preset: str) -> None:
        self.society.revise(groups.added(self.society.current.keys, _known(groups.PRESETS, preset)))

    @edit
    def remove_group(self, at: Count) -> None:
        keys = self.society.current.keys
        _known(dict(enumerate(keys.get("group", ()))), at)
        self.society.revise(without_idle_parameters(groups.removed(keys, at)))
        self.society.remarks = {key: it for key, it in self.society.remarks.items() if "." not in key}

    @edit
    def draw(self, name: str, arguments: list[Any]) -> None:
        was_generated = "agent" not in self.society.current.keys
        self.society.draw(name, arguments)
        if was_generated and name != "start_again":
            self._tell("The network is now fixed as it was drawn, in every trial.")

    @edit
    def reach_in(
        self, kind: interventions.Intervention, agent: Count = 0, speaker: Count = 0, credence: Text = ""
    ) -> None:
        society = self.society
        before, step = society.current, society.step
        value = society.controls()["starting_belief"].read(credence)
        society.revise(interventions.with_event(before, step, kind, agent, speaker, value))
        self.seek(step)
        if kind == "check":
            self._tell(interventions.arrival_in_words(before, society.current, step))

    @edit
    def remove_event(self, at: Count) -> None:
        keys, step = self.society.current.keys, self.society.step
        self.society.revise(
            keys | {"event": [event for n, event in enumerate(keys.get("event", ())) if n != at]}
        )
        self.seek(step)

    @edit
    def leave_alone(self, view: Literal["compare", "paired"]) -> None:
        self.society.set_beside_left_alone()
        self.show(view)
        if view == "paired":
            self.start_batch()

    @edit
    def upload(self, name: str, is_agent_table: bool, data: bytes) -> None:
        with located(name[:80]):
            if len(data) > caps.UPLOAD_BYTES:
                cap = caps.UPLOAD_BYTES // 10**6
                raise InputError(f"it is past the cap of {cap} MB. Open it with `lagado dashboard FILE`.")
            notes = (self.society.add_agent_table if is_agent_table else self.workspace.upload)(name, data)
        self._tell(" ".join(notes) or f"Opened {name[:80]}.")
        self.show("society" if self.view in BATCH_VIEWS else self.view)

    @action
    def download(self, name: str) -> None:
        _, write = _known(self.workspace.files(self.view), name)
        self._file = {"name": name, "text": write()}

    @action
    def start_batch(self) -> None:
        if self.view in BATCH_VIEWS:
            with located("Not run"):
                self.society.experiments.start(self.society.question(self.view))

    @action
    def cancel(self) -> None:
        self.society.experiments.cancel()

    @edit
    def set_sweep(self, key: str, values: Text = "") -> None:
        """With no values, the key's usual ones."""
        _known(self.society.sweepable(), key)
        self.society.sweep = (key, values)
        self.society.experiments.cancel()

    @edit
    def replay(self, trial: Count) -> None:
        self.society.load(self.society.keys | {"trial": trial})
        self.show("compare" if self.view == "paired" else "society")

    @edit
    def use_cell(self, cell: Count) -> None:
        sweep = self.society.sweep_question()
        value = _known(dict(enumerate(sweep.values)), cell)
        self.society.revise(sweeps.with_swept_value(self.society.current.keys, sweep.control, value))
        self.show("society")
        self._tell(f"{sweep.control.sweep_label} is now {value}. The sweep is still in its view.")

    def _stage(self) -> dict[str, Any]:
        workspace, view, society = self.workspace, self.view, self.society
        # The status is read first: a batch that ends in between is then asked about once more.
        batch = society.experiments.status(society.question(view)) if view in BATCH_VIEWS else None
        charts = []
        for name, draw in workspace.charts(view, workspace.step).items():
            size = self._sizes.get(slot := f"{view}-{name}")
            charts.append({"slot": slot, "drawing": size and draw(size)})
        agent, story = workspace.selected, None
        if agent is not None and agent < len(workspace.current.names):
            story = workspace.story(agent, self._page) | {"agent": agent}
        return {
            "view": view,
            "step": min(workspace.step, workspace.length(view)),
            "faults": workspace.faults(view),
            "length": workspace.length(view),
            "log": workspace.log,
            "charts": charts,
            "batch": batch,
            "story": story,
        }

    def _panel(self) -> dict[str, Any]:
        workspace = self.workspace
        return workspace.panel(self.view) | {
            "model": workspace.model_in_words,
            "form": workspace.form(),
            "lessons": [lesson.shown() for lesson in workspace.lessons],
            "lesson": workspace.lesson and workspace.lesson.name,
            "altered": workspace.lesson_altered,
            "names": workspace.current.names,
            "luck": workspace.luck,
            "link": self._packed[1],
            "can_undo": bool(self._history),
            "files": [(name, label) for name, (label, _) in workspace.files(self.view).items()],
            "upload_bytes": caps.UPLOAD_BYTES,
        }

    def _link(self) -> str:
        """Empty if the settings are too large for a link."""
        text = permalinks.packed({"view": self.view, **vars(self.workspace.setup())})
        return text if len(text) <= caps.LINK_CHARACTERS else ""

    def _save(self) -> str | None:
        """Everything that a reload should bring back, or None if the tab has it already."""
        readers = self._readers and vars(self._readers.setup())
        state = {"view": self.view, "society": vars(self.society.setup()), "readers": readers}
        if state == self._packed[0]:
            return None
        self._packed = (state, self._link())
        return permalinks.packed(state)
