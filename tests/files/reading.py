"""Helpers for the tests of the readers."""

from pathlib import Path

import pytest

from lagado.scenario import keys_from_upload, make_scenario

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs sample files from outside the project")


def read(text, name="network.csv", **keys):
    return make_scenario(keys_from_upload(name, text.encode() if isinstance(text, str) else text) | keys)


def links(scenario):
    return {(link["source"], link["target"]) for link in scenario.to_keys().get("link", [])}


def pairs(text):
    """ "a>b c>d" as a set of links."""
    return {tuple(link.split(">")) for link in text.split()}


def values(scenario, kind, key):
    """Each agent's or link's own value of a key."""
    return {
        table["name"] if kind == "agent" else f"{table['source']}>{table['target']}": table[key]
        for table in scenario.to_keys()[kind]
        if key in table
    }
