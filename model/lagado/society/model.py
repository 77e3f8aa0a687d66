"""The Mesa model."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from lagado.errors import InputError
from lagado.mesa_base import FiniteModel, seed_from
from lagado.planning import blueprint_of, require_memory
from lagado.rules import credence, luck, speech, trust
from lagado.rules.measures import MEASURES, measure
from lagado.rules.population import draw_society
from lagado.rules.rescaling import rescale_if_due
from lagado.rules.state import NOT_P, SILENT, Array, P
from lagado.scenario import Scenario, load_scenario
from lagado.scenario.classes import AGENT_CLASSES
from lagado.scenario.distributions import Distribution
from lagado.scenario.loading import FilePath
from lagado.scenario.roster import Roster
from lagado.seeds import fresh_seed
from lagado.society import tables
from lagado.society.collector import Collector
from lagado.society.inquirer import Inquirer, agent_class_of
from lagado.society.wiring import Wiring

# Measured sizes of the networkx and Mesa objects.
_BYTES_A_LINK, _BYTES_AN_AGENT = 300, 3000


class Society(FiniteModel):
    """Agents on a directed network, who inquire, speak and update in simultaneous steps.

    Args:
        file: A scenario file, or a checked Scenario.
        rng: The seed. If None, it is the scenario's `seed`, or else one is drawn.
        trial: Which of the seed's trials to play. It is the same as that trial of `lagado.run`.
        record_credences: Collect each agent's credence at every step.
        record_trust: Collect each link's trust at every step, in the table "trust".
        agent_classes: The classes that names in the scenario mean. By default, the latest of each name.
        keys: Scenario keys, which override the file's.
    """

    def __init__(
        self,
        file: FilePath | Scenario | None = None,
        *,
        rng: Any = None,
        trial: int = 0,
        record_credences: bool = False,
        record_trust: bool = False,
        agent_classes: Iterable[type] = (),
        **keys: Any,
    ) -> None:
        self.settings = settings = load_scenario(file, **keys)
        seed = settings.seed if rng is None else seed_from(rng)
        super().__init__(settings.steps, fresh_seed() if seed is None else seed, trial)

        self.blueprint = blueprint_of(
            settings, AGENT_CLASSES | {kind.__name__: kind for kind in agent_classes}
        )
        classes = [agent_class_of(value) for value in self.blueprint.classes]
        objects = _BYTES_A_LINK * settings.most_links + _BYTES_AN_AGENT * settings.size.most
        require_memory(self.blueprint.memory + objects)
        self.state, self._priors = draw_society(self.blueprint.plan, self.seed, self.trial, np.empty(0))
        count, sources = len(self.state.agents), len(self.state.sources)
        self.used = np.zeros(sources, np.bool_)  # which sources may report in this step
        self.utterances = np.zeros(sources)  # what they would say
        self.heard = np.zeros(sources, np.int8)  # what did get through
        self.updating = False

        network = settings.network
        self.names: Sequence[Hashable] = network.names if isinstance(network, Roster) else range(count)
        self.wiring = Wiring(self.state, self.names)
        self.grid = self.wiring.space(self.random)
        self.members: list[Inquirer] = [
            classes[kind](self, number) for number, kind in enumerate(self.state.agents["agent_class"])
        ]
        self.state.agents["starting_belief"] = self.credences  # A subclass may have set its own.
        self.datacollector = Collector(settings.group_names, record_credences, record_trust)
        self.collect()

    @classmethod
    def from_file(cls, path: FilePath, **keys: Any) -> Self:
        """Keywords override the file."""
        return cls(path, **keys)

    def step(self) -> None:
        self._draw_uses()
        self.agents.do("report")
        self._deliver_reports()
        self._update_agents()
        self.collect()

    def _draw_uses(self) -> None:
        state = self.state
        luck.draw_luck(state, self.steps)
        if self.blueprint.plan.needs_evidence:
            speech.require_evidence(state.agents, state.sources, self.steps, state.uses)
        self.used[:] = state.uses[: len(self.used)] >> (self.steps - 1) % luck.SPAN & 1
        self.utterances.fill(SILENT)

    def _deliver_reports(self) -> None:
        state, utterances = self.state, self.utterances
        understood = (utterances == P) | (utterances == NOT_P) | (utterances == SILENT)
        if not understood.all():
            speaker = self.members[state.speakers[understood.argmin()]]
            raise InputError(f"{type(speaker).__name__}: inquire and speak must return P, NOT_P or SILENT.")
        self.heard[:] = utterances * self.used
        speech.count_reports(state.sources, self.heard)
        if self.blueprint.plan.needs_evidence:
            reporters = np.flatnonzero(self.heard).astype(np.uint32)
            speech.note_evidence(state.agents, state.sources, reporters, self.steps)

    def _update_agents(self) -> None:
        """Beliefs settle only when all have updated, so that each reads the state as the step began."""
        state = self.state
        rescale_if_due(
            state.sources, state.densities, state.debts, self.steps, self.blueprint.plan.rescale_every
        )
        self.updating = True
        self.agents.do("update")
        self.updating = False
        credence.settle(state.agents, state.stances, state.speakers[: len(state.agents)])

    @property
    def graph(self) -> nx.DiGraph:
        """Speaker -> listener. The nodes are the agents' names."""
        return self.wiring.graph

    @property
    def credences(self) -> Array:
        """In the agents' order."""
        return self.state.agents["belief"][:, 1].copy()

    @property
    def log_odds(self) -> Array:
        return credence.all_log_odds(self.state.agents)

    @property
    def trust(self) -> Array:
        """⟨τ⟩ on each link, in the order of `link_table`."""
        return self.trust_in(np.arange(len(self.names), len(self.heard), dtype=np.uint32))

    def trust_in(self, sources: Array) -> Array:
        """⟨τ⟩ for these sources. Source i is agent i's inquiry, and the links come after those."""
        state, numbers, means = self.state, np.asarray(sources, np.uint32), np.empty(len(sources))
        if numbers.max(initial=0) >= len(state.sources):  # Compiled code would read past the end.
            raise IndexError(f"the sources are numbered 0 to {len(state.sources) - 1}")
        trust.read_trust(state.agents, state.sources, state.densities, numbers, means)
        return means

    def trust_prior(self, source: int) -> Distribution:
        """The trust that a source started with, its drawn parameters filled in."""
        return self.blueprint.prior_as_drawn(self._priors[source], self.state.keys[source])

    def measure_table(self) -> Array:
        """The measures, now: a row for everyone, then one for each group."""
        table = np.empty((1 + len(self.settings.group_names), len(MEASURES)))
        measure(self.state, table)
        return table

    @property
    def measures(self) -> dict[str, float]:
        """Each measure of the whole society, now. One that is undefined is NaN."""
        return dict(zip(MEASURES, self.measure_table()[0].tolist(), strict=True))

    def agent_table(self) -> pd.DataFrame:
        """A row for each agent: her name, credence and inquiry."""
        return tables.agent_table(self)

    def link_table(self) -> pd.DataFrame:
        """A row for each link: its ends, its trust, and beside that its real share of true reports."""
        return tables.link_table(self)

    def export(self, path: FilePath) -> Any:
        """Save the society as it is now, as GraphML or CSV by the file's ending."""
        from lagado.society.export import export

        return export(self, path)
