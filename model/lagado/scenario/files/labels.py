"""Name agents by their labels, in formats that give each node both an id and a label."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lagado.scenario.cells import as_key
from lagado.scenario.listing import Listing


def labelled(listing: Listing) -> Listing:
    """Ids that only number the nodes give way to a `name` or `label` attribute."""
    columns = {as_key(heading): cells for heading, cells in listing.agent_cells.items()}
    labels = columns.get("name") or columns.get("label")
    if labels is None or not all(re.fullmatch(r"n?-?\d+", str(node)) for node in listing.names):
        return listing
    return replace(listing, names=distinct_names(listing.names, labels))


def distinct_names(ids: Sequence[object], labels: Sequence[object]) -> list[str]:
    """Each label; the id where there is none; and both where a label is shared."""
    names = [str(label or "").strip() or str(node) for node, label in zip(ids, labels, strict=True)]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({node})" for node, name in zip(ids, names, strict=True)]
