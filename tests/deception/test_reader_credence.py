"""`posterior` and `limit`, against reference values, closed forms and mpmath."""

import subprocess
import sys
from math import comb

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, special, stats

from lagado import InputError
from lagado.deception import joint_posterior, limit, mean_sd, posterior

PAPER = "beta(0.6, 2.4)"

# From a separate implementation: exact Gauss quadrature for the posteriors, adaptive for the limits.
POSTERIORS = [
    (7, 10, 0.7, 0.7, PAPER, 0.8860779268762463),
    (120, 200, 0.6, 0.6, PAPER, 0.9324457403644358),
    (200, 200, 0.6, 0.6, PAPER, 0.7285992692479326),
    (140, 200, 0.7, 0.7, "beta(1, 1)", 0.8532547135865515),
    (20, 50, 0.8, 0.6, "beta(2, 8)", 0.01716454709753475),
    (1400, 2000, 0.7, 0.7, "beta(0.4, 0.93)", 0.9784349999269105),
]
LIMITS = [
    (0.55, 0.65, 0.65, PAPER, 0.7368416210811652, 0.6485843465236907),
    (0.649, 0.65, 0.65, PAPER, 0.9932162739035767, 0.8846426990484509),
    (0.9, 0.65, 0.65, PAPER, 0.8385473917205979, 0.8221609108575497),
    (0.699, 0.7, 0.7, "beta(1, 1)", 0.9209752323610357, 0.699),
    (0.45, 0.8, 0.6, "beta(2, 8)", 0.0197080714531476, 0.051486793727065494),
]
THEORIES = [(0.8, 0.6), (0.3, 0.4), (1, 1), (0, 0.7), (1, 0.2)]


def beta_moments(alpha, beta):
    return lambda j, k: mp.beta(alpha + j, beta + k) / mp.beta(alpha, beta)


def density_moments(density, *points):
    def moment(j, k):
        return integrate.quad(
            lambda x: density(x) * x**j * (1 - x) ** k,
            points[0],
            points[-1],
            points=points,
            epsabs=0,
            epsrel=1e-12,
        )[0]

    return lambda j, k: moment(j, k) / moment(0, 0)


def drawn_moments(moments, *ranges):
    """Average over uniform draws."""
    nodes, weights = special.roots_sh_legendre(24)
    if not ranges:
        return moments()
    (low, high), *rest = ranges
    parts = [drawn_moments(lambda *more, x=x: moments(x, *more), *rest) for x in low + (high - low) * nodes]
    return lambda j, k: sum(weight * part(j, k) for weight, part in zip(weights, parts, strict=True))


def point_moments(x):
    return lambda j, k: x**j * (1 - x) ** k


def uniform_moments(low, high):
    return drawn_moments(point_moments, (low, high))


def mixed(*parts):
    return lambda j, k: sum(weight * moments(j, k) for weight, moments in parts)


def freeform_moments(*heights):
    knots = np.linspace(0, 1, len(heights))
    return density_moments(lambda x: np.interp(x, knots, heights), *knots)


def normal_moments(centre, sd):
    return density_moments(lambda x: np.exp(-(((x - centre) / sd) ** 2) / 2), 0, centre, 1)


PRIORS = {
    "0.3": point_moments(0.3),
    "uniform(0.1, 0.4)": uniform_moments(0.1, 0.4),
    "beta(0.01, 0.01)": beta_moments(0.01, 0.01),
    "beta(3, 0.2)": beta_moments(3, 0.2),
    "beta(2000, 9000)": beta_moments(2000, 9000),
    "normal(0.1, 0.3)": normal_moments(0.1, 0.3),
    "freeform(0, 2, 0, 0, 1, 3)": freeform_moments(0, 2, 0, 0, 1, 3),
    "1*0 + 1*1 + 2*beta(2, 5)": mixed((1, point_moments(0)), (1, point_moments(1)), (2, beta_moments(2, 5))),
    "normal(uniform(0.1, 0.3), 0.1)": drawn_moments(lambda m: normal_moments(m, 0.1), (0.1, 0.3)),
    "normal(uniform(0.2, 0.3), uniform(0.1, 0.2))": drawn_moments(normal_moments, (0.2, 0.3), (0.1, 0.2)),
    "beta(0.5*0.5 + 0.5*3, uniform(1, 4))": drawn_moments(
        lambda b: mixed((1, beta_moments(0.5, b)), (1, beta_moments(3, b))), (1, 4)
    ),
    "uniform(uniform(0, 0.2), uniform(0.3, 0.6))": drawn_moments(uniform_moments, (0, 0.2), (0.3, 0.6)),
    "freeform(1, uniform(0, 2), 0)": drawn_moments(lambda h: freeform_moments(1, h, 0), (0, 2)),
    "between(0.5, 0.1, beta(2, 1))": density_moments(lambda x: 0.5 - x, 0.1, 0.5),
    "between(uniform(0, 0.2), uniform(0.5, 0.9), uniform(0, 1))": drawn_moments(
        lambda w: uniform_moments(0.5 * w, 0.2 + 0.7 * w), (0, 1)
    ),
    "between(1*0 + 3*beta(2, 3), 1*0.2 + 1*beta(5, 2), uniform(0, 1))": drawn_moments(
        lambda w: mixed((1 + w, point_moments(0.2 * w)), (3 - w, beta_moments(2 + 3 * w, 3 - w))), (0, 1)
    ),
}


