"""The lessons, which are written in lessons.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from lagado.dashboard.keys import Keys
from lagado.dashboard.permalinks import Setup


@dataclass(frozen=True)
class Lesson:
    """`question` and `watch` give nothing away. `outcome`, `why` and `then` are folded until asked for."""

    name: str
    title: str
    question: str
    watch: str
    outcome: str
    why: str
    then: str
    part: str = ""  # of the list, if it begins one
    keys: Keys = field(default_factory=dict)
    changes: Keys = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)  # the keys that side B lacks
    sweep: tuple[str, str] | None = None
    choices: dict[str, str] = field(default_factory=dict)
    view: str = "society"

    def setup(self, seed: int) -> Setup:
        return Setup(
            keys=self.keys | {"seed": seed},
            lesson=self.name,
            changes=self.changes | dict.fromkeys(self.remove),
            sweep=self.sweep,
            choices=self.choices,
        )

    def shown(self) -> dict[str, str]:
        texts = ("name", "part", "title", "question", "watch", "outcome", "why", "then")
        return {text: getattr(self, text) for text in texts}


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SOCIETY_LESSONS = tuple(Lesson(**table) for table in _TABLES["society"])
READER_LESSONS = tuple(Lesson(**table) for table in _TABLES["reader"])
