"""Likelihoods that are not linear in ρ, against closed forms and mpmath's quadrature."""

import math

import mpmath as mp
import pytest

import lagado
from drivers import finished
from lagado import InputError, Inquirer, Society
from lagado.engine.priors.linearity import has_linear_likelihood
from lagado.scenario import load_scenario
from lagado.society.plumbing.trials import Trials

# She is certain of p, and finds p in each step that she inquires.
ALONE = {
    "agents": 1,
    "network": "none",
    "starting_belief": 1,
    "inquiry_chance": 1,
    "inquiry_accuracy": 1,
    "communication_trust": 0.5,  # which is quick to prepare for a long run
    "seed": 1,
}


class Sharp(Inquirer):
    power = lagado.Parameter(10)

    def likelihood(self, reliability, right, wrong):
        return super().likelihood(reliability, right, wrong) ** self.power


class Stepped(Inquirer):
    edge, below = lagado.Parameter(0.6), lagado.Parameter(0.05)

    def likelihood(self, reliability, right, wrong):
        return 1.0 if reliability > self.edge else self.below


def bump(reliability, exp=math.exp):
    return exp(-40 * (reliability - 0.63) ** 2) * (2 + reliability**0.5)


class Bumpy(Inquirer):
    def likelihood(self, reliability, right, wrong):
        return bump(reliability)


def integral(shape, function, cuts):
    """Of the function under the shape."""
    values = [mp.mpf(value) for value in shape.parameters]
    if shape.kind == "point":
        return function(values[0])
    low, high = values if shape.kind == "uniform" else (0, 1)
    if shape.kind == "beta":  # By log-odds, where it has no poles.
        a, b = values
        centre, sd = mp.log(a / b), mp.sqrt(1 / a + 1 / b)
        ends = {
            *(mp.log(cut / (1 - cut)) for cut in cuts),
            *(centre + k * sd for k in (-40, -6, 0, 6, 40)),
            -30,
            30,
        }

        def by_log_odds(x):
            true, false = 1 / (1 + mp.exp(-x)), 1 / (1 + mp.exp(x))
            return function(true) * true**a * false**b / mp.beta(a, b)

        return mp.quad(by_log_odds, sorted(ends))
    segments = len(values) - 1
    if shape.kind == "normal":
        cuts = [*cuts, *(values[0] + k * values[1] for k in (-10, -3, 0, 3, 10))]

    def density(x):
        if shape.kind == "freeform":
            i = min(int(x * segments), segments - 1)
            return values[i] + (values[i + 1] - values[i]) * (x * segments - i)
        return mp.npdf(x, *values) if shape.kind == "normal" else 1

    ends = sorted({low, high, *(x for x in (*cuts, *mp.linspace(0, 1, segments + 1)) if low < x < high)})
    return mp.quad(lambda x: function(x) * density(x), ends) / mp.quad(density, ends)


def exact_trust(prior, likelihood, cuts=(0.3, 0.6, 0.9)):
    with mp.workdps(15):
        right, total = (
            sum(
                shape.weight * integral(shape, lambda x, k=k: x**k * likelihood(x), cuts)
                for shape in prior.shapes
            )
            for k in (1, 0)
        )
    return float(right / total)


def after(steps_played, **keys):
    society = Society(**ALONE | keys)
    for _ in range(steps_played):
        society.step()
    return society


PRIORS = [
    "uniform(0, 1)",
    "uniform(0.55, 0.61)",
    "normal(0.55, 0.2)",
    "normal(0.6, 0.001)",
    "beta(0.01, 0.01)",
    "beta(0.5, 0.3)",
    "beta(9000, 6000)",
    "freeform(0, 0, 3, 0, 1)",
    "0.5*normal(0.6, 0.002) + 0.5*normal(0.95, 0.02)",
    "0.5*beta(600, 400) + 0.3*0.2 + 0.2*1",
    "normal(uniform(0.5, 0.6), 0.2)",
    "normal(uniform(0.4, 0.7), uniform(0.01, 0.3))",
    "uniform(uniform(0, 0.5), uniform(0.7, 1))",
    "between(0.9*beta(2, 1) + 0.1*0.3, 0.2*beta(0.1, 4) + 0.8*0.7, beta(2, 2))",
    "freeform(uniform(0, 1), uniform(1, 2), uniform(0, 1))",
]


