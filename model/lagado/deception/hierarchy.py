"""Turn a distribution into pieces, integrating out every drawn parameter.

The reader does not know which value was drawn, so her density is the shape's, averaged over the draws.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from scipy.special import expit

from lagado.deception.quadrature import (
    GRADED,
    NODES,
    ORDER,
    Floats,
    binomial_cuts,
    log,
    log_sides,
    log_sum,
    logit_cuts,
    nodes_between,
)
from lagado.deception.shapes import Piece, fixed_pieces, log_density, shape_cuts, stretches
from lagado.errors import InputError
from lagado.scenario.distributions import Blend, Distribution, Draw, Parameter, Shape, bounds, draws_of

_MOST_CASES = 2048  # Of the parts of the draws, or of the nodes of all draws but the leading one.
_SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 45, 64, 96)
_TO_LEGENDRE = np.linalg.inv(legendre.legvander(NODES, ORDER - 1))
_TOO_HARD = (
    "its drawn parameters are too many or too wide to integrate out accurately. "
    "Fix some of them, or narrow their ranges."
)


def pieces_of(distribution: Distribution) -> Iterator[Piece]:
    for shape in distribution.possible_shapes:
        options = {draw: list(pieces_of(draw.distribution)) for draw in dict.fromkeys(draws_of(shape))}
        if math.prod(map(len, options.values())) > _MOST_CASES:
            raise InputError(_TOO_HARD)
        for chosen in itertools.product(*options.values()):
            pieces = _pieces_given(shape, dict(zip(options, chosen, strict=True)))
            yield from (piece for piece in pieces if piece.weight > 0)


def _value(parameter: Parameter, drawn: Mapping[Draw, Any]) -> Any:
    if isinstance(parameter, Blend):
        share = _value(parameter.weight, drawn)
        return (1 - share) * _value(parameter.start, drawn) + share * _value(parameter.end, drawn)
    return drawn[parameter] if isinstance(parameter, Draw) else parameter


def _pieces_given(shape: Shape, sources: dict[Draw, Piece]) -> Iterator[Piece]:
    """The pieces of a shape when each of its draws comes from one piece of that draw's distribution."""
    weight = math.prod(source.weight for source in sources.values())
    free = [draw for part in shape.parameters for draw in draws_of(part) if sources[draw].width]
    if not free:
        # A mixture's weight is linear in its draw, so the mean of the draw serves.
        means = {draw: _gauss(source, 1)[0].item() for draw, source in sources.items()}
        parameters = [_value(parameter, means) for parameter in shape.parameters]
        yield from fixed_pieces(shape.kind, parameters, weight * _value(shape.weight, means))
    elif shape.kind == "point" or (shape.kind == "uniform" and len(set(shape.parameters)) == 1):
        yield _moving_point(shape, free[0], sources, weight)
    else:
        for low, high, leader in _spans(shape, sources, free):
            yield _averaged(shape, sources, leader, low, high, weight)


def _moving_point(shape: Shape, draw: Draw, sources: dict[Draw, Piece], weight: float) -> Piece:
    """A point that `between` slides along: the draw's own density, stretched and perhaps mirrored."""
    source = sources[draw]
    ends = {draw: np.array([source.low, source.high])}
    start, end = _value(shape.parameters[0], ends)
    first, last = log(_value(shape.weight, ends) * np.ones(2))

    def density(left: Floats, right: Floats) -> Floats:
        if start > end:
            left, right = right, left
        return source.log_density(left, right) + np.logaddexp(first + right, last + left)

    return Piece(
        weight, min(start, end), max(start, end), density, 1 - source.cuts if start > end else source.cuts
    )


def _spans(shape: Shape, sources: dict[Draw, Piece], free: list[Draw]) -> Iterator[tuple[float, float, Draw]]:
    """The intervals in which the averaged density is smooth, each with the draw that moves it most."""
    if shape.kind == "freeform":
        steps = len(shape.parameters) - 1
        for first, last in stretches([bounds(height)[1] for height in shape.parameters]):
            yield first / steps, last / steps, free[0]
    elif shape.kind == "uniform":
        ranges = np.meshgrid(*([source.low, source.high] for source in sources.values()))
        corners = dict(zip(sources, ranges, strict=True))
        starts, ends = (np.ravel(_value(parameter, corners)) for parameter in shape.parameters)
        for low, high in itertools.pairwise(np.unique(np.concatenate([starts, ends]).round(14))):
            moving = shape.parameters[0] if (low + high) / 2 < starts.max() else shape.parameters[1]
            yield low, high, [free[0], *(draw for draw in draws_of(moving) if draw in free)][-1]
    else:
        yield 0, 1, free[0]


