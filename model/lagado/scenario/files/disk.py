"""From a path to bytes, and from bytes to text, within the limit on size."""

import time
from functools import lru_cache
from pathlib import Path

from lagado.errors import InputError
from lagado.scenario import limits

_CLOCK_TICK = 2.0  # seconds; the coarsest that file systems use


def contents(path: Path) -> bytes:
    """A file's bytes, which are kept while it stays unchanged."""
    try:
        status = path.stat()
        _check_size(status.st_size)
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
        return checked(file.read(limits.FILE_BYTES + 1))


def checked(data: bytes) -> bytes:
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"it is larger than the limit of {limits.FILE_BYTES // 10**6} MB for a file.")


def text_of(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f'line {line} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel).') from None
    if "\0" in text:
        raise InputError("it is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
