"""What the user is told about how her files were read, and how counts and values are worded."""

from dataclasses import dataclass


class Notes(tuple[str, ...]):
    """Remarks that travel among a file's keys, under "notes". The type tells them from a typed key."""


@dataclass(frozen=True)
class Reading:
    """Where a network came from, and what was done to it."""

    source: str
    direction: str
    remarks: tuple[str, ...] = ()

    def line(self, agents: int, links: int) -> str:
        counts = f"{counted(agents, 'agent')}, {counted(links, 'link')}, {self.direction}"
        return f"Read {self.source}: {'; '.join([counts, *self.remarks])}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def label_text(label: object, digits: int = 6) -> str:
    """A number that could have been typed is shown whole, since 0.500001 is not 0.5. Others are rounded."""
    if not isinstance(label, float):
        return str(label)
    typed = float(f"{label:.12g}") == float(f"{label:.10g}")
    return f"{label:.{max(digits, 10 * typed)}g}"


def listed(words: list[str], most: int = 5) -> str:
    """A few of the user's words, on one line."""
    shown = ", ".join(repr(word[:40]) for word in words[:most])
    return shown if len(words) <= most else f"{shown} and {len(words) - most:,} more"
