"""Name agents by their labels, in formats that give each node both an id and a label."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from lagado.scenario.networks.cells import Cells, as_key
from lagado.scenario.networks.raw_network import RawNetwork

_NUMBERING = re.compile(r"(n\d+::)*n?-?\d+")  # yEd numbers a node in a box as n1::n0


def labelled(network: RawNetwork) -> RawNetwork:
    names, cells = by_label(network.names, network.agent_cells)
    return replace(network, names=names, agent_cells=cells)


def by_label(ids: Sequence[Hashable], cells: Cells) -> tuple[Sequence[Hashable], Cells]:
    """The names, and the other columns. Ids that only number the nodes give way to a `name` or `label`."""
    headings = [heading for key in ("name", "label") for heading in cells if as_key(heading) == key]
    if not headings or not all(_NUMBERING.fullmatch(str(node)) for node in ids):
        return ids, cells
    others = {heading: column for heading, column in cells.items() if heading != headings[0]}
    return distinct_names(ids, cells[headings[0]]), others


def distinct_names(ids: Sequence[object], labels: Sequence[object]) -> list[str]:
    """Each label; the id where there is none; and both where a label is shared."""
    names = [str(label or "").strip() or str(node) for node, label in zip(ids, labels, strict=True)]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({node})" for node, name in zip(ids, names, strict=True)]
