"""One HTML file that plays a run or a comparison, with no server and no network."""

import base64
import hashlib
import json
import zlib
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from string import Template

from lagado.dashboard.charts.svg import Charts

MOST_STEPS = 100  # Of a longer run, the file keeps evenly spaced steps.

_WEB = Path(__file__).with_name("web")
_SIZE = (960, 440)  # Drawn this small and then enlarged, the text can be read from the back row.


def slides_html(
    title: str,
    headings: Sequence[str],
    captions: Sequence[str],
    length: int,
    columns: Sequence[Sequence[str]],
    charts_at: Callable[[int], Charts],
) -> str:
    """`headings` says what sets two runs apart, and is empty for one. `columns` names the charts."""
    frames, width = [], _SIZE[0] // len(columns)
    for step in _kept_steps(length):
        charts = charts_at(step)
        drawings = [[charts[name]((width, _SIZE[1] // len(column))) for name in column] for column in columns]
        frames.append({"step": step, "columns": drawings})
    script = (_WEB / "slides.js").read_text(encoding="utf-8")
    return Template((_WEB / "slides.html").read_text(encoding="utf-8")).substitute(
        title=escape(title),
        headings="".join(
            f"<h2><b>{'AB'[side]}</b> {escape(text)}</h2>" for side, text in enumerate(headings)
        ),
        captions="".join(f"<p>{escape(text)}</p>" for text in captions),
        frames=_base64(zlib.compress(json.dumps(frames).encode())),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _kept_steps(length: int) -> list[int]:
    stride = max(1, -(-length // MOST_STEPS))
    return [*range(0, length, stride), length]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
