"""The dashboard in headless Chromium: first picture, frames a second, and a class stepping at once.

It needs the `test` extra and a `chromium` on the PATH. The server is its own, on 127.0.0.1.
"""

import asyncio
import shutil
import statistics
import time
from typing import Any

from playwright.async_api import Browser, Page, async_playwright
from serving import chromium, server

from lagado.dashboard.permalinks import packed

_SOCIETIES = {
    "50 agents, 1,200 links": {"network": "random(0.49)", "steps": 200},
    "500 agents, 12,500 links": {"agents": 500, "network": "random(0.05)", "steps": 60},
    "500 agents, about 125,000 links": {"agents": 500},
}
_IDLE = ".lagado[aria-busy=false] figure svg"

# Click a button, wait for the clock to read `last`, and count the different steps that were painted.
_CLICK_AND_WAIT = """async ([name, last]) => {
  const clock = document.querySelector(".clock b"), seen = new Set([clock.textContent]);
  const start = performance.now();
  [...document.querySelectorAll("button")].find((button) => button.textContent === name).click();
  while (!seen.has("Step " + last)) {
    if (performance.now() - start > 60000) throw new Error("no answer in a minute");
    await new Promise(requestAnimationFrame);
    seen.add(clock.textContent);
  }
  return [seen.size - 1, (performance.now() - start) / 1000];
}"""


async def _visit(browser: Browser, url: str, errors: list[str]) -> tuple[Page, float]:
    """A new visitor, with nothing cached, and the seconds until her first picture."""
    page = await browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(120_000)
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    start = time.perf_counter()
    await page.goto(url, wait_until="commit")
    await page.wait_for_function("(idle) => document.querySelector(idle)", arg=_IDLE)
    return page, time.perf_counter() - start


async def _frame_rate(page: Page) -> float:
    await page.get_by_label("Speed").select_option("0")
    last = await page.get_by_label("Time").get_attribute("max")
    frames, seconds = await page.evaluate(_CLICK_AND_WAIT, ["Play", last])
    return frames / seconds


async def _step_along(page: Page, steps: int) -> list[float]:
    """A click each second, at the same moments as everyone else."""
    waits = []
    for step in range(1, steps + 1):
        await asyncio.sleep(1 - time.time() % 1)
        waits.append((await page.evaluate(_CLICK_AND_WAIT, ["Step", step]))[1])
    return waits


async def _measure(browser: Browser, url: str, quick: bool) -> None:
    errors: list[str] = []
    firsts = []
    for _ in range(1 if quick else 5):
        page, seconds = await _visit(browser, url, errors)
        firsts.append(seconds)
        await page.close()
    print(f"First picture: median {statistics.median(firsts):.2f} s, slowest {max(firsts):.2f} s")

    societies: dict[str, Any] = {"50 agents": {"steps": 5}} if quick else _SOCIETIES
    for name, keys in societies.items():
        page, _ = await _visit(
            browser, f"{url}#{packed({'view': 'society', 'keys': keys | {'seed': 1}})}", errors
        )
        print(f"{name}: {await _frame_rate(page):.0f} frames a second")
        await page.close()

    count, steps = (2, 1) if quick else (30, 10)
    pages = [(await _visit(browser, url, errors))[0] for _ in range(count)]
    waits = sorted(
        wait for each in await asyncio.gather(*(_step_along(page, steps) for page in pages)) for wait in each
    )
    median, late, worst = (1000 * waits[round(share * (len(waits) - 1))] for share in (0.5, 0.95, 1))
    print(
        f"{count} browsers stepping at once: median {median:.0f} ms from click to picture, "
        f"95% within {late:.0f} ms, slowest {worst:.0f} ms"
    )
    print(f"Errors: {len(errors)}", *errors[:5], sep="\n")


async def _in_chromium(url: str, quick: bool) -> None:
    async with async_playwright() as playwright:
        await _measure(await chromium(playwright), url, quick)


def main(quick: bool = False) -> None:
    if not shutil.which("chromium"):
        print("Skipped: there is no chromium on the PATH.")
        return
    with server() as url:
        asyncio.run(_in_chromium(url, quick))


if __name__ == "__main__":
    main()
