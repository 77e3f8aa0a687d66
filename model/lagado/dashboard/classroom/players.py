"""The agents of a game. In any seat, a student may do the speaking."""

from typing import Any

from lagado import EvidenceSharer, Inquirer, Link, MisleadingSharer


class SeatedInquirer(Inquirer):
    def __init__(self, model: Any, number: int) -> None:
        super().__init__(model, number)
        self.statement: int | None = None  # what a student chose to say, if one sits here

    def say(self, link: Link) -> int:
        return super().say(link) if self.statement is None else self.statement


class SeatedSharer(SeatedInquirer, EvidenceSharer):
    pass


class SeatedMisleadingSharer(SeatedInquirer, MisleadingSharer):
    pass


SEATED: dict[type, type] = {
    Inquirer: SeatedInquirer,
    EvidenceSharer: SeatedSharer,
    MisleadingSharer: SeatedMisleadingSharer,
}
