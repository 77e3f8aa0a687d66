"""The Solara app. Importing it makes the server safe and compiles the model."""

import reacton.core
import solara

from lagado.dashboard import server
from lagado.dashboard.safety import secure_solara
from lagado.dashboard.widget import Dashboard

secure_solara()
server.warm_up()

_Dashboard = reacton.core.ComponentWidget(Dashboard)


@solara.component
def Page() -> None:
    """Each browser tab renders this for itself, and so has a Dashboard and a model of its own."""
    solara.Title("Lagado")
    _Dashboard(file=server.opening, whole_page=True)


@solara.component
def Layout(children: list[solara.Element]) -> solara.Element:
    """In place of Solara's own, which adds a bar and margins."""
    return solara.Div(children=children)
