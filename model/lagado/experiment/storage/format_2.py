"""Folders that Lagado 0.2 began. They keep its measures, however they grow."""

from typing import Any

from lagado.experiment.storage import format_1

MEASURES = (
    *format_1.MEASURES,
    "veritistic_value",
    "veritistic_value_change",
    "majority",
    "settled_at",
    "homophily",
    "agent_count",
    "link_count",
    "truth",
)


def migrated(record: dict[str, Any]) -> dict[str, Any]:
    return record | {
        "standard_measures": list(format_1.MEASURES if record["first_format"] == 1 else MEASURES)
    }
