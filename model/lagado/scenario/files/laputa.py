"""Laputa's societies (.soc) and batch simulations (.batch), as the keys that give Laputa's result."""

import math
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from lagado.errors import InputError, located, quoted
from lagado.scenario.files.labels import distinct_names
from lagado.scenario.files.laputa_distributions import (
    ATTRIBUTES,
    MISLEADING,
    TRUTHFUL,
    Mixture,
    call,
    heights,
    number,
    side_of,
    trust_between,
)
from lagado.scenario.files.markup import parse_xml
from lagado.scenario.notation.parsing import parse_trust
from lagado.scenario.notes import Notes, Reading, counted

_THRESHOLDS = (
    "With no new-evidence requirement Laputa looks only at which side of 0.5 a threshold is on, "
    f"so thresholds became {TRUTHFUL} or {MISLEADING}."
)
_FREEFORM = "Laputa draws from a freeform too low, by an indexing slip. Here {} is drawn as the curve shows."
_COIN = "In Laputa a speaker whose credence is exactly 0.5 tosses a coin. Here she is silent."

_SCORING: dict[str, str | float] = {
    "APPLICATION_METHOD": 0,
    "EXPONENT": 1,
    "EVALUE_BELIEF_P": 1,
    "EVALUE_BELIEF_P_OR_NOT_P": 0.5,
    "EVALUE_BELIEF_NOT_P": 0,
    "P_CERTAINTY_REQUIRED": 0.5,
    "NOT_P_CERTAINTY_REQUIRED": 0.5,
    "BELIEF_P_STRICTLY_GREATER": "true",
    "BELIEF_NOT_P_STRICTLY_LESS": "true",
}
# Each setting that has a counterpart for one value only: that value, and what any other asks for.
_ONLY: dict[str, tuple[str | float, str]] = {
    "STAGES": (1, "several stages"),
    "VARY_POPULATION": ("true", "agents from a society that is not in the file"),
    "INITIAL_POPULATION_PART": (1, "a grown network"),
    "LIMIT_LINKS_TO_ONE_PER_PAIR": ("true", "repeated links"),
    "LINK_DISTRIBUTION_METHOD": ("per inquirer", "another way to place links"),
    "LINK_COUNT_METHOD": ("density", "another way to count links"),
    "INCLUDE_IN_STATISTICS": ("true", "agents who are left out of the measures"),
    "NEW_EVIDENCE_REQUIREMENT": ("none", "Laputa's own new-evidence rules"),
    **{
        f"LINK_WEIGHT_{name}": (0, "a weighted network")
        for name in ("SYMMETRY", "TRANSITIVITY", "CLUSTERING")
    },
    **{name: (value, "other scoring") for name, value in _SCORING.items()},
}
_READ = {
    *ATTRIBUTES,
    *("ID", "NAME", "BELIEF", "INQ_CHANCE", "INQ_ACCURACY", "UPDATE_INQUIRY_TRUST", "TRIALS", "STEPS_0"),
    *("SOURCE", "TARGET", "LISTEN_CHANCE", "THRESHOLD", "UPDATE_TRUST"),
}
# These draw the picture, or matter only together with a setting that is refused.
_WITHOUT_EFFECT = {
    *("VERSION", "X", "Y", "RESOLUTION", "GROWTH_BALANCE", "LINK_WEIGHT_BASE"),
    *("LAST_INQUIRY_RESULT", "LAST_USED", "COUNT_PRIOR_AS_EVIDENCE"),
    *("MAJORITY_AMOUNT", "AMOUNT_STRICTLY_GREATER"),  # for APPLICATION_METHOD 2
    # Laputa reads these only when VARY_POPULATION is false.
    *("VARY_LINKS", "START_BELIEF_POLICY", "INQ_CHANCE_POLICY", "INQ_ACCURACY_POLICY", "INQ_TRUST_POLICY"),
    *("LISTEN_CHANCE_POLICY", "THRESHOLD_POLICY", "TRUST_POLICY"),
}
_DRAWN = {
    "starting_belief": "INQUIRER_PARAMETERS/START_BELIEF",
    "inquiry_chance": "INQUIRER_PARAMETERS/INQ_CHANCE",
    "inquiry_accuracy": "INQUIRER_PARAMETERS/INQ_ACCURACY",
    "communication_chance": "LINK_PARAMETERS/LISTEN_CHANCE",
    "threshold": "LINK_PARAMETERS/LINK_THRESHOLD",
    "network": "LINK_DENSITY_DISTRIBUTION",
}
_TRUSTS = {
    "inquiry_trust": "INQUIRER_PARAMETERS/INQ_TRUST",
    "communication_trust": "LINK_PARAMETERS/LINK_TRUST",
}


