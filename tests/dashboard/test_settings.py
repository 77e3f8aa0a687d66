"""No work is lost, and the page says only what is so."""

import io
import json
import re
import tomllib
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagado
from dashboard.driving import SMALL, control, downloaded, drawn, remark, run_batch, swept, table
from lagado.dashboard.session import Session

TIES = b"source,target\nAda,Ben\nBen,Cy\nCy,Di\n"
# Made by earlier versions, each with the first three log-odds at the end of each of its runs.
OLD_LINKS = [
    old for file in sorted(Path(__file__).parent.glob("links-*.json")) for old in json.loads(file.read_text())
]


@pytest.mark.parametrize("old", OLD_LINKS, ids=lambda old: old["name"])
def test_a_link_from_an_earlier_version_opens_the_same_run(old):
    session = Session()
    assert session.handle("open", old["link"])["notice"] is None
    assert session.view.name == old["view"]
    for side, expected in zip("ab", old["log_odds"], strict=False):
        session.handle("turn_to", side)
        credences = table(session, "credences.csv")
        last = credences[credences["step"] == credences["step"].max()]
        assert last["log_odds"][:3].tolist() == pytest.approx(expected, abs=1e-6)


EDITS = st.sampled_from(
    [
        ("change", "agents", "5"),
        ("change", "threshold", "0.8"),
        ("change", "steps", "none"),
        ("reseed",),
        ("teach", "parting"),
        ("restore_defaults",),
        ("add_group", "Liars"),
        ("remove_group", 0),
        ("upload", "ties.csv", False, TIES),
        ("set_sweep", "steps", "1, 2"),
        ("replay", 3),
        ("show", "sweep"),
        ("turn_to", "b"),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(EDITS, max_size=5))
def test_undo_leads_back_to_the_start_and_a_reload_to_the_end(edits):
    session, saved = Session(SMALL), None
    start = drawn(session)
    for edit in [("open", ""), *edits]:
        reply = session.handle(*edit)
        saved = reply["saved"] or saved
    reloaded = Session()
    reloaded.handle("open", reply["panel"]["link"], saved, 0)
    assert drawn(reloaded) == drawn(session)
    while session.handle("undo")["panel"]["undo"]:
        pass
    session.handle("turn_to", "a")
    session.handle("show", "society")
    assert drawn(session) == start


def test_a_reload_keeps_both_workspaces_a_sweep_and_a_network_too_large_for_a_link():
    session = Session(SMALL)
    ties = "".join(f"{at % 400},{400 + at * at % 593}\n" for at in range(30_000))
    session.handle("upload", "big.csv", False, f"source,target\n{ties}".encode())
    swept(session, "threshold", "0.6, 0.7")
    session.handle("show", "reader")
    session.handle("change", "a", "0.9")
    reply = session.handle("show", "society")
    assert reply["panel"]["link"] == ""

    reloaded = Session()
    after = reloaded.handle("open", "", reply["saved"], 4)
    assert after["stage"]["step"] == 4
    assert reloaded.handle("show", "sweep")["panel"]["sweep"]["values"] == "0.6, 0.7"
    assert after["panel"]["names"] == reply["panel"]["names"]
    reloaded.handle("show", "reader")
    assert control(reloaded, "a")["text"] == "0.9"


def test_refused_text_outlives_other_changes():
    session = Session(SMALL)
    session.handle("change", "threshold", "uniform(0.6, 1")
    session.handle("change", "agents", "9")
    session.handle("reseed")
    assert control(session, "threshold")["remark"]["typed"] == "uniform(0.6, 1"
    assert not remark(session, "threshold", "uniform(0.6, 1)")["bad"]


def test_restoring_the_defaults_of_b_leaves_a_alone():
    session = Session(SMALL)
    session.handle("turn_to", "b")
    session.handle("restore_defaults")
    assert control(session, "agents")["text"] == "50"
    session.handle("turn_to", "a")
    assert control(session, "agents")["text"] == "8"


def test_a_change_of_b_that_stops_fitting_is_set_aside_alone_and_comes_back():
    session = Session(SMALL)
    for request in (
        ("show", "compare"),
        ("turn_to", "b"),
        ("add_group", "Liars"),
        ("change", "group.0.size", "6"),
        ("turn_to", "a"),
    ):
        session.handle(*request)
    reply = session.handle("change", "agents", "4")
    assert "the groups take 6 agents" in reply["stage"]["faults"][0]
    assert reply["panel"]["headings"][1] == "How trust changes: Never"
    reply = session.handle("change", "agents", "7")
    assert reply["stage"]["faults"] == []
    assert reply["panel"]["headings"][1] == "How trust changes: Never; Groups: liars"


def test_a_batch_is_of_the_side_that_is_shown():
    session = Session(SMALL)
    session.handle("turn_to", "b")
    assert "B: Each dot" in run_batch(session, "typical")
    expected = lagado.run(SMALL, trust_update="fixed", workers=1, progress=False).trials["brier"]
    assert table(session, "trials.csv")["brier"].tolist() == pytest.approx(expected.tolist())
    session.handle("turn_to", "a")
    assert "Each dot" not in drawn(session)


def test_the_downloaded_scenario_gives_the_trial_that_was_replayed(tmp_path):
    session, other = Session(SMALL), Session()
    session.handle("show", "typical")
    session.handle("replay", 241)
    (file := tmp_path / "scenario.toml").write_text(downloaded(session, "scenario.toml"))
    other.handle("upload", file.name, False, file.read_bytes())
    assert drawn(other) == drawn(session)
    assert lagado.Society(file).credences.tolist() == lagado.Society(**SMALL, trial=241).credences.tolist()


@pytest.mark.parametrize(("key", "values"), [("communication_trust", "0.4, 0.8"), ("group.0.size", "0, 0.5")])
def test_a_sweep_downloads_as_a_scenario_and_outlives_a_click(key, values, tmp_path):
    session = Session(SMALL)
    session.handle("add_group", "Liars")
    swept(session, key, values)
    shown = run_batch(session, "sweep")
    (file := tmp_path / "scenario.toml").write_text(downloaded(session, "scenario.toml"))
    expected = lagado.run(file, workers=1, progress=False).summary["brier[others]"].tolist()
    assert table(session, "sweep.csv")["brier[others]"].tolist() == pytest.approx(expected)
    assert expected[0] != expected[1]

    session.handle("use_cell", 1)
    assert control(session, key)["text"] in ("normal(0.8, 0.2)", "50%")
    session.handle("show", "sweep")
    assert shown.endswith(drawn(session, (900, 300)))


def test_every_sweep_that_the_page_saves_opens_again():
    event = {"step": 1, "source": "liars", "communication_chance": 0}
    groups = [{"name": "liars", "share": 0.25}, {"name": "few", "count": 1}]
    session = Session(SMALL | {"agents": 20, "unfollow_below": 0.3, "group": groups, "event": [event]})
    for key, _ in session.handle("show", "sweep")["panel"]["sweep"]["keys"]:
        swept(session, key)
        saved, other = downloaded(session, "scenario.toml"), Session()
        assert "ready to run" in other.handle("upload", "s.toml", False, saved.encode())["notice"]["text"], (
            key
        )
        assert other.handle("show", "sweep")["panel"]["sweep"]["key"] == key
        assert tomllib.loads(downloaded(other, "scenario.toml")) == tomllib.loads(saved)


@pytest.mark.parametrize(
    "sweep",
    [
        "3",
        "{steps = [1, 2], agents = [3, 4]}",
        "{steps = []}",
        "{communication_trust = [0.4, 0.6]}",
        "{'a.b' = [1]}",
    ],
)
def test_any_other_sweep_is_sent_to_the_command(sweep):
    session = Session(SMALL)
    before = downloaded(session, "scenario.toml")
    reply = session.handle("upload", "s.toml", False, f"sweep = {sweep}".encode())
    assert "Run this file with `lagado run`" in reply["notice"]["text"]
    assert downloaded(session, "scenario.toml") == before


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("10, 100, 1,000", [10, 100, 1000]),
        ("1,2,3", [1, 2, 3]),
        ("1 2; 3,", [1, 2, 3]),
        ("10,100,1,000", "can be read in two ways"),
        ("1,5 2,5", "can be read in two ways"),
        ("1.000, 2", "whole number"),
        ("5, 5000", "from 1 to 1,000, not 5000"),
    ],
)
def test_the_values_of_a_sweep_are_read_as_meant_or_refused(text, outcome):
    session = Session(SMALL | {"network": "none"})
    swept(session, "agents", text)
    reply = session.handle("download", "scenario.toml")
    if isinstance(outcome, str):
        assert outcome in reply["notice"]["text"]
    else:
        assert tomllib.loads(reply["file"]["text"])["sweep"] == {"agents": outcome}


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("agents", "1.000", "a whole number such as 20 or 1,000"),
        ("agents", "100000", "from 1 to 1,000"),
        ("agents", "integers(2, 2000000)", "from 1 to 1,000"),
        ("steps", "50,000", "from 0 to 1,000"),
        ("trials", "many", "a whole number such as"),
        ("base_rate", "half", "a number such as 0.25"),
    ],
)
def test_messages_give_the_pages_own_limits_in_its_own_words(key, text, message):
    assert message in remark(Session(SMALL), key, text)["text"]


