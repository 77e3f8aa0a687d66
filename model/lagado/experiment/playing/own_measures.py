"""A user's own measures: functions from a trial's final state to a number."""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from lagado.errors import InputError, quoted

OwnMeasures = Mapping[str, Callable[[Any], Any]]


def checked_measures(measures: object) -> OwnMeasures:
    if not (isinstance(measures, Mapping) and all(map(callable, measures.values()))):
        raise InputError(
            'measures: expected names and functions, such as {"highest": lambda s: s.credences.max()}, '
            f"but got {quoted(measures)}."
        )
    for name in measures:
        if not (isinstance(name, str) and name.strip()) or "[" in name:
            raise InputError(f'measures: {quoted(name)} cannot name a measure. Use text with no "[" in it.')
    return dict(measures)


def measured(measures: OwnMeasures, final: object, trial: int) -> list[float]:
    values = []
    for name, function in measures.items():
        try:
            value = function(final)
        except Exception as error:
            error.add_note(f"This was in the measure {quoted(name)}, in trial {trial}.")
            raise
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if value is not None and (not isinstance(value, Real) or math.isinf(value)):
            raise InputError(
                f"measures: {quoted(name)} gave {quoted(value)} in trial {trial}. It must give one finite "
                "number, or None where it is undefined."
            )
        values.append(math.nan if value is None else float(value))
    return values
