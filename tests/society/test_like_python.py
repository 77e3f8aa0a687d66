"""Compiled code gives what Python would, or does not run. Python is the reference here."""

import math
import statistics

import numba
import numpy as np
import pytest

import lagado
from drivers import finished
from generated_code import NAMES, function_from, source_of
from lagado import Inquirer, Parameter
from lagado.engine.compiler.like_python import objects
from lagado.scenario import make_scenario
from lagado.society.plumbing.trials import Trials

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
CROWD = {"agents": 26, "network": "random(uniform(0, 1))", "communication_chance": 1, "steps": 2, "seed": 1}
CROWD |= {"threshold": 0.51, "starting_belief": "uniform(0.3, 1)"}


def class_of(functions):
    """Her `case` picks a function, whose result she keeps. One class compiles much sooner than many."""
    lines = ["def reflect(self, f, a):"]
    for case in range(len(functions)):
        call = f"function_{case}(f, a, self.old_credence, self.log_odds)"
        lines.append(f"    if self.case == {case}: self.result = float({call})")
    exec("\n".join(lines), names := {f"function_{case}": each for case, each in enumerate(functions)})
    return type(
        "Mine", (Inquirer,), {"reflect": names["reflect"], "case": Parameter(0), "result": Parameter(0)}
    )


def compare(cls, case):
    """How the trial ended: compiled, in Python or with an error. Fail if the two drivers differ."""
    driver = Trials(make_scenario(keys := CROWD | {"agent_class": cls, "case": case}))
    assert driver.prepare() == []
    try:
        expected = finished(**keys).agent_table()["result"]
    except (ArithmeticError, AssertionError, LookupError, NameError, TypeError, ValueError) as error:
        with pytest.raises(type(error)):
            driver.measures(range(1), False)
        return "error"
    final = next(driver.finals(range(1), False))[1]
    np.testing.assert_allclose(final.agent_table()["result"], expected, 1e-9, 1e-9, err_msg=f"case {case}")
    return "Python" if isinstance(final, lagado.Society) else "compiled"


@pytest.mark.slow
def test_random_methods_give_the_same_numbers_or_raise_on_both_drivers():
    cls = class_of([function_from(source_of(seed)) for seed in range(40)])
    endings = [compare(cls, case) for case in range(40)]
    assert endings.count("compiled") >= 15
    assert endings.count("error") >= 5
    assert endings.count("Python") <= 4


def factorial(number):
    product = 1
    for factor in range(2, number + 1):
        product *= factor
    return product


EXPRESSIONS = {
    "compiled": [
        "round(f / 20, 1) + round(0.05 * a, 1) + round(f / 2) + round(np.float64(f / 20), 1)",
        "factorial(f + 10) / factorial(f + 9) + math.log(factorial(f + a)) + 2 ** (10 * f) / 3 ** (6 * f)",
        "int(factorial(f + 20) / factorial(f + 19)) + math.comb(f + a, a)",
        "~(f > a) + -f // 3 + -f % 3 + (f > a) * True + (y // 0.3) % -2",
        "min(math.nan, x) != min(math.nan, x) and max(x, math.nan) == x",
        "TABLE[-1 - f % 5] + sum(LONG[-f::3]) + (1 if f % 2 else 0.5) ** -a",
        "1 / (1 + np.exp(-800 * y))",
        "TABLE[: f + 1].mean() + GRID.sum() + TABLE @ TABLE + GRID.flat[f % 6] + np.argmax((f, a, 2))",
        "np.searchsorted([0, 1, 1, 3], f) + 10 * np.digitize(f, [0, 1, 1, 3]) + np.logaddexp(x, y)",
        "np.average([x] + [y for _ in range(f)], weights=range(1, f + 2)) + [f, a].count(0)",
        "min(x, float('inf')) + np.clip(y, None, 1) + (x if NO_CAP is None else min(x, NO_CAP))",
    ],
    "Python": ["factorial(f + 25) % 1009", "10**20 + f - 10**20", "min(1, 1 / TABLE[3])"],
    "error": [
        "clamp(0.5 + 0.1 * (math.log(f) - math.log(a)))",
        "clamp((-x) ** 1.5)",
        "clamp(math.exp(800 * x + 100))",
        "clamp(int(y * math.inf))",
        "clamp(np.power(2, -f))",
        "clamp(COUNTS[0] ** -f)",
        "clamp(factorial(200) * x)",
        "TABLE[f]",
        "x + NO_CAP",
    ],
}


@pytest.mark.slow
def test_the_common_things_agree_and_stay_compiled():
    cases = [(ending, text) for ending, texts in EXPRESSIONS.items() for text in texts]
    cls = class_of(
        [
            eval(f"lambda f, a, x, y: {text}", NAMES | {"factorial": factorial, "NO_CAP": None})
            for _, text in cases
        ]
    )
    assert [(compare(cls, case), text) for case, (_, text) in enumerate(cases)] == cases


