"""Events made by hand on the page, links that come and go, and users' own agents."""

import re
import tomllib

import pytest
from playwright.sync_api import expect

import lagado
from dashboard.driving import SMALL, control, downloaded, drawn, finish, remark, run_batch, swept, table
from lagado.dashboard import Dashboard
from lagado.dashboard.session import Session

TALKATIVE = SMALL | {"network": "ring", "communication_chance": 1, "threshold": 0.55}
CHANGING = TALKATIVE | {
    "steps": 14,
    "network": "random(0.4)",
    "unfollow_below": 0.48,
    "rewire": "random",
    "event": [
        {"step": 3, "source": "0", "connect": True, "communication_trust": "beta(4, 2)"},
        {"step": 5, "who": "1", "credence": 0.03},
        {"step": 6, "who": "2", "inquiry_trust": "beta(2, 3)"},
        {"step": 9, "source": "0", "cut": True},
    ],
}


def links_of(society, speaker):
    return [society.link(speaker, listener) for listener in society.graph.successors(speaker)]


def silence(society):
    for link in links_of(society, 1):
        link.communication_chance = 0


def lie(society):
    for link in links_of(society, 1):
        link.threshold = 0.4


@pytest.mark.parametrize(
    ("request_", "by_hand", "words"),
    [
        (("silence", 1), silence, "Agent 1: silenced"),
        (("lie", 1), lie, "Agent 1: lying"),
        (
            ("persuade", 1, 0, "0.01"),
            lambda society: setattr(society.agent(1), "credence", 0.01),
            "Agent 1: credence set to 0.01",
        ),
        (("reveal",), lambda society: society.reveal(), "answer revealed"),
        (("ask",), lambda society: society.new_question(base_rate=0.5), "new question"),
        (("cut", 1, 2), lambda society: society.disconnect(2, 1), "Agent 2 → Agent 1: cut"),
        (("connect", 1, 5), lambda society: society.connect(5, 1), "Agent 5 → Agent 1: linked"),
    ],
)
def test_reaching_in_is_the_same_edit_on_the_mesa_model(request_, by_hand, words):
    session, society = Session(TALKATIVE), lagado.Society(**TALKATIVE)
    alone = table(session, "credences.csv")
    session.handle("seek", 2)
    reply = session.handle("reach_in", *request_)
    assert (reply["stage"]["step"], reply["panel"]["event_marks"]) == (2, [(3, words)])
    for step in range(6):
        if step == 2:
            by_hand(society)
        society.step()
    other = Session()
    other.handle("open", reply["panel"]["link"])
    credences = table(other, "credences.csv")
    assert credences.query("step == 6")["log_odds"].tolist() == pytest.approx(society.log_odds)
    assert credences.query("step <= 2").equals(alone.query("step <= 2")) and not credences.equals(alone)
    session.handle("remove_event", 0)
    assert table(session, "credences.csv").equals(alone)


@pytest.mark.parametrize("keys", [{}, {"group": [{"name": "liars", "share": 0.25, "threshold": 0.3}]}])
def test_a_fact_checker_enters_without_changing_anyones_past(keys):
    session = Session(SMALL | keys)
    alone = table(session, "credences.csv").astype({"name": str})
    session.handle("seek", 3)
    before = session.society.keys
    session.handle("reach_in", "check")
    assert session.society.keys.keys() - before.keys() == {"event"}
    others = table(session, "credences.csv").query("name != 'Fact-checker'").reset_index(drop=True)
    assert others.query("step <= 3").equals(alone.query("step <= 3")) and not others.equals(alone)
    for step, listeners in ((3, 0), (4, 8)):
        session.handle("seek", step)
        assert (table(session, "links.csv")["source"] == "Fact-checker").sum() == listeners
        assert len(table(session, "agents.csv")) == 8 + bool(listeners)
    assert session.handle("remove_event", 0)["panel"]["names"] == [f"Agent {at}" for at in range(8)]
    assert session.society.keys == before


