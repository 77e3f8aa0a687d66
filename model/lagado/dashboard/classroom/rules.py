"""What the teacher chooses, and what the class is told."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, model_validator

# The caps, which docs/teaching.md lists.
ROOMS = 20
STUDENTS = 250
AGENTS = 50
SEATS = STUDENTS + AGENTS
QUESTIONS = 10
NAME_CHARACTERS = 20
MESSAGE_CHARACTERS = 500
CONNECTIONS = 2 * STUDENTS  # to one room; a phone that wakes may leave its old one open for a while


class RuleMenu(NamedTuple):
    label: str
    options: dict[Any, str]  # each value, with its text


def _counts(least: int, most: int) -> dict[int, str]:
    return {count: str(count) for count in range(least, most + 1)}


def _shares(least: int, most: int) -> dict[float, str]:
    return {percent / 100: f"{percent}%" for percent in range(least, most + 1, 5)}


FORM = {
    "rounds": RuleMenu("Rounds", _counts(2, 20)),
    "speakers": RuleMenu("Speakers for each", _counts(1, 4)),
    "chance": RuleMenu("Chance of a finding", _shares(5, 100)),
    "accuracy": RuleMenu("Accuracy of a finding", _shares(55, 95)),
    "agents": RuleMenu("Model agents who join in", _counts(0, AGENTS)),
    "misleaders": RuleMenu("Seats that mislead", _counts(0, 50)),
    "talk": RuleMenu("Players", {"opinions": "Tell opinions", "findings": "Pass on findings"}),
}


class Rules(BaseModel, frozen=True):
    rounds: int = 8
    speakers: int = 3
    chance: float = 0.5
    accuracy: float = 0.7
    agents: int = 4
    misleaders: int = 0
    talk: Literal["opinions", "findings"] = "opinions"

    @model_validator(mode="after")
    def _is_on_offer(self) -> Self:
        if any(value not in FORM[name].options for name, value in self):
            raise ValueError("the form does not offer that")
        return self

    def in_words(self) -> list[tuple[str, str]]:
        """Each rule, under its heading."""
        often = "In each round you get" if self.chance == 1 else f"In {self.chance:.0%} of rounds you get"
        speakers = "one speaker" if self.speakers == 1 else f"{self.speakers} speakers"
        talk = {
            "opinions": "tell them blue, orange or nothing",
            "findings": "pass on your finding or not, but nobody can make one up",
        }[self.talk]
        misleaders = {
            0: "None. Everyone wants her listeners to be right.",
            1: "One player, told in secret, wins by her listeners' error. She does not know the jar.",
        }.get(
            self.misleaders,
            f"{self.misleaders} players, told in secret, win by their listeners' error. None knows the jar.",
        )
        return [
            ("The jar", "It is mostly blue or mostly orange, at even odds. Which?"),
            ("Findings", f"{often} a private finding. It is right {self.accuracy:.0%} of the time."),
            (
                "Talk",
                f"You hear {speakers}, a round late, and as many listen to you. You may {talk}."
                + (" Some players are computer agents." if self.agents else ""),
            ),
            (
                "Score",
                "Low is good. It is the squared error of a credence, averaged over the rounds: half yours, "
                "half your listeners'. Staying at 50% gives 0.25.",
            ),
            ("Misleaders", misleaders),
        ]
