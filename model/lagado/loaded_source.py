"""A digest of the source from which the engine is compiled, while that is still the source that was loaded.

Python reads a file once, when it is first imported. So the files are noted before any of them is.
"""

import hashlib
import os
from functools import cache

# Every command pays for this, so it does without pathlib.
_FILES = sorted(
    os.path.join(folder, name)
    for part in ("engine", "society", "scenario")
    for folder, _, names in os.walk(os.path.join(os.path.dirname(__file__), part))
    for name in names
    if name.endswith((".py", ".json")) and not name.startswith(".")
)


def _stamps() -> list[int]:
    return [os.stat(file).st_mtime_ns for file in _FILES]


_AT_IMPORT = _stamps()


@cache
def _digest() -> str:
    digest = hashlib.sha256()
    for name in _FILES:
        with open(name, "rb") as file:
            digest.update(file.read())
    return digest.hexdigest()


def digest_of_loaded_source() -> str | None:
    """None once a file has been saved, as this process may then hold old code, new code or some of each."""
    try:
        digest = _digest()
        return digest if _stamps() == _AT_IMPORT else None
    except OSError:
        return None
