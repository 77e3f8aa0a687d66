"""Mesa's `batch_run` makes a sweep's cells one by one, but a setting need have an effect in only some."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from lagado.errors import InputError
from lagado.scenario.checking.effects import NOBODY_UNFOLLOWS, Verdict, refuse_unless_effective

_SAME_CELL = ("trial", "rng", "seed")
_passed: list[object] = [None]  # the runs of the latest batch that passed, which need no second check


def refuse_unless_effective_in_batch(
    found: list[Verdict], keywords: Mapping[str, Any], judge: Callable[[dict[str, Any]], list[Verdict]]
) -> None:
    """`found` is for these keywords. Inside `batch_run`, `judge` gives the same for its other cells."""
    try:
        refuse_unless_effective(found)
    except InputError as error:
        runs = runs_of_calling_batch()
        if runs is None:  # A Society in the user's hands may yet be given an unfollow_below.
            refuse_unless_effective(verdict for verdict in found if verdict.fault != NOBODY_UNFOLLOWS)
            return
        if runs is _passed[0]:
            return
        cells = [{key: value for key, value in run[-1].items() if key not in _SAME_CELL} for run in runs]
        distinct = list({tuple(map(id, cell.values())): cell for cell in cells}.values())
        swept = {key for cell in distinct for key in cell if cell[key] is not cells[0][key]}
        if runs and swept <= {*keywords, "file"}:
            refuse_unless_effective(verdict for cell in distinct for verdict in judge(cell))
            _passed[0] = runs
        else:  # The other cells are in another process, or have keywords that only a subclass understands.
            warnings.warn(f"in one cell of batch_run, {error}", stacklevel=1)


def runs_of_calling_batch() -> list[Any] | None:
    """None outside `batch_run`, and empty in a worker that cannot see them. Mesa has no way to ask."""
    frame, runs = inspect.currentframe(), None
    while frame and not runs:
        if frame.f_globals.get("__name__") == "mesa.batchrunner":
            runs = frame.f_locals.get("runs_list", [])
        frame = frame.f_back
    return runs