@pytest.mark.parametrize("key", ["group", "agent", "event"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[KEY]\n", "line 1 cannot be read: '[[KEY]'. A heading is one word in matching brackets"),
        ("[[KEY]]\nname = Ada\n", "line 2 cannot be read: 'name = Ada'. Words and notation need quotes"),
        ('[[KEY]]\n\nname = "Ada', """line 3 cannot be read: 'name = "Ada'. Close the quotes."""),
        ("[[KEY]]\nstep = 1\nstep = 2\n", "line 3 cannot be read: 'step = 2'. Give each key once."),
        ("[[KEY]]\nshare = 20%", "line 2 cannot be read: 'share = 20%'. Write a number with a decimal point"),
        ("[[KEY]]\nstep = [1\n\n", "line 2 cannot be read: 'step = [1'. Close the bracket"),
        ("[[KEY]]\nstep: 1", "line 2 cannot be read: 'step: 1'. Write one key = value on each line."),
        ("[KEY]\nstep = 1", "start each table with [[KEY]], in double brackets."),
    ],
)
def test_a_slip_in_a_box_of_tables_is_told_in_plain_words(key, text, message):
    said = remark(Session(SMALL), key, text.replace("KEY", key))["text"]
    assert said.startswith(f"Not applied: {message.replace('KEY', key)}")