def test_does_it_help_counts_only_the_agents_whom_both_sides_have():
    session = Session()
    for request in (("teach", "inquirer"), ("change", "trials", "30"), ("seek", 20), ("reach_in", "check")):
        session.handle(*request)
    session.handle("try_without_events", "helps")
    verdict = finish(session)["text"]
    ada = lagado.run(session.society.keys | {"record": ["agents"]}, workers=1, progress=False).agents
    error = ((1 - ada.query("name == 'Ada'")["credence"]) ** 2).mean()
    assert f"and {error:.2f} with events" in verdict
    assert re.findall(r"Split[^\d]*(\d+%)", drawn(session, (900, 300))) == ["0%", "0%"]


COMING_AND_GOING = TALKATIVE | {
    "group": [{"name": "few", "count": 2}],
    "event": [
        {"step": 0, "who": "5", "leave": True},
        {"step": 4, "join": {"name": "Late", "group": "few"}, "source": "Late", "connect": True},
        {"step": 2, "join": {"name": "Early"}, "target": "Early", "connect": True},
        {"step": 3, "who": "1", "leave": True},
        {"step": 5, "who": "few", "leave": True},
        {"step": 2, "every": 2, "reveal": True, "new_question": True},
    ],
}


@pytest.mark.parametrize(
    "keys", [{}, {"agents": 6, "network": "none"}, {"unfollow_below": 0.5, "rewire": "random"}]
)
def test_agents_who_come_and_go_are_shown_only_while_they_are_there(keys):
    session, society = Session(COMING_AND_GOING | keys), lagado.Society(**COMING_AND_GOING | keys)
    names, credences = session.society.run.names, table(session, "credences.csv").astype({"name": str})
    for step in range(7):
        now = credences[credences["step"] == step]
        assert dict(zip(now["name"], now["credence"], strict=True)) == pytest.approx(
            {str(her.name): her.credence for her in society.members}
        )
        for view in ("society", "alone", "draw"):
            session.handle("show", view)
            session.handle("seek", step)
            for agent in (1, 2, names.index("Late")):
                story = session.handle("select", agent)["stage"]["story"]
                assert ("sources" in story) == society.has_agent(names[agent])
                drawn(session)
        if step < 6:
            society.step()
    assert not session.handle("draw", "add_agent", [0, 0])["notice"]["bad"]


def test_the_agent_panel_tells_the_reports_that_she_did_not_heed():
    session = Session()
    for request in (("teach", "parting"), ("change", "agent_class", "OnceOnlyListener"), ("select", 1)):
        session.handle(*request)
    assert "so her credence rose" in session.handle("seek", 1)["stage"]["story"]["reports"][0]["text"]
    story = session.handle("seek", 2)["stage"]["story"]
    assert [line["text"] for line in story["reports"]] == ["Heard p from Witness, and did not heed it."]
    assert "and heeded none. Her credence stayed" in story["summary"]


@pytest.mark.parametrize(("base_rate", "credence"), [(1, "0.94"), (0, "0.06")])
def test_the_ideal_observer_is_drawn_beside_the_group(base_rate, credence):
    keys = {"agents": 2, "inquiry_chance": 1, "inquiry_accuracy": 0.8, "base_rate": base_rate, "steps": 1}
    right = 1 if base_rate else -1
    for seed in range(20):
        society = lagado.Society(**keys, seed=seed)
        society.step()
        if all(her.finding == right for her in society.members):
            break
    session = Session(keys | {"seed": seed})
    session.handle("seek", 1)
    assert f"ideal observer {credence}" in drawn(session, (900, 300))  # odds of 4 × 4 on the truth


