"""Bayesian agents who inquire, tell each other what they believe, learn whom to trust, and polarize."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lagado import loaded_source  # noqa: F401  It must see the files before they are imported.

__version__ = "0.3.0"

# Each name is imported on first use: Mesa, numba and pandas take seconds that `lagado --help` must not.
_HOMES = {
    "InputError": "errors",
    "RunError": "errors",
    "run": "experiment.runner",
    "respond": "experiment.responding.responses",
    "load": "experiment.results",
    "Results": "experiment.results",
    "Society": "society.model",
    "Link": "society.plumbing.agents.link",
    "Parameter": "society.plumbing.agents.attributes",
    "LinkParameter": "society.plumbing.agents.link_parameters",
    "Inquirer": "society.inquirer",
    "TruthfulSpeaker": "society.inquirer",
    "MisleadingSpeaker": "society.inquirer",
    "RandomSpeaker": "society.inquirer",
    "OnceOnlyListener": "society.ready_made",
    "EvidenceSharer": "society.ready_made",
    "SelectiveSharer": "society.ready_made",
    "MisleadingSharer": "society.ready_made",
    "Averager": "society.ready_made",
    "P": "engine.state",
    "NOT_P": "engine.state",
    "SILENT": "engine.state",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from lagado.engine.state import NOT_P as NOT_P
    from lagado.engine.state import SILENT as SILENT
    from lagado.engine.state import P as P
    from lagado.errors import InputError as InputError
    from lagado.errors import RunError as RunError
    from lagado.experiment.responding.responses import respond as respond
    from lagado.experiment.results import Results as Results
    from lagado.experiment.results import load as load
    from lagado.experiment.runner import run as run
    from lagado.society.inquirer import Inquirer as Inquirer
    from lagado.society.inquirer import MisleadingSpeaker as MisleadingSpeaker
    from lagado.society.inquirer import RandomSpeaker as RandomSpeaker
    from lagado.society.inquirer import TruthfulSpeaker as TruthfulSpeaker
    from lagado.society.model import Society as Society
    from lagado.society.plumbing.agents.attributes import Parameter as Parameter
    from lagado.society.plumbing.agents.link import Link as Link
    from lagado.society.plumbing.agents.link_parameters import LinkParameter as LinkParameter
    from lagado.society.ready_made import Averager as Averager
    from lagado.society.ready_made import EvidenceSharer as EvidenceSharer
    from lagado.society.ready_made import MisleadingSharer as MisleadingSharer
    from lagado.society.ready_made import OnceOnlyListener as OnceOnlyListener
    from lagado.society.ready_made import SelectiveSharer as SelectiveSharer


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lagado' has no attribute {name!r}")
    # Kept, since an agent's method may read `lagado.P` millions of times.
    return globals().setdefault(name, getattr(import_module(f"lagado.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
