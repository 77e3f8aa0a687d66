"""Hold a prior on enough nodes for a likelihood of any shape.

One that is not linear in ρ may jump anywhere, or take τ far into a tail of the prior. So the whole range is
cut into panels, each with Gauss–Legendre nodes, and nothing is trimmed.
"""

import math
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit

from lagado.arrays import Array
from lagado.engine.drawing.chance import BELOW_ONE
from lagado.engine.plan import SHAPES
from lagado.engine.priors.gauss import legendre
from lagado.engine.priors.quadrature import ANY_DEGREE, SMALLEST_NODE
from lagado.engine.priors.search import Extremes, Part, is_point, shape_parts
from lagado.scenario.notation.distributions import Distribution, Shape, bounds

UNBOUNDED = Extremes(-math.inf, math.inf, -math.inf)  # Nothing is known of where she will take τ.
_ORDER = 16
_LONGEST = 0.02  # Its nodes are then under 0.002 apart, which is how well a jump is placed.
_SDS_A_PANEL = 12  # of the narrowest τ
_SHARPEST_REPORT, _LEAST_SHARPNESS = 20, 4000  # in standard reports: of each step's, and of a whole run's
# In a mixture, a jump that splits one shape moves weight to the others. So no node may hold much of a shape.
_CORE_SDS, _SDS_A_CORE_PANEL = 3.5, 0.25
_TAIL = 25.0  # how far the log-density of a beta falls in it


@lru_cache(maxsize=256)
def fine_parts_of(prior: Distribution, steps: int) -> list[Part]:
    shapes, sharpness = prior.possible_shapes, max(_LEAST_SHARPNESS, _SHARPEST_REPORT * steps)
    points = shape_parts([*filter(is_point, shapes)], steps)
    return points + [_part_of(shape, sharpness, len(shapes) > 1) for shape in shapes if not is_point(shape)]


def _part_of(shape: Shape, sharpness: float, is_mixed: bool) -> Part:
    ranges = [*map(bounds, shape.parameters)]
    segments = len(ranges) - 1 if shape.kind == "freeform" else 1
    if shape.kind == "beta":
        base = _rule_on(_beta_edges(*ranges[0], *ranges[1], sharpness, is_mixed))
    elif shape.kind == "normal":
        base = _rule_on(_normal_edges(*ranges[0], ranges[1][0], sharpness, is_mixed))
    else:
        base = _rule_on(_edges(sharpness / segments, min(_LONGEST * segments, 0.25)))
    across = base[: len(base) // 2]
    nodes = expit(across) if shape.kind == "beta" else np.add.outer(np.arange(segments), across) / segments
    if shape.kind == "uniform":
        nodes = ranges[0][0] + (ranges[1][0] - ranges[0][0]) * nodes
    is_drawn_uniform = shape.kind == "uniform" and any(low < high for low, high in ranges)
    return Part(
        *(SHAPES[shape.kind], nodes.size, shape.parameters, np.append(ANY_DEGREE, base), len(across)),
        extremes=UNBOUNDED,
        share=shape.weight,
        fixed_nodes=None if is_drawn_uniform else nodes.ravel().clip(SMALLEST_NODE, BELOW_ONE),
    )


def _edges(sharpness: float, longest: float) -> Array:
    """From 0 to 1. After n standard reports, a τ that lies at ρ has an sd of about √(ρ(1 − ρ) / n)."""
    half = [0.0, min(4 / sharpness, longest)]
    while (edge := half[-1]) < 0.5:
        half.append(edge + min(longest, _SDS_A_PANEL * math.sqrt(edge * (1 - edge) / sharpness)))
    lower = np.array(half) * (0.5 / half[-1])
    return np.concatenate([lower, 1 - lower[-2::-1]])


def _normal_edges(low: float, high: float, sd: float, sharpness: float, is_mixed: bool) -> Array:
    edges = _edges(sharpness, min(_LONGEST, _SDS_A_PANEL * sd * 0.75))
    needs_core = is_mixed and _SDS_A_CORE_PANEL * sd < _LONGEST
    return np.union1d(edges, _core(low, high, sd).clip(0, 1)) if needs_core else edges


def _beta_edges(
    a_low: float, a_high: float, b_low: float, b_high: float, sharpness: float, is_mixed: bool
) -> Array:
    """In log-odds, where a beta has no poles."""
    edges = logit(_edges(sharpness + a_high + b_high, _LONGEST)[1:-1])
    edges = np.concatenate([edges[0] - _tail(a_low)[::-1], edges, edges[-1] + _tail(b_low)])
    if not is_mixed:
        return edges
    centres = math.log(a_low / b_high), math.log(a_high / b_low)
    return np.union1d(edges, _core(*centres, math.sqrt(1 / a_high + 1 / b_high)))


def _tail(slope: float) -> Array:
    """How far its panels end from the last edge. Each is about twice as long as the one before."""
    return 3 * (2.0 ** np.arange(1, math.ceil(math.log2(2 + _TAIL / slope / 3)) + 1) - 1)


def _core(low: float, high: float, sd: float) -> Array:
    low, high = low - _CORE_SDS * sd, high + _CORE_SDS * sd
    return np.linspace(low, high, math.ceil((high - low) / (_SDS_A_CORE_PANEL * sd)) + 1)


def _rule_on(edges: Array) -> Array:
    """Nodes, followed by their log-weights."""
    (nodes, log_weights), lengths = np.split(legendre(_ORDER), 2), np.diff(edges)[:, np.newaxis]
    return np.concatenate(
        [edges[:-1, np.newaxis] + lengths * nodes, np.log(lengths) + log_weights], axis=None
    )
