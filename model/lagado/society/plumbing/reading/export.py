"""A society as it is now, for Gephi, R or a spreadsheet. What is written reads back in as a `network`."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from xml.sax.saxutils import escape, quoteattr

from lagado.arrays import Array
from lagado.errors import InputError, located, quoted
from lagado.scenario.networks.cells import is_export
from lagado.spreadsheet import csv_text

if TYPE_CHECKING:
    from lagado.society.plumbing.reading.tables import Snapshot

_GRAPHML_TYPES = {"f": "double", "i": "long"}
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
    """Written from the columns, which is many times faster than by way of networkx."""
    agents, links = society.agent_columns(), society.link_values()
    del agents["name"]
    ids = [quoteattr(str(name)) for name in society.names]
    ends = zip(*(end.tolist() for end in society.ends), strict=True)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *_declarations("node", agents),
        *_declarations("edge", links),
        '<graph edgedefault="directed">',
        *_elements("node", [f"id={name}" for name in ids], agents),
        *_elements("edge", [f"source={ids[source]} target={ids[target]}" for source, target in ends], links),
        "</graph>\n</graphml>\n",
    ]
    text = "\n".join(lines)
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"a name holds {quoted(found[0])}, which GraphML cannot. Export it as CSV.")
    return text


def _declarations(tag: str, columns: dict[str, Array]) -> Iterator[str]:
    for number, (name, values) in enumerate(columns.items()):
        kind = _GRAPHML_TYPES.get(values.dtype.kind, "string")
        yield f'<key id="{tag[0]}{number}" for="{tag}" attr.name={quoteattr(name)} attr.type="{kind}"/>'


def _elements(tag: str, heads: list[str], columns: dict[str, Array]) -> Iterator[str]:
    data = [_data(f"{tag[0]}{number}", values) for number, values in enumerate(columns.values())]
    return (f"<{tag} {head}>{''.join(row)}</{tag}>" for head, *row in zip(heads, *data, strict=True))


def _data(key: str, values: Array) -> list[str]:
    """Programs differ in how they spell NaN and infinity, so those are left out."""
    if values.dtype.kind not in _GRAPHML_TYPES:
        return [f'<data key="{key}">{escape(text)}</data>' for text in values]
    return [f'<data key="{key}">{each}</data>' if math.isfinite(each) else "" for each in values.tolist()]
