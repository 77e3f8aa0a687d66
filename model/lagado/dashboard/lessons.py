"""The lessons, which are written in lessons.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lagado.dashboard.runs import Keys

View = Literal["society", "compare", "typical", "sweep", "reader"]


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    question: str
    watch: str
    why: str
    then: str
    keys: Keys = field(default_factory=dict)
    changes: Keys = field(default_factory=dict)
    view: View = "society"


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SOCIETY_LESSONS = tuple(Lesson(**table) for table in _TABLES["society"])
READER_LESSONS = tuple(Lesson(**table) for table in _TABLES["reader"])
