"""Each flow of the dashboard, in Chromium."""

import io
import re
import tomllib
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import lagado
import lagado.deception
from lagado.dashboard.formats import decimal_text
from lagado.dashboard.lessons import SOCIETY_LESSONS
from lagado.dashboard.permalinks import packed
from lagado.dashboard.workspaces.workspace import OPENING_SEED
from lagado.studies.groups import GROUPS

VIEWS = ("Society", "Compare", "A against B", "Is it typical?", "Sweep", "Readers")


@pytest.fixture
def teacher(visit, url):
    return visit(url)


def polarization(steps, **keys):
    """What the chart's legend should read, by the Mesa model alone."""
    society = lagado.Society(**({"seed": OPENING_SEED} | keys))
    for _ in range(steps):
        society.step()
    return f"polarization {decimal_text(society.measures['polarization'])}"


def test_play_pause_step_back_slide_and_reset(teacher):
    teacher.at_step(0)
    for name, step in (("Step", 1), ("Step", 2), ("Back", 1)):
        teacher.press(name)
        teacher.at_step(step)
    teacher.sees(polarization(1))
    teacher.type("Time", "7")
    teacher.at_step(7)
    teacher.sees(polarization(7))
    teacher.press("Reset")
    teacher.at_step(0)

    teacher.choose("Speed", "1 a second")
    teacher.press("Play")
    teacher.press("Pause")
    paused = teacher.page.locator(".clock").inner_text()
    teacher.page.wait_for_timeout(1300)
    assert teacher.page.locator(".clock").inner_text() == paused

    teacher.choose("Speed", "Top speed")
    teacher.press("Play")
    teacher.at_step(30)
    teacher.sees(polarization(30))
    expect(teacher.page.get_by_role("button", name="Play")).to_be_visible()
    teacher.field("Log-odds").check()
    expect(teacher.chart("society-histogram")).to_contain_text("Log-odds on p")


def test_the_keyboard_is_enough(teacher):
    keyboard = teacher.page.keyboard
    for key, step in (("ArrowRight", 1), ("End", 30), ("ArrowLeft", 29), ("Home", 0)):
        keyboard.press(key)
        teacher.at_step(step)
    reached = []
    while "Step" not in reached and len(reached) < 20:
        keyboard.press("Tab")
        reached.append(teacher.page.evaluate("document.activeElement.textContent"))
    assert reached[-3:] == ["Play", "Back", "Step"]
    keyboard.press("Enter")
    teacher.at_step(1)


def test_after_enter_space_plays(teacher):
    keyboard = teacher.page.keyboard
    teacher.page.get_by_role("button", name="An undecided group").press("Enter")
    teacher.settle()
    keyboard.press("Space")
    teacher.press("Pause")
    teacher.press("Settings")
    teacher.field("Steps").fill("2")
    keyboard.press("Enter")
    keyboard.press("Space")
    teacher.at_step(2)
    expect(teacher.field("Steps")).to_have_value("2")


def test_a_double_click_does_a_thing_once_and_text_can_be_presented(teacher):
    teacher.press("Present the four sentences")
    expect(teacher.page.locator(".large li")).to_have_count(4)
    teacher.page.keyboard.press("Escape")
    teacher.press("Settings")
    for _ in range(2):
        teacher.choose("Add a group", "Liars")
    teacher.page.get_by_role("button", name="Remove group").first.dblclick()
    teacher.settle()
    expect(teacher.page.locator("fieldset.group")).to_have_count(1)
    teacher.page.get_by_role("button", name="Step", exact=True).dblclick()
    teacher.at_step(2)
    teacher.press("Agent")
    teacher.choose("Agent", "Agent 3")
    teacher.press("Present her reports")
    size = teacher.page.locator(".large .sum").first.evaluate(
        "(sum) => parseFloat(getComputedStyle(sum).fontSize)"
    )
    assert size > 30


def test_every_view_fits_a_projector_and_the_width_of_a_phone(teacher):
    for size, measure, room in (((1366, 768), "Height", 768), ((390, 844), "Width", 390)):
        teacher.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        for view in VIEWS:
            teacher.press(view)
            assert teacher.page.evaluate(f"document.documentElement.scroll{measure}") <= room, view
    teacher.press("Settings")
    expect(teacher.field("True deception")).to_be_in_viewport()


def test_undo_stays_on_the_screen_beside_a_long_seed(url, visit):
    keys = {"agents": 3, "seed": 987654321, "trial": 999, "event": [{"step": 2, "new_question": True}]}
    visitor = visit(f"{url}/#{packed({'view': 'helps', 'keys': keys})}")
    for width in (1280, 1160, 1024):
        visitor.page.set_viewport_size({"width": width, "height": 720})
        expect(visitor.page.get_by_role("button", name="Undo")).to_be_in_viewport(ratio=1)


