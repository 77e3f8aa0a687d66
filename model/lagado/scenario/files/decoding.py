"""From the bytes of a file to what it holds: archives, workbooks and text encodings."""

import csv
import gzip
import io
import zipfile
import zlib
from pathlib import PurePath

import charset_normalizer

from lagado.errors import InputError, quoted
from lagado.scenario.files.disk import check_bytes, read_within_limit

_OTHER_KINDS = {
    "is not read here. Save it as .xlsx or CSV": (".xls", ".xlsb", ".ods", ".numbers"),
    "is an archive. Unpack it first": (".zip", ".bz2", ".xz", ".tar", ".tgz"),
    "is in a format that is not read here. Export it as CSV, GraphML, GML, GEXF or Pajek": (
        *(".gephi", ".json", ".dot", ".gv", ".gdf", ".dl", ".vna", ".sif", ".tgf", ".lgl", ".adjlist"),
        *(".rds", ".rda", ".rdata", ".##h", ".##d", ".parquet"),
    ),
}


def unpacked(name: str, data: bytes) -> tuple[str, bytes]:
    """What to call the contents, and their bytes. A workbook gives its first sheet, separated by tabs."""
    ending = PurePath(name.lower().removesuffix(".gz")).suffix
    for fault, endings in _OTHER_KINDS.items():
        if ending in endings:
            raise InputError(f"a {ending} file {fault}.")
    if data.startswith(b"\x1f\x8b"):
        try:
            data = read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (OSError, EOFError, zlib.error):
            raise InputError("the archive is damaged or cut short. Download or pack it again.") from None
    return _first_sheet(name, data) if ending in (".xlsx", ".xlsm") else (name, data)


def _first_sheet(name: str, data: bytes) -> tuple[str, bytes]:
    import openpyxl

    text = io.StringIO()
    try:
        check_bytes(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book if sheet.sheet_state == "visible"]
        sheets[0].reset_dimensions()  # Some programs state a wrong size, which would cut the rows short.
        for row in sheets[0].values:
            csv.writer(text, delimiter="\t").writerow(row)
            check_bytes(text.tell())
    except InputError:
        raise
    except Exception:  # openpyxl has no one error for a damaged file.
        raise InputError("it cannot be opened as a workbook. Save it again, with no password.") from None
    which = f" (only {quoted(sheets[0].title)}, the first of {len(sheets)} sheets)" if sheets[1:] else ""
    return name + which, text.getvalue().encode()


def text_of(data: bytes) -> str:
    # Left to choose by how the text looks, the library takes some names in UTF-8 for Windows-1252.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    text = str(min(readings, key=lambda reading: reading.encoding == "cp1252", default="\0"))
    if "\0" in text:
        raise InputError('it is not text in UTF-8, UTF-16 or Windows-1252. Save it as "CSV UTF-8".')
    return text.replace("\r\n", "\n").replace("\r", "\n")