def test_a_thousand_can_be_typed_with_its_comma():
    session = Session(SMALL | {"network": "ring"})
    assert len(session.handle("change", "agents", "1,000")["panel"]["names"]) == 1000


@pytest.mark.parametrize(
    ("keys", "key", "text"),
    [
        ({"agent": [{"name": "Ada", "inquiry_accuracy": 0.9}]}, "inquiry_accuracy", "0.2"),
        (SMALL | {"group": [{"name": "all", "share": 1, "threshold": 0.9}]}, "threshold", "0.6"),
        (SMALL, "rewire", "random"),
    ],
)
def test_a_setting_with_no_effect_is_neither_applied_nor_swept(keys, key, text):
    session = Session(keys)
    assert key == "rewire" or "no effect" in control(session, key)["note"]
    assert "Not applied: it has no effect" in remark(session, key, text)["text"]
    swept(session, key)
    assert "no effect" in session.handle("start_batch")["notice"]["text"]


def test_a_sweep_that_changed_no_trial_says_so():
    for network, is_flat in (("none", True), ("ring", False)):
        session = Session(SMALL | {"network": network})
        swept(session, "threshold")
        assert ("changed no trial" in run_batch(session, "sweep")) == is_flat


def test_the_groups_box_refuses_only_a_new_value_with_no_effect():
    session, text = Session(SMALL), '[[group]]\nname = "restless"\ncount = 2\nrewire = "random"\n'
    assert "group 1: rewire: it has no effect" in remark(session, "group", text)["text"]
    assert not remark(session, "group", text + "unfollow_below = 0.3")["bad"]
    assert not remark(session, "group", control(session, "group")["text"].replace("= 2", "= 0"))["bad"]


