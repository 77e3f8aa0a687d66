"""A user's subclass of Inquirer, on both drivers. The expected values are worked by hand."""

import functools
import importlib
import linecache
import math
import random
import runpy
import sys
from types import SimpleNamespace

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import lagado
from drivers import ROOT, command, compiled, finished
from lagado import NOT_P, SILENT, InputError, Inquirer, P, Parameter
from lagado.scenario import make_scenario
from lagado.society.plumbing.trials import Trials

# Ada, at 0.9, tells Bo, at 0.6, that p. His trust in her has a mean of 2/3, so her word doubles his odds.
PAIR = {
    "agent": [{"name": "Ada", "starting_belief": 0.9}, {"name": "Bo", "starting_belief": 0.6}],
    "link": [{"source": "Ada", "target": "Bo"}],
    "inquiry_chance": 0,
    "communication_chance": 1,
    "communication_trust": "beta(2, 1)",
    "threshold": 0.7,
    "steps": 1,
}
CROWD = {"agents": 12, "steps": 6, "seed": 4}
STRENGTH = 2
SETTINGS = SimpleNamespace(extra=1)
TABLE = np.array([1.0, 2.0, 3.0])
GENERATOR = np.random.default_rng(0)


def endings(**keys):
    """The final state on Mesa, and then compiled."""
    driver = Trials(make_scenario({"seed": 1} | keys))
    assert driver.prepare() == []
    return finished(**{"seed": 1} | keys), next(driver.finals(range(1), False))[1]


def check(expected, trust=None, **keys):
    """Bo's credence, and his trust in Ada."""
    for final in endings(**PAIR | keys):
        assert final.credences[1] == pytest.approx(expected, abs=1e-12)
        if trust is not None:
            assert final.link_table()["trust"].item() == pytest.approx(trust, abs=1e-9)


def assert_alike(**keys):
    mesa, fast = endings(**keys)
    np.testing.assert_allclose(fast.log_odds, mesa.log_odds, rtol=1e-9, atol=1e-9)
    pd.testing.assert_frame_equal(fast.link_table(), mesa.link_table(), rtol=0, atol=1e-9)
    return mesa


def bo_in(results):
    return (2 * results.trials["mean_credence"] - 0.9).tolist()


def having(**members):
    return type("Mine", (Inquirer,), members)


def with_odds(odds):
    return odds / (1 + odds)


class Stubborn(Inquirer):
    stubbornness = Parameter(0.5, least=0, most=1)

    def weigh(self, source, report):
        return super().weigh(source, report) ** (1 - self.stubbornness)


class Contrary(Inquirer):
    def observe(self, inquiry):
        return -inquiry.truth

    def say(self, link):
        return NOT_P if self.credence > link.threshold else SILENT


def test_observe_and_say():
    check(with_odds(1.5 / 2), trust=(0.4 / 2 + 0.6 / 6) / (0.4 * 2 / 3 + 0.6 / 3), agent_class=Contrary)
    check(with_odds(1.5 / 2 / 4), agent_class=Contrary, inquiry_chance=1, inquiry_trust=0.8)


def test_weigh_with_a_parameter_wherever_it_is_set():
    check(with_odds(1.5 * 2**0.5), agent_class=Stubborn)
    check(with_odds(1.5 * 2**0.75), agent_class=Stubborn, stubbornness=0.25)
    check(with_odds(1.5 * 2**0.4), agent_class=Stubborn, stubbornness="starting_belief")
    ada, bo = PAIR["agent"]
    check(with_odds(1.5 * 2**0.9), agent=[ada, bo | {"agent_class": Stubborn, "stubbornness": 0.1}])
    events = [{"step": 2, "stubbornness": 0}]
    check(with_odds(1.5 * 4**0.5 * 4), agent_class=Stubborn, event=events, steps=2, communication_trust=0.8)
    swept = lagado.run(PAIR, agent_class=Stubborn, sweep={"stubbornness": [0, 1]}, trials=1)
    assert swept.summary["mean_credence"].tolist() == pytest.approx([(0.9 + 0.75) / 2, (0.9 + 0.6) / 2])


