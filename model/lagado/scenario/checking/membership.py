"""Who can be in each group, and of each class, as far as that is known before a trial is drawn."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.events import Selection
from lagado.scenario.schema import Scenario

Mask = NDArray[np.bool_]  # an entry for each agent
# Some agents, as those who may be among them in each group. The last group is the agents who are in none.
Agents = dict[int, Mask]


class Membership:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.count = scenario, scenario.size.most
        self.columns = scenario.roster.agent_columns if scenario.roster else {}

    def has_own(self, key: str) -> Mask:
        return self.columns[key].codes >= 0 if key in self.columns else np.zeros(self.count, bool)

    @cached_property
    def _named_groups(self) -> NDArray[np.integer]:
        """The group that each agent's own table names, or -1."""
        if "group" not in self.columns:
            return np.full(self.count, -1)
        column = self.columns["group"]
        return np.array([*map(self.scenario.group_names.index, column.values), -1])[column.codes]

    @cached_property
    def _places(self) -> list[int]:
        """The most agents that each group can take from those who name none. Shares round on their total."""
        groups = self.scenario.group
        wanted = [(group.count or 0) + (group.share or 0) * self.count for group in groups]
        taken = np.zeros(len(groups) + 1, int)
        if self.scenario.size.least < self.count or len({group.placement for group in groups}) > 1:
            taken[:-1] = np.ceil(wanted)
        else:
            taken[:-1] = np.diff(np.floor(np.cumsum([0, *wanted]) + 0.5))
        taken[-1] = int((self._named_groups < 0).sum()) - math.floor(sum(wanted) + 0.5)
        return [max(0, int(places)) for places in taken]

    @cached_property
    def everyone(self) -> Agents:
        named = self._named_groups
        return {
            group: (named == group) | (named < 0) & (places > 0) for group, places in enumerate(self._places)
        }

    def among(self, mask: Mask) -> Agents:
        return {group: members & mask for group, members in self.everyone.items()}

    def picked(self, selection: Selection) -> Agents:
        """Those whom an event's `who`, `source` or `target` may pick."""
        if selection is None:
            return self.everyone
        if (group := self._group_named(selection)) is not None:
            return {group: self.everyone[group]}
        mask = np.zeros(self.count, bool)
        mask[
            [self._number_of(name) for name in ([selection] if isinstance(selection, str) else selection)]
        ] = True
        return self.among(mask)

    def most_picked(self, selection: Selection) -> int:
        if selection is None:
            return self.count
        if (group := self._group_named(selection)) is not None:
            return self._places[group] + int((self._named_groups == group).sum())
        return 1 if isinstance(selection, str) else len(selection)

    def by_class(self, agents: Agents | None = None) -> dict[str | type, Mask]:
        """Which of some agents, or of all, may be of each class."""
        agents = self.everyone if agents is None else agents
        of_groups, own = self.scenario.values_of("agent_class"), self.has_own("agent_class")
        masks = [(of_groups[group], members & ~own) for group, members in agents.items()]
        if column := self.columns.get("agent_class"):
            masks += [
                (cls, merged(agents) & (column.codes == code)) for code, cls in enumerate(column.values)
            ]
        found: dict[str | type, Mask] = {}
        for cls, mask in masks:
            if mask.any():
                found[cls] = found.get(cls, mask) | mask
        return found

    def classes_of(self, agents: Agents) -> list[str | type]:
        return list(self.by_class(agents))

    def _group_named(self, selection: str | tuple[str, ...]) -> int | None:
        if selection not in (names := self.scenario.group_names):
            return None
        if selection in self._numbers:
            raise InputError(f"{quoted(selection)} is both a group and an agent. Rename the group.")
        return names.index(str(selection))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        roster = self.scenario.roster
        names = roster.names if roster else range(self.scenario.size.least)
        return {str(name): number for number, name in enumerate(names)}

    def _number_of(self, name: str) -> int:
        if name in self._numbers:
            return self._numbers[name]
        groups = self.scenario.group_names
        if name in groups:
            raise InputError(
                f"a list names agents, and {quoted(name)} is a group. Give it an event of its own."
            )
        if self.scenario.roster:
            hint = suggestion(name, [*groups, *list(self._numbers)[:1000]])
        else:
            hint = f"Agents are numbered 0 to {len(self._numbers) - 1}."
            hint += f" {suggestion(name, groups)}" if groups else ""
        raise InputError(f"no group or agent is named {quoted(name)}. {hint}")


def merged(agents: Agents) -> Mask:
    return np.asarray(np.logical_or.reduce(list(agents.values())))
