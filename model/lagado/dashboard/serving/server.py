"""Serve the Solara app. What is slow to import is imported while a browser is shown the waiting page."""

import ipaddress
import os
import socket
import warnings
import webbrowser
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import psutil
import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lagado.dashboard.serving.waiting import waiting_page
from lagado.errors import InputError

_USUAL_PORTS = range(8765, 8785)
_COMPILING = "Preparing the model. The first start after an install compiles it, which takes up to a minute."


def serve(opening: Mapping[str, Any], host: str, port: int | None, open_browser: bool) -> None:
    """Run until Ctrl-C. `opening` holds Dashboard's arguments. With no port, take a free usual one."""
    listener = _listen(host, _USUAL_PORTS if port is None else [port])
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each frame waits 40 ms.
    os.environ |= {"SOLARA_APP": "lagado.dashboard.page", "SOLARA_ASSETS_PROXY": "true"}
    warnings.filterwarnings("ignore", "Cookies with samesite")  # It is about pages inside other sites.

    with waiting_page(listener) as waiting:
        url = _announce(listener, host)
        if open_browser:
            webbrowser.open(url)
        from solara.server.starlette import app

        from lagado.dashboard import caps

        waiting.status = _COMPILING
        from lagado.dashboard import page

        page.opening.update(opening)

    config = uvicorn.Config(
        _OwnPagesOnly(app), log_level="error", ws_max_size=2 * caps.UPLOAD_BYTES, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def _announce(listener: socket.socket, host: str) -> str:
    """Print where the dashboard is, and return its address for a browser on this machine."""
    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    url = f"http://{'localhost' if bound.is_unspecified else f'[{host}]' if ':' in host else host}:{port}"
    print(f"The dashboard is at {url} (Ctrl-C stops it).", flush=True)
    if not bound.is_loopback:
        urls = (
            " or ".join(f"http://{each}:{port}" for each in _own_addresses()) if bound.is_unspecified else url
        )
        print(f"Anyone on your network can open it: {urls or 'but this machine is on none'}.", flush=True)
    return url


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
