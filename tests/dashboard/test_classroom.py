"""In Chromium: what a teacher does in front of a class, with real keys and clicks."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

VIEWS = ("Society", "Is it typical?", "Compare", "A against B", "Sweep", "Readers")
PROJECTOR = (1280, 720)

# The size of the smallest text in any chart, as drawn, and every pair of texts that overlap.
LEGIBILITY = """() => {
  const sizes = [], overlaps = [];
  for (const svg of document.querySelectorAll("figure > svg")) {
    const texts = [...svg.querySelectorAll("text")];
    const boxes = texts.map((text) => text.getBoundingClientRect());
    sizes.push(...texts.map((text) => text.getAttribute("font-size") * svg.getScreenCTM().a));
    const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
    boxes.forEach((a, i) => boxes.slice(0, i).forEach((b, j) => {
      if (shared(a, b, "left", "right") > 2 && shared(a, b, "top", "bottom") > 4)
        overlaps.push([texts[i].textContent, texts[j].textContent]);
    }));
  }
  return [Math.min(...sizes), overlaps];
}"""
DRAWN_TO_FIT = """() => document.querySelector(".lagado[aria-busy=false]")
  && [...document.querySelectorAll("figure")].every(
    (figure) => figure.querySelector("svg")?.getAttribute("height") == figure.clientHeight)"""


@pytest.fixture
def teacher(visit, url):
    return visit(url, PROJECTOR)


def plays_on_space(teacher):
    teacher.page.keyboard.press("Space")
    expect(teacher.page.locator(".clock b")).to_have_text(re.compile("Step [1-9]"))
    teacher.page.keyboard.press("Home")
    teacher.at_step(0)


def test_space_plays_whatever_was_clicked_last(teacher):
    lesson = teacher.page.get_by_role("button", name="An undecided group")
    place = lesson.bounding_box()
    lesson.dblclick(delay=150)
    expect(lesson).to_have_attribute("aria-current", "true")
    assert lesson.bounding_box() == place
    plays_on_space(teacher)

    teacher.press("New seed")
    luck = teacher.page.locator(".luck").inner_text()
    plays_on_space(teacher)
    expect(teacher.page.locator(".luck")).to_have_text(luck)

    teacher.field("Log-odds").click()
    plays_on_space(teacher)
    expect(teacher.field("Log-odds")).to_be_checked()

    teacher.press("Is it typical?")
    teacher.press("Run 1,000 trials")
    teacher.page.get_by_role("button", name="Replay the lowest").press("Enter")
    teacher.sees(", trial ")
    teacher.page.keyboard.press("End")
    teacher.at_step(30)


def test_a_slow_click_during_play_selects_her(teacher):
    teacher.press("Two hear the same witness")
    teacher.choose("Speed", "10 a second")
    for agent, name in enumerate(["Witness", "Ada", "Ben"]):
        box = teacher.chart("society-network").locator("text", has_text=name).bounding_box()
        teacher.press("Play")
        teacher.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=300)
        expect(teacher.field("Agent")).to_have_value(str(agent))
        teacher.press("Reset")


def test_typed_work_stays_and_can_be_undone_and_reloaded(teacher):
    teacher.press("Settings")
    teacher.page.get_by_text("More settings").click()
    teacher.type("Named agents and links", '[[agent]]\nname = "Zoë"\n[[agent]]\nname = "Bo"')
    expect(teacher.field("Named agents and links")).to_be_visible()
    teacher.type("Honesty", "uniform(0.6,")
    teacher.type("Steps", "12")
    expect(teacher.field("Honesty")).to_have_value("uniform(0.6,")
    teacher.choose("Whom she follows instead", "Anyone")
    teacher.sees("Not applied: it has no effect")
    expect(teacher.field("Whom she follows instead")).to_have_value("none")

    teacher.press("Restore the defaults")
    teacher.sees("of 30")
    teacher.page.keyboard.press("Control+z")
    teacher.sees("of 12")

    teacher.press("Sweep")
    teacher.type("Values of x in normal(x, 0.2)", "0.25, 0.75")
    teacher.press("Readers")
    teacher.type("Time", "33")
    teacher.at_step(33)
    teacher.page.reload()
    teacher.at_step(33)
    teacher.press("Sweep")
    expect(teacher.field("Values of x in normal(x, 0.2)")).to_have_value("0.25, 0.75")
    teacher.press("Society")
    teacher.sees("of 12")


def test_a_group_is_made_in_a_form_and_seen_in_the_charts(teacher):
    teacher.press("Settings")
    teacher.choose("Add a group", "A group of your own")
    teacher.type("Name", "<b>cranks")
    teacher.type("How many", "7")
    teacher.choose("What differs", "Starting beliefs")
    belief = teacher.page.locator("fieldset").get_by_label("Starting beliefs", exact=True)
    belief.fill("0.125")
    belief.press("Enter")
    teacher.choose("Measure", "Mean credence")
    expect(teacher.chart("society-measures")).to_contain_text("<b>cranks 0.12")
    members = teacher.chart("society-network").locator("polygon[data-agent]")
    expect(members).to_have_count(7)
    members.last.click()
    teacher.sees("Group: <b>cranks")

    teacher.press("Sweep")
    teacher.choose("Setting", "Number of <b>cranks")
    teacher.type("Values", "0, 20")
    teacher.press("Run the sweep")
    expect(teacher.chart("sweep-curve")).to_contain_text("Number of <b>cranks")


def test_one_key_presents_a_chart(teacher):
    teacher.page.keyboard.press("3")
    expect(teacher.page.locator("figure")).to_have_count(1)
    expect(teacher.chart("society-matrix").locator("svg")).to_have_attribute("height", "320")
    assert teacher.page.evaluate(LEGIBILITY)[0] > 26
    plays_on_space(teacher)
    teacher.page.keyboard.press("Escape")
    expect(teacher.page.locator("figure")).to_have_count(5)


@pytest.mark.parametrize("size", [(1280, 585), (1024, 576), (390, 844)])
def test_every_view_can_be_read_on_a_small_screen(visit, url, size):
    teacher = visit(url, size)
    for view in VIEWS:
        teacher.press(view)
        if (run := teacher.page.locator(".run")).count():
            run.click()
            teacher.sees("Click a ")
        else:
            teacher.page.keyboard.press("End")
        teacher.page.wait_for_function(DRAWN_TO_FIT)
        assert teacher.page.evaluate(LEGIBILITY) == [14, []], view
        assert teacher.page.evaluate("document.documentElement.scrollWidth") <= size[0], view


def test_a_phones_panel_has_a_close_mark(visit, url):
    student = visit(url, (390, 844))
    student.press("Settings")
    expect(student.field("Starting beliefs")).to_be_in_viewport()
    student.press("Close the panel")
    expect(student.field("Starting beliefs")).to_be_hidden()


def test_exported_figures_name_their_side_and_ask_for_no_clicks(teacher):
    teacher.press("Share")
    teacher.press("Draw")
    expect(teacher.page.get_by_text("Figures, as shown")).to_be_hidden()
    teacher.press("Compare")
    assert "B: Each agent's" in "".join(
        ElementTree.fromstring(teacher.download("compare-lines-b.svg")).itertext()
    )
    teacher.press("Is it typical?")
    teacher.press("Run 1,000 trials")
    assert b"lick" not in teacher.download("typical-trials.svg")
