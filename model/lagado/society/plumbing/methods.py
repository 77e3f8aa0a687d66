"""Hand the agents' methods to the engine: ours from its cache, and a user's as they stand now."""

import inspect
import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from lagado.engine import plan
from lagado.engine.blueprint import Blueprint
from lagado.engine.compiler.freezing import Frozen
from lagado.engine.compiler.methods import Case, Methods, score_report
from lagado.engine.compiler.views import ViewType
from lagado.engine.priors.linearity import has_linear_likelihood
from lagado.engine.standard import is_standard
from lagado.errors import InputError
from lagado.scenario.classes import AGENT_CLASSES, agent_parameters_of, parameters_of, unknown_class
from lagado.scenario.keys import TRUST_UPDATES
from lagado.society.inquirer import Inquirer, MisleadingSpeaker, RandomSpeaker, TruthfulSpeaker
from lagado.society.plumbing.agents.attributes import Yielding
from lagado.society.plumbing.agents.member import AS_DEFINED, Member, members_of
from lagado.society.plumbing.own_code import class_views
from lagado.society.plumbing.own_code.slips import own_members, refuse_slips
from lagado.society.ready_made import (
    Averager,
    EvidenceSharer,
    MisleadingSharer,
    OnceOnlyListener,
    SelectiveSharer,
)
from lagado.society.trust_rules import TRUST_RULES

SPEAKERS = (Inquirer, TruthfulSpeaker, MisleadingSpeaker, RandomSpeaker)  # in the order of `engine.proof`
# An agent's kind is one of these.
BUILT_IN = (*SPEAKERS, OnceOnlyListener, EvidenceSharer, SelectiveSharer, Averager, MisleadingSharer)
# For each of the engine's calls, the method that a user may put in it.
EQUATIONS = {
    "observe": "observe",
    "say": "say",
    "heeds": "heeds",
    "factor": "weigh",
    "learn": "likelihood",
    "reflect": "reflect",
}
LOOPS = ("inquire", "speak", "update", "update_credence", "update_trust", "message_counts")
_STANDARD = [AS_DEFINED[cls] for cls in BUILT_IN]
_STANDARD_RULES = {
    "factor": {"expectation": "Expectation.factor", "fixed": "Expectation.factor", "joint": "Joint.factor"},
    "learn": {"expectation": "Expectation.learn", "fixed": "Fixed.learn", "joint": "Joint.learn"},
}
_HOOKS = ("__new__", "__init__", "__getattribute__", "__setattr__")  # which only Python calls
_ONLY_EQUATIONS = "only observe, say, heeds, weigh, likelihood and reflect are compiled"
# A class that reads any of these is played by the slower loop that keeps them.
_MEMORY = {"finding", "sources", "speakers", "inquiry", "report", "last_report", "said_p", "said_not_p"}

_agent_methods, _rule_methods = attrgetter(*EQUATIONS.values(), *LOOPS), attrgetter(*_STANDARD_RULES)
_own_methods: dict[Hashable, Methods] = {}
_serials = itertools.count()


def agent_class_of(value: str | type) -> type[Inquirer]:
    found = AGENT_CLASSES.get(value) if isinstance(value, str) else value
    if found is None:
        raise unknown_class(value)
    if not issubclass(found, Inquirer):
        raise InputError(f"agent_class: {found.__name__} must be a subclass of lagado.Inquirer.")
    return found


def own_methods_of(cls: type, kind: int) -> set[str]:
    """Those that the engine has no copy of, for this kind of agent: overridden, replaced or edited."""
    own = {
        name
        for name in (*EQUATIONS.values(), *LOOPS)
        if (method := getattr(cls, name)) is not _STANDARD[kind][name]
        or (callable(method) and not is_standard(method))
    }
    return own - {"heeds"} if "heeds" in own and _has_another_heeds(cls) else own