def test_a_parameter_from_a_table_of_agents(tmp_path):
    (table := tmp_path / "agents.csv").write_text(
        "name,starting_belief,stubbornness\nAda,0.9,0\nBo,0.6,0.2\n"
    )
    keys = {key: value for key, value in PAIR.items() if key not in ("agent", "link")}
    keys["network"] = nx.DiGraph([("Ada", "Bo")])
    keys |= {"agent_table": str(table), "agent_class": Stubborn}
    expected = with_odds(1.5 * 2**0.8)
    assert finished(**keys).credences[1] == pytest.approx(expected)
    assert bo_in(lagado.run(**keys, trials=1)) == pytest.approx([expected])


def test_a_linear_likelihood_of_any_scale():
    class Credulous(Inquirer):
        scale = Parameter(1)

        def likelihood(self, reliability, right, wrong):
            return self.scale * reliability

    for scale in (1e-100, 1, 1e60):  # Two reports turn beta(2, 1) into beta(4, 1), by way of a mean of 3/4.
        check(with_odds(1.5 * 2 * 3), trust=4 / 5, agent_class=Credulous, scale=scale, steps=2)


def test_a_likelihood_that_is_not_linear():
    class Curved(Inquirer):
        def likelihood(self, reliability, right, wrong):
            if right > 0.5:
                return reliability**2
            return math.exp(math.log(1 - reliability) * 3)

    check(0.75, trust=4 / 5, agent_class=Curved)  # beta(4, 1)
    check(with_odds(0.75), trust=2 / 6, agent_class=Curved, threshold=0.3)  # beta(2, 4)


def test_reflect_sets_one_field_and_reads_the_other():
    class Fickle(Inquirer):
        heard = Parameter(0)

        def reflect(self, for_p, against_p):
            self.heard += 10 * for_p + against_p
            self.credence = self.credence - self.old_credence  # 0.75 − 0.6 for Bo
            self.log_odds += math.log(2)
            self.credence = 1 - self.credence

    check(1 - with_odds(2 * 0.15 / 0.85), agent_class=Fickle)
    for final in endings(**PAIR, agent_class=Fickle):
        assert final.agent_table()["heard"].tolist() == [0, 10]


def test_tempering_is_the_rule_that_was_written_with_update_credence():
    class Released(Inquirer):
        def update_credence(self):
            super().update_credence()
            if len(self.messages):
                dissent = (self.messages == (NOT_P if self.credence > 0.5 else P)).mean()
                self.credence += dissent * (0.5 - self.credence)

    tempering = runpy.run_path(ROOT / "batch" / "tempering.py")["Tempering"]
    keys = CROWD | {"threshold": "uniform(0.4, 0.6)"}
    society = assert_alike(agent_class=tempering, **keys)
    np.testing.assert_allclose(
        society.credences, finished(agent_class=Released, **keys).credences, atol=1e-12
    )
    assert society.measures["polarization"] < finished(**keys).measures["polarization"]


def test_a_credence_that_rounds_to_1_is_not_certainty():
    class Boastful(Inquirer):
        def say(self, link):
            return P if self.credence == 1 or self.doubt == 0 else SILENT

        def reflect(self, for_p, against_p):
            self.credence = self.credence
            self.log_odds += 400

    for final in endings(**PAIR | {"steps": 4}, agent_class=Boastful):
        assert final.log_odds == pytest.approx([1600 + math.log(9), 1600 + math.log(1.5)])
    certain = [{"name": "Ada", "starting_belief": 1}, PAIR["agent"][1]]
    for final in endings(**PAIR | {"agent": certain}, agent_class=Boastful):
        assert final.log_odds[1] == pytest.approx(400 + math.log(3))


