"""One tab's hold on a room, and the copy of it that the browser keeps for a reload or a restart."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, validate_call

from lagado.dashboard import caps, permalinks
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rooms import rooms
from lagado.dashboard.classroom.rules import Rules
from lagado.dashboard.classroom.transcript import Transcript
from lagado.errors import InputError, located

PageUrl = Annotated[
    str, Field(pattern=r"^https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(/[!-~]*)?$", max_length=500)
]


class _Copy(BaseModel):
    """It has the room's key, so it is in no link."""

    rules: Rules
    url: str
    transcript: Transcript | None


class CopyUpdate(NamedTuple):
    version: str
    text: str | None = None  # None if the browser's copy is to stay
    ask_again: bool = False  # Phones and the timer change an open room, whichever view the teacher is in.


class Host:
    def __init__(self) -> None:
        self.room: Room | None = None
        self.next_rules = Rules()  # for a room that is yet to be opened
        self.page_url = ""  # at which the teacher found the server
        self.chosen_url = ""  # of those at which phones may find it
        self._refusal = ("", "")  # the version that it was about, and its text

    @property
    def rules(self) -> Rules:
        return self.room.transcript.rules if self.room else self.next_rules

    @property
    def refusal(self) -> str:
        """It stands until something changes. A notice would outlast its cause, such as too few players."""
        version, text = self._refusal
        return text if version == self._version() else ""

    @contextmanager
    def refusing(self) -> Iterator[None]:
        self._refusal = ("", "")
        try:
            yield
        except InputError as error:
            self._refusal = (self._version(), str(error))

    @validate_call
    def arrive(self, page_url: PageUrl, copy: str) -> CopyUpdate:
        """The page has been loaded, in any view."""
        self.page_url = page_url
        with self.refusing(), located("The room cannot be reopened"):
            if copy and rooms.address:
                kept = permalinks.unpacked(_Copy, copy, caps.SAVED_BYTES)
                self.next_rules, self.chosen_url = kept.rules, kept.url
                self.room = rooms.reopen(kept.transcript) if kept.transcript else None
        # The copy of a room that was refused stays, for another try.
        return self.update_copy("") if self.room else CopyUpdate(self._version())

    def update_copy(self, its_version: str) -> CopyUpdate:
        if (room := self.room) is None:
            return self._update(its_version, None)
        with room.lock:
            room.attended_at = time.monotonic()
            return self._update(its_version, room.transcript)

    def _update(self, its_version: str, transcript: Transcript | None) -> CopyUpdate:
        version, text = self._version(), None
        if version != its_version:
            copy = _Copy(rules=self.next_rules, url=self.chosen_url, transcript=transcript)
            text = permalinks.packed(copy.model_dump(mode="json"))
        return CopyUpdate(version, text, ask_again=transcript is not None and not transcript.closed)

    def _version(self) -> str:
        return repr((self.next_rules, self.chosen_url, self.room and (self.room.code, self.room.version)))
