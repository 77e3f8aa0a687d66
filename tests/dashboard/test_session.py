"""The dashboard's state and drawings, with no browser."""

import re
import subprocess
import sys
import zlib
from base64 import urlsafe_b64encode
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logit

import lagado
from dashboard.driving import SMALL, drawn, finish, remark, swept, table
from lagado.dashboard import Dashboard, caps, permalinks
from lagado.dashboard.actions import action
from lagado.dashboard.charts.densities import BINS, preview, smoothed
from lagado.dashboard.formats import credence_text, decimal_text, percent_text
from lagado.dashboard.forms.reader_controls import READER_CONTROLS
from lagado.dashboard.forms.society_controls import SOCIETY_CONTROLS
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.serving.safety import _handle_plain_event
from lagado.dashboard.session import Session
from lagado.dashboard.views import VIEWS as VIEW_CLASSES
from lagado.dashboard.views.view import View
from lagado.scenario import Scenario
from lagado.scenario.notation.parsing import parse_trust

SHARED = Path(__file__).parents[3] / "shared"


def test_every_scenario_key_has_a_control():
    assert set(SOCIETY_CONTROLS) >= set(Scenario.model_fields)


@pytest.mark.parametrize(("view", "fields"), [("society", SOCIETY_CONTROLS), ("reader", READER_CONTROLS)])
def test_every_preset_applies_and_is_then_shown_as_chosen(view, fields):
    session = Session(SMALL)
    session.handle("show", view)
    session.handle("change", "steps", "6")
    for field in fields.values():
        for value in field.choices.values():
            form = session.handle("change", field.key, value)["panel"]["form"]
            shown = next(each for each in form if each["key"] == field.key)
            assert (shown["remark"]["bad"], shown["text"]) == (False, value), shown["remark"]
            session.handle("seek", 6)
            drawn(session)
        if field.key == "trust_update":  # The last of its choices rules out an Averager.
            session.handle("undo")


@pytest.mark.parametrize(
    "keys",
    [
        {"agents": 1},
        {"agents": 2, "inquiry_chance": 0, "communication_chance": 0},
        {"steps": 0},
        {"starting_belief": "0.5*0 + 0.5*1"},
        {"agents": "integers(2, 20)", "trust_update": "joint"},
        {"agents": 200, "network": "scale_free(1)"},
        {"agents": 300, "network": "complete", "steps": 3},
        {"agents": 20, "steps": 1000},
    ],
)
@pytest.mark.parametrize("size", [(80, 80), (1300, 700)])
def test_odd_societies_are_drawn(keys, size):
    session = Session(SMALL | keys)
    session.handle("select", 0)
    for view, log, step in (("society", False, 0), ("society", True, 1000), ("compare", False, 1000)):
        session.handle("show", view)
        session.handle("rescale", log)
        session.handle("seek", step)
        label = "Log-odds on p" if log else "Credence in p"
        assert (label if size[1] > 80 else "Step") in drawn(
            session, size
        )  # A label too long to fit is left out.
    session.handle("show", "typical")
    session.handle("start_batch")
    finish(session)
    for measure in ("polarization", "settled_at", "trust_in_opponents"):
        session.handle("choose", "typical", measure)
        assert "Agree on the truth" in drawn(session, size)


@pytest.mark.parametrize("steps", [0, 3, 30, 200])
@pytest.mark.parametrize(("a", "b"), [(2, 2), (1, 1), (0.5, 0.8), (40, 25)])
def test_a_drawn_trust_is_the_beta_that_a_certain_inquirer_comes_to(a, b, steps):
    keys = {
        "starting_belief": 1,
        "inquiry_chance": 1,
        "inquiry_accuracy": 0.7,
        "inquiry_trust": f"beta({a}, {b})",
    }
    society, right = lagado.Society(agents=1, steps=steps, seed=1, **keys), 0
    for _ in range(steps):
        society.step()
        right += society.members[0].finding > 0
    exact = np.diff(stats.beta(a + right, b + steps - right).cdf(np.linspace(0, 1, BINS + 1)))
    masses = smoothed(parse_trust(f"beta({a}, {b})"), *society.members[0].inquiry.density)
    assert np.abs(masses - exact).sum() / 2 < 0.03