def test_does_it_help_is_the_librarys_difference_and_leaves_b_as_it_is():
    session = Session(TALKATIVE | {"trials": 200})
    session.handle("reach_in", "lie", 1)
    keys = tomllib.loads(downloaded(session, "scenario.toml"))
    before = session.handle("show", "compare")["panel"]["headings"]
    session.handle("try_without_events", "helps")
    lying, alone = (
        lagado.run(each, workers=1, progress=False).trials["brier"] for each in (keys, keys | {"event": []})
    )
    verdict = finish(session)["text"]
    assert verdict.startswith("Error (Brier): ")
    shown = re.search(r"is ([\d.]+) left alone and ([\d.]+) with events, a gap of ([\d.]+)", verdict).groups()
    assert [*map(float, shown[:2])] == pytest.approx([alone.mean(), lying.mean()], abs=0.005)
    assert float(shown[2]) == pytest.approx(abs((alone - lying).mean()), abs=0.0005)
    assert session.handle("show", "compare")["panel"]["headings"] == before


def test_a_cut_link_is_tested_only_where_there_is_one():
    session = Session(TALKATIVE | {"network": "random(0.2)"})
    session.handle("select", 0)
    speaker = session.handle("seek", 2)["stage"]["story"]["speakers"][0]
    session.handle("reach_in", "cut", 0, speaker)
    session.handle("try_without_events", "helps")
    assert "this run's network" in finish(session)["text"]
    pairs = table(session, "event-pairs.csv").pivot(index="trial", columns="side")
    assert (pairs["link_count"]["Left alone"] - pairs["link_count"]["With events"] == 1).all()
    assert session.society.keys["network"] == "random(0.2)"
    session.handle("replay", 7)
    assert table(session, "measures.csv")["brier"].iloc[-1] == pytest.approx(pairs["brier"]["With events"][7])


def test_so_is_a_link_that_only_b_cuts():
    session = Session(TALKATIVE | {"network": "random(0.2)"})
    speaker = session.handle("select", 0)["stage"]["story"]["speakers"][0]
    for request in (("turn_to", "b"), ("reach_in", "cut", 0, speaker)):
        session.handle(*request)
    assert "this run's network" in run_batch(session, "paired")
    pairs = table(session, "pairs.csv").pivot(index="trial", columns="side")
    assert (pairs["link_count"]["A"] - pairs["link_count"]["B"] == 1).all()
    session.handle("replay", 7)
    for side in "AB":
        session.handle("turn_to", side.lower())
        assert table(session, "measures.csv")["brier"].iloc[-1] == pytest.approx(pairs["brier"][side][7])


def test_without_events_there_is_nothing_to_leave_alone():
    session = Session(TALKATIVE)
    for request in (("reach_in", "leave", 1), ("show", "alone")):
        session.handle(*request)
    assert "1" not in table(session, "agents.csv")["name"].astype(str).tolist()
    assert session.handle("remove_event", 0)["stage"]["view"] == "society"
    reply = session.handle("undo")
    assert reply["stage"]["view"] == "alone"
    assert reply["panel"]["event_rows"] == [("", [(0, "Agent 1: removed")])]


def test_an_event_that_has_lost_its_link_or_its_agent_is_named():
    session = Session()
    for request in (("teach", "parting"), ("seek", 2), ("reach_in", "cut", 1, 0), ("show", "draw")):
        session.handle(*request)
    fault = "the event “Witness → Ada: cut” does not fit: there is no such link. Remove it with its ×."
    assert session.handle("draw", "disconnect", [0, 1])["stage"]["faults"] == [
        f"With these settings, {fault}"
    ]
    assert session.handle("reach_in", "reveal")["notice"]["text"] == f"Not done: {fault}"
    assert session.handle("remove_event", 0)["stage"]["faults"] == []
    for request in (("reach_in", "check"), ("reach_in", "silence", 3)):
        session.handle(*request)
    assert "“Fact-checker: silenced” does not fit" in session.handle("remove_event", 0)["notice"]["text"]


