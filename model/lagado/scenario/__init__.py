"""Scenarios: keys, distributions, networks and files. All validation is here."""

from lagado.scenario.loading import load_scenario, make_scenario, read_keys
from lagado.scenario.schema import Scenario

__all__ = ["Scenario", "load_scenario", "make_scenario", "read_keys"]
