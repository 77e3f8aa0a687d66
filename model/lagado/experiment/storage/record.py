"""experiment.json: all that is needed to run an experiment again, and to know it from any other."""

import json
from pathlib import Path
from typing import Any

from lagado.errors import InputError, quoted
from lagado.experiment.storage import format_1, format_2

NAME = "experiment.json"
FORMAT = 3
_FORMATS = (1, 2, FORMAT)
Record = dict[str, Any]
_FIELDS = {
    **dict.fromkeys(("format", "first_format", "seed"), int),
    **dict.fromkeys(("versions", "agent_code", "network_code", "measures", "scenario"), dict),
    **dict.fromkeys(("record", "standard_measures", "notes", "axes", "cells"), list),
}


def read_record(folder: Path) -> Record:
    try:
        record = json.loads((folder / NAME).read_bytes())
        found = record["format"]
        record = format_1.migrated(record) if found == 1 else record
        record = format_2.migrated(record) if found in (1, 2) else record
        whole = found not in _FORMATS or all(isinstance(record[key], kind) for key, kind in _FIELDS.items())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder}: it has no {NAME}. Give a folder that `lagado run --out` wrote."
        ) from None
    except (OSError, ValueError, LookupError, TypeError):
        whole = False
    if not whole:
        raise InputError(f"{folder}: its {NAME} is damaged, or is not Lagado's. Choose another folder.")
    if found not in _FORMATS:
        raise InputError(
            f"{folder}: it is in format {quoted(found)}, and this Lagado reads 1 to {FORMAT}. Upgrade Lagado."
        )
    return record


def cell_keys(record: Record, cell: int) -> dict[str, Any]:
    keys = record["scenario"] | record["cells"][cell]["keys"]
    return {key: value for key, value in keys.items() if value is not None}


def trials_asked(record: Record) -> list[int]:
    return [cell["keys"].get("trials", record["scenario"]["trials"]) for cell in record["cells"]]
