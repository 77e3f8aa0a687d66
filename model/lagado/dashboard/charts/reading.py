"""Charts that only Martins' reader has."""

import numpy as np
from scipy.special import logit

from lagado.dashboard.charts.palette import AGAINST, FOR, INK, Ramp
from lagado.dashboard.charts.scene import Scene
from lagado.dashboard.charts.svg import Axis, Drawing, Plot, Size, Swatch
from lagado.dashboard.runs.readers import ReaderRun

_SURE = 0.99
_BETWEEN = Ramp(AGAINST, "#6f757c", FOR, shades=9).rgb
_DEPTHS = np.linspace(0, 1, 28)
# Each mix of the two theories' colours, at each depth from white.
_COLOURS = (1 - _DEPTHS[:, None, None] * (1 - _BETWEEN)).reshape(-1, 3)


def posterior(size: Size, run: ReaderRun, reader: int, step: int) -> Drawing:
    """Where one reader thinks that e and d lie. Articles leave a ridge for each theory, never a point."""
    belief = run.posterior(reader, step)
    legend = [
        Swatch("if A is true", FOR),
        Swatch("if B is true", AGAINST),
        Swatch("ring: the truth", ""),
    ]
    plot = Plot(size, f"Reader {reader} on deception", legend)
    plot.axes(
        Axis.spanning("Share of deceptions, e", 0, 1, 4),
        Axis.spanning("Share for A, d", 0, 1, 4),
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


def sure(size: Size, scene: Scene) -> Drawing:
    """How many have come to be sure. As in Martins' Figure 4, a reader counts from when she first is."""
    past = scene.run.log_odds[: scene.step + 1]
    is_sure = np.abs(past) >= logit(_SURE) - 1e-9
    readers = np.flatnonzero(is_sure.any(axis=0))
    articles = is_sure.argmax(axis=0)[readers]
    of_a = past[articles, readers] > 0
    legend = [
        Swatch(f"{of_a.sum()} of A", FOR),
        Swatch(f"{(~of_a).sum()} of B", AGAINST),
        Swatch(f"{past.shape[1] - len(readers)} undecided", ""),
        *([Swatch(f"median of the sure: {np.median(articles):,.0f} articles", "")] if len(readers) else []),
    ]
    plot = Plot(size, f"Readers who have become {_SURE:.0%} sure", legend)
    scene.time_axes(plot, Axis.spanning("Readers", 0, past.shape[1], 4, whole=True))
    for which, colour in ((~of_a, AGAINST), (of_a, FOR)):
        totals = np.bincount(articles[which], minlength=len(past)).cumsum()
        plot.curve(plot.x(np.arange(len(past))), plot.y(totals), colour)
        plot.dot(plot.x(scene.step), plot.y(totals[-1]), 4, colour)
    return plot.drawing()
