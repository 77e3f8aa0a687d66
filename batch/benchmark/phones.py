"""A lecture hall plays a game: how soon each round reaches the phones, and whether an answer is lost.

The teacher is headless Chromium. Each phone loads the page, and then sends what its script would.
"""

import asyncio
import json
import secrets
import shutil
import time
from contextlib import AsyncExitStack
from typing import Any
from urllib.request import urlopen

import numpy as np
import pandas as pd
from playwright.async_api import Page, async_playwright
from serving import chromium, server
from websockets.asyncio.client import ClientConnection, connect

_PATIENCE = 600  # seconds for the whole game


async def _press(teacher: Page, name: str) -> float:
    """Return the moment of the click."""
    button = teacher.get_by_role("button", name=name, exact=True)
    return await button.evaluate("(button) => (button.click(), Date.now())") / 1000


async def _play(socket: ClientConnection, player: int, rounds: int) -> tuple[list[float], list[float]]:
    """She answers the moment that she sees a round. Return when each screen came, and what she sent."""
    token, arrivals, sent = secrets.token_hex(16), [], []
    await socket.send(json.dumps({"token": token, "do": "join", "name": f"Player {player}"}))
    while "result" not in (screen := json.loads(await socket.recv())):
        if screen.get("round", 0) > len(sent):
            arrivals.append(time.time())
            sent.append((player * rounds + screen["round"]) / 10_000)
            answer = {"turn": screen["turn"], "credence": sent[-1], "statement": player % 3 - 1}
            await socket.send(json.dumps({"token": token, "do": "answer", **answer}))
    return [*arrivals, time.time()], sent


async def _teach(teacher: Page, phones: int, rounds: int) -> list[float]:
    await teacher.get_by_text(f"{phones} joined").wait_for()
    clicks = [await _press(teacher, "Start")]
    for at in range(1, rounds + 1):
        await teacher.get_by_text(f"Round {at} of").wait_for()
        await teacher.get_by_text(f"{phones} of {phones}").wait_for()
        clicks.append(await _press(teacher, "Next round" if at < rounds else "Reveal the jar"))
    return clicks


async def _game(teacher: Page, phones: int, rounds: int) -> None:
    await _press(teacher, "Class")
    await teacher.get_by_label("Rounds").select_option(label=str(rounds))
    await _press(teacher, "Open the room")
    link: Any = await teacher.locator(".invitation a").get_attribute("href")
    page_bytes = max(len(urlopen(link).read()) for _ in range(phones))
    async with AsyncExitStack() as stack:
        sockets = [
            await stack.enter_async_context(connect(f"ws{link[4:]}", proxy=None)) for _ in range(phones)
        ]
        clicks, *played = await asyncio.gather(
            _teach(teacher, phones, rounds), *(_play(socket, at, rounds) for at, socket in enumerate(sockets))
        )
    async with teacher.expect_download() as download:
        await _press(teacher, "Download answers.csv")
    answers = pd.read_csv(await (await download.value).path()).query("player == 'student' and answered")
    lost = {credence for _, sent in played for credence in sent} - set(answers.credence.round(4))

    waits = np.quantile(np.array([arrivals for arrivals, _ in played]) - clicks, 0.95, axis=0)
    print(f"{phones} phones, a page of {page_bytes / 1000:.0f} KB. From the teacher's click to 95% of them:")
    print(f"Round 1: {waits[0]:.2f} s")
    print(f"Later rounds: median {np.median(waits[1:-1]):.2f} s, slowest {waits[1:-1].max():.2f} s")
    print(f"The results: {waits[-1]:.2f} s")
    print(f"Answers lost: {len(lost)} of {phones * rounds:,}")


async def _in_chromium(url: str, quick: bool) -> None:
    async with async_playwright() as playwright:
        teacher = await (await chromium(playwright)).new_page(viewport={"width": 1280, "height": 720})
        teacher.set_default_timeout(1000 * _PATIENCE)
        await teacher.goto(url)
        await asyncio.wait_for(_game(teacher, *((3, 2) if quick else (200, 8))), _PATIENCE)


def main(quick: bool = False) -> None:
    if not shutil.which("chromium"):
        print("Skipped: there is no chromium on the PATH.")
        return
    with server() as url:
        asyncio.run(_in_chromium(url, quick))


if __name__ == "__main__":
    main()
