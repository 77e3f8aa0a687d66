"""Serve the Solara app. What is slow to import is imported while a browser is shown the waiting page."""

import ipaddress
import os
import socket
import warnings
import webbrowser
from collections.abc import Mapping
from typing import Any

import uvicorn

from lagado.dashboard.serving.address import Address
from lagado.dashboard.serving.gateway import Gateway
from lagado.dashboard.serving.waiting import waiting_page
from lagado.errors import InputError

_USUAL_PORTS = range(8765, 8785)
_COMPILING = "Preparing the model. The first start after an install compiles it, which takes up to a minute."


def serve(
    opening: Mapping[str, Any], host: str, port: int | None, open_browser: bool, public_url: str = ""
) -> None:
    """Run until Ctrl-C. `opening` holds Dashboard's arguments. With no port, take a free usual one."""
    listener = _listen(host, _USUAL_PORTS if port is None else [port])
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each frame waits 40 ms.
    bound_host, bound_port = listener.getsockname()[:2]
    address = Address(bound_host, bound_port, public_url)
    os.environ |= {"SOLARA_APP": "lagado.dashboard.page", "SOLARA_ASSETS_PROXY": "true"}
    # These are about proxies' headers, on which nothing here depends, and about pages inside other sites.
    warnings.filterwarnings("ignore", module="solara.server.starlette")

    with waiting_page(listener, address.path) as waiting:
        _announce(address)
        if open_browser:
            webbrowser.open(address.here)
        from solara.server import settings
        from solara.server.starlette import app

        from lagado.dashboard import caps

        waiting.status = _COMPILING
        from lagado.dashboard import page
        from lagado.dashboard.classroom.routes import admit_phones

        admit_phones(app, address)
        page.opening.update(opening)
        settings.main.root_path = address.path  # Otherwise the first visitor's headers set it for everyone.

    config = uvicorn.Config(
        Gateway(app, address),
        log_level="error",
        ws_max_size=2 * caps.UPLOAD_BYTES,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


def _announce(address: Address) -> None:
    lines = [f"The dashboard is at {address.here} (Ctrl-C stops it)."]
    if not ipaddress.ip_address(address.host).is_loopback:
        urls = " or ".join(address.on_networks()) or "but this machine is on none"
        lines.append(f"Anyone on your network can open it: {urls}.")
    if address.public_url:
        lines.append(f"Through the proxy, it is at {address.public_url}/.")
    print("\n".join(lines), flush=True)


def _listen(host: str, ports: range | list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
            )
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
    raise InputError(f"cannot serve on {host}, port {port}: {reason}. Choose another --port or --host.")
