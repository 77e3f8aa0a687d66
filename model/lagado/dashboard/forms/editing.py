"""Between a society's keys and the text of its controls."""

from typing import Any

from lagado.dashboard import caps
from lagado.dashboard.forms import groups
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.keys import FIXED_NETWORK, Keys, without
from lagado.dashboard.runs.society import SocietyRun
from lagado.errors import InputError, quoted
from lagado.scenario import Scenario, make_scenario, to_toml
from lagado.scenario.checking.effects import refuse_inert, why_inert
from lagado.scenario.classes import parameters_of
from lagado.scenario.files.toml import parse_keys
from lagado.scenario.schema import OPTIONAL_KEYS

_TABLES = {"group": ("group",), "event": ("event",), "agent": ("agent", "link")}
_MOST_TABLES_SHOWN = 200
_UNWRITTEN = OPTIONAL_KEYS | {"direction": "forward"}  # defaults that a scenario's keys leave out


def edited(keys: Keys, control: Control, text: str) -> Keys:
    """The keys after `text` is typed in one control."""
    key, before = control.key, keys
    if key.startswith("group."):
        keys = groups.edited(keys, control, text)
    elif key in _TABLES:
        keys = _with_tables(keys, key, text)
    elif key == "network":
        keys = without_fixed_network(keys) | {key: control.read(text)}
    else:
        keys = with_value(keys, key, control.read(text))
    if key == "trials":
        caps.require_at_most(keys[key], caps.TRIALS, "trials")
    if key.endswith("agent_class"):
        keys = without_idle_parameters(keys)
    require_effect(keys, key)
    if key == "group":
        _require_effect_in_groups(keys, before)
    return keys


def with_value(keys: Keys, key: str, value: Any) -> Keys:
    """`key` may be that of a table, as in "event.0.step"."""
    if "." not in key:
        return keys | {key: value}
    kind, number, name = key.split(".")
    tables = [table | {name: value} if at == int(number) else table for at, table in enumerate(keys[kind])]
    return keys | {kind: tables}


def _with_tables(keys: Keys, key: str, text: str) -> Keys:
    tables = parse_keys(text.encode(errors="replace"))
    for stray in tables.keys() - _TABLES[key]:
        raise InputError(f"{quoted(stray)} does not belong here. Start each table with [[{key}]].")
    for name, value in tables.items():
        if not isinstance(value, list):
            raise InputError(f"start each table with [[{name}]], in double brackets.")
    if key != "agent":
        return without(keys, key) | tables
    return (
        without(keys, "agents", "network", *_TABLES[key]) | tables if tables else without_fixed_network(keys)
    )


def without_fixed_network(keys: Keys) -> Keys:
    """With as many agents as it had, and groups of the same sizes."""
    size = {"agents": len(keys["agent"])} if "agent" in keys else {}
    return without(groups.counted_instead_of_named(keys), *FIXED_NETWORK) | size


def without_idle_parameters(keys: Keys) -> Keys:
    """Choosing another class takes the old one's parameters with it."""
    scenario = make_scenario(keys, None, {})
    kept = scenario.to_keys()
    return {
        key: kept[key] if key == "group" else value
        for key, value in keys.items()
        if key in kept or key in ("trial", "direction")
    }


def text_of(run: SocietyRun, key: str) -> str:
    keys = run.keys
    if key.startswith("group."):
        return groups.text_of(keys, key)
    if key in _TABLES:
        return "" if _too_many(keys, key) else to_toml({name: keys.get(name, ()) for name in _TABLES[key]})
    if key == "agents" and "agent" in keys:
        return str(len(keys["agent"]))
    declared = [each for cls in run.scenario.agent_classes if (each := parameters_of(cls).get(key))]
    return str(keys.get(key, declared[0].default.as_typed if declared else _UNWRITTEN.get(key, "")))


def _too_many(keys: Keys, key: str) -> bool:
    return sum(len(keys.get(name, ())) for name in _TABLES[key]) > _MOST_TABLES_SHOWN


def _why_inert(scenario: Scenario, key: str) -> str | None:
    if not key.startswith("group."):
        return why_inert(scenario, key)
    _, number, name = key.split(".")
    group = scenario.group[int(number)]
    return why_inert(scenario, name, int(number)) if name in group.to_keys() else None


def require_effect(keys: Keys, key: str) -> None:
    """Refuse keys in which the value of this control would do nothing."""
    caps.check_counts(keys)
    scenario = make_scenario(keys)
    if key == "event":
        refuse_inert([scenario], {})
    elif not _at_rest(keys, key) and (fault := _why_inert(scenario, key)):
        raise InputError(fault)


def _require_effect_in_groups(keys: Keys, before: Keys) -> None:
    """A value that is new in the Groups box must pass the same check as in the form."""
    scenario, old = make_scenario(keys), [item for group in before.get("group", ()) for item in group.items()]
    for at, group in enumerate(scenario.group):
        for name, value in group.to_keys().items():
            if (name, value) not in old and (fault := why_inert(scenario, name, at)):
                raise InputError(f"group {at + 1}: {name}: {fault}")


def _at_rest(keys: Keys, key: str) -> bool:
    """Whether a control is at the default that asks for nothing."""
    return key in _UNWRITTEN and keys.get(key, _UNWRITTEN[key]) == _UNWRITTEN[key]


def caveat(keys: Keys, scenario: Scenario, key: str) -> tuple[str, bool]:
    """Why a control may not do all that it seems to, and whether it is shut altogether."""
    roster = scenario.roster
    if key == "direction":
        return "", roster is None
    if roster and key == "agents":
        return "The named agents set the number. Choose a network to draw new ones.", True
    if roster and key == "network":
        return "Named agents and links are in use. Choosing a network replaces them.", False
    if key in _TABLES:
        shut = _too_many(keys, key)
        return "There are too many to edit here. Download the scenario." if shut else "", shut
    if not _at_rest(keys, key) and (fault := _why_inert(scenario, key)):
        return fault[0].upper() + fault[1:], False
    own = roster and (key in roster.agent_columns or key in roster.link_columns)
    if own or any(key in group.model_fields_set for group in scenario.group):
        return "Some agents or links have a value of their own, which this leaves alone.", False
    return "", False
