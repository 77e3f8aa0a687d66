"""Pajek. networkx's reader misreads lists, and files that have both arcs and edges."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from lagado.errors import InputError, quoted
from lagado.scenario.files.labels import labelled
from lagado.scenario.networks.cells import agent_keys, number_in
from lagado.scenario.networks.raw_network import Edge, RawNetwork, check_size

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_OF_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OF_OTHER_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def read_pajek(text: str) -> RawNetwork:
    nodes: dict[str, dict[str, str]] = {}
    edges: list[Edge] = []
    lines: list[int] = []
    matrices: list[list[str]] = []
    relations: set[str] = set()
    section, first_kind, keys = "", 0, agent_keys()
    for line, words in _lines(text):
        if words[0].startswith("*"):
            heading = words[0].lower().partition(":")[0]
            if heading == "*vertices" and section in _OF_OTHER_DATA:
                continue
            section = heading
            if section == "*vertices":
                if nodes:
                    raise InputError(f"line {line}: a second network starts. Save each in a file of its own.")
                nodes = {str(number + 1): {} for number in range(_count(line, words))}
                first_kind = _count(line, words[1:]) if "".join(words[2:3]).isdecimal() else 0
                if first_kind > len(nodes):
                    raise InputError(f"line {line}: count all the vertices first, then the first kind.")
            elif section not in ("*network", *_OF_LINKS, *_OF_OTHER_DATA):
                raise InputError(
                    f"line {line}: Pajek's {quoted(words[0])} is not read here. Remove that part."
                )
            if section == "*matrix":
                matrices.append([])
            relations.update(word for word in words[1:2] if word.startswith(":"))
        elif section == "*vertices":
            node = words[0].lstrip("0")
            if nodes.get(node) != {}:
                raise InputError(f"line {line}: expected a new vertex number from 1 to {len(nodes):,}.")
            nodes[node] = {"label": "".join(words[1:2]), **_keys_among(words[2:], keys)}
        elif section == "*matrix":
            matrices[-1] += words
        elif section in _OF_LINKS:
            if words[0].endswith(":"):
                relations.add(words.pop(0))
            if len(words) < (1 if section.endswith("list") else 2):
                raise InputError(f"line {line}: expected the numbers of two vertices.")
            attributes = _keys_among(words[2:], keys) if len(words) > 3 else {}
            if section.endswith("list"):
                targets = words[1:]
            else:
                targets = words[1:2]
                if len(words) > 2 and number_in(words[2]) is not None:
                    attributes["weight"] = words[2]
            for target in targets:
                edges.append((words[0].lstrip("0"), target.lstrip("0"), "edges" in section, attributes))
                lines.append(line)
    for matrix in matrices:
        edges += _matrix_edges(matrix, len(nodes), first_kind)
    network = RawNetwork.from_records(
        "Pajek", nodes.items(), edges, lambda row: f"line {lines[row]}" if row < len(lines) else "*Matrix"
    )
    if (count := max(len(relations), len(matrices))) > 1:
        network.remarks.append(f"took its {count} relations together")
    if first_kind:
        network.remarks.append(
            f"it is two-mode, with {first_kind:,} of the first kind, and both kinds are agents"
        )
    return labelled(network)


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for line, content in enumerate(text.split("\n"), 1):
        words = [a or b for a, b in _WORD.findall(content)] if '"' in content else content.split()
        if words and not words[0].startswith(("%", "#")):
            yield line, words


def _count(line: int, words: list[str]) -> int:
    if len(words) < 2 or not re.fullmatch(r"[0-9]{1,30}", words[1]):
        raise InputError(f"line {line}: give the number of vertices, as in *Vertices 15.")
    check_size(int(words[1]))
    return int(words[1])


def _keys_among(words: list[str], keys: Container[str]) -> dict[str, str]:
    return {key: value for key, value in pairwise(words) if key in keys}


def _matrix_edges(cells: list[str], size: int, first_kind: int) -> list[Edge]:
    """A two-mode matrix has a row for each vertex of the first kind, and a column for each of the rest."""
    height, width = first_kind or size, size - first_kind
    if len(cells) != height * width:
        raise InputError(f"*Matrix has {len(cells):,} numbers, but its vertices need {height * width:,}.")
    zeros = {cell for cell in set(cells) if number_in(cell) == 0}
    return [
        (str(index // width + 1), str(first_kind + index % width + 1), first_kind > 0, {"weight": cell})
        for index, cell in enumerate(cells)
        if cell not in zeros
    ]
