"""The look of every matplotlib figure, and how one is saved."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from lagado.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")

_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.prop_cycle": cycler(color=COLOURS),
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "text.parse_math": False,  # A user's $ stays a $.
}


class NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png", dpi=100)
        return picture.getvalue()


def style() -> Any:
    """A context, or a decorator, in which to make a figure."""
    return mpl.rc_context(_STYLE)


def save(figure: Figure, folder: Path, name: str, formats: Iterable[str] = ("png",)) -> list[Path]:
    # brier[liars] becomes brier.liars. Other signs are spelled out, so that two names never share a file.
    stem = re.sub(r"[^\w\[-]", lambda sign: f"%{ord(sign[0]):02X}", name.replace("]", "", 1)).replace(
        "[", ".", 1
    )
    paths = [folder / f"{stem}.{ending}" for ending in formats]
    try:
        folder.mkdir(exist_ok=True)
        with style():
            for path in paths:
                figure.savefig(path)
    except OSError as error:
        raise InputError(f"{folder}: cannot write there: {error.strerror}.") from None
    return paths
