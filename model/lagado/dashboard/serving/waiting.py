"""The page that a browser gets while the server starts. It needs only the standard library."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_PAGE = (Path(__file__).parents[1] / "web" / "waiting.html").read_text(encoding="utf-8")
_PAGES = re.compile(r"(/|/join/\w+)?(\?.*)?")


class WaitingServer(ThreadingHTTPServer):
    status = "Loading the libraries."
    public_path = ""

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    server: WaitingServer

    def do_GET(self) -> None:
        page = _PAGE.replace("{status}", self.server.status).encode()
        # An open tab asks after its kernel, and gives up for good on most answers but 503.
        is_page = _PAGES.fullmatch(self.path.removeprefix(self.server.public_path))
        self.send_response(HTTPStatus.OK if is_page else HTTPStatus.SERVICE_UNAVAILABLE)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Lagado-Status", self.server.status)
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def waiting_page(listener: socket.socket, public_path: str = "") -> Iterator[WaitingServer]:
    """Answer on this socket until the block ends, and leave it open for the dashboard."""
    server = WaitingServer(listener.getsockname()[:2], _Handler, bind_and_activate=False)
    server.socket.close()
    server.socket, server.public_path = listener, public_path
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
