"""Where a seed comes from when the user gives none."""

import secrets


def fresh_seed() -> int:
    """Short enough to retype, and to survive a spreadsheet."""
    return secrets.randbelow(10**9)