def test_sides_that_end_with_no_agent_in_common_are_drawn():
    events = [{"step": 1, "join": {"name": "New"}}, {"step": 2, "who": "0", "leave": True}]
    assert "No agent is left" in run_batch(Session(SMALL | {"agents": 1, "event": events}), "helps")


def test_her_change_of_mind_is_not_counted_across_questions():
    event = {"step": 2, "reveal": True, "new_question": True, "base_rate": 0.5}
    keys = {"agents": 1, "starting_belief": 0.3, "inquiry_chance": 0}
    session = Session(keys | {"event": [{"step": 1, "credence": 0.9}, event]})
    assert session.handle("select", 0)["panel"]["event_marks"][1] == (2, "answer revealed; new question")
    assert session.handle("seek", 2)["stage"]["story"]["summary"].endswith("stayed at 0.300.")


@pytest.mark.parametrize(
    ("belief", "verdict"), [(0.51, "slightly better"), (0.6, "better"), (0.9, "much better")]
)
def test_the_verdict_names_the_measure_and_the_size(belief, verdict):
    session = Session(SMALL | {"steps": 0, "starting_belief": 0.5})
    for request in (("turn_to", "b"), ("change", "starting_belief", str(belief))):
        session.handle(*request)
    assert f"Error (Brier): B does {verdict}. " in run_batch(session, "paired")


def test_compare_lists_the_events_of_each_side():
    session = Session(TALKATIVE)
    for request in (("reach_in", "silence", 1), ("turn_to", "b"), ("reach_in", "lie", 2)):
        session.handle(*request)
    silenced, lying = (0, "Agent 1: silenced"), (0, "Agent 2: lying")
    assert session.handle("show", "compare")["panel"]["event_rows"] == [
        ("a", [silenced]),
        ("b", [silenced, lying]),
    ]


def test_what_could_do_nothing_is_refused():
    session = Session({"agent": [{"name": "Ada"}, {"name": "Ben"}], "steps": 2})
    assert "nobody listens to her" in session.handle("reach_in", "silence", 0)["notice"]["text"]
    assert "from 0 to 1" in session.handle("reach_in", "persuade", 0, 0, "2")["notice"]["text"]
    session.handle("seek", 2)
    assert "the run is over" in session.handle("reach_in", "check")["notice"]["text"]
    assert not session.handle("refresh")["panel"]["event_rows"]
    varied = Session(SMALL | {"agents": "integers(2, 40)"})
    last = len(varied.society.run.names) - 1
    assert "some trials lack her" in varied.handle("reach_in", "leave", last)["notice"]["text"]
    honest = Session(SMALL | {"agent_class": "TruthfulSpeaker"})
    assert "cannot lie" in honest.handle("reach_in", "lie", 0)["notice"]["text"]


@pytest.mark.parametrize("keys", [{}, {"trust_update": "joint"}, {"schedule": "random_order"}])
def test_her_trust_in_each_source_follows_links_that_come_and_go(keys):
    session = Session(CHANGING | keys)
    session.handle("select", 2)
    forwards, backwards = (
        {step: session.handle("seek", step)["stage"]["story"]["sources"] for step in steps}
        for steps in (range(15), range(14, -1, -1))
    )
    assert forwards == backwards
    assert len({tuple(source["name"] for source in sources) for sources in forwards.values()}) > 1
    assert forwards[6][0]["trust"].startswith("0.40 → ")  # the mean of beta(2, 3), from which it starts again


def test_the_reports_of_those_whom_she_unfollows_are_told_like_any_other():
    agents = [{"name": "Ada", "starting_belief": 0.5}, {"name": "Ben", "starting_belief": 0.99}]
    keys = {"inquiry_chance": 0, "communication_chance": 1, "threshold": 0.9, "communication_trust": 0.25}
    session = Session(
        keys | {"agent": agents, "link": [{"source": "Ben", "target": "Ada"}], "unfollow_below": 0.4}
    )
    session.handle("select", 0)
    story = session.handle("advance", 1)["stage"]["story"]
    assert story["summary"].startswith("In this step she got 1 report of p")
    assert [line["text"] for line in story["reports"]] == [
        "Heard p from Ben, whom she trusts 0.25000, so her credence fell from 0.500 to 0.250.",
        "She then unfollowed Ben.",
    ]


