"""`lagado dashboard`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lagado.errors import located


def dashboard(
    file: Annotated[
        Path | None, typer.Argument(help="A scenario (TOML), a Laputa file or a network file to open.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="By default 8765, or the next one that is free."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="H", help="Give 0.0.0.0 to let others on your network in.")
    ] = "127.0.0.1",
    open_browser: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser.")] = True,
) -> None:
    """Watch a society in the browser, and teach with it."""
    from lagado.dashboard.server import serve

    serve({} if file is None else {"file": _checked_scenario(file)}, host, port, open_browser)


def _checked_scenario(file: Path) -> Any:
    from lagado.dashboard import caps
    from lagado.dashboard.runs import without
    from lagado.scenario import make_scenario, read_keys

    with located(file):
        scenario = make_scenario(without(read_keys(file), "record"), file.parent)
        caps.check(scenario)
    for note in scenario.notes:
        print(note)
    return scenario
