"""A game with people in it. The teacher's tab, the phones and the timer all call it, holding its `lock`."""

import random
import threading
import time
from collections.abc import Callable

from lagado.dashboard.classroom.game import Answer, Game
from lagado.dashboard.classroom.results import StudentResult, results_of
from lagado.dashboard.classroom.rules import NAME_CHARACTERS, QUESTIONS, STUDENTS, Rules
from lagado.dashboard.classroom.transcript import Student, Transcript
from lagado.errors import InputError

_JOINERS = "\u200c\u200d"  # They are invisible, but some scripts and emoji need them.


class NameTaken(InputError):
    pass


class Room:
    def __init__(self, transcript: Transcript) -> None:
        """It plays the transcript's rounds again."""
        self.transcript, self.code, self.lock = transcript, transcript.code(), threading.RLock()
        self.version = 0  # of the transcript
        self.attended_at = time.monotonic()  # by the teacher
        self.watchers: set[Callable[[], object]] = set()  # a call wakes one phone
        self.claims: dict[str, str] = {}  # by nickname, the token of a phone that says it is hers
        self.answers: dict[int, Answer] = {}  # in the open round, by seat
        self.results: dict[int, StudentResult] = {}  # once the jar is revealed, by seat
        self.game: Game | None = None
        self._timer: threading.Timer | None = None
        self._deadline = 0.0
        length = transcript.rules.rounds
        for number, seats in enumerate(transcript.new_seats):
            game = self._ask(seats)
            for answers in transcript.rounds[number * length : (number + 1) * length]:
                game.finish_round(answers)
        self._score()

    @property
    def phase(self) -> str:
        return "lobby" if self.game is None else "revealed" if self.game.revealed else "round"

    @property
    def turn(self) -> int:
        """How many rounds are over, of all the questions."""
        return len(self.transcript.rounds)

    @property
    def _is_playing(self) -> bool:
        return self.phase == "round" and not self.transcript.closed

    @property
    def seated(self) -> dict[int, Student]:
        return {student.seat: student for student in self.transcript.students if student.seat is not None}

    @property
    def seconds_left(self) -> float | None:
        return max(0.0, self._deadline - time.monotonic()) if self._timer else None

    def student_with(self, token: str) -> Student | None:
        return next((student for student in self.transcript.students if student.token == token), None)

    def credence_of(self, student: Student) -> float:
        """As the open round began."""
        rounds = self.transcript.rounds
        is_fresh = student.seat is None or student.since == self.turn or not self._rounds_of_question()
        return 0.5 if is_fresh or student.seat not in rounds[-1] else rounds[-1][student.seat].credence

    # What a phone can do.

    def join(self, token: str, typed: str) -> None:
        if self.student_with(token):
            return
        name, students = _nickname(typed), self.transcript.students
        if self._named(name):
            raise NameTaken("Someone here has that nickname. Choose another.")
        if len(students) >= STUDENTS:
            raise InputError(f"The room is full: it takes {STUDENTS} students.")
        students.append(Student(token=token, name=name))
        if self.phase == "round":
            self._seat_those_waiting()
        self.version += 1

    def claim(self, token: str, typed: str) -> None:
        """For a phone that has forgotten everything. Nicknames are public, so the teacher decides."""
        if (student := self._named(_nickname(typed))) is None:
            self.join(token, typed)
        elif not self.student_with(token) and self.claims.setdefault(student.name, token) != token:
            raise InputError("Another phone is asking for that seat. Tell the teacher.")

    def answer(self, token: str, turn: int, answer: Answer) -> None:
        """`turn` is the one in which she chose. A second answer replaces her first."""
        student, game = self.student_with(token), self.game
        if not (game and student and student.seat is not None):
            raise InputError("You have no seat in this question.")
        if game.revealed or turn != self.turn:
            if not (student.since <= turn < self.turn and self._was_sent(student.seat, turn)):
                raise InputError("That round was over, so you kept your credence and said nothing.")
            return
        if game.round == game.rules.rounds:
            answer = answer._replace(statement=0)
        finding = game.question.heard[-1][student.seat, 0]
        if game.rules.talk == "findings" and answer.statement not in (0, finding):
            raise InputError("You can pass on only what you found.")
        self.answers[student.seat] = answer

    # What the teacher can do.

    def set_rules(self, rules: Rules) -> None:
        if self.game:
            raise InputError("The game has begun. To change its rules, close the room and open another.")
        self.transcript.rules = rules
        self._tell_everyone()

    def remove(self, name: str) -> None:
        """An agent takes over her seat."""
        if student := self._named(name):
            self.transcript.students.remove(student)
            self.claims.pop(student.name, None)
            if student.seat is not None:
                self.answers.pop(student.seat, None)
            self._tell_everyone()

    def decide_claim(self, name: str, granted: bool) -> None:
        token, student = self.claims.pop(name, None), self._named(name)
        if granted and token and student and not self.student_with(token):
            student.token = token
        self._tell_everyone()

    def set_timer(self, seconds: int) -> None:
        self.transcript.timer = seconds
        self.start_timer()
        self._tell_everyone()

    def show_credences(self, showing: bool) -> None:
        self.transcript.showing = showing
        self.version += 1

    def start_question(self) -> None:
        transcript, rules = self.transcript, self.transcript.rules
        if self.phase == "round":
            return
        if not transcript.students:
            raise InputError("Nobody has joined yet.")
        if len(transcript.new_seats) == QUESTIONS:
            raise InputError(f"A room takes {QUESTIONS} questions. Close it, and open another.")
        if self.game:
            short = len(transcript.students) - len(self.game.seating)
            seats = max(short, rules.speakers + 1) if short > 0 else 0
        else:
            seats = len(transcript.students) + rules.agents
            if seats < (least := max(rules.speakers, rules.misleaders) + 1):
                raise InputError(
                    f"These rules need {least} players, and there are {seats}. "
                    "Wait for more students, or let more model agents join in."
                )
        self._ask(seats)
        transcript.new_seats.append(seats)
        transcript.showing = False
        self._seat_those_waiting()
        self._begin_turn()

    def finish_round(self, turn: int) -> None:
        """It names the `turn`, so that the timer and a click cannot end two."""
        with self.lock:
            if self.game and self._is_playing and turn == self.turn:
                kept = {seat: Answer(self.credence_of(her), sent=False) for seat, her in self.seated.items()}
                self.game.finish_round(kept | self.answers)
                self.transcript.rounds.append(kept | self.answers)
                self._score()
                self._begin_turn()

    def close(self) -> None:
        self.transcript.closed = True
        self._begin_turn()

    def start_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if self.transcript.timer and self._is_playing:
            self._deadline = time.monotonic() + self.transcript.timer
            self._timer = threading.Timer(self.transcript.timer, self.finish_round, [self.turn])
            self._timer.daemon = True
            self._timer.start()

    def _ask(self, new_seats: int) -> Game:
        if self.game is None:
            self.game = Game(self.transcript.rules, self.transcript.seed(), new_seats)
        else:
            self.game.ask_another(new_seats)
        return self.game

    def _begin_turn(self) -> None:
        self.answers = {}
        self.start_timer()
        self._tell_everyone()

    def _tell_everyone(self) -> None:
        self.version += 1
        for wake in list(self.watchers):
            wake()

    def _score(self) -> None:
        if self.game and self.game.revealed:
            self.results = results_of(self.game, {seat: her.since for seat, her in self.seated.items()})

    def _seat_those_waiting(self) -> None:
        """At random, and not where another student has sat on this question: those findings were hers."""
        assert self.game
        taken = set(self.seated).union(*self._rounds_of_question())
        free = [seat for seat in range(len(self.game.seating)) if seat not in taken]
        random.SystemRandom().shuffle(free)
        for student in self.transcript.students:
            if student.seat is None and free:
                student.seat, student.since = free.pop(), self.turn

    def _rounds_of_question(self) -> list[dict[int, Answer]]:
        return self.game.question.answers if self.game else []

    def _was_sent(self, seat: int, turn: int) -> bool:
        return seat in self.transcript.rounds[turn] and self.transcript.rounds[turn][seat].sent

    def _named(self, name: str) -> Student | None:
        return next((her for her in self.transcript.students if her.name.casefold() == name.casefold()), None)


def _nickname(typed: str) -> str:
    name = " ".join("".join(c for c in typed if c.isprintable() or c.isspace() or c in _JOINERS).split())
    if not name.strip(f"{_JOINERS} ") or len(name) > NAME_CHARACTERS:
        raise InputError(f"Give a nickname of 1 to {NAME_CHARACTERS} characters.")
    return name
