"""The baseline for Society: the paper's cell as one would first write it, with a trust grid on each link."""

import mesa
import networkx as nx
import numpy as np
from scipy.special import expit, logit

GRID = (np.arange(50) + 0.5) / 50


class Source:
    def __init__(self, rng: np.random.Generator, speaker: "Agent | None") -> None:
        self.speaker, self.chance = speaker, rng.random()
        self.threshold = rng.uniform(0.531, 1) if rng.random() < 0.5 else rng.uniform(0, 0.469)
        self.trust = np.exp(-0.5 * ((GRID - rng.uniform(0.5, 0.6)) / 0.2) ** 2)
        self.trust /= self.trust.sum()

    def says(self) -> bool | None:
        assert self.speaker
        if max(self.speaker.credence, 1 - self.speaker.credence) < max(self.threshold, 1 - self.threshold):
            return None
        return (self.speaker.credence > 0.5) == (self.threshold > 0.5)


class Agent(mesa.Agent):
    def __init__(self, model: mesa.Model) -> None:
        super().__init__(model)
        self.credence = float(np.clip(model.rng.normal(0.5, 0.15), 0.01, 0.99))
        self.log_odds, self.accuracy = logit(self.credence), model.rng.normal(0.6, 0.15)
        self.sources = [Source(model.rng, None)]

    def listen(self) -> None:
        for source in self.sources:
            if self.random.random() >= source.chance:
                continue
            says_p = source.says() if source.speaker else self.random.random() < self.accuracy
            if says_p is None:
                continue
            mean, belief = source.trust @ GRID, self.credence if says_p else 1 - self.credence
            self.log_odds += logit(mean) if says_p else -logit(mean)
            source.trust *= GRID * belief + (1 - GRID) * (1 - belief)
            source.trust /= source.trust.sum()

    def settle(self) -> None:
        self.credence = float(expit(self.log_odds))


class PlainSociety(mesa.Model):
    def __init__(self, trial: int = 0, rng: None = None) -> None:
        super().__init__(rng=trial)
        agents = [Agent(self) for _ in range(50)]
        self.graph = nx.DiGraph()
        for listener in agents:
            others = [agent for agent in agents if agent is not listener]
            for speaker in self.random.sample(others, max(1, round(self.random.random() * 49))):
                listener.sources.append(Source(self.rng, speaker))
                self.graph.add_edge(speaker.unique_id, listener.unique_id)
        self.datacollector = mesa.DataCollector(
            {
                "polarization": lambda model: np.std(model.agents.get("credence")),
                "mean_credence": lambda model: np.mean(model.agents.get("credence")),
            }
        )
        self.datacollector.collect(self)

    def step(self) -> None:
        self.agents.do("listen")
        self.agents.do("settle")
        self.datacollector.collect(self)
        self.running = self.steps < 30
