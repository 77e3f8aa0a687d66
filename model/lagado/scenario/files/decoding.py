"""From the bytes of a file to what it holds: archives and text encodings."""

import gzip
import io
import zlib
from pathlib import PurePath

import charset_normalizer

from lagado.errors import InputError
from lagado.scenario.files.disk import read_within_limit

_OTHER_KINDS = {
    "is not read here. Save it as .xlsx or CSV": (".xls", ".xlsb", ".ods", ".numbers"),
    "is an archive. Unpack it first": (".zip", ".bz2", ".xz", ".tar", ".tgz"),
    "is in a format that is not read here. Export it as CSV, GraphML, GML, GEXF or Pajek": (
        *(".gephi", ".json", ".dot", ".gv", ".gdf", ".dl", ".vna", ".sif", ".tgf", ".lgl", ".adjlist"),
        *(".rds", ".rda", ".rdata", ".##h", ".##d", ".parquet"),
    ),
}


def is_workbook(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".xlsx", ".xlsm"))


def unpacked(name: str, data: bytes) -> bytes:
    ending = PurePath(name.lower().removesuffix(".gz")).suffix
    for fault, endings in _OTHER_KINDS.items():
        if ending in endings:
            raise InputError(f"a {ending} file {fault}.")
    if data.startswith(b"\x1f\x8b"):
        try:
            data = read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (OSError, EOFError, zlib.error):
            raise InputError("the archive is damaged or cut short. Download or pack it again.") from None
    return data


def text_of(data: bytes) -> str:
    # Left to choose by how the text looks, the library takes some names in UTF-8 for Windows-1252.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    text = str(min(readings, key=lambda reading: reading.encoding == "cp1252", default="\0"))
    if "\0" in text:
        raise InputError('it is not text in UTF-8, UTF-16 or Windows-1252. Save it as "CSV UTF-8".')
    return text.replace("\r\n", "\n").replace("\r", "\n")
