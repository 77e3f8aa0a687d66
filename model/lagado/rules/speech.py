"""Who reports what: inquiry, thresholds and the new-evidence requirement.

A speaker's *stance* is 1 / her doubt, the lesser of C and 1 − C, and is negative if she leans to not-p.
A link's *reach* is the most doubt that its threshold lets through, and is negative if it misleads. So it
says p if stance × reach ≥ 1, and not-p if that is ≤ −1. A reach of 0 marks a source that tosses a coin
instead: a random link, or an inquiry, whose coin is weighted by its accuracy.
"""

import numpy as np

from lagado.rules.compiling import inlined, rule
from lagado.rules.credence import CERTAIN
from lagado.rules.lanes import Lanes, at_least, equal, spread
from lagado.rules.luck import SPAN
from lagado.rules.state import FROM_COMMUNICATION, FROM_INQUIRY, OWN_SIDE, Array, Int


@inlined
def reach_of(threshold: float, side: int) -> float:
    doubt = min(threshold, 1 - threshold)
    # Equality counts as typed, whatever floating point makes of 1 − 0.7.
    doubt += min(1e-13 * doubt + 2.3e-16, 1e-3 * doubt)
    own_side = int(threshold > 0.5) - int(threshold < 0.5)
    # An agent at exactly 0.5 has a stance of 0, so she is silent even on a link that reaches her.
    return (own_side if side == OWN_SIDE else side) * max(doubt, 2 / CERTAIN)


@inlined
def statements(stances: Lanes, reaches: Lanes, heads: Int) -> tuple[int, int]:
    """The lanes, as bits, that say p and those that say not-p."""
    conviction, tosses = stances * reaches, equal(reaches, spread(0.0))
    return at_least(conviction, spread(1.0)) | tosses & heads, at_least(
        spread(-1.0), conviction
    ) | tosses & ~heads


@rule
def reports_of(stance: float, reaches: Array, heads: Array, numbers: Array, step: int, out: Array) -> None:
    """What one agent's inquiry or links would report in this step: P, NOT_P or SILENT."""
    for i, number in enumerate(numbers):
        says_p, says_not = statements(
            spread(stance), spread(reaches[number]), np.int64(heads[number]) >> (step - 1) % SPAN
        )
        out[i] = (says_p & 1) - (says_not & 1)


@rule
def count_reports(sources: Array, heard: Array) -> None:
    for number in range(len(sources)):
        sources[number].reports[int(heard[number] > 0)] += heard[number] != 0


@rule
def require_evidence(agents: Array, sources: Array, step: int, uses: Array) -> None:
    """Close, for this step, each link whose speaker has had no new evidence since it last spoke."""
    for number in range(len(agents), len(sources)):
        link = sources[number]
        speaker = agents[link.speaker]
        stale = (speaker.new_evidence != 0) & (speaker.last_evidence < link.last_spoke)
        uses[number] &= ~(int(stale) << (step - 1) % SPAN)


@rule
def note_evidence(agents: Array, sources: Array, reporters: Array, step: int) -> None:
    for number in reporters:
        source = sources[number]
        listener = agents[source.listener]
        source.last_spoke = step
        if listener.new_evidence & (FROM_INQUIRY if number < len(agents) else FROM_COMMUNICATION):
            listener.last_evidence = step
