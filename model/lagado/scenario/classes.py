"""Agent classes as a scenario knows them: by name, and by the parameters that they declare."""

import math
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS, Owner, parsers_of
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import ANY_NUMBER, OWN_NAMES, SHAPES, parse_number
from lagado.scenario.values import as_typed

BUILT_IN_CLASSES = ("Inquirer", "TruthfulSpeaker", "MisleadingSpeaker", "RandomSpeaker")
# The latest class of each name. Inquirer adds each subclass as it is defined.
AGENT_CLASSES: dict[str, type] = {}
BUILT_IN_PARAMETERS: dict[str, dict[str, "Declaration"]] = {}  # of each class in society/, once imported
LINK_PARAMETERS: set[str] = set()  # the names that any class has declared as a LinkParameter

# No parameter may have these names. The schema adds its keys.
TAKEN_NAMES = {
    *SHAPES,
    *("file", "rng", "out", "workers", "scheduler", "client", "progress", "measures", "notes"),  # keywords
}


class Declaration:
    """A number that each agent of a class has, and that a scenario can set under its name."""

    name: str
    owner: Owner = "agent"

    def __init__(self, default: float | str, least: float = -math.inf, most: float = math.inf) -> None:
        self.least, self.most = least, most
        with located("the default of a Parameter"):
            self.default = self.parse(default)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        if name not in TAKEN_NAMES:  # parameters_of refuses it, since Python 3.11 hides an error raised here.
            self.register()

    def __setstate__(self, values: dict[str, Any]) -> None:
        """A class that is sent to a worker is put together there without `__set_name__`."""
        vars(self).update(values)
        self.register()

    def register(self) -> None:
        if self.owner == "agent":
            OWN_NAMES[self.name] = ANY_NUMBER
        else:
            LINK_PARAMETERS.add(self.name)

    def parse(self, value: object) -> Distribution:
        return parse_number(value, self.least, self.most)


class _Averager:
    """What a scenario must know of her before Mesa is imported. She is in society/ready_made.py."""

    tolerance = Declaration(1, least=0, most=1)


# Unlike those of the built-in classes, these names give way to a user's class.
READY_MADE = {
    **dict.fromkeys(("OnceOnlyListener", "EvidenceSharer", "SelectiveSharer", "MisleadingSharer"), object),
    "Averager": _Averager,
}


def parameters_of(cls: str | type) -> dict[str, Declaration]:
    """The parameters that a class declares or inherits. One that is not yet defined has none."""
    if isinstance(cls, str) and cls in BUILT_IN_CLASSES:
        return BUILT_IN_PARAMETERS.get(cls, {})
    if isinstance(cls, str) and (cls in READY_MADE or cls in BUILT_IN_PARAMETERS):
        cls = AGENT_CLASSES.get(cls) or READY_MADE[cls]
    bases = reversed(cls.__mro__) if isinstance(cls, type) else ()
    members = {name: member for base in bases for name, member in vars(base).items()}
    declared = {name: member for name, member in members.items() if isinstance(member, Declaration)}
    for name in TAKEN_NAMES.intersection(declared):
        raise InputError(
            f"{as_typed(cls)}: scenarios already use the name {name}. Give the parameter another."
        )
    return declared


def agent_parameters_of(cls: str | type) -> dict[str, Declaration]:
    """Without those that are for each of her sources."""
    return {name: each for name, each in parameters_of(cls).items() if each.owner == "agent"}


def refuse_two_meanings(classes: Iterable[str | type]) -> None:
    owners: dict[str, Owner] = {}
    for cls in classes:
        for name, each in parameters_of(cls).items():
            if owners.setdefault(name, each.owner) != each.owner:
                raise InputError(
                    f"{as_typed(cls)}: {name} is a Parameter of one class and a LinkParameter of another. "
                    "Rename one of them."
                )


def parameter_parsers() -> dict[str, Callable[[object], Distribution]]:
    """For each name that any class has declared. The scenario checks the range, once it knows the class."""
    return dict.fromkeys(sorted({*OWN_NAMES, *LINK_PARAMETERS}.difference(AGENT_KEYS)), parse_number)


def link_parsers() -> dict[str, Callable[[object], Any]]:
    """For all that one link can be given."""
    return parsers_of(LINK_KEYS) | dict.fromkeys(sorted(LINK_PARAMETERS), parse_number)


# Files have columns of such names for their own ends. One is a key only if an agent's class declares it.
READY_MADE_PARAMETERS = frozenset(name for cls in READY_MADE for name in parameters_of(cls))
UNUSED_COLUMNS = ContextVar("unused_columns", default=READY_MADE_PARAMETERS)


def resolved(value: str | type) -> str | type:
    """The user's class of this name, if it is defined. A built-in name stays a name, which needs no Mesa."""
    found = AGENT_CLASSES.get(value) if isinstance(value, str) else None
    return found if found and not found.__module__.startswith("lagado.") else value


def is_unknown(value: str | type) -> bool:
    return isinstance(value, str) and value not in (*BUILT_IN_CLASSES, *READY_MADE, *AGENT_CLASSES)


def unknown_class(name: object) -> InputError:
    return InputError(
        f"agent_class: no subclass of Inquirer is named {quoted(name)}. "
        f"{suggestion(name, dict.fromkeys([*BUILT_IN_CLASSES, *READY_MADE, *AGENT_CLASSES]))} "
        "Define or import your class first; for the command, give its file with --agents."
    )
