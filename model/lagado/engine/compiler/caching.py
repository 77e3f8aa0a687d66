"""Compiled kernels on disk. An entry that cannot be read or written is a miss.

numba chooses the folder. Its own index is not used: that notices an edit only in a function's own file, and
processes that write to it at once can give each other's machine code the same name.
"""

import hashlib
import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from numba.core import caching, serialize
from numba.core.registry import cpu_target

from lagado.loaded_source import digest_of_loaded_source

_NO_FOLDER = "To keep the result, set NUMBA_CACHE_DIR to a writable folder."
_EDITED = "Lagado's source has changed since it was imported. To use the new code, restart Python."


class Entry:
    """The file for one kernel, as compiled from this source for this processor."""

    def __init__(self, function: Any, signature: Any) -> None:
        self._path: Path | None = None
        self.advice = _EDITED  # for whoever has to wait for the compiler
        if (digest := digest_of_loaded_source()) is None:
            return
        try:
            self._format: Any = caching.CompileResultCacheImpl(function)
        except RuntimeError:
            self.advice = _NO_FOLDER
            return
        processor = cpu_target.target_context.codegen().magic_tuple()  # its system, name and features
        compiler = numba.__version__, vars(numba.config)["BOUNDSCHECK"]
        key = hashlib.sha256(str((digest, signature, processor, compiler)).encode()).hexdigest()
        self._path = Path(
            self._format.locator.get_cache_path(), f"{self._format.filename_base}.{key[:16]}.nbc"
        )
        self.advice = "Each part is compiled only once."

    def load(self) -> Any:
        try:
            stored = self._path and zlib.decompress(self._path.read_bytes())
        except (OSError, zlib.error):
            return None
        cpu_target.target_context.refresh()
        return stored and self._format.rebuild(cpu_target.target_context, pickle.loads(stored))

    def save(self, result: Any) -> None:
        if self._path and self._format.check_cachable(result):
            draft = self._path.with_suffix(f".{uuid4().hex[:16]}")
            with suppress(OSError):
                try:
                    # Level 0 adds only a checksum: damaged machine code would crash Python.
                    draft.write_bytes(zlib.compress(serialize.dumps(self._format.reduce(result)), 0))
                    draft.replace(self._path)
                finally:
                    draft.unlink(missing_ok=True)
