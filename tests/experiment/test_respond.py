"""`respond`, against closed forms and against what the agents of a Society made of the same reports."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar

import lagado
from lagado import NOT_P, InputError, Inquirer, P, Society, respond
from lagado.experiment.responding import responses
from lagado.experiment.responding.panel import Panel

TRUSTS = {"inquiry_trust": "beta(4, 2)", "communication_trust": "normal(0.6, 0.2)"}


class Obstinate(Inquirer):
    obstinacy = lagado.Parameter(0.3, least=0, most=1)

    def weigh(self, source, report):
        return (source.trust / source.distrust) ** (1 - self.obstinacy)


class Resentful(Inquirer):
    resentment = lagado.LinkParameter(0, least=0, most=1000)

    def observe(self, inquiry):
        return NOT_P if inquiry.happens(0.3) else P

    def heeds(self, source, report):
        return source.resentment < 2

    def likelihood(self, reliability, right, wrong):
        return 0.1 * self.question_number + reliability * right + (1 - reliability) * wrong

    def reflect(self, for_p, against_p):
        for source in self.sources:
            if source.report and source.report == -self.leaning:
                source.resentment += 1
        self.credence += (self.starting_belief - self.credence) / (1 + self.step_number) + 0 * self.finding


class Forgetful(Inquirer):
    def update(self):
        super().update()
        self.log_odds *= 1 - 0.5 / self.model.steps


def heard_in_a_society(reveals, **keys):
    """Each agent as a participant: what she heard, and what she made of it."""
    event = {"step": 5, "every": 4, "new_question": True} | (
        {"reveal": True, "who": [0, 1, 2]} if reveals else {}
    )
    society = Society(agents=5, steps=12, seed=3, base_rate=0.5, event=[event], **keys)
    reports, expected = [], []
    while society.running:
        society.step()
        for agent in society.members:
            row = {"participant": agent.name, "question": agent.question_number, "step": society.steps}
            known = {"starting_belief": agent.starting_belief}
            known |= {"truth": society.truth} if reveals and agent.name < 3 else {}
            expected.append(row | {"credence": agent.credence, "log_odds": agent.log_odds})
            for source in agent.sources:
                name = "inquiry" if source.is_inquiry else f"agent {source.speaker.name}"
                reports.append(row | known | {"source": name, "report": society.state.reports[source.number]})
                expected[-1][f"trust[{name}]"] = source.trust
    return reports, pd.DataFrame(expected).sort_values(["participant", "step"], ignore_index=True)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_like=True, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("reveals", [False, True])
@pytest.mark.parametrize(
    "keys",
    [
        *({"trust_update": rule} for rule in ("expectation", "joint", "fixed")),
        *({"agent_class": cls} for cls in ("OnceOnlyListener", "EvidenceSharer", Resentful, Forgetful)),
        {"agent_class": Obstinate, "obstinacy": 0.6},
    ],
)
def test_it_gives_what_the_agents_of_a_society_believed(keys, reveals):
    reports, expected = heard_in_a_society(reveals, **TRUSTS, **keys)
    assert_same(respond(reports, **TRUSTS, **keys), expected)


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["expectation", "fixed"])
def test_a_large_table_is_compiled_and_gives_the_same(monkeypatch, rule):
    keys = TRUSTS | {"agent_class": Resentful, "trust_update": rule}
    reports, expected = heard_in_a_society(True, **keys)
    panels = []
    monkeypatch.setattr(responses, "_WORTH_COMPILING", 0)
    monkeypatch.setattr(responses, "Panel", lambda *given: panels.append(given) or Panel(*given))
    assert_same(respond(reports, **keys), expected)
    assert [script.lengths.shape[1] for _, _, script, compiled in panels if not compiled] == [2]


def table(*rows, columns="step source report"):
    return pd.DataFrame(rows, columns=columns.split())


def test_a_known_reliability_multiplies_her_odds():
    reports = table((1, "Ada", 1), (1, "inquiry", -1), (3, "Ada", 1), (4, None, None))
    found = respond(reports, communication_trust=0.75, inquiry_trust=0.8)
    assert [*found] == ["step", "credence", "log_odds", "trust[Ada]", "trust[inquiry]"]
    assert found["step"].tolist() == [1, 2, 3, 4]
    assert np.exp(found["log_odds"]).tolist() == pytest.approx([3 / 4, 3 / 4, 9 / 4, 9 / 4])


def test_a_reveal_leaves_a_beta_that_has_counted():
    rows = [("a", 1, "Ada", 1, "p"), ("a", 2, "Ada", 1, ""), ("a", 3, "Ada", -1, ""), ("b", 1, "Ada", -1, "")]
    found = respond(
        table(*rows, columns="question step source report truth"),
        communication_trust="beta(2, 1)",
        trust_update="fixed",
    )
    assert found[["question", "step"]].to_numpy().tolist() == [["a", 1], ["a", 2], ["a", 3], ["b", 1]]
    assert found["trust[Ada]"].tolist() == pytest.approx([2 / 3, 2 / 3, 2 / 3, 4 / 6])
    assert found["credence"].tolist() == pytest.approx([2 / 3, 4 / 5, 2 / 3, 1 / 3])


class Tiring(Obstinate):
    def reflect(self, for_p, against_p):
        self.credence += (0.4 - self.credence) / (1 + self.step_number)


class Fading(Obstinate):
    def reflect(self, for_p, against_p):
        self.credence += (0.4 - self.credence) / (1 + self.question_number)


@pytest.mark.parametrize("cls", [Tiring, Fading])
def test_each_participant_answers_as_if_alone_in_any_order_of_rows(cls):
    chance, rows = np.random.default_rng(1), []
    for person in range(12):
        step, prior = 0, chance.random()
        for question in range(chance.integers(1, 4)):
            truth = chance.choice(["p", "not-p", ""])
            for step in range(step + 1, step + chance.integers(2, 5)):  # noqa: B020
                for source in chance.choice(["inquiry", "a", "b", "c"], 2, replace=False):
                    rows.append(
                        (f"P{person:02}", question, step, source, chance.integers(-1, 2), truth, prior)
                    )
    reports = table(*rows, columns="participant question step source report truth obstinacy")
    keys = TRUSTS | {"agent_class": cls}
    alone = [
        respond(hers.drop(columns="obstinacy"), obstinacy=hers["obstinacy"].max(), **keys)
        for _, hers in reports.groupby("participant")
    ]
    together = respond(reports.sample(frac=1, random_state=1), **keys)
    assert_same(
        together.sort_values(["participant", "step"], ignore_index=True), pd.concat(alone, ignore_index=True)
    )


def test_each_source_can_have_its_own_prior():
    reports = table(
        (1, "expert", 1, 0.9), (2, "friend", -1, None), columns="step source report communication_trust"
    )
    assert np.exp(respond(reports, communication_trust=0.75)["log_odds"]).tolist() == pytest.approx([9, 3])


class Admiring(Inquirer):
    admiration = lagado.LinkParameter(1, least=0, most=9)

    def weigh(self, source, report):
        return 1 + source.admiration


def test_her_inquiry_takes_a_link_parameter_too():
    rows = [(1, "Ada", 1, 2), (2, "inquiry", 1, 4), (3, "Bo", 1, None)]
    found = respond(table(*rows, columns="step source report admiration"), agent_class=Admiring, **TRUSTS)
    assert np.exp(found["log_odds"]).tolist() == pytest.approx([3, 3 * 5, 3 * 5 * 5])


def test_she_has_her_own_name():
    class Vain(Inquirer):
        def reflect(self, for_p, against_p):
            self.credence = len(self.name) / 10

    reports = table(("Jo", 1, "Ada", 1), ("Ada", 1, "Jo", 1), columns="participant step source report")
    assert respond(reports, agent_class=Vain, **TRUSTS)["credence"].tolist() == pytest.approx([0.2, 0.3])


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    text = "Participant;Step;Source;Report;Starting belief;RT\r\n"
    text += "7;1;Zoë ;P;0,2;31\r\n7;2;Inquiry;not p;;8\r\n7;3;Zoë;;;9\r\n"
    (path := tmp_path / "reports.csv").write_text(text, "utf-8-sig")
    rows = [(7, 1, "Zoë", 1, 0.2), (7, 2, "inquiry", -1, 0.2), (7, 3, "Zoë", 0, 0.2)]
    clean = table(*rows, columns="participant step source report starting_belief")
    assert_same(respond(path, **TRUSTS), respond(clean, **TRUSTS))


@pytest.mark.parametrize(
    ("cells", "sign"),
    [(["p", " P", "+1", 1.0], 1), (["not-p", "Not_P", "¬p", "-p", "−1"], -1), ([pd.NA, "", 0, None], 0)],
)
def test_reports_as_people_write_them(cells, sign):
    reports = table(*((1, f"source {i}", cell) for i, cell in enumerate(cells)))
    assert respond(reports, communication_trust=0.75)["log_odds"][0] == pytest.approx(
        sign * len(cells) * math.log(3)
    )


def test_what_is_drawn_goes_by_the_seed():
    reports = table((1, 1, "Ada", 1), (2, 1, "Ada", 1), columns="participant step source report")
    first, again, other = (respond(reports, seed=seed)["credence"].tolist() for seed in (1, 1, 2))
    assert first == again
    assert len({*first, *other}) == 4


class Lucky(Inquirer):
    def heeds(self, source, report):
        return source.happens(0.5)


class Modest(Inquirer):
    def weigh(self, source, report):
        return 1 + self.inquiry_accuracy


class Peeking(Inquirer):
    def weigh(self, source, report):
        return 2 if report == source.truth else 1


class Prying(Inquirer):
    def weigh(self, source, report):
        return 1 + getattr(source, "speak" + "er").credence


ONE = table((1, "Ada", 1))
QUESTIONS = "question step source report truth"


@pytest.mark.parametrize(
    ("reports", "keys", "message"),
    [
        (ONE, {"agent_class": "Averager"}, "Averager.heeds reads `speaker`"),
        (ONE, {"agent_class": Prying}, "reads a speaker's credence"),
        (ONE, {"agent_class": Peeking}, "reads `truth`"),
        (ONE, {"agent_class": Lucky}, "give a seed"),
        (ONE, {"agent_class": Modest}, "inquiry_accuracy is .* Give a seed"),
        (ONE, {"communication_trust": "beta(uniform(2, 3), 2)"}, "communication_trust is .* Give a seed"),
        (ONE, {"communication_trust": "inquiry_accuracy"}, "inquiry_accuracy is .* Give a seed"),
        (ONE, {"starting_belief": "uniform(0, 1)"}, "starting_belief is .* Give a seed"),
        (ONE, {"threshold": 0.9}, "no effect"),
        (ONE, {"steps": 3}, "no effect"),
        (ONE, {"trust_updat": "joint"}, "Did you mean 'trust_update'"),
        (ONE, {"agent_class": Obstinate, "obstinacy": 2}, "obstinacy"),
        (ONE.assign(obstinacy=2), {"agent_class": Obstinate}, "row 1: obstinacy"),
        (ONE.assign(obstinacy=0.2), {"agent_class": Obstinate, "obstinacy": 0.1}, "Drop one"),
        (ONE.assign(agent_class="OnceOnlyListener"), {}, "agent_class cannot be a column"),
        (ONE.assign(StartingBelief=0.2), {}, "to starting_belief if you mean that"),
        (ONE.assign(participant_id=1), {}, "to participant if you mean that"),
        (ONE.drop(columns="source"), {}, "column named source"),
        (ONE.assign(participant=None), {}, "participant is empty"),
        ([], {}, "no rows"),
        (3, {}, "expected a DataFrame"),
        ("nowhere.csv", {}, "nowhere.csv"),
        *(
            (table((1, "Bo", 1), (1, "Ada", cell)), {}, "row 2: report")
            for cell in (True, 0.5, "yes", "p?", 2)
        ),
        *((table((step, "Ada", 1)), {}, "row 1: step") for step in (0, 1.5, None, 10**9)),
        (table((1, None, 1)), {}, "no source"),
        (table((1, "Ada", 1), (1, "Ada ", -1)), {}, "row 2: this source has already"),
        (table((1, 1, "Ada", 1, 1), (1, 2, "Ada", 1, -1), columns=QUESTIONS), {}, "row 2: truth differs"),
        (table((1, 1, "Ada", 1, 0), (2, 2, "Ada", 1, -1), columns=QUESTIONS), {}, "both 0 and -1"),
        (table((1, 2, "Ada", 1, 1), (2, 2, "Bo", 1, 1), columns=QUESTIONS), {}, "overlap"),
    ],
)
def test_what_it_cannot_answer_is_refused(reports, keys, message):
    with pytest.raises(InputError, match=message):
        respond(reports, **TRUSTS | keys)


def test_a_parameter_can_be_fitted():
    reports = table(*((step, "Ada", 1) for step in range(1, 6)))
    log_odds = np.arange(1, 6) * (1 - 0.4) * math.log(3)

    def misfit(value):
        found = respond(reports, agent_class=Obstinate, obstinacy=value, communication_trust=0.75)
        return ((found["log_odds"] - log_odds) ** 2).sum()

    assert minimize_scalar(misfit, bounds=(0, 1)).x == pytest.approx(0.4, abs=1e-5)
