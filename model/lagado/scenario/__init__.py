"""Scenarios: keys, distributions, networks and files. All validation is here."""

from lagado.scenario.loading import for_trial, keys_from_upload, load_scenario, make_scenario, read_keys
from lagado.scenario.schema import Scenario
from lagado.scenario.writing import to_toml

__all__ = [
    "Scenario",
    "for_trial",
    "keys_from_upload",
    "load_scenario",
    "make_scenario",
    "read_keys",
    "to_toml",
]