def test_a_click_on_an_agent_gives_her_reasons(teacher):
    teacher.press("Two hear the same witness")
    teacher.type("Time", "8")
    teacher.at_step(8)
    teacher.chart("society-network").get_by_text("Ben", exact=True).last.click()
    teacher.sees(re.compile(r"Heard p from Witness, whom she trusts 0\.[0-4]\d+, so her credence fell from"))
    expect(teacher.page.locator(".sources svg")).to_have_count(2)
    teacher.choose("Agent", "Ada")
    teacher.sees("so her credence rose from")


def test_settings_say_whether_they_took_effect(teacher):
    teacher.press("Step")
    teacher.press("Settings")
    beliefs = teacher.page.locator("[data-key=starting_belief]")
    before = beliefs.locator(".preview").inner_html()

    teacher.field("Starting beliefs").fill("normal(2, 0.1)")
    expect(beliefs).to_contain_text("Not applied yet")
    teacher.page.keyboard.press("Enter")
    expect(beliefs).to_contain_text("Not applied: the centre of a normal must be from 0 to 1")
    teacher.at_step(1)

    teacher.choose("Starting beliefs: presets", "Very polarized")
    expect(beliefs).to_contain_text("Applied.")
    expect(teacher.field("Starting beliefs")).to_have_value(GROUPS["very polarized"])
    assert beliefs.locator(".preview").inner_html() != before
    teacher.at_step(0)
    teacher.sees(polarization(0, starting_belief=GROUPS["very polarized"]))

    teacher.type("Agents: slider", "20")
    expect(teacher.field("Agents")).to_have_value("20")
    teacher.press("Restore the defaults")
    expect(teacher.field("Agents")).to_have_value("50")


def test_every_lesson_opens_and_runs(teacher):
    for lesson in SOCIETY_LESSONS:
        teacher.press(lesson.title)
        teacher.sees(lesson.question)
        teacher.page.get_by_text("Why it happens").click()
        teacher.sees(lesson.why)
        expect(teacher.page.get_by_text(lesson.outcome)).to_be_hidden()
        teacher.type("Time", "30")
        teacher.at_step(30)
        if "measure" not in lesson.choices:
            teacher.sees(polarization(30, **lesson.keys))


def test_compare_runs_two_settings_on_the_same_luck(teacher):
    teacher.press("Compare")
    teacher.press("Change B")
    teacher.choose("How trust changes", "By what she expected")
    teacher.type("Time", "10")
    teacher.at_step(10)
    assert (
        teacher.chart("compare-lines-a").locator("svg > g").last.inner_html()
        == teacher.chart("compare-lines-b").locator("svg > g").last.inner_html()
    )
    teacher.type("Trust in others", "0.8")
    teacher.sees("Trust in others: 0.8")
    teacher.type("Time", "10")
    expect(teacher.chart("compare-measures-a")).to_contain_text(polarization(10))
    expect(teacher.chart("compare-measures-b")).to_contain_text(polarization(10, communication_trust=0.8))


def test_a_thousand_trials_and_the_replay_of_one(teacher):
    teacher.press("Is it typical?")
    teacher.press("Run 1,000 trials")
    expect(teacher.page.locator("[data-trial]")).to_have_count(1000)
    teacher.sees(polarization(30).replace("polarization", "this run:"))
    teacher.page.locator("[data-trial='417']").click()
    teacher.sees(f"seed {OPENING_SEED}, trial 417")
    teacher.choose("Speed", "Top speed")
    teacher.at_step(30)
    teacher.sees(polarization(30, trial=417))


def test_a_long_batch_shows_progress_and_can_be_cancelled(teacher):
    teacher.press("Settings")
    teacher.type("Agents", "300")
    teacher.press("Is it typical?")
    teacher.press("Run 1,000 trials")
    expect(teacher.field("Progress")).to_be_visible()
    teacher.sees(re.compile(r"[1-9]\d* of 1,000 trials"))
    teacher.press("Cancel")
    teacher.sees("Cancelled.")
    expect(teacher.page.locator("[data-trial]")).to_have_count(0)


def test_a_sweep_draws_its_curve(teacher):
    teacher.press("Sweep")
    teacher.choose("Setting", "Quality of evidence")
    teacher.type("Values", "0.5, 7")
    teacher.press("Run the sweep")
    teacher.sees("must be from 0 to 1, but is 7")
    teacher.type("Values", "0.4, 0.9")
    teacher.press("Run the sweep")
    expect(teacher.chart("sweep-curve").locator("[data-cell]")).to_have_count(2)
    teacher.chart("sweep-curve").locator("[data-cell='1']").click()
    teacher.press("Settings")
    expect(teacher.field("Quality of evidence")).to_have_value("0.9")


