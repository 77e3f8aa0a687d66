"""The dashboard as one Jupyter widget, which Solara serves and a notebook shows as it is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipyvue
import traitlets

from lagado.dashboard.keys import Keys
from lagado.dashboard.session import Session
from lagado.scenario import Scenario, load_scenario
from lagado.scenario.classes import BUILT_IN_CLASSES
from lagado.scenario.loading import FilePath

_WEB = Path(__file__).with_name("web")
_PARTS = {path.stem: path.read_text(encoding="utf-8") for path in _WEB.glob("*.vue")}
_STYLE = (_WEB / "style.css").read_text(encoding="utf-8")


class Dashboard(ipyvue.VueTemplate):
    """Make it the last line of a notebook cell.

    Args:
        file: A scenario file, or a checked Scenario, to open.
        whole_page: Fill the browser's window, and keep the settings in its address bar.
        agent_class: A subclass of Inquirer for everyone to be, or a list of subclasses for the page to offer.
        keys: Scenario keys, which override the file's.
    """

    whole_page = traitlets.Bool().tag(sync=True)

    def __init__(
        self,
        file: FilePath | Scenario | None = None,
        whole_page: bool = False,
        agent_class: str | type | Sequence[type] = (),
        **keys: Any,
    ) -> None:
        offered = [] if isinstance(agent_class, str | type) else list(agent_class)
        if isinstance(agent_class, str | type):
            keys["agent_class"] = agent_class
        opening: Keys | None = None
        if file is not None or keys:
            scenario = load_scenario(file, **keys)
            opening = scenario.to_keys()
            offered += [cls for cls in scenario.agent_classes if isinstance(cls, type)]
        own = [cls for cls in dict.fromkeys(offered) if cls.__name__ not in BUILT_IN_CLASSES]
        self.session = Session(opening, own)
        parts = {f"lagado-{name}": text for name, text in _PARTS.items() if name != "screen"}
        super().__init__(template=_PARTS["screen"], components=parts, css=_STYLE, whole_page=whole_page)

    def vue_request(self, message: list[Any], buffers: Any = ()) -> None:
        """Every request gets a reply with its ticket, which the page awaits before it asks for a frame."""
        ticket, *request = message
        reply: dict[str, Any] = {}
        try:
            reply = self.session.handle(*request, *map(bytes, buffers))
        finally:
            self.send({"method": "reply", "args": [ticket, reply]})

    # The room's copy has its own messages, which redraw nothing and never hold up a frame.

    def vue_arrive(self, message: list[str]) -> None:
        self.send({"method": "room_copy", "args": [*self.session.host.arrive(*message)]})

    def vue_update_room_copy(self, version: str) -> None:
        self.send({"method": "room_copy", "args": [*self.session.host.update_copy(version)]})

    def close(self) -> None:
        if hasattr(self, "session"):  # It is missing if the scenario was refused.
            self.session.close()
            super().close()
