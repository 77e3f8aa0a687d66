"""Hand the agents' methods to the engine: ours from its cache, and a user's as they stand now."""

import inspect
import itertools
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from lagado.engine import plan
from lagado.engine.blueprint import Blueprint
from lagado.engine.compiler.freezing import Frozen
from lagado.engine.compiler.methods import Case, Methods, reweigh
from lagado.engine.compiler.views import ViewType
from lagado.errors import InputError
from lagado.scenario.classes import AGENT_CLASSES, parameters_of, unknown_class
from lagado.scenario.traits import TRUST_UPDATES
from lagado.society.inquirer import Inquirer, MisleadingSpeaker, RandomSpeaker, TruthfulSpeaker
from lagado.society.plumbing.link import Link
from lagado.society.plumbing.member import AS_DEFINED, Member, is_ours, members_of
from lagado.society.trust_rules import TRUST_RULES

BUILT_IN = (Inquirer, TruthfulSpeaker, MisleadingSpeaker, RandomSpeaker)  # in the order of `engine.proof`
# For each of the engine's calls, the method that a user may put in it.
EQUATIONS = {
    "observe": "observe",
    "say": "say",
    "factor": "weigh",
    "learn": "likelihood",
    "reflect": "reflect",
}
_STANDARD = [AS_DEFINED[cls] for cls in BUILT_IN]
_BYPASSED = {plan.FIXED: ("likelihood",), plan.JOINT: ("weigh", "likelihood")}
_HOOKS = ("__new__", "__init__", "__getattribute__", "__setattr__")  # which only Python calls
_ONLY_EQUATIONS = "only observe, say, weigh, likelihood and reflect are compiled"
# The class of the agent at a link's end is unknown, so compiled code has only what all agents share.
_SOURCE = ViewType(Link, {}, agents=ViewType(Member, {}))

_views: dict[Hashable, ViewType] = {}
_own_methods: dict[Hashable, Methods] = {}
_serials = itertools.count()


def agent_class_of(value: str | type) -> type[Inquirer]:
    found = AGENT_CLASSES.get(value) if isinstance(value, str) else value
    if found is None:
        raise unknown_class(value)
    if not issubclass(found, Inquirer):
        raise InputError(f"agent_class: {found.__name__} must be a subclass of lagado.Inquirer.")
    return found


def own_equations(cls: type) -> list[str]:
    return [name for name in EQUATIONS.values() if not is_ours(getattr(cls, name))]


def kind_of(cls: type[Inquirer]) -> int:
    """Which built-in class she speaks like, if any."""
    return next((kind for kind, methods in enumerate(_STANDARD) if cls.say is methods["say"]), 0)


def checked_classes(blueprint: Blueprint) -> list[type[Inquirer]]:
    """The scenario's classes. One whose method would be bypassed, or would ignore the seed, is refused."""
    classes = [*map(agent_class_of, blueprint.classes)]
    for index, rule in blueprint.pairs_in_use(plan.AGENT_CLASS, plan.TRUST_UPDATE):
        refuse_if_bypassed(classes[index], rule)
    for cls in classes:
        refuse_if_unseeded(cls)
        _refuse_if_misdeclared(cls)
    blueprint.plan.kinds = blueprint.built_in_kinds = np.array([*map(kind_of, classes)])
    return classes


def refuse_if_bypassed(cls: type, rule: int) -> None:
    for name in set(own_equations(cls)).intersection(_BYPASSED.get(rule, ())):
        raise InputError(
            f'trust_update = "{TRUST_UPDATES[rule]}" never calls {cls.__name__}.{name}. '
            'Give these agents "expectation", or another class.'
        )


def refuse_if_unseeded(cls: type) -> None:
    for name in own_equations(cls):
        if Frozen(cls, name).is_unseeded:
            raise InputError(
                f"{cls.__name__}.{name} uses random or np.random, which ignore the seed. "
                "Use self.luck, link.luck or link.happens(chance)."
            )


