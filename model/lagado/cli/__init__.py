"""The `lagado` command. Each subcommand has a file, and imports what is heavy only when it runs."""

import gc
import io
import sys
from typing import Annotated

import typer

from lagado import __version__
from lagado.cli import convert, dashboard, reproduce, results, run
from lagado.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_COMMANDS = dashboard.dashboard, run.run, results.plot, results.compare, reproduce.reproduce, convert.convert
for _command in _COMMANDS:
    app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lagado {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Bayesian agents who inquire, tell each other what they believe, learn whom to trust, and polarize."""


def main() -> None:
    gc.set_threshold(50_000)  # Importing and compiling make millions of objects that stay.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot take every name or sign.
    try:
        app(prog_name="lagado")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Otherwise Python looks through them all once more as it ends.
