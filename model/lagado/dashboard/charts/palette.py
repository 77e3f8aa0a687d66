"""Orange and blue mean credence, and purple and green trust. Colour-blind viewers can tell each pair."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from lagado.arrays import Array
from lagado.figures import COLOURS

FOR, AGAINST = COLOURS[:2]
TRUSTED, DISTRUSTED = "#1b7837", "#762a83"
EVENT, EVENT_TEXT = "#d99a1c", "#7a5200"
GROUP_COLOURS = ("#c2187a", "#00897b", "#7a5c00", "#5c4bd1")
INK, MUTED, NEUTRAL, GRID = "#1d2733", "#566270", "#a9b0b8", "#e7eaee"


class Ramp:
    """Colours for the values from 0 to 1. There is an odd number, so that 0.5 has its own."""

    def __init__(self, *colours: str, shades: int = 41) -> None:
        self.rgb = LinearSegmentedColormap.from_list("", colours, shades)(np.arange(shades))[:, :3]
        self.shades = [to_hex(colour) for colour in self.rgb]

    def indices(self, values: Array) -> Array:
        return np.rint(np.asarray(values) * (len(self.shades) - 1)).astype(np.uint8)

    def __call__(self, values: Array) -> list[str]:
        return [self.shades[index] for index in self.indices(values).tolist()]


CREDENCE = Ramp(AGAINST, "#bfc3c8", FOR)
# Steep in the middle, since a trust of 0.4 or 0.6 already decides which way a report counts.
TRUST = Ramp(
    "#4d1259",
    "#5f1d6c",
    DISTRUSTED,
    "#8b4597",
    "#9f66ab",
    "#dcdde0",
    "#5aa56d",
    "#349050",
    TRUSTED,
    "#12642c",
    "#0b5022",
)
