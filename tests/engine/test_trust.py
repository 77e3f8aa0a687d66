"""⟨τ⟩ against exact arithmetic, given the same reports and credences."""

import mpmath as mp
import numpy as np
import pytest
from scipy.special import logit

import lagado
from lagado import NOT_P, P
from lagado.engine.priors import gauss
from lagado.engine.priors.search import _Search
from lagado.scenario.notation.parsing import parse_trust

mp.mp.dps = 40


def moment(shape, right, wrong):
    """E[ρ^right (1 − ρ)^wrong], in closed form or by mpmath's quadrature."""
    values = [mp.mpf(value) for value in shape.parameters]
    if shape.kind == "point":
        return values[0] ** right * (1 - values[0]) ** wrong
    if shape.kind == "beta":
        return mp.beta(values[0] + right, values[1] + wrong) / mp.beta(*values)

    def piece(low, high, more=0):
        with mp.workdps(60 + right + wrong):
            return +mp.betainc(right + 1 + more, wrong + 1, low, high)

    if shape.kind == "uniform":
        return piece(*values) / (values[1] - values[0])
    if shape.kind == "freeform":
        n, total = len(values) - 1, 0
        for i in range(n):
            slope, ends = (values[i + 1] - values[i]) * n, (mp.mpf(i) / n, mp.mpf(i + 1) / n)
            total += (values[i] - slope * ends[0]) * piece(*ends) + slope * piece(*ends, more=1)
        return total * n / (sum(values) - (values[0] + values[-1]) / 2)
    centre, sd = values

    def log_density(x):
        return -(((x - centre) / sd) ** 2) / 2 + right * mp.log(x) + wrong * mp.log(1 - x)

    low, high = mp.mpf(0), mp.mpf(1)
    for _ in range(45):
        mode = (low + high) / 2
        low, high = (
            (mode, high) if right / mode - wrong / (1 - mode) > (mode - centre) / sd**2 else (low, mode)
        )
    width = min(sd, 1 / mp.sqrt(1 + right + wrong))
    cuts = sorted({min(max(mode + k * width, 0), 1) for k in (-12, -3, -0.5, 0, 0.5, 3, 12)})
    with mp.workdps(20):
        area = mp.quad(lambda x: mp.exp(log_density(x) - log_density(mode)) if 0 < x < 1 else 0, cuts)
    return (
        area
        * mp.exp(log_density(mode))
        / (sd * mp.sqrt(2 * mp.pi) * (mp.ncdf(1, centre, sd) - mp.ncdf(0, centre, sd)))
    )


def mixed_moment(prior, right, wrong):
    return sum(shape.weight * moment(shape, right, wrong) for shape in prior.shapes)


class Scripted(lagado.Inquirer):
    """Finds what the model's script says, and holds the credences that it gives."""

    def inquire(self):
        return self.model.findings[self.model.steps - 1]

    def update_credence(self):
        self.credence = self.model.script[self.model.steps]


def scripted(trust, findings, script, agents=1, **keys):
    society = lagado.Society(
        agents=agents, network="none", inquiry_chance=1, inquiry_trust=trust, starting_belief=script[0],
        steps=len(findings), agent_class=Scripted, rng=5, **keys,
    )  # fmt: skip
    society.findings, society.script = findings, script
    society.run_model()
    return society


FIXED = [
    "normal(0.55, 0.2)",
    "normal(0.3, 0.02)",
    "normal(1, 0.001)",
    "beta(0.01, 0.01)",
    "beta(10000, 0.01)",
    "beta(5000, 10000)",
    "uniform(0.1, 0.4)",
    "freeform(0, 0, 3, 0, 1)",
    "0.999*normal(0.9, 0.01) + 0.001*0.2",
    "0.5*0.001 + 0.5*0.999",
]
DRAWN = [
    "normal(uniform(0.5, 0.6), 0.2)",
    "normal(uniform(0, 1), 0.01)",
    "normal(uniform(0.4, 0.7), uniform(0.1, 0.3))",
    "between(beta(2, 3), beta(5, 2), uniform(0, 1))",
    "beta(uniform(0.01, 3), 0.5*2 + 0.5*9000)",
    "between(0.9*beta(2, 1) + 0.1*0.3, 0.2*beta(1, 4) + 0.8*0.6, beta(2, 2))",
    "freeform(uniform(0, 1), uniform(1, 2), uniform(0, 1))",
    "between(0.1, 0.9, uniform(0, 1))",
    "between(beta(uniform(1, 3), 3), beta(5, uniform(2, 4)), uniform(0, 1))",
    "0.5*freeform(uniform(0, 1), 1, uniform(1, 2), uniform(0, 1)) + 0.5*normal(0.5, 0.2)",
]