def test_a_table_of_agents_keeps_the_direction_and_makes_its_groups():
    session = Session(SMALL)
    session.handle("upload", "ties.csv", False, TIES)
    session.handle("change", "direction", "reversed")
    session.handle("add_group", "Liars")
    session.handle("change", "group.0.size", "3")
    session.handle("upload", "who.csv", True, b"name,group\nAda,liars\nBen,\nCy,press\nDi,press\n")
    assert control(session, "direction")["text"] == "reversed"
    assert sorted(table(session, "links.csv")["source"]) == ["Ben", "Cy", "Di"]
    assert table(session, "agents.csv")["group"].tolist() == ["liars", "others", "press", "press"]

    session.handle("change", "group.1.name", "papers")
    session.handle("remove_group", 0)
    assert table(session, "agents.csv")["group"].tolist() == ["others", "others", "papers", "papers"]
    session.handle("change", "network", "ring")
    assert control(session, "group.0.size")["text"] == "2"


def test_a_workbooks_sheet_is_picked_from_its_preview():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, pair in ((book.active, ["Ada", "Ben"]), (book.create_sheet("Autumn"), ["Cy", "Di"])):
        for row in (["source", "target"], pair):
            sheet.append(row)
    book.save(file)
    session = Session(SMALL)
    session.handle("upload", "ties.xlsx", False, file.getvalue())
    assert session.handle("show_table", True)["panel"]["table"]["sheets"][1]["rows"] == [["Cy", "Di"]]
    panel = session.handle("read_table", {"sheet": "Autumn"}, "forward")["panel"]
    assert (panel["names"], panel["table"]["sheets"]) == (["Cy", "Di"], None)


def test_a_corrected_edge_list_keeps_the_groups_and_the_direction():
    session = Session(SMALL)
    session.handle("upload", "ties.csv", False, TIES)
    session.handle("change", "direction", "reversed")
    session.handle("upload", "who.csv", True, b"name,group\nAda,liars\nBen,\nCy,press\nDi,press\n")
    notice = session.handle("upload", "ties.csv", False, b"source,target\nEve,Di\nDi,Cy\nCy,Ben\n")["notice"]
    assert "keep their groups" in notice["text"] and "still “Reversed”" in notice["text"]
    groups = table(session, "agents.csv").set_index("name")["group"].to_dict()
    assert groups == {"Eve": "others", "Di": "press", "Cy": "press", "Ben": "others"}
    assert sorted(table(session, "links.csv")["source"]) == ["Ben", "Cy", "Di"]


@pytest.mark.parametrize(
    ("key", "text", "shown"),
    [
        ("communication_chance", "10%", "0.1"),
        ("base_rate", "50 %", "0.5"),
        ("inquiry_chance", "never", "0.0"),
        ("network", "Nobody talks", "none"),
        ("group.0.threshold", "All toss a coin", "0.5"),
    ],
)
def test_a_field_takes_what_the_page_shows(key, text, shown):
    session = Session(SMALL | {"group": [{"name": "few", "count": 2}]})
    assert not remark(session, key, text)["bad"]
    assert control(session, key)["text"] == shown


