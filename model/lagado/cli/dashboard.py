"""`lagado dashboard`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lagado.cli.agents import AgentFiles, run_agent_files
from lagado.errors import InputError, located


def dashboard(
    file: Annotated[
        Path | None, typer.Argument(help="A scenario (TOML), a Laputa file or a network file to open.")
    ] = None,
    agents: AgentFiles = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="By default 8765, or the next one that is free."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="H", help="Give 0.0.0.0 to let others on your network in.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Its address behind a proxy, such as https://example.edu/lagado."),
    ] = None,
    open_browser: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser.")] = True,
) -> None:
    """Watch a society in the browser, and teach with it."""
    from lagado.dashboard.serving.address import checked_public_url
    from lagado.dashboard.serving.server import serve

    public_url = "" if public_url is None else checked_public_url(public_url)
    classes = _classes_in(agents) if agents else []
    scenario = None if file is None else _checked_scenario(file, classes)
    serve({"file": scenario, "agent_class": classes}, host, port, open_browser, public_url)


def _classes_in(files: list[Path]) -> list[type]:
    from lagado.scenario.classes import AGENT_CLASSES

    run_agent_files(files)
    classes = [cls for cls in AGENT_CLASSES.values() if not cls.__module__.startswith("lagado.")]
    if not classes:
        raise InputError(
            f"--agents: there is no subclass of lagado.Inquirer in {', '.join(map(str, files))}."
        )
    return classes


def _checked_scenario(file: Path, classes: list[type]) -> Any:
    from lagado.dashboard import caps
    from lagado.dashboard.keys import without
    from lagado.scenario import make_scenario, read_keys

    with located(file):
        scenario = make_scenario(without(read_keys(file), "record"), file.parent)
        caps.check(scenario, classes)
    for note in scenario.notes:
        print(note)
    return scenario
