"""Settings as the text after the # of a link."""

import base64
import json
import zlib
from typing import Any

from lagado.dashboard import caps
from lagado.errors import InputError

DAMAGED = "it is cut short or damaged. Ask for it again."


def packed(state: dict[str, Any]) -> str:
    """Empty if the settings are too large for a link."""
    plain = json.dumps(state, separators=(",", ":")).encode()
    text = base64.urlsafe_b64encode(zlib.compress(plain)).decode().rstrip("=")
    return text if len(text) <= caps.LINK_CHARACTERS and len(plain) <= caps.UPLOAD_BYTES else ""


def unpacked(text: str) -> Any:
    try:
        data = base64.urlsafe_b64decode(text[: caps.LINK_CHARACTERS] + "==")
        stream = zlib.decompressobj()
        plain = stream.decompress(data, caps.UPLOAD_BYTES)
        if stream.eof:
            return json.loads(plain)
    except (ValueError, zlib.error, RecursionError):
        pass
    raise InputError(DAMAGED)
