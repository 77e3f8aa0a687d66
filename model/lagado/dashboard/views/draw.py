"""A society made by hand."""

from typing import Annotated, Any

from pydantic import Field

from lagado.dashboard.actions import Count, Text, action, edit, offered
from lagado.dashboard.forms.editing import without_idle_parameters
from lagado.dashboard.forms.groups import with_empty_ones_counted
from lagado.dashboard.forms.sketch import Sketch
from lagado.dashboard.forms.society_controls import agent_controls
from lagado.dashboard.views.sides_view import NOW_FIXED, SidesView
from lagado.errors import InputError

# An agent, or a speaker and a listener.
Ends = Annotated[tuple[Count, ...], Field(min_length=1, max_length=2)]


class DrawView(SidesView):
    name, label, component = "draw", "Draw", "sketch"
    speed = 0

    _picked: tuple[int, ...] = ()

    def _sketch(self) -> Sketch:
        (scene,) = self.workspace.scenes({"": self.workspace.current}, 0)
        return Sketch(scene, agent_controls(scene.run), self._picked)

    def panel(self) -> dict[str, Any]:
        sketch, ends, remarks = self._sketch(), self._picked, self.workspace.remarks
        values = sketch.values(ends) if ends else None
        form = [
            control.shown(str(values.get(key, ""))) | {"remark": remarks.get(_remark_key(ends, key))}
            for key, control in sketch.controls(ends).items()
            if values
        ]
        return super().panel() | {"sketch": sketch.shown() | {"picked": ends, "form": form}}

    def _keep(self, sketch: Sketch, tell: bool = True) -> None:
        was_generated = "agent" not in self.workspace.current.keys
        self.workspace.revise(without_idle_parameters(with_empty_ones_counted(sketch.keys)))
        self.workspace.place(sketch.places)
        if was_generated and tell:
            self.tab.tell(NOW_FIXED)

    @action
    def pick(self, ends: Ends | None) -> None:
        self._picked = ends or ()

    @edit
    def draw(self, name: str, arguments: list[Any]) -> str:
        workspace, sketch = self.workspace, self._sketch()
        sketch.edit(name, arguments)
        if name == "move" and "agent" in workspace.current.keys:
            workspace.place(sketch.places)
            return "a move in the drawing"
        with self._refused_as("Not drawn"):
            self._keep(sketch, tell=name != "start_again")
        if sketch.has_removed:
            workspace.drop_remarks("drawn.")
        self._picked = sketch.picked
        return "a change to the drawing"

    @edit
    def set_value(self, ends: Ends, key: str, text: Text) -> str:
        sketch = self._sketch()
        control = offered(sketch.controls(ends), key)
        with self.workspace.remarking(_remark_key(ends, key), text):
            sketch.set_value(ends, key, text)
            self._keep(sketch)
        return f"the change to {control.label} in the drawing"

    @action
    def finish(self) -> None:
        """Go on to the run, unless it would lack something that was typed."""
        for key in self.workspace.refusals:
            if key.startswith("drawn."):
                self._picked = tuple(map(int, key.split(".")[1:-1]))
                raise InputError("Not run: a value that you typed was refused. Mend it, or empty its field.")
        self.tab.show(self.played_in)


def _remark_key(ends: tuple[int, ...], key: str) -> str:
    return ".".join(map(str, ("drawn", *ends, key)))
