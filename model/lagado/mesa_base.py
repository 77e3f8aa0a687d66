"""A Mesa model of fixed length, on which `batch_run` gives the same rows in Mesa 3.3 and 3.5."""

import inspect
import itertools
import numbers
import weakref
from typing import Any

import mesa
import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario import limits

_DEFAULT_MAX_STEPS = inspect.signature(mesa.batch_run).parameters["max_steps"].default


class _IdCounters(weakref.WeakKeyDictionary[mesa.Model, Any]):
    def __getitem__(self, model: mesa.Model) -> Any:
        return self.setdefault(model, itertools.count(1))


if hasattr(mesa.Agent, "_ids"):
    # Mesa 3.3 keys this on the model itself, and so never frees one.
    mesa.Agent._ids = _IdCounters(mesa.Agent._ids)


def seed_from(rng: Any) -> Any:
    """Turn Mesa's `rng` argument into a seed. A number is the seed itself, and None stays None."""
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(limits.SEED))
    return rng


class FiniteModel(mesa.Model):
    """Stops itself after `length` steps. `seed` and `trial` together fix all of its chance.

    A subclass makes `datacollector`, and calls `collect` at the end of `__init__` and of `step`.
    """

    datacollector: mesa.DataCollector
    step: Any

    def __init__(self, length: int, seed: int, trial: int) -> None:
        for name, value in (("seed", seed), ("trial", trial)):
            if not (isinstance(value, numbers.Integral) and 0 <= value <= limits.SEED):
                raise InputError(f"{name}: must be a whole number from 0 to 2⁶³ − 1, but is {quoted(value)}.")
        super().__init__(rng=np.random.default_rng([seed, trial]))
        self.length, self.seed, self.trial = length, int(seed), int(trial)
        self._mesa_step = self.step
        self._batch_limit = _limit_of_calling_batch()
        self.step = self._step_once if self._batch_limit is None else self._step_for_batch

    def collect(self) -> None:
        self.datacollector.collect(self)
        self.running = self.steps < self.length or self._batch_limit is not None

    def _step_once(self) -> None:
        if self.steps >= self.length:
            raise InputError(f"all {self.length:,} steps are done. For a longer run, raise `steps`.")
        self._mesa_step()

    def _step_for_batch(self) -> None:
        """Run to the end, so that neither the default `max_steps` nor the choice of rows loses it."""
        while self.running and self.steps < self.length:
            if self.steps == self._batch_limit != _DEFAULT_MAX_STEPS:
                break
            self._mesa_step()
        self.running = False
        # Each row gets the seed that was really used, which may have been drawn or have come from `rng`.
        self.datacollector.model_vars["seed"] = [self.seed] * (self.steps + 1)
        if hasattr(self.datacollector, "_collection_steps"):
            self.datacollector._collection_steps = _KeepsLast(self.datacollector._collection_steps)
        else:
            self.steps += 1  # Mesa 3.3 takes this for the number of rows, and step 0 is one of them.


class _KeepsLast(list[float]):
    """The collected steps, from which Mesa 3.5 slices every so many."""

    def __getitem__(self, index: Any) -> Any:
        picked = super().__getitem__(index)
        return [*picked, self[-1]] if isinstance(index, slice) and self[-1] not in picked else picked


def _limit_of_calling_batch() -> int | None:
    """The `max_steps` of the `batch_run` that is making this model. Mesa has no way to ask for it."""
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_name == "_model_run_func" and frame.f_globals["__name__"] == "mesa.batchrunner":
            return None if "model" in frame.f_locals else frame.f_locals["max_steps"]
        frame = frame.f_back
    return None
