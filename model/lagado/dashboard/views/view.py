"""What every view has."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Protocol

from lagado.dashboard.charts.svg import Drawing, Size
from lagado.dashboard.classroom.host import Host
from lagado.dashboard.workspaces.readers import ReaderWorkspace
from lagado.dashboard.workspaces.society import SocietyWorkspace

Charts = dict[str, Callable[[Size], Drawing]]


class Tab(Protocol):
    """What a view may ask of the browser tab that it is in."""

    society: SocietyWorkspace
    host: Host
    views: Mapping[str, Any]

    @property
    def readers(self) -> ReaderWorkspace: ...

    def show(self, view: str) -> None: ...

    def tell(self, text: str, bad: bool = False) -> None: ...

    def send_file(self, name: str, text: str) -> None: ...


class View:
    """Each browser tab makes one of each subclass in `VIEWS`, which may keep state of its own.

    Its `component` is a file in web/. That is laid above the charts, is given `stage`, `panel`
    and `notice`, and calls a method marked with `@action` by `$emit("act", name, ...arguments)`.
    """

    name: ClassVar[str]  # in links, and the CSS class of its charts
    label: ClassVar[str]
    component: ClassVar[str] = ""
    listed: ClassVar[bool] = True  # If not, it has a tab only while it is shown.

    def __init__(self, tab: Tab) -> None:
        self.tab = tab

    @property
    def workspace(self) -> Any:
        """The settings that it shows. With None, it has no side panels."""
        return None

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing left to show. The tab then turns to its first view."""
        return False

    def charts(self) -> Charts:
        """How to draw each chart, in order."""
        return {}

    def menu_of(self, chart: str) -> str | None:
        """The menu in a chart's corner."""
        return None

    def stage(self) -> dict[str, Any]:
        """Sent with every reply. With `refresh_after`, the page asks again in that many milliseconds."""
        return {}

    def panel(self) -> dict[str, Any]:
        """Sent with every reply but those to a `@frame`."""
        return {}

    def close(self) -> None:
        """The tab has gone."""
