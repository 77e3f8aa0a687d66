"""Charts of who trusts whom: the network, the matrix, and for a few agents each trust over time."""

from functools import lru_cache

import networkx as nx
import numpy as np
from scipy.special import expit

from lagado.dashboard.charts.credences import MANY, Scale, spread_out, step_axis
from lagado.dashboard.charts.palette import CREDENCE, DISTRUSTED, GRID, INK, NEUTRAL, TRUST, TRUSTED
from lagado.dashboard.charts.svg import Axis, Drawing, Key, Plot, Size, shortened, text_width
from lagado.dashboard.runs import SocietyRun
from lagado.rules.state import Array

_KEY = Key("distrusts", TRUST, "trusts")
_MOST_LINKS = 1_500
_DENSE = 12  # links an agent, past which no layout untangles them
_NAMED = 12


def _ranks(log_odds: Array) -> Array:
    return np.argsort(np.argsort(log_odds, kind="stable"))


def _places(run: SocietyRun, step: int) -> Array:
    """Each agent's place in the square from -1 to 1."""
    count = len(run.names)
    if count == 1:
        return np.zeros((1, 2))
    if count > 3 and 0 < run.link_count <= _DENSE * count and run.link_count < count * (count - 1) / 4:
        return _untangled(count, np.column_stack([run.speakers, run.listeners])[count:].tobytes())
    # A ring by credence, from not-p on the left to p on the right, puts each camp on an arc.
    if count <= 3:
        angles = 2 * np.pi * np.arange(count) / count + np.pi / 2 * (count == 3)
    else:
        ranks = _ranks(run.log_odds[step])
        angles = np.pi * (ranks + 0.5) / count * np.where(ranks % 2, 1, -1)
    return np.column_stack([-np.cos(angles), -np.sin(angles)])


@lru_cache(maxsize=256)
def _untangled(count: int, links: bytes) -> Array:
    """Kept by the links themselves, so that a change to any other setting finds it ready."""
    graph = nx.empty_graph(count)
    graph.add_edges_from(np.frombuffer(links, np.intp).reshape(-1, 2).tolist())
    if count <= MANY and nx.is_connected(graph):
        layout = nx.kamada_kawai_layout(graph)
    else:
        layout = nx.spring_layout(graph, seed=0, iterations=30)
    places = np.array([layout[agent] for agent in range(count)])
    return 2 * (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9) - 1


