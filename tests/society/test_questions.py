"""Memory, the ready-made agents, and a series of questions."""

import json
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit

import lagado
from drivers import REFERENCE, compiled, finished
from lagado import NOT_P, SILENT, P
from lagado.society.measures import MEASURES
from society.comparing import allowed_scenario, assert_alike, assert_measures, collected, step_both

READY_MADE = ("OnceOnlyListener", "EvidenceSharer", "SelectiveSharer", "MisleadingSharer", "Averager")
REVEALED = [{"step": 6, "every": 5, "reveal": True, "new_question": True}]
SURE_FINDER = {"agents": 1, "inquiry_chance": 1, "inquiry_accuracy": 1, "starting_belief": 0.4}


def named(measures):
    return dict(zip(MEASURES, measures, strict=True))


def assert_drivers_agree(**keys):
    for trial, measures in enumerate(compiled(trials=3, **keys).measures[:, 0, 0]):
        assert named(measures) == pytest.approx(finished(rng=1, trial=trial, **keys).measures, nan_ok=True)


@pytest.mark.parametrize("path", sorted(REFERENCE.glob("questions/*.toml")), ids=lambda path: path.stem)
def test_both_drivers_follow_the_reference(path):
    expected, society = pd.read_csv(path.with_suffix(".csv")).to_numpy(), lagado.Society(path)
    driver = compiled(path, every_step=True, credences=True)
    for step, row in enumerate(expected):
        if step:
            society.step()
        found = [*society.credences, society.measures["trust_in_allies"]]
        np.testing.assert_allclose(found, row, rtol=0, atol=1e-7)
        found = [named(driver.measures[0, step, 0])[name] for name in ("mean_credence", "trust_in_allies")]
        np.testing.assert_allclose(found, [row[:-1].mean(), row[-1]], rtol=0, atol=1e-7)
    np.testing.assert_allclose(driver.credences[0], expected[-1, :-1], rtol=0, atol=1e-7)


@pytest.mark.parametrize("case", json.loads((REFERENCE / "questions.json").read_bytes()), ids=range(7))
def test_means_agree_with_a_separate_implementation(case):
    found = lagado.run(case["keys"], seed=1, trials=4000).summary.iloc[0]
    for measure, (mean, error) in case["means"].items():
        assert found[measure] == pytest.approx(mean, abs=4 * np.hypot(error, found[f"{measure}_se"])), measure


@pytest.mark.parametrize("seed", range(40))
def test_both_drivers_follow_a_second_implementation(seed):
    keys, society, book = allowed_scenario(Random(seed), with_questions=True)
    for step, measures in enumerate(compiled(every_step=True, **keys).measures[0]):
        if step:
            step_both(society, book)
        assert_alike(society, book)
        assert_measures(collected(society), book)
        assert_measures(dict(zip(collected(society), measures.ravel(), strict=True)), book)


@pytest.mark.parametrize("name", READY_MADE)
@pytest.mark.parametrize(
    "keys",
    [{}, {"schedule": "random_order", "new_evidence": "either"}, {"unfollow_below": 0.5, "rewire": "random"}],
    ids=["plain", "in turns", "rewiring"],
)
def test_ready_made_agents_are_the_same_in_python(name, keys):
    """A subclass's methods are called in Python, where the ready-made class's are the engine's."""
    keys = keys | {"agents": 10, "steps": 17, "base_rate": 0.5, "event": REVEALED}
    in_python = finished(agent_class=type("Mine", (getattr(lagado, name),), {}), rng=1, **keys)
    assert finished(agent_class=name, rng=1, **keys).measures == pytest.approx(
        in_python.measures, nan_ok=True
    )
    assert_drivers_agree(agent_class=name, **keys)


