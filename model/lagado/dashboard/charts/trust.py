"""Charts of who trusts whom: the network, the matrix, and for a few agents each trust over time."""

from functools import lru_cache

import networkx as nx
import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from lagado.arrays import Array
from lagado.dashboard.charts.credences import spread_out
from lagado.dashboard.charts.palette import CREDENCE, DISTRUSTED, GRID, INK, NEUTRAL, TRUST, TRUSTED
from lagado.dashboard.charts.scene import MANY, Scene
from lagado.dashboard.charts.svg import (
    NEWCOMER,
    Axis,
    Drawing,
    Plot,
    Size,
    Swatch,
    group_colour,
    shortened,
    text_width,
    tip,
)
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.runs.sources import Sources
from lagado.scenario.notes import counted

_TRUST_LEGEND = Swatch("distrusts", TRUST, "trusts")
_MOST_LINKS = 1_500
_DENSE = 12  # links an agent, past which no layout untangles them
_NAMED = 12
_HALO = 'stroke="#fff" stroke-width="3" paint-order="stroke"'  # keeps a name clear of the links under it
_SPOTS = np.mgrid[-1:1:21j, -1:1:21j].reshape(2, -1).T


def _ranks(log_odds: Array) -> Array:
    """Those who are not there come last."""
    return np.argsort(np.argsort(log_odds, kind="stable"))


def layout(scene: Scene) -> Array:
    """Each agent's place in the square from -1 to 1."""
    places = _places(scene.run, scene.step, any(run.unfollowing for run in scene.scale.runs))
    if scene.places:
        places = np.array(
            [scene.places.get(name, at) for name, at in zip(scene.run.founders, places, strict=True)]
        )
    for _ in scene.run.newcomers:  # Each takes the emptiest spot, and nobody else moves.
        places = np.vstack([places, _SPOTS[KDTree(places).query(_SPOTS)[0].round(6).argmax()]])
    return places


def _places(run: SocietyRun, step: int, unfollowing: bool) -> Array:
    """Of those who are there from the start."""
    count, links, index = run.newcomers.start, run.link_count(0), run.sources[0].index
    if count == 1:
        return np.zeros((1, 2))
    sparse = count > 3 and 0 < links <= _DENSE * count and links < count * (count - 1) / 4
    if sparse and not unfollowing:
        ends = np.column_stack([index.speakers, index.listeners])[index.inquiries :]
        return _untangled(count, ends[(ends < count).all(axis=1)].tobytes())
    # A ring by credence, from not-p on the left to p on the right, puts each camp on an arc.
    if count <= 3:
        angles = 2 * np.pi * np.arange(count) / count + np.pi / 2 * (count == 3)
    else:
        ranks = _ranks(run.log_odds[step, :count])
        angles = np.pi * (ranks + 0.5) / count * np.where(ranks % 2, 1, -1)
    return np.column_stack([-np.cos(angles), -np.sin(angles)])


@lru_cache(maxsize=256)
def _untangled(count: int, links: bytes) -> Array:
    """Kept by the links themselves, so that a change to any other setting finds it ready."""
    graph = nx.empty_graph(count)
    graph.add_edges_from(np.frombuffer(links, np.int32).reshape(-1, 2).tolist())
    loners = list(nx.isolates(graph))
    graph.remove_nodes_from(loners)
    if count <= MANY:
        steps = dict(nx.shortest_path_length(graph))
        # Two agents with no path between them are set further apart than any others.
        apart = dict.fromkeys(graph, 1 + max(max(row.values()) for row in steps.values()))
        layout = nx.kamada_kawai_layout(graph, {node: apart | row for node, row in steps.items()})
    else:
        layout = nx.spring_layout(graph, seed=0, iterations=30)
    linked = np.array(list(layout.values()))
    places = np.empty((count, 2))
    places[list(layout)] = (linked - linked.min(axis=0)) / np.maximum(np.ptp(linked, axis=0), 1e-9)
    if loners:  # They get a column of their own, on the right.
        places[list(layout), 0] *= 0.88
        places[loners] = np.column_stack([np.ones(len(loners)), (np.arange(len(loners)) + 0.5) / len(loners)])
    return 2 * places - 1


