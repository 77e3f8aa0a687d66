"""A small plotting kit. All text passes through `Plot.text` or `tip`, which escape it."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from PIL import Image

from lagado.dashboard.charts.palette import GRID, INK, MUTED, NEUTRAL, Ramp
from lagado.rules.state import Array

Size = tuple[int, int]
Ticks = Sequence[tuple[float, str]]

LETTER = 6.3  # about the width of one, in pixels
_PAD = 12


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
        return np.clip((np.asarray(values, float) - self.low) / (self.high - self.low), 0, 1)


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


def tip(text: str) -> str:
    return f"<title>{escape(text)}</title>"


def shortened(text: str, letters: int = 14) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def points(xs: Array, ys: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


class Plot:
    """A titled picture of a given size. Its drawing area runs from `left`, `top` to `right`, `bottom`."""

    def __init__(self, size: Size, title: str, legend: Iterable[Key] = ()) -> None:
        self.size, self._title = size, title
        self._parts: list[str] = []
        self.left, self.right, self.bottom = _PAD, size[0] - _PAD, size[1] - _PAD
        self.text(_PAD, 22, title, size=14, fill=INK, weight=500)
        self.top = self._legend(legend) + 14

    def _legend(self, legend: Iterable[Key]) -> int:
        x, y = float(self.right), 22
        for key in legend:
            mark = 44 if isinstance(key.look, Ramp) else 16 * bool(key.look)
            width = mark + LETTER * len(key.label + key.after) + 5 * (bool(mark) + bool(key.after))
            if x + width > self.right:
                x, y = _PAD, y + 18
            if isinstance(key.look, Ramp):
                start = x + LETTER * len(key.label) + 5
                self.text(start - 5, y, key.label, anchor="end")
                self.picture(start, y - 9, mark, 10, np.arange(len(key.look.rgb))[None], key.look.rgb)
                self.text(start + mark + 5, y, key.after)
            else:
                if mark:
                    self.line(x, y - 4, x + mark, y - 4, key.look, 1.5 if key.dashed else 4, key.dashed)
                self.text(x + mark + 5 * bool(mark), y, key.label)
            x += width + 12
        return y

    def axes(self, x: Axis, y: Axis, room: float = 6) -> None:
        """Draw the axes, with `room` on their right. `x` and `y` then give pixels."""
        self._x, self._y = x, y
        self.left += int(22 + LETTER * max((len(text) for _, text in y.ticks), default=0))
        self.right -= int(room)
        self.bottom -= 32
        for at, text in y.ticks:
            self.line(self.left, self.y(at), self.right, self.y(at), GRID)
            self.text(self.left - 6, self.y(at) + 4, text, anchor="end")
        self.line(self.left, self.bottom, self.right, self.bottom, NEUTRAL)
        for at, text in x.ticks:
            self.line(self.x(at), self.bottom, self.x(at), self.bottom + 4, NEUTRAL)
            self.text(self.x(at), self.bottom + 17, text, anchor="middle")
        self.text((self.left + self.right) / 2, self.bottom + 34, x.label, anchor="middle")
        self.upright(_PAD + 9, (self.top + self.bottom) / 2, y.label)

    def x(self, values: Any) -> Any:
        return self.left + self._x.share(values) * (self.right - self.left)

    def y(self, values: Any) -> Any:
        return self.bottom - self._y.share(values) * (self.bottom - self.top)

    def add(self, *markup: str) -> None:
        self._parts += markup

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
        self.curve(np.array([x0, x1]), np.array([y0, y1]), colour, width, dashed)

    def curve(self, xs: Array, ys: Array, colour: str, width: float = 2.5, dashed: bool = False) -> None:
        dashes = ' stroke-dasharray="5 3"' * dashed
        self.add(
            f'<polyline points="{points(xs, ys)}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>'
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
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{fill}" {more}>{hint and tip(hint)}</circle>'
        )

    def ring(self, x: float, y: float, radius: float) -> None:
        """The mark of what is selected."""
        self.dot(x, y, radius, "none", f'stroke="{INK}" stroke-width="2"')

    def picture(self, x: float, y: float, width: float, height: float, cells: Array, colours: Array) -> None:
        """A grid of cells, each the number of one of the colours, which are rows of red, green and blue."""
        image, file = Image.fromarray(cells.astype(np.uint8)), io.BytesIO()
        image.putpalette(np.rint(colours * 255).astype(np.uint8).tobytes())
        image.save(file, "png", compress_level=1)
        self.add(
            f'<image x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" preserveAspectRatio="none" '
            f'style="image-rendering:pixelated" href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>'
        )

    def svg(self) -> str:
        width, height = self.size
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'role="img" aria-label="{escape(self._title)}" font-family="Roboto, Helvetica, Arial, sans-serif" '
            f'stroke-linejoin="round"><rect width="{width}" height="{height}" fill="#fff"/>{"".join(self._parts)}</svg>'
        )