def test_her_story_accounts_for_every_change_of_mind():
    session = Session(CHANGING)
    told = []
    for agent in range(8):
        session.handle("select", agent)
        for step in range(1, 15):
            story = session.handle("seek", step)["stage"]["story"]
            if "no reports" not in story["summary"] or "event" in str(story["reports"]):
                told += [line["text"] for line in story["reports"] if "unfollowed" not in line["text"]]
                assert told[-1].split()[-1] == story["summary"].split()[-1]
        drawn(session)
    assert sum("An event set her credence to 0.030" in line for line in told) == 1
    assert not any("own rules" in line for line in told)


class Wary(lagado.Inquirer):
    wariness = lagado.Parameter(0.5, 0, 1)

    def likelihood(self, reliability, right, wrong):
        if reliability > 0.5:
            return (reliability * right + (1 - reliability) * wrong) * (
                1 - self.wariness * (reliability - 0.5) ** 3
            )
        return reliability * right + (1 - reliability) * wrong


def test_own_agents_are_offered_with_their_parameters():
    session = Dashboard(agent_class=[Wary], **SMALL).session
    assert ("Wary", "Wary") in control(session, "agent_class")["choices"]
    assert not remark(session, "agent_class", "Wary")["bad"]
    assert control(session, "wariness")["text"] == "0.5"
    assert remark(session, "wariness", "2")["bad"] and not remark(session, "wariness", "0.9")["bad"]
    society = lagado.Society(**SMALL, agent_class=Wary, wariness=0.9)
    for _ in range(6):
        society.step()
    session.handle("seek", 6)
    assert table(session, "links.csv")["trust"].tolist() == pytest.approx(society.trust)

    swept(session, "wariness")
    assert "Wariness" in run_batch(session, "sweep")
    assert not remark(session, "agent_class", "Inquirer")["bad"]
    assert "runs only" in remark(Session(SMALL), "agent_class", "Wary")["text"]


class Brittle(lagado.Inquirer):
    def reflect(self, for_p, against_p):
        if self.model.steps == 3:
            raise KeyError("mood")


def test_a_class_that_fails_ends_the_run_with_its_error():
    session = Dashboard(agent_class=Brittle, **SMALL).session
    session.handle("select", 0)
    stage = session.handle("seek", 6)["stage"]
    assert (stage["step"], stage["length"]) == (2, 2)
    assert "Step 3 failed" in stage["faults"][0] and "mood" in stage["faults"][0]
    assert "It stopped" in run_batch(session, "typical")


def test_reach_in_compare_and_ask_whether_it_helps(visit, url):
    teacher = visit(url, (1280, 720))
    teacher.press("Two hear the same witness")
    teacher.press("Step")
    network = teacher.chart("society-network")
    network.locator("[data-agent='2'][data-speaker='0']").click()
    teacher.press("Cut her link from")
    teacher.sees("Witness → Ben: cut")
    expect(teacher.page.locator(".time i")).to_have_count(1)
    teacher.at_step(1)
    teacher.press("Step")
    expect(network).to_contain_text("Network: 1 link")

    teacher.press("Bring in a fact-checker")
    teacher.press("Remove Witness → Ben: cut")
    teacher.page.reload()
    teacher.sees("Fact-checker joins")
    teacher.press("Beside the run left alone")
    teacher.sees("Left alone")
    teacher.at_step(2)
    teacher.press("Does it help?")
    teacher.sees(re.compile(r"Error \(Brier\): the events make it .*better\. The mean is"))
    expect(teacher.page.locator("[data-trial]")).to_have_count(1000)
