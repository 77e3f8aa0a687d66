"""How likely a run of articles is under a theory: the mean of q^i (1 − q)^(r − i) over both priors.

Here q = ed + (1 − e)h, and h is the chance that an honest article supports A: a under A, 1 − b under B.
`Table` gives every i and r up to a size. `weighed_cells` gives one case of any size.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from lagado.deception.checks import Counts
from lagado.deception.priors import Prior
from lagado.deception.quadrature import Floats, binomial_cuts, log, log_chance, log_sum
from lagado.deception.shapes import Nodes

LARGEST_TABLE = 20_000
_STRIDE = 64
_NEGLIGIBLE = 32  # In logs: pairs of cells this far below the total are left out.


def log_evidence(supporting: Counts, read: Counts, honest: tuple[float, float], e: Prior, d: Prior) -> Floats:
    """A row for each theory and a column for each case, by whichever method is quicker."""
    result = np.empty((2, len(read)))
    size = int(read.max(initial=0, where=read <= LARGEST_TABLE))
    # One integral costs about as much as a table of size 500.
    if size > 500 * np.sqrt(np.sum(read <= size)):
        size = int(read.max(initial=0, where=read <= 500))
    for count, cases in cases_by_value(read):
        if count <= size:
            result[:, cases] = table(size, honest, e, d)[count][:, supporting[cases]]
        else:
            parts = e.nodes(binomial_cuts(count)), d.nodes(binomial_cuts(count))
            distinct, places = np.unique(supporting[cases], return_inverse=True)
            totals = [[_integral(i, count, h, *parts) for i in distinct] for h in honest]
            result[:, cases] = np.array(totals)[:, places]
    return result


def cases_by_value(values: NDArray[Any]) -> Iterator[tuple[Any, Counts]]:
    """Each distinct value, and the indices at which it occurs."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts)[1:], strict=True)


class Table:
    """`table[r][..., i]` is the log chance of one given run of r articles with i for A.

    A run goes on with an article for A or one for B, so each row is the sum of neighbours in the next.
    To save memory only every 64th row is kept, and the rows between are worked out again when asked for.
    """

    def __init__(self, last: Floats) -> None:
        self._size = last.shape[-1] - 1
        self._kept = [row for k, row in enumerate(_shortened(last, self._size + 1)) if k % _STRIDE == 0]
        self._latest: tuple[int, list[Floats]] = -1, []  # a stretch, and its rows

    def __getitem__(self, read: int) -> Floats:
        stretch, place = divmod(self._size - read, _STRIDE)
        if (latest := self._latest)[0] != stretch:  # Another thread may replace it meanwhile.
            latest = self._latest = stretch, [*_shortened(self._kept[stretch], _STRIDE)]
        return latest[1][place]


def _shortened(row: Floats, rows: int) -> Iterator[Floats]:
    for _ in range(min(rows, row.shape[-1])):
        yield row
        row = _log_add(row[..., :-1], row[..., 1:])


def _log_add(x: Floats, y: Floats) -> Floats:
    """np.logaddexp, from functions that NumPy vectorizes: several times quicker on long rows."""
    if x.shape[-1] < 200:
        return np.logaddexp(x, y)
    top = np.maximum(x, y)
    gap = np.minimum(x, y) - np.maximum(top, -1e300)
    return top + np.log(1 + np.exp(np.maximum(gap, -40)))


def table(size: int, honest: tuple[float, float], e: Prior, d: Prior) -> Table:
    """A table that reaches at least `size` articles, with a line for each theory."""
    return _table(size + -size % _STRIDE, honest, e, d)


@lru_cache(maxsize=8)
def _table(size: int, honest: tuple[float, float], e: Prior, d: Prior) -> Table:
    """Sum over the number m of deceptions, by Horner's scheme. Every term is positive, so none cancels.

    The count for A is that among m deceptions, which depends on d alone, plus that among size − m honest
    articles. Each pass adds an honest article to the terms so far, then the term with one more deception.
    """
    deceptions = _log_moments(e, size) + log_choices(size)
    slanted = Table(_log_moments(d, size))
    for_a, for_b = log(np.array([honest, np.subtract(1, honest)]))[:, :, None]
    factorials = gammaln(np.arange(size + 1) + 1)
    padded = np.full((2, size + 2), -np.inf)
    for m in range(size + 1):
        choices = factorials[m] - factorials[: m + 1] - factorials[m::-1]
        earlier = _log_add(padded[:, : m + 1] + for_a, padded[:, 1 : m + 2] + for_b)
        padded[:, 1 : m + 2] = _log_add(earlier, deceptions[m] + choices + slanted[m])
    return Table(padded[:, 1:] - log_choices(size))


def log_choices(count: int) -> Floats:
    """The logs of the binomial coefficients."""
    factorials = gammaln(np.arange(count + 1) + 1)
    return factorials[-1] - factorials - factorials[::-1]


def _log_moments(prior: Prior, count: int) -> Floats:
    """log E[x^i (1 − x)^(count − i)] for each i."""
    nodes = prior.nodes(binomial_cuts(count))
    value, rest, log_weight = nodes.value.ravel(), nodes.rest.ravel(), nodes.log_weight.ravel()
    powers = np.arange(count + 1.0)[:, None]
    blocks = np.array_split(powers, min(count, count * len(value) // 50_000) + 1)
    return np.concatenate([log_sum(log_weight + log_chance(i, count - i, value, rest), 1) for i in blocks])


def _integral(supporting: int, read: int, h: float, e: Nodes, d: Nodes) -> Floats:
    return log_sum(np.concatenate([masses for _, _, masses in weighed_cells(supporting, read, h, e, d)]))


def weighed_cells(
    supporting: int, read: int, h: float, e: Nodes, d: Nodes
) -> Iterator[tuple[Counts, Counts, Floats]]:
    """The cells of e and of d in each pair that matters, and the log of prior × likelihood over the pair.

    Long reading leaves only a thin band along a curve of equal q. A bound on each pair finds that band.
    """

    def weigh(rows: Counts, columns: Counts) -> Floats:
        share, honest = e.value[rows, :, None], e.rest[rows, :, None]
        q = share * d.value[columns, None] + honest * h
        rest = share * d.rest[columns, None] + honest * (1 - h)
        terms = log_chance(supporting, read - supporting, q, rest)
        terms += e.log_weight[rows, :, None]
        terms += d.log_weight[columns, None]
        return log_sum(terms.reshape(len(rows), terms[:1].size), axis=1) if len(rows) else np.empty(0)

    e_mass, d_mass = log_sum(e.log_weight, axis=1), log_sum(d.log_weight, axis=1)
    d_low, d_high = d.value[:, 0] - h, d.value[:, -1] - h
    best = -np.inf
    for block in np.array_split(
        np.arange(len(e_mass)), min(len(e_mass), e_mass.size * d_mass.size // 500_000 + 1)
    ):
        e_low, e_high = e.value[block, :1], e.value[block, -1:]
        least = h + np.minimum(e_low * d_low, e_high * d_low)
        most = h + np.maximum(e_low * d_high, e_high * d_high)
        likeliest = np.clip(supporting / max(read, 1), least - 1e-15, most + 1e-15).clip(0, 1)
        bound = (
            e_mass[block, None] + d_mass + log_chance(supporting, read - supporting, likeliest, 1 - likeliest)
        )
        best = max(best, weigh(block, bound.argmax(axis=1)).max())
        rows, columns = np.nonzero(bound >= best - _NEGLIGIBLE)
        for start in range(0, len(rows) + 1, 128):
            cells = block[rows[start : start + 128]], columns[start : start + 128]
            yield *cells, weigh(*cells)