@pytest.mark.parametrize("trust", PRIORS)
def test_a_smooth_one_and_one_with_a_jump_on_each_kind_of_prior(trust):
    society = after(3, steps=3, inquiry_trust=trust, agent_class=Bumpy)
    exact = exact_trust(society.trust_prior(0), lambda x: bump(x, mp.exp) ** 3)
    assert society.members[0].trust[0] == pytest.approx(exact, abs=1e-6)
    society = after(2, steps=2, inquiry_trust=trust, agent_class=Stepped)
    exact = exact_trust(society.trust_prior(0), lambda x: 1 if x > 0.6 else 0.05**2)
    assert society.members[0].trust[0] == pytest.approx(exact, abs=0.002)


@pytest.mark.parametrize("steps", [1, 5, 30, 1000])
@pytest.mark.parametrize("edge", [0.03, 0.5, 0.6, 0.7771])
def test_a_jump_whatever_the_steps(steps, edge):
    society = after(1, steps=steps, inquiry_trust="uniform(0, 1)", agent_class=Stepped, edge=edge, below=0)
    assert society.members[0].trust[0] == pytest.approx((1 + edge) / 2, abs=0.002)


@pytest.mark.parametrize(("steps", "power"), [(30, 10), (30, 0.3), (3, 1000), (300, 20)])
@pytest.mark.parametrize(("a", "b"), [(1, 1), (0.3, 0.5)])
def test_a_power_of_the_standard_one_counts_each_report_so_many_times(steps, power, a, b):
    keys = {"steps": steps, "inquiry_trust": f"beta({a}, {b})", "agent_class": Sharp, "power": power}
    society = after(steps, **keys | {"inquiry_accuracy": 1 if power > 100 or steps < 100 else 0.5})
    inquiry = society.members[0].inquiry
    right, wrong = a + power * inquiry.said_p, b + power * inquiry.said_not_p
    assert inquiry.distrust == pytest.approx(wrong / (right + wrong), abs=1e-6)


@pytest.mark.slow
def test_both_drivers_hold_them_finely_beside_standard_agents():
    agents = [{"agent_class": Sharp}, {"agent_class": Stepped, "below": 0}, {}]
    keys = {key: value for key, value in ALONE.items() if key not in ("agents", "network")}
    keys |= {"agent": agents, "inquiry_trust": "uniform(0, 1)", "steps": 30}
    results = lagado.run(keys, trials=1, record=["agents"], workers=1)
    assert not any("Python" in note for note in results.notes)
    for trusts in (results.agents["trust"], finished(**keys).agent_table()["trust"]):
        for found, exact, slack in zip(trusts, (301 / 302, 0.8, 31 / 32), (1e-6, 0.002, 1e-12), strict=True):
            assert found == pytest.approx(exact, abs=slack)


class Moody(Inquirer):
    """Linear in odd steps, and each agent's is her own."""

    def likelihood(self, reliability, right, wrong):
        standard = reliability * right + (1 - reliability) * wrong
        return standard if self.step_number % 2 else standard ** (1 + 3 * self.luck)


@pytest.mark.slow
@pytest.mark.parametrize("trust", ["0.5*beta(4, 2) + 0.5*0.4", "uniform(uniform(0, 0.4), 0.9)"])
def test_the_drivers_agree_in_a_society_that_changes(trust):
    events = [
        {"step": 4, "reveal": True, "new_question": True},
        {"step": 3, "join": {"name": "Ada"}, "connect": True},
    ]
    keys = {
        "agents": 6,
        "steps": 6,
        "seed": 2,
        "agent_class": Moody,
        "communication_trust": trust,
        "event": events,
    }
    _, compiled = next((trials := Trials(load_scenario(**keys))).finals(range(1), every_step=False))
    assert not trials.in_python
    assert not isinstance(compiled, Society)
    assert compiled.trust == pytest.approx(finished(**keys).trust, abs=1e-9)


