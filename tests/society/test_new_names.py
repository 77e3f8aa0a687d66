"""Programs that were written for 0.2.0, and use a name that Lagado has since come to use."""

import functools

import pytest

import lagado
from drivers import finished
from lagado import Inquirer, Parameter

KEYS = {"agents": 3, "steps": 3, "seed": 1}


def test_an_attribute_that_she_sets_is_missing_until_she_does():
    class Counting(Inquirer):
        def reflect(self, for_p, against_p):
            self.step_number = getattr(self, "step_number", 0) + 1
            self.credence = self.step_number / 10

    assert finished(**KEYS, agent_class=Counting).credences.tolist() == [0.3] * 3
    results = lagado.run(**KEYS, agent_class=Counting, trials=1, workers=1)
    assert results.trials["mean_credence"].item() == pytest.approx(0.3)


def test_setting_her_finding_does_not_silently_freeze_it():
    class UsingUp(Inquirer):
        def reflect(self, for_p, against_p):
            self.log_odds += self.finding
            self.finding = lagado.SILENT

    for driver in (finished, functools.partial(lagado.run, trials=1, workers=1)):
        with pytest.raises(AttributeError, match="finding, which cannot be set"):
            driver(**KEYS, agent_class=UsingUp)


def test_a_society_of_hers_and_a_parameter_keep_their_names():
    class Musing(Inquirer):
        reflecting = Parameter(0.25)

        def reflect(self, for_p, against_p):
            self.credence = self.reflecting

    class Game(lagado.Society):
        def play(self):
            self.run_model()

    game = Game(**KEYS, agent_class=Musing)
    game.play()
    assert game.credences.tolist() == [0.25] * 3


def test_a_class_that_cannot_be_older_may_call_heeds():
    class Counting(lagado.Averager):
        def reflect(self, for_p, against_p):
            self.credence = sum(self.heeds(source, lagado.P) for source in self.sources) / 10

    keys = KEYS | {"agent_class": Counting, "network": "complete"}
    assert finished(**keys).credences.tolist() == [0.3] * 3
    assert lagado.run(**keys, trials=1).trials["mean_credence"].item() == pytest.approx(0.3)