def read_laputa(name: str, data: bytes) -> dict[str, Any]:
    root = parse_xml(data)
    if root.tag == "SOCIETY_FILE":
        return _society(name, _child(root, "SOCIETY"))
    if root.tag == "BATCH_SIMULATION_FILE":
        return _batch(name, _child(root, "BATCH_SIMULATION"))
    raise InputError(
        f"expected Laputa's SOCIETY_FILE or BATCH_SIMULATION_FILE, but found {quoted(root.tag)}."
    )


def _society(name: str, society: Element) -> dict[str, Any]:
    _check_settings(society.iter(), ("SOCIETY", "INQUIRER", "LINK", "TRUST_FUNCTION"))
    inquirers, links = society.findall("INQUIRER"), society.findall("LINK")
    ids = [inquirer.get("ID", str(row)) for row, inquirer in enumerate(inquirers)]
    name_of = dict(
        zip(ids, distinct_names(ids, [inquirer.get("NAME") for inquirer in inquirers]), strict=True)
    )
    keys: dict[str, Any] = {"agent": [], "link": []}
    updates = [_flag(inquirer, "UPDATE_INQUIRY_TRUST") for inquirer in inquirers]
    all_fixed = not any(updates + [_flag(link, "UPDATE_TRUST") for link in links])
    for node, inquirer in zip(ids, inquirers, strict=True):
        with located(f"INQUIRER {node}"):
            keys["agent"].append(
                {
                    "name": name_of[node],
                    "starting_belief": number(inquirer, "BELIEF"),
                    "inquiry_chance": number(inquirer, "INQ_CHANCE"),
                    "inquiry_accuracy": number(inquirer, "INQ_ACCURACY"),
                    "inquiry_trust": _trust(inquirer, all_fixed or _flag(inquirer, "UPDATE_INQUIRY_TRUST")),
                }
            )
    for row, link in enumerate(links):
        with located(f"LINK {row + 1}"):
            if not {link.get("SOURCE"), link.get("TARGET")} <= name_of.keys():
                raise InputError("its SOURCE and TARGET must each be the ID of an INQUIRER.")
            keys["link"].append(
                {
                    "source": name_of[link.attrib["SOURCE"]],
                    "target": name_of[link.attrib["TARGET"]],
                    "communication_chance": number(link, "LISTEN_CHANCE"),
                    "threshold": side_of(number(link, "THRESHOLD")),
                    "communication_trust": _trust(link, all_fixed or _flag(link, "UPDATE_TRUST")),
                }
            )
    notes = [Reading(f"{name} as a society of Laputa's", "directed").line(len(inquirers), len(links))]
    if links:
        notes.append(_THRESHOLDS)
        if any(agent["starting_belief"] == 0.5 for agent in keys["agent"]):
            notes.append(_COIN)
    return ({"trust_update": "fixed"} if all_fixed else {}) | keys | {"notes": Notes(notes)}


def _trust(owner: Element, whole: bool) -> float | str:
    """The curve; or just its mean, which is how one trust stays fixed while others are updated."""
    curve = heights(_child(owner, "TRUST_FUNCTION"))
    with located("TRUST_FUNCTION"):
        parse_trust(notation := call("freeform", *curve))
    if whole:
        return notation
    knots, left, right = np.linspace(0, 1, len(curve)), np.array(curve[:-1]), np.array(curve[1:])
    moments = left * (2 * knots[:-1] + knots[1:]) + right * (knots[:-1] + 2 * knots[1:])
    return round(float(moments.sum() / (3 * (left + right).sum())), 12)


