"""Martins' reader. Each call has a new a, so that no table is reused."""

import statistics
import time
from collections.abc import Callable

import numpy as np

from lagado import deception


def main(quick: bool = False) -> None:
    many, cap, readers = (1000, 50, 5) if quick else (10**6, 2000, 1000)
    calls: dict[str, Callable[[float], object]] = {
        "all 201 posteriors for 200 articles": lambda a: deception.posterior(np.arange(201), 200, a, a),
        f"one posterior for {many:,} articles": lambda a: deception.posterior(many * 11 // 20, many, a, a),
        "the limit at 201 values of q": lambda a: deception.limit(np.linspace(0, 1, 201), a, a),
        "the joint posterior in 40 × 40 bins": lambda a: deception.joint_posterior(120, 200, a, a),
        f"articles needed, up to {cap:,}": lambda a: deception.articles_needed(0.6, a, a, cap=cap),
        f"{readers:,} readers for 200 steps": lambda a: deception.Readership(
            readers=readers, a=a, rng=1
        ).run_model(),
    }
    deception.Readership(steps=0)  # Import Mesa before the clock starts.
    rng = np.random.default_rng(1)
    for name, call in calls.items():
        seconds = []
        for a in rng.uniform(0.6, 0.7, 1 if quick else 5):
            start = time.perf_counter()
            call(a)
            seconds.append(time.perf_counter() - start)
        print(f"{name}: {statistics.median(seconds) * 1000:,.1f} ms")


if __name__ == "__main__":
    main()
