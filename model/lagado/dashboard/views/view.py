"""What every view has."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Protocol

from lagado.dashboard.actions import action, offered
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.classroom.host import Host
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.workspaces.readers import ReaderWorkspace
from lagado.dashboard.workspaces.society import SocietyWorkspace

Files = dict[str, tuple[str, Callable[[], str]]]  # each file's name, with its label and what makes its text
_MEASURE_LABELS = {name: measure.label for name, measure in MEASURES.items()}


class Menu(NamedTuple):
    name: str
    first: str
    label: str = "Measure"
    options: Mapping[str, str] = _MEASURE_LABELS
    on: tuple[str, ...] = ()  # the charts that have it in their corner, named without their side


class Tab(Protocol):
    """What a view may ask of the browser tab that it is in."""

    society: SocietyWorkspace
    host: Host
    views: Mapping[str, Any]

    @property
    def readers(self) -> ReaderWorkspace: ...

    def show(self, view: str) -> None: ...

    def tell(self, text: str) -> None: ...

    def send_file(self, name: str, text: str) -> None: ...


class View:
    """Each browser tab makes one of each subclass in `VIEWS`, which may keep state of its own.

    Its `component` is a file in web/. That is laid above the charts, is given `stage` and `panel`,
    and calls a method marked with `@action` by `$emit("act", name, ...arguments)`.
    """

    name: ClassVar[str]  # in links, and the CSS class of its charts
    label: ClassVar[str]
    component: ClassVar[str] = ""
    listed: ClassVar[bool] = True  # If not, it has a tab only while it is shown.
    menus: ClassVar[tuple[Menu, ...]] = ()

    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self._choices: dict[str, str] = {}

    @property
    def workspace(self) -> Any:
        """The settings that it shows. With None, it has no side panels."""
        return None

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing left to show. The tab then turns to its first view."""
        return False

    @property
    def choices(self) -> dict[str, str]:
        """In its menus, by their names."""
        return self._choices

    def chosen(self, menu: Menu) -> str:
        choice = self.choices.get(menu.name, "")
        return choice if choice in menu.options else menu.first

    def charts(self) -> Charts:
        """How to draw each chart, in order."""
        return {}

    def menu_of(self, chart: str) -> str | None:
        return next((menu.name for menu in self.menus if chart.partition("-")[0] in menu.on), None)

    def files(self) -> Files:
        """What can be downloaded now."""
        return {}

    def stage(self) -> dict[str, Any]:
        """Sent with every reply. With `refresh_after`, the page asks again in that many milliseconds."""
        return {}

    def panel(self) -> dict[str, Any]:
        """Sent with every reply but those to a `@frame`."""
        return {
            "files": [(name, label) for name, (label, _) in self.files().items()],
            "menus": {
                menu.name: menu._asdict() | {"options": [*menu.options.items()], "value": self.chosen(menu)}
                for menu in self.menus
            },
        }

    def close(self) -> None:
        """The tab has gone."""

    @action
    def choose(self, menu: str, choice: str) -> None:
        offered(offered({each.name: each.options for each in self.menus}, menu), choice)
        self.choices[menu] = choice

    @action
    def download(self, name: str) -> None:
        _, write = offered(self.files(), name)
        self.tab.send_file(name, write())
