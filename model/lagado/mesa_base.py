"""A Mesa model of fixed length, on which `batch_run` gives the same rows in Mesa 3.3 and 3.5."""

import copy
import inspect
import itertools
import numbers
import weakref
from typing import Any, NoReturn, Self

import mesa
import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario import limits
from lagado.seeds import fresh_seed

_DEFAULT_MAX_STEPS = inspect.signature(mesa.batch_run).parameters["max_steps"].default
_FIXED = "`{0}` is fixed when the model is made. Make a new one, with {0}=…."
_CHANCE_IS_FIXED = "the seed fixes all of a model's chance as it is made. Make a new one, with rng=…."


class _IdCounters(weakref.WeakKeyDictionary[mesa.Model, Any]):
    def __getitem__(self, model: mesa.Model) -> Any:
        if isinstance(model, FiniteModel):  # It keeps count itself, so that a copy of it carries on.
            model._last_id += 1
            return iter([model._last_id])
        return self.setdefault(model, itertools.count(1))


if hasattr(mesa.Agent, "_ids"):
    # Mesa 3.3 keys this on the model itself, and so never frees one.
    mesa.Agent._ids = _IdCounters(mesa.Agent._ids)


def _seed_from(rng: Any) -> Any:
    """Turn Mesa's `rng` argument into a seed. A number is the seed itself, and None stays None."""
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(limits.SEED))
    return rng


def refusing(problem: str, read: Any = None) -> Any:
    """A property that answers an assignment with this message."""

    def refuse(model: Any, value: Any) -> None:
        raise InputError(problem)

    return property(read, refuse)


class _Generator:
    """One of Mesa's two. With no `__get__`, it is read from the instance."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, model: Any, value: Any) -> None:
        if "_length" in vars(model):
            raise InputError(_CHANCE_IS_FIXED)
        vars(model)[self._name] = value


class _Collecting:
    """Takes the place of a collector's `collect`, so that collecting a step again replaces its rows."""

    def __init__(self, collector: Any, model: "FiniteModel") -> None:
        self._collector, self._step = collector, -1
        self.overdue: FiniteModel | None = model  # if its latest step has yet to be collected as it now is

    def __call__(self, model: Any) -> None:
        collector, step, clock = self._collector, model._latest_step, vars(model)
        if step == self._step:
            for column in (*collector.model_vars.values(), getattr(collector, "_collection_steps", [])):
                del column[-1:]
        self._step, self.overdue = step, None
        # Mesa labels the rows by its clock, which moves on before a subclass's `step` begins.
        now = {name: clock[name] for name in ("_steps", "_time") if name in clock}
        clock.update({name: type(time)(step) for name, time in now.items()})
        try:
            type(collector).collect(collector, model)
        finally:
            clock.update(now)

    def catch_up(self) -> None:
        if self.overdue is not None:
            self(self.overdue)