@pytest.mark.parametrize("schedule", ["simultaneous", "random_order"])
def test_classes_mix_with_each_other_and_with_every_trust_rule(schedule):
    class Gambler(lagado.MisleadingSpeaker):
        def observe(self, inquiry):
            return self.say(inquiry) if self.luck < 0.5 else super().observe(inquiry)

        def reflect(self, for_p, against_p):
            self.log_odds *= self.luck

    groups = [
        {"name": "a", "count": 2, "agent_class": Stubborn, "stubbornness": "uniform(0, 1)"},
        {"name": "b", "count": 2, "agent_class": Stubborn, "trust_update": "fixed"},
        {"name": "c", "count": 2, "agent_class": Contrary, "trust_update": "joint"},
        {"name": "d", "count": 2, "agent_class": "RandomSpeaker"},
        {"name": "e", "count": 2, "agent_class": Gambler, "inquiry_chance": 1},
    ]
    assert_alike(
        **CROWD, group=groups, schedule=schedule, threshold=0.55, unfollow_below=0.4, rewire="random"
    )


def doubled(value, times=2):
    return value * times


def test_what_a_method_may_use_and_that_a_second_run_sees_new_values(monkeypatch):
    enclosed = 1

    class Busy(Stubborn):
        bonus = 1

        @property
        def mood(self):
            return self.bonus + self.half(2)

        @staticmethod
        def half(value):
            return value / 2

        def extras(self, report):
            return doubled(STRENGTH) + SETTINGS.extra + enclosed + self.mood + TABLE[report]

        def weigh(self, source, report):
            inherited = super(Busy, self).weigh(source, report) ** 2  # noqa: UP008
            return inherited * lagado.Inquirer.weigh(self, source, report) * self.extras(report)

    check(with_odds(1.5 * 4 * 10), agent_class=Busy)
    monkeypatch.setattr(sys.modules[__name__], "STRENGTH", 3)
    check(with_odds(1.5 * 4 * 12), agent_class=Busy)
    monkeypatch.setattr(SETTINGS, "extra", 2)
    check(with_odds(1.5 * 4 * 13), agent_class=Busy)
    enclosed = 2
    check(with_odds(1.5 * 4 * 14), agent_class=Busy)
    Busy.bonus = 2
    check(with_odds(1.5 * 4 * 15), agent_class=Busy)
    monkeypatch.setattr(sys.modules[__name__], "TABLE", TABLE + 1)
    check(with_odds(1.5 * 4 * 16), agent_class=Busy)


def test_arithmetic_and_other_agents_are_as_in_python():
    class Exact(Inquirer):
        def weigh(self, source, report):
            if source.speaker is self or source.listener != self:
                return 5
            powers = 2**-report + pow(4, -report) + 10 ** (30 * report) / 1e30  # 1.75
            return powers * source.speaker.credence * source.trust_given(-report) * 3

    check(with_odds(1.5 * 1.75 * 0.9 * 2), agent_class=Exact)
    keys = {"inquiry_chance": 1, "inquiry_accuracy": 1, "communication_chance": 0}
    check(with_odds(1.5 * 5), agent_class=Exact, **keys)


def set_credence(self, for_p, against_p):
    self.credence = 1.5


def forgets_a_case(self, source, report):
    if self.level == 0:
        factor = 2
    if self.level < 2:
        return factor


def set_level(self, for_p, against_p):
    self.level = 2


