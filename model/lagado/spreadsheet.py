"""CSV in which users' text stays text: a spreadsheet runs a cell such as =1+1 as a formula."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Apostrophes that are already there get one more, so that `unguarded` can undo the guard exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_LIKE_A_COMMENT = re.compile(r"^ *[#%][^,\n]*", re.MULTILINE)
_NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def csv_text(frame: pd.DataFrame) -> str:
    """The frame without its index, with an apostrophe before any cell or header that starts a formula."""
    safe = frame.rename(columns=_guarded)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OSU":
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(_guarded))
    # The csv module quotes only the line breaks that are in its terminator, so that must hold both.
    parts = safe.to_csv(index=False, lineterminator="\r\n").split('"')
    parts[::2] = [_LIKE_A_COMMENT.sub(r'"\g<0>"', unquoted.replace("\r\n", "\n")) for unquoted in parts[::2]]
    return '"'.join(parts)


def unguarded(text: str) -> str:
    """A cell as it was before `csv_text` wrote it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _guarded(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