def _batch(name: str, batch: Element) -> dict[str, Any]:
    setup = _child(batch, "SOCIETY_SETUP_0")
    paths = [*_DRAWN.values(), *_TRUSTS.values(), "POPULATION_DISTRIBUTION/MIXTURE/ZERO/ONE"]
    in_use = [item for child in batch if child is setup or "SETUP" not in child.tag for item in child.iter()]
    _check_settings([batch, *in_use], [batch.tag, setup.tag, "SIMULATION", *"/".join(paths).split("/")])
    drawn = {key: _mixture(setup, path) for key, path in _DRAWN.items()}
    keys: dict[str, Any] = {
        "agents": _population(_child(setup, "POPULATION_DISTRIBUTION")),
        "steps": _whole(batch, "STEPS_0"),
        "trials": _whole(batch, "TRIALS"),
        **{key: mixture.notation() for key, mixture in drawn.items()},
        "network": call("laputa", drawn["network"].notation()),
    }
    with located("LINK_THRESHOLD"):
        keys["threshold"] = drawn["threshold"].sides()
    for key, path in _TRUSTS.items():
        zero, one, drawn[f"the weight of {key}"] = (
            _mixture(setup, f"{path}/{end}") for end in ("ZERO", "ONE", "MIXTURE")
        )
        with located(path):
            keys[key] = trust_between(zero, one, drawn[f"the weight of {key}"])
    if _flag(setup, "UPDATE_TRUST") != _flag(setup, "UPDATE_INQUIRY_TRUST"):
        raise InputError(
            "UPDATE_TRUST differs from UPDATE_INQUIRY_TRUST, which has no counterpart here. Set them alike."
        )
    if not _flag(setup, "UPDATE_TRUST"):
        keys["trust_update"] = "fixed"
    size = f"{counted(keys['trials'], 'trial')} of {counted(keys['steps'], 'step')}"
    notes = [f"Read {name} as a batch simulation of Laputa's: {size}.", _THRESHOLDS]
    notes += [_FREEFORM.format(key) for key, mixture in drawn.items() if "freeform" in mixture.weights]
    belief = drawn["starting_belief"]
    if "point" in belief.weights and belief.scaled(belief.parameters["point"][0]) == 0.5:
        notes.append(_COIN)
    return keys | {"notes": Notes(notes)}


def _mixture(setup: Element, path: str) -> Mixture:
    element = _child(setup, path)
    with located(path):
        if number(element, "DISCRETE_PARTS"):
            raise InputError(
                "DISCRETE_PARTS asks for draws in steps, which has no counterpart here. Set it to 0."
            )
        return Mixture.of(element)


def _population(element: Element) -> int | str:
    with located(element.tag):
        mixture, low, high = Mixture.of(element), _whole(element, "MIN"), _whole(element, "MAX")
        if low == high:
            return low
        if _whole(element, "DISCRETE_PARTS") not in (0, high - low + 1):
            raise InputError(
                f"DISCRETE_PARTS skips sizes, which has no counterpart. Set it to {high - low + 1}."
            )
        if list(mixture.weights) == ["point"] and 0 <= (point := mixture.parameters["point"][0]) <= 1:
            return math.floor(mixture.scaled(point) + 0.5)
        if list(mixture.weights) == ["uniform"] and mixture.parameters["uniform"] == [0, 1]:
            return call("round", call("uniform", low, high))
        raise InputError("only one size, or an even draw from MIN to MAX, has a counterpart here.")


def _check_settings(elements: Iterable[Element], tags: Iterable[str]) -> None:
    """Refuse by name whatever has no counterpart, or is not known at all."""
    for element in elements:
        if element.tag not in tags:
            raise InputError(f"the element {quoted(element.tag)} has no counterpart here.")
        with located(element.tag):
            _check_attributes(element)


def _check_attributes(element: Element) -> None:
    for name, text in element.attrib.items():
        if name in _ONLY:
            only, meaning = _ONLY[name]
            if (text.lower() if isinstance(only, str) else number(element, name)) != only:
                raise InputError(
                    f"{name}={quoted(text)} asks for {meaning}, which has no counterpart here. "
                    f"Only {only if isinstance(only, str) else format(only, 'g')!r} can be run."
                )
        elif name not in _READ and name not in _WITHOUT_EFFECT and not name.startswith("STEPS_"):
            raise InputError(f"the setting {quoted(name)} has no counterpart here.")


def _child(parent: Element, path: str) -> Element:
    found = parent.findall(path)
    if len(found) != 1:
        raise InputError(f"{parent.tag} needs one {path}, but has {len(found)}. Save it again in Laputa 1.7.")
    return found[0]


def _flag(element: Element, name: str) -> bool:
    missing = "false" if name == "UPDATE_INQUIRY_TRUST" else "true"  # as Laputa has it
    if (text := element.get(name, missing).lower()) not in ("true", "false"):
        raise InputError(f"{name} must be true or false, but is {quoted(text)}.")
    return text == "true"


def _whole(element: Element, name: str) -> int:
    if not (value := number(element, name)).is_integer():
        raise InputError(f"{name} must be a whole number, but is {value:g}.")
    return int(value)
