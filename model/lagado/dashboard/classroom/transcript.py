"""All that makes a room again. The teacher's tab keeps it, so the server writes nothing down."""

import hashlib
import secrets
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from lagado.dashboard.classroom.game import Answer
from lagado.dashboard.classroom.rules import NAME_CHARACTERS, QUESTIONS, SEATS, STUDENTS, Rules

CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"  # With no vowels, a code spells nothing.
CODE_LENGTH = 5
TIMERS = (0, 15, 20, 30, 45, 60, 90)  # seconds for a round; with 0, the teacher ends it

Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Seat = Annotated[int, Field(ge=0, lt=SEATS)]


class Student(BaseModel):
    token: Token  # which only her phone knows
    name: Annotated[str, Field(max_length=NAME_CHARACTERS)]
    seat: Seat | None = None
    since: Annotated[int, Field(ge=0)] = 0  # how many rounds were over when she sat down


class Transcript(BaseModel):
    key: Token = Field(default_factory=lambda: secrets.token_hex(16))  # Whoever has it controls the room.
    rules: Rules
    students: Annotated[list[Student], Field(max_length=STUDENTS)] = []
    new_seats: Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=QUESTIONS)] = []  # by question
    rounds: list[dict[Seat, Answer]] = []  # the finished ones, of every question
    timer: Annotated[int, Field(ge=0, le=max(TIMERS))] = 0
    showing: bool = False  # the class's credences, before the jar is revealed
    closed: bool = False

    @model_validator(mode="after")
    def _could_have_been_played(self) -> Self:
        rules, rings, questions = self.rules, self.new_seats, len(self.new_seats)
        seats = [student.seat for student in self.students if student.seat is not None]
        seats += [seat for answers in self.rounds for seat in answers]
        if not (
            (questions - 1) * rules.rounds <= len(self.rounds) <= questions * rules.rounds
            and sum(rings) <= SEATS
            and all(size > rules.speakers for size in rings if size)
            and all(size > rules.misleaders for size in rings[:1])
            and all(seat < sum(rings) for seat in seats)
            and all(student.since <= len(self.rounds) for student in self.students)
        ):
            raise ValueError("no game goes like that")
        return self

    def code(self) -> str:
        """It follows from the key, slowly, so that nobody else can take it while the server restarts."""
        digest = hashlib.pbkdf2_hmac("sha256", self.key.encode(), b"code", 20_000)
        return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:CODE_LENGTH])

    def seed(self) -> int:
        """Too long to be found by trying seeds against one's own findings."""
        return int.from_bytes(hashlib.sha256(f"seed {self.key}".encode()).digest()[:7])
