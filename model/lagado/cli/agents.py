"""The --agents option."""

import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from lagado.errors import InputError

AgentFiles = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE.py", help="Run this Python file first, for the agent classes in it."),
]


def run_agent_files(paths: list[Path]) -> None:
    for path in paths:
        if not path.is_file():
            raise InputError(
                f"--agents: there is no file {path}. For their number, use `lagado run --set agents=N`."
            )
        sys.path.insert(0, str(path.absolute().parent))  # as for a script
        runpy.run_path(str(path))
