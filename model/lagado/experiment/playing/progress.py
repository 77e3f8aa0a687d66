"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

Report = Callable[[int, int], None]  # takes the trials that are done, and their total
Progress = bool | Report


@contextmanager
def reporting(progress: Progress) -> Iterator[Report]:
    """On a terminal a bar; in a log, such as a cluster's, a line for each tenth of a long run."""
    if callable(progress):
        yield progress
        return
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    columns = (BarColumn(), "{task.completed:,} of {task.total:,} trials", TimeRemainingColumn())
    with Bar(*columns, console=console, transient=True, disable=not (progress and live)) as bar:
        number = bar.add_task("", total=0)
        (task,) = bar.tasks

        def report(done: int, total: int) -> None:
            new_tenth = 10 * done // total > 10 * task.completed // total
            bar.update(number, completed=done, total=total)
            if progress and not live and new_tenth and (task.elapsed or 0) > 5:
                print(f"{done:,} of {total:,} trials", file=sys.stderr)

        yield report
