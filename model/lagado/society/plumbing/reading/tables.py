"""Read a society's state: as arrays, tables, a graph and measures."""

from collections.abc import Container, Hashable, Sequence

import networkx as nx
import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.blueprint import Blueprint
from lagado.engine.playing.trust import TRUST
from lagado.engine.state import ABSENT, IN_P, LOG_ODDS, ODDS, REPORT, SILENT, P, State
from lagado.scenario.classes import parameters_of
from lagado.scenario.notation.distributions import Distribution
from lagado.society.measures import MEASURES
from lagado.society.plumbing.measuring.rows import measure
from lagado.society.plumbing.reading.read_only import read_only
from lagado.society.plumbing.reading.trajectories import Trajectories
from lagado.society.plumbing.reading.wiring import Wiring


class Snapshot:
    """A society as it is now. Agents are in the order of `names`, and links in the order made."""

    trajectories: Trajectories  # only of a finished trial, and only if they were asked for

    def __init__(self, state: State, blueprint: Blueprint) -> None:
        self.state, self.blueprint, self.wiring = state, blueprint, Wiring(state)
        self.all_names: Sequence[Hashable] = blueprint.names_in(state)  # by number

    @property
    def names(self) -> Sequence[Hashable]:
        numbers = self.wiring.numbers
        return (
            self.all_names[:]
            if len(numbers) == len(self.all_names)
            else [self.all_names[i] for i in numbers.tolist()]
        )

    @property
    def truth(self) -> bool:
        """Whether p is true."""
        return self.state.truth == P

    @property
    def credences(self) -> Array:
        return read_only(self.state.beliefs[self.wiring.numbers, IN_P], "Set society.agent(name).credence.")

    @property
    def log_odds(self) -> Array:
        return read_only(self._log_odds(), "Set society.agent(name).log_odds.")

    def _log_odds(self) -> Array:
        beliefs = self.state.beliefs[self.wiring.numbers]
        return np.log(beliefs[:, ODDS], beliefs[:, LOG_ODDS].copy(), where=np.isnan(beliefs[:, LOG_ODDS]))

    @property
    def trust(self) -> Array:
        """⟨τ⟩ on each link."""
        return read_only(
            self.state.means[self.wiring.links, TRUST], "Set society.link(speaker, listener).trust."
        )

    @property
    def ends(self) -> tuple[Array, Array]:
        """The places, among `names`, of each link's speaker and of its listener."""
        return self._ends_of(self.wiring.links)

    def _ends_of(self, rows: Array) -> tuple[Array, Array]:
        places = self.wiring.places
        return places(self.state.speakers.take(rows)), places(self.state.listeners.take(rows))

    def _named(self, places: Array) -> Array:
        names = self.names
        return places.astype(np.int64) if isinstance(names, range) else np.fromiter(names, object)[places]

    def named_ends(self) -> list[list[Hashable]]:
        return [self._named(end).tolist() for end in self.ends]

    @property
    def graph(self) -> nx.DiGraph:
        """Speaker -> listener. The nodes are the agents' names."""
        graph = nx.empty_graph(0, nx.DiGraph)
        graph.add_nodes_from(self.names)
        graph.add_edges_from(zip(*self.named_ends(), strict=True))
        return graph

    def measure_row(self) -> list[float]:
        """The measures of everyone, and then of each group."""
        measure(self.state, last := len(self.state.outcomes) - 1)
        return self.state.outcomes[last].tolist()

    @property
    def measures(self) -> dict[str, float]:
        """Each measure of the whole society. One that is undefined is NaN."""
        return dict(zip(MEASURES, self.measure_row(), strict=False))

    def measures_without(self, names: Container[str]) -> dict[str, float]:
        """As if these agents, or the members of these groups, were not there. What they said still counts."""
        groups, numbers = self.state.groups, self.wiring.numbers
        kept, group_names = groups[numbers], self.blueprint.scenario.group_names
        groups[[at for at in numbers.tolist() if str(self.all_names[at]) in names]] = ABSENT
        groups[numbers[np.isin(kept, [at for at, name in enumerate(group_names) if name in names])]] = ABSENT
        try:
            return self.measures
        finally:
            groups[numbers] = kept

    def agent_table(self) -> pd.DataFrame:
        """A row for each agent: her name, credence, values and inquiry."""
        return pd.DataFrame(self.agent_columns()).infer_objects()

    def link_table(self) -> pd.DataFrame:
        """A row for each link: its ends, its trust, and beside that its real share of true reports."""
        return pd.DataFrame(self.link_columns()).infer_objects()

    def agent_columns(self) -> dict[str, Array]:
        state, numbers, groups = self.state, self.wiring.numbers, self.blueprint.scenario.group_names
        columns = {"name": self._named(np.arange(len(numbers)))}
        if groups:
            columns["group"] = np.array(groups, object)[state.groups[numbers]]
        beliefs, values = state.beliefs[numbers], state.values[numbers]
        columns |= {"credence": beliefs[:, IN_P], "log_odds": self._log_odds()}
        for name in self.blueprint.agent_numbers:
            columns[name] = self._where_declared(name, values[:, self.blueprint.keys.index(name)], numbers)
        of_inquiry = [
            name for name in self.blueprint.link_numbers if self.blueprint.entries[name].owner == "listener"
        ]
        columns |= self._link_parameters(self.wiring.inquiries, of_inquiry)
        out_degree = np.bincount(self.ends[0], minlength=len(numbers))
        degrees = {"in_degree": state.source_counts[numbers] - np.int64(1), "out_degree": out_degree}
        return columns | self._track_record(self.wiring.inquiries) | degrees

    def _where_declared(self, name: str, values: Array, agents: Array) -> Array:
        """A parameter is missing for those of the agents whose class lacks it."""
        if name in plan.KEYS:
            return values
        has_it = np.array([name in parameters_of(cls) for cls in self.blueprint.classes])
        return np.where(has_it[self.state.traits[agents, plan.AGENT_CLASS]], values, np.nan)

    def _link_parameters(self, rows: Array, names: list[str]) -> dict[str, Array]:
        values, keys = self.state.link_values, self.blueprint.keys
        return {
            name: self._where_declared(
                name, values[rows, keys.index(name) - plan.FIRST_LINK_VALUE], self.state.listeners[rows]
            )
            for name in names
        }

    def link_columns(self) -> dict[str, Array]:
        return dict(zip(("source", "target"), map(self._named, self.ends), strict=True)) | self.link_values()

    def link_values(self) -> dict[str, Array]:
        rows = self.wiring.links
        chances = {"communication_chance": self.state.chances[rows], "threshold": self._thresholds(rows)}
        return chances | self._link_parameters(rows, self.blueprint.link_numbers) | self._track_record(rows)

    def source_columns(self) -> dict[str, Array]:
        """A row for each agent's inquiry and then each link, with what it did in the latest step."""
        state, rows = self.state, self.wiring.sources
        return dict(zip(("speaker", "listener"), self._ends_of(rows), strict=True)) | {
            "trust": state.means[rows, TRUST],
            "report": state.memories[rows, REPORT],  # that she heeded
            "unheeded": np.where(state.memories[rows, REPORT], SILENT, state.reports[rows]),
            "factor": state.factors[rows],  # by which it multiplied her odds on what it said
        }

    def trust_prior(self, source: int) -> Distribution:
        """The trust that a row of `source_columns` started from, with its drawn parameters filled in."""
        return self.blueprint.prior_as_drawn(self.state, self.wiring.sources[source])

    def _thresholds(self, rows: Array) -> Array:
        """As they act: a built-in speaker takes her own side of 0.5."""
        thresholds = self.state.thresholds[rows]
        # Only the first four kinds have a side.
        sides = [kind if kind < 4 else 0 for kind in self.blueprint.built_in_kinds.tolist()]
        if not any(sides):
            return thresholds
        kinds = np.array(sides)[self.state.traits[self.state.speakers[rows], plan.AGENT_CLASS]]
        return np.choose(
            kinds,
            [thresholds, np.maximum(thresholds, 1 - thresholds), np.minimum(thresholds, 1 - thresholds), 0.5],
        )

    def _track_record(self, rows: Array) -> dict[str, Array]:
        counts = self.state.counts.take(rows, axis=0)
        reports, true = counts[:, 0] + counts[:, 1].astype(np.int64), counts[:, 0]
        reliability = true / np.where(reports, reports, np.nan)
        return {"trust": self.state.means[:, TRUST][rows], "reports": reports, "reliability": reliability}
