"""From a path to bytes, within the limit on size."""

import time
from functools import lru_cache
from io import BufferedIOBase
from pathlib import Path

from lagado.errors import InputError
from lagado.scenario import limits

_CLOCK_TICK = 2.0  # seconds; the coarsest that file systems use


def contents(path: Path) -> bytes:
    """A file's bytes, which are kept while it stays unchanged."""
    try:
        status = path.stat()
        check_bytes(status.st_size)
        # A file that was saved just now can be saved again with no change to its date.
        read = _read if time.time() - status.st_mtime > _CLOCK_TICK else _read.__wrapped__
        return read(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None
    except (UnicodeError, ValueError) as error:
        raise error if isinstance(error, InputError) else InputError("no file can have that name.") from None


@lru_cache(maxsize=8)
def _read(path: Path, version: tuple[int, ...]) -> bytes:
    with path.open("rb") as file:
        return read_within_limit(file)


def read_within_limit(file: BufferedIOBase) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    check_bytes(len(data))
    return data


def check_bytes(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"it is larger than the limit of {limits.FILE_BYTES // 10**6} MB for a file.")
