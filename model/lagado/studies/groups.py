"""The five groups of Pallavicini et al., by name, as distributions of starting belief."""

from pathlib import Path

from lagado.scenario import read_keys

STUDY_FILE = Path(__file__).with_name("pallavicini.toml")

_table = read_keys(STUDY_FILE)["sweep"]["group"]
GROUPS: dict[str, str] = dict(zip(_table["name"], _table["starting_belief"], strict=True))
