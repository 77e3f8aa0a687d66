"""From a path to bytes, within the limit on size."""

from io import BufferedIOBase
from pathlib import Path

from lagado.errors import InputError
from lagado.scenario import limits


def contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_within_limit(file)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None
    except ValueError:
        raise InputError("no file can have that name.") from None


def read_within_limit(file: BufferedIOBase) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    check_bytes(len(data))
    return data


def check_bytes(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"it is larger than the limit of {limits.FILE_BYTES // 10**6} MB for a file.")
