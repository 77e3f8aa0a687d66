"""Turn a distribution into pieces, integrating out every drawn parameter.

The reader does not know which value was drawn, so her density is the shape's, averaged over the draws.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.special import expit

from lagado.deception.interpolant import Interpolant
from lagado.deception.quadrature import (
    GRADED,
    ORDER,
    Floats,
    binomial_cuts,
    log,
    log_sides,
    log_sum,
    logit_cuts,
    nodes_between,
)
from lagado.deception.shapes import Piece, fixed_pieces, log_density, shape_cuts
from lagado.engine.priors.gauss import Quadrature, compressed, value_of
from lagado.errors import InputError
from lagado.scenario.notation.distributions import Distribution, Draw, Shape, bounds, draws_of

_MOST_DRAWS = 11
_MOST_CASES = 256  # Ways to choose one piece for each draw of a shape.
_MOST_NODES = 150  # Of the draws beside the leading one: each costs a full integral at every x.
_MOST_FREEFORM_NODES = 2**18
_WORST_ERROR = 1e-3
_SIZES = (2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 45, 64, 96)
_TOO_HARD = (
    "its drawn parameters are too many or too wide to integrate out accurately. "
    "Fix some of them, or narrow their ranges."
)


def pieces_of(distribution: Distribution) -> Iterator[Piece]:
    for shape in distribution.possible_shapes:
        options = {draw: list(pieces_of(draw.distribution)) for draw in dict.fromkeys(draws_of(shape))}
        if len(options) > _MOST_DRAWS or math.prod(map(len, options.values())) > _MOST_CASES:
            raise InputError(_TOO_HARD)
        for chosen in itertools.product(*options.values()):
            pieces = _pieces_given(shape, dict(zip(options, chosen, strict=True)))
            yield from (piece for piece in pieces if piece.weight > 0)


def _pieces_given(shape: Shape, sources: dict[Draw, Piece]) -> Iterator[Piece]:
    """The pieces of a shape when each of its draws comes from one piece of that draw's distribution."""
    weight = math.prod(source.weight for source in sources.values())
    free = [draw for part in shape.parameters for draw in draws_of(part) if sources[draw].width]
    if not free:
        # A mixture's weight is linear in its draw, so the mean of the draw serves.
        means = {draw: _gauss(source, 1)[0].item() for draw, source in sources.items()}
        parameters = [value_of(parameter, means) for parameter in shape.parameters]
        yield from fixed_pieces(shape.kind, parameters, weight * value_of(shape.weight, means))
    elif shape.kind == "point" or (shape.kind == "uniform" and len(set(shape.parameters)) == 1):
        yield _moving_point(shape, free[0], sources, weight)
    elif shape.kind == "freeform":
        heights = _mean_heights(shape, sources)
        yield from fixed_pieces("freeform", heights.tolist(), weight * float(np.trapezoid(heights)))
    else:
        for low, high, leader in _spans(shape, sources, free):
            yield _averaged(shape, sources, leader, low, high, weight)


def _moving_point(shape: Shape, draw: Draw, sources: dict[Draw, Piece], weight: float) -> Piece:
    """A point that `between` slides along: the draw's own density, stretched and perhaps mirrored."""
    source = sources[draw]
    ends = {draw: np.array([source.low, source.high])}
    start, end = value_of(shape.parameters[0], ends)
    first, last = log(value_of(shape.weight, ends) * np.ones(2))

    def density(left: Floats, right: Floats) -> Floats:
        if start > end:
            left, right = right, left
        return source.log_density(left, right) + np.logaddexp(first + right, last + left)

    return Piece(
        weight, min(start, end), max(start, end), density, 1 - source.cuts if start > end else source.cuts
    )


def _mean_heights(shape: Shape, sources: dict[Draw, Piece]) -> Floats:
    """An average of freeforms is a freeform, once each is scaled to an area of its weight."""

    def heights(size: int) -> Floats:
        drawn, log_weight = _joint_nodes(sources, size)
        values = [value_of(parameter, drawn) for parameter in shape.parameters]
        area = sum(values) - (values[0] + values[-1]) / 2
        scale = np.exp(log_weight) * value_of(shape.weight, drawn) / area
        return np.array([np.sum(scale * value) for value in values])

    return heights(_settle(heights, sources, _MOST_FREEFORM_NODES)[0])


def _extremes(shape: Shape, sources: dict[Draw, Piece]) -> list[Floats]:
    """Each parameter's values at the corners of the draws' ranges."""
    ranges = np.meshgrid(*([source.low, source.high] for source in sources.values()))
    corners = dict(zip(sources, ranges, strict=True))
    return [np.ravel(value_of(parameter, corners)) for parameter in shape.parameters]


def _spans(shape: Shape, sources: dict[Draw, Piece], free: list[Draw]) -> Iterator[tuple[float, float, Draw]]:
    """The intervals in which the averaged density is smooth, each with the draw that moves it most."""
    if shape.kind != "uniform":
        yield 0, 1, free[0]
        return
    starts, ends = _extremes(shape, sources)
    for low, high in itertools.pairwise(np.unique(np.concatenate([starts, ends]).round(14))):
        moving = shape.parameters[0] if (low + high) / 2 < starts.max() else shape.parameters[1]
        yield low, high, [free[0], *(draw for draw in draws_of(moving) if draw in free)][-1]