class Attentive(lagado.Inquirer):
    """Every equation reads what she remembers."""

    def say(self, link):
        return self.finding or (-link.last_report if self.step_number % 2 else link.report)

    def heeds(self, source, report):
        return (
            source.said_p + source.said_not_p < 2 + self.question_number or report == source.speaker.finding
        )

    def weigh(self, source, report):
        return 1 + source.trust / (1 + source.said_p) + 0.1 * source.report + 0.2 * self.inquiry.trust

    def likelihood(self, reliability, right, wrong):
        return 0.2 + 0.1 * self.finding + reliability * right + (1 - reliability) * wrong

    def reflect(self, for_p, against_p):
        for source in self.sources:
            self.log_odds += 0.1 * source.report * source.said_not_p + 0.05 * source.speaker.finding


@pytest.mark.parametrize("schedule", ["simultaneous", "random_order"])
def test_a_class_with_memory_is_the_same_on_both_drivers(schedule):
    assert_drivers_agree(agent_class=Attentive, agents=9, steps=14, schedule=schedule, event=REVEALED)


def test_only_reflect_sees_this_steps_reports():
    seen = []

    class Noting(lagado.Inquirer):
        def note(self, method):
            seen.append((method, self.step_number, self.finding, self.inquiry.report, self.inquiry.said_p))

        def weigh(self, source, report):
            self.note("weigh")
            return 2

        def reflect(self, for_p, against_p):
            self.note("reflect")

    finished(agent_class=Noting, steps=2, **SURE_FINDER)
    assert seen == [
        ("weigh", 1, SILENT, SILENT, 0),
        ("reflect", 1, P, P, 1),
        ("weigh", 2, P, P, 1),
        ("reflect", 2, P, P, 2),
    ]


def test_an_unheeded_report_is_silence_to_her_but_was_still_made():
    class Deaf(lagado.Inquirer):
        def heeds(self, source, report):
            return False

    keys = SURE_FINDER | {"agents": 2, "network": "complete", "communication_chance": 1, "threshold": 0.55}
    society = finished(agent_class=Deaf, communication_trust=0.7, steps=3, **keys)
    agent, link = society.agent(0), society.link(1, 0)
    assert (agent.credence, agent.message_counts, agent.reports.tolist(), link.said_not_p) == (
        0.4,
        (0, 0),
        [0, 0],
        0,
    )
    assert (agent.finding, society.measures["messages"]) == (P, 6)
    assert society.link_table()[["reports", "reliability"]].to_numpy().tolist() == [[3, 0]] * 2
    assert society.source_columns()["unheeded"].tolist() == [P, P, NOT_P, NOT_P]


class Plain(lagado.Inquirer):
    def likelihood(self, reliability, right, wrong):
        return reliability * right + (1 - reliability) * wrong


@pytest.mark.parametrize(("steps", "rule", "cls"), [
    (20, "expectation", "Inquirer"), (20, "fixed", Plain), (1200, "joint", "Inquirer"), (1200, "fixed", Plain)
])  # fmt: skip
def test_a_reveal_gives_the_beta_of_the_track_record(steps, rule, cls):
    """Her findings are all true, then all false, and then a new question is asked."""
    turn, end = steps // 2, steps - 1
    events = [
        {"step": turn + 1, "inquiry_accuracy": 0},
        {"step": turn + 3, "reveal": True},
        {"step": steps, "reveal": True, "new_question": True, "inquiry_chance": 0},
    ]
    keys = SURE_FINDER | {"inquiry_trust": "beta(3, 2)", "trust_update": rule, "agent_class": cls}
    keys |= {"steps": steps, "event": events, "seed": 1}
    expected, inquiry = stats.beta(3 + turn, 2 + end - turn), finished(**keys).agent(0).inquiry
    nodes, weights = inquiry.density
    assert [inquiry.trust, weights @ nodes**2] == pytest.approx(
        [expected.mean(), expected.moment(2)], abs=1e-9
    )
    assert lagado.run(trials=1, record="agents", **keys).agents["trust"].item() == pytest.approx(
        expected.mean()
    )


