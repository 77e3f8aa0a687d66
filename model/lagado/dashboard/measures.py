"""The measures that the page offers."""

from typing import NamedTuple


class Measure(NamedTuple):
    label: str
    most: float | None = 1  # None for a count
    better: int = 0  # 1 if more is nearer the truth, and -1 if less is


MEASURES = {
    "polarization": Measure("Polarization", 0.5),
    "mean_credence": Measure("Mean credence"),
    "brier": Measure("Error (Brier)", better=-1),
    "veritistic_value": Measure("Credence in the truth", better=1),
    "ideal_value": Measure("Ideal observer's credence in the truth", better=1),
    "majority": Measure("Majority is right", better=1),
    "believers": Measure("Share who lean to p"),
    "extremity": Measure("Extremity"),
    "trust_in_allies": Measure("Trust in allies"),
    "trust_in_opponents": Measure("Trust in opponents"),
    "homophily": Measure("Links within a camp"),
    "alignment": Measure("Same camps as before"),
    "link_count": Measure("Links", None),
    "messages": Measure("Messages", None),
    "settled_at": Measure("Last change of side", None),
}
