"""Random functions, made of the expressions and statements that an agent's methods are written in."""

import math
import random
import re
import statistics

import numpy as np

NAMES = {
    "math": math,
    "np": np,
    "statistics": statistics,
    "TABLE": np.array([0.5, -1.25, 2.0, 0.0, 0.35]),
    "COUNTS": np.array([3, 0, -2, 7]),
    "GRID": np.arange(6.0).reshape(2, 3),
    "WEIGHTS": [1, 0.5, -2],
    "BY_SIDE": {1: 0.9, -1: 2, 0: 0.5},
    "LONG": tuple(range(-3, 14)),
    "clamp": lambda x, *, least=0.01, most=0.99: max(least, min(most, x)),
}
# In a form, I stands for a whole number, X for any number, B for a condition and S for a sequence.
# The simplest come before the bar. T stands for a statement.
_FORMS = {
    "I": """
        f; a; n; f; a; 0; 1; 2; -1; 3; 20 |
        (I + I); (I - I); (I * I); (I // I); (I % I); -I; abs(I); int(X); round(X); min(I, I); max(I, I);
        len(S); math.floor(X); math.ceil(X); (I if B else I); (B + B); int(B); (I & I); (I ^ I); ~I;
        (I << I); (I >> I); COUNTS[I]; LONG[I]; sum(B for v in S); math.factorial(I % 30);
        math.comb(I % 60, I); (B * I); (I or I); divmod(I, I)[1]; np.argmax(S);
        list(S).count(I); np.searchsorted(S, X); np.digitize(X, S); np.mod(I, I); np.int64(X)
    """,
    "X": """
        x; y; z; x; y; f; a; 0.5; 2.5; 0.35; -1.5; 1e-3; 0.0 |
        I; I; (X + X); (X - X); (X * X); (X / X); (I / I); (X // X); (X % X); (X ** X); (I ** I % 1e6);
        (X ** 2); (2 ** -I); pow(X, 0.5); -X; abs(X); min(X, X); max(X, X, X); round(X, 1);
        round(X, ndigits=2); float(I); (X if B else X); (X and X); clamp(X); clamp(X, most=X); math.log(X);
        math.log(X, 2); math.exp(X); math.sqrt(X); math.tanh(X); math.log1p(X); math.pow(X, X); math.erf(X);
        math.atan(X); math.acos(X); math.lgamma(X); np.exp(X); np.log(X); np.sqrt(X); np.sign(X);
        np.clip(X, -1, 2); np.maximum(X, X); np.power(X, X); np.power(2, I); np.round(X, 1); np.floor(X);
        TABLE[I]; WEIGHTS[I]; GRID[I, I]; GRID[I][I]; (X, X, X)[I]; S[I]; sum(S); max(S); min(S, default=X);
        np.mean(S); np.sum(S); sum(v * X for v in S if B); max(S, key=lambda v: abs(v - X));
        sum(i * v for i, v in enumerate(S)); sum(v * w for v, w in zip(S, S)); (X * B); math.inf; math.nan;
        BY_SIDE[I]; np.median(S); np.max(S); np.prod(S); np.dot(S, S); np.average(S, weights=S); GRID.std();
        TABLE[I:].mean(); GRID[I:].min(); GRID.flat[I]; statistics.mean(v / 2 for v in S); np.hypot(X, X);
        np.logaddexp(X, X); np.fmax(X, X); np.divide(X, X); np.clip(X, None, X); np.rint(X); float("inf")
    """,
    "B": """
        (f > a); (x < y); (n == 0); True |
        (X < X); (X >= X); (I == I); (I != I); (X < X <= X); (not X); (B and B); (B or B); (B & B);
        (I in (1, 2)); (I not in S); bool(X); math.isnan(X); math.isclose(X, X); any(v > X for v in S);
        all([v for v in S])
    """,
    "S": """
        TABLE; COUNTS; WEIGHTS; LONG; range(f); (x, y) |
        range(I % 9, I % 9); range(I % 9, -2, -2); S[I:]; S[:I]; S[::-1]; S[I:I:2]; [X, X];
        [v + X for v in S]; [v for v in S if B]; list(reversed(S)); GRID[I];
        sorted(S); sorted(S, key=abs, reverse=B); ([X] + list(S))
    """,
}
_STATEMENTS = (
    "z = X",
    "z += X",
    "n = I",
    "n *= I",
    "z, y = y, X",
    "if B:\n    T",
    "if X:\n    T\nelse:\n    T",
    "if B:\n    return X",
    "for k in S:\n    z += k\n    T",
    "for k in range(1, f + 2):\n    n *= k\n    if B:\n        break",
    "for k in S:\n    if B:\n        continue\n    z = max(z, k)",
    "k = 0\nwhile k < 4 and B:\n    k += 1\n    z = z / 2 + X",
    "seen = []\nfor k in S:\n    if B:\n        seen.append(k * X)\nif seen:\n    z = seen[-1] + len(seen)",
    "if B:\n    w = X\nif B:\n    z = w",
    "assert B or x < 0.9",
)


def _filled(form, rng, depth):
    words = []
    for word in re.split(r"\b([IXBST])\b", form):
        if word == "T":
            indent = re.search(r" *$", "".join(words))[0]
            word = _filled(rng.choice(_STATEMENTS[:5]), rng, depth).replace("\n", "\n" + indent)
        elif word in _FORMS:
            simple, others = _FORMS[word].split("|")
            choices = others if depth and rng.random() < 0.7 else simple
            word = _filled(rng.choice(choices.split(";")).strip(), rng, depth - 1)
        words.append(word)
    return "".join(words)


def source_of(seed):
    """Of a function of two whole numbers and two floats."""
    rng = random.Random(seed)
    lines = ["n, z = 1, 0", *(_filled(rng.choice(_STATEMENTS), rng, 2) for _ in range(rng.randrange(3)))]
    lines.append(_filled("return z + n / 7 + X", rng, 3))
    return "def function(f, a, x, y):\n    " + "\n".join(lines).replace("\n", "\n    ")


def function_from(source):
    exec(source, names := dict(NAMES))
    return names["function"]
