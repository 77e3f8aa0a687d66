"""A server on loopback, and Chromium. A console error or a request to another host fails the test."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000  # ms; a busy machine is no failure

# Runs before the server. It stops and notes any look-up or connection that is not for this machine.
WATCHMAN = """
import sys

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host not in ("127.0.0.1", "localhost", "::1"):
            print("OUTSIDE", host, file=sys.stderr, flush=True)
            raise OSError("no outside requests")

sys.addaudithook(watch)
"""
COMMANDS = {
    "lagado": "import typer; from lagado.cli.dashboard import dashboard; typer.run(dashboard)",
    "solara": "from solara.__main__ import main; main()",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.chromium)
            item.add_marker(pytest.mark.slow)


@contextmanager
def serving(folder, command, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Solara holds back some of its calls home when it sees pytest, or a home folder that it has used before.
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    environment["SOLARA_HOME"] = str(folder / "solara")
    log = folder / "server.log"
    line = [sys.executable, "-c", WATCHMAN + COMMANDS[command], *arguments, "--port", str(port), "--no-open"]
    with (
        log.open("w") as output,
        subprocess.Popen(line, cwd=folder, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while not _answers(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
    assert not re.search("OUTSIDE|Traceback", log.read_text()), log.read_text()


def _answers(port):
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=5) as connection:
            connection.sendall(b"GET /readyz HTTP/1.0\r\n\r\n")
            return b"200" in connection.recv(100)
    except OSError:
        return False


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), "lagado") as address:
        yield address


@pytest.fixture
def serve(tmp_path):
    return lambda *arguments: serving(tmp_path, *arguments)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )


class Visitor:
    """One browser on the dashboard. Each action returns when the page has its answer."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_function(
            """() => document.querySelector('.lagado[aria-busy=false] :is(figure, .large, .sketch)')
                && !document.querySelector('figure:not(:has(svg))')"""
        )

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def type(self, label, text):
        self.field(label).fill(text)
        self.field(label).blur()
        self.settle()

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        self.settle()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def at_step(self, step):
        expect(self.page.get_by_text(f"Step {step}", exact=True)).to_be_visible()

    def chart(self, name):
        return self.page.locator(f"[data-name={name}]")

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(f"Download {name}")
        return Path(download.value.path()).read_bytes()

    def upload(self, name, data, button="Upload…"):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})


@pytest.fixture
def visit(browser):
    faults, contexts = [], []

    def visit(address, size=(1366, 768)):
        context = browser.new_context(viewport=dict(zip(("width", "height"), size, strict=True)))
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        host = re.escape(address.split("/")[2])
        outside = re.compile(rf"^(?!(blob:)?(http|ws)://{host}/|data:)")
        context.route(outside, lambda route: (faults.append(route.request.url), route.abort()))
        page = context.new_page()
        page.on("websocket", lambda socket: outside.match(socket.url) and faults.append(socket.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        visitor = Visitor(page)
        visitor.settle()
        return visitor

    yield visit
    found = list(faults)
    for context in contexts:
        context.close()
    assert found == []