def _refuse_if_misdeclared(cls: type) -> None:
    for name in EQUATIONS.values():
        if is_ours(method := inspect.getattr_static(cls, name)) and method.__name__ == name:
            continue
        parameters = inspect.signature(_STANDARD[0][name]).parameters
        try:
            if is_ours(method) or not inspect.isfunction(method):
                raise TypeError
            inspect.signature(method).bind(*parameters)
        except TypeError:
            raise InputError(
                f"{cls.__name__}.{name} takes the place of Inquirer's, so it must be a method, defined as "
                f"{name}({', '.join(parameters)}). For anything else, choose another name."
            ) from None


@cache
def built_in_methods(everything: bool = True) -> Methods:
    """Without `everything`, only those of Inquirer under the default rule, which compile sooner."""
    kinds, rules = (len(BUILT_IN), len(TRUST_RULES)) if everything else (1, 1)
    views = [
        {name: _our_view(name, methods[name]) for name in EQUATIONS.values()} for methods in _STANDARD[:kinds]
    ]
    return Methods(f"built-in-{kinds}", _cases(views, range(rules)), _SOURCE, built_in=True)


def own_methods(classes: Sequence[type], blueprint: Blueprint) -> tuple[Methods, list[str]]:
    """With a kind for each class, and a line for each method that cannot be compiled."""
    views = [{name: _view(cls, name, blueprint.keys) for name in EQUATIONS.values()} for cls in classes]
    cases = _cases(views, sorted(blueprint.traits_in_use(plan.TRUST_UPDATE)))
    key = tuple(map(tuple, cases.values()))
    if key not in _own_methods:
        _own_methods[key] = Methods(f"own-{next(_serials)}", cases, _SOURCE, built_in=False)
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
    members = members_of(cls)
    for name, standard in _STANDARD[0].items():
        matters = name in _HOOKS or not (name.startswith("_") or name in EQUATIONS.values())
        if matters and members[name] is not standard:
            yield f"{cls.__name__}.{name} runs in Python, since {_ONLY_EQUATIONS}."


def patches() -> list[str]:
    """The methods of built-in classes that have been replaced. Only this process knows of them."""
    return [
        f"{cls.__name__}.{name}"
        for cls, standard in AS_DEFINED.items()
        for name, member in vars(cls).items()
        if callable(member) and name in standard and member is not standard[name]
    ]


def _view_of(name: str, members: dict[str, Any]) -> ViewType:
    engines = {"reweigh": reweigh} if name == "likelihood" else {}
    return ViewType(Member, members | engines, reflecting=name == "reflect")


@cache
def _our_view(name: str, method: Any) -> ViewType:
    return _view_of(name, {name: method})


def _view(cls: type, name: str, keys: list[str]) -> ViewType:
    if is_ours(method := getattr(cls, name)):
        return _our_view(name, method)
    frozen, parameters = Frozen(cls, name), parameters_of(cls)
    key = (
        name,
        *frozen.key,
        *((each.name, keys.index(each.name), each.least, each.most) for each in parameters.values()),
    )
    if key not in _views:
        columns = {each.name: each.as_column(keys.index(each.name)) for each in parameters.values()}  # type: ignore[attr-defined]
        _views[key] = _view_of(name, frozen.members | columns)
    return _views[key]


def _case(call: str, view: ViewType, rule: int) -> Case:
    if call in ("factor", "learn"):
        return getattr(TRUST_RULES[TRUST_UPDATES[rule]], call), view
    return view.member(call), view


def _cases(views: list[dict[str, ViewType]], rules: Sequence[int]) -> dict[str, Sequence[Case | None]]:
    cases: dict[str, Sequence[Case | None]] = {}
    for call, name in EQUATIONS.items():
        cases[call] = [_case(call, hers[name], 0) for hers in views]
        if call in ("factor", "learn"):
            every_rule = range(len(TRUST_RULES))
            cases[call] = [
                _case(call, hers[name], rule) if rule in rules else None
                for hers in views
                for rule in every_rule
            ]
    return cases
