"""A dashboard of the benchmark's own on 127.0.0.1, and a browser that can reach nothing else."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.request import urlopen

from playwright.async_api import Browser, Playwright


@contextmanager
def server() -> Iterator[str]:
    command = [sys.executable, "-m", "lagado", "dashboard", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            (url,) = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            while "Lagado-Status" in urlopen(url).headers:  # It is still starting.
                time.sleep(0.2)
            yield url
        finally:
            server.terminate()


async def chromium(playwright: Playwright) -> Browser:
    return await playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    )
