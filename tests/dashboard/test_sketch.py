"""Drawing a society."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from dashboard.driving import control
from lagado.dashboard.permalinks import packed
from lagado.dashboard.session import Session

TRIO = {
    "agent": [{"name": "Ada"}, {"name": "Ben"}, {"name": "Cy"}],
    "link": [{"source": "Ada", "target": "Ben"}, {"source": "Ben", "target": "Cy"}],
    "steps": 3,
    "seed": 1,
}


def drawing(keys):
    session = Session(keys)
    session.handle("show", "draw")
    return session


def draw(session, edit, *arguments):
    return session.handle("draw", edit, list(arguments))


def typed(session, ends, key, text):
    """What is said beside the field."""
    session.handle("pick", ends)
    form = session.handle("set_value", ends, key, text)["panel"]["sketch"]["form"]
    return next(field["remark"]["text"] for field in form if field["key"] == key)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_society_is_drawn_by_hand_run_and_shared(url, visit):
    visitor = visit(url, (1280, 720))
    page = visitor.page

    def agent(name):
        return page.get_by_role("button", name=name, exact=True).locator("circle")

    def drag(locator, to):
        page.mouse.move(*middle(locator))
        page.mouse.down()
        page.mouse.move(*to, steps=3)
        page.mouse.up()
        visitor.settle()

    visitor.press("Draw")
    visitor.sees("This society is larger")
    visitor.press("New drawing")
    visitor.type("Name", "<i>Zoë")
    visitor.type("Starting beliefs", "1.5")
    visitor.sees("Not applied: must be from 0 to 1, but is 1.5")
    visitor.field("Starting beliefs").fill("0,1")
    visitor.press("Run it")
    expect(page.get_by_role("alert")).to_contain_text("Not run")
    visitor.sees("with a decimal point, but got '0,1'")
    expect(visitor.field("Starting beliefs")).to_have_value("0,1")
    expect(visitor.field("Starting beliefs")).to_have_attribute("aria-invalid", "true")
    visitor.type("Starting beliefs", "90%")
    visitor.press("Add an agent")
    visitor.field("Starting beliefs").fill("0.2")  # It is still hers when the next click is on another.
    agent("<i>Zoë").click()
    visitor.settle()
    drag(page.get_by_label("Drag to a listener"), middle(agent("Ada")))
    page.mouse.click(*middle(page.get_by_role("button", name="<i>Zoë to Ada")))
    visitor.type("Trust in others", "0.8")
    visitor.press("Link back too")
    x, y = middle(agent("Ada"))
    drag(agent("Ada"), (x - 40, y - 150))
    page.mouse.dblclick(x, y + 150)
    agent("Ben").click()
    page.get_by_role("checkbox", name="Ada").click()
    expect(page.get_by_role("button", name="Ben to Ada")).to_be_attached()
    agent("Ben").click()
    page.keyboard.press("Delete")
    expect(agent("Ben")).to_have_count(0)
    visitor.settle()

    visitor = visit(page.url, (1280, 720))
    page = visitor.page
    assert middle(agent("Ada")) == pytest.approx((x - 40, y - 150), abs=2)
    visitor.press("Run it")
    visitor.sees("Network: 2 links")
    zoe, ada = (
        middle(visitor.chart("society-network").locator(f"circle[data-agent='{at}']")) for at in (0, 1)
    )
    assert ada[0] > zoe[0] and ada[1] < zoe[1]
    visitor.press("Share")
    scenario = tomllib.loads(visitor.download("scenario.toml").decode())
    assert scenario["agent"] == [
        {"name": "<i>Zoë", "starting_belief": 0.9},
        {"name": "Ada", "starting_belief": 0.2},
    ]
    assert scenario["link"] == [
        {"source": "<i>Zoë", "target": "Ada", "communication_trust": 0.8},
        {"source": "Ada", "target": "<i>Zoë"},
    ]


def test_what_is_said_of_an_edit_stays_on_the_page(url, visit):
    keys = {"agents": 3, "network": "none", "event": [{"step": 1, "who": "0", "credence": 0.5}]}
    visitor = visit(f"{url}/#{packed({'view': 'draw', 'keys': keys})}")
    visitor.press("Add an agent")
    expect(visitor.field("Name")).to_have_value("Ada")
    visitor.sees("The network is now fixed")
    visitor.press("0")
    visitor.press("Remove")
    visitor.sees("An event at step 1 names")
    expect(visitor.field("Name")).to_have_value("0")


def test_links_events_and_her_place_follow_a_new_name_and_undo_takes_it_back():
    events = [{"step": 2, "who": ["Ben", "Cy"], "credence": 0.1}, {"step": 3, "source": "Ben", "cut": True}]
    session = drawing(TRIO | {"event": events})
    draw(session, "move", 1, 0.25, -0.5)
    sketch = session.handle("set_value", [1], "name", " Bo ")["panel"]["sketch"]
    keys = session.society.keys
    assert keys["link"] == [{"source": "Ada", "target": "Bo"}, {"source": "Bo", "target": "Cy"}]
    assert (keys["event"][0]["who"], keys["event"][1]["source"]) == (["Bo", "Cy"], "Bo")
    assert sketch["agents"][1]["place"] == (0.25, -0.5)
    session.handle("undo")
    assert session.society.keys["agent"] == TRIO["agent"]


def test_drawing_on_a_generated_network_keeps_its_run():
    session = drawing({"agents": 8, "network": "random(0.4)", "steps": 5, "seed": 3})
    before = session.society.run.credence_table()
    draw(session, "move", 0, 0, 0)
    assert len(session.society.keys["agent"]) == 8
    assert session.society.run.credence_table()["log_odds"].tolist() == pytest.approx(before["log_odds"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("remove_agent", 3), "no longer there"),
        (("connect", 1, 1), "the same agent"),
        (("move", 0, 2, 0), "no longer on offer"),
        (("__init__",), "no longer on offer"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(edit, message):
    session = drawing(TRIO)
    before = session.society.setup()
    notice = draw(session, *edit)["notice"]
    assert notice["bad"] and message in notice["text"]
    assert session.society.setup() == before


@pytest.mark.parametrize(
    ("ends", "key", "text", "message"),
    [
        ([0], "name", "Ben", "another agent is named 'Ben'"),
        ([0], "name", " ", "an agent needs a name"),
        ([0], "agent_class", "Popen", "the dashboard runs only"),
        ([0], "inquiry_chance", "2", "must be from 0 to 1"),
        ([0, 1], "threshold", "0,1", "expected a number such as 0.25"),
    ],
)
def test_a_refused_value_stays_beside_its_field_and_stops_the_run(ends, key, text, message):
    session = drawing(TRIO)
    before = session.society.setup()
    assert typed(session, ends, key, text).startswith(f"Not applied: {message}")
    assert session.society.setup() == before
    session.handle("pick", [2])
    reply = session.handle("finish")
    assert (reply["stage"]["view"], reply["panel"]["sketch"]["picked"]) == ("draw", tuple(ends))
    typed(session, ends, key, "Ada" if key == "name" else "")
    assert session.handle("finish")["stage"]["view"] == "society"


def test_after_a_drawing_a_group_shows_its_size_and_takes_another():
    session = drawing({"agents": 20, "network": "ring", "seed": 1, "group": [{"name": "liars", "count": 5}]})

    def members():
        agents = session.handle("refresh")["panel"]["sketch"]["agents"]
        return {her["name"] for her in agents if her["group"] == 0}

    before = members()
    draw(session, "add_agent", 0, 0)
    assert control(session, "group.0.size")["text"] == "5" and members() == before and len(before) == 5
    for text, count in (("5", 5), ("8", 8), ("10%", 2), ("0", 0), ("3", 3)):
        session.handle("change", "group.0.size", text)
        assert len(members()) == count == int(control(session, "group.0.size")["text"])
        assert count < 5 or before <= members()


def test_an_agent_whom_an_event_names_stays():
    session = drawing(TRIO | {"event": [{"step": 2, "who": ["Ada", "Cy"], "credence": 0.1}]})
    assert "An event at step 2 names 'Cy'" in draw(session, "remove_agent", 2)["notice"]["text"]


def test_a_group_can_lose_its_last_member_and_gain_another():
    session = drawing(TRIO | {"group": [{"name": "liars", "count": 1, "placement": "first"}]})
    draw(session, "remove_agent", 0)
    assert session.society.run.model.agent_table()["group"].tolist() == ["others", "others"]
    typed(session, [1], "group", "liars")
    assert session.society.run.model.agent_table()["group"].tolist() == ["others", "liars"]


def test_links_are_drawn_in_the_direction_in_which_they_run():
    session = drawing(TRIO | {"direction": "both"})
    links = draw(session, "disconnect", 1, 0)["panel"]["sketch"]["links"]
    assert sorted(link["ends"] for link in links) == [[0, 1], [1, 2], [2, 1]]
    assert set(session.society.run.model.graph.edges) == {("Ada", "Ben"), ("Ben", "Cy"), ("Cy", "Ben")}


def test_a_drawing_stops_at_its_cap():
    session = drawing({"agent": [{"name": f"A{number}"} for number in range(48)], "steps": 1})
    assert "48 agents" in draw(session, "add_agent", 0, 0)["notice"]["text"]


NUMBER = st.integers(0, 4)


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["add", "remove", "connect", "disconnect"]), NUMBER, NUMBER), max_size=10
    )
)
def test_the_run_has_the_links_that_were_drawn(edits):
    session, names, links = drawing(TRIO), ["Ada", "Ben", "Cy"], {("Ada", "Ben"), ("Ben", "Cy")}
    for edit, one, other in edits:
        one, other = one % len(names), other % len(names)
        if edit == "add":
            names.append(draw(session, "add_agent", 0, 0)["panel"]["names"][-1])
        elif edit == "remove" and len(names) > 1:
            draw(session, "remove_agent", one)
            gone = names.pop(one)
            links = {link for link in links if gone not in link}
        elif edit != "remove" and one != other:
            draw(session, edit, one, other)
            (links.add if edit == "connect" else links.discard)((names[one], names[other]))
    graph = session.society.run.model.graph
    assert (list(graph), set(graph.edges)) == (names, links)
