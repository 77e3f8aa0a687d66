"""A room and its phones, with no browser and no server."""

import json
import secrets

from lagado.dashboard.classroom.phone import Phone
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rules import Rules
from lagado.dashboard.classroom.transcript import Transcript


class Player:
    def __init__(self, room, name=None):
        self.room, self.token, self.phone = room, secrets.token_hex(16), Phone(room)
        self.joined = self.ask(do="join", name=name) if name is not None else self.ask()

    def ask(self, **message):
        refusal = self.phone.handle(json.dumps({"token": self.token, **message}))
        return json.loads(json.dumps(self.phone.screen() | refusal, allow_nan=False))

    def answer(self, credence, statement=0):
        return self.ask(do="answer", turn=self.ask()["turn"], credence=credence, statement=statement)

    @property
    def seat(self):
        return self.room.student_with(self.token).seat


def started(students, key="1" * 32, **rules):
    room = Room(Transcript(key=key, rules=Rules(**rules)))
    players = [Player(room, f"Student {number}") for number in range(students)]
    room.start_question()
    return room, players


def next_round(room):
    room.finish_round(room.turn)


def finish_question(room):
    while room.phase == "round":
        next_round(room)