@pytest.mark.parametrize(
    ("members", "bad_values", "error", "message"),
    [
        ({"say": lambda self, link: self.level / 2}, [1, 4], InputError, "Mine.say must return P"),
        ({"say": lambda self, link: math.nan}, [0], InputError, "Mine.say must return P"),
        ({"observe": lambda self, inquiry: 2}, [0], InputError, "Mine.observe must return P"),
        (
            {"weigh": lambda self, source, report: (0.0, -1.0, math.inf, math.nan)[int(self.level)]},
            [0, 1, 2, 3],
            InputError,
            "Mine.weigh must return a finite number",
        ),
        (
            {
                "likelihood": lambda self, rho, right, wrong: (0.0, rho - 0.5, math.inf, math.nan)[
                    int(self.level)
                ]
            },
            [0, 1, 2, 3],
            InputError,
            "Mine.likelihood must return",
        ),
        ({"weigh": forgets_a_case}, [1], UnboundLocalError, "factor"),
        ({"weigh": forgets_a_case}, [2], InputError, "Mine.weigh must return"),
        ({"reflect": set_credence}, [0], InputError, "a credence must be from 0 to 1"),
        ({"reflect": set_level, "level": Parameter(0, most=1)}, [0], InputError, "level must be from"),
        ({"weigh": lambda self, source, report: min(1 / self.level, 2)}, [0], ZeroDivisionError, "zero"),
        ({"weigh": lambda self, source, report: 1 + abs(TABLE[3 * report])}, [0], IndexError, "bounds"),
    ],
)
def test_an_impossible_value_is_an_error_on_both_drivers(members, bad_values, error, message):
    cls = having(**{"level": Parameter(0)} | members)
    for level in bad_values:
        for driver in (finished, compiled):
            with pytest.raises(error, match=message):
                driver(**PAIR | {"inquiry_chance": 1}, agent_class=cls, level=level)


def imports_random(self, source, report):
    from random import random

    return random()


@pytest.mark.parametrize(
    ("members", "keys", "message"),
    [
        ({"say": lambda self, link: random.choice([P, NOT_P])}, {}, "Mine.say uses random"),
        ({"weigh": lambda self, source, report: np.random.rand()}, {}, "Mine.weigh uses random"),
        ({"weigh": lambda self, source, report: GENERATOR.random()}, {}, "Mine.weigh uses random"),
        ({"weigh": imports_random}, {}, "Mine.weigh uses random"),
        (
            {"say": lambda self, link: self.toss(), "toss": lambda self: random.random()},
            {},
            "say uses random",
        ),
        ({"weigh": lambda self, source, report: 2}, {"trust_update": "joint"}, "never calls Mine.weigh"),
        ({"reflect": lambda self: None}, {}, r"reflect\(self, for_p, against_p\)"),
        ({"observe": lagado.RandomSpeaker.say}, {}, r"observe\(self, inquiry\)"),
        ({"leaning": 0.2}, {}, "leaning cannot be overridden"),
        ({"links": Parameter(1)}, {}, "links"),
        ({"update": lambda self: setattr(self, "doubt", 0.1)}, {}, "doubt .* cannot be set"),
    ],
)
def test_what_would_be_ignored_is_refused(members, keys, message):
    for driver in (finished, functools.partial(lagado.run, trials=1, workers=1)):
        with pytest.raises(InputError, match=message):
            driver(**PAIR, **keys, agent_class=having(**members))


def test_an_error_names_her_method_and_the_value():
    class Mine(Inquirer):
        def reflect(self, for_p, against_p):
            self.credence = 1.5

    with pytest.raises(InputError, match=r"Mine\.reflect: a credence .* not 1\.5"):
        finished(**PAIR, agent_class=Mine)
    with pytest.raises(InputError, match=r"Mine\.say must return P, NOT_P or SILENT, but gave None\."):
        finished(**PAIR, agent_class=having(say=lambda self, link: None))


def test_under_fixed_trust_her_likelihood_needs_a_reveal():
    twice = having(likelihood=lambda self, rho, right, wrong: (rho * right + (1 - rho) * wrong) ** 2)
    keys = {"agent_class": twice, "trust_update": "fixed", "inquiry_trust": "uniform(0, 1)"}
    reports = {"step": [1], "source": ["inquiry"], "report": [1]}
    alone = keys | {"agents": 1, "steps": 1, "inquiry_chance": 1, "inquiry_accuracy": 1}
    for driver in (
        lambda: lagado.run(**alone, trials=1),
        lambda: mesa.batch_run(lagado.Society, alone, display_progress=False),
        lambda: lagado.respond(pd.DataFrame(reports), **keys),
    ):
        with pytest.raises(InputError, match=r"never calls Mine\.likelihood but in a reveal"):
            driver()
    society = finished(**alone)
    society.reveal()
    assert society.agents[0].inquiry.trust == pytest.approx(3 / 4)  # the mean of beta(3, 1)


