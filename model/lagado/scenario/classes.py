"""Agent classes as a scenario knows them: by name, and by the parameters that they declare."""

import math
from collections.abc import Callable

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.keys import AGENT_KEYS
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import ANY_NUMBER, OWN_NAMES, SHAPES, parse_number
from lagado.scenario.values import as_typed

BUILT_IN_CLASSES = ("Inquirer", "TruthfulSpeaker", "MisleadingSpeaker", "RandomSpeaker")
# The latest class of each name. Inquirer adds each subclass as it is defined.
AGENT_CLASSES: dict[str, type] = {}

# No parameter may have these names. The schema adds its keys.
TAKEN_NAMES = {
    *SHAPES,
    *("file", "rng", "out", "workers", "scheduler", "client", "progress", "measures", "notes"),  # keywords
}


class Declaration:
    """A number that each agent of a class has, and that a scenario can set under its name."""

    name: str

    def __init__(self, default: float | str, least: float = -math.inf, most: float = math.inf) -> None:
        self.least, self.most = least, most
        with located("the default of a Parameter"):
            self.default = self.parse(default)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        if name not in TAKEN_NAMES:  # parameters_of refuses it, since Python 3.11 hides an error raised here.
            OWN_NAMES[name] = ANY_NUMBER

    def parse(self, value: object) -> Distribution:
        return parse_number(value, self.least, self.most)


def parameters_of(cls: str | type) -> dict[str, Declaration]:
    """The parameters that a class declares or inherits. A class known only by its name has none."""
    bases = reversed(cls.__mro__) if isinstance(cls, type) else ()
    members = {name: member for base in bases for name, member in vars(base).items()}
    declared = {name: member for name, member in members.items() if isinstance(member, Declaration)}
    for name in TAKEN_NAMES.intersection(declared):
        raise InputError(
            f"{as_typed(cls)}: scenarios already use the name {name}. Give the parameter another."
        )
    return declared


def parameter_parsers() -> dict[str, Callable[[object], Distribution]]:
    """For each name that any class has declared. The scenario checks the range, once it knows the class."""
    return dict.fromkeys(sorted(OWN_NAMES.keys() - AGENT_KEYS.keys()), parse_number)


def resolved(value: str | type) -> str | type:
    """The user's class of this name, if it is defined. A built-in name stays a name, which needs no Mesa."""
    if isinstance(value, str) and value not in BUILT_IN_CLASSES:
        return AGENT_CLASSES.get(value, value)
    return value


def unknown_class(name: object) -> InputError:
    return InputError(
        f"agent_class: no subclass of Inquirer is named {quoted(name)}. "
        f"{suggestion(name, dict.fromkeys([*BUILT_IN_CLASSES, *AGENT_CLASSES]))} "
        "Define or import your class first; for the command, give its file with --agents."
    )
