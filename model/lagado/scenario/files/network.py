"""Tell a network file's format from what is in it, and read it."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import PurePath

from lagado.errors import InputError
from lagado.scenario.files.disk import text_of
from lagado.scenario.files.gml import read_gml
from lagado.scenario.files.pajek import read_pajek
from lagado.scenario.files.xml_graphs import read_xml_graph
from lagado.scenario.listing import Listing
from lagado.scenario.roster import Roster

_OTHER_KINDS = {
    "is a workbook. Save the sheet as CSV": (".xlsx", ".xls", ".xlsm", ".ods", ".numbers"),
    "is an archive. Unpack it first": (".zip", ".gz", ".bz2", ".xz", ".tar", ".tgz"),
    "is in a format that is not read here. Export it as CSV, GraphML, GML, GEXF or Pajek": (
        *(".gephi", ".json", ".dot", ".gv", ".gdf", ".dl", ".vna", ".sif", ".tgf", ".lgl", ".adjlist"),
        *(".rds", ".rda", ".rdata", ".##h", ".##d", ".parquet"),
    ),
}
_PAJEK = re.compile(r"^[ \t]*\*(vertices|network)\b", re.IGNORECASE | re.MULTILINE)
_GML = re.compile(r"^[ \t]*graph\s*\[", re.IGNORECASE | re.MULTILINE)
_UCINET = re.compile(r"\s*dl[\s,]+(n[rcm]?\s*=|n\s+\d|format)", re.IGNORECASE)


@lru_cache(maxsize=8)  # the cells of a sweep share one reading
def read_network(name: str, data: bytes) -> Roster:
    check_kind(name)
    with _collector_paused():
        return _listing(data).to_roster(name)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large file makes millions of objects and no cycles, and looking for them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def check_kind(name: str) -> None:
    for fault, endings in _OTHER_KINDS.items():
        if (ending := PurePath(name).suffix.lower()) in endings:
            raise InputError(f"a {ending} file {fault}.")


def _listing(data: bytes) -> Listing:
    if re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|graphml|gexf)", data):
        return read_xml_graph(data)
    text = text_of(data)
    if _PAJEK.search(text, endpos=100_000):
        return read_pajek(text)
    if _GML.search(text, endpos=100_000):
        return read_gml(text)
    if _UCINET.match(text):
        raise InputError("UCINET's DL format is not read here. Export it as Pajek, or as a matrix in CSV.")
    from lagado.scenario.files.tables import read_table  # only tables need pandas

    return read_table(text)
