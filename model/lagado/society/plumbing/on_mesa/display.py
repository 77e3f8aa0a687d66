"""A society in a few lines, as a notebook or a prompt shows it."""

from typing import Any

from lagado.scenario.notes import counted

_SHOWN = ("polarization", "mean_credence", "veritistic_value", "brier")


def described(society: Any) -> str:
    size = f"{counted(len(society.names), 'agent')} and {counted(len(society.trust), 'link')}"
    when = f"step {society.steps:,} of {society.length:,} (seed {society.seed}, trial {society.trial})"
    measures = ", ".join(f"{name} {value:.3f}" for name, value in society.measures.items() if name in _SHOWN)
    return f"{type(society).__name__} of {size}, at {when}\np is {str(society.truth).lower()}; {measures}"
