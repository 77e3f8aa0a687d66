"""The measures that the page offers."""

from typing import NamedTuple


class ShownMeasure(NamedTuple):
    label: str
    most: float | None = 1  # None for a count
    better: int = 0  # 1 if more is nearer the truth, and -1 if less is


MEASURES = {
    "polarization": ShownMeasure("Polarization", 0.5),
    "mean_credence": ShownMeasure("Mean credence"),
    "brier": ShownMeasure("Error (Brier)", better=-1),
    "veritistic_value": ShownMeasure("Credence in the truth", better=1),
    "ideal_value": ShownMeasure("Ideal observer's credence in the truth", better=1),
    "majority": ShownMeasure("Majority is right", better=1),
    "believers": ShownMeasure("Share who lean to p"),
    "extremity": ShownMeasure("Extremity"),
    "trust_in_allies": ShownMeasure("Trust in allies"),
    "trust_in_opponents": ShownMeasure("Trust in opponents"),
    "homophily": ShownMeasure("Links within a camp"),
    "alignment": ShownMeasure("Same camps as before"),
    "link_count": ShownMeasure("Links", None),
    "messages": ShownMeasure("Messages", None),
    "settled_at": ShownMeasure("Last change of side", None),
}
