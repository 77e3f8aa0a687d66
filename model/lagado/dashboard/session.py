"""One browser tab: its views, what Undo and a reload bring back, and the reply to each request."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationError

from lagado.dashboard import caps, permalinks
from lagado.dashboard.actions import NOT_ON_OFFER, Text, action, find_action, frame, offered
from lagado.dashboard.charts.svg import LARGEST, Size
from lagado.dashboard.classroom.host import Host
from lagado.dashboard.keys import Keys
from lagado.dashboard.permalinks import Setup
from lagado.dashboard.views import VIEWS
from lagado.dashboard.views.view import Tab, View
from lagado.dashboard.workspaces.readers import ReaderWorkspace
from lagado.dashboard.workspaces.society import SocietyWorkspace
from lagado.dashboard.workspaces.workspace import OPENING_SEED, Workspace
from lagado.errors import InputError, located

Pixels = Annotated[int, Field(ge=80, le=LARGEST)]


class _Edit(NamedTuple):
    """What Undo goes back to, and a few words for what it undoes."""

    workspace: Workspace
    setup: Setup
    view: str
    step: int
    words: str


class Session(Tab):
    """`classes` are the user's own agent classes, which the page offers beside the built-in ones."""

    def __init__(self, keys: Keys | None = None, classes: Sequence[type] = ()) -> None:
        self.society = SocietyWorkspace({"seed": OPENING_SEED} if keys is None else keys, classes)
        self.host = Host()
        self.views = {view.name: view(self) for view in VIEWS}
        self.view: View = self.views[VIEWS[0].name]
        self._history: deque[_Edit] = deque(maxlen=caps.UNDO_STEPS)
        self._sizes: dict[str, Size] = {}
        self._notice: dict[str, Any] | None = None
        self._file: dict[str, str] | None = None
        self._saved: dict[str, Any] | None = None  # as the tab last saved it
        self._saved_link = ""

    @cached_property
    def readers(self) -> ReaderWorkspace:
        return ReaderWorkspace()

    def handle(self, name: str, *arguments: Any) -> dict[str, Any]:
        """Do what the browser asked, and return what it should show."""
        self._notice = self._file = effect = None
        try:
            method = find_action(name, self, self.view)
            effect = method.effect
            if effect == "edit":
                self._undoably(self.view.workspace, partial(method, *arguments))
            else:
                method(*arguments)
        except InputError as error:
            self._notice = {"bad": True, "text": str(error)}
        except ValidationError:
            self._notice = {"bad": True, "text": NOT_ON_OFFER}
        if self.view.is_empty:
            self.show(VIEWS[0].name)
        reply = {"stage": self._stage()}
        if effect == "frame" and not self._notice:
            return reply
        return reply | {
            "saved": self._save(),
            "panel": self._panel(),
            "notice": self._notice,
            "file": self._file,
        }

    def close(self) -> None:
        for view in self.views.values():
            view.close()

    def tell(self, text: str) -> None:
        self._notice = {"bad": False, "text": text}

    def send_file(self, name: str, text: str) -> None:
        mark = "\ufeff" if name.endswith(".csv") else ""  # Without it, Excel does not read a CSV as UTF-8.
        self._file = {"name": name, "text": mark + text}

    def _undoably(self, workspace: Workspace, change: Callable[[], str]) -> None:
        """`change` returns a few words for what it did."""
        setup, view, step = workspace.setup(), self.view.name, workspace.step
        words = change()
        if workspace.setup() != setup:
            self._history.append(_Edit(workspace, setup, view, step, words))

    @action
    def undo(self) -> None:
        if self._history:
            workspace, setup, view, step, words = self._history.pop()
            workspace.recover(setup)
            workspace.step = step
            self.show(view)
            self.tell(f"Undid {words}.")

    @action
    def open(self, link: Text, saved: str = "", step: int = 0) -> None:
        """Go back to what the tab saved before a reload, and then follow the link if it says otherwise."""
        self._saved = None
        if saved:
            with suppress(InputError):  # The browser's copy may be damaged.
                state = permalinks.unpacked(permalinks.Saved, saved, caps.SAVED_BYTES)
                self.society.recover(state.society)
                if state.readers:
                    self.readers.resume(state.readers)
                self.show(state.view)
                if self.view.workspace:
                    self.view.workspace.step = step
        if link and link != self._link():
            with located("This link cannot be opened"):
                linked = permalinks.unpacked(permalinks.Permalink, link, caps.UPLOAD_BYTES)
                if workspace := offered(self.views, linked.view).workspace:
                    self._undoably(workspace, lambda: workspace.resume(linked) or "opening the link")
            self.show(linked.view)

    @action
    def show(self, view: str) -> None:
        self.view = offered(self.views, view)

    @frame
    def resize(self, sizes: Annotated[dict[str, tuple[Pixels, Pixels]], Field(max_length=20)]) -> None:
        self._sizes = sizes

    @action
    def refresh(self) -> None:
        """The page asks this when the stage's `refresh_after` has passed."""

    @action
    def reconnect(self) -> None:
        """A reply may have been lost with the connection, so what the tab saves is sent again."""
        self._saved = None

    def _stage(self) -> dict[str, Any]:
        # The view's own part is read first: a batch that ends in between is then asked about once more.
        view, stage, charts = self.view, self.view.stage(), []
        for name, draw in view.charts().items():
            size = self._sizes.get(slot := f"{view.name}-{name}")
            charts.append({"slot": slot, "menu": view.menu_of(name), "drawing": size and draw(size)})
        return {"view": view.name, "component": view.component, "charts": charts} | stage

    def _panel(self) -> dict[str, Any]:
        return self.view.panel() | {
            "views": [
                (name, view.label) for name, view in self.views.items() if view.listed or view is self.view
            ],
            "link": self._saved_link,
            "undo": self._history[-1].words if self._history else None,
        }

    def _link(self) -> str:
        """Empty if the settings are too large for a link."""
        setup = self.view.workspace.setup() if self.view.workspace else Setup(keys={})
        text = permalinks.packed({"view": self.view.name, **vars(setup)})
        return text if len(text) <= caps.LINK_CHARACTERS else ""

    def _save(self) -> str | None:
        """Everything that a reload should bring back, or None if the tab has it already."""
        readers = vars(self.readers.setup()) if "readers" in vars(self) else None
        state = {"view": self.view.name, "society": vars(self.society.setup()), "readers": readers}
        if state == self._saved:
            return None
        self._saved, self._saved_link = state, self._link()
        return permalinks.packed(state)
