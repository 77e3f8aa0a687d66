"""All that a phone may ask, and all that it is ever told. Blue is 1, orange is -1 and nothing is 0."""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from lagado.dashboard.classroom.game import Answer, Credence, Report
from lagado.dashboard.classroom.results import speakers_records
from lagado.dashboard.classroom.room import NameTaken, Room
from lagado.dashboard.classroom.rules import MESSAGE_CHARACTERS, NAME_CHARACTERS
from lagado.dashboard.classroom.transcript import Student, Token
from lagado.errors import InputError


class _Message(BaseModel, strict=True):
    token: Token
    do: Literal["look", "join", "claim", "answer"] = "look"
    name: str = ""
    turn: int = -1
    credence: Credence = 0.5
    statement: Report = 0


class Phone:
    """One connection. It is whichever student's token it last gave."""

    def __init__(self, room: Room) -> None:
        self._room, self._token = room, ""

    def handle(self, text: str) -> dict[str, Any]:
        """Return the refusal, if there is one."""
        try:
            if len(text) > MESSAGE_CHARACTERS:
                raise InputError(f"That is longer than {MESSAGE_CHARACTERS} characters.")
            message = _Message.model_validate_json(text)
            with self._room.lock:
                self._do(message)
        except ValidationError:
            return {"refusal": "The server did not understand that. Reload the page."}
        except InputError as error:
            return {"refusal": str(error), "may_claim": isinstance(error, NameTaken)}
        return {}

    def _do(self, message: _Message) -> None:
        room, self._token = self._room, message.token
        if message.do != "look" and room.transcript.closed:
            raise InputError("The room is closed.")
        match message.do:
            case "join":
                room.join(message.token, message.name)
            case "claim":
                room.claim(message.token, message.name)
            case "answer":
                room.answer(message.token, message.turn, Answer(message.credence, message.statement))

    def screen(self) -> dict[str, Any]:
        room = self._room
        with room.lock:
            student = room.student_with(self._token)
            screen = self._of_student(student) if student else self._of_stranger()
            return {"phase": "closed"} if room.transcript.closed and "result" not in screen else screen

    def _of_stranger(self) -> dict[str, Any]:
        is_claiming = self._token in self._room.claims.values()
        return {"phase": "claiming" if is_claiming else "join", "name_characters": NAME_CHARACTERS}

    def _of_student(self, student: Student) -> dict[str, Any]:
        room, game, seat, rules = self._room, self._room.game, student.seat, self._room.transcript.rules
        screen: dict[str, Any] = {"name": student.name, "rules": rules.in_words()}
        if game is None or seat is None:
            return screen | {"phase": "waiting" if game else "lobby"}
        screen |= {
            "phase": room.phase,
            "question": len(game.questions),
            "round": game.round,
            "rounds": rules.rounds,
            "misleads": seat in game.seating.misleaders if rules.misleaders else None,
            "heard": [heard[seat].tolist() for heard in game.question.heard],
            "records": speakers_records(game, seat, student.since),
        }
        if game.revealed:
            return screen | {"result": room.results[seat]}
        answer = room.answers.get(seat)
        return screen | {
            "talk": rules.talk,
            "turn": room.turn,
            "credence": room.credence_of(student),
            "answer": answer and {"credence": answer.credence, "statement": answer.statement},
            "seconds_left": room.seconds_left,
        }