def _has_another_heeds(cls: type) -> bool:
    """Whether `heeds` is a value or a helper of her own, and not the equation."""
    if not inspect.isfunction(heeds := inspect.getattr_static(cls, "heeds")):
        return True
    if issubclass(cls, BUILT_IN[len(SPEAKERS) :]) or parameters_of(cls) != agent_parameters_of(cls):
        return False  # She uses what came with the equation, so she was not written before it.
    callers = [
        name
        for _, name, member in own_members(cls)
        if name != "heeds" and inspect.isfunction(member) and "heeds" in Frozen(cls, name).names
    ]
    if callers and len(inspect.signature(heeds).parameters) == 3:
        raise InputError(
            f"{cls.__name__}.{callers[0]} calls heeds, but that is an equation, which Lagado calls for each "
            "report. Rename the method that it calls, to cares_about for example. If you mean it as the "
            "equation too, add a heeds that calls that."
        )
    return bool(callers)


def needs_memory(cls: type) -> bool:
    own = own_equations(cls)
    reads_it = any(Frozen(cls, name).names & _MEMORY for name in own)
    return reads_it or "heeds" in own or cls in BUILT_IN[len(SPEAKERS) :]


def overrides(cls: type, name: str) -> bool:
    return getattr(cls, name) is not _STANDARD[0][name]


def own_equations(cls: type) -> list[str]:
    own = own_methods_of(cls, kind_of(cls))
    return [name for name in EQUATIONS.values() if name in own]


def edited_rules(rules: Iterable[str]) -> list[tuple[str, str]]:
    """The class and method of each of these trust rules that the engine has no copy of."""
    return [
        (TRUST_RULES[rule].__name__, call)
        for rule in rules
        for call in ("factor", "learn")
        if not _is_standard_rule(rule, call)
    ]


def _is_standard_rule(rule: str, call: str) -> bool:
    method = getattr(TRUST_RULES[rule], call)
    return is_standard(method) and method.__qualname__ == _STANDARD_RULES[call].get(rule)


def kind_of(cls: Any) -> int:
    """Which built-in class she is, or else speaks like."""
    if cls in BUILT_IN[len(SPEAKERS) :]:
        return BUILT_IN.index(cls)
    return next((kind for kind in range(len(SPEAKERS)) if cls.say is _STANDARD[kind]["say"]), 0)


def checked_classes(blueprint: Blueprint, *callers: type) -> list[type[Inquirer]]:
    """The scenario's classes. One whose method would be bypassed, or would ignore the seed, is refused."""
    classes = [*map(agent_class_of, blueprint.classes)]
    for index, rule in blueprint.pairs_in_use(plan.AGENT_CLASS, plan.TRUST_UPDATE):
        refuse_if_bypassed(classes[index], rule)
    for cls in classes:
        refuse_if_faulty(cls, [*classes, *callers])
    blueprint.plan.kinds = blueprint.built_in_kinds = np.array([*map(kind_of, classes)])
    blueprint.hold_trust_finely([*map(needs_fine_nodes, classes)])
    return classes


def needs_fine_nodes(cls: type) -> bool:
    return "likelihood" in own_equations(cls) and not has_linear_likelihood(cls)


def refuse_if_bypassed(cls: type, rule: int) -> None:
    for name in ("weigh", "likelihood"):
        if rule == plan.JOINT and overrides(cls, name):
            raise InputError(
                f'trust_update = "joint" never calls {cls.__name__}.{name}. '
                'Give these agents "expectation", or another class.'
            )


def refuse_idle_likelihood(blueprint: Blueprint) -> None:
    """For a society that nobody can reveal the answer to by hand."""
    if any(event.reveal for event in blueprint.scenario.event):
        return
    for index, rule in blueprint.pairs_in_use(plan.AGENT_CLASS, plan.TRUST_UPDATE):
        if rule == plan.FIXED and overrides(cls := agent_class_of(blueprint.classes[index]), "likelihood"):
            raise InputError(
                f'trust_update = "fixed" never calls {cls.__name__}.likelihood but in a reveal, and there is '
                'none. Add an event with reveal = true, or give these agents "expectation" or another class.'
            )


