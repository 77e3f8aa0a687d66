"""Turn a scenario's events into the plan's changes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lagado.arrays import Array
from lagado.engine import plan
from lagado.scenario import Scenario
from lagado.scenario.events import Event, Selection, names_in
from lagado.scenario.notation.distributions import Distribution


class Change(NamedTuple):
    """A row of `plan.CHANGE`."""

    key: int
    speakers: int = plan.EVERYONE
    listeners: int = plan.EVERYONE
    program: int = -1
    value: float = 0.0
    step: int = 0
    every: int = 0
    agent_count: int = 0


SettingChange = Callable[[str, int, int, Distribution], Change]  # of a key, for speakers and listeners


class Timetable:
    """Events pick agents by name, since a newcomer's number is known only once she joins."""

    def __init__(self, scenario: Scenario, founders: Sequence[Hashable]) -> None:
        self._scenario = scenario
        self._newcomers = scenario.newcomers
        self._lists: list[Array] = []
        self._name_numbers: dict[str, int] = {}
        if scenario.event:
            for name in (*founders, *(each.name for each in self._newcomers)):
                self._name_numbers.setdefault(str(name), len(self._name_numbers))

    def name_number(self, name: Hashable) -> int:
        return self._name_numbers.get(str(name), plan.NO_ONE)

    def write_into(self, target: plan.Plan, setting: SettingChange) -> None:
        events, steps = self._scenario.event, self._scenario.steps
        target.changes = [
            tuple(change._replace(step=event.step, every=event.every))
            for event in events
            for change in self._changes_of(event, setting)
        ]
        target.lists = np.reshape(self._lists, (len(self._lists), len(self._name_numbers)))
        target.has_questions = any(event.reveal or event.new_question for event in events)
        target.eventful_steps = np.zeros(steps + 1)
        for event in events:
            target.eventful_steps[event.step :: event.every or steps + 1] = True

    def _changes_of(self, event: Event, setting: SettingChange) -> Iterator[Change]:
        """In the order in which the parts of one event happen."""
        who, speakers, listeners = map(self._selection, (event.who, event.source, event.target))
        if event.join:
            row = next(row for row, each in enumerate(self._newcomers) if each is event.join)
            yield Change(plan.JOIN, program=row)
        if event.reveal:
            yield Change(plan.REVEAL, who, who)
        if event.new_question:
            base_rate = self._scenario.base_rate if event.base_rate is None else event.base_rate
            yield Change(plan.NEW_QUESTION, value=base_rate)
        for key, value in event.agent_values.items():
            yield setting(key, who, who, value)
        if event.cut or event.connect:
            yield Change(plan.CUT if event.cut else plan.CONNECT, speakers, listeners)
        for key, value in event.link_values.items():
            yield setting(key, speakers, listeners, value)
        if event.leave:
            yield Change(plan.LEAVE, who, who)

    def _selection(self, names: Selection) -> int:
        if names is None:
            return plan.EVERYONE
        if names in self._scenario.group_names:
            return plan.A_GROUP - self._scenario.group_names.index(str(names))
        numbers = [self._name_numbers[name] for name in names_in(names)]
        if len(numbers) == 1:
            return numbers[0]
        self._lists.append(np.bincount(numbers, minlength=len(self._name_numbers)))
        return plan.A_LIST - (len(self._lists) - 1)
