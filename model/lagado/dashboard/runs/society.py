"""A run of a Society, with every trust and report at each step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

import numpy as np

from lagado.arrays import Array
from lagado.dashboard import caps
from lagado.dashboard.formats import fault_text
from lagado.dashboard.keys import FIXED_NETWORK, Keys, without
from lagado.dashboard.runs.run import Run
from lagado.dashboard.runs.sources import Hearing, SourceIndex, Sources
from lagado.errors import InputError
from lagado.scenario import make_scenario
from lagado.scenario.checking.effects import refuse_inert
from lagado.scenario.schema import OTHERS
from lagado.society.model import Society


class _WatchedSociety(Society):
    """Its `watcher` is entered after a step's events, and left before anyone unfollows."""

    watcher: Callable[[], AbstractContextManager[None]]

    def update_all_at_once(self) -> None:
        with self.watcher():
            super().update_all_at_once()

    def take_turns(self) -> None:
        with self.watcher():
            super().take_turns()


class SocietyRun(Run[Society]):
    """Links come and go, so across steps a source is known by its speaker and listener, not by its row."""

    def __init__(self, keys: Keys, classes: Sequence[type] = ()) -> None:
        caps.check_counts(keys)
        # With no folder, a key that names a file is refused.
        self.scenario, self.classes = make_scenario(keys), classes
        caps.check(self.scenario, classes)
        try:
            society = _WatchedSociety(self.scenario)
        except InputError:
            raise
        except Exception as error:  # A user's own class can raise anything.
            raise InputError(f"an agent could not be made: {fault_text(error)}") from error
        society.watcher = self._hearing
        self.keys = self.scenario.to_keys() | {"trial": society.trial}
        if "direction" in keys and "agent" in keys:  # Keep the links as given, so that it can be undone.
            self.keys |= {key: keys[key] for key in FIXED_NETWORK if key in keys}
        self._replayed: Society | None = None
        self._watch(society)

    def _watch(self, society: Society) -> None:
        """Keep the society as it is now as step 0."""
        self.sources: list[Sources] = []  # as each step ended
        self.hearings: dict[int, Hearing] = {}  # by step
        settings = society.settings
        names = [str(name) for name in society.all_names]
        joining = [event.join for event in sorted(settings.event, key=lambda it: it.step) if event.join]
        later = [her for her in joining if str(her.name) not in names]
        super().__init__(society, [*names, *(str(her.name) for her in later)])
        self.newcomers = range(society.state.founder_count, len(self.names))
        self.group_names = settings.group_names
        if self.group_names:
            groups = {str(her.name): her.group for her in society.members}
            groups |= {str(her.name): her.values.get("group", OTHERS) for her in later}
            self.groups = np.array(
                [self.group_names.index(groups.get(name) or OTHERS) for name in self.names]
            )
        timed = [(step, event) for event in settings.event for step in event.occurrences(self.length)]
        for step, event in sorted(timed, key=lambda pair: pair[0]):
            self.events_by_step.setdefault(step, []).append(event)

    def _log_odds_now(self) -> Array:
        log_odds = np.full(len(self.names), np.nan)
        log_odds[self.model.wiring.numbers] = self.model.log_odds
        return log_odds

    @contextmanager
    def _hearing(self) -> Iterator[None]:
        step, log_odds = len(self.sources), self._log_odds_now()
        has_events = step in self.events_by_step
        before = self._sources(self.model.source_columns()) if has_events else self.sources[-1]
        yield
        self._heard = columns = self.model.source_columns()
        heeded = columns["report"].astype(np.int8)
        reports = heeded + columns["unheeded"].astype(np.int8)
        rows, pushes = np.flatnonzero(heeded), np.full(len(heeded), np.nan, np.float32)
        pushes[rows] = heeded[rows] * np.log(columns["factor"][rows])
        self.hearings[step] = Hearing(before.index, before.trust, log_odds, reports, pushes)

    def _keep(self, step: int) -> None:
        self.log_odds[step] = self._log_odds_now()
        is_as_heard = step > 0 and not self.unfollowing  # Then its columns need not be read again.
        self.sources.append(self._sources(self._heard if is_as_heard else self.model.source_columns()))

    def _sources(self, columns: dict[str, Array]) -> Sources:
        numbers, ends = self.model.wiring.numbers, [columns["speaker"], columns["listener"]]
        if numbers[-1] >= len(numbers):  # Someone has left, so places among the rest are not numbers.
            ends = [numbers[end] for end in ends]
        index = self.sources[-1].index if self.sources else None
        if not (index and all(map(np.array_equal, ends, (index.speakers, index.listeners)))):
            index = SourceIndex(ends[0].astype(np.int32), ends[1].astype(np.int32), len(numbers))
        return Sources(index, columns["trust"].astype(np.float32))

    @cached_property
    def unfollowing(self) -> bool:
        """Whether anyone may drop a link."""
        tables = [
            self.keys,
            *(table for key in ("group", "agent", "event") for table in self.keys.get(key, ())),
            *(her.values for her in self.model.settings.newcomers),
        ]
        return any(table.get("unfollow_below") for table in tables)

    @cached_property
    def idle_event(self) -> InputError | None:
        """What `lagado run` would say of an event that other changes have left with nothing to do."""
        try:
            refuse_inert([self.scenario] if self.events_by_step else [], {})
        except InputError as error:
            return error
        return None

    @property
    def founders(self) -> list[str]:
        return self.names[: self.newcomers.start]

    def link_count(self, step: int) -> int:
        return len(self.sources[step].trust) - self.sources[step].index.inquiries

    def trust_series(self, speaker: int, listener: int, step: int) -> Array:
        """Up to a step, with NaN wherever there was no such link."""
        past = self.sources[: step + 1]
        rows = {index: index.row(speaker, listener) for index in {each.index for each in past}}
        return np.array([np.nan if (row := rows[each.index]) is None else each.trust[row] for each in past])

    def society_at(self, step: int) -> Society:
        """The model itself, or if it has gone past that step, a second copy."""
        if self.play_to(step) == self._played and not self.fault:
            return self.model
        if self._replayed is None or self._replayed.steps > step:
            self._replayed = Society(self.scenario)
        while self._replayed.steps < min(step, self.length):
            self._replayed.step()
        return self._replayed

    def spelled_out(self) -> Keys:
        """The keys, with a drawn network and its groups' members written as [[agent]] and [[link]] tables."""
        if "agent" in self.keys and not self.group_names:
            return self.keys
        agents = self.keys.get("agent") or [{"name": name} for name in self.founders]
        groups = [{"group": name} for name in self.named_groups] + [{}]
        keys = without(self.keys, "agents", "network") | {
            "agent": [agent | groups[group] for agent, group in zip(agents, self.groups, strict=False)]
        }
        if self.group_names:
            keys["group"] = [
                without(group, "count", "share", "placement")
                | ({} if at in self.groups[: len(agents)] else {"count": 0})
                for at, group in enumerate(keys["group"])
            ]
        if "agent" not in self.keys:
            # Events at step 0 stay among the keys, so the links are taken from before them.
            bare = self.left_alone if 0 in self.events_by_step else self
            index, count = bare.sources[0].index, len(agents)
            ends = zip(index.speakers[count:].tolist(), index.listeners[count:].tolist(), strict=True)
            keys["link"] = [{"source": self.names[one], "target": self.names[other]} for one, other in ends]
        return keys

    @cached_property
    def on_fixed_network(self) -> "SocietyRun":
        return SocietyRun(self.spelled_out(), self.classes)

    @cached_property
    def left_alone(self) -> "SocietyRun":
        return SocietyRun(without(self.keys, "event"), self.classes) if self.events_by_step else self

    @cached_property
    def outcome(self) -> dict[str, float]:
        """The measures at the end."""
        self.play_to(self.length)
        return self.model.measures
