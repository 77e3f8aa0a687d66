"""A society's agents and links as DataFrames."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lagado.rules.state import Array

if TYPE_CHECKING:
    from lagado.society.model import Society


def agent_table(society: Society) -> pd.DataFrame:
    agents, count = society.state.agents, len(society.names)
    groups = society.settings.group_names
    return pd.DataFrame(
        {
            "name": list(society.names),
            **({"group": [groups[group] for group in agents["group"]]} if groups else {}),
            "credence": society.credences,
            "log_odds": society.log_odds,
            "starting_belief": agents["starting_belief"],
            "inquiry_chance": society.state.chances[:count],
            "inquiry_accuracy": society.state.thresholds[:count],
            "trust": society.trust_in(np.arange(count)),
            **_track_record(society.state.sources[:count]),
        }
    )


def link_table(society: Society) -> pd.DataFrame:
    count = len(society.names)
    links = society.state.sources[count:]
    # A speaker's class may have put the threshold on the other side of 0.5.
    drawn, reach = society.state.thresholds[count:], society.state.reaches[count : count + len(links)]
    threshold = np.where(np.sign(reach) * (drawn - 0.5) < 0, 1 - drawn, drawn)
    return pd.DataFrame(
        {
            "source": society.wiring.speaker_names,
            "target": society.wiring.listener_names,
            "communication_chance": society.state.chances[count:],
            "threshold": np.where(reach == 0, 0.5, threshold),
            "trust": society.trust,
            **_track_record(links),
        }
    )


def _track_record(sources: Array) -> dict[str, Array]:
    """p is true, so the share of reports that said p is the source's real reliability."""
    reports = sources["reports"].sum(axis=1)
    return {"reports": reports, "reliability": sources["reports"][:, 1] / np.where(reports, reports, np.nan)}