@pytest.mark.parametrize("every", [3, 20, 50])
def test_a_long_series_of_reveals_gives_the_beta_of_the_whole_record(every):
    """After 1,500 true findings, the weights that as many false ones will need are too small for a float."""
    events = [
        {"step": 1 + every, "every": every, "reveal": True, "new_question": True},
        {"step": 1501, "inquiry_accuracy": 0},
        {"step": 3001, "inquiry_chance": 0},
    ]
    keys = SURE_FINDER | {"inquiry_trust": "beta(3, 2)", "steps": 3001, "event": events, "seed": 1}
    trust = lagado.run(trials=1, record="agents", **keys).agents["trust"].item()
    assert trust == pytest.approx(1503 / 3005, abs=1e-9)


def test_a_joint_agent_mixes_her_densities_in_a_long_run():
    """Given p the source has been right 1,500 times, and given not-p wrong as often. She is still unsure."""
    events = [{"step": 1501, "new_question": True, "inquiry_chance": 0}]
    keys = SURE_FINDER | {"inquiry_trust": "beta(2, 2)", "trust_update": "joint", "steps": 1501}
    nodes, weights = finished(event=events, **keys).agent(0).inquiry.density
    assert weights @ nodes == pytest.approx((0.4 * 1502 + 0.6 * 2) / 1504, abs=1e-9)


def test_the_ideal_observer_weighs_each_finding_by_its_accuracy_at_the_time():
    keys = {"agents": 6, "steps": 8, "base_rate": 0.5, "group": [{"name": "few", "count": 2}], "rng": 5}
    society = lagado.Society(event=[{"step": 4, "inquiry_accuracy": "uniform(0.2, 0.9)"}], **keys)
    found = dict.fromkeys(("few", "others"), 0)
    while society.running:
        society.step()
        for agent in society.agents:
            found[agent.group] += agent.finding * logit(agent.inquiry_accuracy) * (1 if society.truth else -1)
    measures = collected(society)
    assert measures["ideal_value[few]"] == pytest.approx(expit(found["few"]))
    assert measures["ideal_value"] == pytest.approx(expit(sum(found.values())))


def test_the_shortcut_shows_the_observer_the_findings_that_it_skips():
    keys = {"trials": 20, "inquiry_accuracy": "normal(0.5, 0.02)", "base_rate": 0.5, "steps": 40}
    skipping, playing = (compiled(every_step=each, **keys).measures[:, -1, 0] for each in (False, True))
    assert named(skipping.T)["ideal_value"] == pytest.approx(named(playing.T)["ideal_value"], abs=1e-12)


def test_a_heeds_that_is_put_on_a_ready_made_agent_takes_the_place_of_hers(monkeypatch):
    standard = finished(agents=6, rng=2).log_odds
    monkeypatch.setattr(lagado.OnceOnlyListener, "heeds", lambda self, source, report: True)
    assert finished(agents=6, rng=2, agent_class="OnceOnlyListener").log_odds == pytest.approx(standard)


def test_new_names_take_nothing_from_an_older_class():
    class Older(lagado.Inquirer):
        finding = lagado.Parameter(3)
        step_number = 2

        def heeds(self, source):
            return source.is_inquiry

        def weigh(self, source, report):
            return self.finding * self.step_number if self.heeds(source) else 1

    keys = SURE_FINDER | {"agent_class": Older, "steps": 1}
    assert finished(**keys).credences[0] == pytest.approx(0.8)
    assert compiled(credences=True, **keys).credences[0][0] == pytest.approx(0.8)


def test_a_helper_that_could_be_taken_for_heeds_is_refused():
    class Older(lagado.Inquirer):
        def heeds(self, source, report):
            return report == P

        def weigh(self, source, report):
            return 2 if self.heeds(source, report) else 1

    with pytest.raises(lagado.InputError, match=r"Older\.weigh calls heeds.*Rename"):
        lagado.Society(agent_class=Older)
