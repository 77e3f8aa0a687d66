"""Between a society's keys and the text of its controls."""

from lagado.dashboard.fields import typed
from lagado.dashboard.runs import FIXED_NETWORK, Keys, without
from lagado.errors import InputError, quoted
from lagado.scenario import Scenario, to_toml
from lagado.scenario.files.toml import parse_keys
from lagado.scenario.roster import Roster

_TABLES = {"group": ("group",), "agent": ("agent", "link")}
_MOST_TABLES_SHOWN = 200


def edited(keys: Keys, key: str, text: str) -> Keys:
    """The keys, unchecked, after `text` is typed in one field."""
    if key == "network":
        return without(keys, *FIXED_NETWORK) | {key: text.strip()}
    if key not in _TABLES:
        return keys | {key: typed(text)}
    tables = parse_keys(text.encode(errors="replace"))
    for stray in tables.keys() - _TABLES[key]:
        raise InputError(f"{quoted(stray)} does not belong here. Start each table with [[{key}]].")
    if key == "group":
        return without(keys, key) | tables
    return without(keys, *FIXED_NETWORK, *(("agents", "network") if tables else ())) | tables


def text_of(keys: Keys, key: str) -> str:
    if key in _TABLES:
        return "" if _too_many(keys, key) else to_toml({name: keys.get(name, ()) for name in _TABLES[key]})
    if key == "agents" and "agent" in keys:
        return str(len(keys["agent"]))
    return str(keys.get(key, "forward" if key == "direction" else ""))


def _too_many(keys: Keys, key: str) -> bool:
    return sum(len(keys.get(name, ())) for name in _TABLES[key]) > _MOST_TABLES_SHOWN


def caveat(keys: Keys, scenario: Scenario, key: str) -> tuple[str, bool]:
    """Why a field may not do all that it seems to, and whether it is shut altogether."""
    roster = scenario.network if isinstance(scenario.network, Roster) else None
    if key == "direction":
        return "", roster is None
    if roster and key == "agents":
        return "The named agents set the number. Choose a network to draw new ones.", True
    if roster and key == "network":
        return "Named agents and links are in use. Choosing a network replaces them.", False
    if key in _TABLES:
        return (
            ("There are too many to edit here. Download the scenario.", True)
            if _too_many(keys, key)
            else ("", False)
        )
    own = roster and (key in roster.agent_columns or key in roster.link_columns)
    if own or any(key in group.model_fields_set for group in scenario.group):
        return "Some agents or links have a value of their own, which this leaves alone.", False
    return "", False
