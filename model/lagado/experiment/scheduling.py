"""Cut the trials into short tasks, keep the workers fed, and hand back what they give, in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from lagado.experiment.jobs import Job, Outcomes, play
from lagado.experiment.pools import Pool
from lagado.scenario.sweep import Experiment

_TASKS_A_WORKER = 3
_TASK_BYTES = 4 * 2**20


def play_all(
    experiment: Experiment, wanted: Sequence[range], pool: Pool
) -> Iterator[tuple[int, range, Outcomes]]:
    """Yield each cell's wanted trials in pieces. How they are cut has no effect on what they give."""
    waiting: deque[tuple[int, range, Job, Any]] = deque()
    pace, unsent, workers = _Pace(), sum(map(len, wanted)), pool.size()

    def collect() -> tuple[int, range, Outcomes]:
        cell, trials, job, future = waiting.popleft()
        outcomes, seconds = future.result()
        pace.learn(job, len(trials), seconds)
        return cell, trials, outcomes

    for cell, remaining in enumerate(wanted):
        if not remaining:
            continue
        job = Job.of(experiment.cells[cell].scenario, experiment.record)
        fitting = _TASK_BYTES // job.bytes_a_trial
        while remaining:
            # Tasks shrink towards the end, so that the workers finish together.
            fair_share = max(unsent // (2 * workers), pace.trials_in(job, pool.task_seconds / 50))
            count = max(1, min(pace.trials_in(job, pool.task_seconds), fitting, fair_share))
            trials, remaining = remaining[:count], remaining[count:]
            unsent -= len(trials)
            waiting.append((cell, trials, job, pool.submit(play, job, trials)))
            while len(waiting) >= _TASKS_A_WORKER * workers:
                yield collect()
                workers = pool.size()
    while waiting:
        yield collect()


class _Pace:
    """Foresees a task's time from the latest one on the same driver, scaled by the size of its society."""

    def __init__(self) -> None:
        self._work_a_second: dict[frozenset[str], float] = {frozenset(): 2e10}

    def trials_in(self, job: Job, seconds: float) -> int:
        return int(self._work_a_second.get(frozenset(job.trials.own_classes), 0) * seconds / self._work(job))

    def learn(self, job: Job, trials: int, seconds: float) -> None:
        self._work_a_second[frozenset(job.trials.own_classes)] = trials * self._work(job) / max(seconds, 1e-6)

    @staticmethod
    def _work(job: Job) -> int:
        return (job.trials.memory + 20_000) * (job.steps + 10)