def test_own_rules_get_no_shortcut():
    def reflect(self, for_p, against_p):
        self.log_odds = self.log_odds / 1000 if self.log_odds > 100 else self.log_odds

    keys = {"agents": 30, "network": "complete", "communication_chance": 1, "threshold": 0.6, "seed": 1}
    keys |= {"starting_belief": 0.9, "agent_class": having(reflect=reflect)}
    results = lagado.run(**keys, trials=1)
    assert results.trials["mean_credence"].item() == pytest.approx(
        finished(**keys).credences.mean(), abs=1e-9
    )


def counting():
    calls = 1

    def weigh(self, source, report):
        nonlocal calls
        calls += 1
        return 2 if calls > 1 else 9

    return weigh


def through_another_name(self, source, report):
    module = math
    return module.sqrt(4)


@pytest.mark.parametrize(
    ("members", "line"),
    [
        ({"weigh": lambda self, source, report: len(self.name)}, "weigh runs in Python, since it uses .name"),
        ({"weigh": lambda self, source, report: 1 + self.model.steps}, "it uses .model"),
        ({"weigh": lambda self, source, report: source.speaker.k, "k": 2}, "it uses .k"),
        ({"weigh": lambda self, source, report: np.ptp([0, 2])}, "it uses ptp"),
        ({"weigh": counting()}, "it sets calls"),
        ({"weigh": through_another_name}, "it uses math"),
        ({"speak": lambda self: P}, "speak runs in Python, since only observe"),
        ({"update_trust": Inquirer.inquire}, "update_trust runs in Python"),
    ],
)
def test_what_cannot_be_compiled_runs_in_python_and_one_line_says_why(members, line, capsys):
    results = lagado.run(PAIR, agent_class=having(**members), trials=2, workers=1)
    said = [each for each in capsys.readouterr().err.splitlines() if not each.startswith("Compiling")]
    assert len(said) == 1
    assert said[0].startswith("Mine.")
    assert line in said[0]
    assert results.trials["mean_credence"].tolist() == pytest.approx([(0.9 + 0.75) / 2] * 2)


SOURCE = """
import lagado

class Typed(lagado.Inquirer):
    gain = lagado.Parameter(2)
    bonus = 1

    def weigh(self, source, report):
        return super().weigh(source, report) * self.gain * self.bonus

class Slow(Typed):
    def update_trust(self):
        pass
"""


def test_a_class_from_exec_or_a_notebook(monkeypatch, capsys):
    exec(SOURCE, without_source := {})
    assert bo_in(lagado.run(PAIR, agent_class=without_source["Typed"], trials=1)) == pytest.approx([6 / 7])
    assert "super() needs" in capsys.readouterr().err
    # IPython keeps a cell's source like this.
    monkeypatch.setitem(linecache.cache, "<cell-1>", (len(SOURCE), None, SOURCE.splitlines(True), "<cell-1>"))
    exec(compile(SOURCE, "<cell-1>", "exec"), cell := {"__name__": "__main__"})
    check(6 / 7, agent_class=cell["Typed"])


