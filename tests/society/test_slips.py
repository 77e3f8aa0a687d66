"""Slips in a user's class that would leave the standard agent running."""

import dataclasses
import functools

import pytest

import lagado
from drivers import finished
from lagado import InputError, Inquirer, Parameter

KEYS = {"agents": 4, "steps": 2, "seed": 1}
DRIVERS = (finished, functools.partial(lagado.run, trials=1, workers=1))


def having(**members):
    return type("Mine", (Inquirer,), members)


def misspelt(self, for_p, against_p):
    self.credance = 0.5


def misspelt_parameter(self, for_p, against_p):
    self.stuborness = self.stubbornness / 2


@dataclasses.dataclass
class Fields(Inquirer):
    bias: float = 0.1
    gain: float = 2.0


@pytest.mark.parametrize(
    ("cls", "message"),
    [
        (having(weight=lambda self, source, report: 2), "weight is never called. Did you mean weigh?"),
        (having(weight=lambda self, report: 2), "Did you mean weigh?"),
        (having(weight=staticmethod(lambda source, report: 2)), "Did you mean weigh?"),
        (having(Reflect=lambda self, f, a: None), "Did you mean reflect?"),
        (having(liklihood=lambda self, rho, right, wrong: 1), "Did you mean likelihood?"),
        (having(heed=lambda self, source, report: False), "Did you mean heeds?"),
        (having(update_credences=lambda self: None), "Did you mean update_credence?"),
        (having(inquiry_acuracy=0.9), "inquiry_acuracy is never read. For inquiry_accuracy"),
        (having(reflect=misspelt), "has no credance.*Did you mean credence?"),
        (having(reflect=misspelt_parameter, stubbornness=Parameter(1)), "Did you mean stubbornness?"),
        (having(reflect=lambda self, f, a: 0.5), "reflect returned 0.5, which would be ignored"),
        (having(reflect=lambda self, f, a: min(self.credence, 0.5)), "reflect returned"),
        (Fields, "cannot be a dataclass.*lagado.Parameter"),
        (having(__init__=lambda self, bias=0.1, gain=2: None), r"is given \(model, number\)"),
    ],
)
def test_a_slip_is_refused(cls, message):
    for driver in DRIVERS:
        with pytest.raises(InputError, match=message):
            driver(**KEYS, agent_class=cls)


def test_a_newcomer_is_checked_too():
    with pytest.raises(InputError, match="Did you mean weigh"):
        lagado.Society(**KEYS).add_agent("Ada", agent_class=having(weight=lambda self, source, report: 2))


def halfway(agent):
    return (agent.credance + 0.5) / 2


def test_a_name_that_her_code_uses_is_no_slip():
    class Base(Inquirer):
        def weight(self, source, report):
            return 0.25

        def observed(self):  # for the user's own analysis
            return self.finding

    class Careful(Base):
        def reflect(self, for_p, against_p):
            self.credance = self.weight(self.inquiry, 1)
            self.credence = halfway(self)

    assert finished(**KEYS, agent_class=Careful).credences.tolist() == [0.375] * 4
    assert lagado.run(**KEYS, agent_class=Careful, trials=1).trials["mean_credence"].item() == 0.375


def test_nor_is_one_that_her_society_reads():
    class Noting(lagado.Society):
        def noted(self):
            return [agent.credance * agent.weight(2) for agent in self.agents]

    society = Noting(**KEYS, agent_class=having(reflect=misspelt, weight=lambda self, number: number))
    society.run_model()
    assert society.noted() == [1] * 4