def share(under_a, under_b):
    return float(under_a / (under_a + under_b))


@pytest.mark.parametrize(("supporting", "read", "a", "b", "prior", "expected"), POSTERIORS)
def test_reference_posteriors(supporting, read, a, b, prior, expected):
    assert posterior(supporting, read, a, b, prior) == approx(expected, abs=1e-10)
    assert posterior(np.arange(read + 1), read, a, b, prior)[supporting] == approx(expected, abs=1e-10)
    assert joint_posterior(supporting, read, a, b, prior).credence == approx(expected, abs=1e-10)


@pytest.mark.parametrize(("q", "a", "b", "prior", "exact", "printed"), LIMITS)
def test_reference_limits(q, a, b, prior, exact, printed):
    assert limit(q, a, b, prior) == approx(exact, abs=1e-10)
    assert limit(q, a, b, prior, as_printed=True) == approx(printed, abs=1e-10)


@pytest.mark.parametrize("notation", PRIORS)
def test_the_whole_notation_for_both_priors(notation):
    """Expand q^3 (1 − q)^2 by how many of each kind of article were deceptions."""
    moments = {(j, k): PRIORS[notation](j, k) for j in range(6) for k in range(6 - j)}

    def evidence(h):
        return sum(
            comb(3, j)
            * comb(2, k)
            * h ** (3 - j)
            * (1 - h) ** (2 - k)
            * moments[j + k, 5 - j - k]
            * moments[j, k]
            / moments[0, 0] ** 2
            for j in range(4)
            for k in range(3)
        )

    for a, b in THEORIES:
        expected = share(0.3 * evidence(a), 0.7 * evidence(1 - b))
        assert posterior(3, 5, a, b, notation, notation, prior=0.3) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("notation", PRIORS)
def test_long_reading_approaches_the_limit(notation):
    for priors in ((notation, "beta(2, 3)"), ("beta(2, 3)", notation)):
        expected = limit(0.53, 0.57, 0.5, *priors)
        assert posterior(530_000, 10**6, 0.57, 0.5, *priors) == approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    "deception", ["beta(0.02, 0.05)", "normal(0.2, 0.001)", "uniform(0, 0.1)", "beta(9000, 9000)"]
)
@pytest.mark.parametrize("slant", ["beta(0.3, 0.3)", "normal(0.5, 0.002)", 1])
def test_the_table_and_the_integral_agree_far_into_the_tails(deception, slant):
    tabled = posterior(np.arange(801), 800, 0.503, 0.499, deception, slant)
    for supporting in (0, 90, 400, 800):
        assert posterior(supporting, 800, 0.503, 0.499, deception, slant) == approx(
            tabled[supporting], abs=1e-9
        )


@pytest.mark.parametrize("supporting", [550_000, 650_000, 999_000])
def test_a_million_articles(supporting):
    """With a uniform slant, the integral over d is a difference of incomplete beta functions."""
    read = 10**6
    q = stats.beta(supporting + 1, read - supporting + 1)

    def evidence(h):
        def integrand(e):
            return (q.cdf(h + e * (1 - h)) - q.cdf(h - e * h)) * e**0.5 * (1 - e) ** 1.4

        edge = max(1 - q.mean() / h, (q.mean() - h) / (1 - h))
        points = np.clip(edge + q.std() * np.array([-30, -3, 0, 3, 30]), 0, 1)
        return integrate.quad(integrand, 0, 1, points=points, epsabs=0, epsrel=1e-10, limit=200)[0]

    expected = share(evidence(0.65), evidence(0.4))
    assert posterior(supporting, read, 0.65, 0.6, "beta(2.5, 2.4)") == approx(expected, abs=1e-8)