class FiniteModel(mesa.Model):
    """Stops itself after `length` steps. `seed` and `trial` together fix all of its chance.

    A subclass makes `datacollector`, and calls `collect` at the end of `__init__` and of `step`.
    """

    step: Any
    rng: Any = _Generator()
    random: Any = _Generator()
    _steps = _collected_at = _last_id = 0

    length = refusing(_FIXED.format("steps"), lambda model: model._length)
    seed = refusing(_FIXED.format("seed"), lambda model: model._given_seed)
    trial = refusing(_FIXED.format("trial"), lambda model: model._trial)

    def __init__(
        self, length: int, rng: Any, seed: int | None, trial: int | None, usual_trial: int = 0
    ) -> None:
        """`rng` goes before `seed`. With neither, a seed is drawn."""
        self._batch_limit, iteration = _calling_batch()
        if rng is not None or seed is None:
            seed, iteration = fresh_seed() if rng is None else _seed_from(rng), 0
        if iteration and trial is not None:
            raise InputError("iterations would only repeat each trial. Give either iterations or trial.")
        trial = usual_trial + iteration if trial is None else trial
        for name, value in (("seed", seed), ("trial", trial)):
            if not (isinstance(value, numbers.Integral) and 0 <= int(value) <= limits.SEED):
                raise InputError(f"{name}: must be a whole number from 0 to 2⁶³ − 1, but is {quoted(value)}.")
        super().__init__(rng=np.random.default_rng([seed, trial]))
        self._scenario = None  # Otherwise Reset, in Mesa 3.5's SolaraViz, passes an empty one as a key.
        self._length, self._given_seed, self._trial = length, int(seed), int(trial)
        self._mesa_step = self.step
        self.step = self._step_once if self._batch_limit is None else self._step_for_batch

    @property
    def datacollector(self) -> Any:
        self._collector.collect.catch_up()
        return self._collector

    @datacollector.setter
    def datacollector(self, collector: Any) -> None:
        collector.collect = _Collecting(collector, self)
        self._collector = collector

    @property
    def _latest_step(self) -> int:
        """The last that has begun."""
        return self._steps

    @property
    def steps(self) -> int:
        """How many are done. Mesa counts them, by assigning to this."""
        return self._steps

    @steps.setter
    def steps(self, done: int) -> None:
        if done not in (self._steps, self._steps + 1):
            raise InputError(_FIXED.format("steps"))
        if done > self._steps:
            self._require_steps_left()  # Mesa 3.5's `run_for` goes round `step`.
            self._collector.collect.catch_up()
        self._steps = done

    def reset_rng(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(_CHANCE_IS_FIXED)

    reset_randomizer = reset_rng

    def __copy__(self) -> Self:
        """A shallow copy would share its agents, and its `step`, with the original."""
        return copy.deepcopy(self)

    def _require_steps_left(self) -> None:
        if self.steps >= self.length:
            raise InputError(f"all {self.length:,} steps are done. For a longer run, raise `steps`.")

    def collect(self) -> None:
        self._collector.collect(self)
        self._collected_at = self._steps
        if self._steps == self.length and self._batch_limit is None:
            self.running = False

    def _step_once(self) -> None:
        self._require_steps_left()  # before Mesa 3.5 moves its clock
        done = self._steps
        try:
            self._mesa_step()
        except BaseException:
            self._steps = max(done, self._collected_at)  # An interrupted step is not one that is done.
            raise
        if self._latest_step == done:  # Nor is one that a subclass left out.
            self._steps = done
            if self.running:
                raise InputError(
                    f"{type(self).__name__}.step must call super().step(), or set running = False."
                )

    def _step_for_batch(self) -> None:
        """Run to the end, so that neither the default `max_steps` nor the choice of rows loses it."""
        while self.running and self.steps < self.length:
            if self.steps == self._batch_limit != _DEFAULT_MAX_STEPS:
                break
            self._step_once()
        self.running = False
        # Each row gets the seed and the trial that were really played.
        for name, value in (("seed", self.seed), ("trial", self.trial)):
            self.datacollector.model_vars[name] = [value] * (self.steps + 1)
        if hasattr(self.datacollector, "_collection_steps"):
            self.datacollector._collection_steps = _KeepsLast(self.datacollector._collection_steps)
        else:
            self._steps += 1  # Mesa 3.3 takes this for the number of rows, and step 0 is one of them.


class _KeepsLast(list[float]):
    """The collected steps, from which Mesa 3.5 slices every so many."""

    def __getitem__(self, index: Any) -> Any:
        picked = super().__getitem__(index)
        return [*picked, self[-1]] if isinstance(index, slice) and self[-1] not in picked else picked


def _calling_batch() -> tuple[int | None, int]:
    """The `max_steps` and iteration of the `batch_run` that is making this model. Mesa has no way to ask."""
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_name == "_model_run_func" and frame.f_globals["__name__"] == "mesa.batchrunner":
            found = frame.f_locals
            if "model" in found:
                break
            _refuse_lost_seeds(found["kwargs"], frame.f_back.f_locals)  # type: ignore[union-attr]
            return found["max_steps"], found["iteration"]
        frame = frame.f_back
    return None, 0


def _refuse_lost_seeds(keywords: dict[str, Any], batch: dict[str, Any]) -> None:
    """`batch` has the variables of `batch_run`, which its workers cannot see."""
    rng, seed = keywords.get("rng"), keywords.get("seed")
    if rng is not None and seed is not None and rng != seed:
        raise InputError("batch_run: rng would take the place of every seed. Give either rng or seed.")
    name = batch.get("rng_kwarg_name")  # Mesa 3.5 overwrites it. It is "seed" if the class has that argument.
    if name and batch["parameters"].get(name) is not None:
        other_way = 'Call it "seed" there, or pass' if name == "rng" else "Pass"
        raise InputError(f'batch_run drops "{name}" from its parameters. {other_way} rng=[…].')
