"""Settings as text: after the # of a link, and in the copy that a tab keeps for a reload."""

import base64
import json
import zlib
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from lagado.errors import InputError

Coordinate = Annotated[float, Field(ge=-1, le=1)]
Places = dict[str, tuple[Coordinate, Coordinate]]  # by name, with y downwards
Packable = TypeVar("Packable", bound=BaseModel)


class Setup(BaseModel):
    """All that the user has set in one workspace. The readers use only the first three."""

    keys: dict[str, Any]
    lesson: str | None = None
    log: bool = False
    changes: dict[str, Any] = {}  # that make side B of side A; None removes a key
    on_b: bool = False
    sweep: tuple[str, str] | None = None  # the key, and its values as typed
    choices: dict[str, str] = {}  # in the charts' menus
    places: Places = {}  # of the agents in a drawing


class Permalink(Setup):
    view: str


class Saved(BaseModel):
    view: str
    society: Setup
    readers: Setup | None


def packed(state: dict[str, Any]) -> str:
    plain = json.dumps(state, separators=(",", ":")).encode()
    return base64.urlsafe_b64encode(zlib.compress(plain)).decode().rstrip("=")


def unpacked(kind: type[Packable], text: str, most_bytes: int) -> Packable:
    try:
        stream = zlib.decompressobj()
        plain = stream.decompress(base64.urlsafe_b64decode(text + "=="), most_bytes)
        if stream.eof:
            return kind.model_validate(json.loads(plain))
    except (ValueError, ValidationError, zlib.error, RecursionError):
        pass
    raise InputError("it is cut short or damaged. Ask for it again.")
