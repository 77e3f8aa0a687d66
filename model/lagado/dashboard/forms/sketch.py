"""Drawing a society: edits to its [[agent]] and [[link]] tables, and where each agent stands."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from itertools import chain, count
from typing import Annotated, Any

import pydantic
from pydantic import NonNegativeInt, validate_call

from lagado.dashboard.charts import trust
from lagado.dashboard.charts.scene import Scene
from lagado.dashboard.charts.svg import shortened
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.permalinks import Coordinate, Places
from lagado.dashboard.runs import FIXED_NETWORK, without
from lagado.errors import InputError, quoted
from lagado.scenario.events import SELECTORS
from lagado.scenario.keys import LINK_KEYS

MOST_AGENTS = 48
MOST_LINKS = 500

Text = Annotated[str, pydantic.Field(max_length=1_000)]
Table = dict[str, Any]

_NAMES = ("Ada", "Ben", "Cy", "Di", "Eve", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lou")
_GONE = "That agent or link is no longer there."
_CAP = f"A drawing can have {MOST_AGENTS} agents and {MOST_LINKS} links."


class Sketch:
    """A copy of a run's keys, with its network spelled out. The scenario checks them after an edit.

    `scene` is the run at step 0, and `controls` are for what an agent can have of her own.
    Edits give agents by number, so that one which follows a change of name still finds her.
    """

    def __init__(self, scene: Scene, controls: Mapping[str, Control]) -> None:
        self._scene, run = scene, scene.run
        self._fits = len(run.names) <= MOST_AGENTS and run.link_count(0) <= MOST_LINKS
        self.keys = deepcopy(run.spelled_out() if self._fits else without(run.keys, *FIXED_NETWORK))
        if self.keys.pop(
            "direction", None
        ):  # The drawing shows the links as they run, not as they were given.
            self.keys["link"] = run.scenario.to_keys().get("link", [])
        self._agents: list[Table] = self.keys.setdefault("agent", [])
        self._links: list[Table] = self.keys.setdefault("link", [])
        layout = trust.layout(scene).round(3).tolist() if self._fits else []
        self.places: Places = {name: (x, y) for name, (x, y) in zip(self._names, layout, strict=True)}
        groups = {name: name for name in run.group_names[:-1]}
        self._agent_controls = dict(controls) | (
            {"group": Control("group", "Group", "", "choice", groups)} if groups else {}
        )
        self._link_controls = {key: controls[key] for key in LINK_KEYS}

    @property
    def _names(self) -> list[str]:
        return [agent["name"] for agent in self._agents]

    def shown(self) -> dict[str, Any]:
        if not self._fits:
            return {"too_large": f"{_CAP} This society is larger: start a new drawing, or make it smaller."}
        numbers = {name: number for number, name in enumerate(self._names)}
        return {
            "agents": [
                {"place": self.places[name], "label": shortened(name), "colour": colour, "values": agent}
                for name, agent, colour in zip(self._names, self._agents, self._scene.colours, strict=True)
            ],
            "links": [
                {"ends": [numbers[link["source"]], numbers[link["target"]]], "values": link}
                for link in self._links
            ],
            "agent_fields": [control.shown("") for control in self._agent_controls.values()],
            "link_fields": [control.shown("") for control in self._link_controls.values()],
        }

    def edit(self, name: str, arguments: Sequence[Any]) -> None:
        if name not in _EDITS or not (self._fits or name == "start_again"):
            raise InputError(f"{quoted(name)} cannot be done to this drawing.")
        _EDITS[name](self, *arguments)
        for group in self.keys.get("group", ()):  # Its members are named, and one with none must say so.
            group.pop("count", None)
            if all(agent.get("group") != group["name"] for agent in self._agents):
                group["count"] = 0
        if len(self._agents) > MOST_AGENTS or len(self._links) > MOST_LINKS:
            raise InputError(f"{_CAP} For more, upload a network.")

    def in_words(self, error: InputError) -> str:
        """A refusal from the scenario, with the control's label in place of the table's number and key."""
        place = re.match(r"(?:agent|link) \d+: (?:(\w+): )?", str(error))
        if not place:
            return str(error)
        control = self._agent_controls.get(place[1])
        return f"{control.label if control else 'Not drawn'}: {str(error)[place.end() :]}"

    def start_again(self) -> None:
        """Groups and events go too, since they count or name the agents who were there."""
        for collection in (self._agents, self._links, self.places):
            collection.clear()
        for key in ("agents", "network", "group", "event"):
            self.keys.pop(key, None)
        self.add_agent(-0.5, 0)

    def add_agent(self, x: Coordinate, y: Coordinate) -> None:
        taken = {*self._names, *(group["name"] for group in self.keys.get("group", ()))}
        names = chain(_NAMES, (f"Agent {number}" for number in count(len(self._agents) + 1)))
        name = next(name for name in names if name not in taken)
        self._agents.append({"name": name})
        self.places[name] = x, y

    def move(self, agent: NonNegativeInt, x: Coordinate, y: Coordinate) -> None:
        self.places[self._agent(agent)["name"]] = x, y

    def remove_agent(self, agent: NonNegativeInt) -> None:
        name = self._agent(agent)["name"]
        if len(self._agents) == 1:
            raise InputError("A society needs at least one agent.")
        for event in self.keys.get("event", ()):
            if any(name in _as_list(event.get(key)) for key in SELECTORS):
                raise InputError(
                    f"An event at step {event['step']} names {quoted(name)}. Remove it first, in Society."
                )
        del self._agents[agent], self.places[name]
        self._links[:] = [link for link in self._links if name not in (link["source"], link["target"])]

    def rename(self, agent: NonNegativeInt, text: Text) -> None:
        table = self._agent(agent)
        old, new = table["name"], text.strip()
        if not new:
            raise InputError("An agent needs a name.")
        if new != old and new in self._names:
            raise InputError(f"Another agent is named {quoted(new)}.")
        table["name"], self.places[new] = new, self.places.pop(old)
        for other in (*self._links, *self.keys.get("event", ())):
            for key in other.keys() & set(SELECTORS):
                if isinstance(other[key], list):
                    other[key] = [new if name == old else name for name in other[key]]
                elif other[key] == old:
                    other[key] = new

    def set_agent(self, agent: NonNegativeInt, key: Text, text: Text) -> None:
        _set(self._agent(agent), self._agent_controls, key, text)

    def connect(self, speaker: NonNegativeInt, listener: NonNegativeInt) -> None:
        if self._link(speaker, listener) is None:
            self._links.append(self._ends(speaker, listener))

    def disconnect(self, speaker: NonNegativeInt, listener: NonNegativeInt) -> None:
        if link := self._link(speaker, listener):
            self._links.remove(link)

    def set_link(self, speaker: NonNegativeInt, listener: NonNegativeInt, key: Text, text: Text) -> None:
        if (link := self._link(speaker, listener)) is None:
            raise InputError(_GONE)
        _set(link, self._link_controls, key, text)

    def _agent(self, number: int) -> Table:
        if number >= len(self._agents):
            raise InputError(_GONE)
        return self._agents[number]

    def _ends(self, speaker: int, listener: int) -> Table:
        return {"source": self._agent(speaker)["name"], "target": self._agent(listener)["name"]}

    def _link(self, speaker: int, listener: int) -> Table | None:
        ends = self._ends(speaker, listener)
        return next((link for link in self._links if ends.items() <= link.items()), None)


def _as_list(selector: str | list[str] | None) -> list[Any]:
    return selector if isinstance(selector, list) else [selector]


def _set(table: Table, controls: Mapping[str, Control], key: str, text: str) -> None:
    """With no text, the value is her group's or the scenario's again."""
    if key not in controls:
        raise InputError(f"There is no setting {quoted(key)} here.")
    if text.strip():
        table[key] = text if controls[key].takes == "choice" else controls[key].read(text)
    else:
        table.pop(key, None)


_EDITS: Mapping[str, Callable[..., None]] = {
    method.__name__: validate_call(method)
    for method in (
        *(Sketch.start_again, Sketch.add_agent, Sketch.move, Sketch.remove_agent, Sketch.rename),
        *(Sketch.set_agent, Sketch.connect, Sketch.disconnect, Sketch.set_link),
    )
}