@pytest.mark.parametrize("rule", ["expectation", "joint"])
def test_the_reports_in_her_story_add_up_to_her_change_of_mind(rule):
    run = SocietyRun(SMALL | {"trust_update": rule})
    run.play_to(6)
    for step in range(1, 7):
        pushed = np.bincount(run.hearings[step].index.listeners, np.nan_to_num(run.hearings[step].pushes))
        assert pushed == pytest.approx(run.log_odds[step] - run.log_odds[step - 1], abs=1e-5)


def test_the_story_of_a_step_that_can_be_worked_by_hand():
    agents = [{"name": "12", "starting_belief": 0.01}, {"name": "Ada", "starting_belief": 0.5}]
    keys = {"inquiry_chance": 0, "communication_chance": 1, "threshold": 0.9, "communication_trust": 0.31}
    session = Session(keys | {"agent": agents, "link": [{"source": "12", "target": "Ada"}]})
    session.handle("select", 1)
    (report,) = session.handle("advance", 1)["stage"]["story"]["reports"]
    assert (
        report["text"]
        == "Heard not-p from Agent 12, whom she trusts 0.31000, so her credence rose from 0.500 to 0.690."
    )
    assert report["sum"] == "Odds on p: 1.0000 × 2.2258 = 2.2258"  # 0.69 / 0.31


def test_a_student_can_check_every_step_of_a_lesson_from_the_digits_shown():
    session = Session()
    session.handle("teach", "inquirer")
    session.handle("select", 0)
    for _ in range(30):
        (report,) = session.handle("advance", 1)["stage"]["story"]["reports"]
        trust, credence = map(float, re.search(r"trusts ([\d.]+),.* ([\d.]+)\.$", report["text"]).groups())
        before, factor, after = map(float, re.findall(r"[\d.]+", report["sum"]))
        assert factor == pytest.approx(
            (trust / (1 - trust)) ** (1 if report["claim"] == "p" else -1), rel=1e-4
        )
        assert after == pytest.approx(before * factor, rel=2e-4)
        assert credence == pytest.approx(after / (1 + after), abs=5e-4)


def test_a_saturated_credence_keeps_its_digits():
    assert credence_text(logit(0.25)) == "0.250"
    assert credence_text(logit(3e-12)) == "3.0×10⁻¹²"
    assert credence_text(-logit(9.99e-8)).replace("\u00a0", " ") == "1 − 1.0×10⁻⁷"
    assert credence_text(np.inf) == "1"


def test_rounding_never_makes_a_number_0_or_1():
    assert [decimal_text(value) for value in (0.9956, 0.4, 0.0004, 1, 1e-9)] == [
        "0.996",
        "0.40",
        "0.0004",
        "1.00",
        "nearly 0",
    ]
    assert [percent_text(share) for share in (0.004, 0.9998, 0.986, 0)] == ["0.4%", "99.98%", "99%", "0%"]


def test_a_preview_has_the_shape_of_its_distribution():
    exact = np.diff(stats.beta(2, 5).cdf(np.linspace(0, 1, BINS + 1)))
    assert preview("beta(2, 5)") == pytest.approx(exact, abs=0.006)


def test_downloads_are_the_mesa_models_own_numbers(tmp_path):
    session = Session(SMALL | {"trial": 4})
    session.handle("seek", 6)
    session.handle("seek", 2)
    (file := tmp_path / "saved.toml").write_text(session.handle("download", "scenario.toml")["file"]["text"])
    society = lagado.Society(file, trial=4)
    society.step()
    society.step()
    assert table(session, "links.csv")["trust"].to_numpy() == pytest.approx(society.trust, abs=1e-12)
    credences = table(session, "credences.csv").query("step == 2")["credence"]
    assert credences.to_numpy() == pytest.approx(society.credences, abs=1e-12)


def test_any_trial_of_a_batch_replays_to_its_outcome():
    session = Session(SMALL)
    session.handle("show", "typical")
    session.handle("start_batch")
    finish(session)
    session.handle("replay", 13)
    batch_value = table(session, "trials.csv")["polarization"][13]
    assert table(session, "measures.csv")["polarization"].iloc[-1] == pytest.approx(batch_value, abs=1e-9)
    session.handle("change", "agents", "9")
    assert session.handle("download", "trials.csv")["file"] is None  # They are of other settings now.


