"""What every request passes first: it is put under the public path, and other sites' pages are kept out."""

from functools import lru_cache
from urllib.parse import unquote, urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from lagado.dashboard.serving.address import Address
from lagado.errors import quoted

_ADVICE = "start `lagado dashboard` with --public-url, and give the address that the browser shows"


class Gateway:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app, self._path = app, unquote(address.path)
        self._public_host = urlsplit(address.public_url).netloc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if scope["type"] == "websocket" and not self._is_own_page(headers):
                _report_refusal(headers["origin"])
                app = WebSocketClose()
            elif headers.get("x-forwarded-prefix", "").strip("/") and not self._public_host:
                app = PlainTextResponse(f"Lagado is behind a proxy, under a path. So {_ADVICE}.", 404)
            # Some proxies take the path off, and some leave it on.
            has_path = f"{scope['path']}/".startswith(f"{self._path}/")
            path = scope["path"] if has_path else self._path + scope["path"]
            scope = {**scope, "root_path": self._path, "path": path}
        await app(scope, receive, send)

    def _is_own_page(self, headers: Headers) -> bool:
        """Browsers let any site open a websocket to this machine, but not set its headers."""
        hosts = {headers.get("host"), headers.get("x-forwarded-host"), self._public_host} - {""}
        return "origin" not in headers or headers["origin"].partition("://")[2] in hosts


@lru_cache(maxsize=100)  # so that a page which keeps trying is reported once
def _report_refusal(origin: str) -> None:
    print(f"A page at {quoted(origin)} was refused. If that is your proxy, {_ADVICE}.", flush=True)
