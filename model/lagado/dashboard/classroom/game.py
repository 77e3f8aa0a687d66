"""A Society in which students do some of the speaking and believing, beside one in which they do none.

A round is a step. It is played as the round opens, which gives everyone her finding and what was said in the
round before. As the round closes, each student's answer takes the place of what her seat's agent made of it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from lagado import NOT_P, SILENT, P, Society
from lagado.arrays import Array
from lagado.dashboard.classroom.rules import QUESTIONS, Rules
from lagado.dashboard.classroom.seating import Seating, name_of

Credence = Annotated[float, Field(ge=0, le=1)]
Report = Literal[1, -1, 0]  # Blue is p.


class Answer(NamedTuple):
    credence: Credence
    statement: Report = 0
    sent: bool = True  # If not, she kept her credence and said nothing.


@dataclass
class Question:
    """Each list has an entry for each round, with a row for each seat."""

    truth: int
    heard: list[Array] = field(default_factory=list)  # her finding, then A, B and so on; the open round's too
    answers: list[dict[int, Answer]] = field(default_factory=list)  # in the seats that students held
    credences: list[Array] = field(default_factory=list)
    statements: list[list[int]] = field(default_factory=list)
    model_credences: list[Array] = field(default_factory=list)  # where agents hold every seat
    ideal_values: list[float] = field(default_factory=list)


class Game:
    def __init__(self, rules: Rules, seed: int, seats: int) -> None:
        self.rules, self.seating = rules, Seating(rules, seed, seats)
        self.society = Society(**self.seating.keys(QUESTIONS, playable=True), rng=seed)
        self.model = Society(**self.seating.keys(QUESTIONS), rng=seed)  # with the same luck
        self.questions: list[Question] = []
        self._ask()

    @property
    def question(self) -> Question:
        return self.questions[-1]

    @property
    def round(self) -> int:
        """The open one, or else the last. They count from 1."""
        return len(self.question.heard)

    @property
    def revealed(self) -> bool:
        return len(self.question.answers) == self.rules.rounds

    @property
    def finished_questions(self) -> list[Question]:
        return [question for question in self.questions if len(question.answers) == self.rules.rounds]

    def finish_round(self, answers: Mapping[int, Answer]) -> None:
        """`answers` has one for each seat that a student holds."""
        question, agents = self.question, self._agents()
        for seat, agent in enumerate(agents):
            agent.statement = None
            if answer := answers.get(seat):
                agent.credence, agent.statement = answer.credence, answer.statement
        question.answers.append(dict(answers))
        question.credences.append(np.array(self.society.credences))
        # Nobody would hear what is said in the last round.
        question.statements.append([SILENT if self.revealed else her.say(her.links[0]) for her in agents])
        question.model_credences.append(np.array(self.model.credences))
        question.ideal_values.append(self.model.measures["ideal_value"])
        if not self.revealed:
            self._open_round()

    def ask_another(self, new_seats: int) -> None:
        """Agents, like students, have seen the jar, and know each speaker's record."""
        ring = self.seating.add_ring(new_seats)
        for society in (self.society, self.model):
            society.reveal()
            society.new_question()
            for seat in ring:
                society.add_agent(name_of(seat), **self.seating.agent_keys(seat, society is self.society))
            for seat in ring:
                for speaker in self.seating.speakers[seat]:
                    society.connect(name_of(speaker), name_of(seat))
        for agent in self._agents():
            agent.statement = None
        self._ask()

    def _agents(self) -> list[Any]:
        return self.society.members

    def _ask(self) -> None:
        self.questions.append(Question(P if self.society.truth else NOT_P))
        self._open_round()

    def _open_round(self) -> None:
        self.society.step()
        self.model.step()
        agents, link = self._agents(), self.society.link
        heard = [
            [agent.finding, *(link(agents[speaker], agent).report for speaker in speakers)]
            for agent, speakers in zip(agents, self.seating.speakers, strict=True)
        ]
        self.question.heard.append(np.array(heard, np.int8))
