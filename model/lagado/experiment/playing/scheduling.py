"""Cut the trials into short tasks, keep the workers fed, and hand back what they give, in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from lagado.experiment.playing.jobs import Job, play, recorded_bytes
from lagado.experiment.playing.own_measures import OwnMeasures
from lagado.experiment.playing.pools import Pool
from lagado.experiment.tables import Piece
from lagado.scenario.sweep import Experiment

TASKS_A_WORKER = 3
_TASK_BYTES = 16 * 2**20  # Each task of a saved run waits for the disk.


def play_all(
    experiment: Experiment, measures: OwnMeasures, standard: list[str], wanted: Sequence[range], pool: Pool
) -> Iterator[tuple[int, range, Piece]]:
    """Yield each cell's wanted trials in pieces. How they are cut has no effect on what they give."""
    waiting: deque[tuple[Job, range, int, Any]] = deque()
    unsent, workers = sum(map(len, wanted)), pool.size()
    # The latest task's pace, for each mix of classes, foretells the next one's. An unknown pace starts slow.
    work_a_second: dict[frozenset[str], float] = {}

    def collect() -> tuple[int, range, Piece]:
        job, trials, work, future = waiting.popleft()
        piece, seconds = future.result()
        work_a_second[frozenset(job.trials.own_classes)] = len(trials) * work / max(seconds, 1e-6)
        return job.cell, trials, piece

    for cell, remaining in enumerate(wanted):
        if not remaining:
            continue
        scenario = experiment.cells[cell].scenario
        job = Job(cell, scenario, experiment.record, measures, standard)
        work = (job.trials.memory + 20_000) * (scenario.steps + 10)
        fitting = _TASK_BYTES // recorded_bytes(scenario, experiment.record)
        first_guess = 0 if job.trials.in_python or measures or "network" in experiment.record else 2e10
        while remaining:
            pace = work_a_second.get(frozenset(job.trials.own_classes), first_guess)
            full = int(pace * pool.task_seconds / work)
            # Tasks shrink towards the end, so that the workers finish together.
            fair_share = max(unsent // (2 * workers - 1), full // 50)
            count = max(1, min(full, fitting, fair_share))
            trials, remaining = remaining[:count], remaining[count:]
            unsent -= len(trials)
            waiting.append((job, trials, work, pool.submit(play, job, trials)))
            while len(waiting) >= TASKS_A_WORKER * workers:
                yield collect()
                workers = pool.size()
    while waiting:
        yield collect()
