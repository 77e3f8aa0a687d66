"""The compiled trial loop: the same rules as the Mesa agents call, with no Python in between."""

from lagado.experiment.loop.trials import Outcomes, run_trials

__all__ = ["Outcomes", "run_trials"]
