"""A society made by hand."""

from typing import Any

from lagado.dashboard.actions import edit
from lagado.dashboard.forms.editing import without_idle_parameters
from lagado.dashboard.forms.sketch import Sketch
from lagado.dashboard.forms.society_controls import agent_controls
from lagado.dashboard.views.sides_view import SidesView
from lagado.errors import InputError


class DrawView(SidesView):
    name, label, component = "draw", "Draw", "sketch"
    speed = 0

    def _sketch(self) -> Sketch:
        (scene,) = self.workspace.scenes({"": self.workspace.current}, 0)
        return Sketch(scene, agent_controls(scene.run))

    def panel(self) -> dict[str, Any]:
        return super().panel() | {"sketch": self._sketch().shown()}

    @edit
    def draw(self, name: str, arguments: list[Any]) -> None:
        workspace, sketch = self.workspace, self._sketch()
        was_generated = "agent" not in workspace.current.keys
        sketch.edit(name, arguments)
        if name != "move" or was_generated:
            try:
                workspace.revise(without_idle_parameters(sketch.keys))
            except InputError as error:
                raise InputError(sketch.in_words(error)) from None
        workspace.place(sketch.places)
        if was_generated and name != "start_again":
            self.tab.tell("The network is now fixed as it was drawn, in every trial.")