@pytest.mark.parametrize(("a", "b"), THEORIES)
@pytest.mark.parametrize(("e", "d"), [((0.6, 2.4), (1, 1)), ((2, 0.5), (0.5, 3)), ((0.3, 0.6), (4, 0.5))])
def test_the_limit_against_mpmath(a, b, e, d):
    def density(q, h):
        def integrand(x):
            slant = h + (q - h) / x
            inside = x < 1 and 0 < slant < 1
            return inside and x ** (e[0] - 2) * (1 - x) ** (e[1] - 1) * slant ** (d[0] - 1) * (1 - slant) ** (
                d[1] - 1
            )

        return mp.quad(integrand, [1 - q / h if q < h else (q - h) / (1 - h), 1])

    with mp.workdps(25):
        expected = [
            share(density(mp.mpf(q), mp.mpf(a)), density(mp.mpf(q), 1 - mp.mpf(b))) for q in (0.01, 0.55)
        ]
    assert limit([0.01, 0.55], a, b, f"beta{e}", f"beta{d}") == approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "prior", [PAPER, "uniform(0, 1)", "beta(0.01, 0.01)", "normal(0.2, 0.2)", "1*0 + 9*beta(5, 2)"]
)
def test_the_limit_is_certain_at_an_honest_rate_if_deception_can_be_tiny(prior):
    assert limit([0.7, 0.3, 1 - 0.7], 0.7, 0.7, prior).tolist() == [1, 0, 0]


@pytest.mark.parametrize("prior", ["normal(0.6, 0.02)", "normal(uniform(0.5, 0.6), 0.02)"])
def test_however_unlikely_tiny_deception_is(prior):
    assert limit([0.55, 0.45], 0.55, 0.55, prior).tolist() == [1, 0]
    assert 0.4 < limit(0.55, 0.55, 0.55, prior, as_printed=True) < 0.6


@pytest.mark.parametrize("alpha", [1.001, 2, 30])
def test_the_limit_at_an_honest_rate_if_it_cannot(alpha):
    under_a, under_b = (mp.betainc(alpha - 1, 8, start, 1) for start in (0, 0.4 / 0.7))
    assert limit(0.7, 0.7, 0.7, f"beta({alpha}, 8)") == approx(share(under_a, under_b), abs=1e-9)


@pytest.mark.parametrize("beta", [0.01, 0.5, 1, 2.4, 20])
def test_the_limit_at_0_and_1(beta):
    """The density of q falls as (q / h)^β near 0, and likewise near 1."""
    expected = [share(0.8**-beta, 0.4**-beta), share(0.2**-beta, 0.6**-beta)]
    assert limit([0, 1], 0.8, 0.6, f"beta(0.6, {beta})") == approx(expected, abs=1e-8)
    assert limit([0, 1], 1, 1, f"beta(0.6, {beta})").tolist() == [0, 1]


def test_at_1_the_smallest_drawn_parameter_decides():
    found = limit(1, 0.8, 0.6, "beta(uniform(1, 2), uniform(0.5, 3))")
    assert found == approx(share(0.2**-0.5, 0.6**-0.5), abs=1e-8)


def test_the_limit_as_printed_has_the_papers_ceilings():
    assert limit(0.65, 0.65, 0.65, PAPER, as_printed=True) == approx(0.889, abs=5e-4)
    assert limit(0.7, 0.7, 0.7, "uniform(0, 1)", as_printed=True) == approx(0.7)


def test_the_limit_with_point_priors():
    # With e = 0.5, q is uniform on 0.35 to 0.85 under A, and on 0.15 to 0.65 under B.
    assert limit([0.15, 0.2, 0.35, 0.5, 0.85], 0.7, 0.7, 0.5) == approx([0, 0, 1 / 3, 0.5, 1])
    # With d = 1 and a uniform e, q is uniform from h to 1.
    assert limit([0.5, 0.8, 1], 0.7, 0.7, "uniform(0, 1)", 1) == approx([0, 0.7, 0.7])
    assert limit([0.7, 0.3], 0.7, 0.7, 0).tolist() == [1, 0]
    assert limit(0.5, 0.7, 0.7, 1, 0.5, prior=0.2) == approx(0.2)
    assert limit([0, 0.3, 0.6], 0.3, 0.7, prior=0.2) == approx(0.2)
    assert limit(0.3, 0.7, 0.7, prior=[0, 1]).tolist() == [0, 1]


