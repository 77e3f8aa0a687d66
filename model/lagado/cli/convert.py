"""`lagado convert`: write a file of Laputa's, or a network file, as a scenario file."""

from pathlib import Path
from typing import Annotated

import typer

from lagado.errors import InputError, located


def convert(
    file: Annotated[Path, typer.Argument(help="Laputa's .soc or .batch, a network file, or a scenario.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The TOML file to write. Without it, print the TOML.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the TOML file if it exists.")] = False,
) -> None:
    """Write a file of Laputa's, or a network file, as a scenario in TOML that needs no other file."""
    from lagado.scenario import load_scenario, to_toml

    scenario = load_scenario(file)
    text = to_toml(scenario.to_keys() | {"notes": scenario.notes})
    if out is None:
        typer.echo(text.encode(), nl=False)  # TOML is UTF-8, whatever the terminal
        return
    with located(out):
        try:
            if out.is_file() and out.samefile(file):
                raise InputError("it is the file to convert. Choose another name.")
            if out.is_file() and not force and out.read_bytes() != text.encode():
                raise InputError("it exists. Choose another name, or add --force to replace it.")
            out.parent.mkdir(parents=True, exist_ok=True)
            out.write_bytes(text.encode())
        except OSError as error:
            raise InputError(f"cannot write it: {error.strerror}.") from None
    typer.echo("\n".join([*scenario.notes, f"Wrote {out}."]))
