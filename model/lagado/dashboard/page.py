"""The Solara app. Importing it makes the server safe and compiles the model."""

from typing import Any

import reacton.core
import solara
from solara.server import kernel_context

from lagado.dashboard import caps
from lagado.dashboard.serving.safety import secure_solara
from lagado.dashboard.serving.warm_up import warm_up
from lagado.dashboard.widget import Dashboard

secure_solara()
warm_up()

opening: dict[str, Any] = {}  # Dashboard's arguments for every tab. Only the command line sets them.

_Dashboard = reacton.core.ComponentWidget(Dashboard)


def _tabs_of_this_browser() -> int:
    """Solara's own cap of tabs holds only where it stores their state."""
    browser = solara.get_session_id()
    return sum(
        tab.session_id == browser and kernel_context.PageStatus.CONNECTED in tab.page_status.values()
        for tab in list(kernel_context.contexts.values())
    )


@solara.component
def Page() -> None:
    """Each browser tab renders this for itself, and so has a Dashboard and a model of its own."""
    solara.Title("Lagado")
    if solara.use_memo(_tabs_of_this_browser, []) > caps.TABS:
        solara.Text(
            f"One browser may have Lagado open in {caps.TABS} tabs. Close some, and reload this one.",
            style="display: block; padding: 20vh 20px; font-size: 18px; text-align: center",
        )
    else:
        _Dashboard(**opening, whole_page=True)


@solara.component
def Layout(children: list[solara.Element]) -> solara.Element:
    """In place of Solara's own, which adds a bar and margins."""
    return solara.Div(children=children)
