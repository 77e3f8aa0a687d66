"""Behind nginx on loopback: over https, under a path, and with the server's own name hidden."""

import re
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from dashboard.nginx import free_port, nginx
from dashboard.relay import Relay
from lagado.dashboard.serving.address import Address, checked_public_url
from lagado.errors import InputError

PATH = "/user/ada@example.edu/proxy/8765"
FORWARD_THE_HOST = "proxy_set_header X-Forwarded-Host $http_host;"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def steps(page):
    """Whether the page is alive."""
    step = int(page.locator(".clock b").inner_text().split()[1])
    press(page, "Step")
    expect(page.get_by_text(f"Step {step + 1}", exact=True)).to_be_visible()


@pytest.mark.slow
def test_the_dashboard_and_the_phones_work_through_a_real_proxy(browser, serve, tmp_path):
    stripping, keeping = free_port(), free_port()
    public = f"https://127.0.0.1:{stripping}{PATH}"
    with serve("lagado", "--public-url", f"{public}/") as direct, Relay(direct) as relay:
        routes = {
            # As JupyterHub does, with the path taken off. The server is not told the public host.
            stripping: f"location {PATH}/ {{ proxy_pass {relay.url}/; UPGRADE }}",
            keeping: f"location / {{ proxy_pass {direct}; UPGRADE {FORWARD_THE_HOST} }}",
        }
        with nginx(tmp_path, routes), browser.new_context(ignore_https_errors=True) as context:
            context.set_default_timeout(60_000)
            missing = []
            context.on("response", lambda response: response.status == 404 and missing.append(response.url))
            for address in (direct, f"https://127.0.0.1:{keeping}{PATH}/", f"{public}/"):
                page = context.new_page()
                page.goto(address)
                page.wait_for_url(re.compile(f"{PATH}/"))
                steps(page)
                if address != f"{public}/":
                    page.close()

            # While the server is away, the proxy's error page makes Solara give up.
            relay.cut()
            page.evaluate("solara.debug.kernel().reconnect().catch(() => {}) && null")
            page.wait_for_function("solara.debug.kernel().isDisposed")
            expect(page.get_by_text("The connection is lost")).to_be_visible()
            with page.expect_event("load"):
                relay.join(direct)
            steps(page)

            press(page, "Class")
            press(page, "Open the room")
            expect(page.get_by_alt_text("QR code")).to_be_visible()
            link = page.locator(".invitation a").get_attribute("href")
            assert re.fullmatch(re.escape(public) + "/join/[A-Z]{5}", link)
            phone = context.new_page()
            phone.goto(link)
            phone.get_by_label("Nickname").fill("Ada")
            press(phone, "Join")
            expect(page.get_by_text("1 joined")).to_be_visible()
            assert missing == []


@pytest.mark.slow
def test_a_proxy_that_the_server_was_not_told_of_is_named(serve, tmp_path):
    with serve("lagado") as url:
        connection = HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", "/", headers={"X-Forwarded-Prefix": PATH})
        assert "--public-url" in connection.getresponse().read().decode()
        connection.close()

        phone, origin = f"ws{url.removeprefix('http')}/join/BBBBB", "https://127.0.0.1:1"
        with connect(
            phone, origin=origin, additional_headers={"X-Forwarded-Host": "127.0.0.1:1"}, proxy=None
        ) as own:
            assert "missing" in own.recv(60)
        for _ in range(2):
            with pytest.raises(InvalidStatus, match="403"):
                connect(phone, origin=origin, proxy=None)
    assert len(re.findall(f"{origin}.* refused.*--public-url", (tmp_path / "server.log").read_text())) == 1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("https://Example.edu:443/Lagado/", "https://example.edu/Lagado"),
        ("HTTP://example.edu:8080", "http://example.edu:8080"),
        ("http://[::1]:80/a%20b", "http://[::1]/a%20b"),
    ],
)
def test_the_public_url_is_written_as_a_browser_would(typed, meant):
    assert checked_public_url(typed) == meant


@pytest.mark.parametrize(
    "typed",
    ["", "example.edu/lagado", "ftp://example.edu", "https://a:b@example.edu", "https://example.edu/?x=1"]
    + [f"https://example.edu/{path}" for path in ('"><b>', "../x", "a//b", "a b", "#top")],
)
def test_a_public_url_that_cannot_work_is_refused(typed):
    with pytest.raises(InputError, match="--public-url: expected"):
        checked_public_url(typed)


def test_phones_are_given_an_address_that_they_can_reach(monkeypatch):
    def interface(address):
        return [type("Entry", (), {"family": socket.AF_INET, "address": address})]

    addresses = {"lo": "127.0.0.1", "idle": "169.254.0.9", "docker": "198.51.100.1"}
    addresses |= {"down": "192.0.2.8", "wifi": "192.0.2.7"}
    states = {name: type("State", (), {"isup": name != "down"}) for name in addresses}
    monkeypatch.setattr(
        "psutil.net_if_addrs", lambda: {name: interface(at) for name, at in addresses.items()}
    )
    monkeypatch.setattr("psutil.net_if_stats", lambda: states)
    here = "http://localhost:80/"
    assert Address("127.0.0.1", 80).for_others(here) == []
    assert Address("0.0.0.0", 80).for_others(here) == [
        f"http://{addresses[name]}:80" for name in ("wifi", "docker", "idle")
    ]
    assert Address("127.0.0.1", 80).for_others("https://example.edu/") == ["https://example.edu"]
    assert Address("0.0.0.0", 80, "https://example.edu/a").for_others(here) == ["https://example.edu/a"]
