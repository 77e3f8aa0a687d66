"""Trusts that have mass on exactly 0 or 1: which are allowed, and for how long a run."""

import bisect
import math

import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.scenario.notation.distributions import Distribution, Shape, ShapeParameter, bounds


def check_trust(trust: Distribution) -> None:
    """Refuse certainty about a source, since two such sources can contradict each other."""
    inner = _inner_shapes(trust)
    if not any(bounds(shape.weight)[0] > 0 for shape in inner) and len(inner) < len(trust.possible_shapes):
        raise InputError(
            "a trust cannot put all its mass on exactly 0 or 1, since two such sources could contradict "
            'each other. Use a value such as 0.999, or a mixture such as "0.5*0.5 + 0.5*1".'
        )
    for shape in inner:
        if shape.kind in ("point", "uniform") and (
            bounds(shape.parameters[-1])[0] < limits.SMALLEST_TRUST or bounds(shape.parameters[0])[1] >= 1
        ):
            raise InputError(
                f"this trust can be drawn at, or within {limits.SMALLEST_TRUST:g} of, exactly 0 or 1. "
                "Keep it between values such as 0.001 and 0.999."
            )


def check_run_length(trust: Distribution, steps: int) -> None:
    """Mass on 0 or 1 lets the odds on a source's report grow with every step, until they overflow."""

    def overflows(reports: int) -> bool:
        return _largest_log_odds(trust, reports) > math.log(limits.TRUST_ODDS)

    if len(trust.shapes) > 1 and overflows(steps):
        longest = max(0, bisect.bisect(range(steps), False, key=overflows) - 1)
        raise InputError(
            f"{quoted(trust.as_typed)} has mass on 0 or 1, so its odds could overflow after {longest:,} "
            "steps. Use no more steps than that, or 0.001 and 0.999 in place of 0 and 1."
        )


def _end_of(shape: Shape) -> float | None:
    """0 or 1, if all of the shape lies there."""
    values = set(shape.parameters)
    return next((end for end in (0.0, 1.0) if shape.kind in ("point", "uniform") and values == {end}), None)


def _inner_shapes(trust: Distribution) -> list[Shape]:
    return [shape for shape in trust.possible_shapes if _end_of(shape) is None]


def _largest_log_odds(trust: Distribution, reports: int) -> float:
    """After reports that all suit one end, the end keeps its mass, and the rest of the trust shrinks."""
    ends = {end for shape in trust.possible_shapes if (end := _end_of(shape)) is not None}
    weighted = [(shape, weight) for shape in _inner_shapes(trust) if (weight := bounds(shape.weight)[0]) > 0]
    return max(
        (
            -max(math.log(weight) + _log_left(shape, end, reports) for shape, weight in weighted)
            for end in ends
        ),
        default=0.0,
    )


def _log_left(shape: Shape, end: float, reports: int) -> float:
    """Roughly log E[ρⁿ] for the end 1, and log E[(1 − ρ)ⁿ] for 0, at the worst draw of the parameters."""

    def nearness(parameter: ShapeParameter) -> float:
        return bounds(parameter)[0] if end else 1 - bounds(parameter)[1]

    towards_end = shape.parameters if end else shape.parameters[::-1]
    if shape.kind == "beta":
        a, b = bounds(towards_end[0])[0], bounds(towards_end[1])[1]
        return math.lgamma(a + reports) - math.lgamma(a) + math.lgamma(a + b) - math.lgamma(a + b + reports)
    if shape.kind == "normal":
        centre, sd = nearness(shape.parameters[0]), bounds(shape.parameters[1])[0]
        grid = np.linspace(0, 1, 2001)[1:]
        return float(np.max(reports * np.log(grid) - ((grid - centre) / sd) ** 2 / 2))
    if shape.kind == "freeform":
        last = max(place for place, height in enumerate(towards_end) if bounds(height)[0] > 0)
        return reports * math.log(min(1, (last + 1) / (len(towards_end) - 1)))
    return reports * math.log(nearness(towards_end[-1]))