@pytest.mark.parametrize("key", [key for key, field in SOCIETY_CONTROLS.items() if field.sweep])
def test_every_sweep_runs_with_its_ready_values(key):
    session = Session(SMALL | {"unfollow_below": 0.3} if key == "rewire" else SMALL)
    values = swept(session, key)["panel"]["sweep"]["values"]
    session.handle("start_batch")
    finish(session)
    assert "95% intervals" in drawn(session)
    assert len(table(session, "sweep.csv")) == values.count(",") + 1


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_is_drawn_for_groups_and_for_both_sides(measure):
    session = Session(
        SMALL | {"group": [{"name": "few", "count": 2}], "event": [{"step": 4, "new_question": True}]}
    )
    session.handle("seek", 6)
    for menu, view in (("measure", "compare"), ("paired", "paired"), ("sweep", "sweep")):
        session.handle("show", view)
        session.handle("choose", menu, measure)
        if view != "compare":
            session.handle("start_batch")
            finish(session)
        assert MEASURES[measure].label in drawn(session, (600, 300))


def test_a_link_restores_both_sides_the_lesson_and_the_readers():
    teacher, student = Session(), Session()
    teacher.handle("teach", "cure")
    teacher.handle("turn_to", "b")
    teacher.handle("change", "agent", '[[agent]]\nname = "Ada"')
    panel = student.handle("open", teacher.handle("reseed")["panel"]["link"])["panel"]
    assert (student.view.name, panel["lesson"], panel["altered"]) == ("compare", "cure", False)
    assert drawn(student) == drawn(teacher)
    teacher.handle("show", "reader")
    panel = student.handle("open", teacher.handle("change", "a", "0.8")["panel"]["link"])["panel"]
    assert panel["altered"]
    assert drawn(student) == drawn(teacher)


def test_turning_the_links_round_can_be_undone():
    session = Session({"agent": [{"name": "a"}, {"name": "b"}], "link": [{"source": "a", "target": "b"}]})
    for direction, speakers in (("reversed", ["b"]), ("both", ["a", "b"]), ("forward", ["a"])):
        session.handle("change", "direction", direction)
        assert sorted(table(session, "links.csv")["source"]) == speakers


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("agents", "1001", "to 1,000, not 1001"),
        ("agents", "600", "possible links"),
        ("steps", "1001", "to 1,000, not 1001"),
        ("agents", "many", "whole number"),
        ("seed", "-1", "0"),
        ("trial", "1.5", "whole number"),
        ("threshold", "__import__('os')", "no shape"),
        ("network", __file__, "names a file"),
        ("group", 'network = "ties.csv"', "does not belong here"),
        ("agent_class", "Gossip", "runs only"),
    ],
)
def test_a_refused_value_is_explained_and_changes_nothing(key, text, message):
    session = Session(SMALL)
    session.handle("seek", 2)
    before = drawn(session)
    said = remark(session, key, text)
    assert said["bad"] and message in said["text"]
    assert drawn(session) == before


def test_a_batch_is_cut_to_the_caps():
    session = Session(SMALL | {"trials": 10**6})
    assert session.handle("show", "typical")["stage"]["batch"]["caption"] == "Run 5,000 trials"
    swept(session, "threshold", "0.5 " * 21)
    assert "cap is 20" in session.handle("start_batch")["notice"]["text"]


def test_a_link_cannot_name_a_file_or_unpack_past_the_cap(tmp_path):
    (file := tmp_path / "secret.csv").write_text("source,target\nAda,Ben\n")
    session = Session(SMALL)
    for keys in ({"network": str(file)}, {"agent": [{"name": "Ada"}], "agent_table": str(file)}):
        assert (
            "names a file"
            in session.handle("open", permalinks.packed({"view": "society", "keys": keys}))["notice"]["text"]
        )
        session.handle("open", permalinks.packed({"view": "compare", "keys": SMALL, "changes": keys}))
        assert "Ben" not in drawn(session)
    swollen = zlib.compress(b'{"view": "society", "keys": {}}' + b" " * 2 * caps.UPLOAD_BYTES)
    assert session.handle("open", urlsafe_b64encode(swollen).decode())["notice"]["bad"]