def with_try(self, source, report):
    try:
        return 2 + math.log(report)
    except ValueError:
        return 1


def counts_down(self, source, report):
    return 1 if report < 0 else 1 + counts_down(self, source, report - 1)


SINGLES = np.array([0.1, 1.1], np.float32)
COUNTS = np.array([[1, 2], [3, 4]], np.int32)
WIDENED = COUNTS.astype(int)


def doubled(number):
    return 2 * number


jitted = numba.njit(doubled)


@pytest.mark.parametrize(
    ("weigh", "reason"),
    [
        (with_try, "it uses try"),
        (counts_down, "counts_down calls itself"),
        (lambda self, source, report: SINGLES[1], "it uses SINGLES"),
        (lambda self, source, report: COUNTS[0, 1], "it uses COUNTS"),
        (lambda self, source, report: sum(WIDENED[:, 1]), "WIDENED[:, 1]"),
        (lambda self, source, report: jitted(1), "it uses jitted"),
        (lambda self, source, report: statistics.mean([np.sign(report), np.int64(4)]), "statistics.mean"),
        (lambda self, source, report: NAMES["TABLE"].flat[0], "it uses NAMES"),
        (
            lambda self, source, report: 1 + ((np.exp(report) > 0) + (np.exp(report) > 0)),
            "np.exp(report) > 0",
        ),
    ],
)
def test_the_rest_runs_in_python(weigh, reason, capsys):
    keys = {"agents": 6, "steps": 3, "seed": 1, "agent_class": type("Mine", (Inquirer,), {"weigh": weigh})}
    results = lagado.run(**keys, trials=1, workers=1)
    assert reason in capsys.readouterr().err
    assert results.trials["mean_credence"].item() == finished(**keys).measures["mean_credence"]


def test_the_docs_ways_round_those_compile(capsys):
    class Mine(Inquirer):
        def weigh(self, source, report):
            return doubled(sum([row[1] for row in WIDENED])) / 10

    keys = {"agents": 6, "steps": 3, "seed": 1, "agent_class": Mine}
    found = lagado.run(**keys, trials=1, workers=1).trials["mean_credence"].item()
    assert "Python" not in capsys.readouterr().err
    assert found == pytest.approx(finished(**keys).measures["mean_credence"])


class Rare(Inquirer):
    """In about one trial of thirty, someone starts so low that she needs a remainder of a huge number."""

    fails = Parameter(0)

    def say(self, link):
        if self.fails == 2 and self.starting_belief < 0.008:
            return [self.leaning][1]
        return super().say(link)

    def reflect(self, for_p, against_p):
        if self.starting_belief < 0.008:
            self.credence = 3 ** (50 + for_p) % 7 / 10 / (1 - self.fails % 2)


RARE = {"agents": 4, "steps": 2, "starting_belief": "uniform(0, 1)", "agent_class": Rare, "seed": 2}


@pytest.mark.parametrize("record", [[], ["credences"]])
def test_a_trial_that_only_python_can_play_takes_its_place_among_the_rest(record):
    expected = [finished(**RARE, trial=trial) for trial in range(60)]
    assert 1 <= sum(min(each.agent_table()["starting_belief"]) < 0.008 for each in expected) <= 6
    found = lagado.run(**RARE, trials=60, record=record, workers=1).trials["mean_credence"]
    np.testing.assert_allclose(found, [each.measures["mean_credence"] for each in expected], atol=1e-12)


def test_an_error_in_one_trial_of_thirty_stops_the_run():
    with pytest.raises(ZeroDivisionError):
        lagado.run(**RARE, trials=60, fails=1)
    with pytest.raises(IndexError):  # Python asks what she would say even on a link that is not used.
        lagado.run(**RARE, trials=60, fails=2, communication_chance=1e-9)


@pytest.mark.parametrize("agents", [6, 200])
def test_a_difference_in_the_first_steps_sends_the_run_to_python(agents, monkeypatch, capsys):
    class Damped(Inquirer):
        def reflect(self, for_p, against_p):
            self.log_odds = math.atan(self.log_odds)

    monkeypatch.setitem(
        objects.OPERATIONS, math.atan, objects.OPERATIONS[math.tanh]
    )  # a fault in the compiler
    keys = {
        "agents": agents,
        "steps": 3,
        "seed": 1,
        "group": [{"name": "few", "count": 3, "agent_class": Damped}],
    }
    found = lagado.run(**keys, trials=2, workers=1).trials["extremity"].tolist()
    assert found == [finished(**keys, trial=trial).measures["extremity"] for trial in range(2)]
    assert "Damped runs in Python, since its " in capsys.readouterr().err
