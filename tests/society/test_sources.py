"""Methods that loop over her sources, and read the agents behind them."""

import numpy as np
import pytest

import lagado
from drivers import compiled, finished
from lagado import Inquirer, Parameter
from lagado.scenario import make_scenario
from lagado.society.plumbing.trials import Trials

# Each hears the one before her, in a circle. Nobody speaks, so only `reflect` moves anyone.
CIRCLE = {
    "agent": [
        {"name": name, "starting_belief": belief} for name, belief in zip("ABC", (0.1, 0.5, 0.8), strict=True)
    ],
    "link": [{"source": source, "target": target} for source, target in ("AB", "BC", "CA")],
    "inquiry_chance": 0,
    "communication_chance": 0,
    "steps": 1,
    "seed": 3,
}


def endings(**keys):
    driver = Trials(make_scenario(keys))
    assert driver.prepare() == []
    final = next(driver.finals(range(1), False))[1]
    assert not isinstance(final, lagado.Society)  # It did not give up.
    return finished(**keys), final


class Relay(Inquirer):
    held = Parameter("starting_belief")
    mine = Parameter(0)

    def reflect(self, for_p, against_p):
        for source in self.sources[1:]:
            self.held = source.speaker.held
            self.credence = 1 - source.speaker.credence
        self.mine = self.sources[0].speaker.held + self.sources[-1].listener.credence


def test_others_are_seen_as_the_step_began_and_she_as_she_is():
    for final in endings(**CIRCLE, agent_class=Relay):
        assert final.credences == pytest.approx([0.2, 0.9, 0.5])
        assert final.agent_table()["held"].tolist() == [0.8, 0.1, 0.5]
        assert final.agent_table()["mine"].tolist() == pytest.approx([1, 1, 1])
    for final in endings(**CIRCLE | {"steps": 2}, agent_class=Relay):
        assert final.agent_table()["held"].tolist() == [0.5, 0.8, 0.1]


def test_in_turns_others_are_seen_as_her_turn_began():
    outcomes = set()
    for seed in range(6):
        mesa, fast = endings(**CIRCLE | {"seed": seed}, agent_class=Relay, schedule="random_order")
        held = mesa.agent_table()["held"].tolist()
        assert held == fast.agent_table()["held"].tolist()
        assert len({*held}) < 3  # Someone comes after her speaker, and gets what that one got.
        np.testing.assert_allclose(mesa.credences, fast.credences, atol=1e-12)
        outcomes.add(tuple(held))
    assert len(outcomes) > 1


def test_a_parameter_that_her_speaker_lacks_is_an_error():
    first, *others = CIRCLE["agent"]
    keys = CIRCLE | {"agent": [first | {"agent_class": Relay}, *others]}
    for driver in (finished, compiled):
        with pytest.raises(AttributeError, match="held"):
            driver(**keys)


class Surveyor(Inquirer):
    """Uses her sources in each equation that can."""

    fame = Parameter("uniform(0, 1)")

    def observe(self, inquiry):
        return super().observe(inquiry) if len(self.sources) > 2 else lagado.SILENT

    def say(self, link):
        return super().say(link) if self.fame < 0.5 + link.listener.fame else -self.leaning

    def heeds(self, source, report):
        return source.trust >= min(each.trust for each in self.sources) + 1e-3 or source is self.inquiry

    def weigh(self, source, report, *, power=2):
        agreeing = [each for each in self.sources[1:] if each.speaker.leaning == report]
        return super().weigh(source, report) ** ((1 + source.speaker.fame) / (power + len(agreeing)))

    def reflect(self, for_p, against_p):
        best = max(self.sources, key=lambda source: source.trust * source.speaker.fame)
        if any(source.report for source in self.sources) and not all(each.leaning for each in [self]):
            return
        self.fame = sum(speaker.fame for speaker in self.speakers) / len(self.speakers)
        self.log_odds = (self.log_odds + best.speaker.log_odds) / 2


@pytest.mark.parametrize("schedule", ["simultaneous", "random_order"])
def test_both_drivers_play_the_same_trial(schedule):
    keys = {"agents": 12, "steps": 6, "seed": 4, "unfollow_below": 0.4, "rewire": "random"}
    mesa, fast = endings(**keys, agent_class=Surveyor, schedule=schedule)
    np.testing.assert_allclose(fast.log_odds, mesa.log_odds, atol=1e-9)
    np.testing.assert_allclose(fast.agent_table()["fame"], mesa.agent_table()["fame"], atol=1e-12)
    assert np.ptp(mesa.log_odds - finished(**keys, schedule=schedule).log_odds) > 0.1
