"""The agent: she inquires, speaks, and updates her credence and her trust."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from mesa.discrete_space import FixedAgent
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from lagado.errors import InputError
from lagado.rules import credence, speech, trust
from lagado.rules.state import MISLEADING, OWN_SIDE, RANDOM, SILENT, TRUTHFUL, Array
from lagado.scenario.classes import AGENT_CLASSES, unknown_class

if TYPE_CHECKING:
    from lagado.society.model import Society


class Inquirer(FixedAgent):
    """A Bayesian agent. To make your own, subclass her and override one method.

    In each step everyone inquires and speaks, and only then does anyone update.
    """

    model: Society
    side: ClassVar[int] = OWN_SIDE

    def __init__(self, model: Society, number: int) -> None:
        super().__init__(model)
        self.number = number
        self.name: Hashable = model.names[number]
        self.cell = model.grid[self.name]
        self.links = model.wiring.outgoing[number]  # that she speaks on
        self.sources = model.wiring.incoming[number]  # her inquiry, then the links that point at her

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "step" in vars(cls):
            raise InputError(
                f"{cls.__name__}: step is never called. Override inquire, speak or update instead."
            )
        taken = AGENT_CLASSES.get(cls.__name__)
        if taken is None or taken.__module__ != __name__:
            AGENT_CLASSES[cls.__name__] = cls

    def inquire(self) -> int:
        """Return P, NOT_P or SILENT. She is asked in the steps when her inquiry chance comes up."""
        return int(self._reports_on(self.sources[:1])[0])

    def speak(self) -> ArrayLike:
        """Return P, NOT_P or SILENT for each of her links, or one for all. Links that are used carry it."""
        return self._reports_on(self.links)

    def update(self) -> None:
        """Learn from this step's reports. Credence goes first, so that it reads the old trust."""
        self.update_credence()
        self.update_trust()

    def update_credence(self) -> None:
        """Multiply her odds on what each report says by ⟨τ⟩ / (1 − ⟨τ⟩)."""
        state = self.model.state
        credence.update_credence(state.agents, state.sources, self.model.heard, self.sources)

    def update_trust(self) -> None:
        """Trust a source more if she expected its report, by her old credence, and less if she did not."""
        state = self.model.state
        trust.update_trust(state.agents, state.sources, self.model.heard, state.densities, self.sources)

    def report(self) -> None:
        """The first half of a step. It changes nothing that anyone reads until all have had their turn."""
        finding = self.inquire() if self.model.used[self.number] else SILENT
        statements = self.speak()
        try:
            self.model.utterances[self.number] = _refusing_booleans(finding)
            self.model.utterances[self.links] = _refusing_booleans(statements)
        except (TypeError, ValueError):
            self.model.utterances[self.number] = math.nan  # which the society refuses by name

    def _reports_on(self, sources: Array) -> Array:
        state, reports = self.model.state, np.empty(len(sources))
        speech.reports_of(
            state.stances[self.number], state.reaches, state.heads, sources, self.model.steps, reports
        )
        return reports

    @property
    def reports(self) -> Array:
        """What each of her sources reported in the latest step: P (1), NOT_P (-1) or SILENT (0)."""
        return self.model.heard.take(self.sources)

    @property
    def messages(self) -> Array:
        """What others told her in the latest step, without the silences."""
        from_others = self.reports[1:]
        return from_others[from_others != SILENT]

    @property
    def trust(self) -> Array:
        """⟨τ⟩ for each of her sources."""
        means = self.model.trust_in(self.sources)
        means.flags.writeable = False  # It is a copy, so a change would be lost without a word.
        return means

    @property
    def speakers(self) -> list[Inquirer]:
        """The agents behind her sources. The first is herself."""
        return [self.model.members[i] for i in self.model.state.sources["speaker"][self.sources]]

    @property
    def listeners(self) -> list[Inquirer]:
        """The agents at the far ends of her links."""
        return [self.model.members[i] for i in self.model.state.sources["listener"][self.links]]

    @property
    def group(self) -> str | None:
        names = self.model.settings.group_names
        return names[self.model.state.agents["group"][self.number]] if names else None

    @property
    def log_odds(self) -> float:
        """log(C / (1 − C)), which still tells agents apart when their credences have rounded to 1."""
        return credence.log_odds_of(self.model.state.agents, self.number)

    @log_odds.setter
    def log_odds(self, value: float) -> None:
        if math.isnan(value):
            raise InputError(f"{type(self).__name__}: a credence must be from 0 to 1, and log-odds a number.")
        credence.set_log_odds(self.model.state.agents, self.number, float(value))
        if not self.model.updating:
            credence.settle(self.model.state.agents, self.model.state.stances, self.sources[:1])

    @property
    def credence(self) -> float:
        return float(expit(self.log_odds)) if self.model.updating else self.old_credence

    @credence.setter
    def credence(self, value: float) -> None:
        if value != self.credence:  # Handing back a credence that has rounded to 1 must not make her certain.
            self.log_odds = logit(np.float64(value))

    @property
    def old_credence(self) -> float:
        """Her credence as the step began. Read this of others, and the order of updates cannot matter."""
        return float(self.model.state.agents["belief"][self.number, 1])


def _refusing_booleans(reports: ArrayLike) -> ArrayLike:
    """False would pass for SILENT, where not-p was meant."""
    return math.nan if np.asarray(reports).dtype == np.bool_ else reports


AGENT_CLASSES["Inquirer"] = Inquirer


class TruthfulSpeaker(Inquirer):
    """Says what she believes on every link, once she is as sure as its threshold asks."""

    side = TRUTHFUL


class MisleadingSpeaker(Inquirer):
    """Says the opposite of what she believes on every link, once she is as sure as its threshold asks."""

    side = MISLEADING


class RandomSpeaker(Inquirer):
    """Tosses a fair coin for every message."""

    side = RANDOM


def agent_class_of(value: str | type) -> type[Inquirer]:
    found = AGENT_CLASSES.get(value) if isinstance(value, str) else value
    if found is None:
        raise unknown_class(value)
    if not issubclass(found, Inquirer):
        raise InputError(f"agent_class: {found.__name__} must be a subclass of lagado.Inquirer.")
    return found
