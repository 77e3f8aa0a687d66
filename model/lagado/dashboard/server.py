"""Serve the Solara app."""

import gc
import ipaddress
import os
import socket
import warnings
import webbrowser
from functools import cache
from urllib.parse import urlsplit

import psutil
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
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
    """Compile or load the compiled code and plan the lessons, so that no visitor waits for them."""
    session = Session()
    for lesson in session.society.lessons:
        session.handle("teach", lesson.name)
    for request in (("select", 0), ("advance", 1), ("show", "reader")):
        session.handle(*request)
    run({"agents": 2, "trials": 2}, workers=1, progress=False)
    gc.freeze()  # Looking through numba's objects would stall a frame now and then.


def serve(scenario: Scenario | None, host: str, port: int | None, open_browser: bool) -> None:
    """Run until Ctrl-C. With no port, take the first of the usual ones that is free."""
    global opening
    opening = scenario
    listener = _listen(host, _USUAL_PORTS if port is None else [port])
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each frame waits 40 ms.
    os.environ |= {"SOLARA_APP": "lagado.dashboard.page", "SOLARA_ASSETS_PROXY": "true"}
    warnings.filterwarnings("ignore", "Cookies with samesite")  # It is about pages inside other sites.

    from solara.server.starlette import lifespan, routes

    import lagado.dashboard.page  # noqa: F401 (it warms up, before any browser is sent here)

    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    url = f"http://{'localhost' if bound.is_unspecified else f'[{host}]' if ':' in host else host}:{port}"
    print(f"The dashboard is at {url} (Ctrl-C stops it).", flush=True)
    if not bound.is_loopback:
        urls = (
            " or ".join(f"http://{each}:{port}" for each in _own_addresses()) if bound.is_unspecified else url
        )
        print(f"Anyone on your network can open it: {urls or 'but this machine is on none'}.", flush=True)
    if open_browser:
        webbrowser.open(url)
    # Solara's own app compresses its scripts as hard as it can for each visitor, which takes half a second.
    middleware = [Middleware(_OwnPagesOnly), Middleware(GZipMiddleware, compresslevel=1)]
    config = uvicorn.Config(
        Starlette(routes=routes, lifespan=lifespan, middleware=middleware),
        log_level="error",
        ws_max_size=2 * caps.UPLOAD_BYTES,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


def _own_addresses() -> list[str]:
    interfaces = psutil.net_if_addrs().values()
    addresses = [
        each.address for interface in interfaces for each in interface if each.family == socket.AF_INET
    ]
    return [address for address in addresses if not ipaddress.ip_address(address).is_loopback]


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
