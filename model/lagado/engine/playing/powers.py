"""Multiply a trust by a whole record at once: by ρ for each right report, and by 1 − ρ for each wrong one."""

import math

import numpy as np

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import Lanes, load, spread, where
from lagado.engine.drawing.programs import SAFE_LOG_SWING
from lagado.engine.playing.trust import DISTRUST, TRUST, multiply, rescale_latest
from lagado.engine.state import SILENT, State

_TABLED = 32  # powers of each shared node ρ, and then as many of 1 − ρ


def table_powers(state: State) -> None:
    """For a state whose priors will not change."""
    nodes, exponents = state.plan.shared_nodes, np.arange(_TABLED)[:, None]
    state.grow("powers", 2 * _TABLED, len(nodes))
    state.powers[:] = np.vstack([nodes**exponents, (1 - nodes) ** exponents])


@inlined
def learn_record(state: State, row: int, right: int, wrong: int) -> None:
    """Call `update_means` afterwards."""
    prior, powers = state.plan.programs[state.priors[row]], state.powers
    if prior.is_point:
        return
    is_tabled = len(powers) > 0 and prior.shared_nodes >= 0 and max(right, wrong) < _TABLED
    if is_tabled and stays_in_range(state, row, right + wrong):
        tabled = powers[right][prior.shared_nodes :], powers[_TABLED + wrong][prior.shared_nodes :]
        multiply(state, row, float(SILENT), _tabled_powers, tabled)
    else:
        _learn_in_pieces(state, row, right, wrong)


@inlined
def stays_in_range(state: State, row: int, reports: int) -> bool:
    """Whether a trust can take so many more reports before its weights are rescaled."""
    rescale_every = state.plan.programs[state.priors[row]].rescale_every
    return rescale_every == 0 or state.unscaled[row, 0] + reports <= rescale_every


@inlined
def _tabled_powers(reliability: Lanes, at: int, tabled: tuple[Array, Array]) -> Lanes:
    return load(tabled[0], at) * load(tabled[1], at)


@kernel
def _learn_in_pieces(state: State, row: int, right: int, wrong: int) -> None:
    rescale_every = state.plan.programs[state.priors[row]].rescale_every
    pieces = _pieces(state, row, right, wrong, rescale_every) if rescale_every else 1
    while True:
        times = (right, wrong) if pieces == 1 else (right // pieces, wrong // pieces)
        right, wrong, pieces = right - times[0], wrong - times[1], pieces - 1
        if min(times):
            multiply(state, row, float(SILENT), _power, (times[0], -1))
            state.sum_count -= 1
        multiply(state, row, float(SILENT), _power, (times[1] or times[0], -int(times[1] == 0)))
        if not pieces:
            return
        rescale_latest(state)


@inlined
def _pieces(state: State, row: int, right: int, wrong: int, rescale_every: int) -> int:
    """So many that the total weight stays in range in each. By Jensen's inequality, E[ρ^n] ≥ ⟨τ⟩^n."""
    mean = state.means[row, TRUST if right > wrong else DISTRUST]
    return 1 + int(
        abs(right - wrong) * math.log(mean) / SAFE_LOG_SWING + 2 * min(right, wrong) / rescale_every
    )


@inlined
def _power(reliability: Lanes, at: int, context: tuple[int, int]) -> Lanes:
    """So many factors of ρ, or for wrong reports of 1 − ρ, by squaring."""
    times, right = context
    power, base = spread(1.0), where(right, reliability, 1 - reliability)
    while True:
        for _ in range(5):  # Most counts end within five bits, so the loop's end is predictable.
            power, base, times = where(-(times & 1), power * base, power), base * base, times >> 1
        if not times:
            return power
