"""The one table of the keys that can differ from one agent or link to the next.

From a key's entry follow its parsing, its default, its column in files and tables, its use in groups and
events, its random numbers, its number in the engine, and the attribute that agents have for it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from lagado.scenario.notation.parsing import OWN_NAMES, parse_trust, parse_within
from lagado.scenario.values import one_of, parse_class

# Whose value it is. A link takes it from its speaker or from its listener, unless it has its own.
Owner = Literal["agent", "speaker", "listener"]


@dataclass(frozen=True)
class Key:
    name: str
    default: float | str
    form: Literal["number", "trust", "choice", "class"] = "number"
    owner: Owner = "agent"
    least: float = 0.0  # of a number
    most: float = 1.0
    choices: tuple[str, ...] = ()
    # A new key leaves these two out. Its random numbers then go by its name, and it is stored only where it
    # differs from its default, so that older results still match.
    stream: int | None = None
    always_stored: bool = False

    def parse(self, value: object) -> Any:
        match self.form:
            case "number":
                return parse_within(value, self.least, self.most)
            case "trust":
                return parse_trust(value)
            case "choice":
                return one_of(self.choices)(value)
        return parse_class(value)


_SLIGHT_TRUST = "normal(uniform(0.5, 0.6), 0.2)"
TRUST_UPDATES = ("expectation", "fixed", "joint")
_EVIDENCE = ("none", "inquiry", "communication", "either")

# An inquiry and a link have luck of their own, so one stream can serve a key of each.
_TABLE = (
    Key("starting_belief", "normal(0.5, 0.15)", stream=8, always_stored=True),
    Key("inquiry_chance", "uniform(0, 1)", stream=12, always_stored=True),
    Key("inquiry_accuracy", "normal(0.6, 0.15)", stream=13, always_stored=True),
    Key("inquiry_trust", _SLIGHT_TRUST, "trust", stream=5, always_stored=True),
    Key("communication_chance", "uniform(0, 1)", owner="speaker", stream=12, always_stored=True),
    Key("threshold", "uniform(0.531, 1)", owner="speaker", stream=13, always_stored=True),
    Key("communication_trust", _SLIGHT_TRUST, "trust", owner="listener", stream=5, always_stored=True),
    Key("trust_update", "expectation", "choice", choices=TRUST_UPDATES, always_stored=True),
    Key("new_evidence", "none", "choice", choices=_EVIDENCE, always_stored=True),
    Key("agent_class", "Inquirer", "class", always_stored=True),
    Key("unfollow_below", 0.0, stream=14),
    Key("rewire", "none", "choice", choices=("none", "random", "like_minded")),
)

AGENT_KEYS = {key.name: key for key in _TABLE}  # all that an agent or a group can be given
LINK_KEYS = {key.name: key for key in _TABLE if key.owner != "agent"}
AGENT_NUMBERS = {key.name: key for key in _TABLE if (key.form, key.owner) == ("number", "agent")}
OWN_NAMES.update({name: (key.least, key.most) for name, key in AGENT_NUMBERS.items()})


def parsers_of(keys: Mapping[str, Key]) -> dict[str, Callable[[object], Any]]:
    return {name: key.parse for name, key in keys.items()}