def network(size: Size, run: SocietyRun, step: int, scale: Scale, selected: int | None) -> Drawing:
    count = len(run.names)
    links = np.arange(count, len(run.speakers), 1 + run.link_count // (_MOST_LINKS + 1))
    shown = f"{len(links):,} of " * (len(links) < run.link_count)
    plot = Plot(
        size,
        f"Network: {shown}{run.link_count:,} link{'s' * (run.link_count != 1)}",
        [Key(scale.claims[0], CREDENCE, scale.claims[1]), _KEY],
    )
    radius = float(np.clip(42 / count**0.5, 2.5, 13))
    margin = 30 if count <= _NAMED else radius + 2
    reach = min(plot.right - plot.left, plot.bottom - plot.top) / 2 - margin
    places = _places(run, step) * reach + [(plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2]
    if count <= _NAMED:
        _add_arrows(plot, run, step, links, places)
    elif selected is None:
        _add_links(plot, run, step, links, places, float(np.clip(7 / (len(links) + 1) ** 0.5, 0.2, 0.9)))
    else:
        _add_links(plot, run, step, links, places, 0.07)
        _add_links(plot, run, step, run.model.members[selected].sources[1:], places, 1)
    for agent, ((x, y), colour) in enumerate(
        zip(places.tolist(), CREDENCE(expit(run.log_odds[step])), strict=True)
    ):
        plot.dot(
            x,
            y,
            radius,
            colour,
            f'data-agent="{agent}"' + ' stroke="#fff"' * (count <= MANY),
            run.names[agent] * (count <= MANY),
        )
        if count <= _NAMED:
            below = y >= (plot.top + plot.bottom) / 2 - 1
            plot.text(
                x,
                y + (radius + 16 if below else -radius - 7),
                shortened(run.names[agent]),
                "middle",
                fill=INK,
            )
    if selected is not None:
        x, y = places[selected]
        plot.ring(x, y, radius + 2)
    return plot.drawing()


def _add_links(plot: Plot, run: SocietyRun, step: int, links: Array, places: Array, opacity: float) -> None:
    """One path for each of five shades: a browser draws that far sooner than an element for each link."""
    spots = np.array([f"{x:.0f} {y:.0f}" for x, y in places.tolist()], object)
    segments = "M" + spots[run.speakers[links]] + "L" + spots[run.listeners[links]]
    shades = np.digitize(run.trust[step, links], [0.3, 0.45, 0.55, 0.7])
    for shade, colour in sorted(
        enumerate([DISTRUSTED, "#a780b0", NEUTRAL, "#78a987", TRUSTED]), key=lambda pair: abs(pair[0] - 2)
    ):
        path = "".join(segments[shades == shade])
        plot.add(f'<path d="{path}" fill="none" stroke="{colour}" stroke-opacity="{opacity:.2f}"/>')


def _add_arrows(plot: Plot, run: SocietyRun, step: int, links: Array, places: Array) -> None:
    """From speaker to listener, a little to one side so that a link back has room."""
    for link, colour in zip(links, TRUST(run.trust[step, links]), strict=True):
        start, end = (complex(*places[ends[link]]) for ends in (run.speakers, run.listeners))
        along = (end - start) / (abs(end - start) or 1)
        start, end = start + along * (15 + 3j), end + along * (-16 + 3j)
        neck, wings = end - 9 * along, [end + along * (-11 + side) for side in (5j, -5j)]
        plot.line(start.real, start.imag, neck.real, neck.imag, colour, 2.5)
        corners = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in (end, *wings))
        plot.add(f'<polygon points="{corners}" fill="{colour}"/>')


def matrix(size: Size, run: SocietyRun, step: int, selected: int | None) -> Drawing:
    """A row for each listener and a column for each speaker. The diagonal is trust in her own inquiry."""
    plot = Plot(size, "Who trusts whom", [_KEY, Key("white: no link", "")])
    count, strip = len(run.names), 9
    side = max(10, min(plot.right - plot.left, plot.bottom - plot.top + 4) - strip - 18)
    left, top = (plot.left + plot.right - side + strip + 18) // 2, plot.top + strip - 2
    cells = min(count, side)  # Where agents outnumber pixels, a cell is the mean of several.
    places = _ranks(run.log_odds[step]) * cells // count
    cell_of = places[run.listeners] * cells + places[run.speakers]
    filled = np.bincount(cell_of, None, cells**2)
    shades = TRUST.indices(np.bincount(cell_of, run.trust[step], cells**2) / np.maximum(filled, 1))
    shades[filled == 0] = len(TRUST.rgb)
    plot.picture(left, top, side, side, shades.reshape(cells, cells), np.vstack([TRUST.rgb, [1, 1, 1]]))
    plot.box(left, top, side, side, "none", f'stroke="{GRID}"')
    credences = CREDENCE.indices(np.bincount(places, expit(run.log_odds[step])) / np.bincount(places))
    plot.picture(left, top - strip, side, strip - 3, credences[None], CREDENCE.rgb)
    plot.picture(left - strip, top, strip - 3, side, credences[:, None], CREDENCE.rgb)
    plot.text(left + side / 2, top + side + 16, "Speakers, by credence", "middle")
    plot.upright(left - strip - 7, top + side / 2, "Listeners, by credence")
    height = side / cells
    for agent in range(count) if count <= MANY else ():
        more = f'fill-opacity="0" data-agent="{agent}"'
        plot.box(
            left - strip, top + places[agent] * height, side + strip, height, "#fff", more, run.names[agent]
        )
    if selected is not None:
        plot.box(
            left - strip,
            top + places[selected] * height,
            side + strip,
            height,
            "none",
            f'stroke="{INK}" stroke-width="1.5"',
        )
    return plot.drawing()


def over_time(size: Size, run: SocietyRun, step: int) -> Drawing:
    """A line for each source that can report."""
    plot = Plot(size, "Trust in each source", [_KEY])
    sources = np.flatnonzero(run.model.state.chances > 0).tolist()
    labels = [_trust_label(run, source) for source in sources]
    plot.axes(
        step_axis(run.length, size),
        Axis.spanning("Trust", 0, 1, 4),
        8 + text_width(*labels),
    )
    plot.line(plot.left, plot.y(0.5), plot.right, plot.y(0.5), NEUTRAL, dashed=True)
    if not sources:
        plot.note("Nobody inquires or speaks.")
        return plot.drawing()
    xs, ys = plot.x(np.arange(step + 1)), plot.y(run.trust[: step + 1, sources].T)
    for source, label, row, y in zip(sources, labels, ys, spread_out(ys[:, -1], plot.bottom), strict=True):
        trust = run.trust[step, source]
        colour = TRUSTED if trust > 0.5 else DISTRUSTED if trust < 0.5 else NEUTRAL
        plot.curve(xs, row, colour)
        plot.dot(xs[-1], row[-1], 5, colour, f'data-agent="{run.listeners[source]}"', f"{trust:.3f}")
        plot.text(xs[-1] + 10, y + 4, label, fill=INK)
    return plot.drawing()


def _trust_label(run: SocietyRun, source: int) -> str:
    listener, speaker = (shortened(run.names[ends[source]], 9) for ends in (run.listeners, run.speakers))
    if source >= len(run.names):
        return f"{listener} in {speaker}"
    return "her inquiry" if len(run.names) == 1 else f"{listener} in inquiry"
