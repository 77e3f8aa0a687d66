"""The two ways to start the server, and what it refuses."""

import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from lagado.cli.dashboard import dashboard
from lagado.errors import InputError

APP = Path(__file__).parents[2] / "app.py"


def status_of(url, path):
    connection = HTTPConnection(url.removeprefix("http://"))
    connection.request("GET", path)
    with connection.getresponse() as response:
        return response.status


def test_solara_runs_app_py_with_no_outside_request(serve, visit):
    with serve("solara", "run", str(APP), "--host", "127.0.0.1", "--no-check-version") as url:
        visitor = visit(url)
        visitor.press("Step")
        visitor.at_step(1)
        assert visitor.page.title() == "Lagado"
        assert status_of(url, "/_solara/cdn/missing@1.0.0/missing.js") == 404
        visitor.page.get_by_role("button", name="Class", exact=True).click()
        visitor.page.get_by_role("button", name="Open the room").click()
        link = visitor.page.locator(".invitation a").get_attribute("href")
        assert status_of(url, link.removeprefix(url)) == 200
        visitor.page.close()


def test_the_command_opens_a_file_and_answers_only_its_own_page(serve, visit, tmp_path):
    (tmp_path / "ties.csv").write_text("source,target\nAda,Ben\n")
    (tmp_path / "mine.toml").write_text('network = "ties.csv"\nsteps = 9\nseed = 5\n')
    with serve("lagado", "mine.toml") as url:
        visitor = visit(url)
        for text in ("of 9", "seed 5", "Ben in Ada"):
            visitor.sees(text)
        visitor.page.close()
        assert status_of(url, "/_solara/cdn/missing@1.0.0/missing.js") == 404
        servers = [child for child in psutil.Process().children() if "mine.toml" in child.cmdline()]
        assert {each.laddr.ip for server in servers for each in server.net_connections()} == {"127.0.0.1"}
        kernel = f"ws{url.removeprefix('http')}/jupyter/api/kernels/1/channels?session_id=1"
        with pytest.raises(InvalidStatus, match="403"):
            connect(kernel, origin="http://127.0.0.1:1", proxy=None)


# Windows' rules for paths, with its look-ups noted and never made.
ON_WINDOWS = """
import ntpath, os, sys, types
from starlette import staticfiles
from starlette.exceptions import HTTPException
from starlette.routing import Mount
import anyio
os.environ["SOLARA_ASSETS_PROXY"] = "true"
from solara.server import starlette as server
from lagado.dashboard.serving.safety import secure_solara

def look_up(path):
    looked_up.append(path)
    return "", None

def status(route, url):
    async def ask():
        await route({"type": "http", "method": "GET", "path": url, "headers": []}, None, None)
    try:
        anyio.run(ask)
    except HTTPException as error:
        return error.status_code

routes = [mount.app for mount in server.routes if isinstance(mount, Mount)]
for route in routes:
    route.config_checked, route.lookup_path = True, look_up
staticfiles.os = types.SimpleNamespace(path=ntpath)
for patched in (False, True):
    if patched:
        secure_solara()
    looked_up = []
    assert {status(route, url) for route in routes for url in sys.argv[1:]} == {404}
    print(len(routes), len(looked_up))
"""


def test_no_static_route_looks_up_a_path_that_could_name_another_host():
    urls = [
        r"/\\host.invalid\share\x",
        r"/a/\\host.invalid\share",
        r"/\??\UNC\host.invalid\s",
        "/Z:/x",
        "/Z:x",
    ]
    line = [sys.executable, "-c", ON_WINDOWS, *urls, r"/..\x", "/jupyter-vue/nodeps.js"]
    printed = subprocess.run(line, capture_output=True, text=True, timeout=300)
    assert printed.stdout.split() == ["5", "35", "5", "5"], printed.stderr


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=rf"127\.0\.0\.1, port {port}.*--port"):
            dashboard(port=port, open_browser=False)


def test_a_file_past_the_caps_is_refused_before_the_server_starts(tmp_path):
    (file := tmp_path / "big.toml").write_text('agents = 5000\nnetwork = "ring"\n')
    with pytest.raises(InputError, match=r"big\.toml: .*5,000 agents.*cap is 1,000"):
        dashboard(file, open_browser=False)


def test_a_file_of_agents_must_hold_a_class(tmp_path):
    (tmp_path / "empty.py").write_text("x = 1\n")
    line = [sys.executable, "-m", "lagado", "dashboard", "--no-open", "--agents", "empty.py"]
    refused = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert refused.returncode == 2 and "no subclass of lagado.Inquirer in empty.py" in refused.stderr
