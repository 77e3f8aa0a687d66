"""The phone's page and its websocket, on Solara's server but with none of its kernels."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from lagado.dashboard.classroom.phone import Phone
from lagado.dashboard.classroom.room import Room
from lagado.dashboard.classroom.rooms import rooms
from lagado.dashboard.classroom.rules import CONNECTIONS
from lagado.dashboard.serving.address import Address


def _read(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


_PATH = "/join{code:path}"  # so that a missing code is a wrong one too
_PAGE = _read("phone.html").replace("/*style*/", _read("phone.css")).replace("/*script*/", _read("phone.js"))


def admit_phones(app: Starlette, address: Address) -> None:
    """Their routes go first, since Solara's last one takes every path."""
    rooms.address = address
    app.router.routes[:0] = [WebSocketRoute(_PATH, _talk), Route(_PATH, _page)]


def _room_of(connection: HTTPConnection) -> Room | None:
    return rooms.find(connection.path_params["code"].strip("/"))


async def _page(request: Request) -> HTMLResponse:
    """With a wrong code, the page says so and keeps asking: the teacher may be about to reopen the room."""
    return HTMLResponse(_PAGE, 200 if _room_of(request) else 404, {"Cache-Control": "no-store"})


async def _talk(socket: WebSocket) -> None:
    """The phone gets her whole screen after each of her messages, and whenever the room moves on."""
    await socket.accept()
    room = _room_of(socket)
    if room is None or len(room.watchers) >= CONNECTIONS:
        with suppress(WebSocketDisconnect):
            await socket.send_json({"phase": "crowded" if room else "missing"})
            await socket.close()
        return
    phone, loop = Phone(room), asyncio.get_running_loop()
    is_stale, refusal = asyncio.Event(), dict[str, Any]()

    async def keep_current() -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # She has gone, which the loop below will see.
            while await is_stale.wait():
                is_stale.clear()
                news = refusal.copy()
                refusal.clear()
                # The room's lock may be held for a while, and the other tabs must not wait for it.
                await socket.send_json(await run_in_threadpool(phone.screen) | news)

    room.watchers.add(wake := partial(loop.call_soon_threadsafe, is_stale.set))
    sender = None
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            refusal.update(await run_in_threadpool(phone.handle, message.get("text") or ""))
            sender = sender or asyncio.create_task(keep_current())  # Until now, she could be anyone.
            is_stale.set()
    finally:
        room.watchers.discard(wake)
        if sender:
            sender.cancel()