WORDS = st.sampled_from(
    ["0", "1", "0.5", "3", "-1", "nan", "inf", "1e400", "", "ring", "beta(2, 3)", "A", "[[x]]"]
)
PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 9) | st.floats() | WORDS,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "count", "source"]), inner)
    ),
    max_leaves=4,
)
KEYS = st.sampled_from(sorted({*SOCIETY_CONTROLS, *READER_CONTROLS, "link", "sweep"}))
VIEWS = st.sampled_from(["society", "compare", "reader"])


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=100)
@given(VIEWS, st.lists(st.tuples(KEYS, WORDS | st.text(max_size=8)), max_size=4))
def test_anything_typed_gives_a_run_or_a_message(view, changes):
    session = Session(SMALL)
    session.handle("show", view)
    session.handle("turn_to", "b")
    for key, text in changes:
        session.handle("change", key, text)
    session.handle("seek", 3)
    assert "Credence in" in drawn(session)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(VIEWS, st.dictionaries(KEYS, PLAIN, max_size=1), st.dictionaries(KEYS, PLAIN, max_size=1))
def test_any_link_gives_a_run_or_a_message(view, keys, changes):
    session = Session(SMALL)
    session.handle("open", permalinks.packed({"view": view, "keys": keys, "changes": changes}))
    assert "Credence in" in drawn(session)


def test_an_uploaded_network_joins_the_settings():
    session = Session(SMALL | {"threshold": 0.8})
    reply = session.handle("upload", "ties.csv", False, b"source,target\nAda,Ben\nBen,Cy\n")
    assert reply["panel"]["names"] == ["Ada", "Ben", "Cy"]
    assert set(table(session, "links.csv")["threshold"]) == {0.8}


@pytest.mark.skipif(not SHARED.exists(), reason="the sample files are not at hand")
def test_laputas_own_files_can_be_uploaded():
    for file in (SHARED / "laputa-files" / name for name in ("six-inquirers.soc", "twenty.batch")):
        session = Session()
        notice = session.handle("upload", file.name, False, file.read_bytes())["notice"]
        assert not notice["bad"], notice
        assert "Credence in" in drawn(session)


def test_a_browser_cannot_have_the_server_build_objects():
    class Widget:
        def vue_ping(self, data):
            self.pinged = data

    widget = Widget()
    _handle_plain_event(
        widget, None, {"create_widget": ["types", "SimpleNamespace"], "props": {}, "id": "1"}, []
    )
    _handle_plain_event(widget, None, {"event": "ping", "data": 1}, [])
    assert vars(widget) == {"pinged": 1}


def test_a_view_with_no_settings_has_its_own_state_actions_and_link(monkeypatch):
    class Tally(View):
        name, label, count = "tally", "Tally", 0

        def stage(self):
            return {"count": self.count}

        @action
        def add(self, more: int):
            self.count += more

    monkeypatch.setattr("lagado.dashboard.session.VIEWS", (*VIEW_CLASSES, Tally))
    session, other = Session(SMALL), Session(SMALL)
    link = session.handle("show", "tally")["panel"]["link"]
    assert session.handle("add", 2)["stage"]["count"] == 2
    for request in (("add", "two"), ("stage",), ("reseed",)):
        assert session.handle(*request)["notice"]["bad"]
    assert other.handle("open", link)["stage"]["count"] == 0


def test_settings_whose_reply_was_lost_are_sent_again_when_the_connection_is_back():
    session = Session(SMALL)
    lost = session.handle("change", "steps", "9")["saved"]
    assert session.handle("refresh")["saved"] is None
    assert session.handle("reconnect")["saved"] == lost


def test_the_notebook_widget_takes_keys_and_answers_requests():
    widget, sent = Dashboard(agents=5, seed=2), []
    widget.send = sent.append
    widget.vue_request([7, "advance", 2])
    ticket, reply = sent[0]["args"]
    assert (ticket, reply["stage"]["step"], widget.session.society.keys["agents"]) == (7, 2, 5)
    assert "application/vnd.jupyter.widget-view+json" in widget._repr_mimebundle_()


def test_the_notebook_widget_leaves_out_solara_and_so_its_telemetry():
    script = "import sys, lagado.dashboard; sys.exit('solara' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