def test_a_newcomer_gets_fine_nodes_and_the_others_keep_theirs():
    keys = {
        "steps": 4,
        "inquiry_trust": "beta(2, 1)",
        "communication_trust": "uniform(0, 1)",
        "trust_update": "joint",
    }
    society = after(2, **keys, communication_chance=1)
    society.add_agent("Ada", agent_class=Sharp, trust_update="expectation")
    link = society.connect(0, "Ada")
    society.step()
    assert link.trust == pytest.approx(11 / 12, abs=1e-9)
    link.trust = "beta(0.5, 3)"
    society.step()
    assert society.agent("Ada").trust == pytest.approx([22 / 23, 10.5 / 13.5], abs=1e-9)
    assert society.agent(0).trust[0] == after(4, **keys).agent(0).trust[0]


def test_a_likelihood_that_is_bent_after_the_society_is_made_is_refused():
    society = Society(**ALONE)
    society.members[0].likelihood = lambda reliability, right, wrong: reliability**2
    with pytest.raises(InputError, match="Define it in her class"):
        society.step()


def test_one_that_rules_out_all_that_she_can_hold_is_refused():
    with pytest.raises(InputError, match="that she thinks possible"):
        after(1, inquiry_trust="normal(0.1, 0.001)", agent_class=Stepped, below=0)


def mix(one, other, share):
    return share * one + (1 - share) * other


class Helped(Inquirer):
    k = lagado.Parameter(1)

    def scaled(self, value, by=2):
        return value * by

    @staticmethod
    def squared(value):
        return value * value


def class_with(body):
    namespace = {"math": math, "mix": mix, "Inquirer": Inquirer}
    exec("def likelihood(self, r, right, wrong):\n    " + body.replace("\n", "\n    "), namespace)
    return type("Written", (Helped,), {"likelihood": namespace["likelihood"]})


@pytest.mark.parametrize(
    "body",
    [
        "return 1",
        "return r * right**self.k + (1 - r) * math.exp(wrong) / 2",
        "return -(-r) if right > 0.5 else 1 - float(r)",
        "x = 0.0\nfor _ in range(3):\n    x += r * right\nreturn x",
        "return mix(right, wrong, share=r) + self.scaled(r, by=right) * self.squared(wrong)",
        "return 0.1 + Inquirer.likelihood(self, 1 - r, right, wrong)",
    ],
)
def test_these_are_proved_linear(body):
    assert has_linear_likelihood(class_with(body))


@pytest.mark.parametrize(
    "body",
    [
        "return r**self.k",
        "return r if right < 0.999 else r * r",
        "return r if self.step_number < 20 else 1 / r",
        "return max(r, 1e-9)",
        "return 1 if r > 0.99999 else 0.5",
        "x = 1.0\nfor _ in range(2):\n    x *= r\nreturn x",
        "return mix(r, 1, r)",
        "return self.squared(r)",
        "return self.scaled(r, by=1 - r)",
        "return (lambda: r * r)()",
        "f = lambda: x * x\nx = r\nreturn f()",
        "x = [r]\nreturn x[0] * r",
        "self.kept = r\nreturn self.kept * r",
        "f = mix if right else max\nreturn f(r, 0.5, 0.1)",
        "try:\n    return r / right\nexcept ZeroDivisionError:\n    return r * r",
        "return self.likelihood(r, wrong, 0) * r if wrong else r",
    ],
)
def test_these_are_not(body):
    assert not has_linear_likelihood(class_with(body))


def test_a_linear_one_that_calls_the_standard_one_keeps_its_few_nodes():
    class Doubtful(Inquirer):
        def likelihood(self, reliability, right, wrong):
            return 0.1 + super().likelihood(reliability, right, wrong)

    assert len(Society(**ALONE, agent_class=Doubtful).members[0].inquiry.density[0]) == 16
