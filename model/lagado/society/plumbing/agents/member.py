"""What an agent has and can read, apart from her equations."""

from __future__ import annotations

import inspect
import math
import numbers
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
from mesa.discrete_space import FixedAgent

from lagado.arrays import Array
from lagado.engine.compiler.views import Stored
from lagado.engine.drawing.luck import luck_of
from lagado.engine.plan import AGENT_CLASS
from lagado.engine.playing.trust import nodes_of, read_means, weights_of
from lagado.engine.priors.linearity import is_bent
from lagado.engine.state import AGAINST_P, DOUBT, FOR_P, IN_P, LEANING, LOG_ODDS, REPORT, SILENT
from lagado.errors import InputError, quoted
from lagado.scenario.classes import AGENT_CLASSES, BUILT_IN_CLASSES, BUILT_IN_PARAMETERS, parameters_of
from lagado.society.plumbing.agents.attributes import (
    Belief,
    Finding,
    SettableBelief,
    Setting,
    Yielded,
    Yielding,
    YieldingProperty,
    with_keys,
)
from lagado.society.plumbing.agents.link import Link
from lagado.society.plumbing.agents.link_parameters import LINK_NAMES, LinkParameter
from lagado.society.plumbing.on_mesa.mirror import MirroredSociety
from lagado.society.plumbing.own_code.slips import SETTABLE, is_read, is_set, nearest
from lagado.society.plumbing.reading.read_only import read_only

AS_DEFINED: dict[type, dict[str, Any]] = {}  # the members of each built-in class, before anyone patches it
STEP_TOGETHER = "agents take each step together, so call society.step()."
# The engine does these things itself, and would never call an override.
_FINAL = ("leaning", "old_credence_in", "for_each_report", "reweigh")


def members_of(cls: type) -> dict[str, Any]:
    return {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}


def _reflect(agent: Any, *counts: Any, **others: Any) -> Any:
    """Every call of her `reflect` goes through this, whichever `update` makes it."""
    society = agent.model
    before, society.reflecting = society.reflecting, agent if society.updating else None
    try:
        given = type(agent).reflect(agent, *counts, **others)
    finally:
        society.reflecting = before
    if given is not None and "update" not in agent._own_methods:
        raise InputError(
            f"{type(agent).__name__}.reflect returned {quoted(given)}, which would be ignored. "
            "To change her credence, set self.credence."
        )
    return given


