"""Serve the Solara app."""

import gc
import ipaddress
import os
import socket
import warnings
import webbrowser
from functools import cache
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lagado.dashboard import caps
from lagado.dashboard.session import Session
from lagado.errors import InputError
from lagado.experiment.runner import run
from lagado.scenario import Scenario

_USUAL_PORTS = range(8765, 8785)

opening: Scenario | None = None  # what every browser starts with


@cache
def warm_up() -> None:
    """Compile or load all the compiled code, so that no visitor waits for it."""
    session = Session()
    for request in (("select", 0), ("advance", 1), ("show", "reader")):
        session.handle(*request)
    run({"agents": 2, "trials": 2}, workers=1, progress=False)
    gc.freeze()  # Looking through numba's objects would stall a frame now and then.


def serve(scenario: Scenario | None, host: str, port: int | None, open_browser: bool) -> None:
    """Run until Ctrl-C. With no port, take the first of the usual ones that is free."""
    global opening
    opening = scenario
    listener = _listen(host, _USUAL_PORTS if port is None else [port])
    os.environ |= {"SOLARA_APP": "lagado.dashboard.page", "SOLARA_ASSETS_PROXY": "true"}
    warnings.filterwarnings("ignore", "Cookies with samesite")  # It is about pages inside other sites.

    from solara.server.starlette import app

    import lagado.dashboard.page  # noqa: F401 (it warms up, before any browser is sent here)

    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    url = f"http://{'localhost' if bound.is_unspecified else f'[{host}]' if ':' in host else host}:{port}"
    print(f"The dashboard is at {url}. Press Ctrl-C to stop it.", flush=True)
    if not bound.is_loopback:
        name = socket.gethostname() if bound.is_unspecified else host
        print(f"Anyone on your network can open it at http://{name}:{port}.", flush=True)
    if open_browser:
        webbrowser.open(url)
    config = uvicorn.Config(
        _OwnPagesOnly(app), log_level="error", ws_max_size=2 * caps.UPLOAD_BYTES, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def _listen(host: str, ports: range | list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
            )
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
    raise InputError(f"cannot serve on {host}, port {port}: {reason}. Choose another --port or --host.")


class _OwnPagesOnly:
    """Browsers let any site open a websocket to this machine. Only the dashboard's own page may."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                app = WebSocketClose()
        await app(scope, receive, send)