def test_threads_processes_and_a_cluster_see_a_class_as_it_now_stands(tmp_path, monkeypatch):
    (tmp_path / "lagado_mine.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    mine = importlib.import_module("lagado_mine")
    mine.Typed.bonus = 3
    expected = pytest.approx([with_odds(1.5 * 2 * 5 * 3)] * 4)
    for cls in (mine.Typed, mine.Slow):
        assert bo_in(lagado.run(PAIR, agent_class=cls, gain=5, trials=4, workers=2)) == expected
    distributed = pytest.importorskip("distributed")
    with distributed.Client(n_workers=1, threads_per_worker=2, dashboard_address="127.0.0.1:0") as client:
        assert bo_in(lagado.run(PAIR, agent_class=mine.Typed, gain=5, trials=4, client=client)) == expected
        mine.Typed.bonus = 5
        assert bo_in(lagado.run(PAIR, agent_class=mine.Typed, gain=3, trials=4, client=client)) == expected
        trials = Trials(make_scenario(PAIR | {"agent_class": mine.Typed, "seed": 1}))
        assert client.submit(Trials.prepare, trials).result() == []  # It is compiled there too.


def test_the_command_compiles_a_class_from_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    keys = {"agent_class": "Typed", "gain": 1, "agents": 8, "trials": 3, "seed": 2}
    words = [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]
    done = command("run", "--agents", "mine.py", "--out", "out", *words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "in Python" not in done.stderr
    standard = lagado.run(agents=8, trials=3, seed=2).trials["polarization"]
    np.testing.assert_allclose(lagado.load(tmp_path / "out").trials["polarization"], standard, atol=1e-9)


def test_a_patch_to_inquirer_takes_effect(monkeypatch):
    standard = Inquirer.weigh
    monkeypatch.setattr(Inquirer, "weigh", functools.wraps(standard)(lambda *given: 2 * standard(*given)))
    assert bo_in(lagado.run(PAIR, trials=1)) == pytest.approx([6 / 7])
    monkeypatch.setattr(Inquirer, "weigh", lambda self, source, report: 4)
    check(6 / 7)
    monkeypatch.setattr(Inquirer, "speak", lambda self: NOT_P)
    assert bo_in(lagado.run(PAIR, trials=4, workers=2)) == pytest.approx([with_odds(1.5 / 4)] * 4)
    with pytest.raises(InputError, match="has been replaced here, but not on the cluster"):
        lagado.run(PAIR, client=object())
    monkeypatch.undo()
    check(0.75)


def test_every_documented_attribute_works_in_init():
    seen = {}

    class Curious(Stubborn):
        def __init__(self, model, number):
            super().__init__(model, number)
            self.stubbornness, self.inquiry_accuracy = 0.25, 0.8
            seen[self.name] = {
                "beliefs": [self.credence, self.old_credence, self.doubt, self.leaning, self.log_odds],
                "others": [[each.name for each in agents] for agents in (self.speakers, self.listeners)],
                "heard": [self.reports.tolist(), self.messages.tolist(), self.group, self.model is model],
                "trust": [*self.trust[1:], *(source.trust for source in self.sources[1:]), len(self.links)],
                "chance": [self.luck, self.random.random(), self.rng.random(), self.inquiry.luck],
                "cell": self.cell is model.grid[self.name],
            }

    assert finished(**PAIR, agent_class=Curious).credences[1] == pytest.approx(with_odds(1.5 * 2**0.75))
    bo = seen["Bo"]
    assert bo["beliefs"] == pytest.approx([0.6, 0.6, 0.4, P, math.log(1.5)])
    assert (bo["others"], seen["Ada"]["others"]) == ([["Bo", "Ada"], []], [["Ada"], ["Bo"]])
    assert (bo["heard"], bo["cell"]) == ([[SILENT, SILENT], [], None, True], True)
    assert bo["trust"] == pytest.approx([2 / 3, 2 / 3, 0])
    assert all(0 <= number < 1 for number in bo["chance"])


def test_an_assignment_that_would_do_nothing_is_refused():
    ada, bo = PAIR["agent"]
    society = lagado.Society(**PAIR | {"agent": [ada, bo | {"agent_class": Stubborn}]})
    ada = society.agent("Ada")
    for name, message in {
        "inquiry_acuracy": "Did you mean inquiry_accuracy",
        "stubbornness": "another class's parameter",
        "cell": "society.connect",
    }.items():
        with pytest.raises(InputError, match=message):
            setattr(ada, name, 1)
    ada.nickname = "A"
    assert ada.nickname == "A"
    ada.remove()
    for name in ("group", "inquiry"):
        with pytest.raises(InputError, match="has been removed"):
            getattr(ada, name)
