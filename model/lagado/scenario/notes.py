"""What the user is told about how her files were read."""


class Notes(tuple[str, ...]):
    """Remarks that travel among a file's keys, under "notes". The type tells them from a key that was typed."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