def test_a_link_restores_the_run_and_each_browser_has_its_own(teacher, visit):
    teacher.press("Share")
    first_link = teacher.field("Link").input_value()
    teacher.press("Settings")
    teacher.type("Agents", "12")
    teacher.press("New seed")
    teacher.press("Share")
    student = visit(teacher.field("Link").input_value())
    assert student.chart("society-lines").inner_html() == teacher.chart("society-lines").inner_html()
    student.press("Step")
    student.at_step(1)
    teacher.press("Reset")
    student.at_step(1)

    student.page.goto(first_link)
    student.sees(polarization(0))
    expect(student.page.locator(".luck")).to_have_text(f"seed {OPENING_SEED}")
    student.page.goto(first_link[:-20])
    student.sees("This link cannot be opened")


def test_downloads(teacher):
    teacher.press("Step")
    teacher.press("Share")
    assert tomllib.loads(teacher.download("scenario.toml").decode())["seed"] == OPENING_SEED
    measures = pd.read_csv(io.BytesIO(teacher.download("measures.csv")))
    assert f"polarization {measures['polarization'][30]:.2f}" == polarization(30)
    drawing = ElementTree.fromstring(teacher.download("society-matrix.svg"))
    assert "Who trusts whom" in "".join(drawing.itertext())
    picture = Image.open(io.BytesIO(teacher.download("society-matrix.png")))
    assert picture.width == 3 * int(drawing.get("width"))
    assert len(picture.getcolors(10**6)) > 20


def test_uploads_are_read_and_their_names_stay_text(teacher):
    name = "<img src=x onerror=alert(1)>{{1+1}}"
    teacher.press("Share")
    teacher.upload("ties.csv", f"source,target\n{name},=1+1\n=1+1,Zoë\n".encode())
    teacher.sees("Read ties.csv as an edge list: 3 agents, 2 links")
    teacher.upload("who.csv", "name,starting_belief\nZoë,0.125\n".encode(), "Add a table of agents…")
    teacher.sees("who.csv")
    assert b"'=1+1" in teacher.download("agents.csv")
    teacher.press("Agent")
    teacher.choose("Agent", "Zoë")
    teacher.sees("a credence of 0.125")
    teacher.choose("Agent", name)
    expect(teacher.page.locator(".lagado img")).to_have_count(0)

    teacher.press("Share")
    teacher.upload("mine.toml", b"agents = 7\nsteps = 12\n")
    teacher.sees("of 12")
    teacher.upload("nosy.toml", b'network = "server.log"\n')
    teacher.sees("names a file, and none can be opened from here")
    teacher.upload("huge.csv", b"a,b\n" * 2_000_000)
    teacher.sees("past the cap of 5 MB")


def test_the_columns_of_a_table_of_nominations_are_picked_from_its_preview(teacher):
    teacher.press("Share")
    teacher.upload("picks.csv", b"pupil,age,first,second\nAda,9,Bo,Cy\nBo,8,Ada,\nCy,9,,\n")
    teacher.sees("Pick its columns below.")
    for column, use in (("pupil", "Who"), ("first", "Whom"), ("second", "Whom")):
        teacher.choose(f"Use of {column}", use)
    teacher.choose("Who speaks", "Who listens to Whom")
    teacher.press("Read it")
    links = pd.read_csv(io.BytesIO(teacher.download("links.csv")))
    assert sorted(zip(links["source"], links["target"], strict=True)) == [
        ("Ada", "Bo"),
        ("Bo", "Ada"),
        ("Cy", "Ada"),
    ]


def test_the_readers_page(teacher):
    teacher.press("Readers")
    teacher.sees("Reading among deceptions")
    teacher.type("Time", "200")
    teacher.at_step(200)
    q = 0.3 * 0.35 + 0.7 * 0.65
    teacher.sees(f"limit of reading {lagado.deception.limit(q, 0.65, 0.65):.2f}")
    expect(teacher.chart("reader-posterior").locator("image")).to_be_visible()
    teacher.press("Agent")
    teacher.choose("Agent", "Agent 3")
    teacher.sees("Articles so far")
    teacher.press("Settings")
    teacher.type("Own tests", "2")
    teacher.sees("Not applied: “Own tests” must be a number from 0 to 1")
    teacher.type("Own tests", "0.2")
    teacher.type("Time", "500")
    teacher.sees("99 of A")
    teacher.sees(re.compile(r"median of the sure: \d+ articles"))
    teacher.press("Share")
    keys = tomllib.loads(teacher.download("readers.toml").decode())
    assert lagado.deception.Readership(**keys).own_tests == 0.2