def _averaged(
    shape: Shape, sources: dict[Draw, Piece], leader: Draw, low: float, high: float, weight: float
) -> Piece:
    """Integrate the leading draw on a fine grid, and the others on as many Gauss nodes as they need."""
    source = sources[leader]
    others = {draw: piece for draw, piece in sources.items() if draw != leader}
    cuts, grid = _resolution(shape, source)

    def density(size: int, t: Floats) -> Floats:
        drawn, log_weight = _joint_nodes(others, size)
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
        parameters = [value_of(parameter, drawn) for parameter in shape.parameters]
        if shape.kind == "uniform":
            terms = -np.log(np.maximum(parameters[1] - parameters[0], 1e-16))
        else:
            terms = log_density(shape.kind, parameters, *log_sides(t))
        terms = terms + (
            log_weight + log_step + source.log_density(left, right) + log(value_of(shape.weight, drawn))
        )
        return log_sum(terms.reshape(len(t), -1), axis=1)

    def masses(size: int, t: Floats) -> Floats:
        return np.exp(density(size, t) + sum(log_sides(t)))

    # Test convergence where the mass is: a narrow density could lie between evenly spread points.
    probes = np.union1d(np.linspace(-6, 6, 24), logit_cuts(cuts))
    if others:
        rough = masses(2, probes)
        probes = probes[rough >= 1e-9 * rough.max()]
    size, error = _settle(lambda size: masses(size, probes[:: len(probes) // 25 + 1]), others, _MOST_NODES)
    # Only a beta can have poles at the ends, and only its density keeps its digits that far out.
    outer = GRADED if shape.kind == "beta" else GRADED[np.abs(GRADED) <= 20]
    # Averaging over further draws makes each value dearer and the density smoother, so fewer cuts serve.
    first = np.union1d(outer, logit_cuts(cuts[size // 2 :: size]))
    fitted = Interpolant(lambda t: density(size, t), first, 1e-10 + 100 * error)
    if shape.kind == "beta":  # At the very ends, the smallest parameter that can be drawn outweighs the rest.
        fitted.powers = np.array([values.min() - 1 for values in _extremes(shape, sources)])
    return Piece(weight, low, high, fitted, np.append(cuts, expit(fitted.edges)))


def _resolution(shape: Shape, source: Piece) -> tuple[Floats, Floats]:
    """Cuts in x and a grid for the leading draw, both fine enough for the shape at its sharpest."""
    least, most = np.transpose([bounds(parameter) for parameter in shape.parameters])
    if shape.kind == "normal":
        sharpness = ((most[0] - least[0]) / least[1] / 2) ** 2
        return shape_cuts("normal", least), source.grid(binomial_cuts(sharpness))
    cuts = shape_cuts("beta", most) if shape.kind == "beta" else np.empty(0)
    return cuts, source.grid(cuts)


def _covering(
    shape: Shape, drawn: dict[Draw, Floats], leader: Draw, source: Piece, x: Floats
) -> tuple[Floats, Floats]:
    """The interval of the leading draw, in logits, for which a uniform covers x. Its ends move linearly."""
    first: Any = 0.0
    last: Any = 1.0
    for parameter, sign in zip(shape.parameters, (1, -1), strict=True):
        start, end = (
            sign * (x - value_of(parameter, drawn | {leader: at})) for at in (source.low, source.high)
        )
        crossing = start / np.where(start == end, 1, start - end)
        first = np.maximum(first, np.where(start >= 0, 0, np.where(end > 0, crossing, 1)))
        last = np.minimum(last, np.where(end >= 0, 1, np.where(start > 0, crossing, 0)))
    return logit_cuts(first), logit_cuts(np.maximum(first, last))


def _settle(masses: Callable[[int], Floats], sources: dict[Draw, Piece], most: int) -> tuple[int, float]:
    """How many nodes each draw needs for `masses` to stop changing, and the last relative change."""
    draws = sum(source.width > 0 for source in sources.values())
    if not draws:
        return 1, 0
    size, error, latest = 1, np.inf, masses(1)
    for size in (size for size in _SIZES if size**draws <= most):
        before, latest = latest, masses(size)
        error = np.abs(latest - before).sum() / (latest.sum() + 1e-12)
        if error < 1e-11:
            break
    if error > _WORST_ERROR:
        raise InputError(_TOO_HARD)
    return size, error


def _joint_nodes(sources: dict[Draw, Piece], size: int) -> tuple[dict[Draw, Floats], Floats]:
    rules = [_gauss(source, size) for source in sources.values()]
    values = np.meshgrid(*(nodes for nodes, _ in rules))
    weights = np.prod(np.meshgrid(*(weights for _, weights in rules)), axis=0)
    drawn = {draw: value.reshape(-1, 1, 1) for draw, value in zip(sources, values, strict=True)}
    return drawn, log(weights).reshape(-1, 1, 1)


def _gauss(source: Piece, size: int) -> tuple[Floats, Floats]:
    """The Gauss rule of a piece's own density."""
    if not source.width:
        return np.array([source.low]), np.ones(1)
    grid = source.grid(binomial_cuts(size**2))
    left, right, log_weight = nodes_between(grid[:-1], grid[1:])
    log_weight = (log_weight + source.log_density(left, right)).reshape(1, -1)
    nodes, log_weights = compressed(size, Quadrature(np.exp(left).reshape(1, -1), log_weight))
    return source.low + source.width * nodes[0].clip(0, 1), np.exp(log_sum(log_weight) + log_weights[0])
