"""The rooms of this server."""

import threading
import time
from functools import cache

from lagado.dashboard.classroom.game import Answer, Game
from lagado.dashboard.classroom.results import results_of
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rules import ROOMS, Rules
from lagado.dashboard.classroom.transcript import Transcript
from lagado.dashboard.serving.address import Address
from lagado.errors import InputError

_ABANDONED_AFTER = 3600  # seconds without the teacher


class Rooms:
    address: Address | None = None  # of the server; in a notebook there is none

    def __init__(self) -> None:
        self._by_code: dict[str, Room] = {}
        self._lock = threading.Lock()

    def find(self, code: str) -> Room | None:
        return self._by_code.get(code.upper())

    def open(self, rules: Rules) -> Room:
        while self.find((transcript := Transcript(rules=rules)).code()):
            pass
        return self.reopen(transcript)

    def reopen(self, transcript: Transcript) -> Room:
        """The room as it is now, if the server still has it."""
        with self._lock:
            if room := self.find(transcript.code()):
                if room.transcript.key != transcript.key:
                    raise InputError("Another room has taken this room's code.")
                return room
            self._make_space()
            room = Room(transcript)
            self._by_code[room.code] = room
            room.start_timer()
            return room

    def _make_space(self) -> None:
        """A closed room stays until then, so that its phones can show their results."""
        if len(self._by_code) < ROOMS:
            return
        room = min(self._by_code.values(), key=lambda room: (not room.transcript.closed, room.attended_at))
        if not room.transcript.closed and time.monotonic() - room.attended_at < _ABANDONED_AFTER:
            raise InputError(f"This server has {ROOMS} rooms open, which is its cap. Close one first.")
        with room.lock:
            room.close()
        del self._by_code[room.code]


@cache
def warm_up_game() -> None:
    """Once, while the first students are joining. Otherwise they would wait for the model to be compiled."""

    def play() -> None:
        game = Game(Rules(rounds=2, speakers=1), seed=0, seats=2)
        for _ in range(2):
            game.finish_round({0: Answer(0.5)})
        results_of(game, {0: 0})
        game.ask_another(new_seats=2)

    threading.Thread(target=play, daemon=True).start()


rooms = Rooms()