def network(size: Size, scene: Scene) -> Drawing:
    run, selected = scene.run, scene.ringed
    count, total, sources = len(run.names), run.link_count(scene.step), run.sources[scene.step]
    links = np.arange(sources.index.inquiries, len(sources.trust), 1 + total // (_MOST_LINKS + 1))
    shown = f"{len(links):,} of " if len(links) < total else "Network: "
    plot = Plot(
        size,
        scene.titled(shown + counted(total, "link")),
        [*scene.group_legend, _TRUST_LEGEND, scene.scale.swatch],
        scene.scale.shared,
    )
    across = min(plot.right - plot.left, plot.bottom - plot.top)
    radius = float(np.clip(min(42, across / 5) / count**0.5, 2.5, 13))
    margin = 28 if count <= _NAMED else radius + 2
    middle = np.array([plot.left + plot.right, plot.top + plot.bottom]) / 2
    places, extent = layout(scene), np.array([across, across])
    if scene.places:  # A drawing is stretched to fill the chart.
        places = (2 * places - places.min(axis=0) - places.max(axis=0)) / np.maximum(
            np.ptp(places, axis=0), 1
        )
        extent = np.array([plot.right - plot.left, plot.bottom - plot.top])
    places = places * np.maximum(extent / 2 - margin, 10) + middle
    if count <= _NAMED:
        _add_arrows(plot, run, sources, links, places)
    elif selected is None:
        _add_links(plot, sources, links, places, float(np.clip(8 / (len(links) + 1) ** 0.5, 0.25, 0.9)))
    else:
        hers = sources.index.rows_of(selected)[1:]
        _add_links(plot, sources, links, places, 0.07)
        _add_links(plot, sources, hers, places, 1)
        _add_handles(plot, run, sources, hers[:MANY], places)
    scene.add_agents(plot, places[:, 0], places[:, 1], radius, 'stroke="#fff"' if count <= MANY else "")
    for agent in scene.present if count <= _NAMED else ():
        (x, y), reach = places[agent], radius * (1.5 if agent in run.newcomers else 1)
        y += reach + 16 if y >= middle[1] - 1 else -reach - 6
        plot.text(x, y, shortened(run.names[agent]), "middle", fill=INK, more=f'data-agent="{agent}" {_HALO}')
    if selected is not None:
        x, y = places[selected]
        plot.ring(x, y, radius + 2)
    return plot.drawing()


def _add_links(plot: Plot, sources: Sources, links: Array, places: Array, opacity: float) -> None:
    """One path for each of five shades: a browser draws that far sooner than an element for each link."""
    spots = np.array([f"{x:.0f} {y:.0f}" for x, y in places.tolist()], object)
    segments = "M" + spots[sources.index.speakers[links]] + "L" + spots[sources.index.listeners[links]]
    shades = np.digitize(sources.trust[links], [0.3, 0.45, 0.55, 0.7])
    for shade, colour in sorted(
        enumerate([DISTRUSTED, "#a780b0", NEUTRAL, "#78a987", TRUSTED]), key=lambda pair: abs(pair[0] - 2)
    ):
        path = "".join(segments[shades == shade])
        strength = min(1, opacity * (1.5 if shade in (0, 4) else 1))
        plot.add(f'<path d="{path}" fill="none" stroke="{colour}" stroke-opacity="{strength:.2f}"/>')


def _add_handles(plot: Plot, run: SocietyRun, sources: Sources, links: Array, places: Array) -> None:
    """An unseen stroke along each link, wide enough to click. It lies on the side where its arrow does."""
    for speaker, listener in zip(sources.index.speakers[links], sources.index.listeners[links], strict=True):
        start, end = complex(*places[speaker]), complex(*places[listener])
        aside = 3j * (end - start) / (abs(end - start) or 1)
        path = "L".join(f"{(at + aside).real:.0f} {(at + aside).imag:.0f}" for at in (start, end))
        plot.add(
            f'<path d="M{path}" stroke="{INK}" stroke-opacity="0" stroke-width="7" data-agent="{listener}" '
            f'data-speaker="{speaker}">{tip(f"{run.names[speaker]} → {run.names[listener]}")}</path>'
        )


def _add_arrows(plot: Plot, run: SocietyRun, sources: Sources, links: Array, places: Array) -> None:
    """From speaker to listener, a little to one side so that a link back can be seen too."""
    index = sources.index
    for link, colour in zip(links, TRUST(sources.trust[links]), strict=True):
        start, end = (complex(*places[ends[link]]) for ends in (index.speakers, index.listeners))
        along = (end - start) / (abs(end - start) or 1)
        start, end = start + along * (15 + 3j), end + along * (-16 + 3j)
        neck, wings = end - 9 * along, [end + along * (-11 + side) for side in (5j, -5j)]
        plot.line(start.real, start.imag, neck.real, neck.imag, colour, 2.5)
        corners = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in (end, *wings))
        plot.add(f'<polygon points="{corners}" fill="{colour}"/>')
    _add_handles(plot, run, sources, links, places)


