"""A society as it is now, for Gephi, R or a spreadsheet. What is written reads back in as a `network`."""

from __future__ import annotations

import io
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import networkx as nx

from lagado.errors import InputError, located, quoted
from lagado.scenario.networks.cells import is_export
from lagado.spreadsheet import csv_text

if TYPE_CHECKING:
    from lagado.society.plumbing.tables import Snapshot

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def export(society: Snapshot, path: str | os.PathLike[str]) -> list[Path]:
    """Write NAME.graphml; or the links to NAME.csv and the agents to NAME-agents.csv. Return the paths."""
    path = Path(path)
    with located(path):
        try:
            match path.suffix.lower():
                case ".graphml":
                    texts = {path: graphml(society)}
                case ".csv":
                    texts = {path: links_csv(society), _agents_path(path): agents_csv(society)}
                case _:
                    raise InputError("end the name with .graphml or .csv.")
            path.parent.mkdir(parents=True, exist_ok=True)
            for target in reversed(texts):  # `_agents_path` counts on the links being written last.
                target.write_bytes(texts[target].encode())
        except OSError as error:
            raise InputError(f"cannot write it: {error.strerror}.") from None
    return list(texts)


def _agents_path(links: Path) -> Path:
    """The user did not name this file, so it may replace only the unedited half of an earlier export."""
    agents = links.with_stem(f"{links.stem}-agents")
    if agents.exists():
        with agents.open(errors="replace") as file:
            exported = is_export(file.readline().strip().split(","))
        if not (exported and links.exists() and agents.stat().st_mtime <= links.stat().st_mtime):
            raise InputError(
                f"the agents would replace {agents.name}. Choose another name, or remove that file."
            )
    return agents


def agents_csv(society: Snapshot) -> str:
    return csv_text(society.agent_table())


def links_csv(society: Snapshot) -> str:
    return csv_text(society.link_table())


def graphml(society: Snapshot) -> str:
    graph = nx.DiGraph()
    for agent in society.agent_table().to_dict("records"):
        graph.add_node(agent.pop("name"), **_writable(agent))
    for link in society.link_table().to_dict("records"):
        graph.add_edge(link.pop("source"), link.pop("target"), **_writable(link))
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file)
    text = file.getvalue().decode()
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"a name holds {quoted(found[0])}, which GraphML cannot. Export it as CSV.")
    return text


def _writable(row: dict[str, Any]) -> dict[str, Any]:
    """Programs differ in how they spell NaN and infinity, so those are left out."""
    return {key: value for key, value in row.items() if isinstance(value, str) or math.isfinite(value)}
