"""The dashboard as one Jupyter widget, which Solara serves and a notebook shows as it is."""

from pathlib import Path
from typing import Any

import ipyvue
import traitlets

from lagado.dashboard.runs import Keys
from lagado.dashboard.session import Session
from lagado.scenario import Scenario, load_scenario
from lagado.scenario.loading import FilePath

_WEB = Path(__file__).with_name("web")
_PARTS = {path.stem: path.read_text(encoding="utf-8") for path in _WEB.glob("*.vue")}
_STYLE = (_WEB / "style.css").read_text(encoding="utf-8")


class Dashboard(ipyvue.VueTemplate):
    """Make it the last line of a notebook cell.

    Args:
        file: A scenario file, or a checked Scenario, to open.
        whole_page: Fill the browser's window, and keep the settings in its address bar.
        keys: Scenario keys, which override the file's.
    """

    whole_page = traitlets.Bool().tag(sync=True)

    def __init__(
        self, file: FilePath | Scenario | None = None, whole_page: bool = False, **keys: Any
    ) -> None:
        opening: Keys | None = None
        if isinstance(file, Scenario):
            opening = file.to_keys() | keys
        elif file is not None or keys:
            opening = load_scenario(file, **keys).to_keys()
        self.session = Session(opening)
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

    def close(self) -> None:
        if hasattr(self, "session"):  # It is missing if the scenario was refused.
            self.session.close()
            super().close()
