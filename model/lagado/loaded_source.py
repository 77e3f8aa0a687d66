"""A digest of the source from which the engine is compiled, while that is still the source that was loaded.

Python reads a file once, when it is first imported. So the files are noted before any of them is.
"""

import hashlib
from functools import cache
from pathlib import Path

_FOLDERS = ("engine", "society", "scenario")


def _stamps() -> dict[Path, int]:
    paths = (path for folder in _FOLDERS for path in (Path(__file__).parent / folder).rglob("[!.]*.py"))
    return {path: path.stat().st_mtime_ns for path in sorted(paths)}


_AT_IMPORT = _stamps()


@cache
def _digest() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _AT_IMPORT)).hexdigest()


def digest_of_loaded_source() -> str | None:
    """None once a file has been saved, as this process may then hold old code, new code or some of each."""
    try:
        digest = _digest()
        return digest if _stamps() == _AT_IMPORT else None
    except OSError:
        return None
