"""GML. networkx's reader refuses repeated edges, accents and numbers such as 1e-05, which real files have."""

import html
import re
from typing import Any

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.files.labels import labelled
from lagado.scenario.networks.raw_network import RawNetwork

# A key with its value or opening bracket; a closing bracket; a comment; or anything else, which is a fault.
_ITEM = re.compile(r'\s*+(?:([A-Za-z_][\w.]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]++)|(\])|#.*|(\S+)|\Z)')
_NO = ("0", "false")
_ENTITY = re.compile(r"&#?\w{1,8};")


def read_gml(text: str) -> RawNetwork:
    graphs = _parse(text).get("graph", [])
    if len(graphs) != 1:
        raise InputError(f"it holds {len(graphs)} graphs. Save the one that you want in a file of its own.")
    graph = graphs[0]
    usual = graph.get("directed", "0")
    # yEd draws a box round a group as a node.
    nodes = [(node.pop("id", None), node) for node in graph.get("node", []) if node.get("isgroup") != "1"]
    edges = [
        (edge.pop("source", None), edge.pop("target", None), edge.pop("directed", usual).lower() in _NO, edge)
        for edge in graph.get("edge", [])
    ]
    return labelled(RawNetwork.from_records("GML", nodes, edges))


def _parse(text: str) -> dict[str, Any]:
    """Values as text, and the graphs, nodes and edges as lists. Other blocks are left out."""
    blocks: list[dict[str, Any]] = [{}]
    for item in _ITEM.finditer(text):
        key, value, closing, fault = item.groups()
        if key:
            key = key.lower()
            is_listed = key in ("graph", "node", "edge")
            if value == "[":
                blocks.append({})
                if is_listed:
                    blocks[-2].setdefault(key, []).append(blocks[-1])
                if len(blocks) > limits.FILE_DEPTH:
                    raise InputError(limits.TOO_DEEP)
            elif not is_listed:
                blocks[-1][key] = _unquoted(value) if value[0] == '"' else value
        elif closing and len(blocks) > 1:
            blocks.pop()
        elif closing or fault:
            line = text.count("\n", 0, item.end()) + 1
            raise InputError(
                f"line {line}: expected a GML key and its value, not {quoted(closing or fault)}."
            )
    if len(blocks) > 1:
        raise InputError("it ends before its last ] and may be cut short. Save or export it again.")
    return blocks[0]


def _unquoted(value: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value[1:-1])