@with_keys
class Member(FixedAgent):
    model: MirroredSociety
    number: int
    _own_methods: set[str]  # those that have to be called in Python
    likelihood: Callable[..., float]

    credence = SettableBelief(IN_P)
    log_odds = SettableBelief(LOG_ODDS)  # log(C / (1 − C)), which keeps its digits where C has none left
    doubt = Belief(DOUBT)
    _leaning = Belief(LEANING)
    old_credence = Stored("beliefs", IN_P)  # as the step began
    finding = Finding("findings")  # what her inquiry gave in her latest turn on this question

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "step" in vars(cls):
            raise InputError(
                f"{cls.__name__}: step is never called. Override inquire, speak or update instead."
            )
        members = members_of(cls)
        for name, parameter in parameters_of(cls).items():  # It refuses the name of a scenario key.
            if isinstance(parameter, LinkParameter) and name in LINK_NAMES:
                raise InputError(
                    f"{cls.__name__}: links already have {name}. Give the parameter another name."
                )
            taken = {"model", "number", "unique_id", "pos", *next(iter(AS_DEFINED.values()), ())}
            taken -= parameters_of("Inquirer").keys()
            if name in taken and name != "heeds" and not isinstance(vars(Member).get(name), Yielding):
                raise InputError(
                    f"{cls.__name__}: agents already have {name}. Give the parameter another name."
                )
        for name, attribute in vars(Member).items():
            if name in _FINAL and members[name] is not attribute:
                raise InputError(f"{cls.__name__}: {name} cannot be overridden. Choose another name.")
            is_held = isinstance(attribute, Stored | Setting) and not isinstance(attribute, Yielding)
            if is_held and members[name] is not attribute:
                raise InputError(
                    f"{cls.__name__}: {name} in a class body would have no effect. Give it in the "
                    f"scenario or a group, or set self.{name} in __init__. "
                    "For a value of your own, choose another name."
                )
            if isinstance(members[name], Yielding) and is_set(name, cls):
                setattr(cls, name, Yielded(name))
        if cls.__module__ in ("lagado.society.inquirer", "lagado.society.ready_made"):
            AS_DEFINED[cls], BUILT_IN_PARAMETERS[cls.__name__] = members, parameters_of(cls)
            AGENT_CLASSES.setdefault(cls.__name__, cls)  # A user's class keeps the name of a ready-made one.
        elif cls.__name__ not in BUILT_IN_CLASSES:
            AGENT_CLASSES[cls.__name__] = cls

    @classmethod
    def join(cls, society: MirroredSociety, number: int) -> Any:
        """Everyone joins before anyone's __init__ runs, so that it can read her neighbours."""
        agent = cls.__new__(cls)
        FixedAgent.__init__(agent, society)
        own, reflect = society.own_methods.of(cls), partial(_reflect, agent)
        agent.__dict__.update(number=number, _state=society.state, _own_methods=own, reflect=reflect)
        return agent

    def __init__(self, model: MirroredSociety, number: int = 0) -> None:
        if "number" not in vars(self):
            raise InputError(
                f"to add an agent, use society.add_agent(name, agent_class={type(self).__name__})."
            )

    def __setattr__(self, name: str, value: Any) -> None:
        """A new attribute is welcome, unless it looks meant as a key and her own code never reads it."""
        if name == "cell":
            raise InputError("an agent stays in her cell. Use society.connect and society.disconnect.")
        is_new = "_state" in vars(self) and name not in vars(self) and not hasattr(type(self), name)
        meant = is_new and nearest(name, (*SETTABLE, *self.model.blueprint.keys))
        if meant and not is_read(name, [type(self), type(self.model)]):
            advice = "It is another class's parameter." if meant == name else f"Did you mean {meant}?"
            raise InputError(
                f"{type(self).__name__} has no {name}, so setting it has no effect. {advice} "
                "For a value of your own, choose a name that is less alike."
            )
        if callable(value) and inspect.isfunction(getattr(type(self), name, None)):
            self._own_methods = self.model.own_methods.with_one_more(self._own_methods, name)
        super().__setattr__(name, value)

    def remove(self) -> None:
        """Take her out of the society, with all her links."""
        self.model.editor.remove_agent(self)

    def step(self) -> None:
        raise InputError(STEP_TOGETHER)

    advance = step

    @property
    def cell(self) -> Any:
        return self.model.grid[self.name] if self in self.model.agents else None

    @property
    def name(self) -> Hashable:
        return self.model.all_names[self.number]

    @property
    def group(self) -> str | None:
        self.model.editor.require_present(self)
        names = self.model.settings.group_names
        return names[self._state.groups[self.number]] if names else None

    @property
    def leaning(self) -> int:
        return int(self._leaning)

    @YieldingProperty
    def step_number(self) -> int:
        return self._state.step

    @YieldingProperty
    def question_number(self) -> int:
        return self._state.question

    def old_credence_in(self, report: int) -> float:
        return float(self._state.beliefs[self.number, IN_P + int(report < 0)])

    @property
    def luck(self) -> float:
        """A random number between 0 and 1, fixed by the seed, the trial, the agent and the step."""
        return luck_of(self._state, self._state.first_rows[self.number], 1)

    @property
    def _rows(self) -> slice:
        first = self._state.first_rows.item(self.number)
        return slice(first, first + self._state.source_counts.item(self.number))

    @property
    def inquiry(self) -> Link:
        self.model.editor.require_present(self)
        return self.model.link_at(self._rows.start)

    @property
    def sources(self) -> list[Link]:
        """Her inquiry, and then the links that point at her."""
        return [*map(self.model.link_at, range(self._rows.start, self._rows.stop))]

    @property
    def links(self) -> list[Link]:
        """Those that she speaks on."""
        return [*map(self.model.link_at, self.model.wiring.outgoing[self.number].tolist())]

    @property
    def speakers(self) -> list[Any]:
        """The agents behind her sources. The first is herself."""
        agents = self.model.by_number
        return [agents[number] for number in self._state.speakers[self._rows].tolist()]

    @property
    def listeners(self) -> list[Any]:
        """The agents at the far ends of her links."""
        listeners = self._state.listeners[self.model.wiring.outgoing[self.number]]
        return [self.model.by_number[number] for number in listeners.tolist()]

    @property
    def reports(self) -> Array:
        """What she heeded from each of her sources in the latest step."""
        return self._shown(self._state.memories[self._rows, REPORT], "Override say or observe instead.")

    @property
    def messages(self) -> Array:
        """What others told her in the latest step, without the silences."""
        from_others = self._state.memories[self._rows, REPORT][1:]
        return from_others[from_others != SILENT]

    @property
    def message_counts(self) -> tuple[int, int]:
        """How many of those said p, and how many not-p."""
        tallies = self._state.tallies
        return tallies.item(self.number, FOR_P), tallies.item(self.number, AGAINST_P)

    @property
    def trust(self) -> Array:
        """⟨τ⟩ for each of her sources."""
        return self._shown(self._state.means[self._rows, 0], "Set society.link(speaker, listener).trust.")

    def _shown(self, values: Array, advice: str) -> Array:
        """A copy that refuses to be changed. During a step it gives no advice, which slows arithmetic."""
        copy = values.copy()
        copy.setflags(write=False)
        return copy if self.model.in_step else read_only(copy, advice)

    def for_each_report(self, equation: Callable[..., Any]) -> list[tuple[int, Any]]:
        """Call it with her as the step began, a source and its report. Pair each report with what it gave."""
        rows, society, results = self._rows, self.model, []
        society.weighing, society.likelihoods = True, {}
        try:
            for row, report in enumerate(self._state.memories[rows, REPORT].tolist(), rows.start):
                if report != SILENT:
                    results.append((report, result := equation(self, society.link_at(row), report)))
                    if equation.__name__ == "factor":
                        self._state.factors[row] = self._checked_factor(result)
        finally:
            society.weighing = False
        return results

    def _checked_factor(self, factor: Any) -> float:
        if type(factor) is bool or not (
            isinstance(factor, float | numbers.Real) and 0 < float(factor) < math.inf
        ):
            raise InputError(
                f"{type(self).__name__}.weigh must return a finite number above 0, "
                f"but gave {quoted(factor)}. To ignore a report, return 1."
            )
        return float(factor)

    def reweigh(self, source: Link, right: float, wrong: float, given: int = SILENT) -> None:
        """Multiply τ(ρ) by her likelihood, at each of the values of ρ on which it is held."""
        state, row = self._state, source.number
        prior = state.plan.programs[state.priors[row]]
        if prior["is_point"]:
            return
        nodes = nodes_of(state, row, prior)[: prior["width"]]
        # In one step she has only two pairs of credences, and most of her sources share their nodes.
        known = self.model.likelihoods if self.model.weighing else {}
        if (case := (nodes.tobytes(), right, wrong)) not in known:
            known[case] = self._likelihoods(nodes, float(right), float(wrong))
        try:
            with np.errstate(over="ignore"):  # `read_means` refuses the result.
                weights_of(state, row, prior, given)[: len(nodes)] *= known[case]
            read_means(state, row, given)
        except ValueError:
            raise self._impossible(known[case].tolist()) from None

    def _likelihoods(self, nodes: Array, right: float, wrong: float) -> Array:
        given = [self.likelihood(reliability, right, wrong) for reliability in nodes.tolist()]
        try:
            if not min(given) >= 0:
                raise ValueError
            factors = np.array(given, float)
        except (TypeError, ValueError):
            raise self._impossible(given) from None
        state = self._state
        if not state.plan.needs_fine_nodes[state.traits[self.number, AGENT_CLASS]] and is_bent(
            nodes, factors
        ):
            raise InputError(
                f"{type(self).__name__}.likelihood is no longer linear in ρ, so her trust has too few "
                "nodes. Define it in her class, and make a new Society."
            )
        return factors

    def _impossible(self, factors: list[Any]) -> InputError:
        return InputError(
            f"{type(self).__name__}.likelihood must return a number from 0 to 1e60, "
            f"which is above 0 for some reliability that she thinks possible, but gave {quoted(factors)}."
        )