@pytest.mark.parametrize(("supporting", "read"), [(0, 0), (7, 10), (500_002, 10**6)])
def test_without_deception_it_is_plain_bayes(supporting, read):
    odds = 0.25 * (0.7 / 0.3) ** (2 * supporting - read + 3 - 1)
    found = posterior(supporting, read, 0.7, 0.7, 0, prior=0.2, tests_for=3, tests_against=1)
    assert found == approx(odds / (1 + odds), abs=1e-9)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 60), st.integers(0, 60), st.floats(0, 1), st.floats(0, 1), st.floats(0.01, 50))
def test_swapping_the_theories_mirrors_the_credence(yes, no, a, b, shape):
    a, b, prior = round(a, 3), round(b, 3), f"beta({shape}, 2)"
    mirrored = posterior(no, yes + no, b, a, prior, "beta(3, 2)")
    assert posterior(yes, yes + no, a, b, prior, "beta(2, 3)") == approx(1 - mirrored, abs=1e-10)


def test_a_narrow_normal_with_a_drawn_centre():
    """Far from 0 and 1 nothing is cut off, so normal(normal(m, s), t) is normal(m, √(s² + t²))."""
    drawn, plain = "normal(normal(0.4, 0.003), 0.004)", "normal(0.4, 0.005)"
    assert limit([0.355, 0.645], 0.6, 0.6, drawn) == approx(limit([0.355, 0.645], 0.6, 0.6, plain), abs=1e-9)
    assert posterior(64_200, 10**5, 0.6, 0.6, drawn) == approx(
        posterior(64_200, 10**5, 0.6, 0.6, plain), abs=1e-9
    )


def test_a_narrow_normal_with_two_draws():
    """With d = 1, q = h + e(1 − h), so the limit reads the density of e directly."""

    def density(q, h):
        def averaged(sd):
            return np.diff(stats.norm.cdf([0.29, 0.291], (q - h) / (1 - h), sd))[0]

        return integrate.quad(averaged, 0.001, 0.003, epsabs=0, epsrel=1e-12)[0] / (1 - h)

    found = limit(0.645, 0.502, 0.5, "normal(uniform(0.29, 0.291), uniform(0.001, 0.003))", 1)
    assert found == approx(share(density(0.645, 0.502), density(0.645, 0.5)), abs=1e-8)


def test_arrays_broadcast_and_an_even_split_is_exactly_even():
    grid = posterior([[3], [100]], [200, 30_000], [0.6, 0.7], 0.6)
    assert grid[1, 0] == 0.5
    assert grid[0, 1] == posterior(3, 30_000, 0.7, 0.6)
    assert type(posterior(1, 2, 0.6, 0.7)) is type(limit(0.5, 0.6, 0.7)) is float
    assert posterior([], 5, 0.6, 0.6).shape == limit([], 0.6, 0.6).shape == (0,)


def test_mean_and_sd():
    assert mean_sd(0.2, 0.2) == PAPER
    assert mean_sd(0.2, 0) == "0.2"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mean_sd(0.2, 0.5), r"from 0\.00358\d* to 0\.39.* above 0\.4"),
        (lambda: mean_sd(0, 0.1), "sd must be 0"),
        (lambda: posterior([3, 11], 10, 0.6, 0.6), "from 0 to the 10 articles read, but is 11"),
        (lambda: posterior(1.5, 10, 0.6, 0.6), "supporting must be a whole number"),
        (lambda: posterior(1, 10**9, 0.6, 0.6), "read must be .* 100,000,000"),
        (lambda: posterior(1, 2, float("nan"), 0.6), "a must be a number from 0 to 1"),
        (lambda: posterior([1, 2], [3, 4, 5], 0.6, 0.6), "broadcast"),
        (lambda: posterior(1, 2, 0.6, 0.6, slant="betta(1, 2)"), "slant: .*beta"),
        (lambda: posterior(1, 2, 1, 1, 0), "can explain 1 of 2"),
        (lambda: posterior(1, 2, 0.6, 0.6, f"freeform(1{', uniform(0, 1)' * 40})"), "too many"),
        (lambda: limit(0.5, 0.7, 0.7, 0.1), "A allows 0.63 to 0.73 and B allows 0.27 to 0.37"),
    ],
)
def test_bad_input_says_what_is_possible(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_maths_does_not_import_mesa():
    code = "import sys; from lagado import deception; assert not {'mesa', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
