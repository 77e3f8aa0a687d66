"""Tell a network file's format from what is in it, and read it."""

import re
from functools import lru_cache

from lagado.errors import InputError
from lagado.memory import garbage_collector_paused
from lagado.scenario.files.decoding import is_workbook, text_of, unpacked
from lagado.scenario.files.gml import read_gml
from lagado.scenario.files.pajek import read_pajek
from lagado.scenario.files.tables.columns import UNSAID, ColumnChoice, UnclearColumns
from lagado.scenario.files.xml_graphs import read_xml_graph
from lagado.scenario.networks.cells import agent_keys, is_export
from lagado.scenario.networks.raw_network import RawNetwork
from lagado.scenario.networks.roster import Roster

_XML = re.compile(rb"[\xef\xbb\xbf\xff\xfe]*\s*<(\?xml|!|graphml|gexf)")  # after any byte-order mark
_PAJEK = re.compile(r"^[ \t]*\*(vertices|network)\b", re.IGNORECASE | re.MULTILINE)
_GML = re.compile(r"^[ \t]*graph\s*\[", re.IGNORECASE | re.MULTILINE)
_UCINET = re.compile(r"\s*dl[\s,]+(n[rcm]?\s*=|n\s+\d|format)", re.IGNORECASE)


def read_network(name: str, data: bytes, columns: ColumnChoice = UNSAID) -> Roster:
    return _read(name, data, columns, tuple(agent_keys()))


@lru_cache(maxsize=8)  # The cells of a sweep share one reading, until a class declares more keys.
def _read(name: str, data: bytes, columns: ColumnChoice, keys: tuple[str, ...]) -> Roster:
    with garbage_collector_paused():
        name, network = _network(name, unpacked(name, data), columns)
        roster = network.to_roster(name)
    if not len(roster.speakers) and not is_export([*network.agent_cells, *network.link_cells]):
        raise UnclearColumns(
            f"read as {network.form}, it gives no links.", "A table of agents goes in agent_table."
        )
    return roster


def _network(name: str, data: bytes, columns: ColumnChoice) -> tuple[str, RawNetwork]:
    if columns.sheet is not None and not is_workbook(name):
        raise InputError("it is not a workbook, so it has no sheets. Remove sheet from columns.")
    if is_workbook(name):
        from lagado.scenario.files.tables.links import read_workbook  # only tables need pandas

        return read_workbook(name, data, columns)
    if isinstance(network := graph_or_text(data), str):
        from lagado.scenario.files.tables.links import read_table

        return name, read_table(network, columns)
    if columns != UNSAID:
        raise InputError(f"it is {network.form}, not a table, so columns has no effect. Remove that key.")
    return name, network


def graph_or_text(data: bytes) -> RawNetwork | str:
    """The network in a file of a graph format, or else the text of a table."""
    if _XML.match(data[:1000].replace(b"\0", b"")):
        return read_xml_graph(data)
    if _PAJEK.search(text := text_of(data), endpos=100_000):
        return read_pajek(text)
    if _GML.search(text, endpos=100_000):
        return read_gml(text)
    if _UCINET.match(text):
        raise InputError("UCINET's DL format is not read here. Export it as Pajek, or as a matrix in CSV.")
    return text
