"""The `group` column of a network's agents."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from lagado.scenario.networks.roster import Roster
from lagado.scenario.notes import listed


def in_groups(roster: Roster, groups: Collection[object]) -> Roster:
    """Keep only the `group` labels that name a group: many files use that word for their own clusters."""
    columns = dict(roster.agent_columns)
    column = columns.pop("group", None)
    if column is None or not (unknown := [label for label in column.values if label not in groups]):
        return roster
    known = [code for code, label in enumerate(column.values) if label in groups]
    if known:
        columns["group"] = column.take(np.where(np.isin(column.codes, known), range(len(column.codes)), -1))
    remark = f"ignored the group of agents in {listed(unknown)}, which no [[group]] names"
    return replace(roster, agent_columns=columns).remarking(remark)
