"""Bayesian agents who inquire, tell each other what they believe, learn whom to trust, and polarize."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Each name is imported on first use: Mesa, numba and pandas take seconds that `lagado --help` must not.
_HOMES = {
    "InputError": "errors",
    "RunError": "errors",
    "run": "experiment.runner",
    "load": "experiment.results",
    "Results": "experiment.results",
    "Society": "society",
    "Inquirer": "society",
    "TruthfulSpeaker": "society",
    "MisleadingSpeaker": "society",
    "RandomSpeaker": "society",
    "P": "rules.state",
    "NOT_P": "rules.state",
    "SILENT": "rules.state",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from lagado.errors import InputError as InputError
    from lagado.errors import RunError as RunError
    from lagado.experiment.results import Results as Results
    from lagado.experiment.results import load as load
    from lagado.experiment.runner import run as run
    from lagado.rules.state import NOT_P as NOT_P
    from lagado.rules.state import SILENT as SILENT
    from lagado.rules.state import P as P
    from lagado.society import Inquirer as Inquirer
    from lagado.society import MisleadingSpeaker as MisleadingSpeaker
    from lagado.society import RandomSpeaker as RandomSpeaker
    from lagado.society import Society as Society
    from lagado.society import TruthfulSpeaker as TruthfulSpeaker


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lagado' has no attribute {name!r}")
    return getattr(import_module(f"lagado.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
