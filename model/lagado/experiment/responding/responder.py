"""Check that a class and its keys can answer a table: with no speakers, and with nothing left to chance."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lagado.engine.compiler.freezing import Frozen
from lagado.errors import InputError, located, quoted, suggestion
from lagado.experiment.responding.panel import NO_SPEAKERS
from lagado.scenario import Scenario
from lagado.scenario.classes import parameters_of
from lagado.scenario.keys import AGENT_KEYS
from lagado.scenario.notation.distributions import Distribution, Own
from lagado.society.plumbing.agents.member import Member
from lagado.society.plumbing.methods import agent_class_of, own_methods_of

_OF_EVERY_CLASS = ("starting_belief", "inquiry_trust", "communication_trust", "trust_update")
_SPEAKING = {"observe", "inquire", "say", "speak"}
_OF_OTHERS = {"speaker", "speakers", "listeners", "links", "cell"}
_OF_THE_MODEL = {"agents", "agent", "members", "credences", "measures", "graph", "grid"}
_CHANCE = {"luck", "happens", "random", "rng"}


class Responder:
    """A class of agent, and the keys that were given with it."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        with located("agent_class"):
            given = AGENT_KEYS["agent_class"].parse(keys.get("agent_class", "Inquirer"))
        self.cls, self.keys = agent_class_of(given), keys
        methods = own_methods_of(self.cls, 0) - _SPEAKING
        methods |= {"__init__"} if self.cls.__init__ is not Member.__init__ else set()
        self._mentions = {method: Frozen(self.cls, method).names for method in sorted(methods)}
        self._names = set().union(*self._mentions.values())
        self.counts_steps = not self._names.isdisjoint({"step_number", "model"})
        self._refuse_what_a_table_lacks()
        numbers = [name for name, key in AGENT_KEYS.items() if key.form == "number" and name in self._names]
        self.entries: dict[str, Any] = {name: AGENT_KEYS[name] for name in (*_OF_EVERY_CLASS, *numbers)}
        self.entries |= parameters_of(self.cls)

    @property
    def parsers(self) -> dict[str, Callable[[object], Any]]:
        return {name: entry.parse for name, entry in self.entries.items()}

    def _refuse_what_a_table_lacks(self) -> None:
        for method, names in self._mentions.items():
            who = f"{self.cls.__name__}.{method}"
            others = _OF_OTHERS | _OF_THE_MODEL if "model" in names else _OF_OTHERS
            for name in sorted(names & others):
                raise InputError(f"{who} reads `{name}`, but {NO_SPEAKERS}")
            if "truth" in names:
                raise InputError(f"{who} reads `truth`, which a participant is told only as a question ends.")

    def refuse_idle_keys(self) -> None:
        """Another of an agent's keys counts only if the notation for one of hers names it."""
        notation = " ".join(value for value in self.keys.values() if isinstance(value, str))
        defaults = set().union(*(each.default.own_keys for each in parameters_of(self.cls).values()))
        known = [*self.entries, "agent_class", "seed"]
        for key in self.keys:
            if key not in known and not (key in AGENT_KEYS and (key in notation or key in defaults)):
                hint = suggestion(key, known)
                raise InputError(f"{quoted(key)} has no effect on how {self.cls.__name__} responds. {hint}")

    def require_seed(self, scenario: Scenario, idle: set[str], own: Mapping[str, Iterable[Any]]) -> None:
        """`idle` trusts are those of sources that never report. `own` has the table's values, and None."""
        for name in sorted(self._names & _CHANCE):
            raise InputError(f"{self.cls.__name__} uses `{name}`, so give a seed.")
        if self._names & {"sources", "inquiry"}:
            idle = idle - {"inquiry_trust"}
        needed = [key for key in self.entries if key not in {*idle, "trust_update"}]
        for key in needed:  # It grows by the keys that these name.
            shared = scenario.values_of(key)[-1] or self.entries[key].default
            for value in (each or shared for each in own.get(key, [None])):
                is_trust = key in AGENT_KEYS and AGENT_KEYS[key].form == "trust"
                if _is_drawn(value, is_trust):
                    example = '"beta(3, 2)"' if is_trust else "a number"
                    raise InputError(
                        f"{key} is {quoted(value.as_typed)}, which is drawn at random. "
                        f"Give a seed, or one that is fixed, such as {example}."
                    )
                needed += value.own_keys.difference(needed)


def _is_drawn(value: Distribution, is_trust: bool) -> bool:
    is_one_value = is_trust or [shape.kind for shape in value.possible_shapes] == ["point"]
    return not (is_one_value and all(isinstance(draw, Own) for draw in value.draws))
