"""Charts that only Martins' reader has."""

import numpy as np

from lagado.dashboard.charts.palette import AGAINST, FOR, INK, Ramp
from lagado.dashboard.charts.svg import Axis, Drawing, Key, Plot, Size
from lagado.dashboard.runs import ReaderRun

_BETWEEN = Ramp(AGAINST, "#6f757c", FOR, shades=9).rgb
_DEPTHS = np.linspace(0, 1, 28)
# Each mix of the two theories' colours, at each depth from white.
_COLOURS = (1 - _DEPTHS[:, None, None] * (1 - _BETWEEN)).reshape(-1, 3)


def posterior(size: Size, run: ReaderRun, reader: int, step: int) -> Drawing:
    """Where one reader thinks that e and d lie. Articles leave a ridge for each theory, never a point."""
    belief = run.posterior(reader, step)
    legend = [Key("if A is true", FOR), Key("if B is true", AGAINST), Key("the ring is the truth", "")]
    plot = Plot(size, f"What reader {reader} believes about deception", legend)
    plot.axes(
        Axis.spanning("Share of articles that are deceptions, e", 0, 1, 4),
        Axis.spanning("Share of those for A, d", 0, 1, 4),
    )
    # A root of the mass shows the ridges' faint ends as well as the peak.
    depth = np.rint((belief.joint / belief.joint.max()) ** 0.35 * (len(_DEPTHS) - 1))
    mix = np.rint(belief.by_theory[0] / np.maximum(belief.joint, 1e-300) * (len(_BETWEEN) - 1))
    cells = (depth * len(_BETWEEN) + mix).T[::-1]
    width, height = plot.right - plot.left, plot.bottom - plot.top
    plot.picture(plot.left, plot.top, width, height, cells, _COLOURS)
    plot.box(plot.left, plot.top, width, height, "none", f'stroke="{INK}" stroke-opacity="0.2"')
    plot.ring(plot.x(run.model.true_deception), plot.y(run.model.true_slant), 6)
    return plot.drawing()
