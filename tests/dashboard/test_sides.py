"""Side B holds only what sets it apart from A."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.driving import SMALL, control, table
from lagado.dashboard.permalinks import packed
from lagado.dashboard.session import Session

LIARS = SMALL | {"agents": 30, "network": "ring", "group": [{"name": "liars", "count": 5}]}
TRIO = {
    "agent": [{"name": "Ada"}, {"name": "Ben"}, {"name": "Cy"}],
    "link": [{"source": "Ada", "target": "Ben"}, {"source": "Ben", "target": "Cy"}],
    "steps": 3,
    "seed": 1,
}


def on(session, side, *requests):
    session.handle("turn_to", side)
    for request in requests:
        reply = session.handle(*request)
        assert not (reply.get("notice") or {}).get("bad"), reply["notice"]
    return session


def alike(keys):
    return on(Session(keys), "b", ("change", "trust_update", "expectation"), ("show", "draw"))


def compared(session):
    reply = session.handle("show", "compare")
    return reply["panel"]["headings"], reply["stage"]["faults"]


def test_a_change_to_a_group_on_a_reaches_b_which_keeps_its_size():
    session = on(alike(LIARS), "b", ("change", "group.0.size", "20"))
    assert compared(session) == (["liars: 5", "liars: 20"], [])
    on(session, "a", ("change", "group.0.threshold", "0.2"), ("change", "group.0.name", "trolls"))
    on(session, "a", ("add_group", "Experts"), ("change", "group.0.size", "10%"))
    assert compared(session) == (["trolls: 10%", "trolls: 20"], [])
    assert control(on(session, "b"), "group.0.threshold")["text"] == "0.2"

    on(session, "a", ("show", "draw"), ("draw", "move", [0, 0, 0]))
    assert (table(on(session, "b"), "agents.csv")["group"] == "trolls").sum() == 20
    on(session, "a", ("remove_group", 0))
    assert "A has no group 'trolls'" in compared(session)[1][0]


def test_bs_changes_to_agents_and_links_outlive_new_names_on_a():
    session = on(alike(TRIO), "b", ("set_value", [1], "starting_belief", "0.9"), ("draw", "connect", [2, 0]))
    on(session, "a", *(("set_value", [at], "name", name) for at, name in enumerate(["Al", "Bo", "Cyd"])))
    on(session, "a", ("set_value", [1], "inquiry_chance", "0.25"))
    assert compared(session)[1] == []
    bo = table(on(session, "b"), "agents.csv").set_index("name").loc["Bo"]
    assert (bo["starting_belief"], bo["inquiry_chance"]) == (0.9, 0.25)
    assert table(session, "links.csv")[["source", "target"]].values.tolist()[-1] == ["Cyd", "Al"]


@pytest.mark.parametrize(("key", "text", "links"), [("network", "complete", 8 * 7), ("agents", "5", 2 * 5)])
def test_a_drawing_on_a_leaves_b_its_own_network(key, text, links):
    session = on(alike(SMALL | {"network": "ring"}), "b", ("change", key, text))
    on(session, "a", ("draw", "disconnect", [0, 1]))
    assert len(table(session, "links.csv")) == 15
    assert len(table(on(session, "b"), "links.csv")) == links


def test_the_headings_name_each_link_and_value_that_differs():
    edits = (
        ("draw", "disconnect", [0, 1]),
        ("draw", "connect", [1, 0]),
        ("set_value", [2], "threshold", "0.6"),
    )
    assert compared(on(alike(TRIO), "b", *edits))[0] == [
        "With Ada → Ben; Without Ben → Ada; Cy, Honesty: as for the rest",
        "Without Ada → Ben; With Ben → Ada; Cy, Honesty: 0.6",
    ]


def test_a_change_that_is_set_aside_can_be_dropped():
    session = on(Session(SMALL), "b", ("reach_in", "leave", 7))
    on(session, "a", ("change", "agents", "4"))
    assert compared(session)[1][0].endswith("no group or agent is named '7'.")
    assert session.handle("drop_misfits")["stage"]["faults"] == []
    on(session, "a", ("change", "agents", "8"))
    assert compared(session)[0] == ["How trust changes: By what she expected", "How trust changes: Never"]


def test_a_scenario_uploaded_on_b_keeps_its_trial():
    session = on(Session(SMALL), "b")
    reply = session.handle("upload", "s.toml", False, b"agents = 6\nseed = 9\ntrial = 241")
    assert reply["stage"]["luck"] == "seed 9, trial 241" and "share their luck" in reply["notice"]["text"]
    assert (len(reply["panel"]["names"]), len(on(session, "a").society.run.names)) == (6, 8)


def test_a_link_that_holds_whole_tables_gives_b_its_differences():
    session, changes = Session(), {"group": [{"name": "liars", "count": 20}]}
    session.handle("open", packed({"view": "compare", "keys": LIARS, "changes": changes}))
    on(session, "a", ("change", "group.0.threshold", "0.2"))
    assert compared(session) == (["liars: 5", "liars: 20"], [])


AGENT = st.integers(0, 2)
EDITS = st.one_of(
    st.tuples(st.just("set_value"), st.tuples(AGENT), st.just("name"), st.sampled_from(["X", "Y", "Ada"])),
    st.tuples(st.just("set_value"), st.tuples(AGENT), st.just("threshold"), st.sampled_from(["0.7", ""])),
    st.tuples(st.just("draw"), st.sampled_from(["connect", "disconnect"]), st.tuples(AGENT, AGENT).map(list)),
    st.tuples(st.just("draw"), st.just("remove_agent"), st.tuples(AGENT).map(list)),
    st.tuples(st.just("reach_in"), st.sampled_from(["silence", "lie"]), AGENT),
    st.sampled_from(
        [
            ("add_group", "Liars"),
            ("remove_group", 0),
            ("remove_event", 0),
            ("change", "group.0.size", "2"),
            ("change", "group.0.name", "few"),
            ("change", "network", "ring"),
            ("change", "direction", "both"),
            ("draw", "add_agent", [0, 0]),
        ]
    ),
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("ab"), EDITS), max_size=8))
def test_after_any_edits_a_link_gives_the_b_that_is_shown(edits):
    session, other = alike(TRIO), Session(SMALL)
    for side, edit in edits:
        session.handle("turn_to", side)
        session.handle(*edit)
    other.handle("open", session.handle("show", "compare")["panel"]["link"])
    ours, theirs = (each.society.run_b.scenario.to_keys() for each in (session, other))
    for keys in (ours, theirs):
        keys["link"] = sorted(map(str, keys.get("link", ())))
    assert ours == theirs
