"""A network that fails, a server that is restarted or still starting, and too many tabs."""

import re
import socket
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from dashboard.relay import Relay
from lagado.dashboard.serving.waiting import waiting_page

LOST = "The connection is lost"


@pytest.fixture
def proxy(url):
    with Relay(url) as relay:
        yield relay


@pytest.fixture
def page(browser):
    """Unlike a visitor's, it may log the requests that fail."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def at_step(page, step):
    expect(page.get_by_text(f"Step {step}", exact=True)).to_be_visible()
    expect(page.locator(".lagado[aria-busy=false] figure svg").first).to_be_visible()


def test_play_goes_on_after_a_cut_that_loses_a_reply(page, proxy, url):
    page.goto(proxy.url)
    at_step(page, 0)
    page.evaluate("window.neverReloaded = true")
    page.get_by_label("Speed").select_option("10")
    proxy.drops_replies = True
    press(page, "Play")
    assert proxy.dropped.wait(60)
    proxy.cut()
    expect(page.get_by_text(LOST)).to_be_visible()
    expect(page.get_by_text("Server disconnected")).to_be_hidden()

    proxy.join(url)
    at_step(page, 30)
    expect(page.get_by_text(LOST)).to_be_hidden()
    assert page.evaluate("window.neverReloaded")


def test_after_a_restart_the_page_comes_back_at_the_same_step(page, proxy, serve):
    page.goto(proxy.url)
    at_step(page, 0)
    press(page, "New seed")
    for step in (1, 2, 3):
        press(page, "Step")
        at_step(page, step)
    seed = page.get_by_text(re.compile(r"^seed \d+")).inner_text()
    histogram = page.locator("[data-name$=histogram]").text_content()
    proxy.cut()
    expect(page.get_by_text(LOST)).to_be_visible()

    with serve("lagado") as restarted:
        with page.expect_event("load"):
            proxy.join(restarted)
        at_step(page, 3)
        expect(page.get_by_text(seed, exact=True)).to_be_visible()
        expect(page.locator("[data-name$=histogram]")).to_have_text(histogram)
        press(page, "Step")
        at_step(page, 4)
        page.close()


def test_the_waiting_page_says_why_and_gives_way_to_the_dashboard(page, proxy, url):
    with socket.create_server(("127.0.0.1", 0)) as listener, waiting_page(listener) as waiting:
        proxy.join(f"http://127.0.0.1:{listener.getsockname()[1]}")
        page.goto(proxy.url)
        expect(page.get_by_role("status")).to_have_text("Loading the libraries.")
        waiting.status = "Compiling."
        expect(page.get_by_role("status")).to_have_text("Compiling.")
        assert page.request.get(f"{proxy.url}/readyz").status == 503
        proxy.join(url)
        at_step(page, 0)


# What Solara's page asks, every 10 to 30 seconds, while it has no server.
ASK_AFTER_THE_KERNEL = "solara.debug.kernel().reconnect().catch(() => {}) && null"


def test_a_tab_outlives_a_server_that_is_slow_to_start(page, proxy, url):
    page.goto(proxy.url)
    at_step(page, 0)
    page.evaluate("window.neverReloaded = true")
    with socket.create_server(("127.0.0.1", 0)) as listener, waiting_page(listener):
        proxy.cut()
        proxy.join(f"http://127.0.0.1:{listener.getsockname()[1]}")
        with page.expect_response(re.compile("/jupyter/api/kernels/")) as asked:
            page.evaluate(ASK_AFTER_THE_KERNEL)
        assert asked.value.status == 503
        expect(page.get_by_text(LOST)).to_be_visible()
        proxy.join(url)
    expect(page.get_by_text(LOST)).to_be_hidden()
    press(page, "Step")
    at_step(page, 1)
    assert page.evaluate("window.neverReloaded")


def test_a_browser_gets_forty_tabs_and_leaves_others_theirs(page, url, visit):
    page.goto(url)
    at_step(page, 0)
    cookie = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
    with ExitStack() as tabs:
        for tab in range(39):
            kernel = f"ws{url.removeprefix('http')}/jupyter/api/kernels/tab{tab}/channels?session_id={tab}"
            last = tabs.enter_context(connect(kernel, additional_headers={"Cookie": cookie}, proxy=None))
        extra = page.context.new_page()
        extra.goto(url)
        expect(extra.get_by_text("One browser may have Lagado open in 40 tabs")).to_be_visible()
        visit(url).at_step(0)

        last.close()
        extra.reload()
        at_step(extra, 0)
