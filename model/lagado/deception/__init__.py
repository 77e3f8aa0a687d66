"""Martins' (2005) reader, who weighs two theories by articles that may be deceptions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lagado.deception.credence import limit, posterior, support_chance
from lagado.deception.joint import JointPosterior, joint_posterior
from lagado.deception.outcomes import ArticlesNeeded, Spread, articles_needed, spread
from lagado.deception.priors import mean_sd

if TYPE_CHECKING:
    from lagado.deception.readership import Reader, Readership

__all__ = [
    "ArticlesNeeded",
    "JointPosterior",
    "Reader",
    "Readership",
    "Spread",
    "articles_needed",
    "joint_posterior",
    "limit",
    "mean_sd",
    "posterior",
    "spread",
    "support_chance",
]


def __getattr__(name: str) -> Any:
    # Mesa takes a second to import, and the maths does not need it.
    if name in ("Reader", "Readership"):
        return getattr(import_module("lagado.deception.readership"), name)
    raise AttributeError(f"module 'lagado.deception' has no attribute {name!r}")
