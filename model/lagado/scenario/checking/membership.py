"""Who can be in each group, and of each class, as far as that is known before a trial is drawn."""

import math
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario.events import Selection, names_in
from lagado.scenario.networks.roster import Column
from lagado.scenario.schema import OTHERS, Scenario

Mask = NDArray[np.bool_]  # an entry for each agent
# Some agents, as those who may be among them in each group. The last group is the agents who are in none.
Agents = dict[int, Mask]


class Membership:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.newcomers, self._founders = scenario, scenario.newcomers, scenario.size.most
        self.count = self._founders + len(self.newcomers)  # Newcomers come last.
        self.columns = scenario.roster.agent_columns if scenario.roster else {}
        if self.newcomers:
            no_group = {"group": OTHERS} if scenario.group else {}  # She is never drawn into one.
            tables = [no_group | each.values for each in self.newcomers]
            empty = Column.empty(self._founders)
            self.columns = {
                key: self.columns.get(key, empty).followed_by([table.get(key) for table in tables])
                for key in dict.fromkeys(chain(self.columns, *tables))
            }

    @property
    def may_rewire(self) -> bool:
        return {*self.scenario.values_of("rewire"), *self.own_values("rewire")} != {"none"}

    def own_values(self, key: str) -> tuple[Any, ...]:
        return self.columns[key].values if key in self.columns else ()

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
        wanted = [(group.count or 0) + (group.share or 0) * self._founders for group in groups]
        taken = np.zeros(len(groups) + 1, int)
        if self.scenario.size.least < self._founders or len({group.placement for group in groups}) > 1:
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
        mask[[self._number_of(name) for name in names_in(selection)]] = True
        mask[self._founders :] = [str(each.name) in names_in(selection) for each in self.newcomers]
        return self.among(mask)

    def most_picked(self, selection: Selection) -> int:
        if selection is None:
            return self.count
        if (group := self._group_named(selection)) is not None:
            return self._places[group] + int((self._named_groups == group).sum())
        return len(names_in(selection))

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
        later = {str(each.name): number for number, each in enumerate(self.newcomers, self._founders)}
        return later | {str(name): number for number, name in enumerate(names)}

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
            hint = f"Agents are numbered 0 to {self.scenario.size.least - 1}."
            others = [*groups, *(str(each.name) for each in self.newcomers)]
            hint += f" {suggestion(name, others)}" if others else ""
        raise InputError(f"no group or agent is named {quoted(name)}. {hint}")


def merged(agents: Agents) -> Mask:
    return np.asarray(np.logical_or.reduce(list(agents.values())))