def refuse_if_faulty(cls: type, society: Sequence[type]) -> None:
    _refuse_if_unseeded(cls)
    _refuse_if_misdeclared(cls)
    overridable = {name: _STANDARD[0][name] for name in (*EQUATIONS.values(), *LOOPS)}
    refuse_slips(cls, {name: each for name, each in overridable.items() if callable(each)}, society)


def _refuse_if_unseeded(cls: type) -> None:
    for name in own_equations(cls):
        if Frozen(cls, name).is_unseeded:
            raise InputError(
                f"{cls.__name__}.{name} uses random or np.random, which ignore the seed. "
                "Use self.luck, link.luck or link.happens(chance)."
            )


def _refuse_if_misdeclared(cls: type) -> None:
    for name in EQUATIONS.values():
        method = inspect.getattr_static(cls, name)
        if (is_standard(method) and method.__name__ == name) or (name == "heeds" and _has_another_heeds(cls)):
            continue
        parameters = inspect.signature(_STANDARD[0][name]).parameters
        try:
            if is_standard(method) or not inspect.isfunction(method):
                raise TypeError
            inspect.signature(method).bind(*parameters)
        except TypeError:
            raise InputError(
                f"{cls.__name__}.{name} takes the place of Inquirer's, so it must be a method, defined as "
                f"{name}({', '.join(parameters)}). For anything else, choose another name."
            ) from None


def built_in_methods(blueprint: Blueprint, may_change: bool) -> Methods:
    """One class with one trust rule gets a set of its own, which is faster, but for the three speakers."""
    kinds, rules = set(blueprint.built_in_kinds.tolist()), blueprint.traits_in_use(plan.TRUST_UPDATE)
    declared = class_views.declared_by([BUILT_IN[kind] for kind in sorted(kinds)], blueprint.keys)
    declared = tuple(each._replace(only_in=()) for each in declared)
    if may_change or len(kinds) > 1 or len(rules) > 1 or kinds.intersection(range(1, len(SPEAKERS))):
        kinds, rules = kinds.union(range(len(SPEAKERS))), set(range(len(TRUST_UPDATES)))
    return _built_in_methods(tuple(sorted(kinds)), tuple(sorted(rules)), declared)


@cache
def _built_in_methods(
    kinds: tuple[int, ...], rules: tuple[int, ...], declared: class_views.Declarations
) -> Methods:
    views = [
        {
            name: _our_view(kind, name, declared)
            for name in EQUATIONS.values()
            if kind in kinds and is_standard(_STANDARD[kind][name])
        }
        for kind in range(len(BUILT_IN))
    ]
    name = "-".join(map(str, ("built-in", *kinds, "rules", *rules, *(each.key for each in declared))))
    methods = Methods(name, _cases(views, rules), class_views.source_view(()), built_in=True)
    methods.maker = _built_in_methods, (kinds, rules, declared)
    return methods


def own_methods(classes: Sequence[type], blueprint: Blueprint) -> tuple[Methods, list[str]]:
    """With a kind for each class, and a line for each method that cannot be compiled."""
    everyones = class_views.declared_by(classes, blueprint.keys) + class_views.taken_over_by(classes)
    views = [_views_of(cls, everyones, blueprint) for cls in classes]
    cases = _cases(views, sorted(blueprint.traits_in_use(plan.TRUST_UPDATE)))
    source = class_views.source_view(everyones)
    key = (source, *map(tuple, cases.values()))
    if key not in _own_methods:
        _own_methods[key] = Methods(f"own-{next(_serials)}", cases, source, built_in=False)
    methods, faults = _own_methods[key], []
    for cls, hers in zip(classes, views, strict=True):
        for call, name in EQUATIONS.items():
            if name in own_equations(cls) and (
                fault := Frozen(cls, name).obstacle or methods.fault_in(call, _case(call, hers[name], 0))
            ):
                faults.append(f"{cls.__name__}.{name} runs in Python, since {fault}.")
    return methods, faults


