"""A small plotting kit. All text passes through `Plot.text` or `tip`, which escape it."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from typing import Any, TypedDict

import numpy as np
from matplotlib.ticker import MaxNLocator
from PIL import Image

from lagado.dashboard.charts.palette import GRID, INK, MUTED, NEUTRAL, Ramp
from lagado.rules.state import Array

Size = tuple[int, int]
Ticks = Sequence[tuple[float, str]]

LARGEST = 4000  # pixels, either way
_PAD, _GAP = 12, 14


class Drawing(TypedDict):
    """SVG in layers: the heading, any axes, and the marks. The page rebuilds only those that change."""

    title: str
    size: Size
    layers: list[str]


def text_width(*texts: str) -> float:
    """About how many pixels the widest of these takes."""
    return max(
        (sum(3.3 if c in " .,:'-ijlftrI" else 9.5 if c in "mwMW" else 6.6 for c in t) for t in texts),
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
class Key:
    """An entry in a legend. For a ramp, `label` goes before it and `after` after it."""

    label: str
    look: str | Ramp
    after: str = ""
    dashed: bool = False

    @property
    def width(self) -> float:
        return text_width(self.label + self.after) + (
            50 if isinstance(self.look, Ramp) else 19 * bool(self.look)
        )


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

    def __init__(self, size: Size, title: str, legend: Iterable[Key] = ()) -> None:
        self.size, self._title = size, title
        self._layers: list[list[str]] = [[]]
        self.left, self.right, self.bottom = _PAD, size[0] - _PAD, size[1] - _PAD
        self.text(_PAD, 22, title, size=14, fill=INK, weight=500)
        self.top = self._legend(list(legend)) + 16
        self._layers.append([])

    def _legend(self, legend: list[Key]) -> int:
        """Beside the title if it fits, and otherwise in rows below it. Return the last baseline."""
        x, y = self.right - sum(key.width + _GAP for key in legend) + _GAP, 22
        if legend and x < 3 * _PAD + 1.2 * text_width(self._title):
            x, y = _PAD, 40
        for key in legend:
            if x + key.width > self.right + 1 and x > _PAD:
                x, y = _PAD, y + 18
            if isinstance(key.look, Ramp):
                start = x + text_width(key.label) + 5
                self.text(start - 5, y, key.label, anchor="end")
                self._image(start, y - 9, 40, 10, _ramp_png(key.look))
                self.text(start + 45, y, key.after)
            elif key.look:
                self.line(x, y - 4, x + 14, y - 4, key.look, 1.5 if key.dashed else 4, key.dashed)
                self.text(x + 19, y, key.label)
            else:
                self.text(x, y, key.label)
            x += key.width + _GAP
        return y

    def axes(self, x: Axis, y: Axis, room: float = 6) -> None:
        """Draw the axes, with `room` on their right. `x` and `y` then give pixels."""
        self._x, self._y = x, y
        self.left += int(24 + text_width(*(text for _, text in y.ticks)))
        self.right = max(self.right - int(room), self.left + 40)
        self.bottom = max(self.bottom - 32, self.top + 10)
        for value, text in y.ticks:
            at = self.y(value)
            self.line(self.left, at, self.right, at, GRID)
            self.text(self.left - 6, at + 4, text, anchor="end")
        self.line(self.left, self.bottom, self.right, self.bottom, NEUTRAL)
        for value, text in x.ticks:
            at = self.x(value)
            self.line(at, self.bottom, at, self.bottom + 4, NEUTRAL)
            self.text(at, self.bottom + 17, text, anchor="middle")
        self.text((self.left + self.right) / 2, self.bottom + 34, x.label, anchor="middle")
        self.upright(_PAD + 9, (self.top + self.bottom) / 2, y.label)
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
        size: int = 12,
        fill: str = MUTED,
        weight: int = 400,
    ) -> None:
        self.add(
            f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}" fill="{fill}" '
            f'font-weight="{weight}">{escape(text)}</text>'
        )

    def upright(self, x: float, y: float, text: str) -> None:
        self.add(f'<g transform="rotate(-90 {x:.0f} {y:.0f})">')
        self.text(x, y, text, anchor="middle")
        self.add("</g>")

    def note(self, text: str) -> None:
        """A line in the middle of an empty chart."""
        self.text((self.left + self.right) / 2, (self.top + self.bottom) / 2, text, anchor="middle", size=13)

    def line(
        self, x0: float, y0: float, x1: float, y1: float, colour: str, width: float = 1, dashed: bool = False
    ) -> None:
        dashes = ' stroke-dasharray="5 3"' * dashed
        self.add(
            f'<path d="M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" '
            f'stroke="{colour}" stroke-width="{width}"{dashes}/>'
        )

    def curve(self, xs: Array, ys: Array, colour: str, width: float = 2.5) -> None:
        self.add(
            f'<polyline points="{points(xs, ys)}" fill="none" stroke="{colour}" stroke-width="{width}" '
            'stroke-linejoin="round"/>'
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
