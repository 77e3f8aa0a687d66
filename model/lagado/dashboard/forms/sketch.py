"""Drawing a society: edits to its [[agent]] and [[link]] tables, and where each agent stands."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain, count
from typing import Any

from lagado.dashboard.actions import Count, action, find_action
from lagado.dashboard.charts import trust
from lagado.dashboard.charts.scene import Scene
from lagado.dashboard.charts.svg import group_colour, marker_points, shortened
from lagado.dashboard.forms.controls import Control, by_key
from lagado.dashboard.forms.tables import require_in_no_event, with_new_name
from lagado.dashboard.keys import FIXED_NETWORK, Keys, without
from lagado.dashboard.permalinks import Coordinate, Places
from lagado.errors import InputError, quoted
from lagado.scenario.keys import LINK_KEYS

MOST_AGENTS = 48
MOST_LINKS = 500

_NAMES = ("Ada", "Ben", "Cy", "Di", "Eve", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lou")
_GONE = "That agent or link is no longer there."
_CAP = f"A drawing can have {MOST_AGENTS} agents and {MOST_LINKS} links."


class Sketch:
    """A copy of a run's keys, with its network spelled out. The scenario checks them after an edit.

    `scene` is the run at step 0, and `controls` are for what an agent can have of her own.
    Edits give agents by number, so that one which follows a change of name still finds her.
    """

    def __init__(self, scene: Scene, controls: Mapping[str, Control], picked: tuple[int, ...]) -> None:
        self._scene, run = scene, scene.run
        self.picked = picked  # an agent, or a speaker and a listener
        self.has_removed = False  # an agent or a link, so that numbers no longer mean what they did
        self._fits = len(run.names) <= MOST_AGENTS and run.link_count(0) <= MOST_LINKS
        self.keys = deepcopy(run.spelled_out() if self._fits else without(run.keys, *FIXED_NETWORK))
        if self.keys.pop("direction", None):  # It shows the links as they run, not as they were given.
            self.keys["link"] = run.scenario.to_keys().get("link", [])
        self._agents: list[Keys] = self.keys.setdefault("agent", [])
        self._links: list[Keys] = self.keys.setdefault("link", [])
        layout = trust.layout(scene)[: len(run.founders)].round(3).tolist() if self._fits else []
        self.places: Places = {name: (x, y) for name, (x, y) in zip(self._names, layout, strict=True)}
        groups = {"None": ""} | {name: name for name in run.named_groups}
        self._agent_controls = by_key(
            Control("name", "Name", "", "notation"),
            *([Control("group", "Group", "", "choice", groups)] if run.group_names else []),
            *map(_optional, controls.values()),
        )
        self._link_controls = {key: self._agent_controls[key] for key in LINK_KEYS}

    def controls(self, ends: Sequence[int]) -> dict[str, Control]:
        return self._agent_controls if len(ends) == 1 else self._link_controls

    def values(self, ends: Sequence[int]) -> Keys | None:
        if not (self._fits and max(ends) < len(self._agents)):
            return None
        return self._agent(*ends) if len(ends) == 1 else self._link(*ends)

    @property
    def _names(self) -> list[str]:
        return [agent["name"] for agent in self._agents]

    def shown(self) -> dict[str, Any]:
        if not self._fits:
            return {"too_large": f"{_CAP} This society is larger: start a new drawing, or make it smaller."}
        numbers = {name: number for number, name in enumerate(self._names)}
        run = self._scene.run
        groups = [
            {"name": name, "colour": group_colour(at), "shape": marker_points(at)}
            for at, name in enumerate(run.named_groups)
        ]
        return {
            "agents": [
                {
                    "name": name,
                    "place": self.places[name],
                    "label": shortened(name),
                    "colour": colour,
                    "group": group,
                }
                for name, colour, group in zip(
                    self._names, self._scene.colours, run.groups.tolist(), strict=False
                )
            ],
            "links": [{"ends": [numbers[link["source"]], numbers[link["target"]]]} for link in self._links],
            "groups": groups,
        }

    def edit(self, name: str, arguments: Sequence[Any]) -> None:
        if not (self._fits or name == "start_again"):
            raise InputError(_CAP)
        find_action(name, self)(*arguments)
        if len(self._agents) > MOST_AGENTS or len(self._links) > MOST_LINKS:
            raise InputError(f"{_CAP} For more, upload a network.")

    @action
    def start_again(self) -> None:
        """Groups and events go too, since they count or name the agents who were there."""
        for collection in (self._agents, self._links, self.places):
            collection.clear()
        for key in ("agents", "network", "group", "event"):
            self.keys.pop(key, None)
        self.has_removed = True
        self.add_agent(-0.5, 0)

    @action
    def add_agent(self, x: Coordinate, y: Coordinate) -> None:
        run = self._scene.run
        taken = {
            *self._names,
            *(run.names[at] for at in run.newcomers),
            *(group["name"] for group in self.keys.get("group", ())),
        }
        names = chain(_NAMES, (f"Agent {number}" for number in count(len(self._agents) + 1)))
        name = next(name for name in names if name not in taken)
        self._agents.append({"name": name})
        self.places[name], self.picked = (x, y), (len(self._agents) - 1,)

    @action
    def move(self, agent: Count, x: Coordinate, y: Coordinate) -> None:
        self.places[self._agent(agent)["name"]] = x, y

    @action
    def remove_agent(self, agent: Count) -> None:
        name = self._agent(agent)["name"]
        if len(self._agents) == 1:
            raise InputError("A society needs at least one agent.")
        require_in_no_event(self.keys, name)
        del self._agents[agent], self.places[name]
        self._links[:] = [link for link in self._links if name not in (link["source"], link["target"])]
        self.picked, self.has_removed = (), True

    def set_value(self, ends: Sequence[int], key: str, text: str) -> None:
        """Of an agent, or the link between two. With no text, it is her group's or the scenario's again."""
        if (table := self.values(ends)) is None:
            raise InputError(_GONE)
        if key == "name":
            self._rename(table["name"], text.strip())
        elif text.strip():
            table[key] = self.controls(ends)[key].read(text)
        else:
            table.pop(key, None)

    def _rename(self, old: str, new: str) -> None:
        if not new:
            raise InputError("an agent needs a name.")
        if new != old and new in self._names:
            raise InputError(f"another agent is named {quoted(new)}.")
        self.keys, self.places[new] = with_new_name(self.keys, "agent", old, new), self.places.pop(old)

    @action
    def connect(self, speaker: Count, listener: Count) -> None:
        if self._link(speaker, listener) is None:
            self._links.append(self._ends(speaker, listener))

    @action
    def disconnect(self, speaker: Count, listener: Count) -> None:
        if link := self._link(speaker, listener):
            self._links.remove(link)
            self.has_removed = True

    def _agent(self, number: int) -> Keys:
        if number >= len(self._agents):
            raise InputError(_GONE)
        return self._agents[number]

    def _ends(self, speaker: int, listener: int) -> Keys:
        return {"source": self._agent(speaker)["name"], "target": self._agent(listener)["name"]}

    def _link(self, speaker: int, listener: int) -> Keys | None:
        ends = self._ends(speaker, listener)
        return next((link for link in self._links if ends.items() <= link.items()), None)


def _optional(control: Control) -> Control:
    return replace(control, help="", choices={"As for the rest": "", **control.choices})