def _averaged(
    shape: Shape, sources: dict[Draw, Piece], leader: Draw, low: float, high: float, weight: float
) -> Piece:
    """The leading draw gets a full rule. The others get Gauss rules, which grow until the density settles."""
    source = sources[leader]
    others = {draw: piece for draw, piece in sources.items() if draw != leader}
    cuts, grid = _resolution(shape, source)

    def density(size: int, t: Floats) -> Floats:
        drawn, log_weight = _product_rule(others, size)
        rows = max(1, 300_000 // (len(log_weight) * len(grid) * ORDER))
        blocks = np.split(t[:, None, None, None], range(rows, len(t), rows))
        return np.concatenate([at(block, drawn, log_weight) for block in blocks]) + np.log(high - low)

    def at(t: Floats, drawn: dict[Draw, Floats], log_weight: Floats) -> Floats:
        # The axes are x, the other draws' nodes, the leader's cells, and their nodes.
        x = low + (high - low) * expit(t)
        edges = grid
        if shape.kind == "uniform":
            edges = np.clip(grid, *_covering(shape, drawn, leader, source, x))[..., 0, :]
        left, right, log_step = nodes_between(edges[..., :-1], edges[..., 1:])
        drawn = drawn | {leader: source.low + source.width * np.exp(left)}
        parameters = [_value(parameter, drawn) for parameter in shape.parameters]
        if shape.kind == "uniform":
            terms = -np.log(np.maximum(parameters[1] - parameters[0], 1e-16))
        else:
            terms = log_density(
                shape.kind, parameters, *(log_sides(t) if high - low == 1 else (log(x), log(1 - x)))
            )
        terms = terms + (
            log_weight + log_step + source.log_density(left, right) + log(_value(shape.weight, drawn))
        )
        return log_sum(terms.reshape(len(t), -1), axis=1)

    size = _settled_size(density, sum(piece.width > 0 for piece in others.values()))
    # Only a beta can be followed to the very ends, and only it needs to be.
    outer = GRADED if shape.kind == "beta" else GRADED[np.abs(GRADED) <= 20]
    inner = (cuts - low) / (high - low)
    table = _Table(
        lambda t: density(size, t), np.union1d(outer, logit_cuts(inner[np.abs(inner - 0.5) < 0.5 - 1e-9]))
    )
    return Piece(weight, low, high, table, expit(table.edges))


def _resolution(shape: Shape, source: Piece) -> tuple[Floats, Floats]:
    """Cuts in x and a grid for the leading draw, both fine enough for the shape at its sharpest."""
    least, most = np.transpose([bounds(parameter) for parameter in shape.parameters])
    if shape.kind == "uniform":
        return np.empty(0), source.grid(np.empty(0))
    if shape.kind == "normal":
        sharpness = ((most[0] - least[0]) / least[1] / 2) ** 2
        return shape_cuts("normal", least), source.grid(binomial_cuts(sharpness))
    return shape_cuts(shape.kind, most), source.grid(binomial_cuts(most.sum() if shape.kind == "beta" else 0))


def _covering(
    shape: Shape, drawn: dict[Draw, Floats], leader: Draw, source: Piece, x: Floats
) -> tuple[Floats, Floats]:
    """The interval of the leading draw, in logits, for which a uniform covers x. Its ends move linearly."""
    first: Any = 0.0
    last: Any = 1.0
    for parameter, sign in zip(shape.parameters, (1, -1), strict=True):
        start, end = (
            sign * (x - _value(parameter, drawn | {leader: at})) for at in (source.low, source.high)
        )
        crossing = start / np.where(start == end, 1, start - end)
        first = np.maximum(first, np.where(start >= 0, 0, np.where(end > 0, crossing, 1)))
        last = np.minimum(last, np.where(end >= 0, 1, np.where(start > 0, crossing, 0)))
    return logit_cuts(first), logit_cuts(np.maximum(first, last))


def _settled_size(density: Callable[[int, Floats], Floats], draws: int) -> int:
    if not draws:
        return 1
    probes = np.linspace(-6, 6, 24)
    masses, error, size = np.zeros_like(probes), np.inf, 1
    for size in (size for size in _SIZES if size**draws <= _MOST_CASES):
        before, masses = masses, density(size, probes) + sum(log_sides(probes))
        error = np.abs(
            np.exp(masses - log_sum(masses)) - np.exp(np.minimum(before - log_sum(masses), 1))
        ).sum()
        if error < 1e-9:
            break
    if error > 1e-3:
        raise InputError(_TOO_HARD)
    return size


def _product_rule(sources: dict[Draw, Piece], size: int) -> tuple[dict[Draw, Floats], Floats]:
    rules = [_gauss(source, size) for source in sources.values()]
    values = np.meshgrid(*(nodes for nodes, _ in rules))
    weights = np.prod(np.meshgrid(*(weights for _, weights in rules)), axis=0)
    drawn = {draw: value.reshape(-1, 1, 1) for draw, value in zip(sources, values, strict=True)}
    return drawn, log(weights).reshape(-1, 1, 1)


def _gauss(source: Piece, size: int) -> tuple[Floats, Floats]:
    """The Gauss rule of a piece's own density, by the Lanczos process."""
    if not source.width:
        return np.array([source.low]), np.ones(1)
    grid = source.grid(binomial_cuts(size**2))
    left, right, log_weight = nodes_between(grid[:-1], grid[1:])
    x = np.exp(left).ravel()
    vector = np.exp((log_weight + source.log_density(left, right)) / 2).ravel()
    mass, basis = vector @ vector, np.zeros((size, x.size))
    for row in basis:
        for _ in range(2):  # Once is not enough in floating point.
            vector = vector - (basis @ vector) @ basis
        row[:] = vector / (np.linalg.norm(vector) or 1)
        vector = x * row
    nodes, vectors = np.linalg.eigh((basis * x) @ basis.T)
    return source.low + source.width * nodes.clip(0, 1), mass * vectors[0] ** 2


class _Table:
    """A costly log density as a polynomial in each cell of the logit, and as a line beyond the last."""

    def __init__(self, function: Callable[[Floats], Floats], edges: Floats) -> None:
        starts, ends = edges[:-1], edges[1:]
        kept = []
        for rounds_left in reversed(range(10)):
            middles = (starts + ends) / 2
            t = middles[:, None] + (ends - middles)[:, None] * NODES
            values = np.maximum(function(t.ravel()), -1e9).reshape(t.shape)
            series = values @ _TO_LEGENDRE.T
            # Near an end x itself is rounded, so there the values are noisy and cannot be fitted closely.
            allowed = 1e-10 + 1e-13 * np.abs(values).max(axis=1) + 1e-13 * np.exp(np.abs(middles).clip(0, 25))
            rough = (np.abs(series[:, -2:]).sum(axis=1) > allowed) | (np.abs(series[:, 2]) > 3)
            rough &= rounds_left > 0 and rough.sum() < 500
            kept.append((starts[~rough], series[~rough]))
            if not rough.any():
                break
            starts, ends = np.append(starts[rough], middles[rough]), np.append(middles[rough], ends[rough])
        starts, series = (np.concatenate(column) for column in zip(*kept, strict=True))
        self.edges = np.append(np.sort(starts), edges[-1])
        self._series = series[np.argsort(starts)].T
        self._slopes = self._inside(edges[[0, -1]]) - self._inside(edges[[0, -1]] + [1, -1])

    def __call__(self, left: Floats, right: Floats) -> Floats:
        t = left - right
        inside = np.clip(t, self.edges[0], self.edges[-1])
        return self._inside(inside) + np.abs(t - inside) * np.where(t < 0, *self._slopes)

    def _inside(self, t: Floats) -> Floats:
        cell = np.searchsorted(self.edges[1:-1], t)
        start, end = self.edges[cell], self.edges[cell + 1]
        return legendre.legval(2 * (t - start) / (end - start) - 1, self._series[:, cell], tensor=False)
