"""The dashboard's charts of a Society as it is now, for Mesa's SolaraViz or any Solara page.

They are plain functions, which SolaraViz calls again after each step. Solara would not redraw a
`solara.component` whose argument is still the same model.
"""

from collections.abc import Callable
from html import escape

import solara

from lagado.dashboard.charts import credences, trust
from lagado.dashboard.charts.scene import Scale, Scene
from lagado.dashboard.charts.svg import Drawing, Size
from lagado.dashboard.runs.society import SocietyRun
from lagado.society.model import Society

__all__ = ["credence_histogram", "trust_matrix", "trust_network"]

_SIZE = (460, 360)


def credence_histogram(model: Society, size: Size = _SIZE) -> solara.Element:
    """How many agents have each credence."""
    return _picture(credences.histogram, model, size)


def trust_network(model: Society, size: Size = _SIZE) -> solara.Element:
    """Agents coloured by their credence, and links by their listener's trust."""
    return _picture(trust.network, model, size)


def trust_matrix(model: Society, size: Size = _SIZE) -> solara.Element:
    """A row for each listener and a column for each speaker, both sorted by credence."""
    return _picture(trust.matrix, model, size)


class _Present(SocietyRun):
    """A run whose step 0 is the model as it is now. It never steps the model."""

    def __init__(self, model: Society) -> None:
        self.keys = model.settings.to_keys()
        self._watch(model)


def _picture(draw: Callable[[Size, Scene], Drawing], model: Society, size: Size) -> solara.Element:
    run = _Present(model)
    drawing = draw(size, Scene(run, 0, Scale.fitting([run], 0, False, ("not-p", "p"), "agent")))
    svg = (
        f'<svg viewBox="0 0 {size[0]} {size[1]}" role="img" aria-label="{escape(drawing["title"])}" '
        f'style="width: 100%; max-width: {size[0]}px; background: #fff">{"".join(drawing["layers"])}</svg>'
    )
    return solara.HTML(unsafe_innerHTML=svg)
