"""Folders that Lagado 0.1 began. They keep its measures, and its names as text, however they grow."""

import io
from typing import Any

import numpy as np
import pyarrow as pa

from lagado.experiment.names import LITERALS, from_literal
from lagado.experiment.tables import Piece, measure_tables, table_of

MEASURES = (
    "polarization",
    "polarization_change",
    "mean_credence",
    "mean_credence_change",
    "messages",
    "brier",
    "believers",
    "extremity",
    "trust_in_allies",
    "trust_in_opponents",
    "true_consensus",
    "false_consensus",
    "split",
)


def migrated(record: dict[str, Any]) -> dict[str, Any]:
    """Its hashes were of bytecode, which says nothing on another Python."""
    unknown = dict.fromkeys(record.get("agent_code", ()))
    return record | {
        "first_format": 1,
        "agent_code": unknown,
        "network_code": {},
        "measures": {},
        "notes": [],
    }


def drew_other_networks(keys: dict[str, Any]) -> bool:
    """Lagado 0.1 placed the links of laputa(d) by another rule."""
    return str(keys.get("network")).strip().lower().startswith("laputa")


def journal_piece(keys: dict[str, Any], cell: int, trials: range, data: bytes, every_step: bool) -> Piece:
    """A row of its journal held three arrays. Credences were NaN past a trial's number of agents."""
    stream = io.BytesIO(data)
    measures, credences, memberships = (np.load(stream) for _ in range(3))
    groups = [*(group["name"] for group in keys["group"]), "others"] if "group" in keys else []
    columns = [*MEASURES, *(f"{name}[{group}]" for group in groups for name in MEASURES)]
    present = ~np.isnan(credences)
    names = [agent["name"] for agent in keys["agent"]] if "agent" in keys else range(credences.shape[1])
    agents = {
        "agent": np.array(names, str)[present.nonzero()[1]],
        **({"group": np.array(groups)[memberships[present]]} if groups else {}),
        "credence": credences[present],
    }
    piece = measure_tables(cell, trials, measures, columns, every_step)
    return piece | {"credences": table_of(cell, trials, present.sum(axis=1), agents)}


def with_names_as_text(table: pa.Table) -> pa.Table:
    if "agent" not in table.column_names:
        return table
    names = table["agent"].cast(pa.string())
    if table.field("agent").metadata == LITERALS:
        names = pa.array([str(from_literal(text)) for text in names.to_pylist()])
    return table.set_column(table.column_names.index("agent"), "agent", names)
