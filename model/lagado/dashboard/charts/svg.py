"""A small plotting kit. All text passes through `Plot.text` or `tip`, which escape it."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from typing import Any, TypedDict

import numpy as np
from matplotlib.ticker import MaxNLocator
from PIL import Image

from lagado.arrays import Array
from lagado.dashboard.charts.palette import EVENT, GRID, GROUP_COLOURS, INK, MUTED, NEUTRAL, Ramp

Size = tuple[int, int]
Ticks = Sequence[tuple[float, str]]

LARGEST = 4000  # pixels, either way
FONT = 14
LINE = 17  # from one baseline to the next
_DASHES = ' stroke-dasharray="5 3"'
_PAD, _GAP = 10, 12
_BUTTON, _MENU = 34, 78  # The page lays these over a chart's top right corner.
# The corners of each group's marker: a square, a triangle, a diamond and a triangle on its point.
_MARKERS = [
    np.exp(1j * np.pi * (2 * np.arange(corners) / corners + turn)) * stretch
    for corners, turn, stretch in ((4, 0.25, 1.3), (3, -0.5, 1.5), (4, 0, 1.35), (3, 0.5, 1.5))
]
NEWCOMER = -1  # In place of a group, it gives a star in the colour of events.
_STAR = np.exp(1j * np.pi * (np.arange(10) / 5 - 0.5)) * np.tile([1.9, 0.85], 5)


class Drawing(TypedDict):
    """SVG in layers: the heading, any axes, and the marks. The page rebuilds only those that change."""

    title: str
    size: Size
    layers: list[str]


Charts = dict[str, Callable[[Size], Drawing]]  # how to draw each, by its name


def text_width(*texts: str) -> float:
    """About how many pixels the widest of these takes."""
    return max(
        (sum(3.9 if c in " .,:'-ijlftrI" else 11.5 if c in "mwMW%" else 7.8 for c in t) for t in texts),
        default=0,
    )


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Ticks

    @classmethod
    def spanning(cls, label: str, low: float, high: float, count: int = 5, whole: bool = False) -> "Axis":
        high = high if high > low else low + 1
        ticks = [at for at in round_numbers(low, high, count, whole) if low - 1e-9 <= at <= high + 1e-9]
        return cls(label, low, high, [(at, f"{at + 0.0:,.10g}".replace("-", "−")) for at in ticks])

    @classmethod
    def covering(cls, label: str, low: float, high: float, count: int = 5, whole: bool = False) -> "Axis":
        """Widened to end on ticks."""
        ticks = round_numbers(low, high if high > low else low + 1, count, whole)
        return cls.spanning(label, ticks[0], ticks[-1], count, whole)

    def share(self, values: Any) -> Any:
        """How far along the axis. Anything beyond it, such as certainty in log-odds, is at its end."""
        return np.minimum(np.maximum((values - self.low) / (self.high - self.low), 0), 1)


@lru_cache(maxsize=4096)
def round_numbers(low: float, high: float, count: int, whole: bool) -> list[float]:
    steps = [1, 2, 5, 10] if whole else [1, 2, 2.5, 5, 10]
    return np.round(MaxNLocator(count, steps=steps, integer=whole).tick_values(low, high), 12).tolist()


@dataclass(frozen=True)
class Swatch:
    """An entry in a legend. For a ramp, `label` goes before it and `after` after it."""

    label: str
    look: str | Ramp
    after: str = ""
    dashed: bool = False
    group: int | None = None  # whose marker it shows

    @property
    def width(self) -> float:
        return text_width(self.label + self.after) + (
            40 if isinstance(self.look, Ramp) else 17 * bool(self.look)
        )


def group_colour(group: int) -> str:
    return EVENT if group == NEWCOMER else GROUP_COLOURS[group % len(GROUP_COLOURS)]


def group_colours(names: Sequence[str]) -> dict[str, str]:
    """The last name is for those who are in no group."""
    return {name: NEUTRAL if name == names[-1] else group_colour(at) for at, name in enumerate(names)}


def marker_points(group: int, x: float = 0, y: float = 0, radius: float = 10) -> str:
    corners = complex(x, y) + radius * (_STAR if group == NEWCOMER else _MARKERS[group % len(_MARKERS)])
    return points(corners.real, corners.imag)


def _thinned(ticks: Ticks, pixels: float, each: float) -> Ticks:
    """Every so many ticks, so that labels which need `each` pixels do not touch."""
    gaps = len(ticks) - 1
    strides = [n for n in range(1, gaps + 1) if gaps % n == 0 and pixels * n / gaps >= each]
    return ticks[:: strides[0] if strides else max(gaps, 1)]


def tip(text: str) -> str:
    return f"<title>{escape(text)}</title>"


def shortened(text: str, letters: int = 14) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def points(xs: Array, ys: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def _png(cells: Array, colours: Array) -> str:
    image, file = Image.fromarray(cells.astype(np.uint8)), io.BytesIO()
    image.putpalette(np.rint(colours * 255).astype(np.uint8).tobytes())
    image.save(file, "png", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


@cache
def _ramp_png(ramp: Ramp) -> str:
    return _png(np.arange(len(ramp.rgb))[None], ramp.rgb)


class Plot:
    """A titled picture of a given size. Its drawing area runs from `left`, `top` to `right`, `bottom`."""

    def __init__(self, size: Size, title: str, legend: Iterable[Swatch] = (), menu: bool = False) -> None:
        self.size, self._title = size, title
        self._layers: list[list[str]] = [[]]
        self.left, self.right, self.bottom = _PAD, size[0] - _PAD, size[1] - _PAD
        buttons = _BUTTON + _MENU * menu
        width = size[0] - _PAD - buttons
        while len(title) > 4 and 1.05 * text_width(title) > width:
            title = shortened(title, len(title) - 1)
        self.text(_PAD, 22, title, size=FONT + 1, fill=INK, weight=500)
        self.top = self._legend(list(legend), _PAD + 1.1 * text_width(title), size[0] - buttons) + 14
        self._layers.append([])

    def _legend(self, legend: list[Swatch], start: float, end: float) -> int:
        """Beside the title if it fits, and otherwise in rows below it. Return the last baseline."""
        x, y = end - sum(swatch.width + _GAP for swatch in legend) + _GAP, 22
        if legend and x < start + _GAP:
            x, y = _PAD, 42
        for swatch in legend:
            if x + swatch.width > self.right + 6 and x > _PAD:
                x, y = _PAD, y + LINE
            if y > max(42, self.size[1] / 3):  # The picture matters more than the rest of its legend.
                return y - LINE
            self._entry(x, y, swatch)
            x += swatch.width + _GAP
        return y

    def _entry(self, x: float, y: float, swatch: Swatch) -> None:
        if isinstance(swatch.look, Ramp):
            start = x + text_width(swatch.label) + 4
            self.text(start - 4, y, swatch.label, anchor="end")
            self._image(start, y - 10, 32, 10, _ramp_png(swatch.look))
            self.text(start + 36, y, swatch.after)
            return
        if swatch.group is not None:
            self.marker(x + 6, y - 5, 4, "#fff", swatch.group)
        elif swatch.look:
            self.line(x, y - 5, x + 13, y - 5, swatch.look, 1.5 if swatch.dashed else 4, swatch.dashed)
        self.text(x + 17 * bool(swatch.look), y, swatch.label)

    def axes(self, x: Axis, y: Axis, margin: float = 6) -> None:
        """Draw the axes, with a `margin` on their right. `x` and `y` then give pixels."""
        self._x, self._y = x, y
        self.bottom = max(self.bottom - 32, self.top + 10)
        y_ticks = _thinned(y.ticks, self.bottom - self.top, LINE + 3)
        self.left += int(24 + text_width(*(text for _, text in y.ticks)))
        self.right = max(self.right - int(margin), self.left + 40)
        for value, text in y_ticks:
            at = self.y(value)
            self.line(self.left, at, self.right, at, GRID)
            self.text(self.left - 6, at + 5, text, anchor="end")
        self.line(self.left, self.bottom, self.right, self.bottom, NEUTRAL)
        widest = text_width(*(text for _, text in x.ticks))
        for value, text in _thinned(x.ticks, self.right - self.left, widest + 4):
            at = self.x(value)
            self.line(at, self.bottom, at, self.bottom + 4, NEUTRAL)
            self.text(at, self.bottom + 18, text, anchor="middle")
        middle = min((self.left + self.right) / 2, self.size[0] - text_width(x.label) / 2 - 2)
        self.text(middle, self.bottom + 35, x.label, anchor="middle")
        if text_width(y.label) < self.size[1] - self.top:
            self.upright(
                _PAD + 10, max(self.top + self.bottom, 2 * self.top + text_width(y.label) - 10) / 2, y.label
            )
        self._layers.append([])

    def x(self, values: Any) -> Any:
        return self.left + self._x.share(values) * (self.right - self.left)

    def y(self, values: Any) -> Any:
        return self.bottom - self._y.share(values) * (self.bottom - self.top)

    def add(self, *markup: str) -> None:
        self._layers[-1] += markup

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "start",
        size: int = FONT,
        fill: str = MUTED,
        weight: int = 400,
        more: str = "",
    ) -> None:
        self.add(
            f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}" fill="{fill}" '
            f'font-weight="{weight}" {more}>{escape(text)}</text>'
        )

    def upright(self, x: float, y: float, text: str) -> None:
        self.add(f'<g transform="rotate(-90 {x:.0f} {y:.0f})">')
        self.text(x, y, text, anchor="middle")
        self.add("</g>")

    def note(self, text: str) -> None:
        """A line in the middle of an empty chart."""
        self.text((self.left + self.right) / 2, (self.top + self.bottom) / 2, text, anchor="middle")

    def line(
        self, x0: float, y0: float, x1: float, y1: float, colour: str, width: float = 1, dashed: bool = False
    ) -> None:
        self.add(
            f'<path d="M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" '
            f'stroke="{colour}" stroke-width="{width}"{_DASHES * dashed}/>'
        )

    def curve(self, xs: Array, ys: Array, colour: str, width: float = 2.5, dashed: bool = False) -> None:
        """It is broken wherever a height is NaN."""
        known = np.flatnonzero(~np.isnan(ys))
        for stretch in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            self.add(
                f'<polyline points="{points(xs[stretch], ys[stretch])}" fill="none" stroke="{colour}" '
                f'stroke-width="{width}" stroke-linejoin="round"{_DASHES * dashed}/>'
            )

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, more: str = "", hint: str = ""
    ) -> None:
        self.add(
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{fill}" {more}>'
            f"{hint and tip(hint)}</rect>"
        )

    def dot(self, x: float, y: float, radius: float, fill: str, more: str = "", hint: str = "") -> None:
        self.add(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{fill}" {more}>'
            f"{hint and tip(hint)}</circle>"
        )

    def marker(
        self, x: float, y: float, radius: float, fill: str, group: int, more: str = "", hint: str = ""
    ) -> None:
        """A dot in the shape of a group, outlined in its colour."""
        self.add(
            f'<polygon points="{marker_points(group, x, y, radius)}" fill="{fill}" '
            f'stroke="{group_colour(group)}" stroke-width="2" {more}>{hint and tip(hint)}</polygon>'
        )

    def ring(self, x: float, y: float, radius: float) -> None:
        """The mark of what is selected."""
        self.dot(x, y, radius, "none", f'stroke="{INK}" stroke-width="2"')

    def picture(self, x: float, y: float, width: float, height: float, cells: Array, colours: Array) -> None:
        """A grid of cells, each the number of one of the colours, which are rows of red, green and blue."""
        self._image(x, y, width, height, _png(cells, colours))

    def _image(self, x: float, y: float, width: float, height: float, png: str) -> None:
        self.add(
            f'<image x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
            f'preserveAspectRatio="none" style="image-rendering:pixelated" '
            f'href="data:image/png;base64,{png}"/>'
        )

    def drawing(self) -> Drawing:
        return {"title": self._title, "size": self.size, "layers": ["".join(parts) for parts in self._layers]}
