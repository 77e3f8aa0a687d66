"""The agents of a game. In any seat, a student may do the speaking."""

from typing import Any

from lagado import SILENT, EvidenceSharer, Inquirer, Link


class MisleadingSharer(Inquirer):
    """Passes on only those of her findings that she thinks are wrong."""

    def say(self, link: Link) -> int:
        return self.finding if self.finding == -self.leaning else SILENT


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
