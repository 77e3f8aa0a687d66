"""What is measured of a society, overall and for each group."""

from lagado.rules import measures

MEASURES = (
    *measures.MEASURES,
    "veritistic_value",
    "veritistic_value_change",
    "majority",
    "settled_at",
    "homophily",
    "agent_count",
    "link_count",
    "truth",
)


def measure_columns(groups: list[str]) -> list[str]:
    """Everyone's measures, then each group's, which are such as `brier[liars]`."""
    return [*MEASURES, *(f"{name}[{group}]" for group in groups for name in MEASURES)]