@pytest.mark.parametrize("trust", FIXED + DRAWN)
@pytest.mark.parametrize(("right", "wrong"), [(30, 0), (11, 19), (0, 300), (900, 1100)])
def test_a_certain_agent_counts(trust, right, wrong):
    """All the true reports come first, so weights that they made negligible are needed again."""
    society = scripted(trust, [P] * right + [NOT_P] * wrong, [1] * (right + wrong + 1), agents=2)
    for agent in society.members[: 1 + (trust in DRAWN)]:
        prior = society.trust_prior(agent.number)
        exact = mixed_moment(prior, right + 1, wrong) / mixed_moment(prior, right, wrong)
        assert agent.trust[0] == pytest.approx(float(exact), abs=1e-9 if trust in DRAWN else 1e-11)


@pytest.mark.parametrize("trust", FIXED + DRAWN)
def test_an_uncertain_agent_learns_by_the_rule(trust):
    chance = np.random.default_rng(1)
    findings, script = chance.choice([P, NOT_P], 8), chance.random(9)
    society = scripted(trust, findings, script)
    likelihood = [1.0]  # coefficients of ρ^j (1 − ρ)^(n − j)
    for finding, credence in zip(findings, script, strict=False):
        belief = credence if finding == P else 1 - credence
        likelihood = np.convolve(likelihood, [1 - belief, belief])
    prior = society.trust_prior(0)
    moments = [mixed_moment(prior, j, 9 - j) for j in range(10)]
    right, wrong = np.dot(likelihood, moments[1:]), np.dot(likelihood, moments[:-1])
    assert society.members[0].trust[0] == pytest.approx(float(right / (right + wrong)), abs=1e-9)


@pytest.mark.parametrize(
    "findings", [[P] * 7 + [NOT_P] * 4, [NOT_P, P] * 4 + [P] * 3, [P] * 900 + [NOT_P] * 897]
)
def test_a_joint_agent_has_no_order_effects(findings):
    class Joint(lagado.Inquirer):
        def inquire(self):
            return findings[self.model.steps - 1]

    keys = {"agents": 1, "inquiry_chance": 1, "starting_belief": 0.3, "inquiry_trust": "beta(3, 1.5)"}
    society = lagado.Society(trust_update="joint", agent_class=Joint, steps=len(findings), **keys)
    society.run_model()
    j, k = findings.count(P), findings.count(NOT_P)
    factor = mp.beta(3 + j, 1.5 + k) / mp.beta(3 + k, 1.5 + j)
    assert society.log_odds[0] == pytest.approx(logit(0.3) + float(mp.log(factor)), abs=1e-9)
    credence = society.credences[0]
    mixed = (3 + credence * j + (1 - credence) * k) / (4.5 + j + k)
    assert society.members[0].trust[0] == pytest.approx(mixed, abs=1e-10)


@pytest.mark.parametrize("degree", [1, 31, 400, 5000])
@pytest.mark.parametrize("trust", FIXED[:8])
def test_the_ample_rules_that_judge_the_others_are_right(trust, degree):
    prior = parse_trust(trust)
    if degree > 400 and prior.shapes[0].kind in ("uniform", "freeform"):
        degree = 1000  # mpmath's incomplete beta is slow beyond this.
    with np.errstate(all="ignore"):
        found = gauss.log_moments(_Search(prior.shapes, degree).truth, degree)[0]
    # Rounding a node near 1 limits a moment's relative accuracy, though not that of ⟨τ⟩.
    slack = 1e-7 if trust in ("beta(10000, 0.01)", "normal(1, 0.001)") else 1e-9
    for right, value in ((0, found[0]), (degree, found[-1])):
        assert value == pytest.approx(float(mp.log(mixed_moment(prior, right, degree - right))), abs=slack)