def matrix(size: Size, scene: Scene) -> Drawing:
    """A row for each listener and a column for each speaker. The diagonal is trust in her own inquiry."""
    run, sources = scene.run, scene.run.sources[scene.step]
    plot = Plot(
        size,
        scene.titled("Who trusts whom"),
        [_TRUST_LEGEND, Swatch("white: no link", "")] if size[0] > 280 else [_TRUST_LEGEND],
        scene.scale.shared,
    )
    count, strip, present = len(scene.present), 9, scene.present
    side = max(10, min(plot.right - plot.left - 8, plot.bottom - plot.top + 6) - strip - 18)
    left, top = (plot.left + plot.right - side + strip + 12) // 2, plot.top + strip - 4
    cells = min(count, side)  # Where agents outnumber pixels, a cell is the mean of several.
    places = _ranks(scene.log_odds) * cells // count
    cell_of = places[sources.index.listeners] * cells + places[sources.index.speakers]
    filled = np.bincount(cell_of, None, cells**2)
    shades = TRUST.indices(np.bincount(cell_of, sources.trust, cells**2) / np.maximum(filled, 1))
    shades[filled == 0] = len(TRUST.rgb)
    plot.picture(left, top, side, side, shades.reshape(cells, cells), np.vstack([TRUST.rgb, [1, 1, 1]]))
    plot.box(left, top, side, side, "none", f'stroke="{GRID}"')
    totals = np.bincount(places[present], expit(scene.log_odds[present]))
    credences = CREDENCE.indices(totals / np.bincount(places[present]))
    plot.picture(left, top - strip, side, strip - 3, credences[None], CREDENCE.rgb)
    plot.picture(left - strip, top, strip - 3, side, credences[:, None], CREDENCE.rgb)
    order = ", by credence" if side > 160 else ""
    plot.text(left + side / 2, top + side + 17, f"Speakers{order}", "middle")
    plot.upright(left - strip - 6, top + side / 2, f"Listeners{order}")
    height = side / cells
    for agent in present if count <= MANY else ():
        y, group = top + places[agent] * height, run.groups[agent]
        if group < len(run.named_groups) or agent in run.newcomers:
            plot.box(
                left + side + 3, y, 6, height, group_colour(NEWCOMER if agent in run.newcomers else group)
            )
        more = f'fill-opacity="0" data-agent="{agent}"'
        plot.box(left - strip, y, side + strip, height, "#fff", more, run.names[agent])
    if scene.ringed is not None:
        y = top + places[scene.ringed] * height
        plot.box(left - strip, y, side + strip, height, "none", f'stroke="{INK}" stroke-width="1.5"')
    return plot.drawing()


def over_time(size: Size, scene: Scene) -> Drawing:
    """A line for each source, but for those that never report in this run."""
    run, step = scene.run, scene.step
    plot = Plot(size, scene.titled("Trust in each source"), [_TRUST_LEGEND])
    run.play_to(run.length)
    pairs = sorted(
        {
            (int(each.index.speakers[row]), int(each.index.listeners[row]))
            for each in run.hearings.values()
            for row in np.flatnonzero(each.reports)
        }
    )
    labels = [_trust_label(run, *pair) for pair in pairs]
    scene.time_axes(plot, Axis.spanning("Trust", 0, 1, 4), 8 + text_width(*labels))
    plot.line(plot.left, plot.y(0.5), plot.right, plot.y(0.5), NEUTRAL, dashed=True)
    series = np.array([run.trust_series(*pair, step) for pair in pairs]).reshape(-1, step + 1)
    begun = np.flatnonzero(~np.isnan(series).all(axis=1))
    if not len(begun):
        plot.note("Nobody inquires or speaks.")
        return plot.drawing()
    xs, ys = plot.x(np.arange(step + 1)), plot.y(series)
    ends = step - np.isnan(series[begun, ::-1]).argmin(axis=1)  # A link that was cut ends early.
    for line, end, y in zip(begun, ends, spread_out(ys[begun, ends], plot.bottom), strict=True):
        trust, mark = series[line, end], f'data-agent="{pairs[line][1]}"'
        colour = TRUSTED if trust > 0.5 else DISTRUSTED if trust < 0.5 else NEUTRAL
        plot.curve(xs, ys[line], colour)
        plot.dot(xs[end], ys[line, end], 5, colour, mark, f"{trust:.3f}")
        plot.text(xs[end] + 10, y + 5, labels[line], fill=INK, more=mark)
    return plot.drawing()


def _trust_label(run: SocietyRun, speaker: int, listener: int) -> str:
    if len(run.names) == 1:
        return "her inquiry"
    source = "inquiry" if speaker == listener else shortened(run.names[speaker], 12)
    return f"{shortened(run.names[listener], 12)} in {source}"