def python_overrides(cls: type) -> Iterator[str]:
    """A line for each override that is not one of the equations."""
    members, own = members_of(cls), own_methods_of(cls, kind_of(cls))
    for name, standard in (members_of(Member) | dict.fromkeys(LOOPS)).items():
        matters = name in _HOOKS or not (name.startswith("_") or isinstance(standard, Yielding))
        if name in own if name in LOOPS else matters and members[name] is not standard:
            yield f"{cls.__name__}.{name} runs in Python, since {_ONLY_EQUATIONS}."


def patches() -> list[str]:
    """The methods of built-in classes that have been replaced. Only this process knows of them."""
    return [
        f"{cls.__name__}.{name}"
        for cls, standard in AS_DEFINED.items()
        for name, member in vars(cls).items()
        if callable(member) and name in standard and member is not standard[name]
    ]


class OwnMethods:
    """Which methods of a society's agents have to be called in Python. Each class is asked once a step."""

    def __init__(self) -> None:
        self._classes: dict[type, tuple[int, set[str]]] = {}  # each with its kind
        self._seen: dict[type, tuple[Any, ...]] = {}
        self._of_anyone: set[str] = set()

    def of(self, cls: type) -> set[str]:
        """Its agents share this set, which is kept up to date."""
        if cls not in self._classes:
            self._classes[cls] = kind_of(cls), set()
            self.refresh()
        return self._classes[cls][1]

    def refresh(self) -> None:
        rules = [*map(_rule_methods, TRUST_RULES.values())]
        for cls, (kind, own) in self._classes.items():
            if (methods := (_agent_methods(cls), rules)) != self._seen.get(cls):
                self._seen[cls] = methods
                own.clear()
                own |= own_methods_of(cls, kind) | {call for _, call in edited_rules(TRUST_UPDATES)}
                self._of_anyone |= own

    def with_one_more(self, own: set[str], name: str) -> set[str]:
        """For an agent who has been given a method that her class lacks."""
        self._of_anyone.add(name)
        return {*own, name}

    def having(self, agents: Iterable[Any], names: set[str]) -> list[Any]:
        if names.isdisjoint(self._of_anyone):
            return []
        return [agent for agent in agents if not names.isdisjoint(agent._own_methods)]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seen": {}}  # A property cannot be pickled.


def _our_view(kind: int, name: str, declared: class_views.Declarations) -> ViewType:
    """Classes share the view of a method that they share. A ready-made agent's is compiled as a user's."""
    if kind < len(SPEAKERS) or _STANDARD[kind][name] is _STANDARD[0][name]:
        return class_views.standard_view(name, _STANDARD[kind][name])
    hers = tuple(each for each in declared if each.name in parameters_of(BUILT_IN[kind]))
    return class_views.frozen_view(BUILT_IN[kind], name, hers, (), in_turns=False)


def _views_of(cls: type, everyones: class_views.Declarations, blueprint: Blueprint) -> dict[str, ViewType]:
    own, hers = own_equations(cls), class_views.declared_by([cls], blueprint.keys)
    return {
        name: class_views.frozen_view(cls, name, hers, everyones, bool(blueprint.plan.random_order))
        if name in own
        else _our_view(kind_of(cls), name, hers)
        for name in EQUATIONS.values()
    }


def _case(call: str, view: ViewType, rule: int) -> Case:
    if call in ("factor", "learn"):
        return getattr(TRUST_RULES[TRUST_UPDATES[rule]], call), view
    return view.member(call), view


def _cases(views: list[dict[str, ViewType]], rules: Sequence[int]) -> dict[str, Sequence[Case | None]]:
    """A method that has no view, or a rule that has been edited, is left to Python."""
    cases: dict[str, Sequence[Case | None]] = {}
    for call, name in EQUATIONS.items():
        compiled = [True]
        if call in _STANDARD_RULES:
            compiled = [i in rules and _is_standard_rule(rule, call) for i, rule in enumerate(TRUST_UPDATES)]
        cases[call] = [
            _case(call, hers[name], rule) if is_compiled and name in hers else None
            for hers in views
            for rule, is_compiled in enumerate(compiled)
        ]
    cases["score"] = [(score_report, hers["likelihood"]) if "likelihood" in hers else None for hers in views]
    return cases
