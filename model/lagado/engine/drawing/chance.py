"""Random numbers as a pure function of (seed, trial, whose draw it is, what is drawn, step).

So both drivers play the same trial, any trial can be replayed alone, and the cells of a sweep share their
luck. Each key seeds a SplitMix64 stream (Steele, Lea and Flood 2014), which can be read at any position.
"""

import math

import numpy as np

from lagado.engine.compiler.kernels import inlined

RandomKey = np.uint64

# What is drawn. Stored results rest on these numbers, and on the streams in scenario/keys.py.
USE, COIN, SIZE, GROUPS, WIRING = range(5)
NETWORK = 6  # and 7, for its second probability
TRUTH, TURNS, REWIRING, LUCK = range(15, 19)

BELOW_ONE = 1 - 2.0**-53
ABOVE_ZERO = 1e-300


@inlined
def subkey(key: RandomKey, position: int) -> RandomKey:
    bits = key + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def trial_key(seed: int, trial: int) -> RandomKey:
    return subkey(subkey(np.uint64(seed), 1), trial)


@inlined
def pair_code(speaker: int, listener: int) -> int:
    """A link keeps its luck whatever other links there are. An agent's key is that of her inquiry."""
    return (1 << 62) + (speaker << 31) + listener


@inlined
def agent_key(trial: RandomKey, number: int) -> RandomKey:
    return subkey(trial, pair_code(number, number))


@inlined
def position(what: int, turn: int) -> int:
    return (what << 52) + turn


@inlined
def in_step(step: int) -> int:
    """Add this to a position, for numbers that are drawn afresh in each step."""
    return step << 36


@inlined
def uniform(key: RandomKey, at: int) -> float:
    """Strictly between 0 and 1."""
    # As the digits of a number from 1 to 2. Few processors can convert 64-bit integers in lanes.
    from_one = np.uint64(subkey(key, at) >> np.uint64(12) | np.uint64(1023 << 52)).view(np.float64)
    return float(from_one - BELOW_ONE)


@inlined
def below(count: int, key: RandomKey, at: int) -> int:
    return int(np.int32(uniform(key, at) * np.int32(count)))


@inlined
def inside(value: float) -> float:
    """Keep a continuous draw off 0 and 1, which would be certainty."""
    return min(max(value, ABOVE_ZERO), BELOW_ONE)


@inlined
def _standard_normal(key: RandomKey) -> float:
    """By a ratio of uniforms, with the bounds of Leva (1992) that spare nearly every logarithm."""
    at = 0
    while True:
        u, v = uniform(key, at), 1.7156 * (uniform(key, at + 1) - 0.5)
        x, y = u - 0.449871, abs(v) + 0.386595
        distance = x * x + y * (0.196 * y - 0.25472 * x)
        if distance < 0.27597 or (distance <= 0.27846 and v * v <= -4 * u * u * math.log(u)):
            return v / u
        at += 2


@inlined
def normal(centre: float, sd: float, key: RandomKey, at: int) -> float:
    """Cut off at 0 and 1, by rejection. A wide one is proposed evenly, so few proposals fail."""
    while True:
        if sd < 0.5:
            value = centre + sd * _standard_normal(subkey(key, at))
            if 0 < value < 1:
                return value
        else:
            value = uniform(key, at)
            if uniform(key, at + 1) < math.exp(-0.5 * ((value - centre) / sd) ** 2):
                return value
        at += 2


@inlined
def _gamma(shape: float, key: RandomKey) -> tuple[float, float]:
    """A draw (Marsaglia and Tsang 2000) as x and y in x·e^y, since for a small shape it would underflow."""
    exponent = math.log(uniform(key, 0)) / shape if shape < 1 else 0.0
    scale = (shape + 1 if shape < 1 else shape) - 1 / 3
    at = 1
    while True:
        bell, luck = _standard_normal(subkey(key, at)), uniform(key, at + 1)
        cube = (1 + bell / math.sqrt(9 * scale)) ** 3
        if cube > 0 and (
            luck < 1 - 0.0331 * bell**4
            or math.log(luck) < bell * bell / 2 + scale * (1 - cube + math.log(cube))
        ):
            return scale * cube, exponent
        at += 2


@inlined
def beta(a: float, b: float, key: RandomKey, at: int) -> float:
    (first, up), (second, down) = _gamma(a, subkey(key, at)), _gamma(b, subkey(key, at + 1))
    return inside(first / (first + (second * math.exp(down - up) if down != up else second)))
