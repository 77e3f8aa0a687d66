"""Who hears whom, and who misleads, written as a scenario."""

from collections.abc import Collection
from typing import Any

import numpy as np

from lagado import EvidenceSharer, Inquirer, MisleadingSharer
from lagado.dashboard.classroom.players import SEATED
from lagado.dashboard.classroom.rules import Rules

THRESHOLD = 0.6
_NEIGHBOURS = (1, -1, 2, -2)
_TRUST_IN_REPORTS = 5  # how many reports an agent's first trust in a speaker is worth


class Seating:
    """Seats are numbered from 0, and stand in rings. So each has as many listeners as speakers."""

    def __init__(self, rules: Rules, seed: int, seats: int) -> None:
        self.rules, self._random = rules, np.random.default_rng(seed)
        self.misleaders = set(self._random.choice(seats, rules.misleaders, replace=False).tolist())
        self.speakers: list[list[int]] = []  # of each seat: A, B and so on
        self.listeners: list[list[int]] = []
        self.rings: list[range] = []  # the seats that each question added
        self.add_ring(seats)

    def __len__(self) -> int:
        return len(self.speakers)

    def add_ring(self, seats: int) -> range:
        """Apart from the others, whose speakers stay as they were."""
        ring, offsets = range(len(self), len(self) + seats), _NEIGHBOURS[: self.rules.speakers]
        for place in range(seats):
            self.speakers.append([ring[(place + by) % seats] for by in self._random.permutation(offsets)])
            self.listeners.append([ring[(place - by) % seats] for by in offsets])
        self.rings.append(ring)
        return ring

    def agent_keys(self, seat: int, playable: bool = False) -> dict[str, Any]:
        misleads = seat in self.misleaders
        kind: type = Inquirer
        if self.rules.talk == "findings":
            kind = MisleadingSharer if misleads else EvidenceSharer
        keys: dict[str, Any] = {"agent_class": SEATED[kind] if playable else kind}
        return keys | ({"threshold": 1 - THRESHOLD} if misleads and kind is Inquirer else {})

    def keys(self, questions: int, playable: bool = False) -> dict[str, Any]:
        """Of the first ring, with steps enough for so many questions."""
        rules, ring = self.rules, self.rings[0]
        keys = {
            "steps": questions * rules.rounds,
            "base_rate": 0.5,
            "starting_belief": 0.5,
            "inquiry_chance": rules.chance,
            "inquiry_accuracy": rules.accuracy,
            "communication_chance": 1,
            "agent": [{"name": name_of(seat), **self.agent_keys(seat, playable)} for seat in ring],
            "link": [
                {"source": name_of(speaker), "target": name_of(seat)}
                for seat in ring
                for speaker in self.speakers[seat]
            ],
        }
        return keys | listening_keys(rules) | ({"threshold": THRESHOLD} if rules.talk == "opinions" else {})

    def whole_game(self, questions: int, students: Collection[int] = ()) -> dict[str, Any]:
        """The keys for agents to play it by themselves. The students' seats are a group."""
        keys, events = self.keys(questions), list[dict[str, Any]]()
        group = {seat: {"group": "students"} for seat in students}
        keys["agent"] = [agent | group.get(seat, {}) for seat, agent in enumerate(keys["agent"])]
        for before, ring in enumerate(self.rings[1:questions], 1):
            event = {"step": before * self.rules.rounds + 1}
            events.append(event | {"reveal": True, "new_question": True})
            for seat in ring:
                newcomer = {"name": name_of(seat), **self.agent_keys(seat), **group.get(seat, {})}
                events.append(event | {"join": newcomer})
            for seat in ring:
                speakers = [*map(name_of, self.speakers[seat])]
                events.append(event | {"source": speakers, "target": name_of(seat), "connect": True})
        return keys | {"event": events, "group": [{"name": "students"}] if students else []}


def name_of(seat: int) -> str:
    return str(seat + 1)


def listening_keys(rules: Rules) -> dict[str, Any]:
    """Like a student, an agent knows her findings' accuracy. At first she trusts a speaker just as much."""
    right, wrong = (_TRUST_IN_REPORTS * share for share in (rules.accuracy, 1 - rules.accuracy))
    return {"inquiry_trust": rules.accuracy, "communication_trust": f"beta({right:g}, {wrong:g})"}
