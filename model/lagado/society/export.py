"""A society as it is now, for Gephi, R or a spreadsheet. What is written reads back in as a `network`."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from xml.sax.saxutils import escape, quoteattr

from lagado.errors import InputError, located, quoted
from lagado.spreadsheet import csv_text

if TYPE_CHECKING:
    import pandas as pd

    from lagado.society.model import Society

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GRAPHML_TYPES = {"f": "double", "i": "long", "u": "long"}


def export(society: Society, path: str | os.PathLike[str]) -> list[Path]:
    """Write NAME.graphml; or the links to NAME.csv and the agents to NAME-agents.csv. Return the paths."""
    path = Path(path)
    with located(path):
        match path.suffix.lower():
            case ".graphml":
                texts = {path: graphml(society)}
            case ".csv":
                texts = {path: links_csv(society), path.with_stem(f"{path.stem}-agents"): agents_csv(society)}
            case _:
                raise InputError("end the name with .graphml or .csv.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            for target, text in texts.items():
                target.write_bytes(text.encode())
        except OSError as error:
            raise InputError(f"cannot write it: {error.strerror}.") from None
    return list(texts)


def agents_csv(society: Society) -> str:
    return csv_text(society.agent_table())


def links_csv(society: Society) -> str:
    return csv_text(society.link_table())


def graphml(society: Society) -> str:
    """Built from the tables' columns, which is many times faster than by way of a networkx graph."""
    agents, links = society.agent_table(), society.link_table()
    ids = {name: quoteattr(str(name)) for name in agents.pop("name").tolist()}
    ends = zip(links.pop("source").tolist(), links.pop("target").tolist(), strict=True)
    text = "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
            *_declarations("node", agents),
            *_declarations("edge", links),
            '<graph edgedefault="directed">',
            *_elements("node", [f"id={name}" for name in ids.values()], agents),
            *_elements(
                "edge", [f"source={ids[source]} target={ids[target]}" for source, target in ends], links
            ),
            "</graph>\n</graphml>\n",
        ]
    )
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"a name holds {quoted(found[0])}, which GraphML cannot. Export it as CSV.")
    return text


def _declarations(tag: str, table: pd.DataFrame) -> Iterator[str]:
    for key, dtype in table.dtypes.items():
        kind = _GRAPHML_TYPES.get(dtype.kind, "string")
        yield f'<key id="{tag}_{key}" for="{tag}" attr.name="{key}" attr.type="{kind}"/>'


def _elements(tag: str, attributes: list[str], table: pd.DataFrame) -> Iterator[str]:
    columns = [[_datum(f"{tag}_{key}", value) for value in table[key].tolist()] for key in table]
    for head, *data in zip(attributes, *columns, strict=True):
        yield f"<{tag} {head}>{''.join(data)}</{tag}>"


def _datum(key: str, value: float | str) -> str:
    if isinstance(value, str):
        return f'<data key="{key}">{escape(value)}</data>'
    return f'<data key="{key}">{value}</data>' if math.isfinite(value) else ""