def test_a_sweep_takes_what_the_page_shows():
    session = Session(SMALL)
    for key, text, values in (
        ("schedule", "All at once, In turns, in random order", ["simultaneous", "random_order"]),
        ("inquiry_chance", "Never, 10%", [0, 0.1]),
    ):
        swept(session, key, text)
        assert tomllib.loads(downloaded(session, "scenario.toml"))["sweep"] == {key: values}


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("group.0.size", "120%", "must be from 0% to 100%, but is 120%."),
        ("group.0.threshold", "7", "must be from 0 to 1, but is 7."),
        ("group.0.rewire", "random", "“Unfollowing”"),
        (
            "steps",
            "1",
            "“few: heard by nobody” does not fit: step 3 is past the last step, 1. Remove it with its ×.",
        ),
        ("agents", "1", "Lower How many"),
        ("direction", "both", "upload or draw one"),
    ],
)
def test_refusals_are_in_the_pages_words(key, text, message):
    event = {"step": 3, "source": "few", "cut": True}
    said = remark(Session(SMALL | {"group": [{"name": "few", "count": 2}], "event": [event]}), key, text)[
        "text"
    ]
    assert message in said and not re.search(r"(group|event) \d|_|\[\[", said)


def test_a_refusal_names_a_choice_by_its_label():
    said = remark(Session(SMALL | {"trust_update": "joint"}), "agent_class", "Averager")["text"]
    assert "“Jointly with her credence”" in said and "“By what she expected”" in said


def test_undo_says_what_it_undid():
    session = Session(SMALL)
    for request in (("change", "threshold", "0.8"), ("reseed",)):
        session.handle(*request)
    told = [session.handle("undo")["notice"]["text"] for _ in range(2)]
    assert told == ["Undid the new seed.", "Undid the change to Honesty."]


def test_a_downloaded_table_is_marked_as_utf_8_for_excel_and_can_be_uploaded_again():
    session = Session(SMALL)
    session.handle("upload", "ties.csv", False, "source,target\nZoë,José\n".encode())
    data = downloaded(session, "links.csv").encode()
    assert data.startswith(b"\xef\xbb\xbfsource,")
    assert Session(SMALL).handle("upload", "links.csv", False, data)["panel"]["names"] == ["Zoë", "José"]


def test_the_header_says_when_p_is_false():
    assert Session(SMALL | {"base_rate": 0}).handle("refresh")["stage"]["luck"] == "seed 3, p is false"


def test_the_readers_settings_go_out_and_come_back():
    session, other = Session(), Session()
    for each in (session, other):
        each.handle("show", "reader")
    session.handle("change", "steps", "20")
    other.handle("upload", "readers.toml", False, downloaded(session, "readers.toml").encode())
    assert drawn(other) == drawn(session)


def test_named_agents_set_the_number_until_a_network_replaces_them():
    session = Session(SMALL)
    session.handle("upload", "ties.csv", False, b"source,target\nAda,Ben\nBen,Cy\n")
    assert not {"agents", "network"} & dict(session.handle("show", "sweep")["panel"]["sweep"]["keys"]).keys()
    assert session.handle("change", "network", "ring")["panel"]["names"] == ["Agent 0", "Agent 1", "Agent 2"]


def test_what_is_said_of_an_upload_is_in_the_pages_words():
    session, ties = Session(SMALL | {"group": [{"name": "few", "count": 1}]}), b"source,target\nAda,Ben\n"
    for request in (("upload", "ties.csv", False, ties), ("change", "direction", "reversed")):
        session.handle(*request)
    assert session.handle("upload", "ties.csv", False, ties)["notice"]["text"].startswith("Read ties.csv")
    reply = session.handle("upload", "who.csv", True, b"name,group\nAda,x\nBen,x\n")
    assert reply["notice"]["text"].endswith("Lower How many.")
