"""The file that "Save for slides" gives, opened from disk with no network."""

import pytest
from playwright.sync_api import expect

import lagado
from lagado.dashboard.permalinks import packed
from lagado.dashboard.session import Session

MARKUP = "</script><b>$x"
PAIR = {
    "agent": [{"name": MARKUP, "starting_belief": 0.9}, {"name": "Ben", "starting_belief": 0.2}],
    "link": [{"source": MARKUP, "target": "Ben", "communication_chance": 1, "communication_trust": 0.8}],
    "inquiry_chance": 0,
    "threshold": 0.6,
    "steps": 5,
    "seed": 1,
}


@pytest.fixture
def show(browser, tmp_path):
    faults, file = [], tmp_path / "slides.html"
    with browser.new_context(offline=True) as context:

        def show(html):
            file.write_text(html, encoding="utf-8")
            page = context.new_page()
            page.on(
                "request", lambda ask: ask.url.startswith(("data:", file.as_uri())) or faults.append(ask.url)
            )
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.goto(file.as_uri())
            expect(page.locator("#clock")).to_contain_text("Step 0")
            return page

        yield show
    assert faults == []


def saved(keys, *requests):
    session = Session(keys)
    for request in requests:
        session.handle(*request)
    return session.handle("download", "slides.html")["file"]["text"]


def test_a_run_plays_with_its_names_as_text(url, visit, show):
    visitor = visit(f"{url}/#{packed({'view': 'society', 'keys': PAIR})}")
    visitor.press("Share")
    page = show(visitor.download("slides.html").decode())
    histogram = page.get_by_role("img", name="Credences now")
    expect(histogram).to_contain_text("1 for not-p")
    expect(page.locator("text", has_text=MARKUP).first).to_be_visible()
    assert page.locator("b").count() == 0

    # Ben's odds of 1 to 4 are multiplied by 4 at each step, so from step 2 he is for p.
    page.get_by_role("button", name="Step").click()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Step 2 of 5")).to_be_visible()
    expect(histogram).to_contain_text("2 for p")
    page.get_by_role("button", name="Back").click()
    page.keyboard.press("Space")
    expect(page.get_by_text("Step 5 of 5")).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    page.keyboard.press("Home")
    expect(histogram).to_contain_text("1 for not-p")


def test_a_comparison_shows_both_sides_and_what_sets_them_apart(show):
    changes = {"threshold": 0.95, "group": [{"name": "<b>few", "count": 1}]}  # Nobody is that sure.
    link = packed({"view": "compare", "keys": PAIR, "changes": changes})
    page = show(saved(PAIR, ("open", link), ("choose", "chart", "histogram")))
    expect(page.get_by_role("heading", level=2)).to_contain_text(["0.6", "Groups: <b>few"])
    page.keyboard.press("End")
    expect(page.get_by_role("img", name="A: Credences now")).to_contain_text("2 for p")
    expect(page.get_by_role("img", name="B: Credences now")).to_contain_text("1 for p")


def test_a_long_run_keeps_evenly_spaced_steps_and_its_last(show):
    page = show(saved(PAIR | {"steps": 250}))
    for key, step in (("ArrowRight", 3), ("End", 250), ("ArrowLeft", 249)):
        page.keyboard.press(key)
        expect(page.get_by_text(f"Step {step} of 250")).to_be_visible()


class Brittle(lagado.Inquirer):
    def reflect(self, for_p, against_p):
        if self.model.steps == 3:
            raise KeyError("mood")


def test_slides_end_where_the_run_failed_and_name_its_events(show):
    session = Session(
        PAIR | {"agent_class": Brittle, "event": [{"step": 2, "who": "Ben", "credence": 0.3}]}, [Brittle]
    )
    page = show(session.handle("download", "slides.html")["file"]["text"])
    for text in ("Step 0 of 2", "Step 3 failed", "Step 2: Ben: credence set to 0.3"):
        expect(page.get_by_text(text)).to_be_visible()


def test_the_readers_slides_have_all_five_charts(show):
    page = show(saved(PAIR, ("show", "reader"), ("change", "steps", "3")))
    expect(page.get_by_role("img")).to_have_count(5)
